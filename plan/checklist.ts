import { Marked, type Token, type Tokens } from "@earendil-works/pi-tui";

export interface Step {
	/** Its words on one line, without Markdown or a number. */
	readonly text: string;
	/** Such as "3" or "3.1". A top-level step that has none gets its position. */
	readonly number: string | undefined;
	/** `text`: written in the step itself. `list`: only the list's numbering, which models restart at will. */
	readonly numberedBy: "text" | "list" | "position";
	/** The index of the step that it is nested in. */
	readonly parent: number | undefined;
	readonly isTicked: boolean;
}

/** A number in front of the box must be bold: Markdown reads a bare one as a list of its own. */
const BOX = /^(?:[*_]+(\d+(?:\.\d+)*)[.):][*_]*\s+)?[*_]*\[([ xX])\]\s+(?=\S)/;
const NUMBER = /^(?:step\s+(\d+(?:\.\d+)*)\s*[.):—–-]?|(\d+(?:\.\d+)*)[.):]|(\d+(?:\.\d+)+))\s+/i;
const ITEM_MARKER = /^\s*(?:[-*+]|(\d+)[.)])\s+/;

const markdown = new Marked();

/** The checklist items of a Markdown text, in order. Those in code samples and quotations are not part of it. */
export function readChecklist(text: string): Step[] {
	const steps: Step[] = [];
	if (/\[[ xX]\]/.test(text)) collect(markdown.lexer(text), undefined, steps);
	let position = 0;
	return steps.map((step) => {
		if (step.parent === undefined) position++;
		return step.parent === undefined && step.number === undefined ? { ...step, number: String(position) } : step;
	});
}

function collect(tokens: readonly Token[], parent: number | undefined, steps: Step[]): void {
	for (const list of tokens.filter((token): token is Tokens.List => token.type === "list")) {
		for (const item of list.items) {
			const step = readStep(item, parent, steps);
			if (step) steps.push(step);
			collect(item.tokens, step ? steps.length - 1 : parent, steps);
		}
	}
}

function readStep(item: Tokens.ListItem, parent: number | undefined, steps: readonly Step[]): Step | undefined {
	const [marker = "", listNumber] = ITEM_MARKER.exec(item.raw) ?? [];
	const [source = ""] = item.raw.slice(marker.length).split("\n", 1);
	const box = BOX.exec(source);
	if (!box) return undefined;

	const lead = item.tokens.find((token) => token.type !== "checkbox" && token.type !== "space");
	const written = lead?.type === "text" || lead?.type === "paragraph" ? lead.text : source;
	const words = inlineText(markdown.Lexer.lexInline(written))
		.replace(/^(?:[\d.]+[):]? )?\[[ xX]\] /, "")
		.replace(/\s+/g, " ")
		.trim();
	const [label = "", ...numbers] = NUMBER.exec(words) ?? [];
	const textNumber = box[1] ?? numbers.find(Boolean);
	const own = textNumber ?? listNumber;
	const outer = parent === undefined ? undefined : steps[parent];
	return {
		text: words.slice(label.length),
		// A nested "1." is not the plan's step 1.
		number: own === undefined || !outer || own.includes(".") ? own : outer.number && `${outer.number}.${own}`,
		numberedBy: textNumber ? "text" : listNumber ? "list" : "position",
		parent,
		isTicked: box[2] !== " ",
	};
}

function inlineText(tokens: readonly Token[]): string {
	return tokens
		.map((token) =>
			"tokens" in token && token.tokens
				? inlineText(token.tokens)
				: token.type === "br"
					? " "
					: "text" in token
						? token.text
						: token.raw,
		)
		.join("");
}

/** The plan's text with the boxes of finished steps ticked. */
export function withProgress(text: string, done: ReadonlySet<number>): string {
	// The parser gives no positions, so each box is tagged with its own, and the steps are read again.
	const tagged = readChecklist(text.replace(/\[ \](?=[ \t]+\S)/g, (box, offset: number) => `${box} @${offset}@`));
	const offsets = new Set(
		tagged.flatMap((step, index) => (done.has(index) ? [Number(/^@(\d+)@/.exec(step.text)?.[1])] : [])),
	);
	return text.replace(/\[ \]/g, (box, offset: number) => (offsets.has(offset) ? "[x]" : box));
}

export function stepLabel({ number, text, parent }: Step): string {
	return `${parent === undefined ? "" : "  "}${number ? `${number}. ` : ""}${text}`;
}
