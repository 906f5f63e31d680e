import { relative } from "node:path";
import type { Change } from "../../../lib/change.ts";
import { count, oneLine } from "../../../lib/text.ts";
import { type Ignored, ignoredIn } from "../../../sandbox/changes/ignored.ts";
import { changesOf, type Rebased } from "../apply/rebase.ts";
import { headLines, type Result, resultsIn, runLines, summary } from "../checks/result.ts";
import { type Comparison, compare, counts, DiffBudget, facts } from "../diff/diff.ts";
import { newDeadline } from "../diff/lines.ts";
import type { Project } from "../project.ts";
import type { Standing } from "../standing.ts";
import type { Proposal } from "../store/entries.ts";
import { takingWork } from "./uncommitted.ts";

export const HEADING = "── ";
const TAKES_WORK = "takes away your uncommitted work";
const MAX_LINES = 3000;
const MAX_CHARACTERS = 200_000;

export interface FileView {
	readonly rebased: Rebased;
	readonly comparison: Comparison | undefined;
	readonly name: string;
	/** "edit a.ts (+3 -1)", and what else the user should know. */
	readonly label: string;
	/** A deletion, a new executable, a link that leaves the project, an ignored file, lost work, or a conflict. */
	readonly needsCare: boolean;
	readonly takesWork: boolean;
}

/** A proposal as the user sees it: against the files as they are now, so that what is shown is what is applied. */
export interface View {
	readonly proposal: Proposal;
	readonly label: string;
	readonly files: readonly FileView[];
	readonly result: Result;
}

export async function viewsOf(all: readonly Standing[], project: Project): Promise<View[]> {
	const deadline = newDeadline();
	const taking = takingWork(
		all.map(({ files }) => changesOf(files)),
		project,
	);
	const ignored = ignoredIn(project.top);
	const resultFor = resultsIn(project);
	const results = await Promise.all(all.map(({ proposal, files }) => resultFor(proposal.check, files)));
	return all.map(({ proposal, files: rebased, outdated }, index) => {
		const links = new Map(
			proposal.files.map(({ path, after }) => [path, after?.kind === "link" ? after.target : undefined]),
		);
		const context = {
			project,
			links,
			taking,
			deadline,
			ignored: proposal.experiment === undefined ? undefined : ignored,
		};
		const files = rebased.map((item) => fileView(item, context));
		return {
			proposal,
			files,
			result: results[index] as Result,
			label: labelOf(proposal, files, outdated),
		};
	});
}

interface ViewContext {
	readonly project: Project;
	/** The target of each path that the proposal makes a link, and nothing for its other paths. */
	readonly links: ReadonlyMap<string, string | undefined>;
	readonly taking: ReadonlySet<Change>;
	/** Only for an experiment, where an ignored file is the exception. */
	readonly ignored: Ignored | undefined;
	readonly deadline: number;
}

function fileView(rebased: Rebased, { project, links, taking, ignored, deadline }: ViewContext): FileView {
	const { path, before, after, edits } = rebased.file;
	const comparison = rebased.change && compare(rebased.change, deadline);
	const leads = after?.kind === "link" ? project.escapeOf(path, links) : undefined;
	const takesWork = rebased.change !== undefined && taking.has(rebased.change);
	const isIgnored = project.has(path) && ignored?.has(relative(project.top, path), false);
	const warnings = [takesWork && TAKES_WORK, isIgnored && "ignored by git", leads].flatMap((note) => note || []);
	const notes = [...(comparison ? facts(comparison) : []), ...warnings];
	const needsCare = !after || warnings.length > 0 || notes.includes("new executable") || rebased.state === "conflict";
	if (rebased.state === "merged") notes.push("merged with your changes");
	if (rebased.state === "done") notes.push("the file already has this");
	if (rebased.state === "conflict") notes.push(`cannot be applied: ${oneLine(rebased.why, 400)}`);

	const isEdit = edits || comparison?.hunks?.every(({ start, end }) => end - start < comparison.old.length);
	const verb = !after ? "delete" : !before ? "create" : isEdit ? "edit" : "replace";
	const size = comparison && comparison.added + comparison.removed > 0 ? ` (${counts([comparison])})` : "";
	const label = [`${verb} ${project.nameOf(path)}${size}`, ...notes].join(" · ");
	return { rebased, comparison, needsCare, takesWork, label, name: project.nameOf(path) };
}

