import type { ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Subcommand, Subcommands } from "../mode/command.ts";
import type { ModeController } from "../mode/controller.ts";
import type { Source } from "../mode/courier.ts";
import { lazy, load } from "../mode/lazy.ts";
import { lastStored } from "../mode/log.ts";
import { notify } from "../ui/notify.ts";
import { messageOf } from "../ui/text.ts";
import type { Plan } from "./plan.ts";
import type { PlanWorkflow } from "./workflow.ts";

/** One word, a quoted name or a Markdown file. "export the report as CSV" is a task. */
const PATH = /^(?:\S+|".*"|'.*'|.*\.md)$/;

/** Hooks plan mode into Pi. The workflow is loaded once the mode is on, or the session has a plan. */
export function registerPlanning(controller: ModeController): { subcommands: Subcommands; reminder: Source } {
	const { pi } = controller;
	const workflow = lazy(async () => new (await load(() => import("./workflow.ts"))).PlanWorkflow(controller));
	let menu: AbortController | undefined;
	let hasDialog = false;

	async function sync(ctx: ExtensionContext, isNeeded = false): Promise<void> {
		menu?.abort();
		if (!isNeeded && controller.mode !== "plan" && !workflow.loaded) return;
		const loaded = await workflow.get();
		loaded.refresh(ctx);
		await loaded.syncModel(ctx);
	}
	const refresh = (_event: unknown, ctx: ExtensionContext): void => workflow.loaded?.refresh(ctx);

	controller.onSwitch(sync);
	controller.onStart((ctx) => sync(ctx, Boolean(lastStored(ctx, "plan") ?? lastStored(ctx, "model"))));
	pi.on("session_tree", (_event, ctx) => sync(ctx));
	pi.on("session_shutdown", () => {
		menu?.abort();
		workflow.loaded?.close();
	});
	pi.on("ui_prompt_start", () => {
		hasDialog = true;
	});
	pi.on("ui_prompt_end", () => {
		hasDialog = false;
	});
	pi.on("agent_start", () => menu?.abort());
	pi.on("message_end", (event, ctx) =>
		controller.mode === "plan" ? workflow.loaded?.noticeDraft(event, ctx) : undefined,
	);
	// A message reaches the log after `message_end`, so its ticks show with whatever comes next.
	pi.on("message_start", refresh);
	pi.on("tool_execution_start", refresh);
	pi.on("agent_settled", ({ aborted }, ctx) => {
		const { loaded } = workflow;
		loaded?.refresh(ctx);
		if (!loaded?.takeNewDraft() || aborted || !ctx.hasUI || controller.mode !== "plan") return;
		// The menu would cover the open dialog, and take the Enter meant for it.
		if (hasDialog) return loaded.sayHowToRun(ctx);
		menu = new AbortController();
		const { signal } = menu;
		// Pi holds back prompts until this hook returns, so the menu runs on its own.
		load(() => import("./menu.ts"))
			.then(({ offerPlan }) => offerPlan(loaded, ctx, signal))
			.catch((error: unknown) => signal.aborted || notify(ctx, messageOf(error), "error"));
	});

	type Action = (loaded: PlanWorkflow, plan: Plan, ctx: ExtensionCommandContext, text: string) => unknown;
	const withPlan = (description: string, act: Action, takes?: RegExp): Subcommand => ({
		description,
		takes,
		async run(text, ctx) {
			const loaded = await workflow.get();
			const plan = loaded.current(ctx);
			if (plan) await act(loaded, plan, ctx, text);
			else notify(ctx, `There is no plan. Ask for one with ${controller.commandName("plan")} <task>.`, "warning");
		},
	});

	return {
		reminder: async (ctx) => workflow.loaded?.reminder(ctx),
		subcommands: {
			on: { description: "Turn plan mode on", run: (_text, ctx) => controller.switchTo("plan", ctx) },
			off: {
				description: "Leave plan mode",
				run: async (_text, ctx) =>
					controller.mode === "plan" ? controller.switchTo("off", ctx) : notify(ctx, "Plan mode is not on."),
			},
			run: withPlan(
				"Approve the plan and run it; --fresh in a new session",
				(loaded, plan, ctx, text) => {
					if (text !== "" && text !== "--fresh") throw new Error(`Unknown option ${text}. The only one is --fresh.`);
					return text ? loaded.runFresh(plan, ctx) : loaded.run(plan, ctx);
				},
				/^-\S+$/,
			),
			edit: withPlan("Edit the plan", (loaded, plan, ctx) => loaded.edit(plan, ctx)),
			show: withPlan("Show the whole plan", (loaded, plan, ctx) => loaded.show(plan, ctx)),
			export: withPlan(
				"Save the plan to a new file",
				(loaded, plan, ctx, path) => loaded.export(plan, path, ctx),
				PATH,
			),
			clear: withPlan("Forget the plan", (loaded, _plan, ctx) => loaded.clear(ctx)),
		},
	};
}
