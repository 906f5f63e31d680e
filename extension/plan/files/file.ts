import { createHash } from "node:crypto";
import { lstatSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../../lib/attempt.ts";
import { replaceFile } from "../../../lib/replace-file.ts";
import { currentText, type Plan, type PlanFile, stepKeys } from "../model/plan.ts";
import { linesOf, normalise, resembles, tickedIn, withProgress } from "../parse/checklist.ts";
import { wordsOf } from "../parse/items.ts";
import { proseLines } from "../parse/prose.ts";
import { Contents } from "./contents.ts";
import { decode, encode, type FileText } from "./file-text.ts";

const MAX_KIB = 256;
const MAX_NAME_LENGTH = 48;

/** What a file holds of a plan. */
export type Saved = Pick<Plan, "text" | "done" | "note">;

export function readPlanFile(path: string): FileText & { readonly hash: string } {
	const stats = statSync(path);
	if (!stats.isFile()) throw new Error("it is not a regular file");
	if (stats.size > MAX_KIB * 1024) throw new Error(`it is over ${MAX_KIB} KiB`);
	const bytes = readFileSync(path);
	return { ...decode(bytes), hash: hashOf(bytes) };
}

export function exists(path: string): boolean {
	return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** The record of a file that holds this plan. */
export function recordOf(path: string, hash: string, plan: Saved): PlanFile {
	return { path, hash, version: versionOf(plan), done: [...plan.done] };
}

export function isCurrent(known: PlanFile, plan: Plan): boolean {
	const { done } = known;
	return holds(known, plan) && done.length === plan.done.size && done.every((index) => plan.done.has(index));
}

/** A plan that is as it was loaded is copied from its file, in the form that it has there. */
export function createFile(path: string, plan: Plan): PlanFile {
	if (exists(path)) throw new Error("it already exists. Name another file");
	const source = plan.files.find(({ loaded, version }) => loaded && version === versionOf(plan));
	const file = source && attempt(() => readPlanFile(source.path));
	const isIntact = file && file.hash === source.hash;
	return write(path, isIntact ? encode(withTicks(file, plan)) : Buffer.from(bodyOf(plan)), plan);
}

/**
 * Brings a file up to date, and gives nothing if that would overwrite the user's edits. While the plan's words are the
 * same, only the boxes that have changed since the last time are touched, so an edited file keeps its ticks current.
 */
export function updateFile(known: PlanFile, plan: Plan): PlanFile | undefined {
	const file = readPlanFile(known.path);
	const isEdited = file.hash !== known.hash;
	const isSame = holds(known, plan);
	if (isEdited && !isSame) return undefined;
	const next = isSame
		? withTicks(file, plan, isEdited ? new Set(known.done) : undefined)
		: withTicks(withBody(file, plan), plan);
	const record = write(known.path, encode(next), plan);
	return { ...known, ...record, ...(isSame && { version: known.version }), hash: isEdited ? known.hash : record.hash };
}

/** Whether a plan may take a file's place without the user naming it. A loaded file changes only in its ticks. */
export function continues(known: PlanFile, plan: Plan): boolean {
	if (holds(known, plan)) return true;
	if (known.loaded) return false;
	const { steps, isFrontMatter } = new Contents(readPlanFile(known.path), plan);
	return !isFrontMatter && steps.some((old) => plan.steps.some((step) => step.text === old.text));
}

/** Whether the file has the plan's words. A note is not written into a loaded file. */
function holds({ version, loaded }: PlanFile, plan: Plan): boolean {
	return (
		version === versionOf(plan) || (loaded === true && version === versionOf({ text: plan.text, done: plan.done }))
	);
}

/** A free name such as `2026-03-14-add-the-parser.md`, from the plan's title or else its first step. */
export function datedPath(folder: string, plan: Plan, now = new Date()): string {
	const firstStep = plan.steps[0];
	const heading = proseLines(plan.text).find(({ text, index }) => /^#+ /.test(text) && index < (firstStep?.start ?? 0));
	const title = normalise(wordsOf(heading?.text ?? "")).replace(/^(?:\w+ )?plan\b ?(?:for |to )?/, "");
	const words = [...(title || normalise(firstStep?.text ?? "") || "plan")];
	const cut = words.slice(0, MAX_NAME_LENGTH).join("");
	const name = (words.length > MAX_NAME_LENGTH ? cut.replace(/ \S*$/, "") : cut).replaceAll(" ", "-");
	const date = [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((part) => String(part).padStart(2, "0"));
	for (let copy = 1; ; copy++) {
		const path = join(folder, `${date.join("-")}-${name}${copy > 1 ? `-${copy}` : ""}.md`);
		if (!exists(path)) return path;
	}
}

function withBody(file: FileText, plan: Plan): FileText {
	const contents = new Contents(file, plan);
	if (contents.isFrontMatter)
		throw new Error("its steps are in its front matter, where only ticks change. Name another file");
	return contents.withText(bodyOf(plan));
}

/** The file with the plan's ticks, or with those that changed since `before`. A step that the user has taken out stays out. */
function withTicks(file: FileText, plan: Plan, before?: ReadonlySet<number>): FileText {
	const { steps, done } = plan;
	const contents = new Contents(file, plan);
	const boxes = contents.steps;
	const [keys, planKeys] = [stepKeys(boxes), stepKeys(steps)];
	const ticked = tickedIn(boxes);
	// A step that the user has reworded is among the boxes that are no step of the plan.
	const strangers = [...boxes.entries()].filter(([at]) => !planKeys.includes(keys[at] ?? ""));
	for (const [index, step] of steps.entries()) {
		if (done.has(index) === before?.has(index)) continue;
		const alike = strangers.filter(([, { text }]) => resembles(text, step.text));
		const candidates = boxes.length === steps.length ? strangers : alike;
		const [reworded = -1] =
			candidates.find(([, { number }]) => number === step.number) ?? (alike.length === 1 ? alike[0] : undefined) ?? [];
		const box = keys.includes(planKeys[index] ?? "") ? keys.indexOf(planKeys[index] ?? "") : reworded;
		if (done.has(index)) ticked.add(box);
		else ticked.delete(box);
	}
	return contents.withTicks(ticked);
}

function write(path: string, bytes: Buffer, plan: Plan): PlanFile {
	replaceFile(path, bytes);
	return recordOf(path, hashOf(bytes), plan);
}

function bodyOf(plan: Plan): string {
	const note = plan.note
		? `\n${linesOf(`Note: ${plan.note}`)
				.map((line) => `> ${line}\n`)
				.join("")}`
		: "";
	return `${currentText(plan).trimEnd()}\n${note}`;
}

function versionOf({ text, note }: Saved): string {
	return hashOf(`${withProgress(text, new Set())}\n${note ?? ""}`);
}

function hashOf(content: Buffer | string): string {
	return createHash("sha256").update(content).digest("hex").slice(0, 32);
}
