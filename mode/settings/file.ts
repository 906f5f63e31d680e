import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

export const MAX_FILE_BYTES = 1024 * 1024;
const BOM = "\ufeff";

type Encoding = "utf8" | "utf16le" | "utf16be" | "latin1";

export interface SettingsFile {
	readonly text: string;
	/** Nothing if the file is missing, or holds only blanks and comments. */
	readonly root: Node | undefined;
	/** Encodes text the way that the file was saved. */
	readonly encode: (text: string) => Buffer;
}

/** Reads JSON with comments, however an editor saved it. Throws an error that names the cause. */
export function readSettingsFile(path: string): SettingsFile {
	const stats = statSync(path, { throwIfNoEntry: false });
	if (stats && !stats.isFile()) throw new Error("it is not a regular file");
	if (stats && stats.size > MAX_FILE_BYTES) throw new Error("it is larger than 1 MiB");
	const bytes = stats ? readFileSync(path) : Buffer.alloc(0);
	const encoding = detectEncoding(bytes);
	const decoded = encoding === "utf16be" ? bytes.swap16().toString("utf16le") : bytes.toString(encoding);
	const bom = decoded.startsWith(BOM) ? BOM : "";
	const text = decoded.slice(bom.length);
	return { text, root: parseSettings(text), encode: (changed) => encode(bom + changed, encoding) };
}

export function parseSettings(text: string): Node | undefined {
	const errors: ParseError[] = [];
	const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
	const [error] = errors;
	if (error) {
		const cause = printParseErrorCode(error.error)
			.replace(/\B[A-Z]/g, " $&")
			.toLowerCase();
		throw new Error(`line ${lineOf(text, error.offset)}: ${cause}`);
	}
	if (root && root.type !== "object")
		throw new Error(`line ${lineOf(text, root.offset)}: the settings must be an object in { }`);
	return root;
}

export function lineOf(text: string, offset: number): number {
	return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** Settings begin with an ASCII character, so even without a BOM its zero byte gives UTF-16 away. */
function detectEncoding(bytes: Buffer): Encoding {
	const [first, second] = bytes;
	if (bytes.length % 2 === 0) {
		if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf16le";
		if ((first === 0xfe && second === 0xff) || first === 0) return "utf16be";
	}
	return isUtf8(bytes) ? "utf8" : "latin1";
}

function encode(text: string, encoding: Encoding): Buffer {
	if (encoding === "utf16be") return Buffer.from(text, "utf16le").swap16();
	if (encoding !== "latin1") return Buffer.from(text, encoding);
	// What Latin-1 lacks can only be in a string that we added, where JSON has an escape for it.
	const escaped = text.replace(
		/[\u0100-\uffff]/g,
		(character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
	);
	return Buffer.from(escaped, encoding);
}
