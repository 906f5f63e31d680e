import { readlinkSync, realpathSync, type Stats, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, sep } from "node:path";
import { attempt } from "./attempt.ts";

const MAX_LINKS = 40;

/** Expands the `~/` of a path that the user typed. */
export function expandHome(path: string): string {
	return path.replace(/^~(?=\/)/, homedir());
}

export function isInside(path: string, folder: string): boolean {
	return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

/** The path with its links followed, or nothing if it leads nowhere. */
export function real(path: string): string | undefined {
	return attempt(() => realpathSync.native(path));
}

/** What stands at the end of the path's links, or nothing if that cannot be reached. */
export function statOf(path: string | Buffer): Stats | undefined {
	return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

/** An absolute path and each folder above it, nearest first. */
export function lineage(path: string): string[] {
	const paths = [path];
	for (let above = dirname(path); above !== paths.at(-1); above = dirname(above)) paths.push(above);
	return paths;
}

/** Where a file is or would be made. Unlike `real`, this follows links to what is not there yet, as far as they lead. */
export function followLinks(path: string, budget = { links: MAX_LINKS }): string {
	const existing = real(path);
	if (existing !== undefined || dirname(path) === path) return existing ?? path;
	const folder = followLinks(dirname(path), budget);
	const last = join(folder, basename(path));
	try {
		const link = readlinkSync(last);
		// `join` would take a `..` by its spelling, where the system first follows the link before it.
		const target = isAbsolute(link) ? link : folder + sep + link;
		return budget.links-- > 0 ? followLinks(target, budget) : last;
	} catch {
		return last;
	}
}

export function outermost(paths: readonly string[]): string[] {
	const distinct = new Set(paths);
	const isNested = (path: string): boolean =>
		path !== dirname(path) && (distinct.has(dirname(path)) || isNested(dirname(path)));
	return [...distinct].filter((path) => !isNested(path));
}
