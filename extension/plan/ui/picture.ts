// A plan and its progress as lines of text, for the widget and for notifications.
import type { Theme } from "@earendil-works/pi-coding-agent";
import { visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { oneLine } from "../../../lib/text.ts";
import { compare } from "../model/comparison.ts";
import { currentText, openSteps, type Plan, stepKeys } from "../model/plan.ts";
import { checkbox, mapProse, withCheckboxes } from "../parse/checkboxes.ts";
import { linesOf, type Step, stepLabel, underTasks } from "../parse/checklist.ts";
import { printable } from "./visible.ts";

const WIDGET_STEPS = 4;
const MAX_NAMED_STEPS = 5;
const HANGING = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:[☐☑] )?/;

/** A step's "(tried)" is no check of ours, and is drawn with whose word it is. */
export function drawn(text: string): string {
	return printable(text).replace(/\(tried\)/gi, "(the model says it tried this)");
}

export function progress({ steps, done, status }: Plan): string {
	return `Plan ${done.size}/${steps.length}${status === "draft" ? " · not approved" : ""}`;
}

/** The progress, and which steps are open. */
export function progressText(plan: Plan): string {
	// One line each, or the list would push its own heading off a narrow screen.
	const width = Math.min(process.stdout.columns || 80, 80) - 6;
	const fitted = (text: string): string => oneLine(drawn(text), width);
	const open = openSteps(plan);
	if (open.length === 0) return `${progress(plan)}. Every step is done.`;
	const more = open.length > MAX_NAMED_STEPS ? [`and ${open.length - MAX_NAMED_STEPS} more`] : [];
	const named = underTasks(
		open.slice(0, MAX_NAMED_STEPS),
		(step) => `${checkbox(false)} ${fitted(stepLabel(step))}`,
		fitted,
	);
	return [`${progress(plan)}. Still open:`, ...named, ...more].join("\n");
}

/** The progress, and the few steps around the first open one. */
export function widgetLines(plan: Plan, theme?: Theme): string[] {
	const { steps, done } = plan;
	const paint = (colour: "accent" | "dim" | "text", text: string): string => theme?.fg(colour, text) ?? text;
	const next = steps.findIndex((_step, index) => !done.has(index));
	const from = Math.max(0, Math.min(next < 0 ? steps.length : next - 1, steps.length - WIDGET_STEPS));
	const rest = steps.length - from - WIDGET_STEPS;
	const line = (step: Step): string => {
		const isDone = done.has(steps.indexOf(step));
		return paint(isDone ? "dim" : "text", `${checkbox(isDone)} ${drawn(stepLabel(step))}`);
	};
	return [
		paint("accent", `📋 ${progress(plan)}`) + (rest > 0 ? paint("dim", ` · ${rest} more`) : ""),
		...underTasks(steps.slice(from, from + WIDGET_STEPS), line, (title) => paint("dim", drawn(title))),
	];
}

/**
 * The whole plan, wrapped, and the row at which each step starts. It is drawn line for line from its source, and not by
 * Pi's Markdown renderer, which leaves things out.
 */
export function planRows(plan: Plan, width: number, theme: Theme): { rows: string[]; stepRows: number[] } {
	const { steps, comments, previous, note } = plan;
	const source = withCheckboxes(linesOf(currentText(plan)).map(drawn).join("\n"));
	const painted = mapProse(source, (line) => paintLine(line, theme)).split("\n");
	const comparison = previous && compare(previous, steps);
	const starts = new Map(steps.map(({ start }, index) => [start, index]));
	const keys = stepKeys(steps);
	const rows: string[] = [];
	const stepRows: number[] = [];
	const add = (text: string, front = ""): void => {
		const indent = " ".repeat(visibleWidth(front));
		const wrapped = wrapTextWithAnsi(text, Math.max(1, width - indent.length));
		rows.push(...wrapped.map((row, at) => (at === 0 ? front : indent) + row));
	};

	for (const [at, line] of painted.entries()) {
		const [hanging = ""] = HANGING.exec(line) ?? [];
		const front = hanging.length < width / 2 ? hanging : "";
		const index = starts.get(at) ?? -1;
		const difference = comparison?.differences[index];
		if (index >= 0) stepRows.push(rows.length);
		add(line.slice(front.length) + (difference ? theme.fg("toolDiffAdded", ` (${difference})`) : ""), front);
		const comment = index >= 0 && comments.get(keys[index] ?? "");
		if (comment) add(theme.fg("warning", printable(comment)), `${" ".repeat(front.length)}💬 `);
	}
	for (const step of comparison?.removed ?? []) add(theme.fg("toolDiffRemoved", `(removed) ${printable(step.text)}`));
	if (note) add(theme.fg("warning", `\nYour note: ${printable(note)}`));
	return { rows, stepRows };
}

function paintLine(line: string, theme: Theme): string {
	if (/^#+ /.test(line)) return theme.fg("mdHeading", theme.bold(line));
	return line.replace(/`([^`]+)`|\*\*(?=\S)([^*`]+)\*\*/g, (_match, code?: string, bold = "") =>
		code ? theme.fg("mdCode", code) : theme.bold(bold),
	);
}
