// What a check shows about a proposal as it is now, and the words for that.
import { lazy } from "../../../lib/lazy.ts";
import { oneLine, some } from "../../../lib/text.ts";
import { Baseline } from "../../../sandbox/changes/baseline.ts";
import { findProject } from "../../../sandbox/project/root.ts";
import type { Rebased } from "../apply/rebase.ts";
import type { Project } from "../project.ts";
import { type Check, digestOf, type Findings, type Run } from "./evidence.ts";

const HEADLINES = {
	proven: "Check passes, and fails without the change",
	passes: "Check passes, but also without the change",
	fails: "Check fails",
	outdated: "Changed since its check",
	unchecked: "Not checked",
} as const;

const RUN_TITLES: Readonly<Record<Run["kind"], string>> = {
	with: "With the change",
	without: "Without the change",
	"original tests": "With the change and the original tests",
};

export interface Result {
	readonly state: keyof typeof HEADLINES;
	/** The check, unless it was made on another change. */
	readonly check?: Findings;
	/** True if the user's files are no longer those that it ran on. */
	readonly hasMovedOn?: boolean;
}

/** The result at the time of the check. */
export function resultOf(check: Findings): Result {
	const [changed, unchanged] = [runOf(check, "with"), runOf(check, "without")];
	if (!changed || check.runs.some(({ doubt }) => doubt !== undefined)) return { state: "unchecked", check };
	return { state: changed.status !== 0 ? "fails" : unchanged?.status ? "proven" : "passes", check };
}

/** Gives results as of now. It looks at the user's files once, and only if there is a check. */
export function resultsIn(project: Project): (check: Check | undefined, files: readonly Rebased[]) => Promise<Result> {
	const now = lazy(() => Baseline.take(findProject(project.cwd)));
	return async (check, files) => {
		if (!check) return { state: "unchecked" };
		const then = resultOf(check);
		const isSame = check.change === digestOf(files, project);
		if (then.state === "unchecked") return isSame ? then : { state: "unchecked" };
		const hasMovedOn = (await now.get()).fingerprint(check.base.commit).digest !== check.base.digest;
		return isSame ? { ...then, hasMovedOn } : { state: "outdated", hasMovedOn };
	};
}

export function isPass({ state }: Result): boolean {
	return state === "proven" || state === "passes";
}

function headline({ state, hasMovedOn }: Result): string {
	return HEADLINES[state] + (hasMovedOn ? "; your files have changed since" : "");
}

/** One line, for a list or a notification. A pass never stands without what speaks against it. */
export function summary(result: Result): string {
	const packages = result.check?.packages.length ? `used the experiment's ${names(result.check.packages, 2)}` : [];
	return [headline(result), ...(isPass(result) ? warnings(result).concat(packages) : [])].join(" · ");
}

function warnings({ check }: Result): string[] {
	const original = check && runOf(check, "original tests");
	return [
		...(original?.status && !original.doubt ? ["the original tests fail with the change"] : []),
		...(check?.definers.length ? [`changes what the command runs: ${names(check.definers, 20)}`] : []),
	];
}

/** The headline, the command unless it is empty, and the warnings. */
export function headLines(result: Result, command = result.check?.command): string[] {
	const shown = command ? [`$ ${oneLine(command, 1000)}`] : [];
	return [headline(result), ...shown, ...warnings(result).map((warning) => `! ${warning}`)];
}

/** Each run's status and last lines. The bar keeps output from passing for our own words. */
export function runLines({ check }: Result, titles = RUN_TITLES): string[] {
	const runs = (check?.runs ?? []).flatMap(({ kind, status, tail, doubt }) => {
		const end = [status !== undefined && `exit ${status}${doubt ? ", which does not count." : ""}`, doubt];
		const title = `${titles[kind]}: ${oneLine(end.filter(Boolean).join(" "), 1500)}`;
		return [title, ...tail.map((line) => `│ ${oneLine(line, 300)}`)];
	});
	const packages = check?.packages.length
		? [`Used packages that the experiment installed: ${names(check.packages)}`]
		: [];
	return [...runs, ...packages];
}

function runOf({ runs }: Findings, kind: Run["kind"]): Run | undefined {
	return runs.find((run) => run.kind === kind);
}

function names(all: readonly string[], limit?: number): string {
	return some(
		all.map((name) => oneLine(name, 300)),
		limit,
	);
}
