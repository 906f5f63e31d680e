// The questions with options that a reply ends on. They are told by their form, not by their words.
import { linesOf, readChecklist } from "./checklist.ts";
import { wordsOf } from "./items.ts";
import { readLabel } from "./numbers.ts";
import { indentOf, type Line, proseLines } from "./prose.ts";

export interface Question {
	readonly text: string;
	readonly options: readonly string[];
	/** Its options are unnumbered boxes, which could also be steps. */
	readonly hasBoxes: boolean;
	/** The line that asks, if the question is plain to see. Only then does it leave the plan. */
	readonly line: number | undefined;
	/** The first line of its options, and the line after their last. */
	readonly start: number;
	readonly end: number;
}

/** Options that stand together. */
interface Group {
	/** The two lines above them, nearest first. */
	readonly above: readonly Line[];
	readonly options: Line[];
	last: Line;
	after?: Line | undefined;
}

const BULLET = /^\s*(?:#+|[-*+]|\d+[.)])\s+/;
const BOX = /^(\s*(?:[-*+]|\d+[.)])\s+)\[[ xX]\]\s+/;
const LETTER = /^(?:option\s+\w\b[.):]?|[(（]?[a-zа-яα-ω][)）]|[a-z]\.(?=\s))\s*/i;
/** The form that extension/mode/roles.ts asks for. */
const AS_TAUGHT = /^\s*- \([a-z]\) /;
const ENDS_ASKING = /(?:[?？؟]|か。)(?:\s*[(（][^()]*[)）])?$/;
/** The sentences in front of a line's last. An abbreviation such as "e.g." ends none. */
const STATEMENTS = /^.*(?<!\s\p{L}\.\p{L})(?:[.!?][*_)"”]*(?=\s)|[。！？](?=[^*_]))/u;
/** More lines than this after the last option, and the reply has gone on to something else. */
const MAX_CLOSING_LINES = 4;

/** The questions that a reply ends on. */
export function openQuestions(reply: string): Question[] {
	const lines = proseLines(reply);
	const questions = groupsOf(lines).flatMap((group) => questionOf(group) ?? []);
	const isOption = (line: number): boolean => questions.some(({ start, end }) => line >= start && line < end);
	// What stands before a step is that step's context, such as the causes under "Why is it slow?".
	const lastStep = readChecklist(reply).findLast(({ start }) => !isOption(start))?.start ?? -1;
	const closing = lines.filter(({ index }) => index >= (questions.at(-1)?.end ?? 0));
	return closing.length > MAX_CLOSING_LINES ? [] : questions.filter(({ start }) => start > lastStep);
}

/**
 * A reply without the questions that it ends on. Other text stays, and loses only boxes that are no steps: those that each
 * hold a question, and the options of a question that is not plain to see, or that stands before a numbered plan.
 */
export function withoutQuestions(reply: string, questions: readonly Question[] = openQuestions(reply)): string {
	const lines: (string | undefined)[] = linesOf(reply);
	const lastNumbered = readChecklist(reply).findLast(({ numberedBy }) => numberedBy !== "position")?.start ?? -1;
	for (const group of groupsOf(proseLines(reply))) {
		const areQuestions = group.options.every((line) => ENDS_ASKING.test(words(line)) && !isNumbered(line));
		if (areQuestions || (group.last.index < lastNumbered && questionOf(group)?.line !== undefined))
			for (const { text, index } of group.options) lines[index] = text.replace(BOX, "$1");
	}
	for (const { line, start, end } of questions) {
		for (let at = start; at < end; at++) lines[at] = line === undefined ? lines[at]?.replace(BOX, "$1") : undefined;
		if (line === undefined) continue;
		const [statements] = STATEMENTS.exec(lines[line]?.trimEnd() ?? "") ?? [];
		// A question's own number is no sentence.
		lines[line] = /\p{L}{2}/u.test(statements ?? "") ? statements : undefined;
	}
	return lines.filter((line) => line !== undefined).join("\n");
}

function words(line: Line | undefined): string {
	return wordsOf(line?.text.replace(BOX.test(line.text) ? BOX : BULLET, "") ?? "");
}

function isNumbered(line: Line): boolean {
	return /^\s*\d/.test(line.text) || (readLabel(words(line)) !== undefined && !LETTER.test(words(line)));
}

function groupsOf(lines: readonly Line[]): Group[] {
	const groups: Group[] = [];
	let open: Group | undefined;
	for (const [at, line] of lines.entries()) {
		const depth = indentOf(line.text) - indentOf(open?.options[0]?.text);
		const isOption = BOX.test(line.text) || LETTER.test(words(line));
		const isAlike = BOX.test(line.text) === BOX.test(open?.options[0]?.text ?? "");
		if (open && (depth > 0 || (depth === 0 && isOption && isAlike))) {
			if (depth === 0) open.options.push(line);
			open.last = line;
			continue;
		}
		if (open) open.after = line;
		open = isOption
			? { above: lines.slice(Math.max(0, at - 2), at).reverse(), options: [line], last: line }
			: undefined;
		if (open) groups.push(open);
	}
	return groups;
}

function questionOf({ above: [before, earlier], options, last, after }: Group): Question | undefined {
	const [first, second] = options;
	// Numbered boxes are always a plan.
	if (!first || !second || options.some((line) => BOX.test(line.text) && isNumbered(line))) return undefined;
	const hasBoxes = !options.every((line) => LETTER.test(words(line)));
	const isTaught = options.every(({ text }) => AS_TAUGHT.test(text));
	const asks = (line: Line | undefined): boolean => ENDS_ASKING.test(words(line));
	// A remark may follow the question, on its line or the next. One such as "No, for two reasons:" answers it.
	const mayRemark = isTaught || hasBoxes || !/[:：]$/.test(words(before));
	const asking = [
		(asks(before) || (mayRemark && /[?？؟]/.test(words(before)))) && before,
		asks(earlier) && !/^#/.test(before?.text ?? "") && earlier,
		!hasBoxes && asks(after) && after,
		isTaught && !after && before,
	].find(Boolean);
	// Nobody is asked to choose a reason.
	if (!asking || BOX.test(asking.text) || /^why\b/i.test(words(asking))) return undefined;
	// A heading is the title of its boxes, and text that goes on from a list in another form shows that it was an answer.
	const isOffered = hasBoxes ? !/^#/.test(asking.text) : isTaught || !after || asks(after);
	// A remark in brackets after the question may be a warning.
	const isPlain = asking === before && asks(before) && !/[)）]$/.test(words(before)) && isOffered;
	return {
		text: words(asking),
		options: options.map((option) => words(option).replace(LETTER, "")),
		hasBoxes,
		line: isPlain ? asking.index : undefined,
		start: first.index,
		end: last.index + 1,
	};
}
