// Finds what could be a row of steps in Markdown that has no boxes: headings, list items or lines that count up.
import { wordsOf } from "./items.ts";
import { compareNumbers, readLabel, upToNumber } from "./numbers.ts";
import { indentOf, proseLines } from "./prose.ts";

/** A heading, an item of a list that is not nested, or a line that starts with a number. */
export interface Entry {
	readonly index: number;
	/** The line after all that belongs to it. */
	end: number;
	/** The number of `#` of a heading, or 0. */
	readonly depth: number;
	/** What the entries of one run share: the kind of line, and the word in front of the number. */
	readonly style: string;
	readonly word: string;
	readonly number: string | undefined;
	readonly text: string;
	readonly hasBox: boolean;
	/** The heading that it stands under. */
	readonly parent: Entry | undefined;
	/** The line above it, if that introduces it. */
	readonly lead: string | undefined;
}

export type Run = readonly [Entry, ...Entry[]];

/** What stands in front of a line's words. */
export const FRONT = /^\s*(?:(#{1,6})\s+|([-*+])\s+|(\d+)[.)]\s+)?/;
const COMMENT = /^ {0,3}<!--.*?(?:-->|(?!.))/gms;
const BOX = /^\[[ xX]\]\*? /;

export function entriesOf(markdown: string): Entry[] {
	const entries: Entry[] = [];
	const lines = proseLines(markdown.replace(COMMENT, (comment) => comment.replace(/./g, "")));
	const end = markdown.split("\n").length;
	let parent: Entry | undefined;
	let margin: number | undefined;
	let lead: string | undefined;
	for (const { text: line, index } of lines) {
		if (indentOf(line) > (margin === undefined ? 3 : margin + 1)) continue;
		const [front = "", marks = "", bullet, ordinal] = FRONT.exec(line) ?? [];
		const rest = line.slice(front.length);
		const text = wordsOf(rest.replace(BOX, ""));
		const last = entries.at(-1);
		margin = bullet || ordinal ? indentOf(line) : undefined;
		const { word = "", number } = ordinal ? { number: ordinal } : (labelOf(text, marks !== "") ?? {});
		if (!marks && !bullet && !number) {
			// A paragraph ends a list. One after "Step 1:" explains that step.
			if (last?.depth === 0 && !last.word) last.end = Math.min(last.end, index);
			lead = /[:：?？؟]$/.test(text) || /^\*\*.*\*\*$/.test(line.trim()) ? text : undefined;
			continue;
		}
		for (; marks && parent && parent.depth >= marks.length; parent = parent.parent) parent.end = index;
		if (last?.depth === 0) last.end = Math.min(last.end, index);
		const style = ordinal ? "1." : number ? `${marks}${word} 1` : marks || "-";
		const entry = { index, end, depth: marks.length, style, word, number, text, hasBox: BOX.test(rest), parent, lead };
		entries.push(entry);
		lead = undefined;
		if (marks) parent = entry;
	}
	return entries;
}

/** A heading needs no mark after its number, and may count in letters: "Phase 1 Setup", "Part B: Client". */
function labelOf(text: string, isHeading: boolean): { word: string; number: string } | undefined {
	const label = readLabel(text);
	if (!isHeading) return label?.rest ? label : undefined;
	const [, word, letter] = /^\P{L}*(\p{L}+) ([A-H])(?=\s*[.:—–-]\s|$)/u.exec(text) ?? [];
	if (word && letter) return { word: word.toLowerCase(), number: letter };
	const [front = "", number] = (/^\P{L}*\p{L}* ?\d{1,3}\b/u.test(text) && upToNumber(text)?.split(" ")) || [];
	return label ?? (number ? { word: front, number } : undefined);
}

/** Entries of one style whose numbers go up, and those without numbers that stand together. */
export function runsOf(entries: readonly Entry[]): Run[] {
	const runs: [Entry, ...Entry[]][] = [];
	const open = new Map<string, [Entry, ...Entry[]]>();
	for (const entry of entries) {
		const run = open.get(entry.style);
		if (run && follows(entry, run)) run.push(entry);
		else {
			const started: [Entry] = [entry];
			runs.push(started);
			open.set(entry.style, started);
		}
	}
	return runs;
}

function follows(entry: Entry, run: Run): boolean {
	const last = run.at(-1) ?? run[0];
	const isBeside = entry.parent === last.parent;
	if (!entry.number || !last.number) return isBeside && (entry.depth > 0 || !entry.lead);
	if (entry.style !== "1." && (isBeside || entry.number.includes(".")))
		return compareNumbers(entry.number, last.number) > 0;
	// Markdown lets every item of a list be "1.".
	if (entry.number === "1") return last.number === "1" && isBeside && !entry.lead;
	return Number(entry.number.replace(/^\D+/, "")) === Number(last.number.replace(/^\D+/, "")) + 1;
}
