import type { ExtensionAPI, ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { causeOf } from "../lib/replace-file.ts";
import { oneLine } from "../lib/text.ts";
import type { CommandName } from "../mode/command-names.ts";
import { choose } from "../ui/choose.ts";
import { notify } from "../ui/notify.ts";
import { type ClosedListener, Decisions, type Selection } from "./decisions.ts";
import { reviewProposal } from "./dialog.ts";
import { type ExperimentResult, type Kept, keepExperiment, type Resumed, resumeExperiment } from "./experiments.ts";
import { Ledger } from "./ledger.ts";
import { newDeadline } from "./lines.ts";
import { Project } from "./project.ts";
import { rebase } from "./rebase.ts";
import { proposeCall } from "./refused-call.ts";
import { unifiedDiff } from "./unified-diff.ts";
import { proposalText, viewsOf } from "./view.ts";

const NONE = "There are no proposals. A refused edit or write is kept as one, and so is what an experiment changed.";

/** Sets of file changes, from refused calls and from experiments, kept for the user to apply or discard. */
export class Proposals {
	readonly unifiedDiff = unifiedDiff;
	private readonly commandName: CommandName;
	private readonly ledger: Ledger;
	private readonly decisions: Decisions;

	constructor(pi: ExtensionAPI, commandName: CommandName) {
		this.commandName = commandName;
		this.ledger = new Ledger(pi);
		this.decisions = new Decisions(pi, this.ledger);
	}

	/** Keeps a refused call of Pi's own `edit` or `write`. Returns a sentence for the model. */
	async keep({ toolName, input }: ToolCallEvent, ctx: ExtensionContext): Promise<string> {
		const how = `which the user can review and apply with ${this.commandName("discuss")} proposals.`;
		try {
			const open = this.ledger.open(ctx);
			const proposal = await proposeCall(toolName, input, open, new Project(ctx.cwd), ctx.cwd);
			if (open.includes(proposal)) return `It is kept as a proposal, ${how}`;
			this.ledger.put(proposal, ctx);
			const hasJoined = open.some(({ id }) => id === proposal.id);
			return `${hasJoined ? "Together with your earlier change to that file, it" : "It"} is kept as a proposal, ${how}`;
		} catch (error) {
			return `It was not kept as a proposal, because it does not apply: ${oneLine(causeOf(error), 300)}`;
		}
	}

	async keepExperiment(result: ExperimentResult, ctx: ExtensionContext): Promise<Kept | undefined> {
		return keepExperiment(this.ledger, result, ctx);
	}

	resumeExperiment(name: string, ctx: ExtensionContext): Promise<Resumed | undefined> {
		return resumeExperiment(this.ledger, name, ctx);
	}

	/** Withdraws all that is open of an experiment, at the model's wish. Returns whether there was anything. */
	discardExperiment(name: string, ctx: ExtensionContext): boolean {
		const own = this.ledger.open(ctx).filter(({ experiment }) => experiment === name);
		for (const proposal of own) this.ledger.close(proposal, "withdrawn", ctx);
		return own.length > 0;
	}

	openCount(ctx: ExtensionContext): number {
		return this.ledger.open(ctx).length;
	}

	/** Called when the user has applied or discarded all that was open of an experiment's proposal. */
	onClosed(listener: ClosedListener): void {
		this.decisions.listeners.push(listener);
	}

	refresh(ctx: ExtensionContext): void {
		this.ledger.refresh(ctx);
	}

	recover(ctx: ExtensionContext): void {
		this.decisions.recover(ctx);
	}

	/** Applies every open proposal or none, and tells the user. Returns false if it had to leave them. */
	async applyAll(ctx: ExtensionContext): Promise<boolean> {
		if (this.hasNone(ctx)) return true;
		const project = new Project(ctx.cwd);
		const deadline = newDeadline();
		const selections: Selection[] = [];
		for (const proposal of this.ledger.open(ctx))
			selections.push({ proposal, files: await rebase(proposal, project, deadline) });
		const wayOn = `Use ${this.commandName("discuss")} proposals to apply the rest, or to discard what conflicts.`;
		return this.decisions.apply(selections, ctx, wayOn);
	}

	discardAll(ctx: ExtensionContext): void {
		if (!this.hasNone(ctx)) this.decisions.discard(this.ledger.open(ctx), ctx);
	}

	/** `/discuss proposals` */
	async review(ctx: ExtensionContext): Promise<void> {
		if (this.hasNone(ctx)) return;
		const project = new Project(ctx.cwd);
		while (this.openCount(ctx) > 0) {
			const views = await viewsOf(this.ledger.open(ctx), project);
			if (!ctx.hasUI) return notify(ctx, views.map((view) => `${view.label}\n${proposalText(view)}`).join("\n\n"));
			const view = views.length === 1 ? views[0] : await choose(ctx, "Proposals", views, ({ label }) => label);
			if (!view) return;
			const { proposal } = view;
			const choice = await reviewProposal(view, ctx);
			if (choice === "keep") {
				if (views.length === 1) return;
			} else if (choice === "discard") this.decisions.discard([proposal], ctx);
			else if (!(await this.decisions.apply([{ proposal, files: choice.map(({ rebased }) => rebased) }], ctx))) return;
		}
	}

	/** Says so if there are none. An apply that another Pi left half done is dealt with first. */
	private hasNone(ctx: ExtensionContext): boolean {
		this.recover(ctx);
		const isEmpty = this.openCount(ctx) === 0;
		if (isEmpty) notify(ctx, NONE);
		return isEmpty;
	}
}
