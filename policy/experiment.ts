// Finds the `experiment` words in a command. The shell text between two of them is a segment, and each segment gets a shell
// of its own, since they may run on different files. A `cd` or `export` is repeated in front of the later segments.
import { oneLine } from "../lib/text.ts";
import { type Head, joinParts, listParts, ONLY_SILENCES, type Part } from "./shell/lists.ts";
import { testCommandIn } from "./test-command.ts";

export type Step =
	| { readonly verb: "start" | "apply" | "discard"; readonly name?: string }
	| { readonly verb: "diff"; readonly isStat?: true }
	/** With no command, it repeats the last check. */
	| { readonly verb: "check"; readonly command?: string }
	| { readonly verb: "stop" };

/** One command of the top-level list. */
export interface Item extends Part {
	readonly step?: Step;
	/** For a step with a pipe or a redirect: shell text that does the same with its standard input. */
	readonly filter?: string | undefined;
}

export interface Segment {
	readonly command: string;
	/** The index of the item after it. */
	readonly end: number;
	/** True if its shell may exit before its end, while there are later segments that must then not run. */
	readonly mayExit: boolean;
}

export interface Misuse {
	/** A sentence that says what to type. */
	readonly misuse: string;
}

const WORD = "experiment";
const NAME = /^\w[\w.-]{0,39}$/;
const SETS_ERREXIT = /^set\s.*(?:(?<!\S)-[a-zA-Z]*e|-o errexit)/;
const ONLY_PREPARES = /^(?:cd|export|source|\.|set) [^;&|\n]*$/;
/** What a model puts after its tests, and what passes whatever they did. */
const TIDIES_UP = /^(?:echo|printf|true|:|kill|pkill|rm|cat|tail|head|sleep|git (?:diff|status|stash))(?: |$)|^exit 0$/;
const MAX_STEPS = 20;

const BAD_VERB =
	"Type `experiment start [name]`, `experiment check <command>`, `experiment diff [--stat]`, `experiment stop`, `experiment apply [name]` or `experiment discard [name]`.";
const BAD_NAME = "Name it with one word of up to 40 letters, digits, `-`, `_` or `.`: `experiment start my-fix`.";
const BAD_INPUT = "A check takes no input. Put the command, with its redirect, in one quoted string.";
const BAD_TIMEOUT = "`experiment` is no program. Use the tool's own timeout.";
const BAD_PLACE =
	"Type `experiment …` as a command of the top-level list, or at the start of a pipe: `experiment start && npm test`.";

/** Returns undefined if the command has no `experiment` words, or is not valid. */
export function splitExperiment(command: string): readonly Item[] | Misuse | undefined {
	const parts = command.includes(WORD) ? listParts(command, WORD) : undefined;
	const count = parts?.filter((part) => part.mentions > 0).length ?? 0;
	if (parts?.some(({ head }) => head?.name === "timeout" && head.args[1]?.value === WORD))
		return { misuse: BAD_TIMEOUT };
	if (!parts || count === 0) return undefined;
	if (count > MAX_STEPS) return { misuse: `Use at most ${MAX_STEPS} \`experiment\` words in one call.` };
	const items: Item[] = [];
	for (const part of parts) {
		const item = part.mentions > 0 ? withStep(part) : part;
		if ("misuse" in item) return item;
		items.push(item);
	}
	return findCutCheck(items) ?? findLostEffect(items) ?? items;
}

/** Returns true also for text that is not valid, of which bash would run the lines before the fault. */
export function mayHaveWords(command: string): boolean {
	return (
		splitExperiment(command) !== undefined || (/\bexperiment\s+start\b/.test(command) && !listParts(command, WORD))
	);
}

/** The segment that starts at this item, which is no step or has a filter. */
export function segmentAt(items: readonly Item[], start: number): Segment {
	const first = items[start] as Item;
	const nextStep = items.findIndex(({ step }, index) => step && index > start);
	const end = first.step ? start + 1 : nextStep < 0 ? items.length : nextStep;
	const own = first.step ? [{ ...first, text: first.filter ?? ":" }] : items.slice(start, end);
	const isCarried = carriedIn(items);

	const chosen: Part[] = [];
	let joiner: Part["joiner"] = "&&";
	for (const [index, item] of items.slice(0, start + 1).entries()) {
		if (item.joiner !== "&&") joiner = ";";
		if (index < start && !isCarried[index]) continue;
		chosen.push({ ...(index < start ? item : (own[0] as Part)), joiner });
		joiner = "&&";
	}
	const parts = [...chosen, ...own.slice(1)];
	const mayExit = parts.some(({ text, effect }) => effect.mayExit || SETS_ERREXIT.test(text));
	return {
		command: joinParts(parts),
		end,
		mayExit: mayExit && items.slice(end).some(({ step, filter }) => !step || filter),
	};
}

