import type { CommandOptions, CommandRule, Context, Dialect } from "../analysis/context.ts";
import { Findings, Refusal } from "../analysis/findings.ts";
import type { Arg } from "../analysis/value.ts";
import { LoopMemory, Variables } from "../analysis/variables.ts";
import type { FindRule } from "../rules/rule.ts";
import type { Judgement } from "../verdict.ts";
import { MAX_BYTES } from "./limits.ts";
import { judgeSource } from "./syntax.ts";

const MAX_PASSES = 4;

/**
 * Decides, without running it, whether a shell command can change anything. Never throws. If it `isBrief`,
 * it stops at the first objection, and all that the result tells is whether the command is a read.
 */
export function judgeText(command: string, options: CommandOptions, findRule: FindRule, isBrief = false): Judgement {
	try {
		checkText(command);
		if (matchesExactly(options.deny, command)) throw new Refusal("the user's settings deny this command");
		return walk(command, options, findRule, isBrief).judgement(matchesExactly(options.allow, command));
	} catch (error) {
		if (error instanceof Refusal) return error.verdict;
		return { kind: "refused", reason: `the command could not be checked (${String(error)})` };
	}
}

function checkText(command: string): void {
	if (typeof command !== "string") throw new Refusal("the command is not text");
	// A UTF-16 unit takes at most three bytes, so short commands need no counting.
	if (command.length * 3 > MAX_BYTES && (command.length > MAX_BYTES || Buffer.byteLength(command) > MAX_BYTES)) {
		throw new Refusal(`the command is longer than ${MAX_BYTES / 1024} KiB`);
	}
	if (command.trim() === "") throw new Refusal("the command is empty");
}

function matchesExactly(rules: readonly CommandRule[] | undefined, command: string): boolean {
	return rules?.some((rule) => "exact" in rule && rule.exact.trim() === command.trim()) ?? false;
}

function walk(source: string, options: CommandOptions, findRule: FindRule, isBrief: boolean): Findings {
	const loops = new LoopMemory();
	const dialect = options.dialect ?? "bash";
	for (let pass = 1; ; pass++) {
		const findings = new Findings(source, isBrief, Boolean(options.allow?.length));
		const variables = new Variables(loops);
		judgeSource({
			options,
			findRule,
			findings,
			variables,
			dialect,
			source,
			inTemporaryFolder: false,
			inSubstitution: false,
			isPiped: false,
			hasOwnSeparators: false,
			judgeScript,
		});
		if (loops.settled) return findings;
		if (pass === MAX_PASSES) {
			findings.unproven("the values that a loop assigns are too tangled to follow", { pos: 0, end: source.length });
			return findings;
		}
		loops.restart();
	}
}

function judgeScript(script: Arg, dialect: Dialect, parent: Context): void {
	const variables = new Variables(parent.variables.loopMemory);
	const cx = { ...parent, variables, dialect, source: script.text, inSubstitution: false };
	cx.findings.countExpanded(script.text.length, script);
	cx.findings.within(script, () => judgeSource(cx));
}
