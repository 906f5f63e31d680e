// Rewrites the symlinks and tool files in a copy that name the original project.
import { isUtf8 } from "node:buffer";
import { chmodSync, readFileSync, readlinkSync, symlinkSync, unlinkSync, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { real } from "../../lib/paths.ts";
import { PNPM_RECORD, withStore } from "../project/pnpm.ts";
import { inspect } from "./files.ts";
import { PNPM_HOME } from "./home.ts";
import type { Mapping } from "./mapping.ts";

/** The places that a command has in the stead of the user's. */
export interface Private {
	readonly mapping: Pick<Mapping, "path" | "text">;
	readonly home: string;
}

const MAX_BYTES = 8 * 1024 * 1024;

/** The files in which tools note where the project is. */
const POINTERS = new RegExp(
	[
		// Virtual environments and editable installs.
		String.raw`/pyvenv\.cfg|\.pth|\.egg-link|/(?:__editable__|_editable_)[^/]*\.py|_editable\w*\.py`,
		// The launchers of those, and of pnpm.
		String.raw`/\.?bin/[^/]+`,
		// Linked worktrees and submodules.
		String.raw`/\.git|/gitdir|/commondir|\.git/(?:.*/)?config(?:\.worktree)?`,
		// Generated build files, which would find the original's sources up to date.
		String.raw`/CMakeCache\.txt|/CMakeFiles/.*\.c?make|/CTestTestfile\.cmake|/Makefile2?|/config\.status|\.mk|\.ninja`,
		// Headers that a build has configured, which would compile the original's path in again.
		String.raw`(?:[Cc]onfig|[Pp]aths?)[^/]*\.h(?:pp)?|/(?:_?build[^/]*|cmake-build-[^/]*|out)/.*\.[ch](?:pp|c)?`,
		// The headers that each object was built from, as compilers and automake list them.
		String.raw`\.(?:d|deps?|depend|Pl?o)`,
		String.raw`/\.dart_tool/package_config\.json|/node_modules/\.modules\.yaml`,
	]
		.map((pattern) => `(?:${pattern})$`)
		.join("|"),
);

export function mayPointAtProject(path: string): boolean {
	return POINTERS.test(path);
}

/** Makes a link or a file that was just copied name the copy, where it named the original. */
export function redirect(path: string, { mapping, home }: Private): void {
	const stats = inspect(path);
	if (stats?.isSymbolicLink()) {
		const target = readlinkSync(path);
		const mapped = redirectedTarget(target, mapping);
		if (mapped !== target) replaceEntry(path, () => symlinkSync(mapped, path));
	} else if (stats?.isFile() && stats.size <= MAX_BYTES) {
		const bytes = readFileSync(path);
		if (bytes.includes(0) || !isUtf8(bytes)) return;
		const text = bytes.toString();
		const mapped = path.endsWith(PNPM_RECORD)
			? withStore(mapping.text(text), join(home, PNPM_HOME, "store"))
			: mapping.text(text);
		if (mapped === text) return;
		replaceEntry(path, () => writeFileSync(path, mapped, { flag: "wx" }));
		chmodSync(path, stats.mode);
		utimesSync(path, stats.atimeMs / 1000, stats.mtimeMs / 1000);
	}
}

export function redirectedTarget(target: string, mapping: Pick<Mapping, "path">): string {
	if (!isAbsolute(target)) return target;
	// It may reach the project through another link.
	for (const path of [target, join(real(dirname(target)) ?? dirname(target), basename(target)), real(target)]) {
		if (path && mapping.path(path) !== path) return mapping.path(path);
	}
	return target;
}

/** The folder may be read-only, as it is in the original. */
export function replaceEntry(path: string, make: () => void): void {
	const mode = inspect(dirname(path))?.mode ?? 0o700;
	if (!(mode & 0o200)) chmodSync(dirname(path), mode | 0o200);
	unlinkSync(path);
	make();
	if (!(mode & 0o200)) chmodSync(dirname(path), mode);
}
