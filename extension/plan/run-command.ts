import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, oneLine } from "../../lib/text.ts";
import type { CommandName } from "../mode/command-names.ts";
import type { Modes } from "../mode/modes.ts";
import { sendPrompt } from "../mode/prompt.ts";
import { notify } from "../ui/notify.ts";
import { type ApprovalNeeds, run, runFresh } from "./approval.ts";
import type { Plan } from "./model/plan.ts";
import type { PlanStore } from "./model/store.ts";
import { readChecklist } from "./parse/checklist.ts";
import { findNumbered, takeNumbered } from "./parse/drafts.ts";
import { isUnderQuestion } from "./parse/readings.ts";
import type { Dialogs } from "./ui/dialogs.ts";

export interface RunNeeds {
	readonly pi: ExtensionAPI;
	readonly modes: Pick<Modes, "set">;
	readonly commandName: CommandName;
	readonly plans: Pick<PlanStore, "current" | "save">;
	readonly dialogs: Pick<Dialogs, "withdraw">;
	readonly approval: ApprovalNeeds;
}

const RUN_OPTIONS = /^(--fresh\s*)?(?:--note(?:[\s=]+|$)(.*?))?(\s+--fresh)?$/s;

/** `/plan run`, with the text that follows it. */
export async function runCommand(
	needs: RunNeeds,
	plan: Plan,
	text: string,
	ctx: ExtensionCommandContext,
): Promise<void> {
	const { approval, dialogs } = needs;
	const [options, freshBefore, note, freshAfter] = RUN_OPTIONS.exec(text) ?? [];
	if (options === undefined && /^-\S/.test(text))
		throw new Error(`Unknown option ${text}. The options are --fresh and --note <text>.`);
	if (note === "") throw new Error("Give the note's text after --note.");
	dialogs.withdraw();
	if (options === undefined) return askWhatIsMeant(needs, plan, text, ctx);
	const chosen = await chooseVersion(needs, plan, ctx);
	const unquoted = note?.replace(/^(["'])([^"']*)\1$/, "$2") ?? "";
	if (chosen) await (freshBefore || freshAfter ? runFresh : run)(approval, chosen, unquoted, ctx);
}

/** A numbered list after the draft may be its next version, or only the answer to a question. */
async function chooseVersion({ plans }: RunNeeds, plan: Plan, ctx: ExtensionContext): Promise<Plan | undefined> {
	const found = plan.status === "draft" && ctx.hasUI && ctx.isIdle() && findNumbered(ctx, true);
	// A list under a question is the options of that question.
	const lists = found ? found.all.filter((list) => !isUnderQuestion(list)) : [];
	if (!lists[0]) return plan;
	const choices = [
		`The plan: ${count(plan.steps.length, "step")}`,
		...lists.map(({ title, text }, at) => {
			const which = at === 0 ? "that list" : `“${oneLine(title, 40)}”, a list`;
			return `The plan, revised by ${which} of ${readChecklist(text).length}`;
		}),
	];
	const start = oneLine(readChecklist(lists[0].text)[0]?.text ?? "", 60);
	const choice = await ctx.ui.select(
		`Since the plan, the model has written a list that starts “${start}”. Run which?`,
		choices,
	);
	const list = lists[choices.indexOf(choice ?? "") - 1];
	if (!list) return choice === undefined ? undefined : plan;
	takeNumbered(plans, list, ctx);
	return plans.current(ctx);
}

/** `/plan run but skip step 2` could approve, object, or be a task that starts with "run". */
async function askWhatIsMeant(needs: RunNeeds, plan: Plan, text: string, ctx: ExtensionContext): Promise<void> {
	const { pi, modes, commandName, approval } = needs;
	const [change, approve, task] = ["Change the plan first", "Approve, with this as a note", "Start a new task"];
	const choice =
		ctx.hasUI && (await ctx.ui.select(`What do you mean by “run ${oneLine(text)}”?`, [change, approve, task]));
	if (choice === approve) return run(approval, plan, text, ctx);
	if (!choice) return notify(ctx, `Nothing was run. To approve with a note: ${commandName("plan")} run --note ${text}`);
	await modes.set("plan", ctx);
	await sendPrompt(pi, ctx, choice === change ? `Change the plan before I approve it: ${text}` : `run ${text}`);
}
