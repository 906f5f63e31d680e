import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Change, isSame } from "../../lib/change.ts";
import { causeOf } from "../../lib/replace-file.ts";
import { some } from "../../lib/text.ts";
import type { Changes } from "../../sandbox/backend.ts";
import type { CommandName } from "../mode/command-names.ts";
import { changesOf, rebase } from "./apply/rebase.ts";
import { type Check, digestOf } from "./checks/evidence.ts";
import { resultsIn, summary } from "./checks/result.ts";
import { compare, counts } from "./diff/diff.ts";
import { newDeadline } from "./diff/lines.ts";
import { Project } from "./project.ts";
import { identityOf } from "./refused-call.ts";
import { takingWork } from "./review/uncommitted.ts";
import { isCurrent, named, noSuchName, outdatedText } from "./standing.ts";
import type { Proposal } from "./store/entries.ts";
import { fit } from "./store/fitting.ts";
import type { Ledger } from "./store/ledger.ts";
import { leftOutSentence, type Omission, omissionsOf } from "./store/omissions.ts";
import { MAX_ENTRY_BYTES } from "./store/packing.ts";

/** One run of an experiment, at its end. */
export interface Tried extends Changes {
	readonly name: string;
	/** The last tests that it ran. */
	readonly testCommand?: string | undefined;
	readonly check?: Check | undefined;
	/** False if it was interrupted, or has left its files in a state that it may not have meant to keep. */
	readonly isFinished: boolean;
	/** The commit that it ended on, if that does not build on the user's. */
	readonly commit?: string | undefined;
}

export interface Kept {
	/** Sentences on what became of the run, for the model and the user. */
	readonly text: string;
	/** How the user is told, if at all. */
	readonly level: "info" | "warning" | undefined;
	/** Whether files were left out because git ignores them. */
	readonly hasIgnored: boolean;
	/** True if it has left a proposal that no check has a result for. */
	readonly isUnchecked?: boolean;
}

export interface Resumed {
	/** From the user's files as they are now. */
	readonly changes: readonly Change[];
	/** The names, fit to be shown, of the files that keep the user's version. */
	readonly conflicts: readonly string[];
	/** What was left out of the proposal, in words. */
	readonly missing: readonly string[];
	/** The command of its check. */
	readonly checked: string | undefined;
}

/** Turns the runs of experiments into proposals, and back. */
export class ExperimentProposals {
	private readonly ledger: Ledger;
	private readonly commandName: CommandName;
	/** What the session file had no room for. The experiment's next start brings it back. */
	private readonly unsaved = new Map<string, Proposal>();

	constructor(ledger: Ledger, commandName: CommandName) {
		this.ledger = ledger;
		this.commandName = commandName;
	}

