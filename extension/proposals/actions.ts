import { mkdtempSync, type Stats, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isSame } from "../../lib/change.ts";
import { causeOf } from "../../lib/replace-file.ts";
import { count, oneLine, some } from "../../lib/text.ts";
import { Moves } from "../../sandbox/changes/moves.ts";
import type { CommandName } from "../mode/command-names.ts";
import type { Modes } from "../mode/modes.ts";
import { announce } from "../pi/events.ts";
import { hiddenMessage } from "../pi/log.ts";
import { notify } from "../ui/notify.ts";
import { carriedOver, combine } from "./apply/combine.ts";
import { recover } from "./apply/journal.ts";
import { journalFolder } from "./apply/journal-folder.ts";
import { changesOf, rebase } from "./apply/rebase.ts";
import { UndoHistory } from "./apply/undo.ts";
import { resultsIn, summary } from "./checks/result.ts";
import { bytesOf, type KnownChange } from "./content.ts";
import { Project } from "./project.ts";
import { fitting } from "./refused-call.ts";
import { takingWork } from "./review/uncommitted.ts";
import type { Selection } from "./standing.ts";
import { type Proposal, proposalName } from "./store/entries.ts";
import type { Ledger } from "./store/ledger.ts";
import { leftOutSentence } from "./store/omissions.ts";
import { packFile } from "./store/packing.ts";

export type Outcome = "applied" | "discarded";
export type ClosedListener = (experimentName: string, outcome: Outcome) => void;

export interface ProposalNeeds {
	readonly pi: ExtensionAPI;
	readonly commandName: CommandName;
	readonly modes: Pick<Modes, "current">;
	/** Tells the model of an experiment's end, which would otherwise follow the news of what became of its proposal. */
	tellUntold(ctx: ExtensionContext): void;
}

type Part = { readonly proposal: Proposal; readonly paths: readonly string[] };

/** Carries out what the user decides, and tells them and the model. */
export class ProposalActions {
	readonly listeners: ClosedListener[] = [];
	readonly history: UndoHistory;
	private readonly needs: ProposalNeeds;
	private readonly ledger: Ledger;

	constructor(needs: ProposalNeeds, ledger: Ledger) {
		this.history = new UndoHistory(needs.pi, ledger, (what, text, ctx) => this.tell(what, text, ctx));
		this.needs = needs;
		this.ledger = ledger;
	}

