import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { getCapabilities } from "@earendil-works/pi-tui";
import { count, oneLine } from "../../../lib/text.ts";
import { stored } from "../../pi/log.ts";
import { notify } from "../../ui/notify.ts";
import { compare, summary } from "../model/comparison.ts";
import { currentText, hasOpenSteps, isFinished, type Plan, textOf } from "../model/plan.ts";
import { asItWas, type Revision, revise } from "../model/revision.ts";
import type { PlanStore } from "../model/store.ts";
import { visible } from "../ui/visible.ts";
import { readChecklist } from "./checklist.ts";
import { numbersIn } from "./numbers.ts";
import { openQuestions, withoutQuestions } from "./questions.ts";
import { withQuotedSteps } from "./quoted.ts";
import { isUnderQuestion, type Reading, type Readings, readingsOf } from "./readings.ts";

type Plans = Pick<PlanStore, "current" | "save">;

/**
 * Makes the checklist in a reply the draft, or merges it into the plan. Gives the ways to read it, of which the first was
 * taken, if it made a new version or may have meant to. With `boxes` as "steps", those under a question are no options.
 */
export function takeChecklist(
	plans: Plans,
	reply: string,
	ctx: ExtensionContext,
	boxes: "options" | "steps" = "options",
): Readings | undefined {
	if (!reply.includes("[ ]")) return undefined;
	const drawn = asDrawn(reply, ctx);
	const own = boxes === "steps" ? withBoxesAsSteps(drawn) : withoutQuestions(drawn).trim();
	const plan = unfinished(plans.current(ctx));
	if (hasOpenSteps(own)) {
		const numbered = !plan && isExcerpt(own) && findNumbered(ctx, true);
		if (numbered) saveDraft(plans, numbered.all[0].text, ctx);
		return saveDraft(plans, own, ctx) ?? (numbered || undefined);
	}
	const unquoted = plan && withQuotedSteps(own);
	if (!unquoted || !hasOpenSteps(unquoted)) return undefined;
	// A quoted step may only be an example, unless the text around it has its number too.
	const numbers = numbersIn(own.replace(/\[ \] \P{Nd}{0,12}[\p{Nd}.]+|\d+\. \[ \]/gu, ""));
	const isMeant = readChecklist(unquoted).every(
		({ number = "", numberedBy }) => numberedBy === "position" || numbers.includes(number),
	);
	if (isMeant) return saveDraft(plans, unquoted, ctx);
	const [revised] = revise(currentText(plan), unquoted).all;
	return revised.text === currentText(plan) ? undefined : { all: [asItWas(currentText(plan)), revised], isSure: false };
}

/**
 * The newest reply since the plan last changed that has a numbered list, or boxes that were taken for options, with the later
 * lists that restate a part of it. It looks at the last reply, and in plan mode at those since the mode came on.
 */
export function findNumbered(ctx: ExtensionContext, isPlanning: boolean): Readings | undefined {
	const parts: string[] = [];
	const doubtful: Reading[] = [];
	let found: Readings | undefined;
	for (const reply of repliesSincePlan(ctx, isPlanning)) {
		const text = withoutQuestions(reply).trim();
		const lists = readChecklist(text).length === 0 ? readingsOf(text, "reply") : undefined;
		const options = !lists && isPlanning && !hasOpenSteps(text) && withBoxesAsSteps(reply);
		if (options && hasOpenSteps(options)) doubtful.push({ title: openQuestions(reply)[0]?.text ?? "", text: options });
		if (!lists || !hasOpenSteps(lists.all[0].text)) continue;
		if (lists.all.every(isUnderQuestion)) doubtful.push(...lists.all);
		else if (isExcerpt(lists.all[0].text)) parts.unshift(lists.all[0].text);
		else {
			found = lists;
			break;
		}
	}
	const bases = found?.all ?? parts.splice(0, 1).map((text) => ({ title: "The list", text }));
	const revised = bases.map(({ title, text }) => ({
		title,
		text: parts.reduce((plan, part) => revise(plan, part).all[0].text, text),
	}));
	const [first, ...others] = [...revised, ...(ctx.hasUI ? doubtful : [])];
	return first && { all: [first, ...others], isSure: others.length === 0 && revised.length > 0 };
}

export function takeNumbered(plans: Plans, { title, text }: Reading, ctx: ExtensionContext): void {
	saveDraft(plans, text, ctx);
	notify(ctx, `Found ${count(readChecklist(text).length, "step")} in the model's reply: ${oneLine(title)}`);
}

export function unfinished(plan: Plan | undefined): Plan | undefined {
	return plan && !isFinished(plan) ? plan : undefined;
}

/** Newest first. */
function* repliesSincePlan(ctx: ExtensionContext, isPlanning: boolean): Generator<string> {
	let hasSeenReply = false;
	for (const entry of ctx.sessionManager.getBranch().toReversed()) {
		if (stored(entry, "plan") || (hasSeenReply && (!isPlanning || stored(entry, "mode")))) return;
		if (entry.type !== "message" || entry.message.role !== "assistant") continue;
		hasSeenReply = true;
		if (entry.message.stopReason === "stop") yield asDrawn(textOf(entry.message), ctx);
	}
}

function withBoxesAsSteps(reply: string): string {
	return withoutQuestions(
		reply,
		openQuestions(reply).filter(({ hasBoxes }) => !hasBoxes),
	).trim();
}

function isExcerpt(text: string): boolean {
	return !/^\D*0*[01]\b/.test(readChecklist(text)[0]?.number ?? "1");
}

function saveDraft(plans: Plans, reply: string, ctx: ExtensionContext): Readings | undefined {
	const plan = unfinished(plans.current(ctx));
	const readings: Readings<Revision> = plan
		? revise(currentText(plan), reply)
		: { all: [{ title: "", text: reply, isMerged: false }], isSure: true };
	const [{ text, isMerged }, second] = readings.all;
	const other = readings.isSure ? second : readings.all.slice(1).find((it) => it.isMerged !== isMerged);
	if (plan && text === currentText(plan) && (isMerged || plan.status === "draft")) return undefined;
	const steps = readChecklist(text);
	const isSamePlan = isMerged || steps.some((step) => plan?.steps.some((old) => old.text === step.text));
	const note = isSamePlan ? plan?.note : undefined;
	plans.save({ status: "draft", text, alternative: other?.text, note, ...(plan && { follows: true }) }, ctx);

	if (plan?.status === "approved" && !isSamePlan)
		notify(ctx, "This checklist replaces the unfinished plan. /tree takes you back to it.", "warning");
	else if (plan) {
		const changes = summary(compare(plan.steps, steps)) || "none changed";
		const remark = note ? ` Your note stays, unless you approve with another: ${oneLine(note, 200)}` : "";
		notify(
			ctx,
			`${isMerged ? "Merged into the plan" : "The plan is revised"}: ${count(steps.length, "step")}, ${changes}.${remark}`,
		);
	}
	return readings;
}

/** A reply as the user saw it. A terminal with clickable links does not show where they lead. */
function asDrawn(reply: string, ctx: ExtensionContext): string {
	return visible(reply, ctx.mode === "tui" && !getCapabilities().hyperlinks ? "spelled out" : "dropped");
}
