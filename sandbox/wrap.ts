import { join, relative } from "node:path";
import { quote } from "shell-quote";
import { isInside, type Layout, reachableSockets } from "./layout.ts";
import type { Shell } from "./shell.ts";

/**
 * - `overlay`: bubblewrap's overlays, inside an outer bubblewrap that holds their upper folders.
 * - `unshare`: for a bubblewrap without overlays, `unshare` and `mount` set them up in front of it.
 * - `blind-overlay`: bubblewrap's overlays alone, where it may not nest. What was written cannot be listed.
 * - `read-only`: no overlays.
 */
export type Route = "overlay" | "unshare" | "blind-overlay" | "read-only";

export const PROGRAMS = ["bwrap", "sh", "unshare", "setpriv", "mount", "mkdir"] as const;

export interface Sandbox {
	readonly route: Route;
	readonly cwd: string;
	readonly layout: Layout;
	readonly shell: Shell;
	/** The absolute paths of the programs that run outside the sandbox. */
	readonly programs: Readonly<Record<(typeof PROGRAMS)[number], string>>;
	/** Whether bubblewrap has `--disable-userns`, which came with 0.8. */
	readonly canDisableUserns: boolean;
}

/**
 * The upper folders live on a tmpfs in a mount namespace of their own, so the host never sees them and nothing is left
 * to clean up. It is mounted here because every Linux has this folder, and the sandbox brings its own.
 */
const SCRATCH = "/dev/pts";

/** The listing of lost files stops here. */
export const MAX_LISTED = 2000;

/** Prints the shell's state as a script, but for the variables that bash keeps itself. */
const DUMP_STATE = `for __name in $(compgen -v); do case $__name in
BASH*|COMP_*|DIRSTACK|EPOCH*|EUID|FUNCNAME|GROUPS|HISTCMD|LINENO|PIPESTATUS|PPID|*RANDOM|SECONDS|SHELLOPTS|SHLVL|UID|_|__name) ;;
*) declare -p "$__name";; esac; done; shopt -p; declare -f; alias -p; echo 'unset BASH_ENV; exec 8<&-'; shopt -po`;

/** The command line that runs `command` contained. The project files that it wrote are appended to the file `listPath`. */
export function wrapContained(sandbox: Sandbox, command: string, listPath: string | undefined): string {
	const { route, layout, programs } = sandbox;
	const shell = innerShell(sandbox, command);
	const inner = [
		...[programs.bwrap, "--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session"],
		...(sandbox.canDisableUserns ? ["--disable-userns"] : []),
		// `unshare` makes everyone root.
		...(route === "unshare" ? ["--uid", String(process.getuid?.()), "--gid", String(process.getgid?.())] : []),
		...["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--remount-ro", "/proc"],
		...layout.hidden.flatMap((folder) => ["--tmpfs", folder]),
		...["--dir", layout.temp],
		...layout.restored.flatMap(([source, place]) => ["--ro-bind-try", source, place]),
		...layout.overlaid.flatMap((folder, index) => overlay(route, folder, index)),
		...reachableSockets(layout, route !== "read-only").flatMap((socket) => ["--ro-bind", "/dev/null", socket]),
		...shell.argv,
	];
	if (listPath === undefined) return `exec ${quote(inner)}${shell.redirect}`;
	const outer = route === "unshare" ? unshareStage(sandbox) : bubblewrapStage(sandbox);
	return `exec ${quote([...outer, "sh", ...inner])} 9>>${quote([listPath])}${shell.redirect}`;
}

/** The command line that runs a proven read in a user namespace of its own, keeping the network and the process list. */
export function wrapRead(sandbox: Sandbox, command: string, readOnly: boolean): string {
	const shell = innerShell(sandbox, command);
	// Heredocs and `sort` need somewhere to write, and the new /dev is private.
	const mounts = readOnly
		? ["--ro-bind", "/", "/", "--dev", "/dev", "--setenv", "TMPDIR", "/dev/shm"]
		: ["--dev-bind", "/", "/"];
	const argv = [
		sandbox.programs.bwrap,
		"--unshare-user",
		"--cap-drop",
		"ALL",
		"--die-with-parent",
		...mounts,
		...shell.argv,
	];
	return `exec ${quote(argv)}${shell.redirect}`;
}

