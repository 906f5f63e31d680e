// Finds the packages that a workspace has installed. They are no part of its proposal, but a check of it needs them.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import { isUtf8Path } from "../../lib/file-names.ts";
import { homeCaches, PACKAGE_FOLDERS } from "./caches.ts";
import { ignoredIn } from "./ignored.ts";
import { type Folder, type Touched, walk } from "./touched.ts";

/** What a virtual environment, a conda environment and Composer's `vendor` hold, whatever they are called. */
const MARKS = ["pyvenv.cfg", "conda-meta", "autoload.php"];
const BUNDLER = /(?:^|\/)vendor\/bundle$/;
const IN_HOME = ["site-packages", "dist-packages", "node_modules", "gems"];
const LAUNCHERS = ["bin", "shims"];

/** The project's package folders in which something was installed, relative to its top. */
export function packagesInProject(touched: Touched): string[] {
	const ignored = ignoredIn(touched.top);
	return writtenFolders(touched, (folder) => {
		const { name } = folder;
		// `venv` is also a name for source code.
		if (ignored.isCache(name) && basename(name) !== "venv") return PACKAGE_FOLDERS.includes(basename(name));
		return (ignored.isCache(name) || ignored.has(name, true)) && (BUNDLER.test(name) || isMarked(folder, touched));
	});
}

/** The same for the home folder, as after `pip install --user`, with the launchers that belong to them. */
export function packagesInHome(touched: Touched): string[] {
	const caches = homeCaches();
	const isLauncher = (name: string): boolean => LAUNCHERS.includes(basename(name));
	const found = writtenFolders(
		touched,
		(folder) =>
			caches.includes(folder.name) ||
			IN_HOME.includes(basename(folder.name)) ||
			isLauncher(folder.name) ||
			isMarked(folder, touched),
	);
	const packages = found.filter((name) => !isLauncher(name));
	return found.filter((name) => !isLauncher(name) || packages.some((one) => one.startsWith(`${dirname(name)}/`)));
}

/** The outermost folders that pass the test and hold a written file. What a test runner caches in them does not count. */
function writtenFolders(touched: Touched, test: (folder: Folder) => boolean): string[] {
	const found = new Set<string>();
	walk(touched.root, "", (entry, outer) => {
		const { name, state } = entry;
		const isCache = basename(name) === "__pycache__" || name.startsWith(`${outer}/.`);
		if (found.has(outer) || isCache || basename(name) === ".git" || !isUtf8Path(name)) return undefined;
		if (state === "written" && outer) found.add(outer);
		return state === "folder" ? outer || (test(entry) ? name : "") : undefined;
	});
	return [...found];
}

function isMarked(folder: Folder, { top }: Touched): boolean {
	let hasMark = MARKS.some((mark) => existsSync(join(top, folder.name, mark)));
	attempt(() =>
		folder.enter((entries) => {
			hasMark ||= entries.some(({ name }) => MARKS.includes(basename(name)));
		}),
	);
	return hasMark;
}
