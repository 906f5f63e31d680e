// The rows of steps that a text holds, each with how likely it is to be the plan.
import { type Step, topLevel } from "./checklist.ts";
import { isId } from "./numbers.ts";
import type { Entry, Run } from "./runs.ts";

export interface Candidate {
	readonly title: string;
	/** The first line of each step. */
	readonly starts: readonly number[];
	/** It only orders the choices, and never spares the question. */
	readonly weight: number;
	/** Its title, or the word in front of its numbers, suggests steps. */
	readonly isLikely: boolean;
}

const LIKELY =
	/\b(?:steps?|phases?|tasks?|milestones?|to-?dos?|progress|changes|fix)\b|implement|(?<!test |tion |back )plan\b/i;

/** A plan is most of its text, so a row weighs by the lines that it covers. */
function candidate(title: string, starts: readonly number[], lines: number, factor: number): Candidate[] {
	const isLikely = LIKELY.test(title);
	const weight = Math.sqrt(lines) * (isLikely ? 4 : 1) * factor;
	return starts.length === 0 ? [] : [{ title, starts: starts.toSorted((a, b) => a - b), weight, isLikely }];
}

/** The boxes of the sections that number theirs. A task that has none, among tasks that have, is a step itself. */
export function numberedBoxes(boxes: readonly Step[], entries: readonly Entry[], runs: readonly Run[]): Candidate[] {
	const numbered = topLevel(boxes).filter(({ numberedBy }) => numberedBy !== "position");
	const homes = new Set(numbered.map((step) => homeOf(step, entries)));
	const own = boxes.filter((step) => homes.has(homeOf(step, entries)));
	const tasks =
		own.some(({ task }) => task) && runs.findLast((run) => run[0].word && under(run, own).length === own.length);
	const bare = (tasks || []).filter((task) => under([task], boxes).length === 0);
	const title = (homes.size === 1 && [...homes][0]?.text) || "The numbered checkboxes";
	return candidate(title, [...own.map(({ start }) => start), ...bare.map(({ index }) => index)], 1, 1);
}

/** The boxes under a run of headings, all boxes, and those of each other main section. */
export function otherBoxes(boxes: readonly Step[], entries: readonly Entry[], runs: readonly Run[]): Candidate[] {
	const of = (title: string, some: readonly Step[], factor: number): Candidate[] => {
		const homes = [...new Set(some.map((step) => homeOf(step, entries)))];
		const starts = some.map(({ start }) => start);
		if (homes.length === 1) return candidate(homes[0]?.text ?? title, starts, some.length, factor);
		return candidate(title, starts, span(homes.filter((home) => home !== undefined)), factor);
	};
	const headings = entries.filter(({ depth }) => depth > 0);
	const around = headings.findLast((heading) => under([heading], boxes).length === boxes.length);
	const phases = runs.filter(
		(run) => run[0].depth > 0 && run[0].number && run.filter((it) => under([it], boxes)[0])[1],
	);
	const sections = headings.filter((it) => it.parent === around && !phases.some((run) => run.includes(it)));
	return [
		...phases.flatMap((run) => of(`The checkboxes under ${rangeOf(run)}`, under(run, boxes), 4)),
		...of("All checkboxes", boxes, 3),
		...sections.flatMap((section) => of(section.text, under([section], boxes), 2)),
	];
}

