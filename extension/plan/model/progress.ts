import { attempt } from "../../../lib/attempt.ts";
import { hasLabelOf, normalise, resembles, type Step, where } from "../parse/checklist.ts";
import { isId, numbersIn, readLabel } from "../parse/numbers.ts";
import { findInTask } from "./tasks.ts";

/** Shorter text says too little to be matched by its start. */
const MIN_PARTIAL_LENGTH = 8;
/** The ids that a tick starts with, as in "T001–T003, T007", or the one in brackets that it ends on. */
const IDS =
	/(?<=^(?:\[|\p{L}+ )?)(?:[A-Z]{1,5}-?\d[\d.]*(?<!\.)[a-z]?\b(?:(?:, | ?[-–] ?)(?=[A-Z]{1,5}-?\d))?)+|(?<=\()[A-Z]{1,5}-?\d+(?=\)$)/u;

/** The indexes of the finished steps, after the model has ticked `reported`. A tick is never taken back. */
export function applyTicks(
	steps: readonly Step[],
	done: ReadonlySet<number>,
	reported: readonly Step[],
): ReadonlySet<number> {
	const ticks = reported.filter((step) => step.isTicked);
	if (ticks.length === 0 || isAnotherList(reported, steps)) return done;
	const texts = steps.map((step) => normalise(step.text));
	const isWholeList =
		reported.length === steps.length && reported.every((step, index) => normalise(step.text) === texts[index]);
	const result = new Set(done);
	for (const tick of ticks)
		for (const index of isWholeList ? [reported.indexOf(tick)] : findSteps(tick, steps, texts, result))
			result.add(index);
	// A step that is finished now finishes those nested in it, but for the optional ones and those that are said to be open.
	const open = reported.filter(({ isTicked }) => !isTicked).map(({ written }) => written);
	for (const [index, { parent = -1, isOptional, written }] of steps.entries())
		if (result.has(parent) && !done.has(parent) && !isOptional && !open.includes(written)) result.add(index);
	return result.size === done.size ? done : result;
}

/** A list of the model's own checks also counts from 1, but not in the plan's style, and none of its words fit. */
function isAnotherList(reported: readonly Step[], steps: readonly Step[]): boolean {
	const isForeign = (item: Step): boolean =>
		item.numberedBy === "list" &&
		steps.every(
			({ numberedBy, text }) =>
				numberedBy !== "list" && normalise(text) !== normalise(item.text) && !resembles(text, item.text),
		);
	return reported.length > 1 && reported[0]?.number === "1" && reported.every(isForeign);
}

/** The step that a tick is about, or all the steps of the task that it names. */
function findSteps(tick: Step, steps: readonly Step[], texts: readonly string[], done: ReadonlySet<number>): number[] {
	const inTask = steps.some(({ task }) => task) ? findInTask(tick, steps, done) : undefined;
	if (inTask) return inTask;
	const firstOpen = (indexes: readonly number[]): number[] =>
		[...indexes.filter((index) => !done.has(index)), ...indexes].slice(0, 1);

	const [text, written] = [normalise(tick.text), normalise(tick.written)];
	// Alone, "Python 3: migrate" reads like step 3.
	const asWritten = where(steps, (_step, index) => written !== text && texts[index] === written);
	if (asWritten.length > 0) return firstOpen(asWritten);

	const byText = where(steps, (_step, index) => texts[index] === text);
	const [ids] = IDS.exec(tick.written) ?? [];
	const named = ids === undefined ? undefined : attempt(() => stepsNamed(steps, ids));
	if (named?.every((index) => isId(steps[index]?.number ?? ""))) return named;

	const byNumber = tick.numberedBy === "position" ? [] : numberedAs(tick, steps);
	const byBoth = byNumber.filter((index) => byText.includes(index));
	if (byBoth.length > 0) return firstOpen(byBoth);
	if (byNumber.length === 1 && (tick.numberedBy === "text" || byText.length === 0)) return byNumber;
	if (byText.length > 0) return firstOpen(byText);
	const byStart = where(steps, (_step, index) => startsAlike(texts[index] ?? "", text));
	// "2 tests pass" is no tick of step 2.
	const isPlain = (step: Step): boolean => step.numberedBy === "text" && /^\P{L}*\p{Nd}+ /u.test(tick.written);
	const byLabel = where(steps, (step) => hasLabelOf(step, tick.written) && !isPlain(step));
	return [byStart, byLabel].find(({ length }) => length === 1) ?? [];
}

/** Among ids, "Phase 2" is no step, and "2." is "T002". Beside "P0" and "P1" it counts the steps. */
function numberedAs({ number = "", written }: Step, steps: readonly Step[]): number[] {
	const found = withNumber(steps, number);
	const id = steps[found[0] ?? -1]?.number ?? "";
	if (!isId(id)) return found;
	if (readLabel(written)?.word) return [];
	return /\D0\d/.test(id)
		? found
		: where(steps, ({ parent }) => parent === undefined).slice(Number(number) - 1, Number(number));
}

/** Models shorten a step when they repeat it, or add a remark to it. */
function startsAlike(a: string, b: string): boolean {
	return (
		Math.min(a.length, b.length) >= MIN_PARTIAL_LENGTH && (`${a} `.startsWith(`${b} `) || `${b} `.startsWith(`${a} `))
	);
}

/** The finished steps after the user has ticked or cleared some. A step is finished only with all that is nested in it. */
export function setTicks(
	steps: readonly Step[],
	done: ReadonlySet<number>,
	indexes: readonly number[],
	isDone: boolean,
): ReadonlySet<number> {
	const holds = (outer?: Step, inner?: Step): boolean =>
		outer !== undefined && inner !== undefined && outer.start <= inner.start && inner.start < outer.end;
	const isAffected = (step?: Step): boolean =>
		indexes.some((index) => holds(steps[index], step) || (!isDone && holds(step, steps[index])));
	return new Set([...steps.keys()].filter((index) => (isAffected(steps[index]) ? isDone : done.has(index))));
}

/** The steps that a user means by "2", "1, 3.1", "2-4", "T012" or "task 2 step 1". A task's number means all its steps. */
export function stepsNamed(steps: readonly Step[], typed: string): number[] {
	const indexesOf = (name: string): number[] => {
		const number = /^\P{Nd}*[a-z]-?\d|\d[a-z]$/iu.test(name) ? name : (numbersIn(name)[0] ?? "");
		const found = withNumber(steps, number);
		if (found.length > 1) throw new Error(`Several steps have the number ${number}. Tick it in the plan window.`);
		const named = found.length > 0 ? found : where(steps, (step) => step.number?.startsWith(`${number}.`));
		if (named.length === 0) throw new Error(`The plan has no step ${number}.`);
		return named;
	};
	if (numbersIn(typed).length === 0) throw new Error("Name a step by its number.");
	const [, word = "", task, inner = "", step] = /^(\p{L}+) (\d+),? (\p{L}+) (\d+)$/u.exec(typed.toLowerCase()) ?? [];
	const isPair = steps.some(
		({ task, written }) => readLabel(task?.title ?? "")?.word === word && readLabel(written)?.word === inner,
	);
	return (isPair && word !== inner ? `${task}.${step}` : typed)
		.replace(/\s*[-–]\s*/g, "-")
		.split(/[\s,]+/)
		.flatMap((part) => {
			const names = part.split(/(?<=\p{Nd}[a-z]?)-/u).filter((name) => numbersIn(name).length > 0);
			const ends = names.flatMap(indexesOf);
			return [...steps.keys()].filter((index) => index >= Math.min(...ends) && index <= Math.max(...ends));
		});
}

/** The steps with this number. "T012" is also called "t12" and "12". A position counts only if no step is called so. */
function withNumber(steps: readonly Step[], number: string): number[] {
	const bare = (name = ""): string => name.toLowerCase().replace(/(?<=^[a-z]*)-?0*(?=\d)/, "");
	const same = where(steps, (step) => bare(step.number) === bare(number));
	const written = same.filter((index) => steps[index]?.numberedBy !== "position");
	const ids = where(
		steps,
		(step) => bare(step.number).replace(/^[a-z]+/, "") === bare(number) && isId(step.number ?? ""),
	);
	return [written, ids].find(({ length }) => length > 0) ?? same;
}
