import { real } from "../../lib/paths.ts";
import { findProgram } from "../process/programs.ts";
import { runProgram } from "../process/run.ts";

const NAMES = ["bwrap", "sh", "cp", "du", "rm", "mount", "nsenter", "setpriv", "unshare"] as const;
const HELP_TIMEOUT_MS = 10_000;

export type ProgramName = (typeof NAMES)[number];

/** The programs that set a sandbox up, by absolute path. That of a missing one is empty. */
export interface Programs extends Readonly<Record<ProgramName, string>> {
	/** Whether this bubblewrap knows an option. */
	has(option: string): boolean;
}

export async function findPrograms(project: string): Promise<Programs> {
	const paths = Object.fromEntries(NAMES.map((name) => [name, findProgram(name, project) ?? ""])) as Record<
		ProgramName,
		string
	>;
	const help = paths.bwrap
		? (
				await runProgram([paths.bwrap, "--help"], { cwd: "/", signal: AbortSignal.timeout(HELP_TIMEOUT_MS) })
			).stdout.toString()
		: "";
	// The shell also runs inside, where a link on the way to it may not be there. BusyBox goes by the name it is called by.
	const sh = real("/bin/sh") ? "/bin/sh" : paths.sh;
	return { ...paths, sh, has: (option) => help.includes(`${option} `) };
}
