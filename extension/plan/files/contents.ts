// The plan in a file, and the way back from its steps to the file's own lines.
import type { Plan } from "../model/plan.ts";
import { checkbox, mapProse } from "../parse/checkboxes.ts";
import { linesOf, linesWithEndings, readChecklist, type Step, withProgress } from "../parse/checklist.ts";
import { type Readings, readingsOf, withBoxes } from "../parse/readings.ts";
import { FRONT } from "../parse/runs.ts";
import { printable } from "../ui/visible.ts";
import { type FileText, lineEnding } from "./file-text.ts";
import { todosIn, withStatus } from "./todos.ts";

/** A box as people type it, which Markdown may not take for one. */
const LOOSE_BOX = /^(\s*)([-*+•–]|\d+[.)])?(\s*)(\[ *[xX✓✔~/!>?-]? *\]|[☐☑☒])(?=\\?\*?\s(?! *=))/;
const TICK = /[x✓✔☑☒]/i;

/** The ways to read a file as a plan. */
export function plansIn(file: FileText): Readings | undefined {
	const todos = withTodos(file);
	if (todos) return { all: [{ title: "To-dos", text: todos.trim() }], isSure: true };
	return readingsOf(
		asMarkdown(file.body)
			.replace(/^\s*\n/, "")
			.trimEnd(),
		"file",
	);
}

/** A file that a plan was read from or written to, with that plan's steps. The user may have edited it since. */
export class Contents {
	readonly steps: readonly Step[];
	readonly isFrontMatter: boolean;
	private readonly file: FileText;
	/** The lines of the body, with a box for each step. */
	private readonly text: string;

	constructor(file: FileText, plan: Pick<Plan, "text" | "steps">) {
		const todos = withTodos(file) ?? "";
		this.file = file;
		this.isFrontMatter = readChecklist(todos).some(({ text }) => plan.steps.some((step) => step.text === text));
		this.text = this.isFrontMatter ? todos : withStepsOf(plan, asMarkdown(file.body));
		this.steps = readChecklist(this.text);
	}

