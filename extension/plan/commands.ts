import type { ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, oneLine, some } from "../../lib/text.ts";
import type { Modes } from "../mode/modes.ts";
import { TITLES } from "../mode/state.ts";
import { notify } from "../ui/notify.ts";
import type { PlanFiles } from "./files/files.ts";
import { currentText, type Plan } from "./model/plan.ts";
import { stepsNamed } from "./model/progress.ts";
import type { PlanStore } from "./model/store.ts";
import { findNumbered, takeNumbered, unfinished } from "./parse/drafts.ts";
import type { Reading, Readings } from "./parse/readings.ts";
import { type RunNeeds, runCommand } from "./run-command.ts";
import { askWhich } from "./ui/asking.ts";
import type { Dialogs } from "./ui/dialogs.ts";
import { editPlan, tickedText } from "./ui/editing.ts";
import { type MenuNeeds, offerPlan, offerReadings } from "./ui/menu.ts";
import { progress, progressText } from "./ui/picture.ts";
import { printable } from "./ui/visible.ts";

export interface CommandNeeds extends RunNeeds {
	readonly modes: Pick<Modes, "current" | "set">;
	readonly plans: PlanStore;
	readonly files: Pick<PlanFiles, "export" | "load">;
	readonly dialogs: Dialogs;
	readonly menu: MenuNeeds;
}

type Handler = (text: string, ctx: ExtensionCommandContext) => unknown;
export type PlanCommand =
	"run" | "edit" | "show" | "review" | "tick" | "untick" | "export" | "load" | "status" | "clear";

/** What each word after `/plan` does. */
export function planCommands(needs: CommandNeeds): Record<PlanCommand, Handler> {
	const { modes, commandName, plans, files, dialogs, menu } = needs;
	const none = (): string => `There is no plan. Ask for one with ${commandName("plan")} <task>.`;
	const withPlan =
		(act: (plan: Plan, text: string, ctx: ExtensionCommandContext) => unknown, takesNumbered = true): Handler =>
		(text, ctx) => {
			const numbered = takesNumbered && !unfinished(plans.current(ctx)) && numberedPlan(needs, ctx);
			const proceed = (reading?: Reading): unknown => {
				if (reading) takeNumbered(plans, reading, ctx);
				const plan = plans.current(ctx);
				return plan ? act(plan, text, ctx) : notify(ctx, none(), "warning");
			};
			if (!numbered || numbered.isSure || !ctx.hasUI) return proceed(numbered ? numbered.all[0] : undefined);
			return dialogs.start(ctx, async (signal) => {
				const chosen = await askWhich(numbered, ctx, signal);
				if (chosen) await proceed(chosen);
				else if (!signal.aborted) notify(ctx, "No list was taken as the plan.");
			});
		};
	const hasMenu = (ctx: ExtensionContext): boolean =>
		ctx.hasUI && ctx.isIdle() && modes.current === "plan" && unfinished(plans.current(ctx))?.status === "draft";
	const offer = (ctx: ExtensionContext): unknown =>
		hasMenu(ctx) && dialogs.start(ctx, (signal) => offerPlan(menu, ctx, signal));
	const print = (plan: Plan, ctx: ExtensionContext): void =>
		notify(ctx, `${progress(plan)}\n${printable(currentText(plan))}`);
	const review = (ctx: ExtensionContext): void =>
		dialogs.start(ctx, async (signal) => {
			if (!(await menu.review(ctx, signal)) && hasMenu(ctx)) await offerPlan(menu, ctx, signal);
		});
	const tick = (isDone: boolean): Handler =>
		withPlan((plan, numbers, ctx) => {
			if (!numbers) throw new Error(`Name the step, as in: ${commandName("plan")} ${isDone ? "tick" : "untick"} 2`);
			const text = tickedText(plan, stepsNamed(plan.steps, numbers), isDone);
			if (text !== currentText(plan)) plans.edit(plan, text, ctx);
			notify(ctx, progressText(plans.current(ctx) ?? plan));
		});

	return {
		run: withPlan((plan, text, ctx) => runCommand(needs, plan, text, ctx)),
		edit: withPlan((plan, _text, ctx) => editPlan(plans, plan, ctx).then(() => offer(ctx))),
		show: withPlan((plan, _text, ctx) => (ctx.mode === "tui" ? review(ctx) : print(plan, ctx))),
		review: withPlan((plan, _text, ctx) => (ctx.hasUI ? review(ctx) : print(plan, ctx))),
		tick: tick(true),
		untick: tick(false),
		export: withPlan((plan, path, ctx) => files.export(plan, path, ctx)),
		async load(path, ctx) {
			if (!ctx.isIdle()) throw new Error("Wait for the model to finish, or interrupt it, before you load a plan.");
			const replaced = unfinished(plans.current(ctx)) ? " /tree takes you back to the plan that it replaces." : "";
			const loaded = await files.load(path, ctx);
			const plan = plans.current(ctx);
			if (!loaded || !plan) return;
			await modes.set("plan", ctx);
			const { name, readings } = loaded;
			const say = ({ title }: Reading, more = ""): void => {
				const { steps, done } = plans.current(ctx) ?? plan;
				const source = readings.isSure ? "" : ` Taken from “${oneLine(title)}”.`;
				notify(ctx, `Loaded ${name} as the draft: ${count(steps.length, "step")}, ${done.size} done.${source}${more}`);
			};
			const take = (reading: Reading): void => {
				loaded.take(reading);
				say(reading);
			};
			const others = ctx.hasUI ? [] : readings.all.slice(1).map(({ title }) => `“${oneLine(title)}”`);
			say(readings.all[0], (others.length > 0 ? ` It could also be ${some(others)}.` : "") + replaced);
			if (ctx.hasUI) dialogs.start(ctx, (signal) => offerReadings(menu, readings, take, ctx, signal));
			else print(plan, ctx);
		},
		status(_text, ctx) {
			const plan = plans.current(ctx);
			const mode = modes.current === "off" ? "Plan mode is off." : `${TITLES[modes.current]} is on.`;
			const paths = plan?.files.map(({ path }) => `File: ${path}`) ?? [];
			notify(ctx, [mode, plan ? progressText(plan) : none(), ...paths].join("\n"));
		},
		clear: withPlan((_plan, _text, ctx) => {
			dialogs.withdraw();
			plans.save({ status: "cleared" }, ctx);
			notify(ctx, "The plan is cleared.");
		}, false),
	};
}

/** After a finished plan, a numbered list is the model's report, unless the user is planning again. */
export function numberedPlan(
	{ modes, plans }: Pick<CommandNeeds, "modes" | "plans">,
	ctx: ExtensionContext,
): Readings | undefined {
	return modes.current === "off" && plans.current(ctx) ? undefined : findNumbered(ctx, modes.current === "plan");
}
