import type { Socket } from "node:net";
import type { Change } from "../lib/change.ts";
import type { Baseline } from "./changes/baseline.ts";
import type { Reason } from "./changes/touched.ts";

/** One way to contain commands. Nothing outside its own folder knows how it works. */
export interface Backend {
	readonly name: string;
	/** Tries the backend out on this machine. It never throws, and gives a session only if the self-test passed. */
	open(options: SessionOptions): Promise<Session | Failure>;
}

export interface Failure {
	/** A clause: "there is no `bwrap` on PATH outside the project". */
	readonly why: string;
	/** A sentence on what the user can do, if that is known. */
	readonly remedy?: string | undefined;
	/** True if this remedy asks less of the user than those of the better backends. */
	readonly isEasiest?: boolean;
	/** True if the backend would be used with `SessionOptions.sharedSignals`. */
	readonly lacksOnlySignals?: boolean;
}

/** What a backend is told of the Pi that it serves. */
export interface SessionOptions {
	readonly cwd: string;
	readonly shell: Shell;
	/** Folders besides those on PATH that hold programs which commands need. */
	readonly programFolders: readonly string[];
	/** How much the commands of one session may write. */
	readonly maxBytes: number;
	/** The user has accepted that, where the kernel cannot prevent it, a command can signal their other processes. */
	readonly sharedSignals?: boolean | undefined;
	/** Tells the user of slow work. Called with nothing once it is over. */
	readonly onProgress?: (text: string | undefined) => void;
	/** From then on, opening mostly waits for other processes. */
	readonly onSelfTest?: () => void;
}

/** The shell that commands are written for. */
export interface Shell {
	readonly path: string;
	readonly isBash: boolean;
	/** Runs in front of every command, outside the sandbox: Pi's `shellCommandPrefix`. */
	readonly prefix: string;
}

/** What one command may do. */
export type Spec = Contained | GuardedRead;

/** For code that nothing is known of. It cannot reach the host's processes, sockets or network. */
export interface Contained {
	/** What becomes of writes to the project. Those to temp folders and caches last the session. */
	readonly writes: "discarded" | Workspace | FreshWorkspace;
	readonly network: "none" | Gateway;
	readonly hide: Hidden;
	/** The user has accepted `Abilities.localPorts` being "shared". */
	readonly mayListen?: boolean;
}

/** For a proven read, or a command that the user allowed. It keeps the host's network, sockets and process list. */
export interface GuardedRead {
	/** With "kept" it writes as it would outside. */
	readonly writes: "kept" | "refused";
	readonly network: "host";
	readonly hide: Hidden;
	/** True if the read sees the session's private temp files, which are hostile. It never sees the private home folder. */
	readonly seesTemp: boolean;
}

export interface Hidden {
	/** Real, absolute paths of files and folders. Reading one fails with "Permission denied", by any name. */
	readonly paths: readonly string[];
	/** Names of environment variables. They are not in /proc either. */
	readonly variables: readonly string[];
}

export const NOTHING_HIDDEN: Hidden = { paths: [], variables: [] };

/** The only way out of a sandbox. The backend listens on the sandbox's loopback, and hands each connection over. */
export interface Gateway {
	/** Ports to listen on besides the proxy's, which the backend picks. */
	readonly ports: readonly number[];
	/** Those of `ports` that are not filtered. A backend that shares the host's loopback lets these through itself. */
	readonly directPorts: readonly number[];
	/**
	 * The environment that makes programs use the proxy at this port of 127.0.0.1, and trust its certificates. With
	 * "proxied", requests for localhost use the proxy too, for a sandbox that has no loopback of its own.
	 */
	variables(proxyPort: number, localhost?: "direct" | "proxied"): Readonly<Record<string, string>>;
	/** Files that those variables name, which must be readable inside. */
	readonly files: readonly string[];
	/**
	 * A background process may outlive its command, so this serves any connection of the session. "shared proxy" is a
	 * port that the machine's other users can reach, where a connection must prove whose it is.
	 */
	accept(connection: Socket, port: number | "proxy" | "shared proxy"): void;
}

export interface Abilities {
	/** A clause for the user: "bubblewrap with overlays; writes are thrown away". */
	readonly summary: string;
	/** Whether commands can write in the project. Where they cannot, there are no workspaces and no gateway. */
	readonly isWritable: boolean;
	/** With "shared", a command can open a local port only if it may also reach the machine's other ones. */
	readonly localPorts: "private" | "shared";
	/** The folders in which writes are private and last the session. Each has the same path in every tool. */
	readonly tempFolders: readonly string[];
	/** The host's folders through which the files that contained code wrote can be reached. */
	readonly privateFolders: readonly string[];
}

/** What the self-test tried. In a session, only what the user has accepted may fail to hold. */
export interface Guarantee {
	/** Starts with "cannot" for harm, and with "can" for work. */
	readonly name: string;
	readonly holds: boolean;
	/** What work that failed ran into. */
	readonly error?: string;
}

