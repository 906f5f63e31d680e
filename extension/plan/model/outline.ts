// Drops, moves and renumbers the steps in a plan's text.
import { linesOf, readChecklist, type Step, topLevel } from "../parse/checklist.ts";
import { readLabel } from "../parse/numbers.ts";
import { proseLines } from "../parse/prose.ts";

const LIST_NUMBER = /^(\s*)(\d+)(?=[.)]\s)/;

/** A line after which the text is no longer about the step above it: a heading, a rule, a quotation or a label. */
const NEW_TOPIC = /^(?:#{1,3} |[-*_]{3,}$|> |\*\*[^*]+\*\*:?$|[*_]*\p{L}+[*_]*[:：])/u;

/** The plan without a step and what belongs to it. */
export function dropStep(text: string, index: number): string {
	const steps = withParagraphs(text);
	const step = steps[index];
	if (!step) return text;
	const lines = linesOf(text);
	const hasGap = lines[step.end]?.trim() === "" && !lines[step.start - 1]?.trim();
	lines.splice(step.start, step.end - step.start + Number(hasGap));
	return renumbered(lines.join("\n").trimEnd(), steps);
}

/** Swaps a step with its neighbour on the same level, if it has one. `index` is where the step is afterwards. */
export function moveStep(text: string, index: number, by: -1 | 1): { text: string; index: number } {
	const steps = withParagraphs(text);
	const step = steps[index];
	const siblings = steps.filter(({ parent }) => parent === step?.parent);
	const other = step && siblings[siblings.indexOf(step) + by];
	if (!step || !other) return { text, index };
	const [first, second] = by < 0 ? [other, step] : [step, other];
	const lines = linesOf(text);
	const swapped = [
		...lines.slice(0, first.start),
		...lines.slice(second.start, second.end),
		...lines.slice(first.end, second.start),
		...lines.slice(first.start, first.end),
		...lines.slice(second.end),
	];
	const passed = steps.filter(({ start }) => start >= other.start && start < other.end).length;
	return { text: renumbered(swapped.join("\n"), steps), index: index + by * passed };
}

/**
 * The steps, with `end` after the paragraphs that explain them, though those are not indented. What follows the last step
 * is the plan's, unless the other steps have such paragraphs too.
 */
function withParagraphs(text: string): Step[] {
	const steps = readChecklist(text);
	const lines = linesOf(text);
	const topics = proseLines(text).filter((line) => NEW_TOPIC.test(line.text.trimEnd()));
	const endOf = (step: Step): number => {
		const next = steps.find(({ start }) => start >= step.end)?.start ?? lines.length;
		let end = Math.min(next, topics.find(({ index }) => index >= step.end)?.index ?? next);
		// A line that ends in a colon introduces what comes next.
		while (end > step.end && /^\s*$|[:：]\s*$/.test(lines[end - 1] ?? "")) end--;
		return end;
	};
	const outer = topLevel(steps);
	const haveParagraphs = outer.slice(0, -1).some((step) => endOf(step) > step.end);
	return steps.map((step) => (haveParagraphs && step.parent === undefined ? { ...step, end: endOf(step) } : step));
}

/** Whether the top-level steps are numbered 1, 2, 3 and so on. */
export function countsFromOne(steps: readonly Step[]): boolean {
	return topLevel(steps).every(({ number }, at) => number === String(at + 1));
}

/** Numbers the steps in order again. Any other scheme than 1, 2, 3 is the author's, and stays. */
export function renumbered(text: string, before: readonly Step[]): string {
	if (!countsFromOne(before)) return text;
	const lines = linesOf(text);
	const numbers: string[] = [];
	const counts = new Map<number | undefined, number>();
	for (const { parent, start, end, written, numberedBy } of readChecklist(text)) {
		const position = (counts.get(parent) ?? 0) + 1;
		counts.set(parent, position);
		const number = parent === undefined ? String(position) : `${numbers[parent]}.${position}`;
		numbers.push(number);

		const line = lines[start] ?? "";
		const [marker = "", indent = ""] = LIST_NUMBER.exec(line) ?? [];
		const newMarker = marker && indent + position;
		const label = numberedBy === "text" ? readLabel(written) : undefined;
		const rest = line.slice(marker.length);
		const numeral = label?.number.includes(".") ? number : String(position);
		lines[start] = newMarker + (label ? rest.replace(label.numeral, numeral) : rest);
		// Under "10." a line needs one more space than under "9." to stay nested.
		const padding = " ".repeat(Math.max(0, newMarker.length - marker.length));
		for (let at = start + 1; at < end; at++) lines[at] &&= padding + lines[at];
	}
	return lines.join("\n");
}
