import { isUtf8 } from "node:buffer";
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import type { Change, Content } from "../../lib/change.ts";
import { isSame } from "../../lib/change.ts";
import type { Changes } from "../backend.ts";
import { Differences, type Layering } from "./differences.ts";
import { readPlainFile } from "./tree.ts";

const MIB = 1024 * 1024;
/** A sparse file takes no room in the store, whatever its size. */
const MAX_FILE_BYTES = 32 * MIB;
/** For the files before, and again for the files after. */
const MAX_TOTAL_BYTES = 128 * MIB;

/** A clause on why a file cannot be handed over. */
type Unfit = { readonly kind: "unfit"; readonly why: string };

interface Budget {
	bytes: number;
}

/** A folder of the workspace's in the place of one of the user's. */
interface Covering {
	readonly inode: number;
	/** The user's entries when it was first seen. No command can have removed a later one without leaving a whiteout. */
	readonly had: ReadonlySet<string>;
	/** Those that it no longer shows. */
	readonly names: readonly string[];
}

/**
 * An overlay keeps no originals, and the user may go on editing. So the user's version of each file is noted as soon as a
 * command has touched it.
 */
export class ChangeLog {
	readonly since: number;
	private readonly layering: Layering;
	private readonly originals = new Map<string, Change["before"] | Unfit>();
	private readonly covered = new Map<string, Covering | Error>();
	/** Where the last record found the user's files shut out. What the user has put there since, no command has seen. */
	private walls = new Set<string>();
	private readonly budget: Budget = { bytes: MAX_TOTAL_BYTES };

	/** `since` is when the workspace started. A file that is older is the one that any command found. */
	constructor({ since, ...layering }: Layering & { readonly since: number }) {
		this.layering = layering;
		this.since = since;
	}

	/** `merged` leads to the project as the workspace sees it. */
	record(merged: string): void {
		const walls = new Set<string>();
		new Differences(this.layering, {
			entry: (name, isWall) => {
				if (isWall || this.walls.has(name)) walls.add(name);
			},
			file: (name, written, original) => {
				if (this.originals.has(name)) return;
				if (!written && withParents(name).some((path) => this.walls.has(path)) && !this.hasWhiteout(name)) return;
				this.originals.set(name, original && this.readOriginal(name, original));
			},
			leaveOut: () => {},
			covered: (folder, candidates, inode) => {
				const known = this.covered.get(folder);
				try {
					const isKnown = known && "inode" in known && known.inode === inode;
					const had = isKnown ? known.had : new Set(readdirSync(join(this.layering.project, folder)));
					const earlier = candidates().filter((name) => had.has(name));
					const names = missingFrom(join(merged, folder), earlier);
					this.covered.set(folder, { inode, had, names });
					if (names.length > 0) walls.add(folder);
					return names;
				} catch (error) {
					this.covered.set(folder, error as Error);
					return [];
				}
			},
		}).walk();
		this.walls = walls;
	}

	changes(): Changes {
		const changes: Change[] = [];
		const leftOut: Changes["leftOut"][number][] = [];
		const budget = { bytes: MAX_TOTAL_BYTES };
		const leaveOut = (name: string, why: string): void =>
			void leftOut.push({ path: join(this.layering.project, name), why });
		new Differences(this.layering, {
			file: (name, written) => {
				if (!written && !this.originals.has(name)) return;
				const before = this.originals.has(name) ? this.originals.get(name) : "unknown";
				const after = written ? readContent(written, lstatSync(written), budget, readPlainFile) : undefined;
				if (after?.kind === "unfit") return leaveOut(name, after.why);
				if (before !== "unknown" && before?.kind === "unfit") return leaveOut(name, before.why);
				if (before === "unknown" || !isSame(before, after))
					changes.push({ path: join(this.layering.project, name), before, after });
			},
			leaveOut,
			covered: (folder, candidates) => {
				const known = this.covered.get(folder);
				if (known instanceof Error) throw known;
				const names = new Set(known?.names);
				return names.size > 0 ? candidates().filter((name) => names.has(name)) : [];
			},
		}).walk();
		const byPath = (a: { path: string }, b: { path: string }): number => (a.path < b.path ? -1 : 1);
		return { changes: changes.sort(byPath), leftOut: leftOut.sort(byPath) };
	}

	private hasWhiteout(name: string): boolean {
		try {
			return lstatSync(join(this.layering.upper, name)).isCharacterDevice();
		} catch {
			return false;
		}
	}

	private readOriginal(name: string, stats: Stats): Change["before"] | Unfit {
		const path = join(this.layering.project, name);
		const content = readContent(path, stats, this.budget, (file) => readFileSync(file));
		const isOld = lstatSync(path).ctimeMs < this.since && !withParents(dirname(name)).some((up) => this.wasMoved(up));
		return isOld ? content : "unknown";
	}

	/** A file that came with its folder looks old. Unlike a new entry, a rename leaves the folder's `mtime` alone. */
	private wasMoved(folder: string): boolean {
		const { ctimeMs, mtimeMs } = lstatSync(join(this.layering.project, folder));
		return ctimeMs >= this.since && mtimeMs < this.since;
	}
}

function withParents(name: string): string[] {
	return name === "." ? [] : [name, ...withParents(dirname(name))];
}

/**
 * A folder that was removed and made again hides all of the user's entries. The mark for that is an extended attribute,
 * which Node cannot read, so the overlay is asked.
 */
function missingFrom(folder: string, names: string[]): string[] {
	if (names.length === 0 || lstatSync(`${folder}/${names[0]}`, { throwIfNoEntry: false })) return [];
	const shown = new Set(readdirSync(folder));
	return names.some((name) => shown.has(name)) ? [] : names;
}

function readContent(path: string | Buffer, stats: Stats, budget: Budget, read: typeof readPlainFile): Content | Unfit {
	if (stats.isSymbolicLink()) {
		const target = readlinkSync(path, "buffer");
		return isUtf8(target)
			? { kind: "link", target: target.toString() }
			: { kind: "unfit", why: "its target is not UTF-8" };
	}
	if (!stats.isFile()) return { kind: "unfit", why: "it is neither a file nor a link" };
	if (stats.size > MAX_FILE_BYTES) return { kind: "unfit", why: `it is larger than ${MAX_FILE_BYTES / MIB} MiB` };
	if (stats.size > budget.bytes)
		return { kind: "unfit", why: `the changed files are larger than ${MAX_TOTAL_BYTES / MIB} MiB in all` };
	budget.bytes -= stats.size;
	return { kind: "file", bytes: read(path, stats.size), mode: stats.mode & 0o777 };
}
