import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { type Stored, stored } from "../../pi/log.ts";
import { readChecklist, type Step, tickedIn, withProgress } from "../parse/checklist.ts";
import { applyTicks } from "./progress.ts";

/** The version of a `plan` entry. Version 1 has only `status`, `text` and `edited`. */
export const PLAN_VERSION = 2;

/** What is stored in a `plan` entry. The model's ticks are not: they are read from its messages that follow. */
export interface PlanEntry {
	readonly status: "draft" | "approved";
	readonly text: string;
	/** The text is the user's, so the model has yet to see it. */
	readonly edited?: true;
	/** It is a version of the plan before it, and keeps that one's files and comments. */
	readonly follows?: true;
	/** What the user said when approving it. */
	readonly note?: string | undefined;
	/** The text if the model's reply was meant another way: as the whole plan, a part of it, or an insertion. */
	readonly alternative?: string | undefined;
}

/** What is stored in a `plan-file` entry: a file that the plan was read from or written to. */
export interface PlanFile {
	readonly path: string;
	/** Of its bytes, when they last held nothing but the plan. Any other hash means that the user has edited it. */
	readonly hash: string;
	/** A hash of the plan's words at that time, and the steps that have been ticked in the file. */
	readonly version: string;
	readonly done: readonly number[];
	/** The plan came from it. */
	readonly loaded?: true;
}

export interface Plan extends Omit<PlanEntry, "edited" | "follows"> {
	readonly steps: readonly Step[];
	/** The indexes of the finished steps. */
	readonly done: ReadonlySet<number>;
	/** The steps of the version before this draft. */
	readonly previous: readonly Step[] | undefined;
	readonly files: readonly PlanFile[];
	/** The user's unsent comments, by the key of their step. */
	readonly comments: ReadonlyMap<string, string>;
	readonly isEdited: boolean;
	/** The model has not seen this text: the user edited it, or a compaction summarised it. */
	readonly isUnseen: boolean;
	/** It is finished, and the user has gone on to something else. */
	readonly isPast: boolean;
}

export function textOf(message: {
	readonly content: readonly { readonly type: string; readonly text?: string }[];
}): string {
	return message.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");
}

export function hasOpenSteps(text: string): boolean {
	return readChecklist(text).some((step) => !step.isTicked);
}

export function isFinished(plan: Plan): boolean {
	return plan.done.size === plan.steps.length;
}

export function openSteps({ steps, done }: Plan): Step[] {
	return steps.filter((_step, index) => !done.has(index));
}

export function currentText({ text, done }: Plan): string {
	return done.size === 0 ? text : withProgress(text, done);
}

/** Names each step by its words, so that a comment or a tick stays with it when it moves. */
export function stepKeys(steps: readonly Step[]): string[] {
	const seen = new Map<string, number>();
	return steps.map(({ text }) => {
		const nth = (seen.get(text) ?? 0) + 1;
		seen.set(text, nth);
		return nth === 1 ? text : `${text} (${nth})`;
	});
}

/** The plan after one more entry of the branch. */
export function followPlan(plan: Plan | undefined, entry: SessionEntry): Plan | undefined {
	const data = stored(entry, "plan");
	if (data) return readPlan(data, data.follows === true ? plan : undefined);
	if (!plan) return undefined;

	const file = stored(entry, "plan-file");
	if (file && isPlanFile(file))
		return { ...plan, files: [...plan.files.filter(({ path }) => path !== file.path), file] };
	const comments = stored(entry, "plan-comments")?.comments;
	if (Array.isArray(comments)) return { ...plan, comments: new Map(comments.filter(isComment)) };

	if (plan.isPast) return plan;
	if (entry.type === "compaction") return { ...plan, isUnseen: true };
	if (stored(entry, "plan-reminder")) return { ...plan, isUnseen: false };
	if (entry.type !== "message" || plan.status !== "approved") return plan;
	if (entry.message.role === "user" && isFinished(plan)) return { ...plan, isPast: true };
	if (entry.message.role !== "assistant") return plan;
	const done = applyTicks(plan.steps, plan.done, readChecklist(textOf(entry.message)));
	return done === plan.done ? plan : { ...plan, done };
}

function readPlan({ text, status, edited, note, alternative }: Stored, before: Plan | undefined): Plan | undefined {
	if (typeof text !== "string") return undefined;
	const steps = readChecklist(text);
	const isEdited = edited === true;
	// A row of the user's edits is one new version.
	const previous = isEdited && before?.isEdited ? (before.previous ?? before.steps) : before?.steps;
	return {
		text,
		status: status === "approved" ? "approved" : "draft",
		note: typeof note === "string" ? note : undefined,
		alternative: typeof alternative === "string" ? alternative : undefined,
		steps,
		done: tickedIn(steps),
		previous: status === "approved" ? undefined : previous,
		files: before?.files ?? [],
		comments: before?.comments ?? new Map(),
		isEdited,
		isUnseen: isEdited,
		isPast: false,
	};
}

function isPlanFile(data: Stored): data is Stored & PlanFile {
	return [data.path, data.hash, data.version].every((field) => typeof field === "string") && Array.isArray(data.done);
}

function isComment(pair: unknown): pair is [string, string] {
	return Array.isArray(pair) && typeof pair[0] === "string" && typeof pair[1] === "string";
}
