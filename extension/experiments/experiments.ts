import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Change, isSame, keepsBytes } from "../../lib/change.ts";
import { load } from "../../lib/lazy.ts";
import { createQueue } from "../../lib/queue.ts";
import { messageOf, oneLine } from "../../lib/text.ts";
import { testCommandIn } from "../../policy/test-command.ts";
import type { Session } from "../../sandbox/backend.ts";
import { Baseline } from "../../sandbox/changes/baseline.ts";
import { SandboxFiles } from "../../sandbox/files.ts";
import { findProject } from "../../sandbox/project/root.ts";
import type { CallShell, RunningExperiment } from "../gate/ports.ts";
import type { Sandbox } from "../gate/sandbox.ts";
import type { CommandName } from "../mode/command-names.ts";
import { type Message, savedFile } from "../pi/log.ts";
import type { Check } from "../proposals/checks/evidence.ts";
import type { DiffStyle } from "../proposals/diff/unified-diff.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { SettingsStore } from "../settings/store.ts";
import { notify } from "../ui/notify.ts";
import type { Checked } from "./check/by-model.ts";
import type { Surroundings } from "./check/runs.ts";
import { type GitState, restoreGitState } from "./git-state.ts";
import type { ExperimentLog } from "./log.ts";
import {
	type Ended,
	IGNORED_HINT,
	serverText,
	startText,
	UNCHECKED_HINT,
	USERS_END,
	usersChange,
	usersStartText,
} from "./messages.ts";
import { StoppedWorkspaces } from "./stopped.ts";

const FIRST_NAME = "try";
/** In a large project the baseline is finished while the experiment runs. */
const BASELINE_WAIT_MS = 1000;
const OWN_WORK_TIMEOUT_MS = 30_000;
const BACKGROUND = /(?<![&>|])&(?![&>])/;

interface Needs {
	readonly sandbox: Sandbox;
	readonly log: ExperimentLog;
	readonly commandName: CommandName;
	readonly proposals: { get(): Promise<Proposals> };
	readonly settings: Pick<SettingsStore, "current">;
}

/** One run of an experiment, and what it started from. */
interface Experiment extends RunningExperiment {
	readonly start: {
		readonly session: Session;
		readonly baseline: Promise<Baseline>;
		readonly resumed: readonly Change[];
		/** The command of the proposal's check. */
		readonly checked: string | undefined;
	};
	/** Aborted when it is to end, which must not wait for a check. */
	readonly ending: AbortController;
	testCommand?: string | undefined;
	/** The last command that put something in the background. */
	serverCommand?: string | undefined;
	check?: Promise<Check>;
}

/** Starts and ends experiments, one step at a time. Each step returns the sentences that tell the model what happened. */
export class Experiments {
	current: Experiment | undefined;
	onUsersStart: ((experiment: RunningExperiment, ctx: ExtensionContext) => void) | undefined;
	private readonly needs: Needs;
	private readonly queue = createQueue();
	private pendingSteps = 0;
	/** Whether the last start was the user's. It may still be under way. */
	private isLatestUsers = false;
	private readonly stopped: StoppedWorkspaces;
	private readonly edited = new Set<string>();
	/** The names that `experiment apply` was given in this run. With none, it means all. */
	private wanted: string[] | undefined;

	constructor(needs: Needs) {
		this.needs = needs;
		this.stopped = new StoppedWorkspaces(needs.settings, (error) => needs.sandbox.markBroken(error));
	}

	get isIdle(): boolean {
		return !this.current && this.pendingSteps === 0;
	}

	get hasStopped(): boolean {
		return !this.stopped.isEmpty;
	}

	/** The name that `experiment start` means. */
	nameFor(typed: string | undefined, ctx: ExtensionContext): string {
		return typed ?? this.current?.name ?? this.needs.log.latestName(ctx) ?? FIRST_NAME;
	}

	start(name: string, session: Session, ctx: ExtensionContext, isUsers = false): Promise<string> {
		this.tellUntold(ctx);
		this.isLatestUsers = isUsers;
		return this.inTurn(() => this.open(name, session, isUsers, ctx));
	}

