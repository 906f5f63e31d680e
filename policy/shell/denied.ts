import type { CommandRule, Context } from "../analysis/context.ts";
import { code, type Span } from "../verdict.ts";
import { literalWords } from "./lists.ts";

type Exact = Extract<CommandRule, { exact: string }>;

const WORDS = new WeakMap<Exact, readonly string[]>();

/** The words of an exact rule that is one plain command, so that it is met however it is quoted or wrapped. */
export function wordsOfExact(rule: Exact): readonly string[] {
	const words = WORDS.get(rule) ?? literalWords(rule.exact) ?? [];
	WORDS.set(rule, words);
	return words;
}

/** Refuses a script, or a part of one, whose text an exact rule denies. */
export function checkDeniedText(at: Span, cx: Context): void {
	const { deny } = cx.options;
	if (!deny?.length) return;
	const text = cx.source.slice(at.pos, at.end).trim();
	if (deny.some((rule) => "exact" in rule && rule.exact.trim() === text))
		cx.findings.refuse(`the user's settings deny ${code(text)}`, at);
}
