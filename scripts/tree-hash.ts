import { createHash } from "node:crypto";
import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";

/** One hash of every name, mode, link and byte below a folder, `.git` included. */
export function treeHash(folder: string): string {
	const hash = createHash("sha256");
	const add = (relative: string): void => {
		const path = join(folder, relative);
		const stats = lstatSync(path);
		hash.update(`${relative}\0${stats.mode}\0`);
		if (stats.isDirectory()) for (const name of readdirSync(path).sort()) add(join(relative, name));
		else if (stats.isSymbolicLink()) hash.update(readlinkSync(path));
		else if (stats.isFile()) hash.update(readFileSync(path));
	};
	add(".");
	return hash.digest("hex");
}
