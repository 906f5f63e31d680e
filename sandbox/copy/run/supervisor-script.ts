import { existsSync } from "node:fs";
import { environmentWithout, oddVariables } from "../../process/shell-text.ts";

/**
 * Runs each script that it is handed in a process group of its own, and ends when Pi closes its input or dies. Given Pi's
 * process id, it then sweeps: it signals every process that it can. It does so only if it has seen the system refuse it a
 * signal to Pi, which is the same user's. It loads the user's locale once, so that no script has to.
 */
const SUPERVISOR = `
if [ "$2" ]; then case $(kill -0 "$2" 2>&1) in *"not permitted") trap 'echo swept; kill -9 -1' EXIT ;; esac; fi
trap : PIPE
exec 2>/dev/null
set -m
LC_ALL=$3; unset LC_ALL
echo ready
while read -r verb job; do
	if [ "$verb" = kill ]; then kill -9 -- "-$job"; continue; fi
	IFS= read -r -d '' script || break
	(
		exec 3>>"$1/io/$job.out" && if [ "$verb" = run ]; then exec 4>&3; else exec 4>>"$1/io/$job.err"; fi ||
			{ echo "ended $job"; exit; }
		set -m
		( eval "$script" ) </dev/null >&3 2>&4 3>&- 4>&- &
		echo "started $job $!"
		wait "$!"
		echo "ended $job $?"
	) &
done`;

const PERL = "/usr/bin/perl";
/** prctl(PR_SET_CHILD_SUBREAPER, 1), which lasts through the exec. */
const ADOPT_ORPHANS = `syscall(${process.arch === "arm64" ? 167 : 157}, 36, 1, 0, 0, 0); exec { $ARGV[0] } @ARGV`;

/** The shell that stays in a sandbox. Its jobs' output goes below `folder`. */
export function supervisorArguments(
	bash: string,
	folder: string,
	{ isLongLived, sweeps }: { isLongLived: boolean; sweeps: boolean },
): string[] {
	// The confiner may adopt orphans and not reap them, so a killed server would pass `kill -0` for ever. Bash does reap.
	const adopt = isLongLived && !sweeps && existsSync(PERL) ? [PERL, "-e", ADOPT_ORPHANS, "--"] : [];
	const locale = process.env.LC_ALL || process.env.LANG || "";
	// With a socket for its input, bash would take itself for a remote shell and read ~/.bashrc.
	return [...adopt, bash, "--norc", "-c", SUPERVISOR, "bash", folder, sweeps ? String(process.pid) : "", locale];
}

/** Each script sets its own variables. Those with a name that no script can set are handed down from here. */
export function supervisorEnvironment(hidden: readonly string[]): NodeJS.ProcessEnv {
	const odd = Object.entries(oddVariables(environmentWithout(process.env, hidden)));
	return Object.fromEntries(odd.filter(([name]) => !name.startsWith("BASH_FUNC_")));
}