	/**
	 * Applies all of these, or says why it applies none. `wayOn` is a sentence on what the user can do about a conflict, and
	 * `warning` one to add to a success.
	 */
	async apply(selections: readonly Selection[], ctx: ExtensionContext, wayOn = "", warning = ""): Promise<boolean> {
		const project = new Project(ctx.cwd);
		const { nameOf } = project;
		const proposals = selections.map(({ proposal }) => proposal);
		const refuse = (text: string, advice = ""): false => {
			const kept = `${proposals.length === 1 ? "The proposal is" : "The proposals are"} kept.`;
			notify(ctx, `${text} ${kept} ${advice}`.trim(), "warning");
			return false;
		};
		const results = await appliedResults(selections, project);
		if (this.areStale(proposals, ctx)) return false;
		try {
			project.requireFolder();
		} catch (error) {
			return refuse(`Nothing was changed: ${causeOf(error)}.`);
		}
		const files = selections.flatMap((selection) => selection.files);
		const { changes, problems } = await combine(files, nameOf);
		for (const selection of selections)
			for (const [path, why] of await halfMoves(selection, project)) problems.set(path, why);
		if (problems.size > 0) {
			const aside = new Set(proposals.flatMap((one) => (one.isSetAside ? one.files.map(({ path }) => path) : [])));
			const causes = [...problems].map(
				([path, why]) => `${nameOf(path)}: ${why}${aside.has(path) ? " (set aside from an experiment)" : ""}`,
			);
			return refuse(`Nothing was changed. ${some(causes)}.`, proposals.length + files.length > 2 ? wayOn : "");
		}

		const others = this.ledger.waiting(ctx).filter((other) => !proposals.includes(other));
		const carried = await carriedOver(others, changes, project);
		const tried = selections.flatMap(({ proposal, files }) => (proposal.experiment === undefined ? [] : files));
		const confined = new Set(tried.map(({ file }) => file.path));
		const parted: string[] = [];
		const keepsLinks = (path: string, stats: Stats): boolean => {
			const keeps = !confined.has(path) || project.holdsAllLinks(stats);
			if (!keeps) parted.push(nameOf(path));
			return keeps;
		};
		const taken = [...takingWork([changes], project)].map(({ path }) => nameOf(path));
		const applied = {
			proposals: selections.map(({ proposal, files }) => ({ ...proposal, files: files.map(({ file }) => file) })),
			carried: others.filter(({ id }) => carried.some((other) => other.id === id)),
		};
		const failure = changes.length > 0 ? await this.history.apply(changes, keepsLinks, applied, ctx) : undefined;
		if (failure) {
			const cause = `${nameOf(failure.path)}: ${failure.why}.`;
			return refuse(failure.left.length > 0 ? [cause, ...failure.left].join(" ") : `Nothing was changed. ${cause}`);
		}

		const merged = files.filter(({ state }) => state === "merged").map(({ file }) => nameOf(file.path));
		const what = selections.length === 1 ? "the proposal" : count(selections.length, "proposal");
		const sentences = [
			changes.length > 0
				? `Applied ${what} to ${some(changes.map(({ path }) => nameOf(path)))}.`
				: `Closed ${what}: the files already have the changes.`,
			changes.length > 0 && results,
			merged.length > 0 && `Merged with your changes: ${some([...new Set(merged)])}.`,
			parted.length > 0 && `Hard links outside the project keep the old content: ${some(parted)}.`,
			taken.length > 0 && `That took away your uncommitted work in ${some(taken)}.`,
			leftOutSentence(proposals.flatMap(({ leftOut = [] }) => leftOut.filter(({ isIgnored }) => !isIgnored))).trim(),
			changes.length > 0 && `Undo it with ${this.needs.commandName("discuss")} proposals undo.`,
		];
		notify(ctx, [...sentences, warning].filter(Boolean).join(" "), warning ? "warning" : "info");
		const parts = selections.map(({ proposal, files }) => ({ proposal, paths: files.map(({ file }) => file.path) }));
		this.close(parts, "applied", project, ctx);
		for (const proposal of carried) record(() => this.ledger.put(proposal, ctx), ctx);
		for (const { proposal, paths } of parts)
			announce(this.needs.pi, "proposal-applied", { paths, experiment: proposal.experiment });
		await this.ledger.survey(ctx);
		return true;
	}

	/** A refused call whose change one of them holds goes too, or it would come back in its place. */
	async discard(chosen: readonly Proposal[], ctx: ExtensionContext): Promise<boolean> {
		const held = (await this.ledger.survey(ctx)).filter(({ heldBy }) => heldBy && chosen.includes(heldBy));
		if (this.areStale(chosen, ctx)) return false;
		const proposals = [...new Set([...chosen, ...held.map(({ proposal }) => proposal)])];
		const parts = proposals.map((proposal) => ({ proposal, paths: proposal.files.map(({ path }) => path) }));
		notify(ctx, `Discarded ${count(chosen.length, "proposal")}.`);
		this.close(parts, "discarded", new Project(ctx.cwd), ctx);
		await this.ledger.survey(ctx);
		return true;
	}

	/** Puts the user's version of one file into a proposal. If that fails, their text is saved for them. */
	edit(proposal: Proposal, change: KnownChange, ctx: ExtensionContext): void {
		const project = new Project(ctx.cwd);
		const edited = isSame(change.before, change.after) ? [] : packFile(change);
		const files = proposal.files.flatMap((file) => (file.path === change.path ? edited : file));
		try {
			if (!this.ledger.open(ctx).includes(proposal)) throw new Error("the proposal has changed since it was shown");
			if (!ctx.isIdle()) throw new Error("the model has started to work");
			if (files.length === 0) this.ledger.close(proposal, "withdrawn", ctx);
			else this.ledger.put(fitting({ ...proposal, files }), ctx);
		} catch (error) {
			const saved = join(mkdtempSync(join(tmpdir(), "pi-edit-")), basename(change.path));
			writeFileSync(saved, bytesOf(change.after) ?? "");
			notify(ctx, `Your edit is not in the proposal: ${causeOf(error)}. It is saved as ${saved}.`, "warning");
			return;
		}
		const what = described({ proposal, paths: proposal.files.map(({ path }) => path) }, project);
		const rest = files.length === 0 ? "That leaves nothing of it." : "It is not applied.";
		if (files.length === 0) notify(ctx, "That leaves nothing of the proposal, so it is closed.");
		record(() => this.tell("edited", `The user edited ${project.nameOf(change.path)} in ${what}. ${rest}`, ctx), ctx);
	}

