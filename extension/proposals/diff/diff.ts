import { isUtf8 } from "node:buffer";
import type { Change, Content } from "../../../lib/change.ts";
import { count, oneLine, spelledOut } from "../../../lib/text.ts";
import { bytesOf } from "../content.ts";
import { type Hunk, hunksBetween, isBinary, linesOf } from "./lines.ts";

const CONTEXT_LINES = 3;
const FEW_REMOVED_LINES = 40;
const MAX_LINE_LENGTH = 2000;
export const USUAL_MODES = [0o644, 0o664, 0o755, 0o775];
const EMPTY = Buffer.alloc(0);

/** A change, compared line by line. Without `hunks` it is not text, or too large. */
export interface Comparison {
	readonly change: Change;
	readonly old: readonly string[];
	readonly hunks: readonly Hunk[] | undefined;
	readonly added: number;
	readonly removed: number;
	/** Every line on both sides ends in CRLF, so the CR is no news. */
	readonly isCrlf: boolean;
}

export interface Row {
	readonly sign: " " | "-" | "+";
	/** How many lines of the old and of the new text come before it. */
	readonly old: number;
	readonly fresh: number;
	/** As `linesOf` gives it. */
	readonly line: string;
	/** Safe for the terminal. It may hold tabs. */
	readonly text: string;
	readonly lacksNewline: boolean;
	/** Lines were skipped before it. */
	readonly startsGroup: boolean;
}

export function compare(change: Change, deadline: number): Comparison {
	const [old, fresh] = [change.before, change.after].map((content) => linesOf(bytesOf(content) ?? EMPTY));
	const hunks = old && fresh && hunksBetween(old, fresh, deadline);
	const sum = (size: (hunk: Hunk) => number): number => hunks?.reduce((total, hunk) => total + size(hunk), 0) ?? 0;
	const hasOnlyCrlf = (lines: readonly string[] = []): boolean =>
		lines.every((line) => line.endsWith("\r\n") || !line.endsWith("\n"));
	return {
		change,
		old: old ?? [],
		hunks,
		added: sum(({ lines }) => lines.length),
		removed: sum(({ start, end }) => end - start),
		isCrlf: !!old?.[0]?.endsWith("\r\n") && hasOnlyCrlf(old) && hasOnlyCrlf(fresh),
	};
}

/** "+3 -1" */
export function counts(comparisons: readonly Comparison[]): string {
	const sum = (key: "added" | "removed"): number => comparisons.reduce((total, one) => total + one[key], 0);
	return `+${sum("added")} -${sum("removed")}`;
}

/** What the lines cannot show: modes, links, and content that is not compared. */
export function facts({ change: { before, after }, hunks }: Comparison): string[] {
	const old = before === "unknown" ? undefined : before;
	const found: string[] = [];
	const isExecutable = (content: Content | undefined): boolean =>
		content?.kind === "file" && (content.mode & 0o111) > 0;
	if (isExecutable(after) && !isExecutable(old)) found.push("new executable");
	if (after?.kind === "file" && !(old?.kind === "file" ? [old.mode] : USUAL_MODES).includes(after.mode))
		found.push(`mode ${old?.kind === "file" ? `${old.mode.toString(8)} → ` : ""}${after.mode.toString(8)}`);
	if (old?.kind === "link") found.push(`was a link to ${oneLine(old.target, 300)}`);
	if (after?.kind === "link") found.push(`link to ${oneLine(after.target, 300)}`);
	if (!hunks) {
		const sides = [old, after].flatMap((content) => bytesOf(content) ?? []);
		const sizes = sides.map(({ length }) => count(length, "byte")).join(" → ");
		found.push(`${sides.some(isBinary) ? "binary" : "too large to compare"}, ${sizes}`);
	}
	return found;
}

/** The changed lines with a few around them. Of each run of removed lines it gives at most `maxRemoved`. */
export function* rowsOf({ old, hunks = [], isCrlf }: Comparison, maxRemoved: number): Generator<Row> {
	let at = 0;
	let shift = 0;
	for (const [index, { start, end, lines }] of hunks.entries()) {
		let startsGroup = index === 0 || start - CONTEXT_LINES > at;
		const row = (sign: Row["sign"], line: string, showsBlanks = false): Row => {
			const text = shown(line, isCrlf, showsBlanks);
			const made = { sign, old: at, fresh: at + shift, line, text, lacksNewline: !line.endsWith("\n"), startsGroup };
			startsGroup = false;
			if (sign !== "+") at++;
			if (sign !== " ") shift += sign === "+" ? 1 : -1;
			return made;
		};
		const withoutBlanks = (some: readonly string[]): string => some.join("").replace(/[ \t]+/g, "");
		const showsBlanks = withoutBlanks(old.slice(start, end)) === withoutBlanks(lines);
		at = Math.max(at, start - CONTEXT_LINES);
		while (at < start) yield row(" ", old[at] ?? "");
		while (at < Math.min(end, start + maxRemoved)) yield row("-", old[at] ?? "", showsBlanks);
		startsGroup ||= at < end;
		shift -= end - at;
		at = end;
		for (const line of lines) yield row("+", line, showsBlanks);
		const stop = Math.min(end + CONTEXT_LINES, hunks[index + 1]?.start ?? old.length);
		while (at < stop) yield row(" ", old[at] ?? "");
	}
}

/** What is left of the lines and characters that one text may take. */
export class DiffBudget {
	private lines: number;
	private characters: number;

	constructor(lines: number, characters: number) {
		this.lines = lines;
		this.characters = characters;
	}

	get isFull(): boolean {
		return this.lines <= 0 || this.characters <= 0;
	}

	/** The rows that fit, and a sentence on the changed lines that do not. */
	take(comparison: Comparison): { rows: Row[]; rest: string[] } {
		const rows: Row[] = [];
		// Where not all will fit, what a file is to hold matters more than what it held.
		const { old, hunks = [], added, removed } = comparison;
		const isTight =
			added + removed > this.lines ||
			hunks.flatMap(({ start, end }) => old.slice(start, end)).join("").length > this.characters;
		for (const row of this.isFull ? [] : rowsOf(comparison, isTight ? FEW_REMOVED_LINES : Infinity)) {
			this.lines--;
			this.characters -= row.text.length;
			rows.push(row);
			if (this.isFull) break;
		}
		const missing = added + removed - rows.filter(({ sign }) => sign !== " ").length;
		return { rows, rest: missing > 0 ? [`… ${count(missing, "more changed line")} not shown`] : [] };
	}
}

/** A line with a sign for each byte that would not show: `\xe9` where it is not UTF-8, `␍` for a CR. */
function shown(line: string, hidesCr: boolean, showsBlanks: boolean): string {
	const bare = line.slice(0, line.endsWith("\n") ? (hidesCr ? -2 : -1) : undefined);
	const bytes = Buffer.from(bare, "latin1");
	const text = isUtf8(bytes)
		? bytes.toString("utf8", 0, 4 * MAX_LINE_LENGTH + 4)
		: bare.slice(0, MAX_LINE_LENGTH + 1).replace(/[\x80-\xff]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16)}`);
	const start = text
		.slice(0, MAX_LINE_LENGTH)
		.split("\t")
		.map(spelledOut)
		.join(showsBlanks ? "⇥" : "\t");
	if (text.length > MAX_LINE_LENGTH) return `${start}… (cut; the line has ${bytes.length} bytes)`;
	return showsBlanks ? start.replace(/(?<! ) +$/, (blanks) => "·".repeat(blanks.length)) : start;
}
