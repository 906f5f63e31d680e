import type { CommandOptions, CommandRule, Context, Dialect } from "./context.ts";
import { Findings, Refusal } from "./findings.ts";
import { judgeSource } from "./shell/syntax.ts";
import type { Arg } from "./value.ts";
import { LoopMemory, Variables } from "./variables.ts";
import { READ, type Verdict } from "./verdict.ts";

const MAX_BYTES = 256 * 1024;
const MAX_PASSES = 4;

/** Decides, without running it, whether a shell command can change anything. Never throws. */
export function classifyCommand(command: string, options: CommandOptions = {}): Verdict {
	try {
		checkText(command);
		if (matchesExactly(options.deny, command)) throw new Refusal("the user's settings deny this command");
		const verdict = judge(command, options);
		return verdict.kind === "unknown" && matchesExactly(options.allow, command) ? READ : verdict;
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

function judge(source: string, options: CommandOptions): Verdict {
	const loops = new LoopMemory();
	const dialect = options.dialect ?? "bash";
	for (let pass = 1; ; pass++) {
		const findings = new Findings(source);
		const variables = new Variables(loops);
		judgeSource({
			options,
			findings,
			variables,
			dialect,
			source,
			inTemporaryFolder: false,
			inSubstitution: false,
			hasOwnSeparators: false,
			judgeScript,
		});
		if (loops.settled) return findings.verdict();
		if (pass === MAX_PASSES) {
			findings.unknown("the values that a loop assigns are too tangled to follow", { pos: 0, end: source.length });
			return findings.verdict();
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