function overlay(route: Route, folder: string, index: number): string[] {
	switch (route) {
		case "overlay":
			return ["--overlay-src", folder, "--overlay", `${SCRATCH}/upper${index}`, `${SCRATCH}/work${index}`, folder];
		case "unshare":
			return ["--bind", `${SCRATCH}/merged${index}`, folder];
		case "blind-overlay":
			return ["--overlay-src", folder, "--tmp-overlay", folder];
		case "read-only":
			return ["--ro-bind", folder, folder];
	}
}

/**
 * Pi runs `shellCommandPrefix` in front of our command line, outside the sandbox. Bash hands its functions, aliases,
 * variables and options on, so that the prefix runs once. Another shell runs the prefix again, silently.
 */
function innerShell({ shell, cwd }: Sandbox, command: string): { argv: string[]; redirect: string } {
	if (!shell.prefix) return { argv: ["--chdir", cwd, "--", shell.path, "-c", command], redirect: "" };
	if (shell.dialect !== "bash") {
		return {
			argv: ["--chdir", cwd, "--", shell.path, "-c", `{ ${shell.prefix}\n} >/dev/null 2>&1; ${command}`],
			redirect: "",
		};
	}
	// Blank lines in the place of the prefix keep the line numbers of error messages.
	const script = shell.prefix.replace(/[^\n]/g, "").concat("\n", command);
	return {
		argv: ["--setenv", "BASH_ENV", "/dev/fd/8", "--", shell.path, "-c", script],
		redirect: ` 8< <(exec 2>/dev/null; ${DUMP_STATE})`,
	};
}

function bubblewrapStage(sandbox: Sandbox): string[] {
	const { programs, layout } = sandbox;
	return [
		...[programs.bwrap, "--unshare-user", "--die-with-parent", "--dev-bind", "/", "/"],
		...["--tmpfs", SCRATCH],
		...layout.overlaid.flatMap((_folder, index) => [
			"--dir",
			`${SCRATCH}/upper${index}`,
			"--dir",
			`${SCRATCH}/work${index}`,
		]),
		...["--", programs.sh, "-c", runAndList(sandbox)],
	];
}

function unshareStage(sandbox: Sandbox): string[] {
	const { programs, layout } = sandbox;
	const folders = layout.overlaid.flatMap((_folder, index) =>
		["upper", "work", "merged"].map((name) => `${SCRATCH}/${name}${index}`),
	);
	const steps = [
		quote([programs.mount, "-n", "-t", "tmpfs", "tmpfs", SCRATCH]),
		quote([programs.mkdir, ...folders]),
		...layout.overlaid.map((folder, index) => {
			// A `,` or `:` in the lower folder's name would break the option list, so it is passed as a descriptor.
			const options = `userxattr,lowerdir=/proc/self/fd/7,upperdir=${SCRATCH}/upper${index},workdir=${SCRATCH}/work${index}`;
			return `${quote([programs.mount, "-n", "-t", "overlay", "overlay", "-o", options, `${SCRATCH}/merged${index}`])} 7<${quote([folder])}`;
		}),
	];
	// `setpriv` does here what `--die-with-parent` does for bubblewrap.
	return [
		programs.unshare,
		"-Urm",
		programs.setpriv,
		"--pdeathsig",
		"KILL",
		programs.sh,
		"-c",
		`${steps.join(" && ")} || exit 125\n${runAndList(sandbox)}`,
	];
}

/** The upper folder's counterpart of the project. */
function upperProject({ layout }: Sandbox): string {
	const index = layout.overlaid.findIndex((folder) => isInside(layout.project, folder));
	return join(`${SCRATCH}/upper${index}`, relative(layout.overlaid[index] ?? "/", layout.project));
}

/**
 * A script that runs its arguments, and then lists what they wrote in the project on descriptor 9. A deleted file is
 * there too, as a whiteout. The shell does the walk itself, which is quicker than starting `find`.
 */
function runAndList(sandbox: Sandbox): string {
	return `"$@" 9>&-; status=$?; room=${MAX_LISTED}
list() { for path in "$1"/* "$1"/.[!.]* "$1"/..?*; do
[ $room -gt 0 ] || return
if [ -d "$path" ] && [ ! -L "$path" ]; then list "$path"
elif [ -e "$path" ] || [ -L "$path" ]; then room=$((room - 1)); printf '%s\\0' "$path"; fi
done; }
{ list ${quote([upperProject(sandbox)])}; printf '\\0'; } >&9 2>/dev/null; exit $status`;
}

/** Turns a path that `runAndList` printed into one relative to the working folder. */
export function listedPath(sandbox: Sandbox, printed: string): string {
	return relative(sandbox.cwd, sandbox.layout.project + printed.slice(upperProject(sandbox).length));
}
