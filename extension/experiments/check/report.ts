import { headLines, type Result, resultOf, runLines } from "../../proposals/checks/result.ts";
import { leftOutSentence, type Omission } from "../../proposals/store/omissions.ts";
import { lastLines, type Made } from "./runs.ts";

const FAILURE_LINES = 30;
const TITLES = { with: "With", without: "Without", "original tests": "With, on the original tests" };

/** What the model is told of a check. It gets more of a run that it has to mend, and the command only if it did not type it. */
export function reportOf(
	{ findings, outputs }: Made,
	isTyped: boolean,
	hasChanges: boolean,
	leftOut: readonly Omission[],
): string {
	const runs = findings.runs.map((run) =>
		run.kind === "without" || run.status === 0
			? run
			: { ...run, tail: lastLines(outputs.get(run.kind) ?? "", FAILURE_LINES) },
	);
	const result = resultOf({ ...findings, runs });
	const lines = [
		...headLines(result, isTyped ? "" : undefined),
		...runLines(result, TITLES),
		adviceOn(result, hasChanges, leftOut),
	];
	return `${lines.join("\n").trimEnd()}\n`;
}

function adviceOn({ state, check }: Result, hasChanges: boolean, leftOut: readonly Omission[]): string {
	if (state === "fails") {
		const fresh = "It ran on a fresh copy, so the command must build what it needs and start its own servers.";
		const isIgnored = leftOut.some((one) => one.isIgnored);
		return fresh + leftOutSentence(leftOut) + (isIgnored ? " If the change needs an ignored file, `write` it." : "");
	}
	if (state !== "passes") return "";
	if (!hasChanges) return "There are no changes yet.";
	if (check?.runs.every(({ kind }) => kind !== "without"))
		return "Only test files are changed, so there is no run without the change.";
	const stale = leftOut.some(({ isIgnored }) => isIgnored)
		? " It had the user's build outputs, not yours, so put any build into the command."
		: "";
	return `To show that the change is needed, add a test that fails on the old code, in a test file.${stale}`;
}
