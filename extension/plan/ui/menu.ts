import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { count } from "../../../lib/text.ts";
import type { CommandName } from "../../mode/command-names.ts";
import { sendPrompt } from "../../mode/prompt.ts";
import { notify } from "../../ui/notify.ts";
import { compare, diffLines, summary } from "../model/comparison.ts";
import { currentText, type Plan } from "../model/plan.ts";
import type { PlanStore } from "../model/store.ts";
import { withCheckboxes } from "../parse/checkboxes.ts";
import { readChecklist } from "../parse/checklist.ts";
import { unfinished } from "../parse/drafts.ts";
import type { Reading, Readings } from "../parse/readings.ts";
import { askWhich, showChoices } from "./asking.ts";
import { editPlan, sendComments } from "./editing.ts";
import { printable } from "./visible.ts";

export interface MenuNeeds {
	readonly pi: ExtensionAPI;
	readonly commandName: CommandName;
	readonly plans: Pick<PlanStore, "current" | "edit" | "setComments">;
	readonly run: (plan: Plan, note: string, ctx: ExtensionContext) => Promise<void>;
	/** Returns true if the review sent the model a message. */
	readonly review: (ctx: ExtensionContext, signal: AbortSignal) => Promise<boolean>;
}

const RUN = "Approve and run";
const FRESH = "Run in a fresh session";
const EDIT = "Edit";
const REVIEW = "Review step by step";
const NOTE = "Approve with a note";
const KEEP = "Keep planning";

/** Asks what to do with the draft, until the user has decided. `signal` withdraws the menu once it no longer applies. */
export async function offerPlan(needs: MenuNeeds, ctx: ExtensionContext, signal: AbortSignal): Promise<void> {
	const { pi, commandName, plans } = needs;
	const input = async (title: string): Promise<string> =>
		(await ctx.ui.input(title, undefined, { signal }))?.trim() ?? "";
	for (let plan = plans.current(ctx); plan?.status === "draft" && !signal.aborted; plan = plans.current(ctx)) {
		const choice = await showMenu(plan, ctx, signal);
		if (signal.aborted) return;
		// Over RPC a command can change the plan while the menu is open, and only what was offered may be approved.
		if (plans.current(ctx)?.text !== plan.text) continue;
		if (choice === RUN) return needs.run(plan, "", ctx);
		// Only a command may replace the session.
		if (choice === FRESH)
			return pi.sendUserMessage(`${commandName("plan")} run --fresh`, { expandPromptTemplates: true });
		if (choice === undefined || choice === KEEP) {
			const feedback = choice && (await input("What should change?"));
			if (signal.aborted) return;
			return feedback ? sendPrompt(pi, ctx, feedback) : sayHowToRun(commandName, ctx);
		}
		if (choice === sendChoice(plan)) return sendComments(needs, plan, ctx);
		if (choice === REVIEW && (await needs.review(ctx, signal))) return;
		if (choice === EDIT) await editPlan(plans, plan, ctx);
		if (choice === alternativeChoice(plan) && plan.alternative) plans.edit(plan, plan.alternative, ctx);
		const note = choice === NOTE && (await input("Your note for the model"));
		if (note) return needs.run(plan, note, ctx);
	}
}

/** Offers the first reading, which is the draft. If that is in doubt it asks first, and `take` makes another the draft. */
export async function offerReadings(
	needs: MenuNeeds,
	readings: Readings,
	take: (reading: Reading) => void,
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<void> {
	const asked = needs.plans.current(ctx)?.text;
	const chosen = readings.isSure || readings.all.length === 1 ? readings.all[0] : await askWhich(readings, ctx, signal);
	if (signal.aborted) return;
	if (!chosen) return sayHowToRun(needs.commandName, ctx);
	// Over RPC a command can change the plan while the question is open.
	if (chosen !== readings.all[0] && needs.plans.current(ctx)?.text === asked) take(chosen);
	if (unfinished(needs.plans.current(ctx))) await offerPlan(needs, ctx, signal);
}

export function sayHowToRun(commandName: CommandName, ctx: ExtensionContext): void {
	notify(ctx, `Plan mode is still on. Approve the plan with ${commandName("plan")} run.`);
}

function sendChoice({ comments }: Plan): string | undefined {
	return comments.size > 0 ? `Send ${count(comments.size, "comment")}` : undefined;
}

/** The next likeliest way to read the reply that made this version. */
function alternativeChoice({ alternative, steps, previous }: Plan): string | undefined {
	if (alternative === undefined) return undefined;
	const { length } = readChecklist(alternative);
	if (length === steps.length + 1 && steps.length === previous?.length) return "Keep the replaced step too";
	return length > steps.length ? "Bring back the other steps" : `Keep only the reply's ${count(length, "step")}`;
}

/**
 * The menu opens unasked, so an Enter that was meant for something else must not approve the plan. The first choice is a
 * harmless one while the editor holds text, and for a plan that has only just come out of a file.
 */
function showMenu(plan: Plan, ctx: ExtensionContext, signal: AbortSignal): Promise<string | undefined> {
	const isLoaded = plan.isEdited && !plan.previous;
	const first = ctx.ui.getEditorText().trim() ? KEEP : (sendChoice(plan) ?? (isLoaded ? REVIEW : RUN));
	const all = [first, sendChoice(plan), RUN, FRESH, EDIT, REVIEW, NOTE, alternativeChoice(plan), KEEP];
	const choices = [...new Set(all)].filter((choice) => choice !== undefined);

	// The conversation above shows a first version, but not what a merge, an edit or a file has made of it.
	const comparison = plan.previous && compare(plan.previous, plan.steps);
	const changes = comparison && summary(comparison);
	const title = `The plan is ready: ${count(plan.steps.length, "step")}${changes ? `, ${changes}` : ""}`;
	const whole = plan.isEdited ? withCheckboxes(printable(currentText(plan))).split("\n") : [];
	const lines = comparison && changes ? diffLines(plan.steps, comparison).map(printable) : whole;
	const paint = (line: string, theme: Theme): string =>
		theme.fg(line[0] === "-" ? "toolDiffRemoved" : line[0] === " " ? "toolDiffContext" : "toolDiffAdded", line);

	const body = (theme: Theme): string[] => (changes ? lines.map((line) => paint(line, theme)) : lines);
	const reveal = (line: string): boolean => Boolean(changes) && /^[-+↕] /.test(printable(line));
	return showChoices(ctx, { title, lines, body, reveal, choices }, signal);
}
