import { ANYTHING, type Arg, FILLED, mayBe, mayBeOption, NO_DASH, something, toArg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { type OptionTable, scanOptions } from "../rules/options.ts";
import type { Usage } from "../rules/rule.ts";
import { fillIn } from "./placeholders.ts";

const RUNNER = /^(?:-[xX]|--exec|--exec-batch)$/;
/** The placeholders for parts of a path, and the escapes for braces. */
const OTHER_PLACEHOLDER = /\{(?:\/\/?|\/?\.)\}|\{\{|\}\}/;

/** Judges fd's own options, and then the command that takes up the rest of its arguments. */
export function judgeFd(call: Call, usage: Usage, table: OptionTable): void {
	const { args } = call;
	const start = args.findIndex((arg) => arg.exact && RUNNER.test(arg.text));
	scanOptions(call, usage, table, start < 0 ? args : args.slice(0, start));
	if (start < 0) return;
	for (const path of call.values("-C", "--base-directory")) call.runsIn(path);

	const rest = args.slice(start + 1);
	const end = rest.findIndex((arg) => arg.exact && arg.text === ";");
	const command = end < 0 ? rest : rest.slice(0, end);
	if (end >= 0 && end < rest.length - 1) call.unproven("is not followed past `;`", rest[end]);
	for (const word of command) if (mayBe(word, ";")) call.unprovenWord(word, "could end the command of `fd --exec`");

	// Without a folder to search, old versions pass paths with no `./` in front.
	const { operands } = call;
	const isAnchored = operands.length > 1 && !operands.some((operand) => operand.many || mayBeOption(operand));
	const path = isAnchored && !call.option("--path-separator") ? something(NO_DASH | FILLED) : ANYTHING;
	const isBatch = /X|batch/.test((args[start] as Arg).text);
	const filled = command.map((word) => {
		if (!word.exact) return fillIn(word, "{", ANYTHING);
		const result = OTHER_PLACEHOLDER.test(word.text) ? toArg(ANYTHING, word) : fillIn(word, "{}", path);
		return isBatch && !result.exact ? toArg(result, word, true) : result;
	});
	const hasPath = command.some((word) => word.exact && word.text === "{}");
	if (filled.length > 0) call.run(hasPath ? filled : [...filled, toArg(path, args[start] as Arg, true)]);
}