	/** A finished run becomes the one proposal of its name. Any other is set aside, if the earlier version would lose by it. */
	async keep(run: Tried, ctx: ExtensionContext): Promise<Kept> {
		const { name } = run;
		// What the run started from is still in its files, or still missing from them.
		const resumed = this.latest(name, ctx);
		const commit = run.commit ?? resumed?.commit;
		const project = new Project(ctx.cwd);
		const [earlier, unfinished] = [this.ledger.ofExperiment(name, ctx), this.unfinished(name, ctx)];
		const mayReplace = run.isFinished && commit === earlier?.commit;
		const guarded =
			earlier && !mayReplace ? await this.besideEarlier({ ...run, commit }, earlier, project, ctx) : undefined;
		const { changes, files, omitted } = fit(guarded?.changes ?? run.changes, project, MAX_ENTRY_BYTES);
		const leftOut = omissionsOf([...run.leftOut, ...omitted], project);
		const isIncomplete = leftOut.some(({ isIgnored }) => !isIgnored);
		const say = (text: string, level: Kept["level"]): Kept => ({
			text: text + leftOutSentence(leftOut),
			level: isIncomplete ? "warning" : level,
			hasIgnored: leftOut.some(({ isIgnored }) => isIgnored),
		});

		const present = [...changes.map(({ path }) => project.nameOf(path)), ...leftOut.map(({ what }) => what)];
		const allLeftOut = [...leftOut, ...missingFrom(resumed).filter(({ what }) => !present.includes(what))];
		const isAside = guarded?.isAside || undefined;
		const replaced = isAside ? unfinished : earlier;
		const proposal: Proposal = {
			id: replaced?.id ?? randomUUID(),
			experiment: name,
			isSetAside: isAside,
			isUnfinished: isAside,
			lastCommand: run.testCommand === undefined ? resumed?.lastCommand : { text: run.testCommand },
			check: run.check ?? resumed?.check,
			commit,
			leftOut: allLeftOut.length > 0 ? allLeftOut : undefined,
			files,
		};
		const stays = earlier && (guarded?.isNothingNew || (files.length === 0 && (isIncomplete || guarded)));
		try {
			if (!stays && files.length > 0) this.store(proposal, replaced, ctx);
			else if (!stays && earlier) this.ledger.close(earlier, "withdrawn", ctx);
			if (!stays && unfinished && !isAside) this.ledger.close(unfinished, "withdrawn", ctx);
			if (stays && resumed && run.check && run.check.change === digestOf(await rebase(resumed, project), project))
				this.ledger.noteRun({ ...resumed, check: run.check }, ctx);
		} catch (error) {
			this.unsaved.set(name, proposal);
			const failure = `Its changes could not be stored in the session file: ${causeOf(error)}.`;
			return say(`${failure} Starting it again brings them back, until this session is closed or reloaded.`, "warning");
		}
		this.unsaved.delete(name);

		if (stays) return say("Its earlier proposal stays as it was.", "info");
		if (files.length === 0 && earlier) return say("It has undone its changes, so its proposal is withdrawn.", "info");
		if (files.length === 0)
			return leftOut.length > 0 ? say("There is no proposal.", "info") : say(NO_CHANGES, undefined);
		const taking = [...takingWork([changes], project)].map(({ path }) => project.nameOf(path));
		const what = `not applied: ${summaryOf(changes, project)}.`;
		const result = await resultsIn(project)(proposal.check, proposal.check ? await rebase(proposal, project) : []);
		const sentences = [
			isAside ? `Its earlier proposal stays. This unfinished run is kept beside it, ${what}` : `Proposed, ${what}`,
			`${summary(result)}.`,
			taking.length > 0 && `It takes away uncommitted work in ${some(taking)}.`,
		];
		const kept = say(sentences.filter(Boolean).join(" "), taking.length > 0 ? "warning" : "info");
		const text = `${kept.text} See ${this.commandName("discuss")} proposals.`;
		return { ...kept, text, isUnchecked: result.state === "unchecked" || result.state === "outdated" };
	}

	/** The latest version of that name on top of the user's files. What conflicts with them becomes a proposal of its own. */
	async resume(name: string, ctx: ExtensionContext): Promise<Resumed | undefined> {
		const proposal = this.latest(name, ctx);
		if (!proposal) return undefined;
		const project = new Project(ctx.cwd);
		const rebased = await rebase(proposal, project);
		const files = rebased.filter(({ state }) => state === "conflict").map(({ file }) => file);
		const paths = files.map(({ path }) => path);
		const missing = missingFrom(proposal).map(({ what }) => what);
		if (files.length > 0) {
			this.ledger.put({ id: randomUUID(), experiment: name, isSetAside: true, files }, ctx);
			this.ledger.close(proposal, "withdrawn", ctx, paths);
		}
		return {
			changes: changesOf(rebased),
			conflicts: paths.map(project.nameOf),
			missing,
			checked: proposal.check?.command,
		};
	}

	/** Sentences on why there is nothing of this name, or with none nothing at all, for the user to apply. */
	async faultOf(name: string | undefined, ctx: ExtensionContext): Promise<string | undefined> {
		const project = new Project(ctx.cwd);
		const all = await this.ledger.survey(ctx);
		const found = name === undefined ? all : named(name, all, project);
		if (found.length === 0) return noSuchName(name ?? "", all, project);
		if (found.some(isCurrent)) return undefined;
		const isOvertaken = found.some(({ outdated, proposal }) => outdated === "overtaken" && proposal.experiment);
		return `It is outdated: ${outdatedText(found, project)}.${isOvertaken ? " Start it again, on the user's files as they are now." : ""}`;
	}

