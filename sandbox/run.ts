import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "./layout.ts";
import { removeFolder } from "./remove.ts";
import { describeRun, listFiles } from "./report.ts";
import type { ScratchFolder } from "./scratch.ts";
import { type Route, routeOf, type Sandbox, wrapContained } from "./wrap.ts";

/** What each overlay needs in the scratch space. */
const FOLDERS: Partial<Record<Route, readonly string[]>> = {
	overlay: ["upper", "work"],
	unshare: ["upper", "work", "merged"],
};

/** One contained command, from its command line to the clean-up. */
export interface ContainedRun {
	readonly commandLine: string;
	/** The project files that it changed, relative to the working folder. Nothing where they cannot be listed. */
	lostFiles(): string[] | undefined;
	/** What to tell the model and the user once it has run. */
	report(failed: boolean): string;
	close(): Promise<void>;
}

export async function prepareRun(sandbox: Sandbox, command: string): Promise<ContainedRun> {
	const { route, layout, cwd } = sandbox;
	const folder = FOLDERS[route] ? await sandbox.scratch.newFolder() : undefined;
	const lostFiles = (): string[] | undefined => {
		const index = layout.overlaid.findIndex((overlaid) => isInside(layout.project, overlaid));
		const below = relative(layout.overlaid[index] ?? "/", layout.project);
		return (
			folder &&
			listFiles(`${folder.outside}/upper${index}`, below)?.map((path) => relative(cwd, join(layout.project, path)))
		);
	};
	const commandLine = wrapContained(sandbox, command, folder);
	if (folder) makeFolders(folder, sandbox);
	return {
		commandLine,
		lostFiles,
		report: (failed) => describeRun(route === "read-only" ? route : lostFiles(), failed),
		// What cannot be removed now goes with the scratch space.
		close: async () => folder && removeFolder(folder.outside).catch(() => {}),
	};
}

/** Each command has its own: overlays that share an upper folder lose writes. */
function makeFolders({ outside }: ScratchFolder, sandbox: Sandbox): void {
	mkdirSync(outside);
	for (const [index, lower] of sandbox.layout.overlaid.entries()) {
		for (const name of FOLDERS[routeOf(sandbox, lower)] ?? []) mkdirSync(`${outside}/${name}${index}`);
	}
}