	/** `experiment apply` only asks for a review. */
	async want(name: string | undefined, ctx: ExtensionContext): Promise<{ text: string; isWanted: boolean }> {
		const { experiments } = await this.needs.proposals.get();
		const fault = name !== undefined && name === this.current?.name ? undefined : await experiments.faultOf(name, ctx);
		if (fault) return { text: `Nothing was applied. ${fault}`, isWanted: false };
		this.wanted = [...(this.wanted ?? []), ...(name ? [name] : [])];
		const way = ctx.hasUI
			? "They are asked when your reply ends, so end it now."
			: `Tell them to type: ${this.needs.commandName("discuss")} proposals apply${name ? ` ${name}` : ""}`;
		return { text: `Not applied yet: only the user can do that. ${way}`, isWanted: true };
	}

	/** For one that is not running. The user has a command for it, which also tells the model. */
	discardStopped(name: string, isUsers: boolean, ctx: ExtensionContext): Promise<{ text: string; isDone: boolean }> {
		return this.inTurn(async () => {
			const shown = oneLine(name, 60);
			if (isUsers)
				return { text: `Type: ${this.needs.commandName("discuss")} proposals discard ${shown}`, isDone: false };
			const proposals = await this.needs.proposals.get();
			const isDone = proposals.experiments.discard(name, ctx) || this.stopped.get(name) !== undefined;
			await Promise.all([this.forget(name), proposals.refresh(ctx)]);
			return { text: isDone ? `Discarded "${shown}".` : `No experiment named "${shown}" is left to discard.`, isDone };
		});
	}

	takeWanted(): string[] | undefined {
		const { wanted } = this;
		this.wanted = undefined;
		return wanted;
	}

	diff(style: DiffStyle, ctx: ExtensionContext): Promise<{ diff: Buffer; note: string }> {
		return this.inTurn(async () => {
			if (!this.current) throw new Error("the experiment has ended");
			const { workspace, start } = this.current;
			return (await this.needs.proposals.get()).diff(await workspace.changes(await start.baseline), style, ctx);
		});
	}

	/** With no command, it repeats the last one. */
	check(typed: string | undefined, shell: CallShell, ctx: ExtensionContext): Promise<Checked> {
		return this.inTurn(async () => {
			const experiment = this.current;
			if (!experiment) throw new Error("the experiment has ended");
			const { workspace, start, ending } = experiment;
			const command = typed ?? (await experiment.check)?.command ?? start.checked;
			if (command === undefined) throw new Error("there is no check to repeat. Type `experiment check <command>`");
			const { checkExperiment } = await load(() => import("./check/by-model.ts"));
			const changes = await workspace.changes(await start.baseline);
			const checked = await checkExperiment(
				command,
				{ ...changes, ...this.surroundingsOf(experiment.name), signal: ending.signal, isTyped: typed !== undefined },
				shell,
				ctx,
			);
			experiment.check = checked.check;
			// A build folder outside the project may now hold the old code, and must not look up to date.
			const edited = this.noteEdits(changes.changes);
			if (checked.outputs.size > 1) await (await this.filesOf(experiment, ctx)).touch(edited).catch(() => {});
			return checked;
		});
	}

	surroundingsOf(name: string): Surroundings {
		const { current, stopped, edited } = this;
		return { packagesOf: current?.name === name ? current.workspace : stopped.get(name), edited };
	}

	end(how: "stop" | "discard", ctx: ExtensionContext): Promise<string> {
		return this.inTurn(async () => {
			const experiment = this.current;
			if (!experiment) throw new Error("the experiment has ended");
			this.show(undefined, ctx);
			const { name, isUsers } = experiment;
			const ended = await (how === "stop"
				? this.keep(experiment, !ctx.signal?.aborted, ctx)
				: this.discard(experiment, ctx));
			// The user sees the result, but a long one is folded, and in print mode none is shown.
			if (!isUsers && (ended.level === "warning" || (ended.level && !ctx.hasUI))) notify(ctx, ended.text, ended.level);
			if (ended.server) notify(ctx, ended.server);
			this.needs.log.record({ name, isRunning: false, untold: isUsers ? usersChange(name, ended) : undefined });
			return isUsers ? ended.text : [ended.text, ...(ended.hints ?? [])].join(" ");
		});
	}

