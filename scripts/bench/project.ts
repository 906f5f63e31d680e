import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { run } from "./measure.ts";

const FILES_PER_FOLDER = 25;

/** Makes a git repository with this many small files, all committed. The first is `p0/d0/f0.txt`. */
export async function makeProject(project: string, size: number): Promise<void> {
	for (let file = 0; file < size; file++) {
		const index = Math.floor(file / FILES_PER_FOLDER);
		const folder = join(project, `p${Math.floor(index / 40)}`, `d${index}`);
		if (file % FILES_PER_FOLDER === 0) mkdirSync(folder, { recursive: true });
		// Few contents, since git takes long to store each.
		writeFileSync(join(folder, `f${file}.txt`), `file ${file % 1000}\n`.repeat(40));
	}
	// Git reads again every file that is as new as its index.
	await setTimeout(1100);
	const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
	for (const args of [["init"], ["add", "."], ["commit", "-qm", "First"], ["gc", "-q"], ["status"]]) {
		await run(project, "git", ...identity, ...args);
	}
}
