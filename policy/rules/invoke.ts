import type { Context } from "../analysis/context.ts";
import { ANYTHING, type Arg, mayBeOption, type Value } from "../analysis/value.ts";
import { code } from "../verdict.ts";
import { Call, type Facts, type Invocation } from "./call.ts";
import { type Behaviour, type Level, levelOf } from "./level.ts";
import { scanOptions } from "./options.ts";
import { givenPaths, optionValues, stepsOf } from "./places.ts";
import type { Usage } from "./rule.ts";
import { checkDenied, checkDeniedExactly, isAllowed, suggestPrefix } from "./user-rules.ts";

const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;
const UNLISTED_PROGRAM: Facts = { obeysFolder: true, needsHost: false, elsewhere: false, destination: undefined };

/** Judges one simple command, and returns what is known of its output. */
export function invoke(words: readonly Arg[], cx: Context, wrapped = false): Value {
	const first = words[0] as Arg;
	const args = words.slice(1);
	if (!first.exact) {
		const written = cx.source.slice(first.pos, first.end);
		cx.findings.unproven(`the program ${written ? code(written) : "to run"} is known only at run time`, first);
		cx.findings.folders.obey([], args);
		return ANYTHING;
	}
	const name = first.text[0] === "/" ? first.text.replace(SYSTEM_FOLDER, "") : first.text;
	const rule = cx.findRule(name);
	const level = rule && levelOf(rule);
	if (cx.options.deny) {
		checkDenied(name, args, first, cx, !level?.usage.subcommands);
		checkDeniedExactly(words, cx);
	}
	cx.findings.mayReadInput ||= !level?.usage.ignoresInput;
	const invocation: Invocation = { cx, words, allowed: isAllowed(words, cx), steps: [], run };
	const offersPrefix = !wrapped && !cx.findings.nested && cx.findings.wantsPrefix;
	if (level) return judgeLevel(level, name, args, invocation, offersPrefix);

	// `.venv/bin/python` is as much an interpreter as `python`.
	const isStranger = offersPrefix && !cx.findRule(name.slice(name.lastIndexOf("/") + 1));
	const prefix = isStranger ? suggestPrefix(words, 1) : undefined;
	const call = new Call(name, args, invocation, UNLISTED_PROGRAM);
	call.unproven("is not a program known to only read", undefined, prefix);
	call.guessChange();
	noteFacts(call, UNLISTED_PROGRAM, invocation, false);
	return ANYTHING;
}

/** Called for the last level of a command. Unless the call `isScanned`, its options and operands are not told apart. */
function noteFacts(call: Call, facts: Facts, { cx, steps }: Invocation, isScanned: boolean): void {
	cx.findings.needsHost ||= facts.needsHost;
	if (facts.obeysFolder && cx.findings.wantsFolders)
		cx.findings.folders.obey([...steps, ...stepsOf(call, isScanned)], givenPaths(call, isScanned));
}

function run(words: readonly Arg[], cx: Context): void {
	cx.findings.enter(words[0] as Arg);
	cx.findings.countWrapped(words.length, words[0] as Arg);
	cx.variables.openBranch();
	invoke(words, cx, true);
	cx.variables.closeBranch();
	cx.findings.leave();
}