	/** For the end of the run, the mode or the session. The model is told with its next request. */
	async endNow(ctx: ExtensionContext, isFinished = false): Promise<void> {
		if (this.isIdle) return;
		this.current?.ending.abort();
		await this.inTurn(async () => {
			const experiment = this.current;
			if (!experiment) return;
			this.show(undefined, ctx);
			const { name, isUsers } = experiment;
			const ended = await this.keep(experiment, isFinished || isUsers, ctx);
			const { text, level, server, hints = [] } = ended;
			// Of several notifications in a row, Pi shows only the last and the warnings.
			const said = [level && text, server].filter(Boolean).join(" ");
			if (isUsers) notify(ctx, ended.change || level === "warning" ? text : USERS_END, "warning");
			else if (said) notify(ctx, said, level);
			const goOn = `To go on with it, run \`experiment start ${name}\`.`;
			const untold = isUsers ? usersChange(name, ended) : [text, ...hints, goOn].join(" ");
			this.needs.log.record({ name, isRunning: false, untold });
		});
	}

	/** Ends one that the user has started, or is starting. */
	async endUsers(ctx: ExtensionContext): Promise<void> {
		if (this.isLatestUsers) await this.endNow(ctx);
	}

	/** What to tell the model of the latest one's end. */
	notice(ctx: ExtensionContext): Promise<Message | undefined> {
		return this.queue(() => (this.current ? undefined : this.needs.log.notice(ctx)));
	}

	/** Tells it between runs, before there is later news. */
	tellUntold(ctx: ExtensionContext): void {
		if (this.isIdle && ctx.isIdle()) this.needs.log.tell(ctx);
	}

	/** Frees a stopped experiment's files, or all of them. */
	forget(name?: string): Promise<void> {
		return this.stopped.discard(name);
	}

	private noteEdits(changes: readonly Change[]): string[] {
		const paths = changes
			.filter((change) => change.after?.kind === "file" && !keepsBytes(change))
			.map(({ path }) => path);
		for (const path of paths) this.edited.add(path);
		return paths;
	}

