import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { oneLine } from "../ui/text.ts";

const SHOWN_FILES = 8;
const MAX_LISTED = 2000;
const BOOKKEEPING = /^(?:[^/]*\/)*?(?:node_modules|__pycache__|\.git|\.venv|\.\w*cache)\//;

/**
 * The files in the folder `below` an overlay's upper folder, the shallow ones first. A deleted file is there too, as a
 * whiteout. Nothing if the upper folder is gone.
 */
export function listFiles(upper: string, below: string): string[] | undefined {
	if (!existsSync(upper)) return undefined;
	const files: string[] = [];
	const folders = [""];
	for (let index = 0; index < Math.min(folders.length, MAX_LISTED) && files.length < MAX_LISTED; index++) {
		const folder = folders[index] as string;
		try {
			for (const entry of readdirSync(join(upper, below, folder), { withFileTypes: true })) {
				(entry.isDirectory() ? folders : files).push(join(folder, entry.name));
			}
		} catch (error) {
			// Either the command left the project alone, or it made a folder that cannot be read.
			if ((error as NodeJS.ErrnoException).code !== "ENOENT") files.push(folder);
		}
	}
	return files;
}

export function describeRun(lost: readonly string[] | "read-only" | undefined, failed: boolean): string {
	return `[Ran contained. ${describeWrites(lost)}${failed ? " The sandbox has no network." : ""}]`;
}

function describeWrites(lost: readonly string[] | "read-only" | undefined): string {
	if (lost === "read-only") return "The project is read-only there, and temporary files are not kept.";
	if (!lost) return "Whatever it wrote was thrown away.";
	if (lost.length === 0) return "No project files written.";
	// Caches and git's own files matter least, so only their folder is named, and it comes last.
	const names = [...new Set(lost.map((path) => BOOKKEEPING.exec(path)?.[0] ?? path))];
	const rank = (name: string): number => Number(name.endsWith("/"));
	const shown = names.sort((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1)).slice(0, SHOWN_FILES);
	const rest = names.length - shown.length;
	const more = rest > 0 ? ` and ${lost.length >= MAX_LISTED ? "at least " : ""}${rest} more` : "";
	return `Changes thrown away: ${shown.map((path) => oneLine(path || ".", 80)).join(", ")}${more}.`;
}
