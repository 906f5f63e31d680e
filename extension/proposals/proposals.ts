import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { causeOf } from "../../lib/replace-file.ts";
import { oneLine, some } from "../../lib/text.ts";
import type { Changes } from "../../sandbox/backend.ts";
import type { CommandName } from "../mode/command-names.ts";
import { type ClosedListener, ProposalActions, type ProposalNeeds } from "./actions.ts";
import { CheckRequests } from "./checks/requests.ts";
import { type DiffStyle, diffOutput } from "./diff/unified-diff.ts";
import { ExperimentProposals } from "./experiments.ts";
import { Project } from "./project.ts";
import { proposeCall } from "./refused-call.ts";
import { Requests } from "./requests.ts";
import { Reviews } from "./review/reviews.ts";
import { takingWork } from "./review/uncommitted.ts";
import { isCurrent, type Standing, standingsOf } from "./standing.ts";
import { proposalNames } from "./store/entries.ts";
import { fit } from "./store/fitting.ts";
import { Ledger } from "./store/ledger.ts";
import { leftOutSentence, omissionsOf } from "./store/omissions.ts";
import { MAX_ENTRY_BYTES } from "./store/packing.ts";

/** Sets of file changes, from refused calls and from experiments, kept for the user to apply or discard. */
export class Proposals {
	readonly experiments: ExperimentProposals;
	readonly checks: CheckRequests;
	readonly reviews: Reviews;
	readonly requests: Requests;
	readonly ledger: Ledger;
	private readonly commandName: CommandName;
	private readonly actions: ProposalActions;

	constructor(needs: ProposalNeeds) {
		const { pi, commandName } = needs;
		const ledger = new Ledger(pi);
		const actions = new ProposalActions(needs, ledger);
		this.commandName = commandName;
		this.ledger = ledger;
		this.actions = actions;
		this.checks = new CheckRequests(ledger, commandName);
		this.experiments = new ExperimentProposals(ledger, commandName);
		this.reviews = new Reviews({ pi, ledger, actions, checks: this.checks, experiments: this.experiments });
		this.requests = new Requests({ ledger, actions, reviews: this.reviews, commandName });
	}

	/** Keeps a refused call of Pi's own `edit` or `write`. Returns sentences for the model. */
	async keep({ toolName, input }: Pick<ToolCallEvent, "toolName" | "input">, ctx: ExtensionContext): Promise<string> {
		const open = this.ledger.open(ctx);
		const project = new Project(ctx.cwd);
		const tried = this.ledger.waiting(ctx).filter(({ experiment }) => experiment !== undefined);
		const names = proposalNames(tried, project);
		const ending = wayToApply(names);
		const kept = `is kept as a proposal, which the user can review and apply with ${this.commandName("discuss")} proposals.${ending}`;
		try {
			const proposal = await proposeCall(toolName, input, open, project, ctx.cwd);
			if (open.includes(proposal)) return `It ${kept}`;
			const others = tried.filter(({ files }) => files.some(({ path }) => path === proposal.files[0]?.path));
			const standings = others.length > 0 ? await standingsOf([...others, proposal], project) : [];
			const holder = standings.find(({ heldBy }) => heldBy)?.heldBy?.experiment;
			if (holder) return `Your proposal "${holder}" already has this change.${wayToApply([holder])}`;
			try {
				this.ledger.put(proposal, ctx);
			} catch (error) {
				return `It was not kept as a proposal, because the session file cannot take it: ${causeOf(error)}.${ending}`;
			}
			const hasJoined = open.some(({ id }) => id === proposal.id);
			return `${hasJoined ? "Together with your earlier change to that file, it" : "It"} ${kept}`;
		} catch (error) {
			return `It was not kept as a proposal, because it does not apply: ${oneLine(causeOf(error), 300)}${ending}`;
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
		return this.ledger.waiting(ctx).length;
	}

	/** Returns false if any that waits for the user is left. */
	applyAll(ctx: ExtensionContext): Promise<boolean> {
		return this.requests.apply("", ctx);
	}

	/** Called when the user has applied or discarded all that was open of an experiment's proposal. */
	onClosed(listener: ClosedListener): void {
		this.actions.listeners.push(listener);
	}

	/** Those that wait for the user, as the files are now. */
	async refresh(ctx: ExtensionContext): Promise<Standing[]> {
		return (await this.ledger.survey(ctx)).filter(isCurrent);
	}

	recover(ctx: ExtensionContext): void {
		this.actions.recover(ctx);
	}
}

/** A model that is told to go ahead tries to make its tested change once more. */
function wayToApply(names: readonly string[]): string {
	if (names.length === 0) return "";
	const name = names.length === 1 ? names[0] : `<${names.join("|")}>`;
	return ` If the user wants what you tried applied, run \`experiment apply ${name}\`.`;
}
