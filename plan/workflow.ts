import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { ExtensionCommandContext, ExtensionContext, MessageEndEvent } from "@earendil-works/pi-coding-agent";
import { BranchFold } from "../mode/branch-fold.ts";
import type { ModeController } from "../mode/controller.ts";
import { customType, FORMAT_VERSION, hiddenMessage, type Message, store } from "../mode/log.ts";
import { sendPrompt } from "../mode/prompt.ts";
import { expandHome } from "../sandbox/home.ts";
import { notify } from "../ui/notify.ts";
import { type PlanPicture, PlanView } from "../ui/plan-view.ts";
import { messageOf, plain } from "../ui/text.ts";
import { stepLabel } from "./checklist.ts";
import {
	approvalPrompt,
	currentText,
	followPlan,
	hasOpenSteps,
	isFinished,
	type Plan,
	type PlanEntry,
	reminderText,
	textOf,
} from "./plan.ts";
import { syncPlanningModel } from "./planning-model.ts";

/** What happens to a plan, from the model's draft to its last tick. The plan itself lives in the session log. */
export class PlanWorkflow {
	readonly controller: ModeController;
	private readonly plan = new BranchFold<Plan | undefined>(undefined, followPlan);
	private readonly pictures = new WeakMap<Plan, PlanPicture>();
	private readonly view = new PlanView();
	private hasNewDraft = false;

	constructor(controller: ModeController) {
		this.controller = controller;
	}

	current(ctx: ExtensionContext): Plan | undefined {
		return this.plan.read(ctx);
	}

	refresh(ctx: ExtensionContext): void {
		const plan = this.current(ctx);
		const showsWidget = plan?.status === "draft" ? this.controller.mode === "plan" : !plan?.isPast;
		this.view.update(plan && this.picture(plan), showsWidget, ctx);
	}

	close(): void {
		this.view.undock();
	}

	/** The entry goes into the log just before the message, so any branch that has the message has the plan. */
	noticeDraft({ message }: MessageEndEvent, ctx: ExtensionContext): void {
		if (message.role !== "assistant" || (message.stopReason !== "stop" && message.stopReason !== "toolUse")) return;
		const text = plain(textOf(message));
		const plan = this.current(ctx);
		if (!hasOpenSteps(text) || (plan?.status === "draft" && plan.text === text)) return;
		if (plan?.status === "approved" && !isFinished(plan)) {
			notify(ctx, "This checklist replaces the unfinished plan. /tree takes you back to it.", "warning");
		}
		this.save({ status: "draft", text }, ctx);
		this.hasNewDraft = true;
	}

	/** Whether the run that has just settled made a new draft. */
	takeNewDraft(): boolean {
		const { hasNewDraft } = this;
		this.hasNewDraft = false;
		return hasNewDraft;
	}

	reminder(ctx: ExtensionContext): Message | undefined {
		const plan = this.current(ctx);
		if (!plan?.isUnseen || isFinished(plan) || (plan.status === "draft" && this.controller.mode !== "plan"))
			return undefined;
		return hiddenMessage("plan-reminder", reminderText(plan));
	}

	async run(plan: Plan, ctx: ExtensionContext): Promise<void> {
		if (!this.canRun(plan, ctx)) return;
		const text = currentText(plan);
		this.save({ status: "approved", text }, ctx);
		await this.controller.set("off", ctx);
		await sendPrompt(this.controller.pi, ctx, approvalPrompt(text));
	}

	/** The old session keeps its mode and its draft, so it resumes as it was left. */
	async runFresh(plan: Plan, ctx: ExtensionCommandContext): Promise<void> {
		if (!this.canRun(plan, ctx)) return;
		const { controller } = this;
		const text = currentText(plan);
		const typed = ctx.ui.getEditorText();
		controller.nextSessionMode = "off";
		try {
			const { cancelled } = await ctx.newSession({
				parentSession: ctx.sessionManager.getSessionFile(),
				async setup(log) {
					log.appendCustomEntry(customType("plan"), { v: FORMAT_VERSION, status: "approved", text });
				},
				async withSession(fresh) {
					if (typed) fresh.ui.setEditorText(typed);
					const run = fresh.sendUserMessage(approvalPrompt(text));
					if (fresh.hasUI) run.catch((error: unknown) => notify(fresh, messageOf(error), "error"));
					else await run;
				},
			});
			if (cancelled) notify(ctx, "Another extension stopped the new session, so the plan was not started.", "warning");
		} finally {
			controller.nextSessionMode = undefined;
		}
	}

	/** Text without a checklist is offered again rather than lost. */
	async edit(plan: Plan, ctx: ExtensionContext): Promise<void> {
		if (!ctx.hasUI) return notify(ctx, "Editing the plan needs an interactive Pi.", "warning");
		const before = currentText(plan);
		let text = await ctx.ui.editor("Edit the plan", before);
		while (text !== undefined && !hasOpenSteps(text))
			text = await ctx.ui.editor("A plan needs at least one `- [ ]` step. Add one, or cancel", text);
		if (text !== undefined && text !== before) this.save({ status: plan.status, text, edited: true }, ctx);
	}

	show(plan: Plan, ctx: ExtensionContext): Promise<void> {
		this.refresh(ctx);
		return this.view.show(this.picture(plan), ctx);
	}

	export(plan: Plan, typedPath: string, ctx: ExtensionContext): void {
		const name = typedPath.replace(/^(["'])(.*)\1$/, "$2").replace(/^@/, "");
		const path = resolve(ctx.cwd, expandHome(name) || "PLAN.md");
		try {
			mkdirSync(dirname(path), { recursive: true });
			writeFileSync(path, `${currentText(plan).trimEnd()}\n`, { flag: "wx" });
			notify(ctx, `The plan is saved as ${path}`);
		} catch (error) {
			const exists =
				(error as NodeJS.ErrnoException).code === "EEXIST" && (error as NodeJS.ErrnoException).syscall === "open";
			notify(
				ctx,
				`The plan was not saved: ${exists ? `${path} already exists. Name another file.` : messageOf(error)}`,
				"warning",
			);
		}
	}

	clear(ctx: ExtensionContext): void {
		this.save({ status: "cleared" }, ctx);
		notify(ctx, "The plan is cleared.");
	}

	sayHowToRun(ctx: ExtensionContext): void {
		notify(ctx, `Plan mode is still on. Approve the plan with ${this.controller.commandName("plan")} run.`);
	}

	syncModel(ctx: ExtensionContext): Promise<void> {
		return syncPlanningModel(this.controller, ctx);
	}

	private canRun(plan: Plan, ctx: ExtensionContext): boolean {
		const obstacle = isFinished(plan)
			? "Every step of the plan is done."
			: !ctx.isIdle() && "Wait for the model to finish, or interrupt it, before you run the plan.";
		if (obstacle) notify(ctx, obstacle, "warning");
		return !obstacle;
	}

	private save(entry: PlanEntry, ctx: ExtensionContext): void {
		store(this.controller.pi, "plan", entry);
		this.refresh(ctx);
	}

	private picture(plan: Plan): PlanPicture {
		const picture = this.pictures.get(plan) ?? {
			markdown: currentText(plan),
			steps: plan.steps.map((step, index) => ({ label: stepLabel(step), isDone: plan.done.has(index) })),
			isDraft: plan.status === "draft",
		};
		this.pictures.set(plan, picture);
		return picture;
	}
}
