import { lstatSync } from "node:fs";
import { join, relative } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import type { LostFiles } from "../backend.ts";
import { ignoredIn } from "../ignored.ts";
import type { Layout } from "./layout.ts";
import { inFolder } from "./tree.ts";

const MAX_ENTRIES = 2000;
const MAX_DEPTH = 40;

/** What a command left in the upper folder of the project's overlay. A deleted file is there too, as a whiteout. */
export function listLost(upper: string, { project, cwd }: Pick<Layout, "project" | "cwd">): LostFiles {
	const ignored = ignoredIn(project);
	const paths: string[] = [];
	let isComplete = true;
	let entriesLeft = MAX_ENTRIES;
	const add = (name: string, isFolder: boolean): void => {
		paths.push((relative(cwd, join(project, name)) || ".") + (isFolder ? "/" : ""));
	};
	const wasFolder = (name: string): boolean => attempt(() => lstatSync(join(project, name)))?.isDirectory() === true;

	const walk = (path: string | Buffer, folder: string, depth: number): void =>
		inFolder(path, (entries) => {
			if (entries.length === 0 && folder) {
				// A folder that was emptied and made again looks like one in which a file came and went.
				if (wasFolder(folder)) isComplete = false;
				else add(folder, true);
			}
			for (const entry of entries.sort((a, b) => Number(a.type.isDirectory()) - Number(b.type.isDirectory()))) {
				if (entriesLeft-- <= 0) {
					isComplete = false;
					return;
				}
				const name = join(folder, entry.name);
				const isFolder = entry.type.isDirectory() || (entry.type.isCharacterDevice() && wasFolder(name));
				// A lost commit or stash is worth a word, though git's own files are not worth a list.
				if (name === ".git") add(name, entry.type.isDirectory());
				else if (ignored.has(name, isFolder)) continue;
				else if (!entry.type.isDirectory()) add(name, isFolder);
				else if (ignored.isCache(name) || depth >= MAX_DEPTH || !entry.isUtf8) add(name, true);
				else walk(entry.path, name, depth + 1);
			}
		});

	try {
		walk(upper, "", 0);
	} catch {
		isComplete = false;
	}
	return { paths: paths.sort(), isComplete };
}
