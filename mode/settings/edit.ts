import { randomUUID } from "node:crypto";
import { lstatSync, mkdirSync, readlinkSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { applyEdits, createScanner, findNodeAtLocation, getNodeValue, modify, type Node } from "jsonc-parser";
import lockfile from "proper-lockfile";
import { messageOf } from "../../ui/text.ts";
import { MAX_FILE_BYTES, parseSettings, readSettingsFile } from "./file.ts";
import { sameRule } from "./rule-text.ts";
import type { WrittenRule } from "./values.ts";

const MAX_LINKS = 40;

/** Adds rules to the list at `path` in the settings file. */
export function addToList(file: string, path: readonly string[], rules: readonly WrittenRule[]): Promise<void> {
	return editFile(file, (text) => rules.reduce<string>((changed, rule) => withRule(changed, path, rule), text));
}

export function removeFromList(file: string, path: readonly string[], rule: WrittenRule): Promise<void> {
	return editFile(file, (text) => withoutRule(text, path, rule));
}

function findRule(text: string, path: readonly string[], rule: WrittenRule): { list?: Node; item?: Node } {
	const root = parseSettings(text);
	const list = root && findNodeAtLocation(root, [...path]);
	if (list && list.type !== "array") throw new Error(`"${path.join(".")}" is not a list`);
	return { list, item: list?.children?.find((child) => sameRule(getNodeValue(child), rule)) };
}

function withRule(text: string, path: readonly string[], rule: WrittenRule): string {
	const { list, item } = findRule(text, path, rule);
	if (item) return text;
	const formattingOptions = {
		insertSpaces: !/^\t/m.test(text),
		tabSize: /^ {4}"/m.test(text) && !/^ {2}"/m.test(text) ? 4 : 2,
	};
	// In a file of comments alone, the new object would go in front of them.
	const base = parseSettings(text) ? text : `${text.trimEnd()}\n{}\n`.trimStart();
	// Inserting first keeps the comment at the end of a line beside the entry that it is about.
	const options = { formattingOptions, isArrayInsertion: true, getInsertionIndex: () => 0 };
	return applyEdits(base, list ? modify(base, [...path, 0], rule, options) : modify(base, [...path], [rule], options));
}

/** The parser's own removal takes neighbouring comments along, so only the entry and its comma are cut. */
function withoutRule(text: string, path: readonly string[], rule: WrittenRule): string {
	const { item } = findRule(text, path, rule);
	if (!item) return text;
	const siblings = item.parent?.children ?? [];
	const previous = siblings[siblings.indexOf(item) - 1];
	// The last entry takes the comma before it, which strict JSON readers would reject.
	const comma = commaAfter(text, item) ?? (previous && commaAfter(text, previous));
	const marked = comma === undefined ? text : `${text.slice(0, comma)}\0${text.slice(comma + 1)}`;
	const cut = `${marked.slice(0, item.offset)}\0${marked.slice(item.offset + item.length)}`;
	// A line that held nothing else goes too.
	const changed = cut.replace(/^[ \t]*\0[ \t\0]*\r?\n/gm, "").replace(/\0 ?\0 ?|\0/g, "");
	return withoutRule(changed, path, rule);
}

function commaAfter(text: string, node: Node): number | undefined {
	const scanner = createScanner(text, true);
	scanner.setPosition(node.offset + node.length);
	scanner.scan();
	return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** Changes the file under a lock and in one step, or not at all. A file that cannot be parsed is left alone. */
async function editFile(file: string, change: (text: string) => string): Promise<void> {
	try {
		const target = followLinks(file);
		const unlock = await lockfile.lock(target, {
			realpath: false,
			retries: { retries: 200, minTimeout: 10, maxTimeout: 100, randomize: true },
		});
		try {
			const { text, encode } = readSettingsFile(target);
			const changed = change(text);
			parseSettings(changed);
			if (changed !== text) replaceFile(target, encode(changed));
		} finally {
			await unlock();
		}
	} catch (error) {
		throw new Error(`${file} was not changed: ${messageOf(error)}`);
	}
}

/** Unlike `realpath`, this also follows a link to a file that is not there yet. */
function followLinks(file: string): string {
	let path = file;
	for (let hops = 0; lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink(); hops++) {
		if (hops === MAX_LINKS) throw new Error("its symbolic links form a loop");
		path = resolve(realpathSync(dirname(path)), readlinkSync(path));
	}
	mkdirSync(dirname(path), { recursive: true });
	return path;
}

function replaceFile(path: string, bytes: Buffer): void {
	if (bytes.length > MAX_FILE_BYTES) throw new Error("it would be larger than 1 MiB");
	const draft = `${path}.${randomUUID()}.tmp`;
	try {
		writeFileSync(draft, bytes, {
			flag: "wx",
			flush: true,
			mode: statSync(path, { throwIfNoEntry: false })?.mode ?? 0o600,
		});
		renameSync(draft, path);
	} finally {
		rmSync(draft, { force: true });
	}
}
