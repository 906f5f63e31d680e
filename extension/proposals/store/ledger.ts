import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count } from "../../../lib/text.ts";
import { BranchFold } from "../../pi/branch-fold.ts";
import { requireRoom, store } from "../../pi/log.ts";
import { Project } from "../project.ts";
import { ENTRY_VERSION, followProposals, type Proposal } from "./entries.ts";
import { type Relocate, relocation, topOfSession } from "./relocation.ts";

/** The proposals of the current branch. The session log is their only home, so they follow it wherever it goes. */
export class Ledger {
	private readonly pi: ExtensionAPI;
	private proposals: { readonly top: string; readonly fold: BranchFold<readonly Proposal[]> } | undefined;

	constructor(pi: ExtensionAPI) {
		this.pi = pi;
	}

	/** Oldest first. */
	open(ctx: ExtensionContext): readonly Proposal[] {
		const project = new Project(ctx.cwd);
		if (this.proposals?.top !== project.top) {
			let sessionTop: string | undefined;
			const relocate = (top: unknown): Relocate => {
				if (typeof top !== "string") sessionTop ??= topOfSession(ctx, project);
				return relocation(typeof top === "string" ? top : (sessionTop ?? project.top), project);
			};
			const fold = new BranchFold<readonly Proposal[]>([], (open, entry) => followProposals(open, entry, relocate));
			this.proposals = { top: project.top, fold };
		}
		return this.proposals.fold.read(ctx);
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

	refresh(ctx: ExtensionContext): void {
		const { length } = this.open(ctx);
		ctx.ui.setStatus("discuss-mode-proposals", length > 0 ? `📝 ${count(length, "proposal")}` : undefined);
	}

	private append(name: string, data: object, ctx: ExtensionContext): void {
		requireRoom(ctx, data);
		store(this.pi, name, { v: ENTRY_VERSION, project: new Project(ctx.cwd).top, ...data });
		this.refresh(ctx);
	}
}
