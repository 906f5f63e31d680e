import type { Facts } from "./call.ts";
import { type OptionTable, optionTable } from "./options.ts";
import { type FindRule, words as list, type Usage } from "./rule.ts";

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
	| keyof Facts
	| "note";
/** The other keys, all of which must be present. */
export type Behaviour = { readonly [Key in Exclude<keyof Usage, Compiled>]: Usage[Key] };

/** A usage with its lists turned into tables, which is done when it is first needed. */
export interface Level extends Facts {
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
		ignoresInput: usage.ignoresInput,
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
		neverReads: usage.neverReads,
		prints: usage.prints,
	};
}

export function levelOf(usage: Usage, parent?: Level): Level {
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
			obeysFolder: usage.obeysFolder ?? parent?.obeysFolder ?? false,
			needsHost: usage.needsHost ?? parent?.needsHost ?? false,
			elsewhere: usage.elsewhere ?? parent?.elsewhere ?? false,
			destination: usage.destination,
			subcommands: new Map(entries.flatMap(([names, child]) => list(names).map((name) => [name, child]))),
			children: new Map(),
		};
		known.set(usage, level);
	}
	return level;
}

/** Up to three plain words at the start of a command. */
const HEAD = /^([\w-]+) ([\w./-]+)(?: ([\w./-]+))?(?= |$)/;

/** Whether the first words alone, such as `git commit -m`, show that a command is no read. It need not be parsed then. */
export function beginsWithNoRead(command: string, findRule: FindRule): boolean {
	const head = HEAD.exec(command);
	const rule = head && findRule(head[1] as string);
	if (!rule) return false;
	const level = levelOf(rule);
	const second = head[2] as string;
	const child = level.subcommands.get(second);
	return child && !level.about.includes(second)
		? neverReadsWith(levelOf(child, level), head[3])
		: neverReadsWith(level, second);
}

function neverReadsWith({ usage, about }: Level, word: string | undefined): boolean {
	return Boolean(usage.changes || usage.unproven || usage.neverReads) && word !== undefined && !about.includes(word);
}
