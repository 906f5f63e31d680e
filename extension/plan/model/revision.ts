// What a reply with a checklist makes of the plan. The same number replaces, and where numbers do not tell, the user does.
import {
	hasLabelOf,
	linesOf,
	normalise,
	readChecklist,
	type Step,
	topLevel,
	withProgress,
} from "../parse/checklist.ts";
import { compareNumbers, isId, numbersIn, readLabel } from "../parse/numbers.ts";
import { indentOf } from "../parse/prose.ts";
import type { Reading, Readings } from "../parse/readings.ts";
import { countsFromOne, dropStep, renumbered } from "./outline.ts";
import { stepKeys } from "./plan.ts";
import { taskOf } from "./tasks.ts";

export interface Revision extends Reading {
	/** Whether the plan's other steps stay. */
	readonly isMerged: boolean;
}

/** A step that is nothing but this stands in for one that the model does not spell out again. */
const PLACEHOLDER = /^(?:steps )?[\d ]*(?:unchanged|same|(?:same )?as (?:before|above)|no changes?|)$/;

/** A reply beside the plan that it revises. */
interface Change {
	readonly plan: string;
	readonly old: readonly Step[];
	/** The reply's steps, with the numbers that they have in the plan, and those of them that the plan has word for word. */
	readonly given: readonly Step[];
	readonly twins: readonly Step[];
	/** The plan's numbers that the rest of the reply mentions. */
	readonly named: readonly string[];
	readonly reply: string;
	readonly whole: Revision;
	/** A reading in which the plan's other steps stay, with the rest of the reply below them. */
	readonly merged: (title: string, text: string) => Revision;
}

/** The plan after a reply, which may be the whole new plan or only the steps that change. */
export function revise(plan: string, source: string): Readings<Revision> {
	const old = readChecklist(plan);
	// A sentence right under a step would count as part of it.
	const reply = source.replace(/\[ \] .*\n(?=\p{Lu})/gu, "$&\n");
	const steps = topLevel(readChecklist(reply)).map((step) => inPlan(step, old));
	const spelled = steps.filter(({ text }) => !PLACEHOLDER.test(normalise(text)));
	const numbered = spelled.filter(({ numberedBy }) => numberedBy !== "position");
	const given = numbered.length > 0 ? withoutOldWording(numbered, old) : spelled;
	const said = linesOf(reply).flatMap((line, at) => {
		const step = given.find(({ start, end }) => at >= start && at < end);
		return step ? (at === step.start ? "…" : []) : line;
	});
	const change: Change = {
		plan,
		old,
		given,
		twins: given.filter((step) => old.some(({ text }) => normalise(text) === normalise(step.text))),
		named: [...new Set(numbersIn(said.join("\n")))].filter((it) => old.some(({ number }) => number === it)),
		reply,
		whole: { title: "Only the reply", text: withEarlierTicks(source, old), isMerged: false },
		merged: (title, text) => ({ title, text: text === plan ? plan : withRemarks(text, said), isMerged: true }),
	};
	const { all, isSure } =
		numbered.length === 0 && given.length > 0 ? byPlace(change) : byNumber(change, spelled.length < steps.length);
	// A merge has no place for a step without a number, and only quotes it.
	if (isSure && !(numbered.length < spelled.length && all[0].isMerged)) return { all, isSure };
	// The boxes may also be options, or checks to make first.
	return { all: [...all, asItWas(plan)], isSure: false };
}

export function asItWas(plan: string): Revision {
	return { title: "The plan as it was", text: plan, isMerged: true };
}

