// Runs what the model typed as Pi would, but in a sandbox. The user's `shellCommandPrefix` runs outside, in a shell that
// then hands its state over, passes the command's output on and exits as the command did. So the prefix's side effects,
// redirects and EXIT trap work as they do without a sandbox.
import type { Duplex } from "node:stream";
import type { Command, Io, Outcome, Session, Shell, Spec } from "../backend.ts";
import { oddVariables, requirePassable, VARIABLE_NAME } from "./shell-text.ts";
import { withoutSigning } from "./signing.ts";
import { spawnProgram } from "./spawn.ts";

/** The prefix ended its shell, with this status, before the command was reached. */
export interface EndedByPrefix {
	readonly ran: false;
	readonly status: number;
}

const NOT_RUN = 126;

/** Prints the variables that are not exported, but for those that bash keeps itself, and our own. */
const VARIABLES = `unset -v $(compgen -e); for __name in $(compgen -v); do case $__name in
(BASH*|COMP_*|DIRSTACK|EPOCH*|EUID|FUNCNAME|GROUPS|HISTCMD|IFS|LINENO|PIPESTATUS|PPID|*RANDOM|SECONDS|SHELLOPTS|UID) ;;
(_|__flags|__name|__options|[0-9]*|*[!A-Za-z0-9_]*) ;;
(*) declare -p "$__name";; esac; done`;

/**
 * Prints the folder, a prelude and the environment, each followed by a NUL. `shopt` comes twice: functions may need
 * `extglob`, and in bash 3.2 `set +o posix` turns aliases off.
 */
const BASH_STATE = `pwd -P; printf '\\0'; declare -p IFS; IFS=$'\\n'; set -f; (${VARIABLES}); shopt -p; declare -f; alias -p
echo '{'; umask -p; for __name in c d f n s t u v; do printf 'ulimit -S -%s ' $__name; ulimit -S -$__name; done
echo "$__options"; shopt -p; case $__flags in (*e*) echo 'set -e';; esac; printf '} 2>/dev/null\\0'
__names=$(compgen -e) || /usr/bin/env -0
for __name in $__names; do case $__name in (__flags|__options|*[!A-Za-z0-9_]*) ;; (*) printf '%s=%s\\0' "$__name" "\${!__name}";; esac; done`;

/** Another shell cannot print its functions and options. It runs the prefix again inside, silently. */
const OTHER_STATE = "printf '\\0\\0'; /usr/bin/env -0";

export async function execCommand(
	session: Pick<Session, "exec">,
	shell: Shell,
	work: Omit<Command, "prelude">,
	spec: Spec,
	io: Io,
): Promise<Outcome | EndedByPrefix> {
	requirePassable([shell.prefix + work.command]);
	const exec = (command: Command, own: Io): Promise<Outcome> =>
		session.exec(spec.network === "host" ? command : { ...command, env: withoutSigning(command.env) }, spec, own);
	// The file that BASH_ENV names is a prefix too, and could set a hidden variable inside.
	if (!shell.prefix && !(shell.isBash && work.env.BASH_ENV)) return exec(work, io);

	// One descriptor takes the state out and brings the output in, and the next brings the exit status. A prefix may use
	// any up to 9. Other shells than bash have no more, and are made to put these two back.
	const fd = shell.isBash ? 60 : 8;
	const prefix = shell.isBash ? shell.prefix : `{ :; ${shell.prefix}\n} 8>&- 9>&-`;
	const move = `exec ${fd}<&3 ${fd + 1}<&4 3<&- 4<&-`;
	const argv = [shell.path, "-c", `${move}; ${prefix}\n${handOver(shell, fd, spec.hide.variables)}`];
	const { child, ended } = spawnProgram(argv, { ...work, descriptors: ["pipe", "pipe"] }, { ...io, input: undefined });
	const [channel, status] = child.stdio.slice(3) as unknown as [Duplex, Duplex];
	for (const pipe of [channel, status]) pipe.on("error", () => {});
	try {
		const state = await Promise.race([readState(channel), ended]);
		if (typeof state === "number") return { ran: false, status: state };
		const stdout = (chunk: Buffer): Promise<void> => new Promise((resolve) => channel.write(chunk, () => resolve()));
		const outcome = await exec(inState(work, state, shell, spec), { ...io, stdout });
		channel.end();
		status.end(`${outcome.ran ? outcome.status : NOT_RUN}\n`);
		return outcome.ran ? { ...outcome, status: await ended } : outcome;
	} finally {
		for (const pipe of [channel, status]) pipe.end().resume();
		await ended;
	}
}

/** What the prefix's shell runs in the command's place. */
function handOver({ isBash }: Shell, fd: number, hidden: readonly string[]): string {
	// A subshell has `errexit` off, so that is read from `$-`.
	const options = isBash ? "__options=$(shopt -po) || :; __flags=$-; " : "";
	return `{ { ${options}set +aeux; } 2>/dev/null
(${unsetting(hidden)}; ${isBash ? BASH_STATE : OTHER_STATE}; printf '\\0') >&${fd} 2>/dev/null || exit ${NOT_RUN}
command -p cat <&${fd}; IFS= read -r __status <&${fd + 1}; exit "\${__status:-${NOT_RUN}}"; }`;
}

/** Ends the shell if one of the variables cannot be removed. */
function unsetting(variables: readonly string[]): string {
	const names = variables.filter((name) => VARIABLE_NAME.test(name));
	return names.length > 0 ? `unset -v ${names.join(" ")} || exit ${NOT_RUN}` : ":";
}

/** The fields that the shell prints. An empty one after the first two is the end. */
function readState(channel: Duplex): Promise<string[]> {
	return new Promise((resolve) => {
		let text = "";
		channel.setEncoding("utf8").on("data", (chunk: string) => {
			text += chunk;
			const fields = text.split("\0").slice(0, -1);
			if (fields.length > 2 && fields.at(-1) === "") resolve(fields.slice(0, -1));
		});
	});
}

function inState(work: Command, [cwd = "", prelude, ...variables]: string[], shell: Shell, { hide }: Spec): Command {
	const exported = Object.fromEntries(variables.map((one) => one.split(/=(.*)/s, 2)));
	// Some systems' `env` has no `-0`.
	const env = { ...(variables.length > 0 ? oddVariables(work.env) : work.env), ...exported, SHLVL: work.env.SHLVL };
	if (shell.isBash) return { ...work, cwd: cwd.slice(0, -1), env: { ...env, BASH_ENV: undefined }, prelude };
	return { ...work, env, prelude: `{ ${shell.prefix}\n} >/dev/null 2>&1\n${unsetting(hide.variables)}` };
}
