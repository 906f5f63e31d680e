import { type Command, forEachChild, type PipelineNode, parse, type SyntaxNode } from "unbash";
import type { Span } from "../verdict.ts";
import { findTooDeep, MAX_BYTES } from "./limits.ts";

/** One of the commands that a script's own `&&`, `||`, `;` and line breaks divide it into. */
export interface Part extends Span {
	/** How it follows the part before it. `;` also stands for a line break, for `&`, and for the start. */
	readonly joiner: "&&" | "||" | ";";
	/** Its words, if it is a simple command in the foreground with only literal words and harmless redirects. */
	readonly words: readonly string[] | undefined;
	/** Whether it is a simple command in the foreground that runs nothing else, and the name of that command. */
	readonly name: string | undefined;
	/** Whether it holds, at any depth, a simple command of the name that was asked for. */
	readonly mentions: boolean;
}

const LITERAL = /^(?:[\w./:@%+=,-]|'[^']*'|"[^"$`\\]*")+$/;
const HARMLESS_REDIRECT = /^(?:2>&1|[12&]?> *\/dev\/null)$/;
const JOINER = /(?:[ \t]|\\\n)*(?:&&|\|\||;)(?:[ \t]*\\\n)*/y;

/** The parts of a script, searched for commands called `name`. Nothing if it is not valid. */
export function listParts(source: string, name: string): Part[] | undefined {
	if (source.length > MAX_BYTES || findTooDeep(source)) return undefined;
	const script = parse(source);
	if (script.errors?.length) return undefined;
	return script.commands.flatMap(({ command, background }) => {
		const nodes = command.type === "AndOr" ? command.commands : [command];
		return nodes.map((node, index) => {
			const simple = background ? undefined : simpleCommand(node, source);
			return {
				pos: node.pos,
				end: node.end,
				joiner: (command.type === "AndOr" && command.operators[index - 1]) || ";",
				words: simple?.args.every(({ text }) => LITERAL.test(text)) ? wordsOf(simple) : undefined,
				name: simple?.name?.value,
				mentions: mentions(node, name),
			};
		});
	});
}

/** The words of a script that is one simple command with only literal words. */
export function literalWords(source: string): readonly string[] | undefined {
	const [only, another] = listParts(source, "") ?? [];
	return another ? undefined : only?.words;
}

function simpleCommand(node: PipelineNode, source: string): Command | undefined {
	if (node.type !== "Command" || node.prefix.length > 0) return undefined;
	const isPlain =
		node.args.every((arg) => arg.type === "Word" && !/[`(]/.test(arg.text.replace(/^'[^']*'$|^"[^"$`]*"$/, ""))) &&
		node.redirects.every(({ pos, end }) => HARMLESS_REDIRECT.test(source.slice(pos, end)));
	return isPlain ? node : undefined;
}

function wordsOf({ name, args }: Command): string[] {
	return [name, ...args].map((word) => (word?.type === "Word" ? word.value : ""));
}

function mentions(tree: SyntaxNode, name: string): boolean {
	const pending = [tree];
	for (let node = pending.pop(); node; node = pending.pop()) {
		if (node.type === "Command" && node.name?.value === name) return true;
		forEachChild(node, (child) => pending.push(child));
	}
	return false;
}

/** The `&&`, `||` or `;` that follows a part. The span is empty if there is none. */
export function joinerAfter(part: Span, source: string): Span {
	JOINER.lastIndex = part.end;
	return { pos: part.end, end: JOINER.test(source) ? JOINER.lastIndex : part.end };
}

/** The text without the spans, which may overlap, and without the blanks that this leaves at its ends. */
export function without(source: string, spans: readonly Span[]): string {
	let text = "";
	let from = 0;
	for (const { pos, end } of [...spans].sort((a, b) => a.pos - b.pos)) {
		text += source.slice(from, Math.max(from, pos));
		from = Math.max(from, end);
	}
	text = (text + source.slice(from)).trimStart();
	const trimmed = text.trimEnd();
	return trimmed.endsWith("\\") ? text : trimmed;
}
