import { relative } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Change } from "../../lib/change.ts";
import { messageOf, oneLine } from "../../lib/text.ts";
import type { CommandName } from "../../mode/command-names.ts";
import type { Message } from "../../pi/log.ts";
import type { Changes, Session, Workspace } from "../../sandbox/backend.ts";
import { SandboxFiles } from "../../sandbox/files.ts";
import { notify } from "../../ui/notify.ts";
import { listed } from "../notes.ts";
import type { ProposalStore } from "../proposal-store.ts";
import type { Sandbox } from "../sandbox.ts";
import { Experiment } from "./experiment.ts";
import type { ExperimentLog } from "./log.ts";
import { onCurrentFiles } from "./unkept.ts";

const FIRST_NAME = "try";

interface Needs {
	readonly sandbox: Sandbox;
	readonly log: ExperimentLog;
	readonly proposals: { get(): Promise<ProposalStore> };
	readonly commandName: CommandName;
}

/** Starts and ends experiments. Each method gives the sentences that tell the model what happened. */
export class Experiments {
	/** The one that new calls go to. */
	current: Experiment | undefined;
	private readonly needs: Needs;
	/** Those that have been told to end, and wait for their last calls. */
	private readonly ending = new Map<Experiment, Promise<string>>();
	/** Stopped workspaces still hold what git ignores, such as installed packages, for the next start. */
	private readonly stopped = new Map<string, Workspace>();
	/** Changes that could not become a proposal. The next start brings them back, to be cut down. */
	private readonly unkept = new Map<string, readonly Change[]>();

	constructor(needs: Needs) {
		this.needs = needs;
	}

	get isIdle(): boolean {
		return !this.current && this.ending.size === 0;
	}

	/** The name that `experiment start` means. */
	nameFor(typed: string | undefined, ctx: ExtensionContext): string {
		return typed ?? this.current?.name ?? this.needs.log.latestName(ctx) ?? FIRST_NAME;
	}

	/** Whether calls are still to run in an experiment of this name, which so cannot be started anew yet. */
	isBusy(name: string): boolean {
		return [this.current, ...this.ending.keys()].some((one) => one?.name === name && one.isBusy);
	}

	async start(name: string, session: Session, ctx: ExtensionContext): Promise<string> {
		const { sandbox, proposals, log } = this.needs;
		for (const [experiment, ended] of this.ending) if (experiment.name === name) await ended;
		const { networkNotes, ...limits } = await sandbox.limits(ctx, { isOnline: true });
		networkNotes("");
		const store = await proposals.get();
		const unkept = this.unkept.get(name);
		const earlier = unkept ? onCurrentFiles(unkept, ctx.cwd) : await store.resumeExperiment(name, ctx);
		const workspace = await session.workspace(name, limits).catch((error: unknown) => {
			sandbox.markBroken(error);
			throw error;
		});
		this.stopped.delete(name);
		try {
			await new SandboxFiles(session, { ...limits, writes: workspace }, ctx.signal).put(earlier?.changes ?? []);
		} catch (error) {
			await workspace.discard();
			throw error;
		}
		this.show(new Experiment(name, workspace), ctx);
		this.unkept.delete(name);
		log.record({ name, isRunning: true });
		if (!earlier) return `Experiment "${name}" started.`;
		const { changes, conflicts } = earlier;
		const taken = changes.length > 0 ? ` with its changes to ${names(changes, ctx)}` : "";
		const lost =
			conflicts.length > 0 ? ` These are the user's newer versions, without yours: ${listed(conflicts)}.` : "";
		return `Experiment "${name}" resumed${taken}.${lost}`;
	}

	async diff(experiment: Experiment, ctx: ExtensionContext): Promise<{ diff: string; note: string }> {
		await experiment.callsFinished();
		const found = await experiment.workspace.changes();
		const diff = (await this.needs.proposals.get()).unifiedDiff(found.changes, ctx.cwd);
		return { diff, note: `${found.changes.length === 0 ? "No changes." : ""}${leftOutNote(found, ctx)}`.trim() };
	}

