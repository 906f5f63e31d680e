// Spells "every path but these" in landstrip's patterns.
import { dirname } from "node:path";
import { isInside } from "../../lib/paths.ts";
import { inspect } from "../copy/files.ts";

const LAST_CHARACTER = 0x10ffff;

/**
 * landstrip's rules for every path but these, which are plain, and what is in them. Its patterns have no negation, so this
 * spells out each way to stray from the paths, a character at a time. Each pattern slows every write a little.
 */
export function allBut(paths: readonly string[], start = ""): string[] {
	const isOpen = paths.includes(start);
	const longer = paths.filter((path) => path.length > start.length && !(isOpen && path[start.length] === "/"));
	const next = [...new Set(longer.map((path) => path.charAt(start.length)))].sort();
	const isName = !isOpen && !/(?:^|\/\.{0,2})$/.test(start);
	return [
		// A link would stand for its target.
		...(isName ? [next.includes("/") || inspect(start)?.isSymbolicLink() ? exactly(start) : start] : []),
		...(start ? [`${start}${anyBut(next)}**`] : []),
		...next.flatMap((character) => {
			const prefix = start + character;
			const sharing = longer.filter((path) => path.startsWith(prefix));
			return allBut(sharing, prefix);
		}),
	];
}

/** Rules for the folders between `top` and `path`, but not for what is in them. */
export function foldersAbove(path: string, top: string): string[] {
	const folder = dirname(path);
	return folder !== top && isInside(folder, top) ? [exactly(folder), ...foldersAbove(folder, top)] : [];
}

/** A plain path stands for all that is in it too, a pattern only for itself. */
function exactly(path: string): string {
	return path.replace(/[*?[]/g, "[$&]").replace(/\w(?=\W*$)/, "[$&]");
}

/** No class matches a slash. */
function anyBut(sorted: readonly string[]): string {
	let [ranges, from] = ["", 1];
	for (const end of [...sorted.map((character) => character.charCodeAt(0)), LAST_CHARACTER + 1]) {
		if (from < end) ranges += `${String.fromCodePoint(from)}-${String.fromCodePoint(end - 1)}`;
		from = end + 1;
	}
	return `[${ranges}]`;
}
