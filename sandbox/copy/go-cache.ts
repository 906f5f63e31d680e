// Go compiles its standard library into its build cache, so with an empty one the first build takes a minute.
import { mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isInside, real } from "../../lib/paths.ts";
import { entriesIn } from "../../lib/read.ts";
import { IS_MAC } from "../process/programs.ts";
import { inspect } from "./files.ts";

/** Below the private home folder. */
export const GO_CACHE = ".cache/go-build";

/** The cache has 256 folders, and each link takes a block of the size limit. */
const LINKS_PER_FOLDER = 100;

/** Links what the user's Go has used last into a private home folder that no command has had yet. */
export function lendGoCache(project: string, home: string, hidden: readonly string[]): void {
	const caches = IS_MAC ? join(homedir(), "Library/Caches") : process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
	const cache = real(process.env.GOCACHE || join(caches, "go-build"));
	if (!cache || hidden.some((path) => isInside(cache, path)) || !holdsGo(project, 2)) return;
	for (const { name } of entriesIn(cache).filter((entry) => /^[0-9a-f]{2}$/.test(entry.name))) {
		const [from, to] = [join(cache, name), join(home, GO_CACHE, name)];
		const entries = entriesIn(from).map((entry) => ({ ...entry, used: inspect(join(from, entry.name))?.mtimeMs ?? 0 }));
		mkdirSync(to, { recursive: true });
		for (const entry of entries.sort((a, b) => b.used - a.used).slice(0, LINKS_PER_FOLDER))
			symlinkSync(join(from, entry.name), join(to, entry.name));
	}
}

function holdsGo(folder: string, levels: number): boolean {
	const entries = entriesIn(folder);
	if (entries.some(({ name }) => /^go\.(?:mod|work)$|\.go$/.test(name))) return true;
	const folders = entries.filter((entry) => entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name));
	return levels > 0 && folders.some(({ name }) => holdsGo(join(folder, name), levels - 1));
}
