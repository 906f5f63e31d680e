import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getSystemErrorMap } from "node:util";
import { followLinks } from "./paths.ts";
import { messageOf } from "./text.ts";

const LEFTOVER = /^\.pi-discuss-(\d+)-[0-9a-f]{8}\.tmp$/;

/**
 * Gives a file new content, or throws an error that names the cause and leaves the file as it was. Links are followed and
 * kept, as are the mode and, where the system allows it, the owner. A missing file is made, with its folders and `newMode`.
 */
export function replaceFile(path: string, content: Buffer | string, newMode?: number): void {
	try {
		const target = followLinks(resolve(path));
		const old = fs.statSync(target, { throwIfNoEntry: false });
		if (old) requireWritable(target, old);
		else fs.mkdirSync(dirname(target), { recursive: true });
		removeLeftovers(dirname(target));
		if (old && old.nlink > 1) replaceShared(target, Buffer.from(content), old);
		else replaceByRename(target, Buffer.from(content), old ? old.mode : newMode, old);
	} catch (error) {
		throw Object.assign(new Error(causeOf(error), { cause: error }), { code: codeOf(error) });
	}
}

function replaceByRename(path: string, bytes: Buffer, mode: number | undefined, owner: fs.Stats | undefined): void {
	const staged = nameBeside(path, "tmp");
	try {
		writeNew(staged, bytes, mode, owner);
		fs.renameSync(staged, path);
	} finally {
		fs.rmSync(staged, { force: true });
	}
	syncFolder(dirname(path));
}

/** A rename would part the file from its other hard links. So it is overwritten, with a copy beside it for a kill to leave. */
function replaceShared(path: string, bytes: Buffer, stats: fs.Stats): void {
	const old = fs.readFileSync(path);
	const copy = nameBeside(path, "old");
	replaceByRename(copy, old, stats.mode, stats);
	try {
		overwrite(path, bytes);
	} catch (error) {
		try {
			if (!fs.readFileSync(path).equals(old)) overwrite(path, old);
		} catch {
			throw new Error(`${causeOf(error)}; what the file held is in ${copy}`);
		}
		fs.rmSync(copy);
		throw error;
	}
	fs.rmSync(copy);
}

/** Makes a file that must not exist yet, and flushes it. Without a mode, the umask decides. */
export function writeNew(path: string, bytes: Buffer, mode?: number, owner?: Pick<fs.Stats, "uid" | "gid">): void {
	withOpen(fs.openSync(path, "wx", mode === undefined ? 0o666 : 0o600), (file) => {
		fs.writeFileSync(file, bytes);
		// Only root can give a file away, but anyone can give it to a group of theirs.
		if (owner && !succeeds(() => fs.fchownSync(file, owner.uid, owner.gid)))
			succeeds(() => fs.fchownSync(file, -1, owner.gid));
		// Some file systems, such as FAT, have one mode for all files and refuse any other.
		if (mode !== undefined) succeeds(() => fs.fchmodSync(file, mode & 0o7777));
		fs.fsyncSync(file);
	});
}

/** Writes in place. The part that needs new space goes first, so that a full disk stops it before an old byte is gone. */
export function overwrite(path: string, bytes: Buffer): void {
	withOpen(fs.openSync(path, "r+"), (file) => {
		const write = (from: number, to: number): void => {
			for (let at = from; at < to; ) at += fs.writeSync(file, bytes, at, to - at, at);
		};
		const { size } = fs.fstatSync(file);
		write(size, bytes.length);
		write(0, Math.min(size, bytes.length));
		fs.ftruncateSync(file, bytes.length);
		fs.fsyncSync(file);
	});
}

/** A rename asks only the folder, and root may write to anything, so the file's own mode has to be checked. */
export function requireWritable(path: string, stats: fs.Stats): void {
	if (!stats.isFile()) throw new Error("it is not a regular file");
	if ((stats.mode & 0o222) === 0 || !succeeds(() => fs.accessSync(path, fs.constants.W_OK)))
		throw new Error("it is read-only");
}

/** Makes a rename outlast a power cut, on the systems that can flush a folder. */
export function syncFolder(folder: string): void {
	succeeds(() => withOpen(fs.openSync(folder, "r"), fs.fsyncSync));
}

/** The system's words for an error, without the call and the temporary name that Node adds. */
export function causeOf(error: unknown): string {
	const [code, text] = getSystemErrorMap().get((error as NodeJS.ErrnoException | undefined)?.errno ?? 0) ?? [];
	return code ? `${text} (${code})` : messageOf(error);
}

export function isRunning(pid: number): boolean {
	try {
		return process.kill(pid, 0);
	} catch (error) {
		return codeOf(error) === "EPERM";
	}
}

export function succeeds(action: () => unknown): boolean {
	try {
		action();
		return true;
	} catch {
		return false;
	}
}

function codeOf(error: unknown): string | undefined {
	return (error as NodeJS.ErrnoException | undefined)?.code;
}

function nameBeside(path: string, ending: "tmp" | "old"): string {
	return join(dirname(path), `.pi-discuss-${process.pid}-${randomBytes(4).toString("hex")}.${ending}`);
}

/** Clears away what a killed process had staged. */
function removeLeftovers(folder: string): void {
	succeeds(() => {
		for (const name of fs.readdirSync(folder)) {
			const pid = LEFTOVER.exec(name)?.[1];
			if (pid && !isRunning(Number(pid))) fs.rmSync(join(folder, name));
		}
	});
}

function withOpen(file: number, use: (file: number) => void): void {
	try {
		use(file);
	} finally {
		fs.closeSync(file);
	}
}
