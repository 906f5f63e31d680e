// Makes a check: decides which runs it needs, and which files each of them gets.
import { parse, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Change } from "../../../lib/change.ts";
import { some } from "../../../lib/text.ts";
import type { Workspace } from "../../../sandbox/backend.ts";
import { Baseline } from "../../../sandbox/changes/baseline.ts";
import { findProject } from "../../../sandbox/project/root.ts";
import type { CallShell } from "../../gate/ports.ts";
import { changesOf, type Rebased } from "../../proposals/apply/rebase.ts";
import { type Check, digestOf, type Findings, type Run } from "../../proposals/checks/evidence.ts";
import { bytesOf, type KnownChange } from "../../proposals/content.ts";
import type { Project } from "../../proposals/project.ts";
import { definersOf } from "./definers.ts";
import { isTestFile } from "./test-files.ts";

/** Node's test runner ends with six lines, of which the first two matter. */
const STORED_LINES = 6;
const MAX_LINE_LENGTH = 200;
/** A rule, or a row of a coverage table. Those come last, and would push the result of the tests out of view. */
const DECORATION = /^[-=#*_|─━⎯ℹ ]{8,}$|^[^|]*(?:\| *(?:[\d.]+|% \w+|\w+ %)? *(?=\|)){3}/;
/** How runners are told the name of a test. */
const SELECTORS =
	/(?:::|\.(?=test)|\s(?:-[gkt]|-run|--(?:grep|filter|test-name-pattern|testNamePattern))[ =]\^?)(?:["']\^?([\w ]+)|(\w+))/g;

/** What the session's experiments have left. */
export interface Surroundings {
	/** The experiment's workspace, if it still has one. */
	readonly packagesOf: Workspace | undefined;
	/** The files that any of them has edited. A build folder outside the project may hold what was made of those. */
	readonly edited: ReadonlySet<string>;
}

export interface CheckOrder extends Surroundings {
	readonly command: string;
	/** The proposal, on top of the user's files. */
	readonly files: readonly Rebased[];
	readonly project: Project;
	readonly signal: AbortSignal;
	onRun(kind: Run["kind"]): void;
}

export interface Made {
	readonly findings: Findings;
	/** It has to wait for `git status`, which in a large project can take longer than the runs. */
	readonly check: Promise<Check>;
	/** The end of each run's output, which is longer than what is stored. */
	readonly outputs: ReadonlyMap<Run["kind"], string>;
	/** The error that tells Pi of an interrupt or a timeout. */
	readonly stop: Error | undefined;
}

export async function makeCheck(order: CheckOrder, shell: Pick<CallShell, "runFresh">): Promise<Made> {
	const { command, files, project, packagesOf, signal } = order;
	const baseline = Baseline.take(findProject(project.cwd), { onOneCore: true });
	const changes = changesOf(files);
	const isTest = ({ path }: KnownChange): boolean => isTestFile(relative(project.top, path));
	const definers = definersOf(command, changes, project);
	// Without a new script that the command runs, it would fail whatever the code. But the script may be the change itself.
	const isTestOrRunner = (change: KnownChange): boolean =>
		isTest(change) || (!change.before && definers.includes(change.path));
	const isKept = changes.every(isTestOrRunner) ? isTest : isTestOrRunner;
	const written = new Set(changes.map(({ path }) => path));
	const touched = [...order.edited].filter((path) => !written.has(path));
	const runs: Run[] = [];
	const outputs = new Map<Run["kind"], string>();
	let packages: readonly string[] = [];
	let stop: Error | undefined;

	/** Returns true if the run has passed. */
	const run = async (kind: Run["kind"], isTaken: (change: KnownChange) => boolean): Promise<boolean> => {
		order.onRun(kind);
		const chosen = changes.flatMap((change) => sideOf(change, isTaken(change)));
		const ran = await shell.runFresh({ command, files: chosen, touched, packagesOf, signal });
		runs.push({ kind, status: ran.status, tail: lastLines(ran.output, STORED_LINES), doubt: ran.doubt });
		outputs.set(kind, ran.output);
		if (kind === "with") packages = ran.packages;
		stop = ran.stop;
		return ran.status === 0;
	};

	const conflicts = files.flatMap((item) =>
		item.state === "conflict" ? `${project.nameOf(item.file.path)} (${item.why})` : [],
	);
	if (conflicts.length > 0) runs.push({ kind: "with", tail: [], doubt: `It cannot be applied: ${some(conflicts)}.` });
	else if (await run("with", () => true)) {
		// On the same files, only a flaky test could give another result.
		if (!changes.every(isTest)) await run("without", isKept);
		const tests = changes.filter(isTest);
		// New tests have no original, but the command fails without one that it names, and that one without its helpers.
		const keepsNew = tests.some(({ path, before }) => !before && command.includes(parse(path).name));
		if (!stop && tests.some(({ before }) => before) && !selectsAddedTest(command, tests))
			await run("original tests", (change) => !isTest(change) || (keepsNew && !change.before));
	}
	const findings: Findings = {
		command,
		runs,
		definers: definers.map(project.nameOf),
		packages: packages.map(project.nameOf),
	};
	const change = digestOf(files, project);
	const check = baseline.then((taken) => ({ ...findings, change, base: taken.fingerprint() }));
	return { findings, check, outputs, stop };
}

/** The original files would fail for want of that test. */
function selectsAddedTest(command: string, tests: readonly KnownChange[]): boolean {
	const has = (side: "before" | "after", name: string): boolean =>
		tests.some((change) => change.before && bytesOf(change[side])?.includes(name));
	const names = Array.from(command.matchAll(SELECTORS), ([, quoted, bare]) => quoted ?? bare ?? "");
	return names.some(
		(name) => has("after", name) && !has("before", name) && !tests.some(({ path }) => path.includes(name)),
	);
}

/**
 * The user's version is written too. That makes it newer than anything built from the other side, and replaces one that
 * came with the experiment's packages.
 */
function sideOf({ path, before, after }: KnownChange, isTaken: boolean): Change[] {
	const content = isTaken ? after : before;
	const mayBeThere = before || /\/(?:node_modules|site-packages)\//.test(path);
	return content || mayBeThere ? [{ path, before: "unknown", after: content }] : [];
}

/** As a terminal would leave them, without those that say nothing. */
export function lastLines(output: string, amount: number): string[] {
	const lines = stripVTControlCharacters(output)
		.split("\n")
		.map((line) => line.trimEnd().split("\r").at(-1) ?? "");
	return lines
		.filter((line) => line && !DECORATION.test(line.slice(0, MAX_LINE_LENGTH)))
		.slice(-amount)
		.map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line));
}
