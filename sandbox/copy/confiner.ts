// The private copy needs no mounts, only a program that can hold a process to some rules. This is what it asks of one.
import type { Limit, Obstacle } from "../backend.ts";
import type { Storage } from "./storage.ts";

/** What one sandbox may do. All paths are real. */
export interface Rules {
	/** Folders of the session's own, or else everything. */
	readonly writable: readonly string[] | "all";
	/** Neither read nor written. */
	readonly denied: readonly string[];
	/** Denied too, but a confiner that can ask about each read lets those through that `mayRead` accepts. */
	readonly watched: readonly string[];
	readonly mayRead?: (path: string) => boolean;
	readonly hiddenVariables: readonly string[];
	readonly network: "host" | LocalNetwork;
}

export interface LocalNetwork {
	readonly proxyPort: number | undefined;
	/** The host's ports that are open to it. */
	readonly ports: readonly number[];
	readonly mayListen: boolean;
	/** If given, a confiner that can ask about each call lets it listen on the loopback alone, and reach these ports there. */
	readonly ownPorts?: (() => readonly number[]) | undefined;
}

/** The files of one sandbox. */
export interface SandboxPaths {
	/** The confiner may keep a policy here. Commands cannot write in it. */
	readonly folder: string;
	/** Commands must be able to write in this folder, and to this FIFO, which is the confiner's standard error. */
	readonly output: string;
	readonly errors: string;
}

export interface Confiner {
	readonly name: string;
	/** What it is built on: "Landlock and seccomp". */
	readonly mechanism: string;
	/** Scripts, by name, that stand in for everyday programs which would go wrong under it. */
	readonly shims: Readonly<Record<string, string>>;
	/**
	 * True if it ends what is left of a sandbox. Otherwise the shell inside does, with a signal to every process, so the
	 * confiner must keep signals inside.
	 */
	readonly endsProcesses: boolean;
	/** Bash that runs last before each command. */
	readonly setUp?: { readonly contained: string; readonly guarded: string };
	/** Bash that makes servers ask for the loopback, where they may have nothing else. It is given the shims' folder. */
	readonly loopbackOnly?: (shims: string) => string;
	/** Returns the argv that runs the program that is put after it. It may write lines to file descriptor 3. */
	confine(rules: Rules, paths: SandboxPaths, storage: Storage): string[];
	/** Reads one of those lines. An `answer` goes back on the same descriptor. */
	onReport(
		line: string,
		rules: Rules,
	): { readonly answer?: string | undefined; readonly obstacle?: Obstacle | undefined };
	/** The cause in the first line that it printed when it failed to start. */
	causeIn(line: string): string;
	/** Rewrites what bash could not run under it. The command may write in `scratch`. */
	adapt(command: string, scratch: string): string;
	/** Called with the confiner's process id, once an interrupted command's processes are gone. */
	afterInterrupt(pid: number): void;
	/** Called a few times a second, for a confiner that a command can leave waiting for ever. */
	readonly endDeadlock?: (pid: number, rules: Rules) => Obstacle | undefined;
	/** Which of its own limits a command may have met without a report. */
	readonly guessLimits?: (command: string, output: string, hasFailed: boolean) => Limit[];
	/** It is started with this many further descriptors, all for a denied folder. It must close them for its program. */
	readonly decoys?: number;
}
