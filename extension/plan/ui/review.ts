import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, oneLine } from "../../../lib/text.ts";
import { notify } from "../../ui/notify.ts";
import { dropStep, moveStep } from "../model/outline.ts";
import { currentText, type Plan, stepKeys } from "../model/plan.ts";
import type { PlanStore } from "../model/store.ts";
import { checkbox } from "../parse/checkboxes.ts";
import { readChecklist, stepLabel } from "../parse/checklist.ts";
import { sendComments, tickedText } from "./editing.ts";
import { drawn } from "./picture.ts";
import type { PlanView } from "./view.ts";
import { ACTIONS, type Action, type Request } from "./window.ts";

export interface ReviewNeeds {
	readonly pi: ExtensionAPI;
	readonly plans: Pick<PlanStore, "current" | "edit" | "setComments">;
	readonly view: Pick<PlanView, "open">;
}

/** Lets the user go through the steps: in the plan window, or in selectors over RPC. Says whether it sent comments. */
export async function reviewPlan(needs: ReviewNeeds, ctx: ExtensionContext, signal: AbortSignal): Promise<boolean> {
	const { plans, view } = needs;
	const history: { readonly before: string; readonly after: string }[] = [];

	/** Carries out what needs no dialog, and gives the step to go on from. */
	function change(action: Action, index: number): number {
		const plan = plans.current(ctx);
		if (!plan) return index;
		const before = currentText(plan);
		if (action === "undo") {
			// Once the model has ticked or revised a step, the earlier text would take that back too.
			const last = history.pop();
			if (last?.after === before) plans.edit(plan, last.before, ctx);
			return index;
		}
		const next = changed(plan, action, index);
		if (readChecklist(next.text).length === 0) notify(ctx, "A plan needs at least one step.", "warning");
		else if (action !== "tick" && !ctx.isIdle()) notify(ctx, "The model is working from these steps.", "warning");
		else if (next.text !== before) {
			history.push({ before, after: next.text });
			plans.edit(plan, next.text, ctx);
			return next.index;
		}
		return index;
	}

	let index = 0;
	for (let plan = plans.current(ctx); plan && !signal.aborted; plan = plans.current(ctx)) {
		const request = await (ctx.mode === "tui" ? view.open(index, change, ctx) : selectStep(plan, ctx, signal));
		const shown = ctx.mode === "tui" ? plans.current(ctx) : plan;
		if (!request || !shown) break;
		index = request.index;
		const action = request.action ?? (await selectAction(shown, index, history.length > 0, ctx, signal));
		// Over RPC a command can change the plan while a selector is open.
		if (!action || plans.current(ctx)?.text !== shown.text) continue;
		if (action === "send") return sendComments(needs, shown, ctx).then(() => true);
		if (action === "comment") await comment(plans, shown, index, ctx);
		else index = change(action, index);
	}
	return false;
}

function changed(plan: Plan, action: Action, index: number): { text: string; index: number } {
	if (action === "tick") return { text: tickedText(plan, [index], !plan.done.has(index)), index };
	if (action === "drop") return { text: dropStep(currentText(plan), index), index };
	return moveStep(currentText(plan), index, action === "up" ? -1 : 1);
}

async function comment(plans: ReviewNeeds["plans"], plan: Plan, index: number, ctx: ExtensionContext): Promise<void> {
	const key = stepKeys(plan.steps)[index] ?? "";
	const old = plan.comments.get(key);
	const title = `Comment on ${labelOf(plan, index)}`;
	// Only the editor can start with a text.
	const text = (await (old ? ctx.ui.editor(title, old) : ctx.ui.input(title)))?.trim();
	if (text === undefined || text === (old ?? "")) return;
	const comments = new Map(plan.comments);
	if (text) comments.set(key, text);
	else comments.delete(key);
	plans.setComments(comments, ctx);
}

async function selectStep(plan: Plan, ctx: ExtensionContext, signal: AbortSignal): Promise<Request | undefined> {
	const { steps, done, comments } = plan;
	const keys = stepKeys(steps);
	const labels = steps.map((step, index) => {
		const key = keys[index] ?? "";
		const note = comments.has(key) ? ` 💬 ${oneLine(comments.get(key) ?? "")}` : "";
		return `${checkbox(done.has(index))} ${oneLine(drawn(stepLabel({ ...step, text: key })), 200)}${note}`;
	});
	const send = comments.size > 0 ? [`Send ${count(comments.size, "comment")}`] : [];
	const choice = await ctx.ui.select("Choose a step", [...labels, ...send, "Done"], { signal });
	if (choice !== undefined && send.includes(choice)) return { action: "send", index: 0 };
	const index = labels.indexOf(choice ?? "");
	return index < 0 ? undefined : { index };
}

async function selectAction(
	plan: Plan,
	index: number,
	canUndo: boolean,
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<Action | undefined> {
	const actions = (Object.keys(ACTIONS) as Action[]).filter(
		(action) => (action !== "undo" || canUndo) && (action !== "send" || plan.comments.size > 0),
	);
	const labels = actions.map(
		(action) => ACTIONS[action].label + (ctx.mode === "tui" ? ` (${ACTIONS[action].key})` : ""),
	);
	return actions[labels.indexOf((await ctx.ui.select(labelOf(plan, index), labels, { signal })) ?? "")];
}

function labelOf({ steps }: Plan, index: number): string {
	const step = steps[index];
	return step ? oneLine(stepLabel(step).trim(), 70) : "";
}