	/** Undoes or finishes an apply that was killed. */
	recover(ctx: ExtensionContext): void {
		const notes = recover(journalFolder());
		if (notes.length > 0) notify(ctx, notes.join("\n"), "warning");
	}

	/** A run can go on behind the dialog, and add to the proposal that it shows. */
	private areStale(proposals: readonly Proposal[], ctx: ExtensionContext): boolean {
		const open = this.ledger.open(ctx);
		const areStale = proposals.some((proposal) => !open.includes(proposal));
		if (areStale) notify(ctx, "Nothing was done: the proposal has changed since it was shown.", "warning");
		return areStale;
	}

	private close(parts: readonly Part[], outcome: Outcome, project: Project, ctx: ExtensionContext): void {
		for (const { proposal, paths } of parts) {
			const isWhole = paths.length === proposal.files.length;
			record(() => this.ledger.close(proposal, outcome, ctx, isWhole ? undefined : paths), ctx);
			if (isWhole && proposal.experiment !== undefined && !proposal.isSetAside)
				for (const listener of this.listeners) listener(proposal.experiment, outcome);
		}
		const what = some(parts.map((part) => described(part, project)));
		record(() => this.tell(outcome, `The user ${outcome} ${what}.`, ctx), ctx);
	}

	private tell(what: string, sentences: string, ctx: ExtensionContext): void {
		const { pi, modes, tellUntold } = this.needs;
		const text = `[PROPOSAL ${what.toUpperCase()}]\n${sentences}${modes.current === "off" ? "" : " The mode is still on."}`;
		tellUntold(ctx);
		pi.sendMessage(hiddenMessage(`proposal-${what}`, text), { triggerTurn: false });
	}
}

/** Sentences on how what is about to be applied was checked. */
async function appliedResults(selections: readonly Selection[], project: Project): Promise<string> {
	const resultFor = resultsIn(project);
	const results = await Promise.all(selections.map(({ proposal, files }) => resultFor(proposal.check, files)));
	const lines = results.map(summary);
	if (lines.length === 1 || results.every(({ state }) => state === "unchecked")) return `${lines[0]}.`;
	const named = selections.map(({ proposal }, index) => `${proposalName(proposal, project)}: ${lines[index]}.`);
	return `${named.join(" ")} They were not checked together.`;
}

/** Why a chosen deletion cannot be applied, by path: the file's content goes to one that is not chosen. */
async function halfMoves({ proposal, files }: Selection, project: Project): Promise<[string, string][]> {
	const chosen = new Set(files.map(({ file }) => file.path));
	const others = proposal.files.filter(({ path, after }) => after && !chosen.has(path));
	if (others.length === 0) return [];
	const moves = new Moves(changesOf(files));
	for (const { file, change } of moves.isLooking ? await rebase({ ...proposal, files: others }, project) : []) {
		const bytes = bytesOf(change?.after);
		if (bytes) moves.leaveOut(file.path, bytes);
	}
	return moves
		.split([])
		.held.flatMap(({ path, reason }) =>
			reason.kind === "moved" && reason.isCertain
				? [[path, `its content goes to ${project.nameOf(reason.to)}, which is not chosen`]]
				: [],
		);
}

function described(
	{ proposal: { experiment, files, isSetAside, isUnfinished }, paths }: Part,
	{ nameOf }: Project,
): string {
	const names = some(paths.map(nameOf));
	if (experiment === undefined) return `your proposed ${files[0]?.edits ? "edit" : "write"} to ${names}`;
	const part =
		paths.length < files.length
			? "part of "
			: isSetAside
				? isUnfinished
					? "the unfinished run of "
					: "what was set aside from "
				: "";
	return `${part}experiment ${oneLine(experiment, 60)} (${names})`;
}

/** A full disk can refuse the entry after the files have been changed. */
function record(write: () => void, ctx: ExtensionContext): void {
	try {
		write();
	} catch (error) {
		notify(ctx, `The session file could not record that: ${causeOf(error)}.`, "warning");
	}
}
