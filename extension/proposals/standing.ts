// Which open proposals still wait for the user. It is worked out from the files each time, so one can come back.
import { isSame } from "../../lib/change.ts";
import { oneLine, some } from "../../lib/text.ts";
import { together } from "./apply/combine.ts";
import { changesOf, type Rebased, rebase, wouldRepeat } from "./apply/rebase.ts";
import { newDeadline } from "./diff/lines.ts";
import type { Project } from "./project.ts";
import { type Proposal, proposalName } from "./store/entries.ts";

/** Some or all of a proposal's files. */
export interface Selection {
	readonly proposal: Proposal;
	readonly files: readonly Rebased[];
}

export interface Standing extends Selection {
	/** Why it is not listed, counted or applied with the rest. */
	readonly outdated?: "already in the files" | "overtaken" | "redone" | undefined;
	/** For a refused call, the experiment's proposal that has all of its change. */
	readonly heldBy?: Proposal | undefined;
}

/** `open` is all the open proposals, oldest first. The outdated ones come last. */
export async function standingsOf(open: readonly Proposal[], project: Project): Promise<Standing[]> {
	const deadline = newDeadline();
	const all: Standing[] = [];
	for (const proposal of open) {
		const files = await rebase(proposal, project, deadline);
		const isOvertaken = files.some((file) => file.state === "conflict" && file.isOvertaken);
		const isDone = files.every(({ state }) => state === "done");
		all.push({ proposal, files, outdated: isOvertaken ? "overtaken" : isDone ? "already in the files" : undefined });
	}
	const current = all.filter(({ outdated }) => !outdated);
	for (const one of current) Object.assign(one, await redoneAmong(current, one, deadline));
	return all.sort((a, b) => Number(!!a.outdated) - Number(!!b.outdated));
}

/** A refused call is redone by an experiment that has its change, and by any later proposal that takes its place. */
async function redoneAmong(
	all: readonly Standing[],
	call: Standing,
	deadline: number,
): Promise<Pick<Standing, "outdated" | "heldBy">> {
	const [own] = call.files;
	if (call.proposal.experiment !== undefined || own?.state === "conflict" || !own?.change) return {};
	let isReplaced = false;
	let isLater = false;
	for (const { proposal, files } of all) {
		isLater ||= proposal === call.proposal;
		const rival = files.find(({ file }) => file.path === own.file.path);
		const [theirs] = changesOf(rival && proposal !== call.proposal && !proposal.isSetAside ? [rival] : []);
		if (!theirs) continue;
		if (proposal.experiment === undefined) {
			isReplaced ||= isLater && !rival?.file.edits;
			continue;
		}
		const isRepeat = theirs.after?.kind === "file" && wouldRepeat(own.file, theirs.after.bytes);
		const both = await together(theirs, own.change, isRepeat ? undefined : own.file.edits, deadline);
		if (both ? isSame(both.after, theirs.after) : isRepeat) return { outdated: "redone", heldBy: proposal };
		isReplaced ||= isLater && !both;
	}
	return isReplaced ? { outdated: "redone" } : {};
}

export function isCurrent({ outdated }: Standing): boolean {
	return outdated === undefined;
}

/** Alternatives are experiments that change the same file. */
export function areRivals(one: Proposal, other: Proposal): boolean {
	if (one.experiment === undefined || other.experiment === undefined || one.experiment === other.experiment)
		return false;
	const paths = new Set(one.files.map(({ path }) => path));
	return other.files.some(({ path }) => paths.has(path));
}

/** "a (overtaken), b (redone)" */
export function outdatedText(all: readonly Standing[], project: Project): string {
	return some(
		all.flatMap(({ proposal, outdated }) =>
			outdated
				? `${proposal.isSetAside ? "what was set aside from " : ""}${proposalName(proposal, project)} (${outdated})`
				: [],
		),
	);
}

/** All that have this name, or else the one with this number. */
export function named<One extends Standing>(text: string, all: readonly One[], project: Project): One[] {
	const found = all.filter(({ proposal }) => proposalName(proposal, project) === text);
	return found.length === 0 && /^[1-9]\d*$/.test(text) ? all.slice(Number(text) - 1, Number(text)) : found;
}

/** Of those with one name, the ones that the name means first: not what is outdated, or set aside beside them. */
export function foremost<One extends Standing>(all: readonly One[]): readonly One[] {
	const own = all.filter(({ proposal }) => !proposal.isSetAside);
	return [own.filter(isCurrent), own].find(({ length }) => length > 0) ?? all;
}

/** Sentences for a name that fits none. */
export function noSuchName(text: string, all: readonly Standing[], project: Project): string {
	return all.length === 0
		? "There are no proposals."
		: `No proposal is named "${oneLine(text, 60)}". ${openText(all, project)}`;
}

export function openText(all: readonly Standing[], project: Project): string {
	const list = all.map(({ proposal }, index) => `${index + 1}. ${proposalName(proposal, project)}`);
	return `Open: ${some(list, 20)}.`;
}
