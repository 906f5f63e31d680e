import { isAbsolute, resolve } from "node:path";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../../lib/text.ts";
import { type Stored, stored } from "../../pi/log.ts";
import { type Check, checkIn } from "../checks/evidence.ts";
import { newFileMode } from "../content.ts";
import type { Project } from "../project.ts";
import type { Omission } from "./omissions.ts";
import { type PackedFile, packFile, type Replacement } from "./packing.ts";
import { type Relocate, relocated } from "./relocation.ts";

export const ENTRY_VERSION = 4;

/** What a `proposal` entry holds. A later entry with the same `id` takes its place. */
export interface Proposal {
	readonly id: string;
	readonly files: readonly PackedFile[];
	/** The experiment that it came from. Without one, it is a refused `edit` or `write`. */
	readonly experiment?: string | undefined;
	/** It is not the experiment's own proposal: its files conflicted when that was taken up again, or it is unfinished. */
	readonly isSetAside?: boolean | undefined;
	/** A later run, which was interrupted or ended with work in a stash. The experiment's next start goes on from it. */
	readonly isUnfinished?: boolean | undefined;
	/** The commit that the experiment ended on, if that does not build on the user's. */
	readonly commit?: string | undefined;
	readonly leftOut?: readonly Omission[] | undefined;
	/** What is offered as a check: the last tests that the experiment ran, or before version 4 its last command. */
	readonly lastCommand?: { readonly text: string } | undefined;
	/** The latest one. It may have been made on other files. */
	readonly check?: Check | undefined;
}

/** What the user calls it by: its experiment, or else its file. */
export function proposalName({ experiment, files }: Proposal, project: Project): string {
	return experiment === undefined ? project.nameOf(files[0]?.path ?? "") : oneLine(experiment, 60);
}

/** Each name once. */
export function proposalNames(proposals: readonly Proposal[], project: Project): string[] {
	return [...new Set(proposals.map((proposal) => proposalName(proposal, project)))];
}

/** The open proposals after one more entry, oldest first. `relocation` is given the project's folder as the entry has it. */
export function followProposals(
	open: readonly Proposal[],
	entry: SessionEntry,
	relocation: (top: unknown) => Relocate,
): readonly Proposal[] {
	const data = stored(entry, "proposal");
	const read =
		data && (data.v === 2 || data.v === 3 || data.v === ENTRY_VERSION ? checkedProposal(data) : fromVersion1(data));
	if (read) {
		const added = relocated(read, relocation(data?.project));
		const index = open.findIndex(({ id }) => id === added.id);
		return index < 0 ? [...open, added] : open.with(index, added);
	}

	const run = stored(entry, "proposal-run");
	if (run) {
		const isMeant = ({ id, experiment, isSetAside }: Proposal): boolean =>
			run.id === undefined ? experiment === run.experiment && !isSetAside : id === run.id;
		const [lastCommand, check] = [commandOf(run.lastCommand), checkIn(run.check)];
		return open.map((one) => (isMeant(one) ? { ...one, lastCommand: lastCommand ?? one.lastCommand, check } : one));
	}

	const outcome = stored(entry, "proposal-outcome");
	if (!outcome) return open;
	const paths = Array.isArray(outcome.paths)
		? new Set(outcome.paths.filter(isPath).map(relocation(outcome.project)))
		: undefined;
	return open.flatMap((proposal) => {
		if (proposal.id !== outcome.id) return proposal;
		const files = proposal.files.filter(({ path }) => paths && !paths.has(path));
		return files.length > 0 ? { ...proposal, files } : [];
	});
}

export function isReplacements(value: unknown): value is Replacement[] {
	const isOne = (edit: Stored | null): boolean => typeof edit?.oldText === "string" && typeof edit.newText === "string";
	return Array.isArray(value) && value.length > 0 && value.every(isOne);
}

export function checkedProposal(data: Stored): Proposal | undefined {
	const { id, files, experiment, isSetAside, isUnfinished, commit, leftOut, lastCommand, check } = data;
	if (typeof id !== "string" || !Array.isArray(files) || files.length === 0 || !files.every(isFile)) return undefined;
	if (experiment !== undefined && typeof experiment !== "string") return undefined;
	return {
		id,
		files,
		experiment,
		isSetAside: isSetAside === true || undefined,
		isUnfinished: isUnfinished === true || undefined,
		commit: typeof commit === "string" ? commit : undefined,
		leftOut: Array.isArray(leftOut) ? leftOut.filter(isOmission) : undefined,
		lastCommand: commandOf(lastCommand),
		check: checkIn(check),
	};
}

function isOmission(value: Partial<Omission> | null): value is Omission {
	return typeof value?.what === "string" && typeof value.why === "string";
}

function commandOf(value: unknown): Proposal["lastCommand"] {
	const { text } = (value ?? {}) as Stored;
	return typeof text === "string" ? { text } : undefined;
}

export function isFile(value: unknown): value is PackedFile {
	const { path, before, after, base = "", data = "", splices = [], edits = [] } = (value ?? {}) as Stored;
	return (
		isPath(path) &&
		(before === "unknown" || isStamp(before)) &&
		isStamp(after) &&
		typeof base === "string" &&
		typeof data === "string" &&
		Array.isArray(splices) &&
		splices.every((splice) => Array.isArray(splice) && splice.length === 3 && splice.every(isCount)) &&
		Array.isArray(edits) &&
		edits.every(isReplacements)
	);
}

function isStamp(value: unknown): boolean {
	const { kind, hash, mode, target } = (value ?? {}) as Stored;
	if (kind === "file") return typeof hash === "string" && isCount(mode);
	return value === null || (kind === "link" && typeof target === "string");
}

function isPath(value: unknown): value is string {
	return typeof value === "string" && isAbsolute(value) && resolve(value) === value;
}

function isCount(value: unknown): value is number {
	return Number.isSafeInteger(value) && (value as number) >= 0;
}

/** Version 1 stored the tool call and the hash of the file, with no mode and no result. */
function fromVersion1({ id, tool, input, path, hash }: Stored): Proposal | undefined {
	if (typeof id !== "string" || !isPath(path)) return undefined;
	const { content, edits } = (input ?? {}) as Stored;
	const mode = newFileMode();
	const before = typeof hash === "string" ? ({ kind: "file", hash, mode } as const) : null;
	if (tool === "edit" && isReplacements(edits))
		return { id, files: [{ path, before, after: { kind: "file", hash: "", mode }, edits: [edits] }] };
	if (tool !== "write" || typeof content !== "string") return undefined;
	const file = packFile({ path, before: undefined, after: { kind: "file", bytes: Buffer.from(content), mode } });
	return { id, files: [{ ...file, before }] };
}
