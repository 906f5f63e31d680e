// Finds the folders of this user's sessions. Every Pi loads this, to see whether a killed one has left its copies.
import { closeSync, constants, lstatSync, openSync, type Stats } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import { real } from "../../lib/paths.ts";
import { entriesIn } from "../../lib/read.ts";

export const PREFIX = "pidm-";
/** Earlier releases have used the longer one. */
const NAME = /^(?:pidm|pi-copies)-[A-Za-z0-9]{6}$/;
/** Other releases read this name and `confined`, to tell a living session and to clear up after a dead one. */
export const ALIVE = "relays/alive";
const SETUP_MS = 60_000;
/** Such a path needs no quoting, wherever in a command or a file it is put. */
const PLAIN_PATH = /^[\w/.-]+$/;

/** /tmp is often memory, and macOS's own temp folder has so long a name that sockets in it would not fit. */
export function bases(): string[] {
	const folders = [process.platform === "darwin" ? undefined : process.env.TMPDIR, "/var/tmp", "/tmp"];
	return [...new Set(folders.flatMap((folder) => (folder && real(folder)) || []))].filter((path) =>
		PLAIN_PATH.test(path),
	);
}

export function allStorage(): string[] {
	const named = bases().flatMap((base) =>
		entriesIn(base).flatMap(({ name }) => (NAME.test(name) ? join(base, name) : [])),
	);
	return named.filter((root) => {
		const stats = statsOf(root);
		return stats?.isDirectory() && stats.uid === process.getuid?.() && !(stats.mode & 0o077);
	});
}

/** Those whose Pi has gone. A FIFO tells whether its reader lives, also across PID namespaces. */
export function abandonedStorage(): string[] {
	return allStorage().filter((root) => {
		try {
			closeSync(openSync(join(root, ALIVE), constants.O_WRONLY | constants.O_NONBLOCK));
			return false;
		} catch (error) {
			const { code } = error as NodeJS.ErrnoException;
			return code === "ENXIO" || (code === "ENOENT" && Date.now() - (statsOf(root)?.mtimeMs ?? 0) > SETUP_MS);
		}
	});
}

function statsOf(path: string): Stats | undefined {
	return attempt(() => lstatSync(path));
}