function judgeLevel(
	level: Level,
	label: string,
	args: readonly Arg[],
	invocation: Invocation,
	offersPrefix: boolean,
): Value {
	const { usage } = level;
	const only = args.length === 1 ? args[0] : undefined;
	if (only?.exact && level.about.includes(only.text)) {
		if (level.obeysFolder) invocation.cx.findings.folders.obey(invocation.steps, []);
		return ANYTHING;
	}

	const call = new Call(label, args, invocation, level);
	if (usage.neverReads && invocation.cx.findings.isBrief) {
		call.doubt("never reads");
		return ANYTHING;
	}
	if (usage.changes) call.write(usage.changes);
	else if (usage.unproven) call.unproven(usage.unproven, undefined, prefixFor(call, level, offersPrefix));

	if (usage.changes || usage.unproven) {
		// The verdict is never a read, so the options matter only where they show a change.
		if ((usage.writes || usage.outputs || usage.check) && !invocation.cx.findings.isSettled)
			invocation.cx.findings.onlyChanges(() => judgeArguments(call, level));
	} else if (usage.subcommands) return judgeSubcommand(call, level, invocation, offersPrefix);
	else judgeArguments(call, level);
	noteFacts(call, level, invocation, !usage.unproven && isScanned(usage));
	return usage.prints?.(call) ?? ANYTHING;
}

function prefixFor({ words, args }: Call, level: Level, offersPrefix: boolean): string[] | undefined {
	return offersPrefix && !level.interpreter ? suggestPrefix(words, words.length - args.length) : undefined;
}

function isScanned({ syntax }: Behaviour): boolean {
	return syntax !== "any" && syntax !== "custom";
}

function judgeArguments(call: Call, { usage, options }: Level): void {
	if (isScanned(usage)) scanOptions(call, usage, options);
	if (usage.maxOperands !== undefined) {
		const extra = call.operands.find((operand) => operand.many) ?? call.operands[usage.maxOperands];
		if (extra?.exact) call.unproven(`is not known to only read with the operand ${code(extra.text)}`, extra);
		else if (extra) call.unprovenWord(extra);
	}
	usage.check?.(call);
}

function judgeSubcommand(call: Call, level: Level, invocation: Invocation, offersPrefix: boolean): Value {
	const { usage } = level;
	const fallback = (usage.bare || usage.otherwise) && findFallback(call, level, invocation);
	if (fallback) {
		usage.check?.(call);
		return judgeLevel(levelOf(fallback, level), call.label, call.args, invocation, offersPrefix);
	}
	judgeArguments(call, level);
	const word = call.operands[0];
	if (!word) call.unproven("is not known to only read without a subcommand");
	else if (call.literal(word) !== undefined) {
		if (call.options.length > 0 && level.obeysFolder && !invocation.cx.findings.isBrief) {
			invocation.steps.push(...stepsOf(call, true));
			invocation.cx.findings.folders.obey(invocation.steps, optionValues(call));
		}
		const label = `${call.label} ${word.text}`;
		const rest = call.operands.slice(1);
		const listed = level.subcommands.get(word.text);
		const child = listed && levelOf(listed, level);
		checkDenied(label, rest, word, invocation.cx, !child?.usage.subcommands);
		// Many parsers go on reading options after a `--` that comes before the subcommand, and others do not.
		if (call.doubleDash !== undefined) call.unproven("is not followed past `--`", word);
		if (child) return judgeLevel(child, label, rest, invocation, offersPrefix);
		new Call(label, rest, invocation, level).unproven(
			"is not a subcommand known to only read",
			undefined,
			prefixFor(call, level, offersPrefix),
		);
		call.guessChange();
	}
	noteFacts(call, level, invocation, false);
	return ANYTHING;
}

/** The usage that judges a call with no listed subcommand. If there is one, `call` gets the options of this level. */
function findFallback(call: Call, level: Level, invocation: Invocation): Usage | undefined {
	const { usage, options, subcommands } = level;
	const [first] = call.args;
	if (first?.exact && !mayBeOption(first)) return subcommands.has(first.text) ? undefined : usage.otherwise;
	// The fallbacks have options of their own, so look for the subcommand without objecting to any.
	const trial = new Call(call.label, call.args, invocation, level);
	trial.isTrial = true;
	scanOptions(trial, usage, options);
	const [word] = trial.operands;
	const fallback = !word ? usage.bare : word.exact && !subcommands.has(word.text) ? usage.otherwise : undefined;
	if (fallback) for (const option of trial.options) call.options.push(option);
	return fallback;
}
