import { closeSync, constants, mkdirSync, mkdtempSync, openSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { isInside } from "../../lib/paths.ts";
import { runProgram } from "../process/run.ts";
import type { Confiner } from "./confiner.ts";
import { startRemoving } from "./files.ts";
import type { Programs } from "./programs.ts";
import { ALIVE, bases, PREFIX } from "./roots.ts";

const FIFOS_AT_ONCE = 32;
/** Large copies take minutes to remove, and quitting does not wait for that. */
const REMOVAL_WAIT_MS = 250;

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
		await Promise.race([startRemoving(this.programs, this.root), setTimeout(REMOVAL_WAIT_MS)]);
	}

	private async makeFifos(): Promise<void> {
		const fifos = Array.from({ length: FIFOS_AT_ONCE }, () => this.newName(this.sealed));
		const { status, stderr } = await runProgram([this.programs.mkfifo, ...fifos], { cwd: "/" });
		if (status !== 0) throw new Error(stderr.split("\n")[0]);
		this.fifos.push(...fifos);
	}
}
