import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../lib/text.ts";
import { type Ignored, ignoredIn } from "../ignored.ts";
import { type Entry, inFolder } from "./tree.ts";

export interface Layering {
	readonly project: string;
	readonly upper: string;
	/** Absolute paths to say nothing of. */
	readonly hidden: ReadonlySet<string>;
}

/** Names are relative to the project. */
export interface Visitor {
	/** `written` leads to the workspace's file, during this call only. Without it, the file is gone. */
	file(name: string, written: Entry["path"] | undefined, original: Stats | undefined): void;
	leaveOut(name: string, why: string): void;
	/** Told of each upper entry in a folder that the user has too. With `isWall`, nothing of the user's shows through it. */
	entry?(name: string, isWall: boolean): void;
	/** Those of the user's entries that a folder no longer shows, though no whiteout says so. `inode` is the upper one's. */
	covered(folder: string, candidates: () => string[], inode: number): readonly string[];
}

const MAX_PATH_BYTES = 4000;
const MAX_DEPTH = 200;
const NOT_UTF8 = "its name is not UTF-8";

/** Visits every file in which a hostile upper folder may differ from the project. No link is followed on either side. */
export class Differences {
	private readonly layering: Layering;
	private readonly visitor: Visitor;
	private readonly ignored: Ignored;

	constructor(layering: Layering, visitor: Visitor) {
		this.layering = layering;
		this.visitor = visitor;
		this.ignored = ignoredIn(layering.project);
	}

	walk(): void {
		this.folder(this.layering.upper, "", true);
	}

	/** `isShared` says that the user has a folder of this name too. */
	private folder(path: string | Buffer, folder: string, isShared: boolean): void {
		const { ino } = lstatSync(path);
		inFolder(path, (entries) => {
			for (const entry of entries) {
				const name = join(folder, entry.name);
				this.guarded(name, () => this.entry(entry, name, isShared));
			}
			// The top of an overlay always shows what is below it.
			if (!isShared || !folder) return;
			const candidates = (): string[] => {
				const written = new Set(entries.map((entry) => entry.name));
				return readdirSync(join(this.layering.project, folder)).filter((name) => !written.has(name));
			};
			for (const name of this.visitor.covered(folder, candidates, ino)) this.removed(join(folder, name));
		});
	}

	private entry(entry: Entry, name: string, isShared: boolean): void {
		const isFolder = entry.type.isDirectory();
		const flaw = entry.isUtf8 ? this.lengthFlaw(name) : NOT_UTF8;
		const original = isShared && !flaw ? this.original(name) : undefined;
		const isWhiteout = entry.type.isCharacterDevice() && !flaw;
		if (isShared) this.visitor.entry?.(name, !(isFolder && original?.isDirectory()));
		// A file may also have taken the place of a folder, or the other way round.
		if (isWhiteout ? isShared : original && original.isDirectory() !== isFolder) this.removed(name);
		if (isWhiteout || this.skips(name, isFolder)) return;
		if (flaw) this.visitor.leaveOut(name, flaw);
		else if (isFolder) this.folder(entry.path, name, original?.isDirectory() === true);
		else if (entry.type.isFIFO() || entry.type.isSocket())
			this.visitor.leaveOut(name, `it is a ${entry.type.isFIFO() ? "FIFO" : "socket"}`);
		else this.visitor.file(name, entry.path, original?.isDirectory() ? undefined : original);
	}

	private removed(name: string): void {
		this.guarded(name, () => {
			const original = this.original(name);
			if (original && this.skips(name, original.isDirectory())) return;
			if (!original && name.includes("\ufffd")) this.visitor.leaveOut(name, NOT_UTF8);
			else if (!original?.isDirectory()) this.visitor.file(name, undefined, original);
			else for (const child of readdirSync(join(this.layering.project, name))) this.removed(join(name, child));
		});
	}

	private lengthFlaw(name: string): string | undefined {
		const isTooLong =
			name.split("/").length > MAX_DEPTH || Buffer.byteLength(join(this.layering.project, name)) > MAX_PATH_BYTES;
		return isTooLong ? "its path is too long" : undefined;
	}

	private skips(name: string, isFolder: boolean): boolean {
		if (this.layering.hidden.has(join(this.layering.project, name)) || this.ignored.has(name, isFolder)) return true;
		if (!isFolder || !this.ignored.isCache(name)) return false;
		this.visitor.leaveOut(name, "it is a cache folder");
		return true;
	}

	private original(name: string): Stats | undefined {
		return lstatSync(join(this.layering.project, name), { throwIfNoEntry: false });
	}

	private guarded(name: string, act: () => void): void {
		try {
			act();
		} catch (error) {
			this.visitor.leaveOut(
				name,
				`it could not be read (${(error as NodeJS.ErrnoException).code ?? messageOf(error)})`,
			);
		}
	}
}
