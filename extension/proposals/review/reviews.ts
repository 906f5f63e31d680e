// Leads the user from the list of proposals through their reviews, and carries out each decision.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { some } from "../../../lib/text.ts";
import { sendPrompt } from "../../mode/prompt.ts";
import { choose } from "../../ui/choose.ts";
import { notify } from "../../ui/notify.ts";
import { ASKED, type Show } from "../../ui/unasked.ts";
import type { ProposalActions } from "../actions.ts";
import type { CheckRequests, RunCheck } from "../checks/requests.ts";
import type { ExperimentProposals } from "../experiments.ts";
import { Project } from "../project.ts";
import { areRivals, isCurrent, named, outdatedText, type Standing } from "../standing.ts";
import { type Proposal, proposalName, proposalNames } from "../store/entries.ts";
import type { Ledger } from "../store/ledger.ts";
import { type Decision, KEEP, reviewProposal } from "./dialog.ts";
import { listedProposal, proposalText, type View, viewsOf } from "./view.ts";

/** What a review needs of the mode and of experiments, which lie above it. */
export interface Workbench {
	readonly runCheck: RunCheck;
	/** Turns a mode on, if none is. */
	ensureMode(ctx: ExtensionContext): Promise<void>;
	/** Ends the experiment that the user has started, so that what they have changed there is in its proposal. */
	endTrial(ctx: ExtensionContext): Promise<void>;
	/** Has the user's `!` commands run in this experiment. `prepare` is called once it is known that they can. */
	tryOut(name: string, prepare: () => void, ctx: ExtensionContext): Promise<void>;
}

interface Needs {
	readonly pi: ExtensionAPI;
	readonly ledger: Ledger;
	readonly actions: ProposalActions;
	readonly checks: CheckRequests;
	readonly experiments: ExperimentProposals;
}

/** What is about to be shown. With no names it is all that wait for the user. */
export interface Shown {
	readonly names: readonly string[];
	readonly views: readonly View[];
	/** The ones that are not shown, in words. */
	readonly outdated: string;
}

export class Reviews {
	private readonly needs: Needs;

	constructor(needs: Needs) {
		this.needs = needs;
	}

	/** `surveyed` is a survey that has just been made. */
	async prepare(names: readonly string[], ctx: ExtensionContext, surveyed?: readonly Standing[]): Promise<Shown> {
		const project = new Project(ctx.cwd);
		const all = surveyed ?? (await this.needs.ledger.survey(ctx));
		const chosen = new Set(
			names.length > 0 ? names.flatMap((name) => named(name, all, project)) : all.filter(isCurrent),
		);
		const outdated = names.length > 0 ? "" : outdatedText(all, project);
		return { names, views: await viewsOf([...chosen], project), outdated };
	}

	/** The first dialog opens at once. Returns true if the user has gone on to something else: applied, tried or asked. */
	async show(first: Shown, bench: Workbench, ctx: ExtensionContext, show: Show = ASKED): Promise<boolean> {
		const { views } = first;
		if (!ctx.hasUI) notify(ctx, views.map((view) => `${view.label}\n${proposalText(view)}`).join("\n\n"));
		// A number would mean another proposal once this one is closed.
		const ids = first.names.length > 0 ? views.map(({ proposal }) => proposal.id) : undefined;
		let [shown, hasApplied] = [views, false];
		let again: string | undefined;
		while (ctx.hasUI && shown.length > 0) {
			const same = shown.length === 1 ? shown[0] : shown.find(({ proposal }) => proposal.id === again);
			const view = same ?? (await show((signal) => choose(ctx, "Proposals", shown, listedProposal, signal)));
			if (!view) break;
			const canTry = ctx.isIdle() && this.needs.experiments.nameToTry(view.proposal, ctx) !== undefined;
			const decision = await reviewProposal(view, canTry, show, ctx);
			if (decision.do === "keep" && shown.length === 1) break;
			const goesOn = await this.carryOut(decision, view.proposal, bench, ctx, show);
			if (!goesOn) return true;
			hasApplied ||= decision.do === "apply";
			again = decision.do === "check" || decision.do === "edit" ? view.proposal.id : undefined;
			const isShown = (one: Standing): boolean => ids?.includes(one.proposal.id) ?? isCurrent(one);
			shown = await viewsOf((await this.needs.ledger.survey(ctx)).filter(isShown), new Project(ctx.cwd));
		}
		return hasApplied;
	}

	/** After an apply. Nothing is asked while a part of the proposal is still open. */
	async offerRivals(applied: Proposal, ctx: ExtensionContext, show: Show): Promise<void> {
		const open = this.needs.ledger.open(ctx);
		const rivals = open.some(({ id }) => id === applied.id) ? [] : open.filter((other) => areRivals(applied, other));
		if (rivals.length === 0) return;
		const names = proposalNames(rivals, new Project(ctx.cwd));
		const title = `${some(names)} ${names.length === 1 ? "changes" : "change"} the same files. Discard?`;
		const choice = await show((signal) => ctx.ui.select(title, [KEEP, "Discard"], { signal }));
		if (choice === "Discard") await this.needs.actions.discard(rivals, ctx);
	}

	/** Returns false if the review ends with it. */
	private async carryOut(
		decision: Decision,
		proposal: Proposal,
		bench: Workbench,
		ctx: ExtensionContext,
		show: Show,
	): Promise<boolean> {
		const { pi, actions, checks, experiments } = this.needs;
		// Over RPC, one can start behind the dialog.
		if (decision.do !== "keep") await bench.endTrial(ctx);
		switch (decision.do) {
			case "keep":
				return true;
			case "discard":
				await actions.discard([proposal], ctx);
				return true;
			case "check":
				await checks.run(proposal, decision.command, bench.runCheck, ctx);
				return true;
			case "edit":
				actions.edit(proposal, decision.change, ctx);
				return true;
			case "apply":
				if (!(await actions.apply([{ proposal, files: decision.files.map(({ rebased }) => rebased) }], ctx)))
					return false;
				await this.offerRivals(proposal, ctx, show);
				return true;
			case "try": {
				const name = experiments.nameToTry(proposal, ctx);
				if (name) await bench.tryOut(name, () => experiments.adopt(proposal, name, ctx), ctx);
				return false;
			}
			case "ask": {
				const name = proposalName(proposal, new Project(ctx.cwd));
				const request =
					proposal.experiment === undefined
						? `Propose your change to ${name} again, with this changed:`
						: `Take up your proposal with \`experiment start ${name}\`, and change this:`;
				await bench.ensureMode(ctx);
				await sendPrompt(pi, ctx, `${request}\n\n${decision.note}`);
				return false;
			}
		}
	}
}
