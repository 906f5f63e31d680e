// Brings the packages that one workspace has installed into another copy.
import { mkdirSync, rmdirSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { attempt } from "../../lib/attempt.ts";
import { isUtf8Path } from "../../lib/file-names.ts";
import { isInside } from "../../lib/paths.ts";
import { type Touched, type TouchedEntry, walk } from "../changes/touched.ts";
import { inspect } from "./files.ts";
import { mayPointAtProject, type Private, redirect } from "./redirect.ts";

const ENTRIES_PER_PAUSE = 200;

/**
 * Repeats in `top` what was written and removed in these folders. No command may be alive in `top`. The source may have
 * some, so its files are read one by one: `cp` could be led to a hidden file by a symlink that one swaps in.
 */
export async function replay(
	source: Touched,
	folders: readonly string[],
	top: string,
	places: Private,
	signal?: AbortSignal,
): Promise<void> {
	const entries: TouchedEntry[] = [];
	walk(source.root, true, (entry, _context, siblings) => {
		const { name, state } = entry;
		const isWanted = folders.some((folder) => isInside(name, folder) || (state === "folder" && isInside(folder, name)));
		const isReplaced = state === "folder" && siblings.some((one) => one.name === name && one.state === "written");
		if (!isWanted || isReplaced || !isUtf8Path(name)) return undefined;
		entries.push(entry);
		return true;
	});
	for (const [index, entry] of entries.entries()) {
		put(entry, join(top, entry.name), places);
		if ((index + 1) % ENTRIES_PER_PAUSE === 0) await setImmediate(undefined, { signal });
	}
	// A removed folder is listed as one whose files are removed.
	for (const { name, state } of entries.reverse()) if (state === "folder") attempt(() => rmdirSync(join(top, name)));
}

/** Each folder comes before what is in it, so no symlink lies on the way to `path`. */
function put(entry: TouchedEntry, path: string, places: Private): void {
	const present = inspect(path);
	if (entry.state === "folder" && present?.isDirectory()) return;
	if (present) rmSync(path, { recursive: true });
	if (entry.state === "folder") mkdirSync(path);
	if (entry.state !== "written") return;
	const stats = entry.stats();
	if (stats.isSymbolicLink()) symlinkSync(entry.read(stats), path);
	else if (stats.isFile()) {
		writeFileSync(path, entry.read(stats), { flag: "wx", mode: stats.mode & 0o777 });
		utimesSync(path, stats.atimeMs / 1000, stats.mtimeMs / 1000);
	}
	if (stats.isSymbolicLink() || mayPointAtProject(path)) redirect(path, places);
}
