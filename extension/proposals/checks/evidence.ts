// What is stored of a check: each run, and the hashes of what it ran on.
import { relative } from "node:path";
import type { Fingerprint } from "../../../sandbox/changes/baseline.ts";
import type { Stored } from "../../pi/log.ts";
import type { Rebased } from "../apply/rebase.ts";
import { hashOf, stampOf } from "../content.ts";
import type { Project } from "../project.ts";

const RUN_KINDS = ["with", "without", "original tests"] as const;

export interface Run {
	readonly kind: (typeof RUN_KINDS)[number];
	/** Missing if the command did not end by itself. */
	readonly status?: number | undefined;
	/** The last lines of its output. */
	readonly tail: readonly string[];
	/** Sentences on why it shows nothing about the code. */
	readonly doubt?: string | undefined;
}

export interface Check extends Findings {
	/** The `digestOf` the change that was checked. */
	readonly change: string;
	/** The user's files at the time. */
	readonly base: Fingerprint;
}

export interface Findings {
	readonly command: string;
	readonly runs: readonly Run[];
	/** The changed files that define the command or its runner. */
	readonly definers: readonly string[];
	/** The folders of packages that the experiment had installed, and that an apply does not bring. */
	readonly packages: readonly string[];
}

/** Stands for what applying these files would write. */
export function digestOf(files: readonly Rebased[], { top }: Project): string {
	const written = files.flatMap(({ file, state, change }) =>
		state === "done" ? [] : JSON.stringify([relative(top, file.path), state === "conflict" || stampOf(change.after)]),
	);
	return hashOf(Buffer.from(written.sort().join()));
}

/** Returns undefined for anything but a whole check, so that a damaged one never reads as a pass. */
export function checkIn(value: unknown): Check | undefined {
	const { command, change, base, runs, definers, packages } = (value ?? {}) as Stored;
	const { commit = "", digest } = (base ?? {}) as Stored;
	const isWhole =
		isTexts([command, change, commit, digest]) &&
		/^[\da-f]*$/.test(String(commit)) &&
		isTexts(definers) &&
		isTexts(packages) &&
		Array.isArray(runs) &&
		runs.every(isRun);
	return isWhole ? (value as Check) : undefined;
}

function isRun(value: unknown): boolean {
	const { kind, status, tail, doubt } = (value ?? {}) as Stored;
	const hasEnd = doubt === undefined ? Number.isInteger(status) : typeof doubt === "string";
	return RUN_KINDS.includes(kind as Run["kind"]) && isTexts(tail) && hasEnd;
}

function isTexts(value: unknown): boolean {
	return Array.isArray(value) && value.every((item) => typeof item === "string");
}
