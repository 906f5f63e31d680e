import type { Arg, Value } from "../analysis/value.ts";
import type { Call } from "./call.ts";

/** How one program or subcommand is judged. Options are listed as in its manual, separated by blanks. */
export interface Usage {
	/** Harmless options that take no value. */
	readonly flags?: string;
	/** Harmless options that take a value, attached or as the next word. */
	readonly valued?: string;
	/** Harmless options whose value is optional, and so must be attached: `--color=always`, `-U3`. */
	readonly optional?: string;
	/** Harmless options that take the next two words. */
	readonly paired?: string;
	/** `-5` is a harmless option. */
	readonly counts?: true;
	/** Options whose value is a file to write. The path decides: /dev/null reads, a temporary file is unproven. */
	readonly outputs?: string;
	/** `-` as an output file means standard output. */
	readonly dashIsStdout?: true;
	/** Options that are evidently a change. */
	readonly writes?: string;
	/** Options with a value that can make it run another program. Listed only so that their value is skipped. */
	readonly runs?: string;

	/**
	 * - `gnu` (the default): `-abc` is a bundle, and options may follow operands.
	 * - `ordered`: like `gnu`, but the first operand ends the options.
	 * - `whole`: no bundles; `-name`, `-name value` and `-name=value`, anywhere.
	 * - `any`: no option or operand can do harm, so nothing is scanned, and words known only at run time pass.
	 * - `custom`: nothing is scanned; `check` must account for every word of `call.args`.
	 */
	readonly syntax?: "gnu" | "ordered" | "whole" | "any" | "custom";
	/** `--` does not end the options. */
	readonly noDoubleDash?: true;
	/** More operands than this are unproven. */
	readonly maxOperands?: number;

	/** The first operand picks one of these. A key lists a name and its aliases. Unlisted ones are unproven. */
	readonly subcommands?: Readonly<Record<string, Usage>>;
	/** This level's options are accepted after its subcommands too. */
	readonly inherited?: true;
	/** Judges the same arguments when there is no subcommand. Without it, that is unproven. */
	readonly bare?: Usage;
	/** Judges the same arguments when the first operand is not a listed subcommand. */
	readonly otherwise?: Usage;

	/** Whatever the arguments, it is a change, or unproven. The text completes a sentence: "installs packages". */
	readonly changes?: string;
	readonly unproven?: string;
	/** Options that only print help or the version when they are the only argument. */
	readonly about?: string;
	/** `--help` alone is harmless after every listed subcommand below this level. */
	readonly subcommandHelp?: true;
	/** It runs code or a command given in its arguments, so only an exact allow rule is ever offered for it. */
	readonly interpreter?: true;

	/** It never reads its standard input. That matters where the shell gets its script that way. */
	readonly ignoresInput?: true;

	// These three hold for its subcommands too, unless one says `false`.
	/** It reads configuration from the folder that it runs in, or from a repository that it is given. */
	readonly obeysFolder?: boolean;
	/** It needs the network, a login, a socket of the host or the host's process list. */
	readonly needsHost?: boolean;
	/** What it changes is beyond a private copy's reach: a server, a service, the system. Output files stay local. */
	readonly elsewhere?: boolean;
	/** The folder that its changes go into, if the arguments name one. */
	readonly destination?: (call: Call) => Arg | undefined;

	/** What lists cannot say. With `subcommands`, it sees this level's options, and the subcommand is an operand. */
	readonly check?: (call: Call) => void;
	/** What is known of its standard output, for `$(…)`. */
	readonly prints?: (call: Call) => Value | undefined;
	/** Its `check` always objects, so the docs do not list it as a read. */
	readonly neverReads?: true;
	/** The limits that `check` sets, in a few words, for the list in the docs. */
	readonly note?: string;
}

export interface Rule extends Usage {
	readonly names: readonly string[];
	/** Whole commands and their verdicts. A test runs every one. */
	readonly examples: {
		readonly read?: readonly string[];
		readonly unproven?: readonly string[];
		readonly write?: readonly string[];
	};
}

export type FindRule = (name: string) => Rule | undefined;

/** `python3.12` and `pip3.12` are judged as `python3` and `pip3`. */
export function lookUp<T>(byName: ReadonlyMap<string, T>, name: string): T | undefined {
	return byName.get(name) ?? (name[0] === "p" ? byName.get(name.replace(/^(python3|pip3)\.\d+$/, "$1")) : undefined);
}

export function words(list: string | undefined): string[] {
	return list?.match(/\S+/g) ?? [];
}

/** `names` lists the programs that the rule covers. */
export function program(names: string, rule: Omit<Rule, "names">): Rule {
	return { names: words(names), ...rule };
}

/** The usual `about`. */
export const ABOUT = "--help --version";
/** A subcommand that no argument can make harmful. */
export const ANY_ARGUMENTS: Usage = { syntax: "any" };
/** A subcommand that reads when it stands alone. */
export const NO_ARGUMENTS: Usage = { maxOperands: 0 };