	private inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
		this.pendingSteps++;
		return this.queue(step).finally(() => this.pendingSteps--);
	}

	private async open(name: string, session: Session, isUsers: boolean, ctx: ExtensionContext): Promise<string> {
		const { sandbox, proposals, log } = this.needs;
		const limits = await sandbox.ownLimits(ctx);
		const store = await proposals.get();
		const earlier = await store.experiments.resume(name, ctx);
		const resumed = earlier?.changes ?? [];
		const baseline = Baseline.take(findProject(ctx.cwd));
		const wasDropped = await this.stopped.release(name);
		const workspace = await session
			.workspace(name, { ...limits, signal: ctx.signal, isPublished: isUsers })
			.catch((error: unknown) => {
				if (!ctx.signal?.aborted) sandbox.markBroken(error);
				throw error;
			});
		try {
			// An interrupt here would cost the installed packages.
			await new SandboxFiles(session, { ...limits, writes: workspace }).put(resumed);
		} catch (error) {
			await workspace.discard();
			throw error;
		}
		await Promise.race([baseline, setTimeout(BASELINE_WAIT_MS, undefined, { ref: false })]);
		const experiment: Experiment = {
			name,
			workspace,
			isUsers,
			start: { session, baseline, resumed, checked: earlier?.checked },
			ending: new AbortController(),
			noteCommand(command) {
				experiment.testCommand = testCommandIn(command) ?? experiment.testCommand;
				if (BACKGROUND.test(command)) experiment.serverCommand = command;
			},
		};
		this.show(experiment, ctx);
		log.record({ name, isRunning: true });
		if (isUsers) this.onUsersStart?.(experiment, ctx);
		const dropped = wasDropped ? " Whatever it had installed or built was dropped, to make room." : "";
		return (
			(isUsers ? usersStartText(name, earlier, !!savedFile(ctx.sessionManager)) : startText(name, earlier, ctx.cwd)) +
			dropped
		);
	}

	private async keep(experiment: Experiment, isFinished: boolean, ctx: ExtensionContext): Promise<Ended> {
		const { name, workspace, start, isUsers } = experiment;
		const ended = isUsers ? USERS_END : `Ended "${name}".`;
		const server = isUsers ? undefined : serverText(name, workspace.ports(), experiment.serverCommand);
		const git = await this.restoreGit(experiment, ctx).catch((): GitState => ({ isUnsettled: true }));
		try {
			await workspace.stop();
			const changes = await workspace.changes(await start.baseline).finally(() => this.stopped.add(name, workspace));
			this.noteEdits(changes.changes);
			const run = {
				...changes,
				name,
				testCommand: experiment.testCommand,
				check: await experiment.check,
				isFinished: isFinished && !git.isUnsettled,
				commit: git.commit,
			};
			const proposals = await this.needs.proposals.get();
			const kept = await proposals.experiments.keep(run, ctx);
			await proposals.refresh(ctx);
			return {
				text: [ended, git.note, kept.text].filter(Boolean).join(" "),
				level: kept.level,
				server,
				hints: [kept.hasIgnored && IGNORED_HINT, kept.isUnchecked && UNCHECKED_HINT].flatMap((hint) => hint || []),
				change: differ(start.resumed, changes.changes) ? kept.text : undefined,
			};
		} catch (error) {
			const text = `${ended} Its changes could not be kept as a proposal: ${oneLine(messageOf(error), 300)}.`;
			return { text, level: "warning", server };
		}
	}

	private async filesOf({ workspace, start }: Experiment, ctx: ExtensionContext): Promise<SandboxFiles> {
		const limits = await this.needs.sandbox.ownLimits(ctx);
		return new SandboxFiles(start.session, { ...limits, writes: workspace }, AbortSignal.timeout(OWN_WORK_TIMEOUT_MS));
	}

	private async restoreGit(experiment: Experiment, ctx: ExtensionContext): Promise<GitState> {
		const { workspace, start } = experiment;
		const { session, resumed } = start;
		const baseline = await start.baseline;
		return restoreGitState(await this.filesOf(experiment, ctx), baseline, async (names) => {
			const paths = new Set(names.map((name) => join(session.project, name)));
			const earlier = new Map(resumed.map((change) => [change.path, change]));
			const isNew = ({ path, after }: Change): boolean =>
				!earlier.has(path) || !isSame(earlier.get(path)?.after, after);
			return (await workspace.changes(baseline)).changes.some((change) => paths.has(change.path) && isNew(change));
		});
	}

	private async discard({ name, workspace, isUsers }: Experiment, ctx: ExtensionContext): Promise<Ended> {
		this.noteEdits((await workspace.changes().catch(() => undefined))?.changes ?? []);
		await workspace.discard();
		(await this.needs.proposals.get()).experiments.discard(name, ctx);
		const text = `Discarded "${name}". ${isUsers ? USERS_END : "The project is unchanged."}`;
		return { text, change: "They discarded it." };
	}

	private show(experiment: Experiment | undefined, ctx: ExtensionContext): void {
		this.current = experiment;
		ctx.ui.setStatus(
			"discuss-mode-experiment",
			experiment && `🧪 ${experiment.isUsers ? "! runs in" : "experiment"} ${experiment.name}`,
		);
	}
}

function differ(one: readonly Change[], other: readonly Change[]): boolean {
	const after = new Map(one.map((change) => [change.path, change.after]));
	return (
		one.length !== other.length ||
		other.some(({ path, after: own }) => !after.has(path) || !isSame(after.get(path), own))
	);
}
