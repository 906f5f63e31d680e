import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Lazy } from "../../lib/lazy.ts";
import type { Handover } from "../handover/register.ts";
import type { CommandName } from "../mode/command-names.ts";
import type { Modes } from "../mode/modes.ts";
import { hiddenMessage, type Message } from "../pi/log.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { SettingsStore } from "../settings/store.ts";
import { notify } from "../ui/notify.ts";
import { type ApprovalNeeds, run } from "./approval.ts";
import { numberedPlan, planCommands } from "./commands.ts";
import { PlanFiles, planFolder } from "./files/files.ts";
import { PlanStore } from "./model/store.ts";
import { takeChecklist, unfinished } from "./parse/drafts.ts";
import { openQuestions } from "./parse/questions.ts";
import type { Reading, Readings } from "./parse/readings.ts";
import { syncPlanningModel } from "./planning-model.ts";
import { reminderText } from "./prompts.ts";
import { Dialogs } from "./ui/dialogs.ts";
import { type MenuNeeds, offerReadings, sayHowToRun } from "./ui/menu.ts";
import { pickAnswers } from "./ui/picker.ts";
import { progressText } from "./ui/picture.ts";
import { reviewPlan } from "./ui/review.ts";
import { PlanView } from "./ui/view.ts";
import { printable } from "./ui/visible.ts";

export interface PlanningNeeds {
	readonly pi: ExtensionAPI;
	readonly modes: Pick<Modes, "current" | "set" | "onStart" | "onSwitch" | "nextSessionMode">;
	readonly settings: Pick<SettingsStore, "current">;
	readonly commandName: CommandName;
	readonly proposals: Lazy<Proposals>;
	readonly handover: Pick<Handover, "review">;
}

/** How a run of the model ended. */
export interface RunEnd {
	/** Its last message. */
	readonly reply: string;
	readonly hasUsedTools: boolean;
	readonly isAborted: boolean;
	/** Whether a dialog is open, which one of ours would cover, taking the Enter meant for it. */
	readonly hasDialog: boolean;
}

export interface Workflow {
	readonly commands: ReturnType<typeof planCommands>;
	/** Whether there is something that `/plan run` could start. */
	hasPlan(ctx: ExtensionContext): boolean;
	/** After a change of mode, branch or session. */
	sync(ctx: ExtensionContext): Promise<void>;
	/** After anything that may have ticked a step. */
	refresh(ctx: ExtensionContext): void;
	noticeReply(reply: string, ctx: ExtensionContext): void;
	startRun(): void;
	endRun(end: RunEnd, ctx: ExtensionContext): void;
	reminder(ctx: ExtensionContext): Message | undefined;
	close(): void;
}

/** Wires the parts of planning together, and says what each of Pi's events means for them. */
export function createWorkflow({ pi, modes, settings, commandName, proposals, handover }: PlanningNeeds): Workflow {
	const view = new PlanView();
	const dialogs = new Dialogs(view);
	const plans = new PlanStore(pi, refresh);
	const files = new PlanFiles(plans, (ctx) => {
		const { folder } = settings.current.plan;
		return folder && planFolder(folder, ctx.cwd);
	});
	const approval: ApprovalNeeds = { pi, modes, proposals, plans };
	const menu: MenuNeeds = {
		pi,
		commandName,
		plans,
		run: (plan, note, ctx) => run(approval, plan, note, ctx),
		review: (ctx, signal) => reviewPlan({ pi, plans, view }, ctx, signal),
	};
	/** The readings of the reply that made a new draft in this run. */
	let newDraft: Readings | undefined;
	let reportedTicks: ReadonlySet<number> | undefined;

	function draw(ctx: ExtensionContext): void {
		const plan = plans.current(ctx);
		view.update(plan, plan?.status === "draft" ? modes.current === "plan" : !plan?.isPast, ctx);
	}

	function refresh(ctx: ExtensionContext): void {
		files.keep(ctx);
		draw(ctx);
	}

	/** A run in which the model only talked was no work on the plan. */
	function reportOpenSteps({ hasUsedTools }: RunEnd, ctx: ExtensionContext): void {
		const plan = unfinished(plans.current(ctx));
		if (plan?.status !== "approved" || (plan.done === reportedTicks && !hasUsedTools)) return;
		reportedTicks = plan.done;
		notify(ctx, progressText(plan));
	}

	function offer(readings: Readings, ctx: ExtensionContext, signal: AbortSignal): Promise<void> {
		const take = ({ text }: Reading): void => {
			const { note } = plans.current(ctx) ?? {};
			plans.save({ status: "draft", text, note, edited: true, follows: true }, ctx);
		};
		return offerReadings(menu, readings, take, ctx, signal);
	}

	function endRun(end: RunEnd, ctx: ExtensionContext): void {
		refresh(ctx);
		const isPlanning = modes.current === "plan";
		const draft = isPlanning ? newDraft : undefined;
		newDraft = undefined;
		if (modes.current === "off") reportOpenSteps(end, ctx);
		if (modes.current === "off" || end.isAborted || !ctx.hasUI) return;
		const questions = openQuestions(printable(end.reply));
		const remind = (): unknown => draft && sayHowToRun(commandName, ctx);
		if (end.hasDialog) remind();
		else if (questions.length > 0)
			dialogs.start(ctx, async (signal) => {
				const look = proposals.loaded?.openCount(ctx) ? () => handover.review(ctx, signal) : undefined;
				const answered = await pickAnswers(pi, questions, { mayBeSteps: isPlanning, look }, ctx, signal);
				const steps = answered === "steps" && takeChecklist(plans, end.reply, ctx, "steps");
				if (steps) await offer(steps, ctx, signal);
				else if (!answered && !signal.aborted) remind();
			});
		else if (draft) dialogs.start(ctx, (signal) => offer(draft, ctx, signal));
	}

	return {
		commands: planCommands({ pi, modes, commandName, plans, files, dialogs, approval, menu }),
		hasPlan: (ctx) =>
			Boolean(unfinished(plans.current(ctx)) ?? (modes.current === "plan" && numberedPlan({ modes, plans }, ctx))),
		sync(ctx) {
			dialogs.withdraw();
			draw(ctx);
			return syncPlanningModel({ pi, modes, settings }, ctx);
		},
		refresh,
		noticeReply(reply, ctx) {
			if (modes.current === "plan") newDraft = takeChecklist(plans, reply, ctx) ?? newDraft;
		},
		startRun: () => dialogs.withdraw(),
		endRun,
		reminder(ctx) {
			const plan = unfinished(plans.current(ctx));
			if (!plan?.isUnseen || (plan.status === "draft" && modes.current !== "plan")) return undefined;
			return hiddenMessage("plan-reminder", reminderText(plan));
		},
		close() {
			dialogs.withdraw();
			view.undock();
		},
	};
}
