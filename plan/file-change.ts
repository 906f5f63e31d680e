import { createHash } from "node:crypto";
import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import {
	createEditTool,
	createWriteTool,
	type EditToolInput,
	generateDiffString,
	type WriteToolInput,
} from "@earendil-works/pi-coding-agent";

const MAX_FILE_BYTES = 8 * 1024 * 1024;
const MAX_COMPARED_LINES = 2000;

export type FileChange =
	{ readonly tool: "edit"; readonly input: EditToolInput } | { readonly tool: "write"; readonly input: WriteToolInput };

/** A file's place, with links followed, and the hash of what it holds. The hash is null where there is no file. */
export interface FileState {
	readonly path: string;
	readonly hash: string | null;
}

function hashOf(content: Buffer | string | undefined): string | null {
	return content === undefined ? null : createHash("sha256").update(content).digest("hex");
}

function readIfThere(path: string): Buffer | undefined {
	const stats = statSync(path, { throwIfNoEntry: false });
	if (!stats && lstatSync(path, { throwIfNoEntry: false })) throw new Error(`${path} is a link to nothing`);
	if (stats && !stats.isFile()) throw new Error(`${path} is not a regular file`);
	if (stats && stats.size > MAX_FILE_BYTES) throw new Error(`${path} is larger than 8 MiB`);
	return stats && readFileSync(path);
}

function withLinksFollowed(path: string): string {
	return existsSync(path) || path === dirname(path)
		? realpathSync(path)
		: join(withLinksFollowed(dirname(path)), basename(path));
}

/**
 * Runs Pi's own tool, so that paths, matching and line endings behave as they do for the model. `onRead` sees the file
 * first and may throw; `onWrite` decides what becomes of the result. Both run inside Pi's lock on the file.
 */
async function runTool(
	change: FileChange,
	cwd: string,
	onRead: (state: FileState) => void,
	onWrite: (path: string, before: Buffer | undefined, after: string) => Promise<void>,
): Promise<void> {
	let before: Buffer | undefined;
	const read = (path: string): Buffer | undefined => {
		before = readIfThere(path);
		onRead({ path: withLinksFollowed(path), hash: hashOf(before) });
		return before;
	};
	if (change.tool === "edit") {
		const readFile = async (path: string): Promise<Buffer> =>
			read(path) ?? Promise.reject(new Error(`${path} does not exist`));
		const operations = {
			access: async () => {},
			readFile,
			writeFile: (path: string, after: string) => onWrite(path, before, after),
		};
		await createEditTool(cwd, { operations }).execute("proposal", change.input);
	} else {
		const operations = {
			mkdir: async () => {},
			writeFile: (path: string, after: string) => onWrite(path, read(path), after),
		};
		await createWriteTool(cwd, { operations }).execute("proposal", change.input);
	}
}

/** Comparing takes seconds when thousands of lines differ, so such a file is shown as removed and added whole. */
function wholeDiff(before: string, after: string): string | undefined {
	const [old = [], fresh = []] = [before, after].map((text) => (text ? text.replace(/\n$/, "").split("\n") : []));
	const missing = (lines: string[], from: Set<string>): number => lines.filter((line) => !from.has(line)).length;
	const differing = Math.max(
		Math.abs(old.length - fresh.length),
		missing(old, new Set(fresh)) + missing(fresh, new Set(old)),
	);
	if (differing <= MAX_COMPARED_LINES) return undefined;
	return [
		...old.map((line, index) => `-${index + 1} ${line}`),
		...fresh.map((line, index) => `+${index + 1} ${line}`),
	].join("\n");
}

/** What the change would do, without doing it. Throws if it does not apply. */
export async function preview(change: FileChange, cwd: string): Promise<FileState & { readonly diff: string }> {
	let state: FileState = { path: "", hash: null };
	let diff = "";
	const remember = (found: FileState): void => {
		state = found;
	};
	await runTool(change, cwd, remember, async (_path, before, after) => {
		const [old = "", fresh = ""] = [before?.toString() ?? "", after].map((text) => text.replaceAll("\r\n", "\n"));
		diff = (change.tool === "write" && wholeDiff(old, fresh)) || generateDiffString(old, fresh).diff;
	});
	return { ...state, diff };
}

/** Makes the change if `isUnchanged` accepts the file as it is now. Returns the hash of the new content. */
export async function apply(
	change: FileChange,
	cwd: string,
	isUnchanged: (state: FileState) => boolean,
): Promise<string | null> {
	let hash: string | null = null;
	const check = (state: FileState): void => {
		if (!isUnchanged(state)) throw new Error("the file has changed since it was proposed");
	};
	await runTool(change, cwd, check, async (path, _before, after) => {
		await mkdir(dirname(path), { recursive: true });
		await writeFile(path, after);
		hash = hashOf(after);
	});
	return hash;
}
