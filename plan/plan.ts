import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { stored } from "../mode/log.ts";
import { readChecklist, type Step, stepLabel, withProgress } from "./checklist.ts";
import { applyTicks } from "./progress.ts";

export interface Plan {
	readonly text: string;
	readonly status: "draft" | "approved";
	readonly steps: readonly Step[];
	/** The indexes of the finished steps. */
	readonly done: ReadonlySet<number>;
	/** The model has not seen this text: the user edited it, or a compaction summarised it. */
	readonly isUnseen: boolean;
	/** It is finished, and the user has gone on to something else. */
	readonly isPast: boolean;
}

/** What is stored in a `plan` entry. Progress is not: it is read from the model's messages that follow. */
export type PlanEntry =
	{ readonly status: Plan["status"]; readonly text: string; readonly edited?: true } | { readonly status: "cleared" };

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

export function currentText({ text, done }: Plan): string {
	return done.size === 0 ? text : withProgress(text, done);
}

/** The plan after one more entry of the branch. */
export function followPlan(plan: Plan | undefined, entry: SessionEntry): Plan | undefined {
	const data = stored(entry, "plan");
	if (data) {
		if (typeof data.text !== "string") return undefined;
		const steps = readChecklist(data.text);
		const status = data.status === "approved" ? "approved" : "draft";
		return {
			text: data.text,
			status,
			steps,
			done: applyTicks(steps, new Set(), steps),
			isUnseen: data.edited === true,
			isPast: false,
		};
	}
	if (!plan || plan.isPast) return plan;
	if (entry.type === "compaction") return { ...plan, isUnseen: true };
	if (stored(entry, "plan-reminder")) return { ...plan, isUnseen: false };
	if (entry.type !== "message" || plan.status !== "approved") return plan;
	if (entry.message.role === "user" && isFinished(plan)) return { ...plan, isPast: true };
	if (entry.message.role !== "assistant") return plan;
	const done = applyTicks(plan.steps, plan.done, readChecklist(textOf(entry.message)));
	return done === plan.done ? plan : { ...plan, done };
}

const TICKING =
	"As you finish each step, repeat it with its number and a ticked box, as in `- [x] 1. …`, outside any code block.";

export function approvalPrompt(text: string): string {
	return `I approve this plan. Carry it out. ${TICKING}\n\n${text}`;
}

export function reminderText(plan: Plan): string {
	if (plan.status === "draft")
		return `[CURRENT PLAN]\nThis is the plan as it stands. The user has not approved it.\n\n${plan.text}`;
	const open = plan.steps.filter((_step, index) => !plan.done.has(index));
	const list = open.map((step) => stepLabel(step).replace(/^ */, "$&- [ ] ")).join("\n");
	return `[PLAN IN PROGRESS]\nThese steps of the approved plan remain. ${TICKING}\n\n${list}`;
}
