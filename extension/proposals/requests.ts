// What the user types after `/discuss proposals`. Each returns false if it could not do what was asked, and says why.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, messageOf, oneLine, some } from "../../lib/text.ts";
import type { CommandName } from "../mode/command-names.ts";
import { notify } from "../ui/notify.ts";
import type { ProposalActions } from "./actions.ts";
import { changesOf } from "./apply/rebase.ts";
import { exportPatch } from "./export/export.ts";
import { Project } from "./project.ts";
import type { Reviews, Workbench } from "./review/reviews.ts";
import { takingWork } from "./review/uncommitted.ts";
import { foremost, isCurrent, named, noSuchName, outdatedText, type Standing } from "./standing.ts";
import { type Proposal, proposalName } from "./store/entries.ts";
import type { Ledger } from "./store/ledger.ts";
import { lastSessionWithSome, resumeCommand } from "./way-back.ts";

const NONE = "There are no proposals.";
const ORIGIN = "A refused edit or write is kept as one, and so is what an experiment changed.";

interface Needs {
	readonly ledger: Ledger;
	readonly actions: ProposalActions;
	readonly reviews: Reviews;
	readonly commandName: CommandName;
}

export class Requests {
	private readonly needs: Needs;

	constructor(needs: Needs) {
		this.needs = needs;
	}

	async review(name: string, bench: Workbench, ctx: ExtensionContext): Promise<boolean> {
		const { reviews } = this.needs;
		const { all, chosen } = await this.choose(name, ctx, "Nothing to show.");
		if (name && chosen.length === 0) return false;
		const shown = await reviews.prepare(name ? [name] : [], ctx, all);
		const aside = shown.outdated && `Not listed: ${shown.outdated}. To see one, type ${this.command} <name>.`;
		if (all.length === 0) notify(ctx, await this.elsewhere(ctx));
		else if (aside) notify(ctx, shown.views.length > 0 ? aside : `No proposal is left to apply. ${aside}`);
		await reviews.show(shown, bench, ctx);
		return true;
	}

	/**
	 * Applies those of that name, or with no name all that wait: all of them or none. One that needs the user's own look is
	 * left open: an unfinished run, one that was made on another commit, or one that takes away uncommitted work.
	 */
	async apply(name: string, ctx: ExtensionContext, onApplied?: (proposal: Proposal) => void): Promise<boolean> {
		const { all, chosen: found } = await this.choose(name, ctx, "Nothing was changed.");
		if (found.length === 0) return this.sayNone(name, ctx);
		const project = new Project(ctx.cwd);
		// If all are outdated, the attempt gives each cause.
		const chosen = name ? foremost(found) : all.some(isCurrent) ? all.filter(isCurrent) : all;
		const taking = takingWork(
			chosen.map(({ files }) => changesOf(files)),
			project,
		);
		const ready: Standing[] = [];
		const causes = chosen.flatMap((one) => {
			const { experiment, isUnfinished, commit } = one.proposal;
			const own = experiment === undefined ? "a proposal" : `experiment ${oneLine(experiment, 60)}`;
			const names = some(
				changesOf(one.files).flatMap((change) => (taking.has(change) ? project.nameOf(change.path) : [])),
			);
			const what = isUnfinished ? `the unfinished run of ${own}` : own;
			if (names) return `${what}, which takes away your uncommitted work in ${names}`;
			if (commit) return `${what}, which was made on commit ${oneLine(commit, 12)}`;
			if (!isUnfinished) ready.push(one);
			return isUnfinished ? what : [];
		});
		const passed = all.filter(
			(one) => !name && !chosen.includes(one) && one.outdated !== "already in the files" && !one.heldBy,
		);
		const warning = [
			causes.length > 0 && `Not applied: ${causes.join("; ")}. To apply it, or some of its files, use ${this.command}.`,
			passed.length > 0 && `Passed over: ${outdatedText(passed, project)}.`,
		]
			.filter(Boolean)
			.join(" ");
		if (ready.length === 0) notify(ctx, `Nothing was changed. ${warning}`, "warning");
		const wayOn = `Use ${this.command}${chosen.some(isCurrent) ? "" : " <name>"} to apply the rest, or to discard what conflicts.`;
		const isApplied = ready.length > 0 && (await this.needs.actions.apply(ready, ctx, wayOn, warning));
		if (isApplied && ready[0]) onApplied?.(ready[0].proposal);
		return isApplied && causes.length === 0;
	}

	async discard(name: string, ctx: ExtensionContext): Promise<boolean> {
		const { chosen } = await this.choose(name, ctx, "Nothing was discarded.");
		if (chosen.length === 0) return this.sayNone(name, ctx);
		return this.needs.actions.discard(
			chosen.map(({ proposal }) => proposal),
			ctx,
		);
	}

	async undo(ctx: ExtensionContext): Promise<boolean> {
		const { actions, ledger } = this.needs;
		actions.recover(ctx);
		const isUndone = await actions.history.undo(ctx);
		await ledger.survey(ctx);
		return isUndone;
	}

	async export(text: string, ctx: ExtensionContext): Promise<boolean> {
		const { all } = await this.choose("", ctx, "");
		try {
			notify(ctx, await exportPatch(text, all, new Project(ctx.cwd)));
			return true;
		} catch (error) {
			notify(ctx, `Nothing was exported. ${messageOf(error)}`, "warning");
			return false;
		}
	}

	private get command(): string {
		return `${this.needs.commandName("discuss")} proposals`;
	}

	/** Warns of a name that fits none. An apply that another Pi left half done is dealt with first. */
	private async choose(
		name: string,
		ctx: ExtensionContext,
		outcome: string,
	): Promise<{ all: Standing[]; chosen: Standing[] }> {
		this.needs.actions.recover(ctx);
		const project = new Project(ctx.cwd);
		const all = await this.needs.ledger.survey(ctx);
		const chosen = name ? named(name, all, project) : all;
		if (name && chosen.length === 0) notify(ctx, `${outcome} ${noSuchName(name, all, project)}`, "warning");
		return { all, chosen };
	}

	/** To have none is no failure, unless one was named. */
	private sayNone(name: string, ctx: ExtensionContext): boolean {
		if (!name) notify(ctx, `${NONE} ${ORIGIN}`);
		return !name;
	}

	private async elsewhere(ctx: ExtensionContext): Promise<string> {
		const last = await lastSessionWithSome(ctx);
		if (!last) return `${NONE} ${ORIGIN}`;
		const project = new Project(ctx.cwd);
		const names = some(last.waiting.map((proposal) => proposalName(proposal, project)));
		const other = `The session "${last.title}" has ${count(last.waiting.length, "proposal")}: ${names}.`;
		return `There are no proposals in this session. ${other} Open it with /resume, or: ${resumeCommand(last.log)}`;
	}
}
