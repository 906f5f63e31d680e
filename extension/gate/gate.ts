import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { createQueue } from "../../lib/queue.ts";
import type { Misuse } from "../../policy/experiment.ts";
import type { Session } from "../../sandbox/backend.ts";
import type { CommandName } from "../mode/command-names.ts";
import type { Modes } from "../mode/modes.ts";
import { isFileTool, type Tools } from "../pi/tools.ts";
import type { SettingsStore } from "../settings/store.ts";
import type { Asker } from "./ask/calls.ts";
import type { Decider, Decision } from "./decider.ts";
import type { Fallback } from "./fallback.ts";
import { type Call, commandOf } from "./judge.ts";
import { scratchHint } from "./messages/notes.ts";
import { EXPERIMENT_GONE, type Refusal, refusalText } from "./messages/refusal.ts";
import type { ExperimentsPort, ExperimentWords, ProposalsPort, RunningExperiment } from "./ports.ts";
import type { Renewal } from "./renewal.ts";
import type { Reruns } from "./reruns.ts";
import { type Sandbox, whyNoExperiments } from "./sandbox.ts";

interface Needs {
	readonly modes: Pick<Modes, "active" | "current" | "isChild">;
	readonly settings: Pick<SettingsStore, "current">;
	readonly commandName: CommandName;
	readonly tools: Tools;
	readonly decider: Decider;
	readonly sandbox: Sandbox;
	readonly renewal: Renewal;
	readonly experiments: ExperimentsPort;
	readonly asker: Asker;
	readonly fallback: Fallback;
	readonly reruns: Reruns;
	readonly proposals: { get(): Promise<ProposalsPort> };
	/** Whether this turn's tools have the detour. After a switch in mid-turn they are still Pi's own. */
	hasDetour(): boolean;
}

/** How a call that has passed the gate is to run. */
export type Admission = Decision | ExperimentWords;

const RECENT_COMMANDS = 20;
const RERUN_WARNING = "It would run outside the sandbox, with your logins and network, and can change things.";
/** A subagent's session is one that the user never opens. */
const NO_PROPOSALS = "a subagent cannot hand the user a proposal";

/** Lets a call pass, asks about it or refuses it, as `decide` says. A call that passes is run by tools/detour.ts. */
export class Gate {
	/** The unproven commands that were refused or contained lately, newest first. */
	recent: string[] = [];
	/** Checks and runs take turns. Two codemode scripts can make calls at once. */
	readonly inTurn = createQueue();
	private readonly needs: Needs;
	/** The calls that have passed and not yet run, with what they passed as. */
	private readonly passed = new Map<
		string,
		{ readonly input: string; readonly experiment: RunningExperiment | undefined; readonly admission: Admission }
	>();

	constructor(needs: Needs) {
		this.needs = needs;
	}

	/** Returns the refusal, or undefined if the call may run. One without an id is not run by a tool of ours. */
	check(call: Call & { readonly toolCallId?: string }, ctx: ExtensionContext): Promise<string | undefined> {
		return this.inTurn(async () => {
			const experiment = this.needs.experiments.current;
			const admission = await this.admit(call, ctx);
			if (typeof admission === "string") return admission;
			if (call.toolCallId !== undefined)
				this.passed.set(call.toolCallId, { input: JSON.stringify(call.input), experiment, admission });
			return undefined;
		});
	}

	/**
	 * For a call that is about to run, in its turn. It is checked anew if it was let through while the mode was off, or if
	 * another extension has changed it since. Throws the refusal. Returns undefined for a call that the mode has no part in.
	 */
	async confirm(id: string, call: Call, ctx: ExtensionContext): Promise<Admission | undefined> {
		const { modes, experiments } = this.needs;
		const passed = this.passed.get(id);
		this.passed.delete(id);
		if (!passed && modes.current === "off") return undefined;
		if (passed?.experiment && passed.experiment !== experiments.current && modes.current === "off")
			throw new Error(EXPERIMENT_GONE);
		if (passed?.input === JSON.stringify(call.input) && passed.experiment === experiments.current)
			return passed.admission;
		const admission = await this.admit(call, ctx);
		if (typeof admission === "string") throw new Error(admission);
		return admission;
	}

	endTurn(): void {
		this.passed.clear();
	}

	private async admit(call: Call, ctx: ExtensionContext): Promise<Admission | string> {
		const { renewal, experiments, fallback } = this.needs;
		await renewal.ifStale(ctx);
		const command = call.toolName === "bash" ? commandOf(call) : undefined;
		const words = typeof command === "string" ? experiments.wordsIn(command) : undefined;
		if (words) return (await fallback.onNeed(ctx)) ? this.admit(call, ctx) : this.admitWords(call, words, ctx);
		const decision = await this.decide(call, ctx);
		if (this.needsSandbox(call, decision) && (await fallback.onNeed(ctx))) return this.admit(call, ctx);
		return (await this.objection(call, decision, ctx)) ?? this.orRerun(call, decision, ctx);
	}

	/** Asks about the repeat of a command that the sandbox has stopped. Any other call stays as decided. */
	private async orRerun(call: Call, decision: Decision, ctx: ExtensionContext): Promise<Decision | string> {
		const { reruns, asker, decider } = this.needs;
		const { verdict, action } = decision;
		const isContained = call.toolName === "bash" && action.do === "contain" && action.in === "sandbox";
		if (!isContained || verdict.kind !== "unproven") return decision;
		const command = commandOf(call);
		reruns.contained = command;
		const reason = reruns.stopOf(command, ctx);
		if (reason === undefined) return decision;
		const detail = await asker.ask(call, verdict, reason, ctx, RERUN_WARNING);
		if (detail === undefined) return decider.aboutAllowed(call, ctx);
		if (!ctx.signal?.aborted) reruns.refuse(command);
		return this.refuse(call, { reason, detail });
	}

