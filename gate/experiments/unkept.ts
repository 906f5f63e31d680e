import { lstatSync, readFileSync, readlinkSync } from "node:fs";
import { relative } from "node:path";
import type { Change } from "../../lib/change.ts";

/** The changes that still start from the user's files, and the names of those that would undo a newer edit. */
export function onCurrentFiles(all: readonly Change[], cwd: string): { changes: Change[]; conflicts: string[] } {
	const outdated = new Set(all.filter((change) => !isCurrent(change)));
	return {
		changes: all.filter((change) => !outdated.has(change)),
		conflicts: Array.from(outdated, ({ path }) => relative(cwd, path)),
	};
}

function isCurrent({ path, before }: Change): boolean {
	if (before === "unknown") return false;
	try {
		const stats = lstatSync(path);
		if (!before) return stats.isDirectory();
		return before.kind === "link"
			? readlinkSync(path) === before.target
			: stats.isFile() && readFileSync(path).equals(before.bytes);
	} catch {
		return before === undefined;
	}
}
