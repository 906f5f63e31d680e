import { joinerAfter, listParts, type Part, without } from "./shell/lists.ts";
import type { Span } from "./verdict.ts";

export type Step = { readonly verb: "start"; readonly name?: string } | { readonly verb: "diff" | "stop" | "discard" };

/** As in the shell, `runsIf` is about the last thing that ran before the step. */
export type LastStep = Step & { readonly runsIf: "always" | "success" | "failure" };

export interface Steps {
	/** To be taken in order before `rest`. If one fails, nothing else is to run. */
	readonly first: readonly Step[];
	/** What is left of the command for the shell. */
	readonly rest?: string;
	readonly last: readonly LastStep[];
}

export interface Misuse {
	/** A sentence that says what to type. */
	readonly misuse: string;
}

const WORD = "experiment";
const NAME = /^\w[\w.-]{0,39}$/;
const RUNS_IF = { ";": "always", "&&": "success", "||": "failure" } as const;

const BAD_VERB = "Type `experiment start [name]`, `experiment diff`, `experiment stop` or `experiment discard`.";
const BAD_NAME = "Name it with one word of up to 40 letters, digits, `-`, `_` or `.`: `experiment start my-fix`.";
const BAD_PLACE =
	"Type `experiment …` alone, or first or last in a list, with no pipe or redirect: `experiment start && npm test`.";

/** Takes the `experiment` steps off both ends of a command. Nothing if it has none, or is not valid. */
export function splitExperiment(command: string): Steps | Misuse | undefined {
	const parts = command.includes(WORD) ? listParts(command, WORD) : undefined;
	if (!parts?.some((part) => part.mentions)) return undefined;
	const start = countLeading(parts);
	const end = Math.max(start, parts.findLastIndex((part) => !part.mentions) + 1);
	const first: Step[] = [];
	const last: LastStep[] = [];
	const cuts: Span[] = [];
	let followsKeptPart = false;
	for (const [index, part] of parts.entries()) {
		followsKeptPart = !part.mentions || (followsKeptPart && part.joiner !== ";");
		if (!part.mentions) continue;
		const step = index >= start && index < end ? { misuse: BAD_PLACE } : stepOf(part);
		if ("misuse" in step) return step;
		const [before, after] = [parts[index - 1], parts[index + 1]];
		if (index >= end) {
			last.push({ ...step, runsIf: RUNS_IF[part.joiner] });
			cuts.push(joinerAfter(before ?? part, command), part, joinerAfter(part, command));
		} else {
			if (after?.joiner === "||") return { misuse: BAD_PLACE };
			first.push(step);
			if (before && followsKeptPart) cuts.push({ pos: before.end, end: part.end });
			else cuts.push({ pos: part.pos, end: after?.pos ?? command.length });
		}
	}
	return parts.every((part) => part.mentions) ? { first, last } : { first, rest: without(command, cuts), last };
}

/** How many parts at the start are steps, or the `cd` and `set -e` that models put before everything. */
function countLeading(parts: readonly Part[]): number {
	const count = parts.findIndex(
		(part) => part.joiner === "||" || !(part.mentions || part.name === "cd" || part.name === "set"),
	);
	return count < 0 ? parts.length : count;
}

function stepOf({ name: program, words }: Part): Step | Misuse {
	if (program !== WORD) return { misuse: BAD_PLACE };
	if (!words) return { misuse: `Use only literal words. ${BAD_VERB}` };
	const [, verb, name, extra] = words;
	if (verb === "start") {
		if (name === undefined) return { verb };
		return NAME.test(name) && extra === undefined ? { verb, name } : { misuse: BAD_NAME };
	}
	const isKnown = verb === "diff" || verb === "stop" || verb === "discard";
	return isKnown && name === undefined ? { verb } : { misuse: BAD_VERB };
}
