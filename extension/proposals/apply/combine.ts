// Joins the changes that several proposals make to the same file.
import type { Content } from "../../../lib/change.ts";
import { isSame } from "../../../lib/change.ts";
import type { KnownChange } from "../content.ts";
import { merge, newDeadline } from "../diff/lines.ts";
import { edited } from "../pi-tools.ts";
import type { Project } from "../project.ts";
import type { Proposal } from "../store/entries.ts";
import { packFile } from "../store/packing.ts";
import { obstacles } from "./folders.ts";
import { changesOf, type Rebased, rebase } from "./rebase.ts";

/** One change for each path, from files that may belong to several proposals. `problems` says by path why there is none. */
export async function combine(
	files: readonly Rebased[],
	nameOf: (path: string) => string,
): Promise<{ changes: KnownChange[]; problems: Map<string, string> }> {
	const byPath = new Map<string, KnownChange>();
	const problems = new Map<string, string>();
	const deadline = newDeadline();
	for (const item of files) {
		const { path } = item.file;
		if (item.state === "conflict") problems.set(path, item.why);
		if (item.state === "conflict" || item.state === "done") continue;
		const earlier = byPath.get(path);
		const both = earlier ? await together(earlier, item.change, item.file.edits, deadline) : item.change;
		if (both) byPath.set(path, both);
		else problems.set(path, "two proposals change it in ways that conflict");
	}
	const changes = [...byPath.values()];
	return { changes, problems: problems.size > 0 ? problems : obstacles(changes, nameOf) };
}

/**
 * Models often propose several edits to one file, and applying one must not overtake those on the lines next to it. Gives
 * the edits among `others` as they will be once `changes` are made. One that does not go with them is left as it is.
 */
export async function carriedOver(
	others: readonly Proposal[],
	changes: readonly KnownChange[],
	project: Project,
): Promise<Proposal[]> {
	const carried: Proposal[] = [];
	const deadline = newDeadline();
	for (const other of others) {
		const { path, edits } = other.files[0] ?? {};
		const first = edits && changes.find((change) => change.path === path);
		const [second] = first ? changesOf(await rebase(other, project, deadline)) : [];
		const both = first && second && (await together(first, second, edits, deadline));
		if (both && both !== first) carried.push({ ...other, files: [packFile({ ...both, before: first.after }, edits)] });
	}
	return carried;
}

/** Both changes to one file, or nothing if they conflict. `edits` are the calls that made the second. */
export async function together(
	first: KnownChange,
	second: KnownChange,
	edits: Rebased["file"]["edits"],
	deadline: number,
): Promise<KnownChange | undefined> {
	const [base, ours, theirs] = [first.before, first.after, second.after];
	if (isSame(ours, theirs)) return first;
	if (base?.kind !== "file" || ours?.kind !== "file" || theirs?.kind !== "file") return undefined;
	const bytes =
		merge(base.bytes, ours.bytes, theirs.bytes, deadline) ??
		// Edits to neighbouring lines, or to parts of one line, do not merge but can be made one after the other.
		(edits && (await edited(ours.bytes, edits, first.path).catch(() => undefined)));
	const after: Content | undefined = bytes && {
		kind: "file",
		bytes,
		mode: ours.mode === base.mode ? theirs.mode : ours.mode,
	};
	return after && { ...first, after };
}
