import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { sendPrompt } from "../mode/prompt.ts";
import { notify } from "../ui/notify.ts";
import { count } from "../ui/text.ts";
import type { PlanWorkflow } from "./workflow.ts";

const RUN = "Approve and run";
const FRESH = "Run in a fresh session";
const EDIT = "Edit";
const KEEP = "Keep planning";
const TYPING_PAUSE_MS = 700;

/** Asks what to do with a new plan. `signal` withdraws the menu once it no longer applies. */
export async function offerPlan(workflow: PlanWorkflow, ctx: ExtensionContext, signal: AbortSignal): Promise<void> {
	const { controller } = workflow;
	// The Enter that was meant for a message must not approve the plan.
	for (let typed = ""; !signal.aborted && typed !== ctx.ui.getEditorText(); await sleep(TYPING_PAUSE_MS))
		typed = ctx.ui.getEditorText();

	while (!signal.aborted) {
		const plan = workflow.current(ctx);
		if (!plan) return;
		const choice = await ctx.ui.select(
			`The plan is ready: ${count(plan.steps.length, "step")}`,
			[RUN, FRESH, EDIT, KEEP],
			{ signal },
		);
		if (signal.aborted) return;
		// Over RPC a command can change the plan while the menu is open, and only what was offered may be approved.
		if (workflow.current(ctx)?.text !== plan.text) continue;
		if (choice === RUN) return workflow.run(plan, ctx);
		if (choice === FRESH) {
			// Only a command may replace the session.
			return controller.pi.sendUserMessage(`${controller.commandName("plan")} run --fresh`, {
				expandPromptTemplates: true,
			});
		}
		if (choice === EDIT) await workflow.edit(plan, ctx);
		else {
			const feedback = choice === KEEP ? await ctx.ui.input("What should change?", undefined, { signal }) : undefined;
			if (signal.aborted) return;
			if (feedback?.trim()) return sendPrompt(controller.pi, ctx, feedback);
			return notify(ctx, `Plan mode is still on. Approve the plan with ${controller.commandName("plan")} run.`);
		}
	}
}
