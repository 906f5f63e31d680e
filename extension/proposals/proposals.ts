import type { ExtensionAPI, ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { causeOf } from "../../lib/replace-file.ts";
import { oneLine, some } from "../../lib/text.ts";
import type { Changes } from "../../sandbox/backend.ts";
import type { CommandName } from "../mode/command-names.ts";
import { choose } from "../ui/choose.ts";
import { notify } from "../ui/notify.ts";
import { type ClosedListener, ProposalActions, type Selection } from "./actions.ts";
import { changesOf, rebase } from "./apply/rebase.ts";
import { CheckRequests, type RunCheck } from "./checks/requests.ts";
import { newDeadline } from "./diff/lines.ts";
import { type DiffStyle, diffOutput } from "./diff/unified-diff.ts";
import { ExperimentProposals } from "./experiments.ts";
import { Project } from "./project.ts";
import { proposeCall } from "./refused-call.ts";
import { reviewProposal } from "./review/dialog.ts";
import { takingWork } from "./review/uncommitted.ts";
import { listedProposal, proposalText, viewsOf } from "./review/view.ts";
import { fit } from "./store/fitting.ts";
import { Ledger } from "./store/ledger.ts";
import { leftOutSentence, omissionsOf } from "./store/omissions.ts";
import { MAX_ENTRY_BYTES } from "./store/packing.ts";

const NONE = "There are no proposals. A refused edit or write is kept as one, and so is what an experiment changed.";

/** Sets of file changes, from refused calls and from experiments, kept for the user to apply or discard. */
export class Proposals {
	readonly experiments: ExperimentProposals;
	readonly checks: CheckRequests;
	private readonly commandName: CommandName;
	private readonly ledger: Ledger;
	private readonly actions: ProposalActions;

	constructor(pi: ExtensionAPI, commandName: CommandName) {
		this.commandName = commandName;
		this.ledger = new Ledger(pi);
		this.actions = new ProposalActions(pi, this.ledger, commandName);
		this.checks = new CheckRequests(this.ledger, commandName);
		this.experiments = new ExperimentProposals(this.ledger, commandName);
	}

	/** Keeps a refused call of Pi's own `edit` or `write`. Returns a sentence for the model. */
	async keep({ toolName, input }: Pick<ToolCallEvent, "toolName" | "input">, ctx: ExtensionContext): Promise<string> {
		const how = `which the user can review and apply with ${this.commandName("discuss")} proposals.`;
		try {
			const open = this.ledger.open(ctx);
			const proposal = await proposeCall(toolName, input, open, new Project(ctx.cwd), ctx.cwd);
			if (open.includes(proposal)) return `It is kept as a proposal, ${how}`;
			try {
				this.ledger.put(proposal, ctx);
			} catch (error) {
				return `It was not kept as a proposal, because the session file cannot take it: ${causeOf(error)}.`;
			}
			const hasJoined = open.some(({ id }) => id === proposal.id);
			return `${hasJoined ? "Together with your earlier change to that file, it" : "It"} is kept as a proposal, ${how}`;
		} catch (error) {
			return `It was not kept as a proposal, because it does not apply: ${oneLine(causeOf(error), 300)}`;
		}
	}

	/** For the model: a diff, and sentences on what a proposal would not hold. */
	diff({ changes, leftOut }: Changes, style: DiffStyle, ctx: ExtensionContext): { diff: Buffer; note: string } {
		const project = new Project(ctx.cwd);
		const fitted = fit(changes, project, MAX_ENTRY_BYTES);
		const taking = [...takingWork([fitted.changes], project)].map(({ path }) => project.nameOf(path));
		const note =
			(fitted.changes.length === 0 ? "No changes." : "") +
			(taking.length > 0 ? `This takes away the user's uncommitted work in ${some(taking)}.` : "") +
			leftOutSentence(omissionsOf([...leftOut, ...fitted.omitted], project));
		return { diff: diffOutput(fitted.changes, style, ctx.cwd), note: note.trim() };
	}

	openCount(ctx: ExtensionContext): number {
		return this.ledger.open(ctx).length;
	}

	/** Called when the user has applied or discarded all that was open of an experiment's proposal. */
	onClosed(listener: ClosedListener): void {
		this.actions.listeners.push(listener);
	}

	refresh(ctx: ExtensionContext): void {
		this.ledger.refresh(ctx);
	}

	recover(ctx: ExtensionContext): void {
		this.actions.recover(ctx);
	}

	/**
	 * Applies the open proposals, all or none, and tells the user. One that needs their own look is left open: an unfinished
	 * run, one that was made on another commit, or one that takes away uncommitted work. Returns false if any is left.
	 */
	async applyAll(ctx: ExtensionContext): Promise<boolean> {
		if (this.hasNone(ctx)) return true;
		const project = new Project(ctx.cwd);
		const deadline = newDeadline();
		const selections: Selection[] = [];
		for (const proposal of this.ledger.open(ctx))
			selections.push({ proposal, files: await rebase(proposal, project, deadline) });
		const taking = takingWork(
			selections.map(({ files }) => changesOf(files)),
			project,
		);
		const isTaking = ({ files }: Selection): boolean => changesOf(files).some((change) => taking.has(change));
		const ready = selections.filter((one) => !one.proposal.isUnfinished && !one.proposal.commit && !isTaking(one));
		const review = `${this.commandName("discuss")} proposals`;
		const wayOn = `Use ${review} to apply the rest, or to discard what conflicts.`;
		const left = selections.filter((one) => !ready.includes(one));
		const causes = left.map(({ proposal: { experiment, isUnfinished, commit }, files }) => {
			const name = experiment === undefined ? "a proposal" : `experiment ${oneLine(experiment, 60)}`;
			const names = some(changesOf(files).flatMap((change) => (taking.has(change) ? project.nameOf(change.path) : [])));
			const what = isUnfinished ? `the unfinished run of ${name}` : name;
			if (names) return `${what}, which takes away your uncommitted work in ${names}`;
			return commit ? `${what}, which was made on commit ${oneLine(commit, 12)}` : what;
		});
		const held =
			left.length > 0 ? `Not applied: ${causes.join("; ")}. To apply it, or some of its files, use ${review}.` : "";
		if (ready.length === 0) notify(ctx, `Nothing was changed. ${held}`, "warning");
		return ready.length > 0 && (await this.actions.apply(ready, ctx, wayOn, held)) && left.length === 0;
	}

	undo(ctx: ExtensionContext): Promise<void> {
		this.recover(ctx);
		return this.actions.history.undo(ctx);
	}

	discardAll(ctx: ExtensionContext): void {
		if (!this.hasNone(ctx)) this.actions.discard(this.ledger.open(ctx), ctx);
	}

	/** `/discuss proposals` */
	async review(ctx: ExtensionContext, runCheck: RunCheck): Promise<void> {
		if (this.hasNone(ctx)) return;
		const project = new Project(ctx.cwd);
		let checked: string | undefined;
		while (this.openCount(ctx) > 0) {
			const views = await viewsOf(this.ledger.open(ctx), project);
			if (!ctx.hasUI) return notify(ctx, views.map((view) => `${view.label}\n${proposalText(view)}`).join("\n\n"));
			const same = views.length === 1 ? views[0] : views.find(({ proposal }) => proposal.id === checked);
			const view = same ?? (await choose(ctx, "Proposals", views, listedProposal));
			checked = undefined;
			if (!view) return;
			const { proposal } = view;
			const choice = await reviewProposal(view, ctx);
			if (choice === "keep") {
				if (views.length === 1) return;
			} else if (choice === "discard") this.actions.discard([proposal], ctx);
			else if ("check" in choice) {
				checked = proposal.id;
				await this.checks.run(proposal, choice.check, runCheck, ctx);
			} else if (!(await this.actions.apply([{ proposal, files: choice.map(({ rebased }) => rebased) }], ctx))) return;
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
