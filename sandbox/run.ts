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
	const folder = route === "overlay" || route === "unshare" ? await makeFolder(sandbox) : undefined;
	const lostFiles = (): string[] | undefined => {
		const index = layout.overlaid.findIndex((overlaid) => isInside(layout.project, overlaid));
		const below = relative(layout.overlaid[index] ?? "/", layout.project);
		return (
			folder &&
			listFiles(`${folder.outside}/upper${index}`, below)?.map((path) => relative(cwd, join(layout.project, path)))
		);
	};
	return {
		commandLine: wrapContained(sandbox, command, folder),
		lostFiles,
		report: (failed) => describeRun(route === "read-only" ? route : lostFiles(), failed),
		close: () => folder?.remove(),
	};
}

/** Each command has its own: overlays that share an upper folder lose writes. */
async function makeFolder({ scratch, layout }: Sandbox): Promise<ScratchFolder> {
	const folder = await scratch.newFolder();
	mkdirSync(folder.outside);
	for (const index of layout.overlaid.keys()) {
		for (const name of ["upper", "work", "merged"]) mkdirSync(`${folder.outside}/${name}${index}`);
	}
	return folder;
}
