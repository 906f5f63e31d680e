import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count } from "../../../lib/text.ts";
import { BranchFold } from "../../pi/branch-fold.ts";
import { requireRoom, store } from "../../pi/log.ts";
import { Project } from "../project.ts";
import { type Standing, standingsOf } from "../standing.ts";
import { ENTRY_VERSION, followProposals, type Proposal, proposalNames } from "./entries.ts";
import { type Relocate, relocation, topOfSession } from "./relocation.ts";

/** The proposals of the current branch. The session log is their only home, so they follow it wherever it goes. */
export class Ledger {
	/** The names of the open ones, for completion, which gets no context. */
	names: readonly string[] = [];
	private readonly pi: ExtensionAPI;
	private proposals: { readonly top: string; readonly fold: BranchFold<readonly Proposal[]> } | undefined;
	/** As of the last survey. */
	private outdated = new Set<Proposal>();

	constructor(pi: ExtensionAPI) {
		this.pi = pi;
	}

	/** Oldest first. */
	open(ctx: ExtensionContext): readonly Proposal[] {
		const project = new Project(ctx.cwd);
		if (this.proposals?.top !== project.top)
			this.proposals = { top: project.top, fold: foldOf(ctx.sessionManager, project) };
		return this.proposals.fold.read(ctx);
	}

	/** The open ones that were not outdated at the last survey. */
	waiting(ctx: ExtensionContext): readonly Proposal[] {
		return this.open(ctx).filter((proposal) => !this.outdated.has(proposal));
	}

	/** Holds the open ones against the files, and brings the footer up to date. */
	async survey(ctx: ExtensionContext): Promise<Standing[]> {
		const all = await standingsOf(this.open(ctx), new Project(ctx.cwd));
		this.outdated = new Set(all.flatMap(({ proposal, outdated }) => (outdated ? proposal : [])));
		this.show(ctx);
		return all;
	}

	ofExperiment(name: string, ctx: ExtensionContext): Proposal | undefined {
		return this.open(ctx).find(({ experiment, isSetAside }) => experiment === name && !isSetAside);
	}

	put(proposal: Proposal, ctx: ExtensionContext): void {
		this.append("proposal", proposal, ctx);
	}

	/** Closes the proposal, or with `paths` only those of its files. */
	close(
		{ id }: Proposal,
		outcome: "applied" | "discarded" | "withdrawn",
		ctx: ExtensionContext,
		paths?: readonly string[],
	): void {
		this.append("proposal-outcome", { id, outcome, paths }, ctx);
	}

	/** Stores a new check or last command, without the files again. */
	noteRun({ id, lastCommand, check }: Proposal, ctx: ExtensionContext): void {
		this.append("proposal-run", { id, lastCommand, check }, ctx);
	}

	private show(ctx: ExtensionContext): void {
		this.names = proposalNames(this.open(ctx), new Project(ctx.cwd));
		const { length } = this.waiting(ctx);
		ctx.ui.setStatus("discuss-mode-proposals", length > 0 ? `📝 ${count(length, "proposal")}` : undefined);
	}

	private append(name: string, data: object, ctx: ExtensionContext): void {
		requireRoom(ctx, data);
		store(this.pi, name, { v: ENTRY_VERSION, project: new Project(ctx.cwd).top, ...data });
		this.show(ctx);
	}
}

/** Follows the open proposals of a session's log. */
export function foldOf(log: ExtensionContext["sessionManager"], project: Project): BranchFold<readonly Proposal[]> {
	let sessionTop: string | undefined;
	const relocate = (top: unknown): Relocate => {
		if (typeof top !== "string") sessionTop ??= topOfSession(log, project);
		return relocation(typeof top === "string" ? top : (sessionTop ?? project.top), project);
	};
	return new BranchFold<readonly Proposal[]>([], (open, entry) => followProposals(open, entry, relocate));
}
