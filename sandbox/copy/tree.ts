// Lists, dates and copies the entries of a folder tree.
import { closeSync, lstatSync, openSync, statfsSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { attempt } from "../../lib/attempt.ts";
import { type FolderEntry, listFolder, pathFromBytes, systemPath } from "../../lib/file-names.ts";
import { IS_MAC } from "../process/programs.ts";
import { runProgram } from "../process/run.ts";
import { unlock } from "./files.ts";
import type { Programs } from "./programs.ts";

/** A path below the top of a tree, as lib/file-names.ts spells it. It is empty for the top, and starts with a slash otherwise. */
export type Key = string;

/** A status above this means that a signal ended the program. */
const KILLED = 128;
const PATHS_AT_ONCE = 200;
/** ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010];
const FOREIGN_CLOCK_MS = 10_000;

export function keyOf(path: string, top: string): Key {
	return path.slice(top.length);
}

/** A string if the name is UTF-8. */
export function pathOf(key: Key, top: string): string | Buffer {
	return systemPath(top + key);
}

/** Relative to the top. */
export function nameOf(key: Key): string {
	return key.slice(1);
}

export function parentOf(key: Key): Key {
	return key.slice(0, key.lastIndexOf("/"));
}

/** The folders above an entry, from the nearest to the top. */
export function ancestorsOf(key: Key): Key[] {
	return key ? [parentOf(key), ...ancestorsOf(parentOf(key))] : [];
}

export function outermost(keys: Iterable<Key>): Key[] {
	const all = new Set(keys);
	return [...all].filter((key) => !ancestorsOf(key).some((ancestor) => all.has(ancestor)));
}

/** Returns undefined if the folder cannot be read. */
export function entriesOf(key: Key, top: string): FolderEntry[] | undefined {
	return attempt(() => listFolder(top + key));
}

/** Sets a file's times, and makes it if need be. To rewrite it would be to wait for the disk: ext4 flushes a truncated file. */
function stamp(marker: string, seconds: number): void {
	closeSync(openSync(marker, "a"));
	utimesSync(marker, seconds, seconds);
}

/** A time on the file system's own clock: later than all that has been written, and no later than all that will be. */
export async function fileTime(marker: string): Promise<number> {
	let touches = 0;
	const touch = (): number => {
		// A file system might skip a change to the same value.
		stamp(marker, ++touches);
		return lstatSync(marker).ctimeMs;
	};
	const start = touch();
	for (let now = touch(); ; now = touch()) {
		if (now !== start) return now;
		await setTimeout(1);
	}
}

/** How far a folder's file times may lag behind those of the marker, as on a network share or FAT. */
export function clockSlack(folder: string, marker: string): number {
	const isLocal =
		lstatSync(folder).dev === lstatSync(marker).dev || LOCAL_FILE_SYSTEMS.includes(statfsSync(folder).type);
	return isLocal ? 0 : FOREIGN_CLOCK_MS;
}

/**
 * At least the entries whose inode has changed since a time. No program can set that time back, and `find` reads it
 * several times faster than Node. Nothing if `find` cannot, as BusyBox's.
 */
export async function findChanged(
	programs: Programs,
	top: string,
	since: number,
	marker: string,
): Promise<Key[] | undefined> {
	// BSD's may compare whole seconds.
	const seconds = (since - (IS_MAC ? 1001 : 1)) / 1000;
	stamp(marker, seconds);
	const argv = [programs.find, top, "-cnewer", marker, "-print0"];
	const { status, stdout, stderr } = await runProgram(argv, { cwd: "/", env: { LC_ALL: "C" } });
	if (status > KILLED || stderr.includes("-cnewer")) return undefined;
	const paths = pathFromBytes(stdout).split("\0").slice(0, -1);
	return paths.map((path) => keyOf(path, top));
}

/** Copies entries into a folder, as clones where the file system can. What cannot be read is left out. */
export async function copyInto(
	programs: Programs,
	sources: readonly string[],
	folder: string,
	signal: AbortSignal,
): Promise<void> {
	for (let start = 0; start < sources.length; start += PATHS_AT_ONCE) {
		const batch = sources.slice(start, start + PATHS_AT_ONCE);
		const copy = (...flags: string[]) =>
			runProgram([programs.cp, "-a", ...flags, "--", ...batch, folder], {
				cwd: "/",
				env: { LC_ALL: "C" },
				signal,
			});
		let { status, stderr } = await copy(IS_MAC ? "-c" : "--reflink=auto");
		// BusyBox has no such flag, and an older macOS does not fall back to copying.
		if (/reflink|clonefile/.test(stderr)) ({ status, stderr } = await copy());
		const fatal = stderr.split("\n").find((line) => line && !TOLERATED.test(line));
		if (status > KILLED || (status !== 0 && fatal)) throw new Error(fatal ?? "cp was killed");
		if (IS_MAC) await unlock(batch.map((source) => join(folder, basename(source))));
	}
}

/** A file that the user cannot read either, one that has just gone, or a special one. The last line may be cut. */
const TOLERATED =
	/denied|not permitted|No such file|not supported|socket|replaced while|preserv|extended attributes|^(?!.*: .*: )/;
