import { mkdtempSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Contained, NOTHING_HIDDEN, type Session } from "../../sandbox/backend.ts";
import { Copy } from "../../sandbox/copy/copy.ts";
import { findPrograms } from "../../sandbox/copy/programs.ts";
import { LANDSTRIP } from "../../sandbox/landstrip/index.ts";
import { median, milliseconds, printTable, run, sample } from "./measure.ts";
import { makeProject } from "./project.ts";

const SHELL = { path: "/bin/bash", isBash: true, prefix: "" };
const SPEC: Contained = { writes: "discarded", network: "none", hide: NOTHING_HIDDEN };

export async function benchCopy(sizes: readonly number[] = [1000, 100_000]): Promise<void> {
	for (const size of sizes) {
		// The copies go to the same disk.
		const scratch = realpathSync(mkdtempSync(join(process.env.TMPDIR ?? "/var/tmp", "pi-bench-")));
		try {
			const project = join(scratch, "project");
			await makeProject(project, size);
			const session = await LANDSTRIP.open({ cwd: project, shell: SHELL, programFolders: [], maxBytes: 2 ** 32 });
			if ("why" in session) return console.log(`\nNo figures for the copy: ${session.why}.`);
			try {
				// Clearing the large copies away takes minutes, so the figures come first.
				printTable(
					"landstrip's private copy",
					["files", "", "ms", "beside", "ms", "×"],
					await measure(session, scratch, size),
				);
			} finally {
				await session.close();
			}
		} finally {
			await run("/", "rm", "-rf", scratch);
		}
	}
}

async function measure(session: Session, scratch: string, size: number): Promise<string[][]> {
	const { project } = session;
	const programs = findPrograms(project, SHELL);
	if ("why" in programs) throw new Error(programs.why);
	let copies = 0;
	const newCopy = (): Copy =>
		new Copy(
			join(scratch, `copy${copies++}`),
			{ origins: [project], aliases: [] },
			join(scratch, "home"),
			programs,
			new AbortController().signal,
		);
	let copy = newCopy();
	// Otherwise each would pay for writing the one before it to the disk.
	const synced = (task: () => unknown) => () => run(scratch, "sync").then(() => milliseconds(task));
	const first = await sample(size > 10_000 ? 3 : 7, {
		cp: synced(() => run(scratch, programs.cp, "-a", project, `plain${copies++}`)),
		copy: synced(() => {
			copy = newCopy();
			return copy.update([]);
		}),
	});

	const command = async (): Promise<void> => {
		const outcome = await session.exec({ command: "true", cwd: project, env: process.env }, SPEC, { stdout() {} });
		if (!outcome.ran || outcome.lost?.paths.length !== 0) throw new Error("The command did not run as it should.");
	};
	await command();
	// A model never sends its next command at once.
	const paused = (task: () => unknown) => () => setTimeout(50).then(() => milliseconds(task));
	const later = await sample(size > 10_000 ? 9 : 30, {
		git: paused(() => run(project, "git", "status", "--porcelain")),
		checks: paused(() => copy.update([]).then(() => copy.finish())),
		command: paused(command),
	});
	const row = (name: string, ours: number[], other: string, theirs: number[]): string[] => [
		size.toLocaleString("en"),
		name,
		median(ours).toFixed(1),
		other,
		median(theirs).toFixed(1),
		(median(ours) / median(theirs)).toFixed(2),
	];
	return [
		row("the first copy", first.copy, "cp -a", first.cp),
		row("finding that neither side has changed", later.checks, "git status", later.git),
		row("a whole later command, sandbox included", later.command, "git status", later.git),
	];
}
