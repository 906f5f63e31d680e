// Divides a script at its own `&&`, `||`, `;` and line breaks, and writes a choice of those parts out again.
import { type Command, forEachChild, type PipelineNode, parse, type SyntaxNode, type Word } from "unbash";
import { findTooDeep, MAX_BYTES } from "./limits.ts";
import { type ShellEffect, shellEffectOf } from "./shell-effects.ts";

export interface Part {
	readonly text: string;
	/** How it follows the part before it. `;` also stands for a line break, for `&`, and for the start. */
	readonly joiner: "&&" | "||" | ";";
	/** What ends it, if no `&&` or `||` does. */
	readonly terminator: " &" | ";" | "";
	/** The bodies of its here-documents that come after its text, each with a line break in front. */
	readonly hereDocuments: string;
	/** The simple command in the foreground that it starts with. */
	readonly head: Head | undefined;
	/** That command with its variables, but without its pipe, its redirects or a `time` in front. */
	readonly bare: string | undefined;
	/** How many simple commands of the name that was asked for it holds, at any depth. */
	readonly mentions: number;
	readonly effect: ShellEffect;
}

export interface Head {
	readonly name: string;
	/** The name and the arguments, if all are literal. */
	readonly words: readonly string[] | undefined;
	readonly args: readonly Argument[];
	/** True if a file or a here-document is its standard input. */
	readonly hasInput: boolean;
	/** The redirects and the rest of the pipeline, as text. Redirects of standard error alone are left out. */
	readonly rest: string;
}

export interface Argument {
	readonly text: string;
	/** What the shell makes of it, unless that depends on an expansion. */
	readonly value: string | undefined;
}

const LITERAL = /^(?:[\w./:@%+=,-]|'[^']*'|"[^"$`\\]*")+$/;
const SILENCES_ERRORS = /^2> *(?:&1|\/dev\/null)$/;
export const ONLY_SILENCES = /^(?: [1&]?> *\/dev\/null)*$/;

/** The parts of a script, searched for commands called `name`. Returns undefined if it is not valid. */
export function listParts(source: string, name: string): Part[] | undefined {
	if (source.length > MAX_BYTES || findTooDeep(source)) return undefined;
	const script = parse(source);
	if (script.errors?.length) return undefined;
	return script.commands.flatMap(({ command, background }) => {
		const nodes = command.type === "AndOr" ? command.commands : [command];
		return nodes.map((node, index): Part => {
			const inner = descendants(node);
			const text = source.slice(node.pos, node.end);
			const bodies = inner.flatMap((one) => (one.type === "HereDoc" && one.body.pos >= node.end ? one : []));
			const endsLine = /^[ \t]*[\n#]/.test(source.slice(node.end, node.end + 200));
			return {
				text,
				joiner: (command.type === "AndOr" && command.operators[index - 1]) || ";",
				terminator: background ? " &" : endsLine ? "" : ";",
				hereDocuments: bodies
					.sort((a, b) => a.pos - b.pos)
					.map(({ body, closing }) => `\n${source.slice(body.pos, (closing ?? body).end)}`)
					.join(""),
				head: background ? undefined : headOf(node, source),
				bare: background ? undefined : bareOf(node),
				mentions: inner.filter((one) => one.type === "Command" && one.name?.value === name).length,
				effect: shellEffectOf(node, text, background === true),
			};
		});
	});
}

/** Writes parts out as one script. Each is joined to the one before it by its own `joiner`. */
export function joinParts(parts: readonly Part[]): string {
	const pieces = parts.map(({ text, terminator, hereDocuments }, index) => {
		const next = parts[index + 1]?.joiner;
		if (!next) return text + (terminator === " &" ? terminator : "") + hereDocuments;
		const operator = next === ";" ? terminator : ` ${next}`;
		return text + operator + hereDocuments + (hereDocuments || !operator ? "\n" : " ");
	});
	return pieces.join("");
}

/** The words of a script that is one simple command with only literal words. */
export function literalWords(source: string): readonly string[] | undefined {
	const [only, another] = listParts(source, "") ?? [];
	return !another && only?.head && ONLY_SILENCES.test(only.head.rest) ? only.head.words : undefined;
}

function headOf(node: PipelineNode, source: string): Head | undefined {
	const first = node.type === "Pipeline" && node.prefixes.length === 0 ? node.commands[0] : node;
	if (first?.type !== "Command" || !first.name || first.prefix.length > 0) return undefined;
	const redirects = first.redirects.map(({ pos, end }) => source.slice(pos, end));
	const kept = redirects.flatMap((text) => (SILENCES_ERRORS.test(text) ? [] : ` ${text}`));
	return {
		name: first.name.value,
		words: first.args.every(({ text }) => LITERAL.test(text)) ? wordsOf(first) : undefined,
		args: first.args.map((word) => ({ text: word.text, value: word.type === "Word" ? fixedValue(word) : undefined })),
		hasInput: redirects.some((text) => /^0?</.test(text)),
		rest: kept.join("") + source.slice(first.end, node.end),
	};
}

function bareOf(node: PipelineNode): string | undefined {
	const first = node.type === "Pipeline" ? node.commands[0] : node;
	if (first?.type !== "Command" || !first.name) return undefined;
	const variables = first.prefix.flatMap((word) => (word.type === "Assignment" ? word : []));
	return [...variables, first.name, ...first.args].map(({ text }) => text).join(" ");
}

function fixedValue({ parts = [], value }: Word): string | undefined {
	const pieces = parts.flatMap((part): readonly { type: string }[] =>
		part.type === "DoubleQuoted" ? part.parts : [part],
	);
	return pieces.every(({ type }) => ["Literal", "SingleQuoted", "AnsiCQuoted"].includes(type)) ? value : undefined;
}

function wordsOf({ name, args }: Command): string[] {
	return [name, ...args].map((word) => (word?.type === "Word" ? word.value : (word?.text ?? "")));
}

function descendants(tree: SyntaxNode): SyntaxNode[] {
	const nodes = [tree];
	for (const node of nodes) forEachChild(node, (child) => nodes.push(child));
	return nodes;
}
