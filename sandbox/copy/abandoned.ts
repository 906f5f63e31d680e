import { join } from "node:path";
import { entriesIn, readText } from "../../lib/read.ts";
import { findProject } from "../project/root.ts";
import { inspect, startRemoving } from "./files.ts";
import { findPrograms } from "./programs.ts";
import { argumentsOf, endSandbox } from "./run/processes.ts";

/** Ends the processes that killed Pis have left in these folders, and has the folders removed without waiting for it. */
export async function clearAway(roots: readonly string[], cwd: string): Promise<void> {
	const programs = findPrograms(findProject(cwd).top);
	if ("why" in programs) return;
	for (const root of roots) {
		const sandboxes = ["confined", "guarded"].flatMap((kind) =>
			entriesIn(join(root, kind)).map(({ name }) => join(root, kind, name)),
		);
		for (const sandbox of sandboxes.filter((folder) => inspect(join(folder, "pid"))?.isFile())) {
			const pid = Number(readText(join(sandbox, "pid")));
			// By now the number may stand for another process.
			await endSandbox(pid, () => argumentsOf(pid).includes(`${sandbox}/`));
		}
		void startRemoving(programs, root);
	}
}
