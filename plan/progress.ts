import type { Step } from "./checklist.ts";

/** Shorter text says too little to be matched by its start. */
const MIN_PARTIAL_LENGTH = 8;

/** The indexes of the finished steps, after the model has ticked `reported`. A tick is never taken back. */
export function applyTicks(
	steps: readonly Step[],
	done: ReadonlySet<number>,
	reported: readonly Step[],
): ReadonlySet<number> {
	const ticks = reported.filter((step) => step.isTicked);
	if (ticks.length === 0) return done;
	const texts = steps.map((step) => normalise(step.text));
	const isWholeList =
		reported.length === steps.length && reported.every((step, index) => normalise(step.text) === texts[index]);
	const result = new Set(done);
	for (const tick of ticks) {
		const index = isWholeList ? reported.indexOf(tick) : findStep(tick, steps, texts, result);
		if (index !== undefined) result.add(index);
	}
	// A finished step finishes those nested in it.
	for (const [index, { parent }] of steps.entries()) if (parent !== undefined && result.has(parent)) result.add(index);
	return result.size === done.size ? done : result;
}

function findStep(
	tick: Step,
	steps: readonly Step[],
	texts: readonly string[],
	done: ReadonlySet<number>,
): number | undefined {
	const text = normalise(tick.text);
	const where = (test: (index: number) => boolean): number[] => [...steps.keys()].filter(test);
	const firstOpen = (indexes: readonly number[]): number | undefined =>
		indexes.find((index) => !done.has(index)) ?? indexes[0];

	const byText = where((index) => texts[index] === text);
	const byNumber =
		tick.numberedBy === "position"
			? []
			: where((index) => tick.number !== undefined && steps[index]?.number === tick.number);
	const byBoth = byNumber.filter((index) => byText.includes(index));
	if (byBoth.length > 0) return firstOpen(byBoth);
	// Numbers that restart under each heading name no single step.
	if (byNumber.length === 1 && (tick.numberedBy === "text" || byText.length === 0)) return byNumber[0];
	if (byText.length > 0) return firstOpen(byText);
	const byStart = where((index) => startsAlike(texts[index] ?? "", text));
	return byStart.length === 1 ? byStart[0] : undefined;
}

/** Models shorten a step when they repeat it, or add a remark to it. */
function startsAlike(a: string, b: string): boolean {
	return (
		Math.min(a.length, b.length) >= MIN_PARTIAL_LENGTH && (`${a} `.startsWith(`${b} `) || `${b} `.startsWith(`${a} `))
	);
}

function normalise(text: string): string {
	return text
		.toLowerCase()
		.replace(/[^\p{L}\p{N}]+/gu, " ")
		.trim();
}