	/** A read that runs as typed, and a call that is refused for what it does, would fare no better with one. */
	private needsSandbox({ toolName }: Call, { verdict, action }: Decision): boolean {
		if (toolName !== "bash") return false;
		if (verdict.kind !== "read") return verdict.kind === "unproven";
		return action.do !== "run" || this.needs.settings.current.sandbox === "all";
	}

	private async decide(call: Call, ctx: ExtensionContext): Promise<Decision> {
		const { decider, tools, experiments } = this.needs;
		const now = { isInExperiment: experiments.current !== undefined };
		const decision = await decider.about(call, ctx, now);
		if (decision.action.do === "run" || decision.action.do === "refuse") return decision;
		// Containing a call is safe only while the tool is still the one that it was when the tools were listed.
		const owner = tools.owner(call.toolName);
		tools.forget();
		return tools.owner(call.toolName) === owner ? decision : decider.about(call, ctx, now);
	}

	/** All segments are judged before the first word is acted on, so that a refusal means that nothing ran. */
	private async admitWords(
		call: Call,
		words: ExperimentWords | Misuse,
		ctx: ExtensionContext,
	): Promise<Admission | string> {
		const { tools, experiments, decider, renewal } = this.needs;
		tools.forget();
		const { verdict, session } = await decider.about(call, ctx);
		if (verdict.kind === "refused") return this.refuse(call, { reason: verdict.reason });
		const why = experiments.current ? undefined : this.whyNoExperiments(session);
		if (why !== undefined || !session) return this.refuse(call, { reason: why ?? "there is no sandbox here" });
		if ("misuse" in words) return `Nothing in this command ran. ${words.misuse}`;
		for (const { command, isInside } of words.segments) {
			const decision = await decider.about({ toolName: "bash", input: { command } }, ctx, { isInExperiment: isInside });
			if ("reason" in decision.action) return this.refuseDecided(call, decision.action.reason, decision, isInside);
		}
		if (this.needs.hasDetour()) return words;
		if (words.segments.length > 0) return this.tooEarly(call);
		// Pi's own bash cannot take the words. Blocking the call is the only way to give it a result.
		const said: string[] = [];
		const say = (text: string | Buffer): void => void said.push(String(text));
		const run = (): never => {
			throw new Error("there is no shell yet");
		};
		await words.run(
			{ run, runFresh: run, print: say, divide() {}, note: say, withSession: (work) => renewal.withSession(ctx, work) },
			ctx,
		);
		return said.join(" ");
	}

	/** Returns the refusal, or undefined if the call may run as decided. */
	private async objection(call: Call, decision: Decision, ctx: ExtensionContext): Promise<string | undefined> {
		const { experiments, settings } = this.needs;
		const { verdict, action, session } = decision;
		if (call.toolName === "bash" && verdict.kind === "unproven" && !experiments.current) {
			const command = commandOf(call);
			this.recent = [command, ...this.recent.filter((other) => other !== command)].slice(0, RECENT_COMMANDS);
		}
		switch (action.do) {
			case "run":
				return this.isBareFileTool(call) && settings.current.hide.paths.length > 0 ? this.tooEarly(call) : undefined;
			case "contain":
			case "guard":
				return this.needs.hasDetour() ? undefined : this.tooEarly(call);
			case "ask": {
				const detail = await this.needs.asker.ask(call, verdict, action.reason, ctx);
				return detail && this.refuse(call, { reason: action.reason, detail });
			}
			case "propose": {
				if (this.needs.modes.isChild) return this.refuse(call, { reason: action.reason });
				const kept = await (await this.needs.proposals.get()).keep(call, ctx);
				// Where /tmp cannot be private, the model may only have wanted a scratch file.
				const wantsTemp = /^(?:\/private)?\/tmp\//.test(String((call.input as { path?: unknown }).path));
				const detail = session && wantsTemp ? `${kept} ${scratchHint(session)}`.trim() : kept;
				return this.refuse(call, { reason: action.reason, detail, ...this.offers(session) });
			}
			case "refuse":
				return this.refuseDecided(call, action.reason, decision, experiments.current !== undefined);
		}
	}

	private isBareFileTool({ toolName }: Call): boolean {
		return !this.needs.hasDetour() && isFileTool(toolName) && this.needs.tools.provider(toolName) !== "another";
	}

	private tooEarly(call: Call): string {
		return this.refuse(call, { reason: "the mode came on during this turn", detail: "Repeat the call." });
	}

	private refuseDecided(call: Call, reason: string, { verdict, session }: Decision, isInside: boolean): string {
		if (verdict.kind === "write" && verdict.reach === "local" && !isInside && call.toolName === "bash")
			return this.refuse(call, { reason, ...this.offers(session) });
		if (verdict.kind === "write" && isInside && call.toolName === "bash")
			return this.refuse(call, { reason, detail: "An experiment cannot change anything outside its copy." });
		const isUncontained = verdict.kind === "unproven" && call.toolName === "bash";
		return this.refuse(call, { reason, detail: isUncontained ? "There is no sandbox here to run it in." : undefined });
	}

	private offers(session: Session | undefined): Pick<Refusal, "canExperiment"> {
		return { canExperiment: this.whyNoExperiments(session) === undefined };
	}

	private whyNoExperiments(session: Session | undefined): string | undefined {
		return this.needs.modes.isChild ? NO_PROPOSALS : whyNoExperiments(this.needs.settings, session);
	}

	private refuse({ toolName }: Call, refusal: Pick<Refusal, "reason" | "detail" | "canExperiment">): string {
		const mode = this.needs.modes.active;
		return refusalText({ ...refusal, mode, toolName, command: this.needs.commandName(mode) });
	}
}
