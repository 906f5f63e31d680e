import {
	closeSync,
	constants,
	mkdirSync,
	mkdtempSync,
	openSync,
	readFileSync,
	renameSync,
	writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { isInside, real } from "../../lib/paths.ts";
import { entriesIn } from "../../lib/read.ts";
import { IS_MAC } from "../process/programs.ts";
import { runProgram } from "../process/run.ts";
import type { Confiner } from "./confiner.ts";
import { inspect, removeTree } from "./files.ts";
import type { Programs } from "./programs.ts";
import { argumentsOf, endSandbox } from "./run/processes.ts";

const PREFIX = "pidm-";
/** Earlier releases have used the longer one. */
const NAME = /\/(?:pidm|pi-copies)-[A-Za-z0-9]{6}$/;
/** Other releases read this name and `confined`, to tell a living session and to clear up after a dead one. */
const ALIVE = "relays/alive";
const SETUP_MS = 60_000;
const FIFOS_AT_ONCE = 32;
/** Such a path needs no quoting, wherever in a command or a file it is put. */
const PLAIN_PATH = /^[\w/.-]+$/;

/** The session's own folder, which only the user can enter. */
export class Storage {
	readonly root: string;
	/**
	 * Commands write in these two, so nothing else may come or go beside them: see `guardFolders`. The temp folder's path is
	 * short, since that of a Unix socket in it has room for only 103 bytes.
	 */
	readonly temp: string;
	readonly home: string;
	readonly copies: string;
	/** The sandboxes' scripts and output. Neither kind of sandbox can read the other's. */
	readonly contained: string;
	readonly guarded: string;
	/** FIFOs and symlinks that only Pi may use. No sandbox can read it. */
	readonly sealed: string;
	/** A FIFO for each sandbox's /dev/stderr. No sandbox can read it, or `grep -R` would wait there for ever. */
	readonly errors: string;
	readonly shims: string;
	/** Patterns for Pi's own entries here: all but `temp` that lie no deeper than a copy's or a sandbox's own files. */
	readonly fixtures: readonly string[];
	private readonly programs: Programs;
	private readonly fifos: string[] = [];
	private names = 0;
	private alive: number | undefined;

	private constructor(root: string, programs: Programs, shims: Confiner["shims"]) {
		const folder = (name: string): string => {
			mkdirSync(join(root, name), { recursive: true, mode: 0o700 });
			return join(root, name);
		};
		this.programs = programs;
		this.root = root;
		this.temp = folder("t");
		this.home = folder("h/home");
		this.copies = folder("c");
		this.contained = folder("confined");
		this.guarded = folder("guarded");
		this.sealed = folder("relays");
		this.errors = folder("errors");
		this.shims = folder("bin");
		this.fixtures = ["[\x01-su-\u{10ffff}]*", "t?*", "[bcgr]*/*", "[cg]*/*/*"].map((pattern) => join(root, pattern));
		for (const [name, script] of Object.entries(shims)) writeFileSync(join(this.shims, name), script, { mode: 0o755 });
	}

	/** It is made outside the project, unless that is not to be copied. */
	static async create(project: string | undefined, programs: Programs, shims: Confiner["shims"]): Promise<Storage> {
		let root: string | undefined;
		for (const base of bases().filter((folder) => !(project && isInside(folder, project)))) {
			try {
				root ??= mkdtempSync(join(base, PREFIX));
			} catch {}
		}
		if (!root) throw new Error("there is no writable temp folder outside the project");
		const storage = new Storage(root, programs, shims);
		// It gets its name only once it has a reader, or another Pi could take this one for dead.
		const fifo = await storage.newFifo();
		storage.alive = openSync(fifo, constants.O_RDONLY | constants.O_NONBLOCK);
		renameSync(fifo, join(root, ALIVE));
		return storage;
	}

	newName(folder: string): string {
		return join(folder, String(++this.names));
	}

	async newFifo(): Promise<string> {
		while (this.fifos.length === 0) await this.makeFifos();
		return this.fifos.pop() as string;
	}

	async remove(): Promise<void> {
		if (this.alive !== undefined) closeSync(this.alive);
		this.alive = undefined;
		await removeTree(this.programs, this.root);
	}

	private async makeFifos(): Promise<void> {
		const fifos = Array.from({ length: FIFOS_AT_ONCE }, () => this.newName(this.sealed));
		const { status, stderr } = await runProgram([this.programs.mkfifo, ...fifos], { cwd: "/" });
		if (status !== 0) throw new Error(stderr.split("\n")[0]);
		this.fifos.push(...fifos);
	}
}

/** The folders of all of this user's sessions. */
export function allStorage(): string[] {
	const named = bases().flatMap((base) => list(base).filter((path) => NAME.test(path)));
	return named.filter((root) => {
		const stats = inspect(root);
		return stats?.isDirectory() && stats.uid === process.getuid?.() && !(stats.mode & 0o077);
	});
}

/** Removes what killed Pis of this user left behind, processes first. */
export async function removeAbandoned(programs: Programs): Promise<void> {
	for (const root of allStorage().filter(isAbandoned)) {
		for (const sandbox of [...list(join(root, "confined")), ...list(join(root, "guarded"))]) {
			if (!inspect(join(sandbox, "pid"))?.isFile()) continue;
			const pid = Number(readFileSync(join(sandbox, "pid"), "utf8"));
			// By now the number may stand for another process.
			await endSandbox(pid, () => argumentsOf(pid).includes(`${sandbox}/`));
		}
		await removeTree(programs, root).catch(() => {});
	}
}

/** /tmp is often memory, and macOS's own temp folder has so long a name that sockets in it would not fit. */
function bases(): string[] {
	const folders = [IS_MAC ? undefined : process.env.TMPDIR, "/var/tmp", "/tmp"];
	return [...new Set(folders.flatMap((folder) => (folder && real(folder)) || []))].filter((path) =>
		PLAIN_PATH.test(path),
	);
}

/** A FIFO tells whether its reader lives, also across PID namespaces. */
function isAbandoned(root: string): boolean {
	const isOld = Date.now() - (inspect(root)?.mtimeMs ?? 0) > SETUP_MS;
	try {
		closeSync(openSync(join(root, ALIVE), constants.O_WRONLY | constants.O_NONBLOCK));
		return false;
	} catch (error) {
		const { code } = error as NodeJS.ErrnoException;
		return code === "ENXIO" || (code === "ENOENT" && isOld);
	}
}

function list(folder: string): string[] {
	return entriesIn(folder).map(({ name }) => join(folder, name));
}