	/** The file with just these steps ticked. A step that has no box has one only while it is ticked. */
	withTicks(done: ReadonlySet<number>): FileText {
		const changed = [...this.steps.entries()].filter(([index, { isTicked }]) => isTicked !== done.has(index));
		if (this.isFrontMatter)
			return changed.reduce((file, [index]) => withStatus(file, index, done.has(index)), this.file);
		const lines = linesWithEndings(this.file.body);
		const boxIn = (line = ""): string | undefined =>
			LOOSE_BOX.exec(line)?.[4] ?? /^[^[]{0,40}(?<=[\s*_])(\[[ xX]\])\*?\s/.exec(line)?.[1];
		const tick = this.file.body.includes("[X]") && !this.file.body.includes("[x]") ? "[X]" : "[x]";
		const kindOf = (line = ""): string | undefined => FRONT.exec(line)?.[0].replace(/\d+/, "1");
		const plainKinds = new Set(this.steps.flatMap(({ start }) => (boxIn(lines[start]) ? [] : kindOf(lines[start]))));
		for (const [index, { start }] of changed) {
			const line = lines[start] ?? "";
			const box = boxIn(line);
			const mark = box?.length === 1 ? checkbox(done.has(index)) : done.has(index) ? tick : "[ ]";
			if (!box) lines[start] = line.replace(FRONT, `$&${mark} `);
			else
				lines[start] =
					done.has(index) || !plainKinds.has(kindOf(line)) ? line.replace(box, mark) : line.replace(`${box} `, "");
		}
		return { ...this.file, body: lines.join("") };
	}

	/** The file with another plan as its body. A line that stays is written as it was, with the tick that it had. */
	withText(text: string): FileText {
		const cleared = (markdown: string): string[] => linesOf(withProgress(markdown, new Set()));
		const sources = linesOf(this.file.body);
		const unused: (string | undefined)[] = cleared(this.text);
		const lines = cleared(text).map((line) => {
			const at = unused.indexOf(line);
			if (at >= 0) unused[at] = undefined;
			return sources[at] ?? line;
		});
		return { ...this.file, body: lines.join(lineEnding(this.file)) };
	}
}

/** The body, followed by the todos of the front matter as its only steps. */
function withTodos({ head, body }: FileText): string | undefined {
	const todos = todosIn(head).map(
		({ content, isDone }) => `- [${isDone ? "x" : " "}] ${printable(content).replace(/\s+/g, " ").trim() || "…"}`,
	);
	return todos.length > 0
		? `${withBoxes(asMarkdown(body), []).trimEnd()}\n\n## To-dos\n\n${todos.join("\n")}`
		: undefined;
}

/** A line is a step if the plan has it as one, or if it has a box and the plan does not have it at all. */
function withStepsOf(plan: Pick<Plan, "text" | "steps">, markdown: string): string {
	const wordsIn = (line: string): string =>
		line
			.replace(/\[.\] |[☐☑] /, "")
			.replace(/^\s*(?:(?:[-*+]|#+)\s+)?/, "")
			.trimEnd();
	const stepLines = new Set(plan.steps.map(({ start }) => start));
	const roles = new Map<string, boolean[]>();
	for (const [at, line] of linesOf(plan.text).entries())
		if (line) roles.set(wordsIn(line), [...(roles.get(wordsIn(line)) ?? []), stepLines.has(at)]);
	const lines = linesOf(markdown);
	const isStep = lines.map((line) => roles.get(wordsIn(line))?.shift());

	const boxes = readChecklist(markdown);
	const own = boxes.filter(({ start }) => isStep[start] !== false).map(({ start }) => start);
	// Beside open boxes, a plain bullet is no step until it is written as one.
	const needsBox = boxes.some(({ start, isTicked }) => isStep[start] && !isTicked);
	const plain = lines.flatMap((line, at) => (isStep[at] && !(needsBox && /^\s*[-*+] /.test(line)) ? at : []));
	return withBoxes(markdown, [...own, ...plain], boxes);
}

/** A body as Markdown must have it to show what its author meant, line for line. */
function asMarkdown(body: string): string {
	const lines = linesOf(body).map((line) => printable(line).replace(/\s/g, " "));
	return mapProse(withNestedFences(lines).join("\n"), (line) =>
		line.replace(LOOSE_BOX, (all, indent: string, marker: string | undefined, gap: string, box: string) => {
			if (!marker && indent.length > 3) return all;
			return `${indent}${marker?.replace(/[•–]/, "-") ?? "-"}${gap || " "}[${TICK.test(box) ? "x" : " "}]`;
		}),
	);
}

/**
 * Models put a code block in a sample of Markdown without a longer fence around it. Read strictly, all that follows is
 * inside out, with steps taken for code. So the outer fence is made longer.
 */
function withNestedFences(lines: readonly string[]): readonly string[] {
	const result = [...lines];
	let open: { readonly at: number; readonly fence: string } | undefined;
	let [depth, isNested] = [0, false];
	for (const [at, line] of lines.entries()) {
		const [, fence, language = ""] = /^\s*(`{3,})([^`]*)$/.exec(line.trimEnd()) ?? [];
		if (!fence || fence.length < (open?.fence.length ?? 0)) continue;
		open ??= { at, fence };
		// An inner block is known by its language.
		depth += depth === 0 || language ? 1 : -1;
		isNested ||= depth > 1;
		if (depth > 0) continue;
		if (isNested) for (const edge of [open.at, at]) result[edge] = lines[edge]?.replace("`", "``") ?? "";
		[open, isNested] = [undefined, false];
	}
	// A fence that nothing closes would hide the rest of the file.
	if (open) result[open.at] = "";
	return result;
}