function labelOf(proposal: Proposal, files: readonly FileView[], outdated: Standing["outdated"]): string {
	const { experiment, isSetAside, isUnfinished } = proposal;
	const takesWork = files.some((file) => file.takesWork);
	const state = outdated ?? (files.some(({ rebased }) => rebased.state === "conflict") && "blocked");
	const mark = (takesWork ? "! " : "") + (state ? `[${state}] ` : "");
	const [first] = files;
	if (experiment === undefined && first && files.length === 1) return mark + first.label;
	const size = counts(files.flatMap(({ comparison }) => comparison ?? []));
	const name = `${isUnfinished ? "unfinished run of " : isSetAside ? "set aside from " : ""}experiment ${oneLine(experiment ?? "", 60)}`;
	return `${mark}${name}: ${count(files.length, "file")} (${size})${takesWork ? ` · ${TAKES_WORK}` : ""}`;
}

/** A line of the list of proposals. */
export function listedProposal({ label, result }: View): string {
	return `${label} · ${summary(result)}`;
}

/** A line of the file list. */
export function listed({ label, needsCare }: FileView): string {
	return `${needsCare ? "!" : " "} ${label}`;
}

/** The files' diffs in the form of Pi's own, each under its label if there are several. */
export function diffText(files: readonly FileView[]): string {
	const budget = new DiffBudget(MAX_LINES, MAX_CHARACTERS);
	// The smallest are served first, so that a lock file cannot crowd out the change itself.
	const taken = new Map(
		files
			.flatMap(({ comparison }) => comparison ?? [])
			.sort((a, b) => a.added + a.removed - b.added - b.removed)
			.flatMap((one) => (one.added + one.removed === 0 || budget.isFull ? [] : [[one, budget.take(one)] as const])),
	);
	const parts = files.flatMap(({ comparison, label }) => {
		const shown = comparison && taken.get(comparison);
		if (!shown) return [];
		const { rows, rest } = shown;
		const width = rows.reduce((most, { old, fresh }) => Math.max(most, String(Math.max(old, fresh) + 1).length), 1);
		const lines = rows.flatMap(({ sign, old, fresh, text, lacksNewline, startsGroup }, index) => [
			...(startsGroup && index > 0 ? [` ${" ".repeat(width)} ...`] : []),
			`${sign}${String((sign === "-" ? old : fresh) + 1).padStart(width)} ${text.replaceAll("\t", "  ")}`,
			...(lacksNewline && sign !== " " ? ["\\ no newline at the end"] : []),
		]);
		return [...(files.length > 1 ? ["", HEADING + label] : []), ...lines, ...rest];
	});
	const more =
		budget.isFull && files.length > 1 ? ["", "… The longest diffs are cut. Each file can be shown by itself."] : [];
	return [...parts, ...more].join("\n");
}

/** All that there is to read about a proposal. A refused edit has no list of files. */
export function proposalText(view: View): string {
	const isCall = view.proposal.experiment === undefined && view.files.length === 1;
	return [...aboutLines(view, !isCall), diffText(view.files)].join("\n").trimEnd();
}

/** The result of its check, and what it holds and lacks. */
export function aboutLines(
	{ proposal: { check, commit, leftOut = [] }, files, result }: View,
	listsFiles = true,
): string[] {
	const head = headLines(result, result.state === "outdated" ? check?.command : undefined);
	const list = (needCare: boolean): string[] =>
		files.filter(({ needsCare }) => listsFiles && needsCare === needCare).map(listed);
	const elsewhere = commit ? [`! made on commit ${oneLine(commit)}, so it includes all that differs there`] : [];
	const omitted = (areIgnored: boolean): string[] =>
		leftOut.flatMap(({ what, why, isIgnored = false }) =>
			isIgnored === areIgnored ? `${isIgnored ? " " : "!"} left out: ${oneLine(what, 400)} · ${oneLine(why, 400)}` : [],
		);
	// What needs care comes first, so that neither output nor a long list can push it out of sight.
	const care = [...elsewhere, ...omitted(false), ...list(true)];
	return [...head, ...care, ...runLines(result), ...list(false), ...omitted(true)];
}
