// Finds the list items and headings that have a box in Markdown.
import { Marked, type Token, type Tokens } from "@earendil-works/pi-tui";
import { type Label, readLabel } from "./numbers.ts";

export interface Item {
	/** Its words on one line, without Markdown. */
	readonly written: string;
	readonly label: Label | undefined;
	readonly listNumber: string | undefined;
	/** The title of its section, and the line that leads into its list. */
	readonly section: string;
	readonly lead: string;
	/** The index of the item that it is nested in. */
	readonly parent: number | undefined;
	readonly isTicked: boolean;
	/** Kiro writes `- [ ]*` for a step that its parent can do without. */
	readonly isOptional: boolean;
	/** Its first line, and the line after all that is nested in it. */
	readonly start: number;
	readonly end: number;
}

interface Heading {
	readonly depth: number;
	readonly title: string;
	/** Its index among the items, if it has a box. */
	readonly item: number | undefined;
}

type Surroundings = Pick<Item, "section" | "lead" | "parent">;

/** The marks of a step that is begun, blocked or put off, such as Kiro's `[-]`, leave it open. */
export const ANY_BOX = /\[[ xX~/!>?-]\]/;
/** The box may follow a number, as in `- **1.** [ ]`. */
const BOX = new RegExp(String.raw`^([^[]{0,30}?)[*_]*(${ANY_BOX.source})(\\?\*)?\s+(?=\S)`);
export const HAS_BOX = new RegExp(String.raw`${ANY_BOX.source}(?:\\?\*)?\s+\S`);
const ITEM_MARKER = /^\s*(?:[-*+]|(\d+)[.)])\s+/;
const LINE_TAG = / \0(\d+)\0/g;

const markdown = new Marked();

export function itemsOf(lines: readonly string[]): Item[] {
	// The parser gives no positions, so each line with a box, and each heading, is tagged with its own.
	const tagged = lines.map((line, at) => {
		// A tag on a line of its own, such as <plan>, would make raw HTML of the list under it.
		if (/^<\/?(?!pre\b|code\b)[a-z][^<>]*>\s*$/.test(line)) return "";
		// To Markdown, a list that starts at "2." right under a sentence is part of that sentence.
		const above = lines[at - 1] ?? "";
		const gap = /^\d+[.)]\s/.test(line) && /^\S/.test(above) && !ITEM_MARKER.test(above) ? "\n" : "";
		return HAS_BOX.test(line) || /^ {0,3}#+\s+\S/.test(line) ? `${gap}${line.trimEnd()} \0${at}\0` : gap + line;
	});
	const tokens = markdown.lexer(tagged.join("\n"));
	const items: Item[] = [];
	let headings: Heading[] = [];
	let lead = "";
	const around = (): Surroundings => ({
		section: (headings.findLast(({ title }) => readLabel(title)) ?? headings.at(-1))?.title ?? "",
		lead,
		parent: headings.findLast(({ item }) => item !== undefined)?.item,
	});
	const titles = tokens.flatMap((token) => (token.type === "heading" && !BOX.test(token.text) ? token.text : []));
	const sectionWords = new Set(titles.map((title) => readLabel(wordsOf(title))?.word).filter(Boolean));
	for (const [at, token] of tokens.entries()) {
		if (token.type === "list") collect([token], around(), items);
		if (token.type !== "heading" && token.type !== "paragraph") continue;
		lead = wordsOf(token.text.replace(LINE_TAG, "").replace(BOX, "$1"));
		// A line such as "**Task 2: Cache**" is a heading below all others.
		const depth = token.type === "heading" ? token.depth : /^\*\*.*\*\*:?$/.test(token.text) && readLabel(lead) && 7;
		if (!depth) continue;
		headings = headings.filter((heading) => heading.depth < depth);
		const item = token.type === "heading" && readItem(token.text, token.text, around());
		if (item) {
			const next = tokens.find((other, index) => index > at && other.type === "heading" && other.depth <= depth);
			let end = lineOf(next?.raw ?? "") ?? lines.length;
			while (lines[end - 1]?.trim() === "") end--;
			// A task that is a step, among tasks that only hold steps, is a section like them.
			items.push({ ...item, end, ...(sectionWords.has(item.label?.word) && { section: lead }) });
		}
		headings.push({ depth, title: lead, item: item ? items.length - 1 : undefined });
	}
	return items;
}

function collect(tokens: readonly Token[], around: Surroundings, items: Item[]): void {
	for (const list of tokens.filter((token): token is Tokens.List => token.type === "list")) {
		const markers = list.items.map(({ raw }) => ITEM_MARKER.exec(raw));
		// Markdown lets every item of a list be "1.".
		const areOnes = markers.every((marker) => marker?.[1] === "1");
		for (const [at, { raw, tokens: inner }] of list.items.entries()) {
			const [marker = "", number] = markers[at] ?? [];
			const [source = "", ...below] = raw.slice(marker.length).trimEnd().split("\n");
			const first = inner.find((token) => token.type !== "checkbox" && token.type !== "space");
			// A line that is all bold is a title, and what follows it is detail.
			const isWrapped = (first?.type === "text" || first?.type === "paragraph") && !/\] \*\*[^*]+\*\* \0/.test(source);
			const item = readItem(source, isWrapped ? first.text : source, around);
			if (item) items.push({ ...item, listNumber: areOnes ? String(at + 1) : number, end: item.end + below.length });
			collect(inner, { ...around, lead: item?.written ?? source, ...(item && { parent: items.length - 1 }) }, items);
		}
	}
}

/** `source` is the first line after the list's marker, and `paragraph` also has the lines that it wraps into. */
function readItem(source: string, paragraph: string, around: Surroundings): Item | undefined {
	const [, front = "", box, star] = BOX.exec(source) ?? [];
	const start = lineOf(source);
	if (!box || start === undefined) return undefined;
	// Markdown reads a bare number in front of the box as a list of its own.
	if (ITEM_MARKER.test(front) || (front && readLabel(wordsOf(front))?.rest !== "")) return undefined;
	const text = paragraph.replace(LINE_TAG, "");
	const written = wordsOf(
		BOX.exec(text)?.[1] === front ? text.replace(`${box}${star ?? ""}`, "").replace(/^([*_]+)\s+/, "$1") : text,
	);
	const isTicked = /x/i.test(box);
	const label = readLabel(written);
	return {
		...around,
		written,
		label,
		listNumber: undefined,
		isTicked,
		isOptional: Boolean(star),
		start,
		end: start + 1,
	};
}

function lineOf(tagged: string): number | undefined {
	const [, line] = [...tagged.matchAll(LINE_TAG)].at(-1) ?? [];
	return line === undefined ? undefined : Number(line);
}

/** Inline Markdown as plain words on one line, without a tag around all of it. */
export function wordsOf(source: string): string {
	return inlineText(markdown.Lexer.lexInline(source.trim().replace(/^<(\w+)>(.*)<\/\1>$/, "$2")))
		.replace(/\s+/g, " ")
		.trim();
}

function inlineText(tokens: readonly Token[]): string {
	const textOf = (token: Token): string => {
		if ("tokens" in token && token.tokens) return inlineText(token.tokens);
		if (token.type === "br" || (token.type === "html" && token.raw.startsWith("<!--"))) return " ";
		return "text" in token ? token.text : token.raw;
	};
	return tokens.map(textOf).join("");
}
