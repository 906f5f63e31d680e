import { parse, quote } from "shell-quote";
import type { CommandRule } from "../../policy/context.ts";
import type { WrittenRule } from "./values.ts";

/** The words of a prefix. Nothing if it holds more than words, such as a pipe, a glob or a variable. */
export function splitPrefix(text: string): string[] | undefined {
	// The parser drops newlines and passes over a quote that is never closed.
	if (/[\n`]/.test(text) || /['"]/.test(text.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, ""))) return undefined;
	try {
		const words = parse(text, () => ({ variable: true }));
		return words.length > 0 && words.every((word) => typeof word === "string") ? words : undefined;
	} catch {
		return undefined;
	}
}

export function toCommandRule(rule: WrittenRule): CommandRule {
	return typeof rule === "string" ? (splitPrefix(rule) ?? { exact: rule }) : rule;
}

export function toWrittenRule(rule: CommandRule): WrittenRule {
	// `quote` would escape the colon of `npm run test:unit`.
	return "exact" in rule ? rule : rule.map((word) => (/^[\w:@=+,./-]+$/.test(word) ? word : quote([word]))).join(" ");
}

export function sameRule(a: unknown, b: WrittenRule): boolean {
	return JSON.stringify(a) === JSON.stringify(b);
}