	/** Ends it once the calls that were sent to it have finished. */
	end(experiment: Experiment, how: "stop" | "discard", ctx: ExtensionContext): Promise<string> {
		return this.finish(experiment, ctx, async () => {
			await experiment.callsFinished();
			const text = await (how === "stop" ? this.keep(experiment, ctx) : this.discard(experiment, ctx));
			// If another one has started meanwhile, that is the latest.
			if (!this.current) this.needs.log.record({ name: experiment.name, isRunning: false });
			return text;
		});
	}

	/** For the end of the run, the mode or the session. The model is told with its next request. */
	async endNow(ctx: ExtensionContext): Promise<void> {
		const { current } = this;
		if (current) {
			await this.finish(current, ctx, async () => {
				const text = await this.keep(current, ctx);
				const untold = `${text} To go on with it, run \`experiment start ${current.name}\`.`;
				this.needs.log.record({ name: current.name, isRunning: false, untold });
				return text;
			});
		}
		await Promise.allSettled(this.ending.values());
	}

	/** What to tell the model of the latest one's end. */
	async notice(ctx: ExtensionContext): Promise<Message | undefined> {
		await Promise.allSettled(this.ending.values());
		return this.current ? undefined : this.needs.log.notice(ctx);
	}

	get hasStopped(): boolean {
		return this.stopped.size > 0;
	}

	/** Frees a stopped experiment's files, or all of them. */
	async forget(name?: string): Promise<void> {
		for (const [other, workspace] of this.stopped) {
			if (name !== undefined && other !== name) continue;
			this.stopped.delete(other);
			await workspace.discard().catch((error: unknown) => this.needs.sandbox.markBroken(error));
		}
	}

	private finish(experiment: Experiment, ctx: ExtensionContext, work: () => Promise<string>): Promise<string> {
		const begun = this.ending.get(experiment);
		if (begun) return begun;
		if (this.current !== experiment) return Promise.resolve(`Experiment "${experiment.name}" had already ended.`);
		this.show(undefined, ctx);
		const ended = work().finally(() => this.ending.delete(experiment));
		this.ending.set(experiment, ended);
		return ended;
	}

	private async keep({ name, workspace, lastCommand }: Experiment, ctx: ExtensionContext): Promise<string> {
		const ended = `Experiment "${name}" has ended, and the project is unchanged.`;
		let text: string;
		try {
			await workspace.stop();
			this.stopped.set(name, workspace);
			const found = await workspace.changes();
			this.unkept.set(name, found.changes);
			const store = await this.needs.proposals.get();
			const kept = await store.keepExperiment({ name, changes: found.changes, lastCommand }, ctx);
			if (kept && !kept.kept) throw new Error(kept.why);
			this.unkept.delete(name);
			if (!kept && found.leftOut.length === 0) return `${ended} It changed no files, so there is no proposal.`;
			const review = `${this.needs.commandName("discuss")} proposals`;
			text = `${ended} ${kept ? `Its proposal, to review with ${review}: ${kept.summary}.` : "There is no proposal."}${leftOutNote(found, ctx)}`;
			notify(ctx, text);
		} catch (error) {
			text = `${ended} Its changes could not be kept as a proposal: ${oneLine(messageOf(error), 300)}.`;
			if (this.unkept.has(name)) text += " Starting it again brings them back, to be cut down.";
			notify(ctx, text, "warning");
		}
		return text;
	}

	private async discard({ name, workspace }: Experiment, ctx: ExtensionContext): Promise<string> {
		await workspace.discard();
		(await this.needs.proposals.get()).discardExperiment(name, ctx);
		return `Experiment "${name}" is discarded. The project is unchanged.`;
	}

	private show(experiment: Experiment | undefined, ctx: ExtensionContext): void {
		this.current = experiment;
		ctx.ui.setStatus("discuss-mode-experiment", experiment && `🧪 experiment ${experiment.name}`);
	}
}

function names(changes: readonly Change[], ctx: ExtensionContext): string {
	return listed(changes.map(({ path }) => relative(ctx.cwd, path)));
}

function leftOutNote({ leftOut }: Changes, { cwd }: ExtensionContext): string {
	const reasons = [...new Set(leftOut.map(({ why }) => why))].map((reason) => {
		const paths = leftOut.flatMap(({ path, why }) => (why === reason ? relative(cwd, path) : []));
		return `${listed(paths)} (${reason})`;
	});
	return reasons.length === 0 ? "" : ` Left out: ${reasons.join("; ")}.`;
}
