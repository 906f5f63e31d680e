import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { relative } from "node:path";
import type { ExtensionContext, SessionEntry, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { BranchFold } from "../mode/branch-fold.ts";
import type { ModeController } from "../mode/controller.ts";
import { hiddenMessage, store, stored } from "../mode/log.ts";
import { choose } from "../ui/choose.ts";
import { notify } from "../ui/notify.ts";
import { reviewProposal } from "../ui/proposal-dialog.ts";
import { count, messageOf, oneLine } from "../ui/text.ts";
import { apply, type FileChange, type FileState, preview } from "./file-change.ts";

/** What is stored in a `proposal` entry. `path` and `hash` are the file's when the change was proposed. */
type Proposal = FileChange & FileState & { readonly id: string; readonly diff: string };

function followProposals(open: readonly Proposal[], entry: SessionEntry): readonly Proposal[] {
	const added = stored(entry, "proposal");
	const isWhole =
		added &&
		["id", "path", "diff"].every((key) => typeof added[key] === "string") &&
		(added.tool === "edit" || added.tool === "write");
	if (isWhole) return [...open, added as unknown as Proposal];

	const outcome = stored(entry, "proposal-outcome");
	const closed = outcome && open.find(({ id }) => id === outcome.id);
	if (!closed) return open;
	// Models often propose several edits to one file. Applying one must not make the others count as outdated.
	const rebase = (other: Proposal): Proposal =>
		typeof outcome.hash === "string" &&
		other.tool === "edit" &&
		closed.tool === "edit" &&
		other.path === closed.path &&
		other.hash === closed.hash
			? { ...other, hash: outcome.hash }
			: other;
	return open.filter((other) => other !== closed).map(rebase);
}

/** Refused `edit` and `write` calls, kept in the session log for the user to apply or discard. */
export class Proposals {
	private readonly controller: ModeController;
	private readonly open = new BranchFold<readonly Proposal[]>([], followProposals);

	constructor(controller: ModeController) {
		this.controller = controller;
	}

	/** Returns a sentence for the model. */
	async keep({ toolName, input }: ToolCallEvent, ctx: ExtensionContext): Promise<string> {
		const change = { tool: toolName, input } as FileChange;
		try {
			const found = await preview(change, ctx.cwd);
			const isRepeat = this.open
				.read(ctx)
				.some(({ path, hash, diff }) => path === found.path && hash === found.hash && diff === found.diff);
			if (!isRepeat) store(this.controller.pi, "proposal", { id: randomUUID(), ...change, ...found });
		} catch (error) {
			return `It was not kept as a proposal, because it does not apply: ${oneLine(messageOf(error), 300)}`;
		}
		this.refresh(ctx);
		return `It is kept as a proposal, which the user can review and apply with ${this.controller.commandName("discuss")} proposals.`;
	}

	refresh(ctx: ExtensionContext): void {
		const { length } = this.open.read(ctx);
		ctx.ui.setStatus("discuss-mode-proposals", length > 0 ? `📝 ${count(length, "proposal")}` : undefined);
	}

	/** `/discuss proposals` */
	async review(ctx: ExtensionContext): Promise<void> {
		const all = this.open.read(ctx);
		if (all.length === 0) return notify(ctx, "There are no proposals. A refused edit or write is kept as one.");
		if (!ctx.hasUI) return notify(ctx, all.map((proposal) => `${label(proposal, ctx)}\n${proposal.diff}`).join("\n\n"));

		for (let open = all; open.length > 0; open = this.open.read(ctx)) {
			const proposal = open.length === 1 ? open[0] : await choose(ctx, "Proposals", open, (item) => label(item, ctx));
			if (!proposal) return;
			const choice = await reviewProposal(label(proposal, ctx), proposal.diff, ctx);
			if (choice === "discard") this.close(proposal, { outcome: "discarded" }, ctx);
			if ((choice === "apply" && !(await this.apply(proposal, ctx))) || (choice === "keep" && open.length === 1))
				return;
		}
	}

	private async apply(proposal: Proposal, ctx: ExtensionContext): Promise<boolean> {
		const name = shownPath(proposal, ctx);
		try {
			const hash = await apply(
				proposal,
				ctx.cwd,
				({ path, hash: now }) => path === proposal.path && now === proposal.hash,
			);
			this.close(proposal, { outcome: "applied", hash }, ctx);
		} catch (error) {
			notify(ctx, `${name} was not changed: ${messageOf(error)}. The proposal is kept.`, "warning");
			return false;
		}
		const text = `[PROPOSAL APPLIED]\nThe user applied your proposed ${proposal.tool} to ${name}. The mode has not changed.`;
		this.controller.pi.sendMessage(hiddenMessage("proposal-applied", text), { triggerTurn: false });
		notify(ctx, `Applied the proposal to ${name}.`);
		return true;
	}

	private close({ id }: Proposal, outcome: object, ctx: ExtensionContext): void {
		store(this.controller.pi, "proposal-outcome", { id, ...outcome });
		this.refresh(ctx);
	}
}

/** A file outside the project is shown with its whole path, also when a link inside leads to it. */
function shownPath({ path }: Proposal, ctx: ExtensionContext): string {
	const inside = relative(realpathSync(ctx.cwd), path);
	return oneLine(inside.startsWith("..") ? path : inside, 300);
}

function label(proposal: Proposal, ctx: ExtensionContext): string {
	const lines = (sign: string): number => proposal.diff.split("\n").filter((line) => line.startsWith(sign)).length;
	const verb = proposal.tool === "edit" ? "edit" : proposal.hash === null ? "create" : "replace";
	return `${verb} ${shownPath(proposal, ctx)} (+${lines("+")} -${lines("-")})`;
}
