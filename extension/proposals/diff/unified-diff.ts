import { relative } from "node:path";
import type { Change } from "../../../lib/change.ts";
import { count, oneLine } from "../../../lib/text.ts";
import { type Comparison, compare, counts, DiffBudget, facts, type Row, rowsOf } from "./diff.ts";
import { fromLines, newDeadline } from "./lines.ts";

const MAX_FILES = 50;
const MAX_LINES = 400;
const MAX_CHARACTERS = 20_000;

/** "exact" is for a pipe or a file, which must get every line as it is. */
export type DiffStyle = "bounded" | "exact" | "stat";

/** What `experiment diff` prints. */
export function diffOutput(changes: readonly Change[], style: DiffStyle, cwd: string): Buffer {
	if (changes.length === 0) return Buffer.alloc(0);
	if (style === "bounded") return Buffer.from(`${unifiedDiff(changes, cwd)}\n`);
	const deadline = newDeadline();
	const comparisons = changes.map((change) => compare(change, deadline));
	if (style === "exact")
		return Buffer.concat(comparisons.map((one) => exactPatch(one, relative(cwd, one.change.path))));
	const lines = comparisons.map((one) => {
		const { path, before, after } = one.change;
		const notes = [...(before && after ? [] : [after ? "new" : "deleted"]), ...facts(one)];
		return `${oneLine(relative(cwd, path), 200)} | ${[counts([one]), ...notes].join(", ")}\n`;
	});
	return Buffer.from(`${lines.join("")}${count(changes.length, "file")} (${counts(comparisons)})\n`);
}

/** `git apply` and `patch` take it. What lines cannot show comes first, where they pass over it. */
function exactPatch(comparison: Comparison, name: string): Buffer {
	const { before, after } = comparison.change;
	const quoted = (side: string): string => (/[\p{Cc}"\\]/u.test(name) ? JSON.stringify(side + name) : side + name);
	const hunks = exactHunks(comparison);
	const isPlain = [before, after].every((content) => content === "unknown" || content?.kind !== "link");
	const notes = facts(comparison).map((fact) => `(${oneLine(name, 200)}: ${fact})\n`);
	if (hunks.length === 0 || !isPlain)
		return Buffer.from(notes.join("") || `(${oneLine(name, 200)}: an empty file, ${after ? "new" : "deleted"})\n`);
	const head = `--- ${before ? quoted("a/") : "/dev/null"}\n+++ ${after ? quoted("b/") : "/dev/null"}\n`;
	return Buffer.concat([Buffer.from(notes.join("") + head), hunks]);
}

/** The hunks of a unified diff, byte for byte. */
export function exactHunks(comparison: Comparison): Buffer {
	const lines = hunkLines([...rowsOf(comparison, Infinity)], ({ line }) => line.replace(/\n$/, ""));
	return fromLines(lines.map((line) => `${line}\n`));
}

/** The changes as a unified diff for the model to read. Past a bound, files get only their counts. */
export function unifiedDiff(changes: readonly Change[], cwd: string): string {
	const budget = new DiffBudget(MAX_LINES, MAX_CHARACTERS);
	const deadline = newDeadline();
	const parts = changes
		.slice(0, MAX_FILES)
		.flatMap((change) => fileDiff(compare(change, deadline), oneLine(relative(cwd, change.path), 200), budget));
	const more = changes.length - MAX_FILES;
	return [...parts, ...(more > 0 ? [`… and ${count(more, "more file")}`] : [])].join("\n");
}

function fileDiff(comparison: Comparison, name: string, budget: DiffBudget): string[] {
	const { before, after } = comparison.change;
	if (budget.isFull) return [`${name}: ${after ? counts([comparison]) : "deleted"}, not shown`];
	const notes = [...facts(comparison), ...(before === "unknown" ? ["the user has changed it too; shown whole"] : [])];
	const { rows, rest } = budget.take(comparison);
	return [
		`--- ${before ? `a/${name}` : "/dev/null"}`,
		`+++ ${after ? `b/${name}` : "/dev/null"}`,
		...notes.map((note) => `(${note})`),
		...hunkLines(rows, ({ text }) => text),
		...rest,
	];
}

function hunkLines(rows: readonly Row[], textOf: (row: Row) => string): string[] {
	const groups: Row[][] = [];
	for (const row of rows) {
		if (row.startsGroup) groups.push([]);
		groups.at(-1)?.push(row);
	}
	return groups.flatMap((group) => [
		`@@ -${range(group, "old", "+")} +${range(group, "fresh", "-")} @@`,
		...group.map((row) => row.sign + textOf(row) + (row.lacksNewline ? "\n\\ No newline at end of file" : "")),
	]);
}

function range(group: readonly Row[], side: "old" | "fresh", without: Row["sign"]): string {
	const { length } = group.filter(({ sign }) => sign !== without);
	return `${(group[0]?.[side] ?? 0) + Math.min(1, length)},${length}`;
}
