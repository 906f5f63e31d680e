import { Call, type Invocation } from "./call.ts";
import type { Context } from "./context.ts";
import { type OptionTable, optionTable, scanOptions } from "./options.ts";
import { findRule, obeysFolder } from "./programs/index.ts";
import { words as list, type Usage } from "./rule.ts";
import { checkDenied, isAllowed, suggestPrefix } from "./user-rules.ts";
import { ANYTHING, type Arg, type Value } from "./value.ts";
import { code } from "./verdict.ts";

const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/s?bin\/(?=[^/]+$)/;
const FOLDER_CHANGERS = new Set(["cd", "pushd", "env", "find", "gfind", "fd", "fdfind"]);

/** The keys of a usage that `levelOf` turns into something else, or that only the docs read. */
type Compiled =
	| "flags"
	| "valued"
	| "optional"
	| "paired"
	| "runs"
	| "inherited"
	| "about"
	| "subcommandHelp"
	| "interpreter"
	| "neverReads"
	| "note";
/** The other keys, all of which must be present. */
type Behaviour = { readonly [Key in Exclude<keyof Usage, Compiled>]: Usage[Key] };

/** A usage with its lists turned into tables, which is done when it is first needed. */
interface Level {
	readonly usage: Behaviour;
	readonly options: OptionTable;
	/** The options that its subcommands accept too. */
	readonly inherited: OptionTable | undefined;
	readonly about: readonly string[];
	readonly subcommandHelp: boolean;
	readonly interpreter: boolean;
	readonly subcommands: ReadonlyMap<string, Usage>;
	readonly children: Map<Usage, Level>;
}

const roots = new Map<Usage, Level>();

/** Rules come in hundreds of shapes, and V8 reads a property several times faster from objects of one. */
function inOneShape(usage: Usage): Behaviour {
	return {
		syntax: usage.syntax,
		counts: usage.counts,
		outputs: usage.outputs,
		dashIsStdout: usage.dashIsStdout,
		writes: usage.writes,
		noDoubleDash: usage.noDoubleDash,
		maxOperands: usage.maxOperands,
		subcommands: usage.subcommands,
		bare: usage.bare,
		otherwise: usage.otherwise,
		changes: usage.changes,
		unproven: usage.unproven,
		check: usage.check,
		prints: usage.prints,
	};
}

function levelOf(usage: Usage, parent?: Level): Level {
	const known = parent?.children ?? roots;
	let level = known.get(usage);
	if (!level) {
		const options = optionTable(usage, parent?.inherited);
		const entries = Object.entries(usage.subcommands ?? {});
		level = {
			usage: inOneShape(usage),
			options,
			inherited: usage.inherited ? options : parent?.inherited,
			about: [...list(usage.about), ...(parent?.subcommandHelp ? ["--help"] : [])],
			subcommandHelp: usage.subcommandHelp ?? parent?.subcommandHelp ?? false,
			interpreter: usage.interpreter ?? parent?.interpreter ?? false,
			subcommands: new Map(entries.flatMap(([names, child]) => list(names).map((name) => [name, child]))),
			children: new Map(),
		};
		known.set(usage, level);
	}
	return level;
}

/** Judges one simple command, and returns what is known of its output. */
export function invoke(words: readonly Arg[], cx: Context, wrapped = false): Value {
	const first = words[0] as Arg;
	const args = words.slice(1);
	if (!first.exact) {
		const written = cx.source.slice(first.pos, first.end);
		cx.findings.unknown(`the program ${written ? code(written) : "to run"} is known only at run time`, first);
		return ANYTHING;
	}
	const name = first.text[0] === "/" ? first.text.replace(SYSTEM_FOLDER, "") : first.text;
	const rule = findRule(name);
	const level = rule && levelOf(rule);
	checkDenied(name, args, first, cx, !level?.usage.subcommands);
	const invocation: Invocation = { cx, words, allowed: isAllowed(words, cx), run };
	const offersPrefix = !wrapped && !cx.findings.nested;
	const obeys = !rule || obeysFolder(rule);
	cx.findings.obeysFolder ||= obeys;
	if (obeys || FOLDER_CHANGERS.has(name)) cx.findings.folderWords.push(args);
	if (level) return judgeLevel(level, name, args, invocation, offersPrefix);

	// `.venv/bin/python` is as much an interpreter as `python`.
	const isKnownElsewhere = findRule(name.slice(name.lastIndexOf("/") + 1)) !== undefined;
	const prefix = offersPrefix && !isKnownElsewhere ? suggestPrefix(words, 1) : undefined;
	new Call(name, args, invocation).unknown("is not a program known to only read", undefined, prefix);
	return ANYTHING;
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
	if (only?.exact && level.about.includes(only.text)) return ANYTHING;

	const call = new Call(label, args, invocation);
	const prefix = (): string[] | undefined =>
		offersPrefix && !level.interpreter
			? suggestPrefix(invocation.words, invocation.words.length - args.length)
			: undefined;
	if (usage.changes) call.write(usage.changes);
	else if (usage.unproven) call.unknown(usage.unproven, undefined, prefix());

	if (usage.changes || usage.unproven) {
		// The verdict is never a read, so the options matter only where they show a change.
		if (usage.writes || usage.outputs || usage.check)
			invocation.cx.findings.onlyChanges(() => judgeArguments(call, level));
	} else if (usage.subcommands) return judgeSubcommand(call, level, invocation, offersPrefix, prefix);
	else judgeArguments(call, level);
	return usage.prints?.(call) ?? ANYTHING;
}

function judgeArguments(call: Call, { usage, options }: Level): void {
	if (usage.syntax !== "any" && usage.syntax !== "custom") scanOptions(call, usage, options);
	if (usage.maxOperands !== undefined) {
		const extra = call.operands.find((operand) => operand.many) ?? call.operands[usage.maxOperands];
		if (extra?.exact) call.unknown(`is not known to only read with the operand ${code(extra.text)}`, extra);
		else if (extra) call.unsure(extra);
	}
	usage.check?.(call);
}

function judgeSubcommand(
	call: Call,
	level: Level,
	invocation: Invocation,
	offersPrefix: boolean,
	prefix: () => string[] | undefined,
): Value {
	const { usage } = level;
	if (usage.bare || usage.otherwise) {
		// The fallbacks have options of their own, so look for the subcommand without objecting to any.
		const trial = new Call(call.label, call.args, { ...invocation, allowed: true });
		scanOptions(trial, usage, level.options);
		const [word] = trial.operands;
		const fallback = !word ? usage.bare : word.exact && !level.subcommands.has(word.text) ? usage.otherwise : undefined;
		if (fallback) {
			for (const option of trial.options) call.options.push(option);
			usage.check?.(call);
			return judgeLevel(levelOf(fallback, level), call.label, call.args, invocation, offersPrefix);
		}
	}
	judgeArguments(call, level);
	const word = call.operands[0];
	if (!word) call.unknown("is not known to only read without a subcommand");
	else if (call.literal(word) !== undefined) {
		const label = `${call.label} ${word.text}`;
		const rest = call.operands.slice(1);
		const listed = level.subcommands.get(word.text);
		const child = listed && levelOf(listed, level);
		checkDenied(label, rest, word, invocation.cx, !child?.usage.subcommands);
		// Many parsers go on reading options after a `--` that comes before the subcommand, and others do not.
		if (call.doubleDash !== undefined) call.unknown("is not followed past `--`", word);
		if (child) return judgeLevel(child, label, rest, invocation, offersPrefix);
		new Call(label, rest, invocation).unknown("is not a subcommand known to only read", undefined, prefix());
	}
	return ANYTHING;
}
