// The ways in which a text can be read as a plan. Where there are several, the user is asked.
import { allBullets, type Candidate, numberedBoxes, numberedRuns, otherBoxes, plainRuns } from "./candidates.ts";
import { checkbox } from "./checkboxes.ts";
import { linesOf, readChecklist, type Step } from "./checklist.ts";
import { entriesOf, FRONT, runsOf } from "./runs.ts";

export interface Reading {
	/** Where its steps stand, or how they were put together. */
	readonly title: string;
	/** The plan, in which just those steps have boxes. */
	readonly text: string;
}

/** The likeliest reading comes first. */
export interface Readings<Kind extends Reading = Reading> {
	readonly all: readonly [Kind, ...Kind[]];
	readonly isSure: boolean;
}

const MAX_CHOICES = 9;

/** The readings of a text, each with the same lines as the text. Only a file may keep its steps without boxes or numbers. */
export function readingsOf(text: string, source: "file" | "reply"): Readings | undefined {
	const steps = readChecklist(text);
	const choices = choicesIn(text, steps, source);
	const keys = choices.map(({ starts }) => starts.join());
	const [first, ...others] = choices
		.filter((_choice, at) => keys.indexOf(keys[at] ?? "") === at)
		.slice(0, MAX_CHOICES)
		.map(({ title, starts }) => ({ title, text: withBoxes(text, starts, steps) }));
	// A row in raw HTML is no list to Markdown.
	if (!first || (first.text !== text && readChecklist(first.text).length === 0)) return undefined;
	return { all: [first, ...others], isSure: others.length === 0 && (steps.length > 0 || !isUnderQuestion(first)) };
}

/** A list under a question may be its options. */
export function isUnderQuestion({ title }: Reading): boolean {
	return /[?？؟]$/.test(title);
}

function choicesIn(text: string, steps: readonly Step[], source: "file" | "reply"): Candidate[] {
	const entries = entriesOf(text);
	const runs = runsOf(entries);
	const headings = new Set(entries.flatMap(({ index, depth }) => (depth > 0 ? index : [])));
	const boxes = steps.filter(({ start }) => !headings.has(start));
	const byWeight = (some: readonly Candidate[]): Candidate[] => some.toSorted((a, b) => b.weight - a.weight);
	const counted = numberedRuns(runs);
	const unboxed = byWeight([
		...counted.filter(({ starts }) => starts.length > 1),
		...(source === "file" ? plainRuns(runs) : []),
	]);
	const boxed = byWeight(otherBoxes(boxes, entries, runs));

	const [numbered] = numberedBoxes(boxes, entries, runs);
	const ticked = steps.filter(({ isTicked }) => isTicked).map(({ start }) => start);
	const completed = unboxed.filter(({ starts }) => (numbered?.starts ?? []).every((start) => starts.includes(start)));

	// A step that had no box has one once it is ticked, which tells which row was the plan.
	const isAllTicked = (numbered?.starts ?? []).every((start) => ticked.includes(start));
	const begun = completed.filter(({ starts }) => isAllTicked && starts.some((start) => ticked.includes(start)));
	if (numbered && begun.length === 0) {
		// Numbered boxes are a plan. Their rivals are other boxes, and a likely row before them, whose checks they may be.
		const [first = 0] = numbered.starts;
		const earlier = unboxed.filter(({ starts, isLikely }) => isLikely && starts.every((start) => start < first));
		const others = boxed.filter(({ starts }) => starts.some((start) => !numbered.starts.includes(start)));
		return [numbered, ...completed, ...byWeight([...earlier, ...others])];
	}
	const rivals = boxed.filter(({ starts }) => !starts.every((start) => begun[0]?.starts.includes(start)));
	const all = [...begun, ...byWeight([...rivals, ...unboxed])];
	return [all, byWeight(counted), source === "file" ? allBullets(entries) : []].find(({ length }) => length > 0) ?? [];
}

/** Gives these lines a box. Every other box is only drawn, so that it is no step. */
export function withBoxes(text: string, starts: readonly number[], steps = readChecklist(text)): string {
	const lines = linesOf(text);
	const missing = new Set(starts);
	for (const { start, isTicked } of steps)
		if (!missing.delete(start)) lines[start] = lines[start]?.replace(/\[.\]/, checkbox(isTicked)) ?? "";
	for (const start of missing)
		lines[start] = lines[start]?.replace(FRONT, (front) => `${front.trim() ? front : `${front}- `}[ ] `) ?? "";
	return lines.join("\n");
}
