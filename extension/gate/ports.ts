// What the gate needs of experiments/ and proposals/, which lie above it.
import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Change } from "../../lib/change.ts";
import type { Misuse, Segment } from "../../policy/experiment.ts";
import type { Session, Workspace } from "../../sandbox/backend.ts";

export interface ProposalsPort {
	/** Keeps a refused edit, and returns a sentence for the model on what became of it. */
	keep(call: Pick<ToolCallEvent, "toolName" | "input">, ctx: ExtensionContext): Promise<string>;
}

export interface ExperimentsPort {
	/** The experiment that calls go to. */
	readonly current: RunningExperiment | undefined;
	/** True if none is running, starting or ending. */
	readonly isIdle: boolean;
	/** True if a stopped experiment still has files, such as installed packages, in the sandbox. */
	readonly hasStopped: boolean;
	/** Frees those files. */
	forget(): Promise<void>;
	/** Returns undefined if the command has no `experiment` words. */
	wordsIn(command: string): ExperimentWords | Misuse | undefined;
}

export interface RunningExperiment {
	readonly name: string;
	readonly workspace: Workspace;
	/** True if the user has started it, for their `!` commands. */
	readonly isUsers: boolean;
	/** Is told of each command that has run in it. */
	noteCommand(command: string): void;
}

/** A command with `experiment` words in it. */
export interface ExperimentWords {
	/** The shell text between the words, and whether each piece is expected to run in an experiment. */
	readonly segments: readonly { readonly command: string; readonly isInside: boolean }[];
	/** Returns the exit status. */
	run(shell: CallShell, ctx: ExtensionContext): Promise<number>;
}

/** What one bash call offers to the words in it. */
export interface CallShell {
	/** True for one of the user's `!` commands. */
	readonly isUsers?: boolean;
	/** Judges and runs a segment, in the experiment or outside. `hasExited` is true if its shell ended before it did. */
	run(segment: Segment, input: Buffer | undefined, isInside: boolean): Promise<{ status: number; hasExited: boolean }>;
	/** Judges and runs a check's command. It throws if that is refused. */
	runFresh(order: FreshOrder): Promise<FreshRun>;
	print(output: Buffer): void;
	/** Puts this label between the output so far and what follows, if there is both. */
	divide(label: string): void;
	/** Adds a sentence for the model to the result, and takes out one that it makes needless. */
	note(sentence: string, replaced?: string): void;
	withSession<Result>(work: (session: Session) => Promise<Result>): Promise<Result>;
}

/** Gives the user's own work a turn in the sandbox, between the model's calls. It throws if there can be no workspace. */
export type WithShell = <Result>(ctx: ExtensionContext, work: (shell: CallShell) => Promise<Result>) => Promise<Result>;

export interface FreshOrder {
	readonly command: string;
	/** Written over the user's files. */
	readonly files: readonly Change[];
	/** More files that must look new. */
	readonly touched: readonly string[];
	readonly packagesOf: Workspace | undefined;
	readonly signal: AbortSignal;
}

export interface FreshRun {
	/** Missing if the command did not end by itself. */
	readonly status?: number;
	/** Only its end. */
	readonly output: string;
	/** Sentences on why the run shows nothing about the code: it was stopped, or the sandbox stood in its way. */
	readonly doubt?: string | undefined;
	/** The error that tells Pi of an interrupt or a timeout. */
	readonly stop?: Error | undefined;
	readonly packages: readonly string[];
}