function byNumber({ plan, old, given, twins, reply, whole, merged }: Change, hasGaps: boolean): Readings<Revision> {
	const outer = topLevel(old);
	if (outer.every(({ number }) => given.some((step) => step.number === number))) return { all: [whole], isSure: true };
	const isUnique = (some: readonly Step[]): boolean => new Set(some.map(({ number }) => number)).size === some.length;
	const isAlike = given.every(({ number = "" }) => isId(number) === isId(outer[0]?.number ?? ""));
	const isSectioned = ({ task, written }: Step): boolean => task !== undefined && task.title !== written;
	const isUnplaced = outer.every(isSectioned) && given.some(({ number }) => !number?.includes("."));
	if (!isUnique(outer) || !isUnique(given) || !isAlike || isUnplaced) {
		const added = merged("Added to the plan", appended(plan, given, reply));
		return given.length >= outer.length
			? { all: [whole, added], isSure: true }
			: { all: [added, whole], isSure: false };
	}

	const put = (how: "replace" | "insert"): string =>
		given.reduce((text, step) => mergeStep(text, step, reply, how), plan);
	const replaced = merged("Merged into the plan", withoutMovedUp(put("replace"), given));
	if (hasGaps) return { all: [replaced, whole], isSure: true };

	// A model that repeats most steps, or renumbers them, has left the others out on purpose, unless it stops short.
	const isFromStart = given[0]?.number === outer[0]?.number;
	const hasMoved = twins.some((step) => !old.some(({ number, text }) => number === step.number && text === step.text));
	const repeatsMost = twins.length * 2 >= outer.length;
	const onlyRepeats = repeatsMost && twins.length === given.length && twins.length > 1 && !hasMoved;
	if (isFromStart ? hasMoved || repeatsMost : onlyRepeats)
		return { all: [whole, replaced], isSure: isFromStart && given.at(-1)?.text === outer.at(-1)?.text };

	const canInsert = given.length === 1 && countsFromOne(old) && outer.some(({ number }) => number === given[0]?.number);
	const inserted = canInsert ? [merged("Inserted, and the old step stays", renumbered(put("insert"), old))] : [];
	// Only a list that counts up from the start, without a gap, can be a shorter plan.
	const mayBeWhole =
		given.every(({ number }, at) => number === outer[at]?.number) || (isFromStart && given.length >= outer.length);
	return { all: [replaced, ...inserted, whole], isSure: !mayBeWhole };
}

/** Steps without numbers could go anywhere. A step that the reply mentions is the likeliest place. */
function byPlace({ plan, old, given, twins, named, reply, whole, merged }: Change): Readings<Revision> {
	const outer = topLevel(old);
	if (twins.length * 2 >= outer.length) return { all: [whole], isSure: true };
	const about = named.length === 1 ? outer.find(({ number }) => number === named[0]) : undefined;
	const [only, second] = given;
	const inPlaceOf = (step: Step | undefined): Revision[] =>
		only && !second && step
			? [merged(`In place of step ${step.number}`, mergeStep(plan, { ...only, number: step.number }, reply, "replace"))]
			: [];
	const fresh = given.filter((step) => !twins.includes(step) || step.end > step.start + 1);
	const added = merged("Added to the plan", appended(plan, fresh, reply));
	if (!about) return { all: second ? [whole, added] : [added, ...inPlaceOf(outer.at(-1)), whole], isSure: false };
	const nested = merged(`Nested in step ${about.number}`, nestedIn(plan, about, reply, given));
	const [first = nested, ...others] = [...inPlaceOf(about), nested];
	return { all: [first, ...others, added, whole], isSure: false };
}

/** The plan with these steps after its last. In a plan that counts from 1, those without a number get the next. */
function appended(plan: string, steps: readonly Step[], reply: string): string {
	const old = readChecklist(plan);
	const outer = topLevel(old);
	const isCounted = countsFromOne(old) && outer.at(-1)?.numberedBy !== "position";
	const marks = /^#+ /.exec(
		linesOf(plan).findLast((line, at) => /^#+ /.test(line) && at < (old.at(-1)?.start ?? 0)) ?? "",
	);
	const blocks = steps.flatMap(({ start, end, numberedBy, section }, at) => {
		// Without its title, a new task would be more of the last.
		const title =
			old.at(-1)?.task && section && section !== steps[at - 1]?.section
				? ["", `${marks?.[0] ?? "### "}${section}`]
				: [];
		const [first = "", ...below] = linesOf(reply).slice(start, end);
		const number = isCounted && numberedBy === "position" ? `${outer.length + at + 1}. ` : "";
		return [...title, first.replace(/\[.\] /, `$&${number}`), ...below];
	});
	return linesOf(plan)
		.toSpliced(outer.at(-1)?.end ?? 0, 0, ...blocks)
		.join("\n");
}

/** A step of the reply, with the number that it has in the plan. */
function inPlan(step: Step, old: readonly Step[]): Step {
	const task = step.numberedBy !== "position" && taskOf(step, old);
	const own = readLabel(step.written)?.number ?? step.number?.split(".").at(-1);
	if (task && !own?.includes(".")) return { ...step, number: `${task.number}.${own}` };
	const twin = step.numberedBy === "position" && old.find((other) => hasLabelOf(other, step.written));
	return twin ? { ...step, number: twin.number, numberedBy: "text" } : step;
}

