// Fits a stored proposal onto the user's files as they are now.
import { lstatSync } from "node:fs";
import type { Change, Content } from "../../../lib/change.ts";
import { isSame } from "../../../lib/change.ts";
import { causeOf, requireWritable } from "../../../lib/replace-file.ts";
import { holdsSame, type KnownChange, readContent, type Stamp, stampOf } from "../content.ts";
import { merge, newDeadline } from "../diff/lines.ts";
import { edited } from "../pi-tools.ts";
import type { Project } from "../project.ts";
import type { Proposal } from "../store/entries.ts";
import { newBytes, oldBytes, type PackedFile } from "../store/packing.ts";
import { obstacles } from "./folders.ts";

const CHANGED = "it has changed since it was proposed";
const DAMAGED = "its entry in the session is damaged";

/** What a proposed change comes to for the file as it is now. */
export type Rebased = { readonly file: PackedFile } & (
	| { readonly state: "ready" | "merged"; readonly change: KnownChange }
	| { readonly state: "done"; readonly change?: undefined }
	/** `change` is what was proposed, as far as that can still be shown. `why` is a clause. */
	| {
			readonly state: "conflict";
			readonly change: Change | undefined;
			readonly why: string;
			readonly isOvertaken?: boolean;
	  }
);

export async function rebase(proposal: Proposal, project: Project, deadline = newDeadline()): Promise<Rebased[]> {
	const files: Rebased[] = [];
	for (const file of proposal.files) {
		const why = proposal.experiment === undefined ? undefined : project.forbids(file.path);
		files.push(why ? { file, state: "conflict", change: undefined, why } : await rebaseFile(file, deadline));
	}
	const blocked = obstacles(changesOf(files), project.nameOf);
	return files.map((item) => {
		const why = blocked.get(item.file.path);
		return why ? { file: item.file, state: "conflict", change: item.change, why } : item;
	});
}

/** What applying these would write. */
export function changesOf(files: readonly Rebased[]): KnownChange[] {
	return files.flatMap((item) => (item.state === "ready" || item.state === "merged" ? item.change : []));
}

/** The change as it was proposed, as far as the entry and the file's current content still give it. */
function unpack(file: PackedFile, current: Content | undefined): Change | undefined {
	const old = oldBytes(file, current);
	const after = contentOf(file.after, newBytes(file, old));
	const before = file.before === "unknown" ? file.before : contentOf(file.before, old);
	return after === "unknown" ? undefined : { path: file.path, before, after };
}

function contentOf(stamp: Stamp, bytes: Buffer | undefined): Change["before"] {
	if (stamp?.kind !== "file") return stamp ?? undefined;
	return bytes ? { kind: "file", bytes, mode: stamp.mode } : "unknown";
}

async function rebaseFile(file: PackedFile, deadline: number): Promise<Rebased> {
	const { path } = file;
	let shown: Change | undefined;
	let isUntouched = true;
	try {
		const current = readContent(path);
		const proposed = unpack(file, current);
		shown = proposed?.before === "unknown" ? { ...proposed, before: current } : proposed;
		isUntouched = file.before !== "unknown" && holdsSame(file.before, stampOf(current));
		const after = withMode(await outcome(file, proposed, current, isUntouched, deadline), file, current);
		if (isSame(current, after)) return { file, state: "done" };
		if (current?.kind === "file" && after?.kind === "file" && after.mode === current.mode)
			requireWritable(path, lstatSync(path));
		return { file, state: isUntouched ? "ready" : "merged", change: { path, before: current, after } };
	} catch (error) {
		return { file, state: "conflict", change: shown, why: causeOf(error), isOvertaken: !isUntouched };
	}
}

/** What should stand at the path. Throws a clause if the user's change and the proposed one do not go together. */
async function outcome(
	file: PackedFile,
	proposed: Change | undefined,
	current: Content | undefined,
	isUntouched: boolean,
	deadline: number,
): Promise<Content | undefined> {
	if (holdsSame(file.after, stampOf(current))) return current;
	if (file.before === "unknown") throw new Error("it was changed while the experiment ran");
	if (isUntouched && proposed) return proposed.after;
	if (isUntouched && !file.edits) throw new Error(DAMAGED);
	if (!current) throw new Error("it has been deleted since it was proposed");
	if (current.kind !== "file" || file.before?.kind !== "file" || file.after?.kind !== "file") throw new Error(CHANGED);
	// Only the mode was to change.
	if (holdsSame(file.before, file.after)) return current;

	const { before, after } = proposed ?? {};
	let bytes: Buffer | undefined;
	if (before !== "unknown" && before?.kind === "file" && after?.kind === "file")
		bytes = merge(before.bytes, current.bytes, after.bytes, deadline);
	else if (file.edits && (isUntouched || !wouldRepeat(file, current.bytes)))
		bytes = await edited(current.bytes, file.edits, file.path).catch(() => undefined);
	if (!bytes) throw new Error(isUntouched ? DAMAGED : CHANGED);
	return { ...current, bytes };
}

/** An edit that only adds text still finds its place after the user has made it by hand. */
export function wouldRepeat({ edits = [] }: PackedFile, bytes: Buffer): boolean {
	const text = bytes.toString().replaceAll("\r\n", "\n");
	return edits.flat().some(({ oldText, newText }) => newText.includes(oldText) && text.includes(newText));
}

/** A file keeps the mode that it has now, but for the bits that the proposal changes. */
function withMode(result: Content | undefined, file: PackedFile, current: Content | undefined): Content | undefined {
	const { before, after } = file;
	if (result?.kind !== "file" || current?.kind !== "file" || after?.kind !== "file") return result;
	// Where the old mode is not known, only whether the file can be run is taken from the proposal.
	const changed = before !== "unknown" && before?.kind === "file" ? before.mode ^ after.mode : after.mode & 0o111;
	return { ...result, mode: (current.mode & ~changed) | (after.mode & changed) };
}
