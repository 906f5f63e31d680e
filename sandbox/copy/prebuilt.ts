// A program that was built in the original may hold the path of another one there, and would start that in the place of
// the copy's. A path in a compiled file cannot be rewritten, so this has the build tools make such files again.
import { closeSync, lutimesSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import { statOf } from "../../lib/paths.ts";
import { entriesIn, readText } from "../../lib/read.ts";
import { quote } from "../process/shell-text.ts";
import { inspect } from "./files.ts";
import { replaceEntry } from "./redirect.ts";

const MAX_BYTES = 64 * 1024 * 1024;
const HEADER_BYTES = 4096;
/** In seconds. Ninja takes 0 for a missing file. */
const LONG_AGO = 2;

const OBJECT = /\.(?:o|a|obj|lib)$/;
const LIBRARY = /\.(?:so(?:\.\d+)*|dylib|node)$/;
const PROGRAM = /\/[^/.]+$|\.(?:out|exe|bin|test)$/;
/** Nothing here is built again by its date. */
const NOT_BUILT = /\/(?:\.git|node_modules|site-packages|incremental)\//;
/** rustc lists here the variables that a crate has compiled in. The hash also names Cargo's record of that crate. */
const CARGO_DEPENDENCIES = /\/deps\/[^/]+(-[0-9a-f]{16})\.d$/;

/** `name` is the path below the project's top of a file that was just copied, and starts with a slash. */
export function outdateIfTied(name: string, original: string, copy: string): void {
	const hash = CARGO_DEPENDENCIES.exec(name)?.[1];
	if (hash) outdateCrate(copy + name, hash, original);
	else if (!NOT_BUILT.test(name) && [OBJECT, LIBRARY, PROGRAM].some((kind) => kind.test(name)))
		outdateCompiled(name, original, copy);
}

/** Cargo does not look whether its own variables have changed, such as `CARGO_BIN_EXE_app` or `CARGO_MANIFEST_DIR`. */
function outdateCrate(list: string, hash: string, original: string): void {
	const lines = readText(list).split("\n");
	if (!lines.some((line) => line.startsWith("# env-dep:CARGO_") && line.includes(`=${original}`))) return;
	const foldersIn = (folder: string): string[] =>
		entriesIn(folder).flatMap((entry) => (entry.isDirectory() ? join(folder, entry.name) : []));
	// Folder by folder, so that no symlink leads out of the copy.
	const records = foldersIn(dirname(dirname(list)))
		.flatMap((folder) => (basename(folder) === ".fingerprint" ? foldersIn(folder) : []))
		.filter((folder) => folder.endsWith(hash));
	for (const folder of records)
		for (const { name } of entriesIn(folder)) if (name.startsWith("dep-")) outdate(join(folder, name));
}

function outdateCompiled(name: string, original: string, copy: string): void {
	const path = copy + name;
	const stats = inspect(path);
	if (!stats?.isFile() || stats.size > MAX_BYTES || !(stats.mode & 0o100 || OBJECT.test(name))) return;
	const programs = programsNamedIn(attempt(() => readFileSync(path)) ?? Buffer.alloc(0), original);
	if (programs.length === 0) return;
	const unstoppable = PROGRAM.test(name) && programs.find((one) => one !== original + name && isUnstoppable(one));
	if (unstoppable) {
		const text = `The sandbox did not run ${original}${name}: it holds the path of the original of ${unstoppable}, not the copy's. Build it again.`;
		const script = `#!/bin/sh\necho ${quote([text])} >&2\nexit 126\n`;
		replaceEntry(path, () => writeFileSync(path, script, { flag: "wx", mode: 0o755 }));
	}
	outdate(path);
}

/** The project's executable files whose path is a C string here. Debugging data names only folders and sources. */
function programsNamedIn(bytes: Buffer, original: string): string[] {
	const paths = new Set<string>();
	const start = Buffer.from(`${original}/`);
	for (let at = bytes.indexOf(start); at >= 0; at = bytes.indexOf(start, at + 1)) {
		const end = bytes.indexOf(0, at);
		if (end < 0) break;
		// It may be the first word of a command.
		const rest = bytes.toString("utf8", at + start.length, Math.min(end, at + HEADER_BYTES));
		paths.add(`${original}/${rest}`).add(`${original}/${rest.split(/[\s"';|]/)[0]}`);
	}
	return [...paths].filter((path) => {
		const stats = statOf(path);
		return stats?.isFile() && stats.mode & 0o100;
	});
}

/** A confiner can stop the original of a script or of a program that glibc loads, but not one that is linked statically. */
function isUnstoppable(program: string): boolean {
	const header = Buffer.alloc(HEADER_BYTES);
	attempt(() => {
		const descriptor = openSync(program, "r");
		readSync(descriptor, header);
		closeSync(descriptor);
	});
	return header.toString("latin1", 0, 4) === "\x7fELF" && !header.includes("/ld-linux") && !LIBRARY.test(program);
}

function outdate(path: string): void {
	lutimesSync(path, LONG_AGO, LONG_AGO);
}
