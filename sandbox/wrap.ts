import { quote } from "shell-quote";
import { isInside, type Layout, reachableSockets } from "./layout.ts";
import type { Scratch, ScratchFolder } from "./scratch.ts";
import type { Shell } from "./shell.ts";

/**
 * - `overlay`: bubblewrap's overlays, with their upper folders in the scratch space.
 * - `unshare`: for a bubblewrap without overlays, `unshare` and `mount` set them up in front of it.
 * - `blind-overlay`: bubblewrap's overlays alone, where it may not nest. What was written cannot be listed.
 * - `read-only`: no overlays.
 */
export type Route = "overlay" | "unshare" | "blind-overlay" | "read-only";

export const PROGRAMS = ["bwrap", "sh", "nsenter", "unshare", "mount"] as const;

export interface Sandbox {
	readonly route: Route;
	readonly cwd: string;
	readonly layout: Layout;
	readonly shell: Shell;
	readonly scratch: Scratch;
	/** The absolute paths of the programs that run outside the sandbox. */
	readonly programs: Readonly<Record<(typeof PROGRAMS)[number], string>>;
	/** Whether bubblewrap has `--disable-userns`, which came with 0.8. */
	readonly canDisableUserns: boolean;
}

/** What Linux allows for one argument, and Pi passes the whole line as one. */
const MAX_ARGUMENT_BYTES = 128 * 1024;

/** As root, it is the dropped capabilities that stop a remount. */
const CONFINED = ["--unshare-user", "--cap-drop", "ALL", "--die-with-parent"];

/** Prints the shell's state as a script, but for the variables that bash keeps itself. */
const DUMP_STATE = `for __name in $(compgen -v); do case $__name in
BASH*|COMP_*|DIRSTACK|EPOCH*|EUID|FUNCNAME|GROUPS|HISTCMD|LINENO|PIPESTATUS|PPID|*RANDOM|SECONDS|SHELLOPTS|SHLVL|UID|_|__name) ;;
*) declare -p "$__name";; esac; done; shopt -p; declare -f; alias -p; echo 'unset BASH_ENV; exec 8<&-'; shopt -po`;

/** The command line that runs `command` contained. The `overlay` and `unshare` routes need a scratch folder. */
export function wrapContained(sandbox: Sandbox, command: string, folder: ScratchFolder | undefined): string {
	const { route, layout, programs } = sandbox;
	const scratch = folder?.inside ?? "";
	const argv = [
		...(folder
			? [programs.nsenter, "--target", String(folder.keeper), "--user", "--mount", "--preserve-credentials"]
			: []),
		...(route === "unshare" ? mountOverlays(sandbox, scratch) : []),
		...[programs.bwrap, "--unshare-all", ...CONFINED, "--new-session"],
		...(sandbox.canDisableUserns ? ["--disable-userns"] : []),
		// `unshare` makes everyone root.
		...(route === "unshare" ? ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.())] : []),
		...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc"],
		...layout.hidden.flatMap((hidden) => ["--tmpfs", hidden]),
		...["--dir", layout.temp],
		...layout.restored.flatMap(([source, place]) => ["--ro-bind-try", source, place]),
		...layout.overlaid.flatMap((lower, index) => overlay(routeOf(sandbox, lower), lower, scratch, index)),
		...reachableSockets(layout, route !== "read-only").flatMap((socket) => ["--ro-bind", "/dev/null", socket]),
	];
	return commandLine(argv, sandbox, command);
}

/** The command line that runs a proven read in a user namespace of its own, keeping the network and the process list. */
export function wrapRead(sandbox: Sandbox, command: string, readOnly: boolean): string {
	// Heredocs and `sort` need somewhere to write, and the new /dev is private.
	const mounts = readOnly
		? ["--ro-bind", "/", "/", "--dev", "/dev", "--setenv", "TMPDIR", "/dev/shm"]
		: ["--dev-bind", "/", "/"];
	return commandLine([sandbox.programs.bwrap, ...CONFINED, ...mounts], sandbox, command);
}

/**
 * The shell never gets past the first line. The command follows as typed only for the extensions that judge the call
 * after us, whose own deny rules would otherwise see nothing but `bwrap`.
 */
function commandLine(argv: readonly string[], sandbox: Sandbox, command: string): string {
	const line = `exec ${quote(argv)} ${innerShell(sandbox, command)}; exit 126\n${command}`;
	if (Buffer.byteLength(sandbox.shell.prefix + line) + 2 <= MAX_ARGUMENT_BYTES) return line;
	throw new Error("the command is too long for the sandbox, which takes about 60 KiB");
}

/** Only the project's writes are listed, so bubblewrap can keep the other upper folders to itself. */
export function routeOf({ route, layout }: Sandbox, lower: string): Route {
	return route === "overlay" && !isInside(layout.project, lower) ? "blind-overlay" : route;
}

function overlay(route: Route, lower: string, scratch: string, index: number): string[] {
	switch (route) {
		case "overlay":
			return ["--overlay-src", lower, "--overlay", `${scratch}/upper${index}`, `${scratch}/work${index}`, lower];
		case "unshare":
			return ["--bind", `${scratch}/merged${index}`, lower];
		case "blind-overlay":
			return ["--overlay-src", lower, "--tmp-overlay", lower];
		case "read-only":
			return ["--ro-bind", lower, lower];
	}
}

/** A command that mounts the overlays, and then becomes the command that follows it. */
function mountOverlays({ programs, layout }: Sandbox, scratch: string): string[] {
	const mounts = layout.overlaid.map((lower, index) => {
		// A `,` or `:` in the lower folder's name would break the option list, so it is passed as a descriptor.
		const options = `userxattr,lowerdir=/proc/self/fd/7,upperdir=${scratch}/upper${index},workdir=${scratch}/work${index}`;
		const mount = [programs.mount, "-n", "-t", "overlay", "overlay", "-o", options, `${scratch}/merged${index}`];
		return `${quote(mount)} 7<${quote([lower])}`;
	});
	return [programs.unshare, "-Urm", programs.sh, "-c", [...mounts, 'exec "$@"'].join(" && "), "sh"];
}

/**
 * The end of bubblewrap's command line. Pi runs `shellCommandPrefix` in front of it all, outside the sandbox. Bash hands
 * its functions, aliases, variables and options on, so that the prefix runs once. Another shell runs it again, silently.
 */
function innerShell({ shell: { path, prefix, dialect }, cwd }: Sandbox, command: string): string {
	if (!prefix || dialect !== "bash") {
		return quote(["--chdir", cwd, "--", path, "-c", prefix ? `{ ${prefix}\n} >/dev/null 2>&1; ${command}` : command]);
	}
	// Blank lines in the place of the prefix keep the line numbers of error messages.
	const script = `${prefix.replace(/[^\n]/g, "")}\n${command}`;
	const argv = ["--setenv", "BASH_ENV", "/dev/fd/8", "--", path, "-c", script];
	return `--chdir "$(pwd -P)" ${quote(argv)} 8< <(exec 2>/dev/null; ${DUMP_STATE})`;
}
