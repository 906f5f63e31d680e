import { homedir } from "node:os";

/** Expands the `~/` of a path that the user typed. */
export function expandHome(path: string): string {
	return path.replace(/^~(?=\/)/, homedir());
}
