// The sentences that follow a contained call's result.
import { relative } from "node:path";
import { isInside } from "../../../lib/paths.ts";
import { oneLine, some } from "../../../lib/text.ts";
import type { Limit, LostFiles, Obstacle, Session } from "../../../sandbox/backend.ts";
import { guessPathsMet } from "../../../sandbox/guesses.ts";

const SHOWN_FILES = 8;

/** Each follows "This sandbox". Some limits are guessed from the output, so none says that the command has met it. */
const LIMITS: Readonly<Record<Limit, string>> = {
	descriptor: "cannot open /dev/stdin, /dev/stdout or /dev/fd/N, which process substitution needs",
	"standard error": "sends /dev/stderr to this result, even where it is redirected",
	fifo: "cannot join two processes by a named pipe",
	symlink: "renames a symlink's target in the place of the link, and cannot write through a dangling one",
	umask: "ignores umask",
	"socket kind": "has no UDP or other datagram sockets, and cannot list network interfaces",
	"socket path": "makes paths longer, which can be too long for a Unix socket",
	terminal: "has no pseudo-terminals",
	"shared memory": "has no /dev/shm, which Python's process pools need",
	signal: "has crashed and ended its processes, as it can when a signal meets a file operation: run the command again",
	"any address": "lets a server listen on localhost alone, so give it 127.0.0.1 as its address",
	"unreported denial":
		"denies abstract Unix sockets, namespaces, and sockets and writes outside the project and $TMPDIR, not all with a report",
};

export function experimentNote(name: string): string {
	return `In copy "${name}", not the project.`;
}

export function lostNote(lost: LostFiles | undefined): string {
	if (!lost?.paths.length) return "Whatever it wrote in the project was thrown away.";
	return `Changes thrown away: ${listed(lost.paths, lost.isComplete)}.`;
}

/** Folders come last: they stand for caches and git's own files, which matter least. */
export function listed(paths: readonly string[], isComplete = true): string {
	const rank = (name: string): number => Number(name.endsWith("/"));
	const sorted = paths.toSorted((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1));
	return some(
		sorted.map((path) => oneLine(path || ".", 80)),
		SHOWN_FILES,
		isComplete,
	);
}

/** A private temp folder's path is new at each start, so a text that must outlast that gives a `name` for it. */
export function scratchHint({ abilities: { tempFolders } }: Session, name = tempFolders[0]): string {
	return tempFolders.length === 0 ? "" : `Keep scratch files in ${tempFolders.includes("/tmp") ? "/tmp" : name}.`;
}

export function sizeLimitNote(limitMiB: number): string {
	return `The sandbox's limit of ${limitMiB} MiB was reached. Delete large files, or the user can raise "sizeLimitMiB".`;
}

/** A command that is refused a write or a connection says so itself, but not that the sandbox did it. */
export function obstacleNotes(all: readonly Obstacle[], session: Session, hidden: readonly string[]): string[] {
	const isOriginal = (path: string): boolean =>
		isInside(path, session.project) && !hidden.some((one) => isInside(path, one));
	const obstacles = all.filter((one) => one.kind !== "read" || isOriginal(one.target));
	const targets = (kind: string): string =>
		listed([...new Set(obstacles.flatMap((one) => (one.kind === kind && "target" in one ? one.target : [])))]);
	const limits = all.flatMap((one) => (one.kind === "limit" ? LIMITS[one.limit] : []));
	return [
		limits.length > 0 &&
			`This sandbox ${limits.join(". It ")}. What goes wrong for that reason is no fault of the project.`,
		targets("run") &&
			`The sandbox killed ${targets("run")}: that is not this copy's program, and would have run old code. Use a relative path, or rebuild what holds the full one.`,
		targets("write") && `The sandbox refused writes to ${targets("write")}. ${scratchHint(session)}`,
		targets("read") &&
			`It asked for the original of ${targets("read")}, not the copy's. Use a relative path${/\.py\b/.test(targets("read")) ? ", or set PYTHONPATH" : ""}.`,
		targets("connect") && `The sandbox refused connections to ${targets("connect")}.`,
	].flatMap((note) => note || []);
}

export function pathAsTextNote({ project }: Session): string {
	return `${project} was mapped to a private copy's longer path, and back in the output. Where it is compared as text, the result can differ.`;
}

/** Names the hidden paths that a command named or was denied, so that the model does not try to mend or make them. */
export function hiddenNote(paths: readonly string[], command: string, output: string, cwd: string): string[] {
	const met = guessPathsMet(paths, command, output, cwd);
	return met.length > 0 ? [hiddenSentence(met, cwd)] : [];
}

export function hiddenSentence(paths: readonly string[], cwd: string): string {
	return `Hidden from you on purpose: ${listed(paths.map((path) => (isInside(path, cwd) ? relative(cwd, path) : path)))}.`;
}
