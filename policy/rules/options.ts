import { type Arg, exactly, mayBeOption, ONE_LINE, something, toArg } from "../analysis/value.ts";
import { code } from "../verdict.ts";
import type { Call } from "./call.ts";
import { type Usage, words } from "./rule.ts";

const KINDS = ["flags", "valued", "optional", "paired", "outputs", "writes", "runs"] as const;
type Kind = (typeof KINDS)[number];

export type OptionTable = ReadonlyMap<string, Kind>;

export interface Option {
	/** As listed in the rule: `-o`, `--output`. */
	readonly name: string;
	readonly value: Arg | undefined;
	/** The word that it stands in. */
	readonly word: Arg;
	/** How many operands come before it. */
	readonly after: number;
}

interface Scan {
	readonly call: Call;
	readonly usage: Usage;
	readonly table: OptionTable;
	readonly args: readonly Arg[];
}

export function optionTable(usage: Usage, inherited: OptionTable | undefined): OptionTable {
	const table = new Map(inherited);
	for (const kind of KINDS) for (const name of words(usage[kind])) table.set(name, kind);
	return table;
}

/**
 * Sorts `args` into `call.options` and `call.operands`, and objects to all that the table does not list. It goes on
 * after an objection, since a later word may be a change.
 */
export function scanOptions(call: Call, usage: Usage, table: OptionTable, args = call.args): void {
	const scan: Scan = { call, usage, table, args };
	const stopsAtOperand = usage.syntax === "ordered" || usage.subcommands !== undefined;
	const { operands } = call;
	let index = 0;
	for (let open = true; open && index < args.length; index++) {
		const arg = args[index] as Arg;
		if (!mayBeOption(arg) || arg.text.length < 2) {
			if (!arg.exact && mayBeOption(arg)) call.unprovenWord(arg);
			operands.push(arg);
			if (stopsAtOperand) open = false;
		} else if (arg.exact && arg.text === "--") {
			if (usage.noDoubleDash) call.unproven("does not end its options at `--`", arg);
			else open = false;
			call.doubleDash = operands.length;
		} else if (usage.counts && arg.exact && /^-\d+$/.test(arg.text)) {
			call.options.push({ name: "-NUMBER", value: arg, word: arg, after: operands.length });
		} else if (arg.text[1] === "-" || usage.syntax === "whole") index += scanLong(scan, index);
		else index += scanBundle(scan, index);
	}
	for (; index < args.length; index++) operands.push(args[index] as Arg);
}

/** Like `scanBundle`, returns how many of the following words were taken as values. */
function scanLong(scan: Scan, index: number): number {
	const word = scan.args[index] as Arg;
	const equals = word.text.indexOf("=");
	if (equals < 0 && !word.exact) {
		scan.call.unprovenWord(word);
		return 0;
	}
	const name = equals < 0 ? word.text : word.text.slice(0, equals);
	return take(scan, name, scan.table.get(name), index, equals < 0 ? undefined : tail(word, equals + 1));
}

function scanBundle(scan: Scan, index: number): number {
	const { call, table } = scan;
	const word = scan.args[index] as Arg;
	const { text } = word;
	for (let at = 1; at < text.length; at++) {
		const name = text.length === 2 ? text : `-${text[at]}`;
		const kind = table.get(name);
		if (kind === "flags") {
			call.options.push({ name, value: undefined, word, after: call.operands.length });
			continue;
		}
		const isLast = at === text.length - 1;
		// In `-e"$x"` an empty value would make the option take the next word.
		if (isLast && !word.exact && kind !== "optional" && kind !== "writes") break;
		return take(scan, name, kind, index, isLast && word.exact ? undefined : tail(word, at + 1));
	}
	if (!word.exact) call.unprovenWord(word);
	return 0;
}

function tail(word: Arg, from: number): Arg {
	const text = word.text.slice(from);
	return toArg(word.exact ? exactly(text) : something(word.traits & ONE_LINE, text), word, word.many);
}

function take(
	{ call, usage, args }: Scan,
	name: string,
	kind: Kind | undefined,
	index: number,
	attached?: Arg,
): number {
	const word = args[index] as Arg;
	const needed =
		kind === "paired" ? 2 : !attached && (kind === "valued" || kind === "outputs" || kind === "runs") ? 1 : 0;
	const value = needed > 0 ? args[index + 1] : attached;
	const option: Option = { name, value, word, after: call.operands.length };
	call.options.push(option);

	// A value that vanishes makes the option take the next word, and one that splits leaves words over.
	for (let n = 1; n <= needed; n++) {
		const next = args[index + n];
		if (next?.many) call.unprovenWord(next, `may not be the one word that ${code(name)} takes`);
	}
	if (kind === undefined || (attached && (kind === "flags" || kind === "paired")))
		call.unproven("is not a known reading option", option);
	else if (kind === "writes") call.write("makes a change", option);
	else if (kind === "runs") call.unproven("can run another program", option);
	else if (kind === "outputs") {
		if (!value) call.unproven("has no value", option);
		else if (!(usage.dashIsStdout && value.exact && value.text === "-")) call.output(value, option);
	}
	return needed;
}
