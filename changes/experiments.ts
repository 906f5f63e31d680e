import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Change } from "../lib/change.ts";
import { isSame } from "../lib/change.ts";
import { causeOf } from "../lib/replace-file.ts";
import { count } from "../lib/text.ts";
import { foldersAbove } from "./content.ts";
import { compare, counts } from "./diff.ts";
import type { LastCommand } from "./entries.ts";
import type { Ledger } from "./ledger.ts";
import { newDeadline } from "./lines.ts";
import { packFiles } from "./packing.ts";
import { Project } from "./project.ts";
import { changesOf, rebase } from "./rebase.ts";
import { essence } from "./refused-call.ts";

const MAX_COMMAND_LENGTH = 1000;
const MAX_NAMED = 5;

export interface ExperimentResult {
	readonly name: string;
	readonly changes: readonly Change[];
	readonly lastCommand?: LastCommand | undefined;
}

/** `summary` is for the model, and `why` is a clause. */
export type Kept = { readonly kept: true; readonly summary: string } | { readonly kept: false; readonly why: string };

export interface Resumed {
	/** From the user's files as they are now. */
	readonly changes: Change[];
	/** The names, fit to be shown, of the files that keep the user's version. */
	readonly conflicts: string[];
}

/** Makes the changes the one proposal of that name. With none, it is withdrawn. If they cannot be kept, it stays as it was. */
export function keepExperiment(ledger: Ledger, result: ExperimentResult, ctx: ExtensionContext): Kept | undefined {
	const { name } = result;
	const project = new Project(ctx.cwd);
	const { changes, refused } = vetted(result.changes, project);
	const leftOut = some(refused);
	if (changes.length === 0 && leftOut) return { kept: false, why: `every change was left out: ${leftOut}` };

	const old = ledger.ofExperiment(name, ctx);
	const lastCommand = result.lastCommand && {
		text: result.lastCommand.text.slice(0, MAX_COMMAND_LENGTH),
		status: result.lastCommand.status,
	};
	try {
		const files = packFiles(changes, project.nameOf);
		const isRepeat = isDeepStrictEqual(files.map(essence), old?.files.map(essence));
		if (files.length === 0 && old) ledger.close(old, "withdrawn", ctx);
		const hasNews = isRepeat && lastCommand && !isDeepStrictEqual(lastCommand, old?.lastCommand);
		if (files.length > 0 && !isRepeat)
			ledger.put({ id: old?.id ?? randomUUID(), experiment: name, lastCommand, files }, ctx);
		else if (hasNews) ledger.noteRun(name, lastCommand, ctx);
	} catch (error) {
		return { kept: false, why: causeOf(error) };
	}
	if (changes.length === 0) return undefined;

	const deadline = newDeadline();
	const size = counts(changes.map((change) => compare(change, deadline)));
	const names = some(changes.map(({ path }) => project.nameOf(path)));
	return {
		kept: true,
		summary: `${count(changes.length, "file")} (${size}): ${names}${leftOut && `. Left out: ${leftOut}`}`,
	};
}

/** The proposal of that name on top of the user's files. What conflicts with them becomes a proposal of its own. */
export async function resumeExperiment(
	ledger: Ledger,
	name: string,
	ctx: ExtensionContext,
): Promise<Resumed | undefined> {
	const proposal = ledger.ofExperiment(name, ctx);
	if (!proposal) return undefined;
	const project = new Project(ctx.cwd);
	const rebased = await rebase(proposal, project);
	const files = rebased.filter(({ state }) => state === "conflict").map(({ file }) => file);
	const paths = files.map(({ path }) => path);
	if (files.length > 0) {
		ledger.put({ id: randomUUID(), experiment: name, isSetAside: true, files }, ctx);
		ledger.close(proposal, "withdrawn", ctx, paths);
	}
	return { changes: changesOf(rebased), conflicts: paths.map(project.nameOf) };
}

/** "a, b, c, d, e and 3 more" */
export function some(items: readonly string[]): string {
	const more = items.length - MAX_NAMED;
	return items.slice(0, MAX_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** What a proposal may hold of what an experiment wrote, in the order of the paths. */
function vetted(all: readonly Change[], project: Project): { changes: Change[]; refused: string[] } {
	const byPath = new Map(all.map((change) => [change.path, withoutSpecialBits(change)]));
	const changes: Change[] = [];
	const refused: string[] = [];
	for (const change of [...byPath.values()].sort((a, b) => (a.path < b.path ? -1 : 1))) {
		const { path, before, after } = change;
		if (before !== "unknown" && isSame(before, after)) continue;
		const isBelowFile = after && foldersAbove(path).some((folder) => byPath.get(folder)?.after);
		const why = project.forbids(path) ?? (isBelowFile ? "it lies below a link or a file" : undefined);
		if (why) refused.push(`${project.nameOf(path)} (${why})`);
		else changes.push(change);
	}
	return { changes, refused };
}

/** An experiment cannot add the setuid, setgid or sticky bit. */
function withoutSpecialBits(change: Change): Change {
	const { before, after } = change;
	const allowed = 0o777 | (before !== "unknown" && before?.kind === "file" ? before.mode : 0);
	return after?.kind === "file" ? { ...change, after: { ...after, mode: after.mode & allowed } } : change;
}
