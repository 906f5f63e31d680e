import { ANY_BOX, HAS_BOX, type Item, itemsOf } from "./items.ts";
import { isId, type Label, readLabel, upToNumber } from "./numbers.ts";

export interface Step extends Omit<Item, "label" | "listNumber"> {
	/** Its words on one line, without Markdown or a number. */
	readonly text: string;
	/** Such as "3", "3.1" or "T012". A top-level step that has none gets its position. */
	readonly number: string | undefined;
	/** `text`: written in the step itself. `list`: only the list's numbering, which models restart at will. */
	readonly numberedBy: "text" | "list" | "position";
	/** Set where the numbers start again in each task. Step 1 of task 2 then has the number "2.1". */
	readonly task: Task | undefined;
}

export interface Task {
	readonly number: string;
	readonly title: string;
}

/** No word has zeros in front of its digits, as "T012" has. */
const PADDED = /[A-Z-]0\d/;

export function linesOf(text: string): string[] {
	return text.split(/\r\n?|\n/);
}

export function linesWithEndings(text: string): string[] {
	return text.split(/(?<=\n|\r(?!\n))/);
}

/** The list items and headings that have a box, in order. Those in code samples and quotations are not steps. */
export function readChecklist(text: string): Step[] {
	if (!HAS_BOX.test(text)) return [];
	const items = itemsOf(linesOf(text));
	const labels = labelsOf(items);
	const numbers = items.map((item, index) => labels[index]?.number ?? item.listNumber);
	const sections = tasksOf(items, numbers);
	// A box such as "Task 2" is the task of the boxes in it that count with another word.
	const holders = new Map<number | undefined, Task>();
	for (const [index, { parent = -1 }] of items.entries()) {
		const [label, outer] = [labels[index], labels[parent]];
		if (label?.word && outer?.word && label.word !== outer.word && !isId(label.number))
			holders.set(parent, { number: outer.number, title: items[parent]?.written ?? "" });
	}

	const steps: Step[] = [];
	let position = 0;
	for (const [index, { label: _label, listNumber, ...item }] of items.entries()) {
		const [label, own] = [labels[index], numbers[index]];
		const task = sections.get(item.section) ?? holders.get(index) ?? holders.get(item.parent);
		const outer = item.parent === undefined ? undefined : steps[item.parent];
		if (!outer) position++;
		// A nested "1." is not the plan's step 1.
		const within = task?.title === item.written ? undefined : (outer ?? task);
		const isWhole = own === undefined || !within || own.includes(".") || isId(own);
		steps.push({
			...item,
			text: label?.rest || item.written,
			number: (isWhole ? own : within.number && `${within.number}.${own}`) ?? (outer ? undefined : String(position)),
			numberedBy: label ? "text" : listNumber ? "list" : "position",
			task,
		});
	}
	return steps;
}

/** The label of each item, if it is a number and not a part of its words. */
function labelsOf(items: readonly Item[]): (Label | undefined)[] {
	const uses = new Map<string | undefined, number>();
	for (const { label } of items) uses.set(label?.number, (uses.get(label?.number) ?? 0) + 1);
	return items.map(({ label, section, written }) => {
		// An id names one step, unlike "P1" for a priority.
		const isTag =
			label && isId(label.number) && !PADDED.test(label.number) && (!label.rest || uses.get(label.number) !== 1);
		return label && !isTag && (section === written || isNumbering(label, items)) ? label : undefined;
	});
}

/** Tells "Schritt 2:" from "Python 3:", which does not fit the numbers of the other steps. */
function isNumbering(label: Label, items: readonly Item[]): boolean {
	if (label.word === "" || label.word === "step" || PADDED.test(label.number)) return true;
	const belongs = (other: Label): boolean =>
		other.word === label.word
			? other.number !== label.number
			: other.word === "" && Math.abs(Number(other.number) - Number(label.number)) === 1;
	const isOther = (item: Item): boolean => item.label !== label && item.parent === undefined;
	return !items.some(isOther) || items.some((item) => isOther(item) && item.label && belongs(item.label));
}

/** The sections by their titles, if one number stands in several. They keep their own numbers, if those tell them apart. */
function tasksOf(items: readonly Item[], numbers: readonly (string | undefined)[]): Map<string, Task> {
	const numbered = items.flatMap(({ parent, section }, index) => {
		const number = numbers[index];
		return parent === undefined && number && !isId(number) ? { section, number } : [];
	});
	const homes = new Map(numbered.map(({ number, section }) => [number, section]));
	if (numbered.every(({ number, section }) => homes.get(number) === section)) return new Map();
	const titles = [...new Set(numbered.map(({ section }) => section))];
	const own = titles.flatMap((title) => readLabel(title)?.number ?? []);
	const areDistinct = new Set(own).size === own.length;
	let last = areDistinct ? Math.max(0, ...own.map((number) => Number.parseInt(number, 10) || 0)) : 0;
	return new Map(
		titles.map((title) => [title, { title, number: (areDistinct && readLabel(title)?.number) || String(++last) }]),
	);
}

/** The text with the boxes of these steps ticked and the others cleared. Nothing else changes, not even a line ending. */
export function withProgress(text: string, done: ReadonlySet<number>): string {
	const lines = linesWithEndings(text);
	for (const [index, { start, isTicked }] of readChecklist(text).entries()) {
		if (isTicked !== done.has(index)) lines[start] = lines[start]?.replace(ANY_BOX, isTicked ? "[ ]" : "[x]") ?? "";
	}
	return lines.join("");
}

/** Whether a text starts with the step's own label, in a style that `readLabel` need not know. */
export function hasLabelOf(step: Step | undefined, written: string): boolean {
	const label = step && upToNumber(step.written);
	return label?.endsWith(` ${step?.number}`) === true && label === upToNumber(written);
}

export function stepLabel({ number, text, parent }: Step): string {
	return `${parent === undefined ? "" : "  "}${number ? `${number}${isId(number) ? "" : "."} ` : ""}${text}`;
}

/** A line for each step, with a task's title above the first of its steps. */
export function underTasks(
	steps: readonly Step[],
	line: (step: Step) => string,
	title: (text: string) => string,
): string[] {
	return steps.flatMap((step, at) => {
		const { task, written } = step;
		return task?.title && task !== steps[at - 1]?.task && task.title !== written
			? [title(task.title), line(step)]
			: line(step);
	});
}

export function topLevel(steps: readonly Step[]): Step[] {
	return steps.filter(({ parent }) => parent === undefined);
}

/** The indexes of the steps whose own box is ticked. */
export function tickedIn(steps: readonly Step[]): Set<number> {
	return new Set(where(steps, ({ isTicked }) => isTicked));
}

/** A text without what a model changes when it repeats it. */
export function normalise(text: string): string {
	return text
		.normalize("NFKC")
		.toLowerCase()
		.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
		.trim();
}

/** Whether two texts may be wordings of one step: at least half of the shorter one's longer words are in both. */
export function resembles(a: string, b: string): boolean {
	const stems = (text: string): Set<string> => new Set(normalise(text).match(/(?<!\S)\S{4}/g));
	const [ours, theirs] = [stems(a), stems(b)];
	const shared = [...ours].filter((stem) => theirs.has(stem)).length;
	return shared > 0 && shared * 2 >= Math.min(ours.size, theirs.size);
}

/** The indexes of the steps that pass a test. */
export function where(steps: readonly Step[], test: (step: Step, index: number) => unknown): number[] {
	return steps.flatMap((step, index) => (test(step, index) ? index : []));
}
