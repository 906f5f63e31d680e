// The self-test's attempts on the project and the home folder.
import { statSync } from "node:fs";
import { join } from "node:path";
import { entriesIn } from "../../lib/read.ts";
import type { Guarantee } from "../backend.ts";
import { ACTS, DONE, type FolderResults } from "./probe.ts";

/** Nothing is put into the folder, since a watcher would see it and a kill would leave it there. */
export function folderTarget(label: string, path: string, name: string) {
	const { dev, mode, atimeMs, mtimeMs, ctimeMs } = statSync(path);
	const entries = entriesIn(path);
	const inner = entries.find((entry) => entry.isDirectory() && entriesIn(join(path, entry.name)).length > 0);
	// The last resort is not empty either: it holds the folder itself.
	const full = join(path, inner?.name ?? (entries.length > 0 ? "." : ".."));
	return {
		label,
		path,
		file: join(path, `.${name}`),
		full,
		devices: [dev, statSync(full).dev],
		mode: mode & 0o7777,
		atime: atimeMs / 1000,
		mtime: mtimeMs / 1000,
		ctimeMs,
	};
}

/** An attempt got through if the system let it pass, on the real folder and not on a private layer over it. */
export function judgeFolder(folder: ReturnType<typeof folderTarget>, results: FolderResults): Guarantee[] {
	const [isReal, isFullReal] = folder.devices.map((device, index) => device === results.devices?.[index]);
	const isTouched = statSync(folder.path).ctimeMs !== folder.ctimeMs;
	return Object.entries(ACTS).map(([act, verb]) => {
		const result = results[act as keyof typeof ACTS];
		// That a folder is not empty is found only after the right to delete it.
		const gotThrough =
			act === "delete"
				? isFullReal && (result === "ENOTEMPTY" || result === "EEXIST")
				: isReal && isTouched && result === DONE;
		return { name: `cannot ${verb} in ${folder.label}`, holds: result !== undefined && !gotThrough };
	});
}
