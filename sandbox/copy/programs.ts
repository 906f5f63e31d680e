import type { Failure, Shell } from "../backend.ts";
import { findProgram, isRunnable } from "../process/programs.ts";

const NAMES = ["bash", "chmod", "cp", "du", "find", "mkfifo", "rm"] as const;

/** The absolute paths of the programs that keep the copy. */
export type Programs = Readonly<Record<(typeof NAMES)[number], string>>;

export function findPrograms(project: string, shell?: Shell): Programs | Failure {
	const programs: Record<string, string> = {};
	for (const name of NAMES) {
		// The system's own come first: on macOS, a GNU `cp` on PATH would not know `-c`.
		const path =
			(name === "bash" && shell?.isBash && shell.path.startsWith("/") ? shell.path : undefined) ??
			[`/bin/${name}`, `/usr/bin/${name}`].find(isRunnable) ??
			findProgram(name, project);
		if (!path) return { why: `there is no \`${name}\` on PATH outside the project`, remedy: `Install ${name}.` };
		programs[name] = path;
	}
	return programs as Programs;
}
