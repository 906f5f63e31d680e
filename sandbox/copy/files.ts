// File operations for folders in which a command may have planted symlinks.
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
	closeSync,
	constants,
	fstatSync,
	lstatSync,
	mkdirSync,
	openSync,
	readdirSync,
	readlinkSync,
	rmdirSync,
	rmSync,
	type Stats,
	unlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import { IS_MAC } from "../process/programs.ts";
import { runProgram } from "../process/run.ts";
import type { Programs } from "./programs.ts";

/** macOS's flag for refusing a link anywhere in the path. */
const O_NOFOLLOW_ANY = 0x20000000;
const FEW_FILES = 20;
const UNLOCK = ["/usr/bin/chflags", "-R", "nouchg,nouappnd"];

/** `lstat`, which returns undefined also where a folder on the way is a file or cannot be entered. */
export function inspect(path: string | Buffer): Stats | undefined {
	return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** Opens a regular file for reading, at a real path that a running command may be swapping for a link or a FIFO. */
export function openHostile(path: string): number {
	const descriptor = openSync(path, constants.O_NONBLOCK | (IS_MAC ? O_NOFOLLOW_ANY : constants.O_NOFOLLOW));
	if (fstatSync(descriptor).isFile() && (IS_MAC || readlinkSync(`/proc/self/fd/${descriptor}`) === path)) {
		return descriptor;
	}
	closeSync(descriptor);
	throw new Error(`${path} is no longer a plain file`);
}

/**
 * A command can replace a folder that it may write in with a link, and the next sandbox would be granted the link's
 * target. This puts such folders right, and returns a check for after landstrip has read its policy: no swap, however
 * brief, leaves the parent's ctime alone.
 */
export function guardFolders(folders: readonly string[]): () => boolean {
	for (const folder of folders) {
		if (inspect(folder)?.isDirectory()) continue;
		rmSync(folder, { force: true });
		mkdirSync(folder, 0o700);
	}
	const stamp = (): string => folders.map((folder) => lstatSync(dirname(folder)).ctimeMs).join();
	const before = stamp();
	return () => folders.every((folder) => inspect(folder)?.isDirectory()) && stamp() === before;
}

/** Only for a folder that no living command can write in. */
export async function removeTree(programs: Programs, path: string): Promise<void> {
	const { status, stderr } = await runProgram(["/bin/sh", ...removal(programs, path)], { cwd: "/" });
	if (status !== 0) throw new Error(stderr.split("\n")[0]);
}

/** The same, in a process that outlasts Pi. It never rejects. */
export async function startRemoving(programs: Programs, path: string): Promise<void> {
	const child = spawn("/bin/sh", removal(programs, path), { cwd: "/", detached: true, stdio: "ignore" });
	child.unref();
	await once(child, "exit").catch(() => {});
}

/** Go's module cache, for one, is made of read-only folders. None of these programs follows a symlink below the top. */
function removal({ rm, chmod }: Programs, path: string): string[] {
	// On macOS a flag or an ACL can forbid deleting, as those of ~/Documents and its like do.
	const unlocking = IS_MAC ? `${UNLOCK.join(" ")} "$3"; "$2" -R -N "$3"; ` : "";
	const opening = `[ ! -d "$3" ] || [ -L "$3" ] || { ${unlocking}"$2" -R u+rwx "$3"; }`;
	return ["-c", `{ "$1" -rf -- "$3" && exit; ${opening}; } 2>/dev/null; exec "$1" -rf -- "$3"`, "sh", rm, chmod, path];
}

/** On macOS, `cp` copies the flags that keep even its owner from replacing or removing a file. This takes them off. */
export async function unlock(trees: readonly string[]): Promise<void> {
	await runProgram([...UNLOCK, ...trees], { cwd: "/" });
}

/** `removeTree` for a sandbox's own folder, without starting a program unless a command has filled it. */
export async function removeSandboxFolder(programs: Programs, folder: string): Promise<void> {
	try {
		for (const path of [join(folder, "io"), folder]) {
			if (!inspect(path)?.isDirectory()) continue;
			for (const name of readdirSync(path).slice(0, FEW_FILES)) unlinkSync(join(path, name));
			rmdirSync(path);
		}
	} catch {
		await removeTree(programs, folder);
	}
}
