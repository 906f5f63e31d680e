// Pi's bash tool, with the sandbox in the place of its `exec`. Pi still does the streaming, the cutting of long output and
// the wording of the result.

import { existsSync } from "node:fs";
import {
	type BashOperations,
	createBashToolDefinition,
	createLocalBashOperations,
	type ExtensionContext,
	type ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { unlessAborted } from "../../../lib/abort.ts";
import { messageOf } from "../../../lib/text.ts";
import type { Segment } from "../../../policy/experiment.ts";
import type { Io, Session } from "../../../sandbox/backend.ts";
import { execCommand } from "../../../sandbox/process/command.ts";
import { withoutPreload } from "../../mode/children.ts";
import type { PiShell } from "../../pi/shell.ts";
import type { SettingsStore } from "../../settings/store.ts";
import type { LocalPortsQuestion } from "../ask/local-ports.ts";
import type { Action, SandboxAction } from "../decide.ts";
import type { Decider } from "../decider.ts";
import { commandNotes } from "../messages/command-notes.ts";
import { type ToolResult, withNotes, withoutText } from "../messages/results.ts";
import type { CallShell, ExperimentsPort, FreshOrder, FreshRun } from "../ports.ts";
import type { Renewal } from "../renewal.ts";
import type { Reruns } from "../reruns.ts";
import type { Sandbox } from "../sandbox.ts";
import type { RunWith } from "./detour.ts";
import { runFresh } from "./fresh.ts";
import { type Target, targetOf } from "./target.ts";

export interface BashNeeds {
	readonly settings: Pick<SettingsStore, "current">;
	readonly shell: PiShell;
	readonly sandbox: Sandbox;
	readonly renewal: Renewal;
	readonly decider: Decider;
	readonly experiments: ExperimentsPort;
	readonly localPorts: LocalPortsQuestion;
	readonly reruns: Reruns;
}

export type ExecOptions = Parameters<BashOperations["exec"]>[2];

const NOT_RUN = 126;
const NEWLINE = 0x0a;
const MAX_TIMEOUT_SECONDS = (2 ** 31 - 1) / 1000;
/** The end of the output that hints are drawn from. */
const TAIL_LENGTH = 64 * 1024;
/** The messages by which Pi knows an interrupt and a timeout. */
const STOPPED = /^(?:aborted$|timeout:)/;

/** A segment that may exit early prints this at its end. No UTF-8 text holds it. */
const END_BYTE = 0xff;
const REPORT_END = `{ __status=$?; set +x; } 2>/dev/null; printf '\\${END_BYTE.toString(8)}'; exit $__status`;

/** How a segment differs from a whole command. */
interface SegmentOptions extends Partial<Pick<Io, "input" | "stdout">> {
	/** What the shell gets in the command's place. */
	readonly script?: string;
}

/** One call of the tool, which is one command or the segments between its `experiment` words. */
export class BashCall implements CallShell {
	readonly isUsers: boolean = false;
	private readonly needs: BashNeeds;
	private readonly ctx: ExtensionContext;
	private readonly options: ExecOptions;
	private readonly notes: Set<string>;
	/** Only the time in a shell counts against the timeout. */
	private usedMs = 0;
	private hasRunShell = false;
	private lastByte: number | undefined;
	private divider = "";

	/** `body` returns the exit status. */
	static async run(
		runWith: RunWith,
		needs: BashNeeds,
		ctx: ExtensionContext,
		body: (call: BashCall, command: string) => Promise<number>,
	): Promise<ToolResult> {
		const notes = new Set<string>();
		let call: BashCall | undefined;
		const exec: BashOperations["exec"] = async (command, cwd, options) => {
			const { timeout = 1 } = options;
			if (!(timeout > 0 && timeout <= MAX_TIMEOUT_SECONDS))
				throw new Error(`Invalid timeout: give a number of seconds above 0, up to ${MAX_TIMEOUT_SECONDS}`);
			if (!existsSync(cwd)) throw new Error(`The working folder does not exist: ${cwd}`);
			const own = new BashCall(needs, ctx, options, notes);
			call = own;
			return { exitCode: await own.attempt(() => body(own, command)) };
		};
		const result = await runWith(createBashToolDefinition(ctx.cwd, { operations: { exec } }) as ToolDefinition);
		return withNotes(call?.hasRunShell ? result : withoutText(result, "(no output)"), [...notes]);
	}

	/** With no options, it belongs to no call of the model's, and has no timeout and no output. */
	constructor(
		needs: BashNeeds,
		ctx: ExtensionContext,
		options: ExecOptions = { onData() {} },
		notes = new Set<string>(),
	) {
		this.needs = needs;
		this.ctx = ctx;
		this.options = options;
		this.notes = notes;
	}

	/** Gives the exit status of `work`. An error becomes a note, but for those that tell Pi of an interrupt or a timeout. */
	async attempt(work: () => Promise<number>): Promise<number> {
		try {
			return await work();
		} catch (error) {
			if (STOPPED.test(messageOf(error))) throw error;
			if (this.options.signal?.aborted) throw new Error("aborted");
			const what = this.hasRunShell || this.notes.size > 0 ? "The rest of this command" : "It";
			this.note(`${what} did not run: ${messageOf(error).replace(/\.?$/, ".")}`);
			return NOT_RUN;
		}
	}

	divide(label: string): void {
		if (this.lastByte !== undefined) this.divider = `${this.lastByte === NEWLINE ? "" : "\n"}[${label}]\n`;
	}

	print(output: Buffer): void {
		if (output.length === 0) return;
		if (this.divider) this.options.onData(Buffer.from(this.divider));
		[this.divider, this.lastByte] = ["", output.at(-1)];
		this.options.onData(output);
	}

	note(sentence: string, replaced = ""): void {
		this.notes.delete(replaced);
		if (sentence) this.notes.add(sentence);
	}

	withSession<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
		return this.needs.renewal.withSession(this.ctx, work);
	}

	async run(
		{ command, mayExit }: Segment,
		input: Buffer | undefined,
		isInside: boolean,
	): Promise<{ status: number; hasExited: boolean }> {
		const action = await this.actionFor(command, isInside);
		if ("reason" in action) throw new Error(action.reason);
		let hasExited = mayExit;
		const stdout = (chunk: Buffer): void => {
			const end = mayExit ? chunk.lastIndexOf(END_BYTE) : -1;
			hasExited &&= end < 0;
			this.print(end < 0 ? chunk : Buffer.concat([chunk.subarray(0, end), chunk.subarray(end + 1)]));
		};
		const script = mayExit ? `${command}\n${REPORT_END}` : command;
		const status = await (action.do === "run"
			? this.runOnHost(script, stdout)
			: this.runInSandbox(command, action, { script, input, stdout }));
		return { status, hasExited };
	}

	runFresh(order: FreshOrder): Promise<FreshRun> {
		const signal = AbortSignal.any([order.signal, this.options.signal ?? []].flat());
		return runFresh(
			{ ...order, signal },
			(command, target, io) => this.exec(command, target, io),
			this.needs,
			this.ctx,
		);
	}

	protected async actionFor(command: string, isInExperiment: boolean): Promise<Action> {
		return (await this.needs.decider.about({ toolName: "bash", input: { command } }, this.ctx, { isInExperiment }))
			.action;
	}

	private async runOnHost(command: string, onData: (chunk: Buffer) => void): Promise<number> {
		const { shell } = this.needs;
		const { exec } = createLocalBashOperations({ shellPath: shell.chosenPath });
		const line = shell.prefix ? `${shell.prefix}\n${command}` : command;
		this.hasRunShell = true;
		const { result, stop } = await this.timed((signal) =>
			exec(line, this.ctx.cwd, { env: this.options.env, onData, signal }).catch((error: unknown) => {
				if (!signal.aborted) throw error;
			}),
		);
		if (stop) throw stop;
		return result?.exitCode ?? 1;
	}

	runInSandbox(command: string, action: SandboxAction, given: SegmentOptions = {}): Promise<number> {
		const { script = command, input, stdout: print = this.options.onData } = given;
		return this.withSession(async (session) => {
			const target = await targetOf("bash", action, session, this.needs, this.ctx, command);
			let tail = "";
			const stdout = (chunk: Buffer): void => {
				tail = (tail + chunk).slice(-TAIL_LENGTH);
				print(chunk);
			};
			try {
				const { result: outcome, stop } = await this.exec(script, target, { stdout, input });
				this.hasRunShell = true;
				if (outcome.ran) {
					target.experiment?.noteCommand(command);
					for (const note of await commandNotes(command, tail, outcome, target, this.needs, this.ctx)) this.note(note);
					if (outcome.obstacles.some(({ kind }) => kind === "size-limit")) await this.makeRoom();
				} else if (stop) this.note("It did not run.");
				else if ("status" in outcome) this.note("It did not run: the user's shellCommandPrefix ended the shell.");
				else {
					this.needs.sandbox.markBroken(outcome.why);
					this.note(`It did not run: the sandbox could not be set up, as ${outcome.why}. Try again.`);
				}
				return { stop, status: "status" in outcome ? outcome.status : NOT_RUN };
			} finally {
				target.networkNotes("");
			}
		}).then(({ stop, status }) => (stop ? Promise.reject(stop) : status));
	}

	private async makeRoom(): Promise<void> {
		const { experiments } = this.needs;
		if (!experiments.hasStopped) return;
		await experiments.forget();
		this.note("What stopped experiments had installed or built is now dropped, which may be room enough.");
	}

	private async exec(
		command: string,
		{ session, spec }: Target,
		io: Io,
	): Promise<Timed<Awaited<ReturnType<typeof execCommand>>>> {
		const { shell, sandbox } = this.needs;
		const work = { command, cwd: this.ctx.cwd, env: withoutPreload(this.options.env ?? process.env) };
		try {
			await unlessAborted(session.warm(spec), this.options.signal);
			return await this.timed((signal) => execCommand(session, shell, work, spec, { ...io, signal }), io.signal);
		} catch (error) {
			if (!(error instanceof RangeError || this.options.signal?.aborted)) sandbox.markBroken(error);
			throw error;
		}
	}

	/** Gives `run` a signal that is aborted by `interrupt`, or when the call's time is up. */
	private async timed<Result>(
		run: (signal: AbortSignal) => Promise<Result>,
		interrupt = this.options.signal,
	): Promise<Timed<Result>> {
		const { timeout } = this.options;
		const start = performance.now();
		const clock = new AbortController();
		const timer = timeout && setTimeout(() => clock.abort(), timeout * 1000 - this.usedMs);
		const signal = AbortSignal.any([clock.signal, ...(interrupt ? [interrupt] : [])]);
		const result = await run(signal).finally(() => clearTimeout(timer));
		this.usedMs += performance.now() - start;
		return {
			result,
			stop: signal.aborted ? new Error(interrupt?.aborted ? "aborted" : `timeout:${timeout}`) : undefined,
		};
	}
}

export interface Timed<Result> {
	readonly result: Result;
	/** The error that tells Pi why the command was stopped, if it was. */
	readonly stop: Error | undefined;
}