/** Numbered runs that are not all boxes: each by itself, and together where they repeat under the entries of another. */
export function numberedRuns(runs: readonly Run[]): Candidate[] {
	const numbered = runs.filter((run) => run[0].number && !run.every(({ text }) => /[?？؟]$/.test(text)));
	const details = new Set<Run>();
	const grouped = runs.flatMap((outer) => {
		const [{ depth, word }] = outer;
		if (outer.length < 2 || !word) return [];
		const parts = outer.map((it, at) =>
			depth > 0 ? it : { ...it, end: outer[at + 1]?.index ?? it.parent?.end ?? Infinity },
		);
		const inner = numbered.filter(([first]) => first !== outer[0] && parts.some((it) => holds(it, first.index)));
		return [...new Set(inner.map(([{ style }]) => style))].flatMap((style) => {
			const alike = inner.filter(([first]) => first.style === style);
			const found = alike.flat();
			const bare = parts.filter((part) => !found.some(({ index }) => holds(part, index)));
			if (parts.length - bare.length < 2) return [];
			if (alike.length > 1) for (const run of alike) details.add(run);
			// "Step 1" under each "Task" is the plan's finest step. A plain list there is more often detail.
			const [kind, factor] = found[0]?.word ? ["steps", 4] : ["lists", 0.4];
			return ofEntries(`The ${kind} under ${rangeOf(outer)}`, [...found, ...bare], span([...outer, ...found]), factor);
		});
	});
	const single = numbered.filter((run) => !details.has(run)).flatMap((run) => [run, ...sectionsOf(run)]);
	// A plan in sections, such as "Backend" and "Frontend", has no list that stands out.
	const lists = numbered.filter(([{ style, parent }]) => style === "1." && !parent?.number);
	const whole =
		lists.length > 1 &&
		lists.some(({ length }) => length > 1) &&
		lists.length === numbered.length &&
		!lists.some(areBoxes)
			? lists.flat()
			: [];
	return [
		...ofEntries("All numbered lists", whole, span(whole), 1),
		...grouped,
		...single.flatMap((run) => ofEntries(titleOf(run), run, span(run), run[0].hasBox ? 4 : 1)),
	];
}

/** Bullets and subheadings that have no numbers, under a title that suggests steps. */
export function plainRuns(runs: readonly Run[]): Candidate[] {
	return runs
		.filter(
			([{ number, depth, parent }, second]) => !number && second && !parent?.word && (depth === 0 || parent?.parent),
		)
		.flatMap((run) => ofEntries(titleOf(run), run, span(run), 0.2))
		.filter(({ isLikely }) => isLikely);
}

export function allBullets(entries: readonly Entry[]): Candidate[] {
	const bullets = entries.filter(({ style }) => style === "-");
	return ofEntries("All bullets", bullets, 1, 1);
}

function ofEntries(title: string, entries: readonly Entry[], lines: number, factor: number): Candidate[] {
	return candidate(title, areBoxes(entries) ? [] : entries.map(({ index }) => index), lines, factor);
}

function areBoxes(entries: readonly Entry[]): boolean {
	return entries.every(({ hasBox, depth }) => hasBox && depth === 0);
}

/** The parts of a run that goes on in other sections, as "Phase 5" does under "Future work". */
function sectionsOf(run: Run): Run[] {
	const parents = new Set(run.map(({ parent }) => parent));
	if (parents.size === 1 || [...parents].some((parent) => parent?.number)) return [];
	return [...parents].flatMap((parent): Run[] => {
		const [first, ...others] = run.filter((entry) => entry.parent === parent);
		return first && others.length > 0 ? [[first, ...others]] : [];
	});
}

function titleOf(run: Run): string {
	const [{ lead, parent, word, depth }] = run;
	// The title of the whole text says nothing of its headings.
	const section = depth > 0 && !parent?.parent && parent?.depth === 1 ? undefined : parent?.text;
	if (word) return section ? `${section}: ${rangeOf(run)}` : rangeOf(run);
	return (depth > 0 ? section : (lead ?? section)) ?? (depth > 0 ? "The headings" : "The list");
}

/** Such as "Phase 1 to 4". */
function rangeOf(run: Run): string {
	const [{ word, number = "" }] = run;
	const written =
		word && !(isId(number) && number.length > 1) ? `${word.replace(/^./, (it) => it.toUpperCase())} ` : "";
	return `${written}${number} to ${run.at(-1)?.number}`;
}

function homeOf({ start }: Step, entries: readonly Entry[]): Entry | undefined {
	let [low, high] = [0, entries.length];
	while (low < high) {
		const middle = (low + high) >> 1;
		if ((entries[middle]?.index ?? 0) < start) low = middle + 1;
		else high = middle;
	}
	const above = entries[low - 1];
	return above?.depth ? above : above?.parent;
}

function under(headings: readonly Entry[], boxes: readonly Step[]): Step[] {
	return boxes.filter(({ start }) => headings.some((heading) => holds(heading, start)));
}

function holds({ index, end }: Entry, line: number): boolean {
	return index < line && line < end;
}

function span(entries: readonly Entry[]): number {
	return entries.reduce((sum, { index, end }) => sum + end - index, 0);
}
