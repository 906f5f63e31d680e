import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { decodeKittyPrintable, isKeyRelease } from "@earendil-works/pi-tui";
import { sendPrompt } from "../mode/prompt.ts";
import { count } from "../ui/text.ts";
import type { Plan } from "./plan.ts";
import type { PlanWorkflow } from "./workflow.ts";

const RUN = "Approve and run";
const FRESH = "Run in a fresh session";
const EDIT = "Edit";
const KEEP = "Keep planning";
const PASTE = "\u001b[200~";

/** Asks what to do with a new plan. `signal` withdraws the menu once it no longer applies. */
export async function offerPlan(workflow: PlanWorkflow, ctx: ExtensionContext, signal: AbortSignal): Promise<void> {
	const { controller } = workflow;
	while (!signal.aborted) {
		const plan = workflow.current(ctx);
		if (!plan) return;
		const choice = await showMenu(plan, ctx, signal);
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
			return feedback?.trim() ? sendPrompt(controller.pi, ctx, feedback) : workflow.sayHowToRun(ctx);
		}
	}
}

/**
 * The menu opens unasked, so an Enter that was meant for a message must not approve the plan. Typing closes the menu
 * and goes to the editor, and while the editor holds text the first choice is the harmless one.
 */
async function showMenu(plan: Plan, ctx: ExtensionContext, signal: AbortSignal): Promise<string | undefined> {
	const choices = ctx.ui.getEditorText().trim() ? [KEEP, RUN, FRESH, EDIT] : [RUN, FRESH, EDIT, KEEP];
	const typing = new AbortController();
	const stopListening = ctx.ui.onTerminalInput((data) => {
		if (/^\P{Cc}/u.test(data) || data.startsWith(PASTE) || (decodeKittyPrintable(data) && !isKeyRelease(data)))
			typing.abort();
		return undefined;
	});
	try {
		const title = `The plan is ready: ${count(plan.steps.length, "step")}`;
		return await ctx.ui.select(title, choices, { signal: AbortSignal.any([signal, typing.signal]) });
	} finally {
		stopListening();
	}
}
