// Tells where the project's path stands for a file in a command, and where it may be mere text.
import { basename } from "node:path";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { attempt } from "../../lib/attempt.ts";
import type { Mapping } from "./mapping.ts";

export interface MappedCommand {
	readonly text: string;
	/** True if the path stands where it may be compared or stored as text, which the copy's path is not equal to. */
	readonly hasPathAsText: boolean;
}

interface Range {
	readonly pos: number;
	readonly end: number;
}

/** The programs whose first operand is a pattern or a script, with their options that take the next word. */
const MATCHERS: readonly (readonly [name: RegExp, valued: RegExp])[] = [
	[/^[efz]?grep$/, /^-[ABCDdm]$|^--(?:include|exclude|exclude-dir)$/],
	[/^rg$/, /^-[ABCEMTdgjmrt]$|^--(?:i?glob|type|type-not|replace|sort|color)$/],
	[/^g?sed$/, /^-l$/],
	[/^[gmn]?awk$/, /^-[Fv]$/],
];
const PRINTERS = /^(?:echo|printf|expr|jq|tr)$/;
const COMPARISON = /^(?:==?|!=)$/;
const WORKING_FOLDER = /\$\{?PWD\b|[(`]pwd[)`]/;
/** Git searches its history for these. */
const HISTORY_PATTERN = /^(?:-[SG]|--grep=)./;
/** What may stand before a path in its word: a quote, `-I`, `--root=` or `PATH=/bin:`. */
const LEAD = /^["']?(?:-[A-Za-z]|[\w-]+=(?:\S*:)?)?["']?(?:file:\/\/)?$/;

/** A pattern keeps the user's path: their files hold that, and the copy's path ends in it. All else gets the copy's. */
export function mapCommand(command: string, mapping: Mapping): MappedCommand {
	if (!mapping.isNamedIn(command) && !WORKING_FOLDER.test(command)) return { text: command, hasPathAsText: false };
	const [patterns, operands]: [Range[], Range[]] = [[], []];
	const visit = (node: SyntaxNode): void => {
		// Inside backquotes, a position may be one in the unescaped text.
		const inPlace = <Node extends Range & { text: string }>(word: Node | undefined): Node[] =>
			word && command.startsWith(word.text, word.pos) ? [word] : [];
		if (node.type === "Command") {
			const words = [node.name, ...node.args].flatMap(inPlace);
			const values = words.map((word) => (word.type === "Word" ? word.value : word.text));
			const [name = ""] = values;
			const isText = PRINTERS.test(name) || values.some((value) => COMPARISON.test(value));
			const indexes = patternsIn(values);
			for (const [index, word] of words.entries())
				if (indexes.includes(index)) patterns.push(word);
				else if (!isText) operands.push(word);
		} else if (node.type === "Redirect") operands.push(...inPlace(node.target));
		else if (node.type === "Assignment") operands.push(...inPlace(node));
		else if (node.type === "TestUnary") operands.push(...inPlace(node.operand));
		else if (node.type === "For") operands.push(...(node.wordlist ?? []).flatMap(inPlace));
		forEachChild(node, visit);
	};
	attempt(() => visit(parse(command)));

	// A variable in a pattern may hold the copy's path.
	const mayHoldPath = (word: string): boolean =>
		mapping.isNamedIn(word) || /\$[\w{(]|`/.test(word.replace(/'[^']*'/g, ""));
	let hasPathAsText = patterns.some(({ pos, end }) => mayHoldPath(command.slice(pos, end)));
	const text = mapping.command(command, (at) => {
		const holds = ({ pos, end }: Range): boolean => pos <= at && at < end;
		if (operands.some((word) => holds(word) && LEAD.test(command.slice(word.pos, at)))) return true;
		hasPathAsText = true;
		return !patterns.some(holds);
	});
	return { text, hasPathAsText };
}

export function mapArguments(argv: readonly string[], mapping: Mapping): string[] {
	const patterns = patternsIn(argv);
	return argv.map((word, index) => (patterns.includes(index) ? word : mapping.text(word)));
}

/** The indexes of the words that are patterns. The program may stand behind another, such as `xargs` or `git`. */
function patternsIn(words: readonly string[]): number[] {
	const matcherOf = (word = "") => MATCHERS.find(([name]) => name.test(basename(word)));
	if (words[0] === "git" && words.includes("log"))
		return words.flatMap((word, index) =>
			HISTORY_PATTERN.test(word) || /^-[SG]$/.test(words[index - 1] ?? "") ? index : [],
		);
	const start = words.findIndex((word) => matcherOf(word));
	const [, valued] = matcherOf(words[start]) ?? [];
	if (!valued) return [];
	const given: number[] = [];
	let first: number | undefined;
	let isFromFile = false;
	for (let index = start + 1; index < words.length; index++) {
		const word = words[index] ?? "";
		if (word === "--") {
			first ??= index + 1;
			break;
		}
		if (/^-[a-zA-Z]*e$|^--(?:regexp|expression)$/.test(word)) given.push(++index);
		else if (/^-e.|^--(?:regexp|expression)=/.test(word)) given.push(index);
		else if (/^-[a-zA-Z]*f$|^--files?(?:=|$)/.test(word)) isFromFile = true;
		else if (valued.test(word)) index++;
		else if (/^[^-]/.test(word)) first ??= index;
	}
	return given.length > 0 || isFromFile || first === undefined ? given : [first];
}