export interface Session {
	readonly abilities: Abilities;
	readonly guarantees: readonly Guarantee[];
	/** The working folder, or the top of its git work tree. A real path. */
	readonly project: string;
	/** Whether a read must have `seesTemp` to see what commands have left in the temp folders. */
	hasPrivateTemp(): boolean;
	/** Does the slow part of setting up, such as copying the project, so that it does not count against a timeout. */
	warm(spec: Spec): Promise<void>;
	/**
	 * Resolves once all that the work started has gone, unless it ran in a workspace and was not interrupted. Throws if the
	 * session must be opened anew, and a `RangeError` if no session could take this work.
	 */
	exec(work: Work, spec: Spec, io: Io): Promise<Outcome>;
	/** The path that a `Program` must use for this absolute path of the host. */
	pathInside(path: string, spec: Spec): string;
	/** Starts the workspace of this name, as the user's current files plus the git-ignored ones that it last held. */
	workspace(name: string, settings: WorkspaceSettings): Promise<Workspace>;
	/** Starts one with the user's current files and the packages that `from` has installed. The caller must discard it. */
	freshWorkspace(settings: WorkspaceSettings, from?: Workspace): Promise<FreshWorkspace>;
	/** Makes the user's latest files visible. Called between agent runs, when nothing is running. */
	refresh(): Promise<void>;
	close(): Promise<void>;
}

export interface WorkspaceSettings extends Pick<Contained, "network" | "hide" | "mayListen"> {
	/** Ends the wait for a new copy of the project. The copying goes on, for the next to need one. */
	readonly signal?: AbortSignal | undefined;
	/** Its servers are for the user to open: see `Workspace.publish`. Where the loopback is shared, they may listen on it. */
	readonly isPublished?: boolean;
}

export type Work = Command | Program;

/** Text for the user's shell. `execCommand` makes one of what the model typed. */
export interface Command {
	readonly command: string;
	readonly cwd: string;
	readonly env: NodeJS.ProcessEnv;
	/** A script that the shell reads first, to get the state that the user's prefix left. */
	readonly prelude?: string | undefined;
}

/** Runs in the working folder, with Pi's environment and without the user's shell. */
export interface Program {
	readonly argv: readonly string[];
}

export interface Io {
	readonly input?: Buffer | undefined;
	/** If it returns a promise, the work is kept waiting for that. */
	stdout(chunk: Buffer): unknown;
	/** Without it, errors go to `stdout`, in the order in which they were written. */
	readonly stderr?: ((chunk: Buffer) => void) | undefined;
	/** Kills the work and all that it has started. */
	readonly signal?: AbortSignal | undefined;
}

export type Outcome =
	/** The sandbox could not be set up, so the command did not run. `why` is a clause. */
	| { readonly ran: false; readonly why: string }
	| {
			readonly ran: true;
			/** As a shell gives it: 128 and the number of the signal, if one killed it. */
			readonly status: number;
			/** The project files whose changes were thrown away. Absent where that was not checked. */
			readonly lost?: LostFiles;
			/** What it ran into, where the backend saw it. */
			readonly obstacles: readonly Obstacle[];
			/** True if the project has another path there, and the command may have used that path as text. */
			readonly hasPathAsText?: boolean;
			/** The ports that servers listen on, in a workspace with a loopback of its own. */
			readonly ownPorts?: () => ReadonlySet<number>;
	  };

export type Ran = Extract<Outcome, { ran: true }>;

export interface LostFiles {
	/** Relative to the working folder, without what git ignores. A name that ends in a slash stands for a folder. */
	readonly paths: readonly string[];
	/** False if more files may have been changed. */
	readonly isComplete: boolean;
}

export type Obstacle =
	| { readonly kind: "size-limit" }
	/** `mayBeProbe` stays inside the backend: some programs open a port only to learn whether they can. */
	| { readonly kind: "listen"; readonly mayBeProbe?: true }
	| { readonly kind: "limit"; readonly limit: Limit }
	/** `target` is a path or an address. */
	| { readonly kind: "write" | "read" | "run" | "connect"; readonly target: string };

/** What works on bubblewrap and goes wrong on landstrip, in a way that looks like the project's own fault. */
export type Limit =
	| "descriptor"
	| "standard error"
	| "fifo"
	| "symlink"
	| "umask"
	| "socket kind"
	| "socket path"
	| "terminal"
	| "shared memory"
	| "signal"
	| "any address"
	| "unreported denial";

/** A private copy of the project, in which files and processes last from command to command. */
export interface Workspace {
	/** How it differs from the project. Works after `stop` too. With no baseline, a file that the user touches has changed. */
	changes(baseline?: Baseline): Promise<Changes>;
	/** Makes this file of the project count among the changes even if git ignores it. To be called before it is written. */
	include(path: string): void;
	/** The TCP ports that its processes listen on. Only Linux tells. */
	ports(): number[];
	/** Makes those ports answer on the host's loopback, until it stops. Returns a clause for each that does not. */
	publish(): Promise<ReadonlyMap<number, string>>;
	/** Ends its processes, and waits until they are gone. */
	stop(): Promise<void>;
	/** The room that it takes once it has stopped. */
	bytes(): Promise<number>;
	/** Stops it, and removes its files. */
	discard(): Promise<void>;
}

/** Nothing that it writes in the project or the home folder outlasts it, caches aside. */
export interface FreshWorkspace extends Pick<Workspace, "include" | "discard"> {
	/** The folders that it was given, as absolute paths. */
	readonly packages: readonly string[];
}

export interface Changes {
	readonly changes: readonly Change[];
	/** What differs but is not handed over. Caches and git's own files are not even here. */
	readonly leftOut: readonly LeftOut[];
}

export interface LeftOut {
	readonly path: string;
	readonly reason: Reason;
}