/** The command of the check at this item, after the `cd` and `export` that come before it. */
export function checkCommandAt(items: readonly Item[], at: number): string | undefined {
	const { step } = items[at] as Item;
	if (step?.verb !== "check" || step.command === undefined) return undefined;
	const isCarried = carriedIn(items);
	const before = items.filter((_item, index) => index < at && isCarried[index]).map(({ text }) => text);
	const isList = before.length > 0 && /[;\n#]|\|\||(?<![&>])&(?![&>])/.test(step.command);
	return [...before, isList ? `{\n${step.command}\n}` : step.command].join(" && ");
}

/** For each item, whether it is repeated in later segments. It must be repeatable, and known to have run by then. */
function carriedIn(items: readonly Item[]): boolean[] {
	const lastList = items.findLastIndex(({ joiner }) => joiner !== "&&");
	let isSure = true;
	return items.map(({ joiner, step, effect }, index) => {
		if (joiner !== "&&") isSure = joiner === ";";
		// Whatever comes later in a closing chain of `&&` runs only if this item has.
		const hasRun = isSure || (index > lastList && items[lastList]?.joiner === ";");
		isSure &&= effect.isRepeatable || step !== undefined;
		return effect.isRepeatable && hasRun;
	});
}

/** Refuses `experiment check make && ./test`, which would check only the build. */
function findCutCheck(items: readonly Item[]): Misuse | undefined {
	const isCut = ({ step }: Item, index: number): boolean => {
		if (step?.verb !== "check" || !step.command) return false;
		const next = items[index + 1];
		const testsFollow = next?.joiner === "&&" && !next.step && testCommandIn(next.text) !== undefined;
		return ONLY_PREPARES.test(step.command) || (testsFollow && testCommandIn(step.command) === undefined);
	};
	return items.some(isCut)
		? { misuse: "Quote the whole command of a check: `experiment check 'make && ./test'`." }
		: undefined;
}

/** Refuses a command whose later segments would silently run in another folder, or without a variable. */
function findLostEffect(items: readonly Item[]): Misuse | undefined {
	const isCarried = carriedIn(items);
	let from = 0;
	for (const [at, { step }] of items.entries()) {
		if (!step) continue;
		const later = joinParts(items.slice(at).flatMap(textOf));
		const isLost = ({ effect }: Item, index: number): boolean => {
			if (index < from || isCarried[index] || later === "") return false;
			const repeated = items.filter((_item, other) => other > index && other < at && isCarried[other]);
			return effect.noticedBy?.test(`${joinParts(repeated)}\n${later}`) === true;
		};
		const lost = items.slice(0, at).find(isLost);
		const place = step.verb === "check" ? "the check's command, as one quoted string" : "a call of its own";
		if (lost)
			return {
				misuse: `What follows \`experiment ${step.verb}\` gets a new shell, without the effect of \`${oneLine(lost.text, 60)}\`. Put it in ${place}.`,
			};
		from = at;
	}
	return undefined;
}

/** An item as shell text. A filter with no variable and no file works the same in any shell, and is left out. */
function textOf(item: Item): Part[] {
	if (!item.step || (item.step.verb === "check" && item.step.command)) return [item];
	return item.filter && /\$\{?[A-Za-z_]|>(?!&| *\/dev\/null)/.test(item.filter) ? [{ ...item, text: item.filter }] : [];
}

function withStep(part: Part): Item | Misuse {
	const { head, mentions } = part;
	if (head?.name !== WORD || mentions > 1) return { misuse: BAD_PLACE };
	const step = head.args[0]?.value === "check" ? checkOf(head) : stepOf(head.words);
	if ("misuse" in step) return step;
	// The other words print nothing. Their sentences follow the result.
	const prints = step.verb === "diff" || step.verb === "check";
	const hasFilter = prints ? head.rest !== "" : !ONLY_SILENCES.test(head.rest);
	return { ...part, step, filter: hasFilter ? (prints ? "cat" : ":") + head.rest : undefined };
}

function checkOf({ args, hasInput }: Head): Step | Misuse {
	if (hasInput) return { misuse: BAD_INPUT };
	const given = args.slice(args[1]?.text === "--" ? 2 : 1);
	// An inner shell would not have `pipefail`.
	const isWrapped = given.length === 3 && /^(?:ba)?sh -c ["']/.test(given.map(({ text }) => text).join(" "));
	const words = isWrapped ? given.slice(2) : given;
	const [first, second] = words;
	if (!first) return { verb: "check" };
	if (first.text.startsWith("-") || first.value?.trim() === "") return { misuse: BAD_VERB };
	const isQuoted = !second && /^\$?["']/.test(first.text);
	const command = isQuoted ? (first.value ?? `eval ${first.text}`) : words.map(({ text }) => text).join(" ");
	const parts = listParts(command, WORD) ?? [];
	const last = parts.length > 1 ? parts.at(-1) : undefined;
	if (last && last.joiner !== "&&" && TIDIES_UP.test(last.bare ?? "") && !/\|\s*grep\b/.test(last.text))
		return {
			misuse: `\`${oneLine(last.text, 60)}\` would hide the status of the tests. End the check with them: it cleans up by itself.`,
		};
	return { verb: "check", command };
}

function stepOf(words: readonly string[] | undefined): Step | Misuse {
	if (!words) return { misuse: `Use only literal words. ${BAD_VERB}` };
	const [, verb, argument, extra] = words;
	if (verb === "start" && argument !== undefined)
		return NAME.test(argument) && extra === undefined ? { verb, name: argument } : { misuse: BAD_NAME };
	if ((verb === "apply" || verb === "discard") && extra === undefined && !argument?.startsWith("-"))
		return argument === undefined ? { verb } : { verb, name: argument };
	if (verb === "diff" && argument === "--stat" && extra === undefined) return { verb, isStat: true };
	if (verb !== "start" && verb !== "diff" && verb !== "stop") return { misuse: BAD_VERB };
	if (argument === undefined) return { verb };
	const noName = `\`experiment ${verb}\` takes no name or path: it is for all of the running experiment.`;
	return { misuse: argument.startsWith("-") ? BAD_VERB : noName };
}
