import { randomUUID } from "node:crypto";
import { statSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Content } from "../../lib/change.ts";
import { isSame } from "../../lib/change.ts";
import { followLinks, lineage, statOf } from "../../lib/paths.ts";
import { causeOf } from "../../lib/replace-file.ts";
import type { Stored } from "../pi/log.ts";
import { changesOf, rebase } from "./apply/rebase.ts";
import { MAX_CONTENT_BYTES, MIB, newFileMode, readContent } from "./content.ts";
import { edited, resolveAsPi } from "./pi-tools.ts";
import type { Project } from "./project.ts";
import { isReplacements, type Proposal } from "./store/entries.ts";
import { MAX_ENTRY_BYTES, type PackedFile, packFile, type Replacement, sizeOf } from "./store/packing.ts";
import { relocation } from "./store/relocation.ts";

/**
 * The proposal for a refused `edit` or `write`: a new one, one of `open` that it has joined, or the very one of `open` that
 * it repeats. Throws if the call does not apply.
 */
export async function proposeCall(
	tool: string,
	input: unknown,
	open: readonly Proposal[],
	project: Project,
	cwd: string,
): Promise<Proposal> {
	const { path: given, content, edits } = (input ?? {}) as Stored;
	if (typeof given !== "string" || given.includes("\0")) throw new Error("`path` must be a file's name");
	// Pi and the model go on using the old name of a project that was renamed.
	const relocate = relocation(resolve(cwd, relative(project.cwd, project.top)), project);
	const { path, before } = readTarget(relocate(await resolveAsPi(given, cwd)));

	if (tool === "write") {
		if (typeof content !== "string") throw new Error("`content` must be a string");
		if (Buffer.byteLength(content) > MAX_CONTENT_BYTES)
			throw new Error(`\`content\` is larger than ${MAX_CONTENT_BYTES / MIB} MiB`);
		const after: Content = { kind: "file", bytes: Buffer.from(content), mode: before?.mode ?? newFileMode() };
		if (isSame(before, after)) throw new Error(`${given} already has this content`);
		return alone(packFile({ path, before, after }), open);
	}

	if (!isReplacements(edits)) throw new Error("`edits` must be a list of `oldText` and `newText` strings");
	const calls = [edits.map(({ oldText, newText }) => ({ oldText, newText }))];
	let file: PackedFile;
	try {
		if (!before) throw new Error(`${given} does not exist`);
		const after = { ...before, bytes: await edited(before.bytes, calls, given) };
		if (isSame(before, after)) throw new Error(`the edit leaves ${given} as it is`);
		file = packFile({ path, before, after }, calls);
	} catch (error) {
		// The model may be building on what it proposed earlier.
		let cause = error;
		for (const proposal of open.toReversed()) {
			const both = await joined(proposal, path, calls, project).catch((other: unknown) => {
				if (!before) cause = other;
			});
			if (both) return fitting(both);
		}
		throw cause;
	}
	return alone(file, open);
}

function readTarget(absolute: string): { path: string; before: (Content & { kind: "file" }) | undefined } {
	try {
		const path = followLinks(absolute);
		const folder = lineage(dirname(path)).find((above) => statOf(above));
		if (folder && !statOf(folder)?.isDirectory()) throw new Error(`ENOTDIR: ${folder} is not a folder`);
		if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) throw new Error("it is not a regular file");
		const before = readContent(path);
		return { path, before: before?.kind === "file" ? before : undefined };
	} catch (error) {
		throw new Error(`${absolute}: ${causeOf(error)}`);
	}
}

function alone(file: PackedFile, open: readonly Proposal[]): Proposal {
	const repeats = ({ experiment, files }: Proposal): boolean =>
		experiment === undefined && isDeepStrictEqual(files.map(identityOf), [identityOf(file)]);
	return open.find(repeats) ?? fitting({ id: randomUUID(), files: [file] });
}

/** What makes two stored changes the same change. */
export function identityOf({ path, before, after }: PackedFile): object {
	return { path, before, after };
}

async function joined(
	proposal: Proposal,
	path: string,
	calls: readonly Replacement[][],
	project: Project,
): Promise<Proposal | undefined> {
	const old = proposal.files.find((file) => file.path === path);
	const [change] = old ? changesOf(await rebase({ ...proposal, files: [old] }, project)) : [];
	if (change?.after?.kind !== "file") return undefined;
	const after = { ...change.after, bytes: await edited(change.after.bytes, calls, project.nameOf(path)) };
	const file = packFile({ ...change, after }, old?.edits && [...old.edits, ...calls]);
	return { ...proposal, files: proposal.files.map((other) => (other === old ? file : other)) };
}

/** Throws a clause if one entry cannot hold it. */
export function fitting(proposal: Proposal): Proposal {
	if (sizeOf(proposal) > MAX_ENTRY_BYTES) throw new Error(`it takes more than ${MAX_ENTRY_BYTES / MIB} MiB compressed`);
	return proposal;
}
