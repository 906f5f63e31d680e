import { chmodSync, closeSync, constants, openSync, readdirSync, rmdirSync, unlinkSync } from "node:fs";
import { setImmediate } from "node:timers/promises";

/** Linux's flag for opening a folder without the right to read it. An overlay's work folder has mode 000. */
const O_PATH = 0o10000000;
const ENTRIES_PER_PAUSE = 500;

/**
 * Removes a folder that a contained command has filled. One of its dying processes could still swap a subfolder for a
 * link to the host's files, which would lead `fs.rm` astray. So each folder is held open, and entered by its descriptor.
 */
export async function removeFolder(path: string | Buffer, progress = { entries: 0 }): Promise<void> {
	const descriptor = openSync(path, O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW);
	try {
		const here = Buffer.from(`/proc/self/fd/${descriptor}/`);
		chmodSync(here, 0o700);
		for (const entry of readdirSync(here, { withFileTypes: true, encoding: "buffer" })) {
			const child = Buffer.concat([here, entry.name]);
			if (entry.isDirectory()) await removeFolder(child, progress);
			else unlinkSync(child);
			if (++progress.entries % ENTRIES_PER_PAUSE === 0) await setImmediate();
		}
	} finally {
		closeSync(descriptor);
	}
	rmdirSync(path);
}