	/** The experiment whose start brings exactly this proposal. A refused call would get a new one, named for its file. */
	nameToTry(proposal: Proposal, ctx: ExtensionContext): string | undefined {
		const { experiment, files } = proposal;
		if (experiment !== undefined) return this.latest(experiment, ctx) === proposal ? experiment : undefined;
		const project = new Project(ctx.cwd);
		if (files.some(({ path }) => project.forbids(path))) return undefined;
		const stem =
			basename(files[0]?.path ?? "")
				.replace(/^\W+|[^\w.-]/g, "")
				.slice(0, 30) || "edit";
		let name = stem;
		for (let number = 2; this.latest(name, ctx); number++) name = `${stem}-${number}`;
		return name;
	}

	/** Makes a refused call the proposal of this experiment. */
	adopt(proposal: Proposal, name: string, ctx: ExtensionContext): void {
		if (proposal.experiment === undefined) this.ledger.put({ ...proposal, experiment: name }, ctx);
	}

	/** Withdraws all that is open of an experiment. Returns true if there was anything. */
	discard(name: string, ctx: ExtensionContext): boolean {
		const own = this.ledger.open(ctx).filter(({ experiment }) => experiment === name);
		for (const proposal of own) this.ledger.close(proposal, "withdrawn", ctx);
		return this.unsaved.delete(name) || own.length > 0;
	}

	private unfinished(name: string, ctx: ExtensionContext): Proposal | undefined {
		return this.ledger.open(ctx).find(({ experiment, isUnfinished }) => experiment === name && isUnfinished);
	}

	private latest(name: string, ctx: ExtensionContext): Proposal | undefined {
		return this.unsaved.get(name) ?? this.unfinished(name, ctx) ?? this.ledger.ofExperiment(name, ctx);
	}

	/** An unfinished run may have put its earlier changes away for a moment, so those that it lacks or has reverted stay. */
	private async besideEarlier(
		run: Tried,
		earlier: Proposal,
		project: Project,
		ctx: ExtensionContext,
	): Promise<{ changes: Change[]; isAside: boolean; isNothingNew: boolean }> {
		const latest = this.latest(run.name, ctx) ?? earlier;
		const finished = await rebase(earlier, project);
		const resumed = changesOf(latest === earlier ? finished : await rebase(latest, project));
		const taking = takingWork([run.changes], project);
		const merged = new Map(run.changes.map((change) => [change.path, change]));
		for (const change of resumed) {
			const own = merged.get(change.path);
			if (!own || taking.has(own)) merged.set(change.path, change);
		}
		const has = ({ path, after }: Change): boolean => merged.has(path) && isSame(merged.get(path)?.after, after);
		const keepsAll = finished.every(({ state, change }) => state === "done" || (change && has(change)));
		const changes = [...merged.values()];
		return {
			changes,
			isAside: !keepsAll || run.commit !== earlier.commit || changes.some((change) => taking.has(change)),
			isNothingNew: merged.size === resumed.length && resumed.every(has) && !this.unsaved.has(run.name),
		};
	}

	/** A run that has left the same files costs only a small entry. */
	private store(proposal: Proposal, old: Proposal | undefined, ctx: ExtensionContext): void {
		if (!old || old.isSetAside || !isDeepStrictEqual(contentOf(proposal), contentOf(old)))
			this.ledger.put(proposal, ctx);
		else if (proposal.check !== old.check || proposal.lastCommand?.text !== old.lastCommand?.text)
			this.ledger.noteRun(proposal, ctx);
	}
}

const NO_CHANGES = "It changed no files, so there is no proposal.";

/** What a proposal lacks that a new start does not bring back, as it does ignored files. */
function missingFrom(proposal: Proposal | undefined): Omission[] {
	return proposal?.leftOut?.filter(({ isIgnored }) => !isIgnored) ?? [];
}

function contentOf({ files, commit, leftOut = [] }: Proposal): object {
	return [files.map(identityOf), commit, leftOut.map(({ what, why }: Omission) => [what, why])];
}

/** "a, b (+3 -1)" */
function summaryOf(changes: readonly Change[], { nameOf }: Project): string {
	const deadline = newDeadline();
	const size = counts(changes.map((change) => compare(change, deadline)));
	return `${some(changes.map(({ path }) => nameOf(path)))} (${size})`;
}
