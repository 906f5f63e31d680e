import { type Arg, mayBeOption } from "../analysis/value.ts";
import { isWritingVerb } from "../tool-names.ts";
import { words as list } from "./rule.ts";
import { testRunnerPrefix } from "./test-runners.ts";

// A rule that is saved from the dialog stands for the command that the user saw, so it covers less than a prefix that
// the user wrote. These lists are hints: an option that they miss is covered, and one too many is asked about.

/** Words in an option's name by which formatters, linters and test runners are told to change files. */
const WRITING = new Set(
	list(`accept add apply autocorrect autofix baseline basetemp bless clean correct coverprofile cpuprofile create delete
	dump edit emit erase export fix fixes gen generate html init inplace install junitxml logfile memprofile migrate modify out
	outdir outfile output overwrite place prune purge record reformat regen regenerate remove rename replace reset rewrite
	save suppress update upgrade write`),
);
/** Options that only look like those. */
const HARMLESS = /^--(?:no-.*|fix-dry-run|show-output|output-(?:format|style|on-failure))$/;
/** Short options, alone or in a bundle: update, write, output, in place. Go's are words. */
const WRITING_LETTERS = /^-(?!(?:run|cpu|mod)$)(?:(?=[a-zA-Z]{1,3}(?:=|$))[a-zA-Z]*[uwoi]|[oi].*[./])/;
/** After `-o` or `--output`, these choose how to print. */
const FORMAT = /^(?:json|yaml|text|table|tsv|wide|name)$/;
/** Options that name other code to run than the rule does. */
const RUNNING = new Set(
	list(`-e -exec -toolexec -vettool --eval --exec --experimental-loader --import --loader --node-options --print --require
	--script-shell`),
);
/** Each further operand of these is another task, or a setting that can name a program. */
const TASK_RUNNER = /(?:^|\/)(?:g?make|just|rake|mvnw?|gradlew?|sbt)$/;

/** Whether a remembered rule of the first `length` words covers the rest. */
export function coversRest(words: readonly Arg[], length: number): boolean {
	const prefix = words.slice(0, length);
	const runsTasks = prefix.some(({ text }) => TASK_RUNNER.test(text));
	const lints = prefix.some(({ text }) => /rubocop|lint/.test(text));
	// `go test -c` saves the test program.
	const isGo = prefix[0]?.text === "go";
	// `tracker issue 12` is remembered as `tracker issue`, which must not cover `tracker issue delete 12`.
	const action = words.slice(length).find((word) => !word.text.startsWith("-"));
	if (action && isWritingVerb(action.text) && !testRunnerPrefix(prefix)) return false;
	return words.every((word, index) => {
		if (index < length) return true;
		if (!mayBeOption(word))
			return !runsTasks || (word.exact && (/^\d+$/.test(word.text) || words[index - 1]?.text === "--tests"));
		// RuboCop corrects with these.
		return (
			!goesBeyond(word, words[index + 1]) &&
			!(lints && /^-[aAx]$/.test(word.text)) &&
			!(isGo && /^--?(?:c|trace|\w+profile)(?:=|$)/.test(word.text))
		);
	});
}

function goesBeyond({ text, exact }: Arg, next: Arg | undefined): boolean {
	const [name = "", attached] = text.split("=", 2);
	if (!exact && attached === undefined) return true;
	if (HARMLESS.test(name)) return false;
	if (name === "-o" || name === "--output") return !(exact && FORMAT.test(attached ?? (next?.exact ? next.text : "")));
	if (RUNNING.has(name) || WRITING_LETTERS.test(text)) return true;
	const parts = name.split(/[-_.]|(?=[A-Z])/).map((part) => part.toLowerCase());
	return (
		parts.some((part) => WRITING.has(part)) ||
		WRITING.has(parts.join("")) ||
		(name.includes("snapshot") && attached !== undefined)
	);
}