/** What the reply says around its steps is approved with them. In a quotation, none of it is a step. */
function withRemarks(plan: string, said: readonly string[]): string {
	if (said.every((line) => /^\s*…?$/.test(line))) return plan;
	const lines = said
		.join("\n")
		.trim()
		.replace(/\n{3,}/g, "\n\n")
		.split("\n");
	return `${plan.trimEnd()}\n\n${lines.map((line) => `> ${line}`.trimEnd()).join("\n")}`;
}

/** A model that gives the whole plan again often clears every box, though the work is done. */
function withEarlierTicks(reply: string, old: readonly Step[]): string {
	const steps = readChecklist(reply);
	const finished = stepKeys(old).filter((_key, index) => old[index]?.isTicked);
	const done = stepKeys(steps).flatMap((key, index) => (finished.includes(key) ? index : []));
	const saysItself = steps.some(({ isTicked }) => isTicked) || done.length === steps.length;
	return saysItself ? reply : withProgress(reply, new Set(done));
}

/** A reply may show a step as it was, and then as it is to be. */
function withoutOldWording(given: readonly Step[], old: readonly Step[]): Step[] {
	return given.filter(
		({ number, text }, at) =>
			given.findLastIndex((step) => step.number === number) === at ||
			!old.some((step) => step.number === number && text.startsWith(step.text)),
	);
}

/** When the last steps have moved up, the plan's old end would repeat them. */
function withoutMovedUp(merged: string, given: readonly Step[]): string {
	const steps = readChecklist(merged);
	const last = topLevel(steps).at(-1);
	const isLeft = last && given.at(-1)?.text === last.text && given.length > 1 && given.at(-1)?.number !== last.number;
	return isLeft ? dropStep(merged, steps.indexOf(last)) : merged;
}

function nestedIn(plan: string, outer: Step, reply: string, steps: readonly Step[]): string {
	const lines = linesOf(plan);
	const margin = " ".repeat(/^\s*[^\s#]+\s+/.exec(lines[outer.start] ?? "")?.[0].length ?? 0);
	const nested = steps.flatMap(({ start, end }) => linesOf(reply).slice(start, end));
	return lines.toSpliced(outer.end, 0, ...nested.map((line) => line && margin + line)).join("\n");
}

/** Puts a step of the reply in place of the one with its number, or inserts it after the last with a lower number. */
function mergeStep(plan: string, step: Step, reply: string, how: "replace" | "insert"): string {
	const steps = readChecklist(plan);
	const lines = linesOf(plan);
	const same = how === "insert" ? undefined : steps.find(({ number }) => number === step.number);
	const isEarlier = ({ number = "" }: Step): boolean =>
		compareNumbers(number.replace(/^\D+/, ""), step.number?.replace(/^\D+/, "") ?? "") < 0;
	const earlier = topLevel(steps).findLast(isEarlier);
	const neighbour = same ?? earlier ?? steps[0];
	if (!neighbour) return plan;

	const block = linesOf(reply).slice(step.start, step.end);
	const model = lines[neighbour.start] ?? "";
	if (step.numberedBy === "position" && neighbour.numberedBy !== "position")
		block[0] = block[0]?.replace(/\S+\s+(\[.\]) /, `- $1 ${step.number}. `) ?? "";
	// Among headings a step is a heading, and the section under the one that it replaces stays.
	const [marks] = /^#+ /.exec(model) ?? [];
	if (marks)
		block[0] =
			block[0]?.replace(/^\s*(?:[-*+#]+|(\d+[.)]))\s+(\[.\] )/, (_all, n, box) => marks + box + (n ? `${n} ` : "")) ??
			"";
	const shifted = block.map(
		(line) => line && " ".repeat(indentOf(model)) + line.slice(Math.min(indentOf(line), indentOf(block[0]))),
	);
	if (!same) return lines.toSpliced(earlier?.end ?? neighbour.start, 0, ...shifted).join("\n");

	const isRepeated = block.length === 1 && same.text === step.text;
	// The steps nested in it stay, unless the reply gives new ones.
	const child = readChecklist(shifted.join("\n").trimStart()).length > 1 ? undefined : steps[steps.indexOf(same) + 1];
	const end = marks && block.length === 1 ? same.start + 1 : Math.min(same.end, child?.start ?? same.end);
	return isRepeated ? plan : lines.toSpliced(same.start, end - same.start, ...shifted).join("\n");
}
