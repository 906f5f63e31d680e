import type { Context } from "./context.ts";
import { type Arg, mayBe } from "./value.ts";
import { code, type Span } from "./verdict.ts";

const SUBCOMMAND = /^[a-z][\w:-]*$/;
const MAX_PREFIX_WORDS = 4;

export function isAllowed(words: readonly Arg[], cx: Context): boolean {
	const matches = (text: string, index: number): boolean => words[index]?.exact === true && words[index].text === text;
	return cx.options.allow?.some((rule) => !("exact" in rule) && rule.length > 0 && rule.every(matches)) ?? false;
}

/**
 * Called for the program and again for each subcommand, so that `git -C x log` meets a rule for `git log`. A word known
 * only at run time matches if it could. Where no rule looks for a further subcommand (`isLast`), options that stand
 * between the denied words are passed over.
 */
export function checkDenied(label: string, args: readonly Arg[], at: Span, cx: Context, isLast: boolean): void {
	const { deny } = cx.options;
	if (!deny?.length) return;
	const [program = "", ...path] = label.split(" ");
	for (const rule of deny) {
		if ("exact" in rule || baseName(rule[0] ?? "") !== baseName(program)) continue;
		const wanted = rule.slice(1);
		const matchesPath = path.every((name, index) => index >= wanted.length || wanted[index] === name);
		if (matchesPath && mayStartWith(args, wanted.slice(path.length), isLast)) {
			cx.findings.refuse(`the user's settings deny ${code(rule.join(" "))}`, at);
		}
	}
}

function baseName(path: string): string {
	return path.slice(path.lastIndexOf("/") + 1);
}

function mayStartWith(args: readonly Arg[], wanted: readonly string[], skipsOptions: boolean): boolean {
	// How many of the wanted words each reading of the arguments has matched. Any option may take the next word.
	let counts = new Set([0]);
	let afterOption = false;
	for (const arg of args) {
		if (counts.size === 0 || counts.has(wanted.length)) break;
		if (arg.many) return true;
		const isOption = arg.text[0] === "-";
		const next = new Set(skipsOptions && (isOption || afterOption) ? counts : []);
		for (const count of counts) if (mayBe(arg, wanted[count] ?? "")) next.add(count + 1);
		counts = next;
		afterOption = isOption;
	}
	return counts.has(wanted.length);
}

/**
 * The program and the subcommands that follow it, such as `aws s3 ls`. A program's name alone would allow all that it
 * can do, and so would fewer words than the `known` ones that its rule has already read.
 */
export function suggestPrefix(words: readonly Arg[], known: number): string[] | undefined {
	const prefix: string[] = [];
	for (const word of words.slice(0, MAX_PREFIX_WORDS)) {
		if (!word.exact || (prefix.length > 0 && !SUBCOMMAND.test(word.text))) break;
		prefix.push(word.text);
	}
	// In `npm run --silent build` and `aws s3 --quiet rm`, the word that matters comes after an option.
	const rest = words.slice(prefix.length);
	const end = rest.findIndex((word) => word.text === "--");
	const mayNameAction = (word: Arg): boolean =>
		prefix.length === known ? !word.text.startsWith("-") : !word.exact || SUBCOMMAND.test(word.text);
	const isCutShort =
		prefix.length <= Math.max(2, known) && rest.slice(0, end < 0 ? undefined : end).some(mayNameAction);
	return prefix.length >= Math.max(2, known) && !isCutShort ? prefix : undefined;
}
