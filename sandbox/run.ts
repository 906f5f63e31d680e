import { mkdirSync } from "node:fs";
import { join, relative } from "node:path";
import { isInside } from "./layout.ts";
import { describeRun, listFiles } from "./report.ts";
import type { ScratchFolder } from "./scratch.ts";
import { type Sandbox, wrapContained } from "./wrap.ts";

/** One contained command, from its command line to the clean-up. */
export interface ContainedRun {
	readonly commandLine: string;
	/** The project files that it changed, relative to the working folder. Nothing where they cannot be listed. */
	lostFiles(): string[] | undefined;
	/** What to tell the model and the user once it has run. */
	report(failed: boolean): string;
	close(): void;
}

export async function prepareRun(sandbox: Sandbox, command: string): Promise<ContainedRun> {
	const { route, layout, cwd } = sandbox;
	const folder = route === "overlay" || route === "unshare" ? await sandbox.scratch.newFolder() : undefined;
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
		close: () => folder?.remove(),
	};
}

/** Each command has its own: overlays that share an upper folder lose writes. */
function makeFolders(folder: ScratchFolder, { layout }: Sandbox): void {
	mkdirSync(folder.outside);
	for (const index of layout.overlaid.keys()) {
		for (const name of ["upper", "work", "merged"]) mkdirSync(`${folder.outside}/${name}${index}`);
	}
}
