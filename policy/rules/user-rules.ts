import type { CommandRule, Context } from "../analysis/context.ts";
import { type Arg, mayBe } from "../analysis/value.ts";
import { wordsOfExact } from "../shell/denied.ts";
import { code, type Span } from "../verdict.ts";
import { coversRest } from "./remembered.ts";
import { words as list } from "./rule.ts";
import { testRunnerPrefix } from "./test-runners.ts";

const SUBCOMMAND = /^[a-z][\w:-]*$/;
const OPEN_ENDED = /\w\*$/;
const MAX_PREFIX_WORDS = 4;
const MAX_WRAPPER_WORDS = 64;
const NO_RULES: readonly CommandRule[] = [];

/** The leading words of a rule, unless it is for an exact command. */
export function prefixOf(rule: CommandRule): readonly string[] | undefined {
	if ("exact" in rule) return undefined;
	return "remembered" in rule ? rule.remembered : rule;
}

/** Whether a word of a deny rule names this text. One that ends in a star, such as `.env*`, names all that start so. */
export function names(denied: string, text: string): boolean {
	return OPEN_ENDED.test(denied) ? text.startsWith(denied.slice(0, -1)) : text === denied;
}

export function isAllowed(words: readonly Arg[], cx: Context): boolean {
	const { allow } = cx.options;
	if (!allow) return false;
	const matches = (text: string, index: number): boolean => words[index]?.exact === true && words[index].text === text;
	return allow.some((rule) => {
		const prefix = prefixOf(rule);
		if (!prefix?.length || !prefix.every(matches)) return false;
		return !("remembered" in rule) || coversRest(words, prefix.length);
	});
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
	for (const rule of deny.map(prefixOf)) {
		if (!rule || !names(baseName(rule[0] ?? ""), baseName(program))) continue;
		const wanted = rule.slice(1);
		const matchesPath = path.every((name, index) => index >= wanted.length || names(wanted[index] ?? "", name));
		if (matchesPath && mayStartWith(args, wanted.slice(path.length), isLast)) {
			cx.findings.refuse(`the user's settings deny ${code(rule.join(" "))}`, at);
		}
	}
}

/** An exact rule denies its command wherever that stands: in a list, a wrapper or a script. */
export function checkDeniedExactly(words: readonly Arg[], cx: Context): void {
	for (const rule of cx.options.deny ?? NO_RULES) {
		if (!("exact" in rule)) continue;
		const wanted = wordsOfExact(rule);
		const matches = ({ exact, text }: Arg, index: number): boolean =>
			exact && (index > 0 ? text === wanted[index] : baseName(text) === baseName(wanted[0] ?? ""));
		if (wanted.length === words.length && words.every(matches))
			cx.findings.refuse(`the user's settings deny ${code(rule.exact.trim())}`, words[0] as Arg);
	}
}

/** For a wrapper that is not followed: its command may begin at any of `args`, or inside one. */
export function checkDeniedAnywhere(args: readonly Arg[], cx: Context): void {
	if (!cx.options.deny?.length) return;
	const split = (arg: Arg): Arg[] => (arg.exact ? list(arg.text).map((text) => ({ ...arg, text })) : [arg]);
	const words = args.flatMap(split);
	for (const [index, word] of words.slice(0, MAX_WRAPPER_WORDS).entries()) {
		if (!word.exact) continue;
		checkDenied(word.text, words.slice(index + 1), word, cx, true);
		checkDeniedExactly(words.slice(index), cx);
	}
}

function baseName(path: string): string {
	return path.slice(path.lastIndexOf("/") + 1);
}

function mayBeNamed(arg: Arg, denied: string): boolean {
	return OPEN_ENDED.test(denied) ? names(denied, arg.text) || mayBe(arg, denied.slice(0, -1)) : mayBe(arg, denied);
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
		for (const count of counts) if (mayBeNamed(arg, wanted[count] ?? "")) next.add(count + 1);
		counts = next;
		afterOption = isOption;
	}
	return counts.has(wanted.length);
}

/**
 * The program and the subcommands that follow it, such as `doctl apps list`. A program's name alone would allow all that it
 * can do, and so would fewer words than the `known` ones that its rule has already read.
 */
export function suggestPrefix(words: readonly Arg[], known: number): string[] | undefined {
	const prefix: string[] = [];
	for (const word of words.slice(0, MAX_PREFIX_WORDS)) {
		if (!word.exact || (prefix.length > 0 && !SUBCOMMAND.test(word.text))) break;
		prefix.push(word.text);
	}
	// In `npm run --silent build` and `doctl apps --verbose delete`, the word that matters comes after an option.
	const rest = words.slice(prefix.length);
	const end = rest.findIndex((word) => word.text === "--");
	const mayNameAction = (word: Arg): boolean =>
		prefix.length === known ? !word.text.startsWith("-") : !word.exact || SUBCOMMAND.test(word.text);
	const isCutShort =
		prefix.length <= Math.max(2, known) && rest.slice(0, end < 0 ? undefined : end).some(mayNameAction);
	return prefix.length >= Math.max(2, known) && !isCutShort ? prefix : undefined;
}

/** The rule to offer for a command: a test runner's, or else the `usual` one, if it would cover the command. */
export function prefixToRemember(words: readonly Arg[], usual?: readonly string[]): readonly string[] | undefined {
	const prefix = testRunnerPrefix(words) ?? usual;
	return prefix && coversRest(words, prefix.length) ? prefix : undefined;
}
