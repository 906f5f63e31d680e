import type { Span } from "../verdict.ts";

/** Does not begin with `-`. It may be empty. */
export const NO_DASH = 1;
/** Is not empty. */
export const FILLED = 2;
/** Has no blank. */
export const NO_BLANK = 4;
/** Without quotes it may split, but into no word that begins with `-`. */
export const PLAIN_FIELDS = 8;
/** Has only digits, blanks and minus signs, so arithmetic finds nothing in it to evaluate. */
export const NUMERIC = 16;
/** Looks like a temporary path. Only a hint: it tells `unproven` from `write` and never proves a read. */
export const TEMPORARY = 32;
/** Names the pipe of a process substitution, so writing to it keeps nothing. */
export const PIPE = 64;
/** Has only digits, blanks and `,;$+-p`: as a sed script it can do nothing but print lines. */
export const LINE_RANGES = 128;
/** Has no glob character. */
export const NO_GLOB = 256;
/** Has no line break. */
export const ONE_LINE = 512;
/** Stays as it is without quotes. */
export const SOLID = NO_BLANK | NO_GLOB;

/** What is known of a string before the command runs. */
export interface Value {
	/** The whole string if `exact`, otherwise only how it begins. */
	readonly text: string;
	readonly exact: boolean;
	/** What holds for every string that an inexact value can be. Read it through `is`. */
	readonly traits: number;
}

/** One word of a command, after expansion. */
export interface Arg extends Value, Span {
	/** It may become any number of words, none included. What is known holds for each of them. */
	readonly many: boolean;
}

export function exactly(text: string): Value {
	return { text, exact: true, traits: 0 };
}

export function something(traits: number, text = ""): Value {
	return { text, exact: false, traits };
}

export const EMPTY: Value = exactly("");
export const ANYTHING: Value = something(0);
export const INTEGER: Value = something(NUMERIC | SOLID | FILLED);
export const COUNT: Value = something(NUMERIC | SOLID | FILLED | NO_DASH | PLAIN_FIELDS);
/** Unsigned numbers as a program prints them: perhaps padded, and nothing if it fails. */
export const PRINTED_NUMBERS: Value = something(NUMERIC | NO_DASH | PLAIN_FIELDS | NO_GLOB);
/** Printed words, such as commit hashes, of which none can be an option. */
export const PRINTED_WORDS: Value = something(NO_DASH | PLAIN_FIELDS | NO_GLOB);

export function toArg(value: Value, at: Span, many = false): Arg {
	return { text: value.text, exact: value.exact, traits: value.traits, pos: at.pos, end: at.end, many };
}

function traitsOf({ text, exact, traits }: Value): number {
	const start = text === "" ? 0 : text[0] === "-" ? FILLED : FILLED | NO_DASH;
	if (!exact) {
		const known = traits | start;
		const isOnePlainField = (known & (SOLID | NO_DASH)) === (SOLID | NO_DASH);
		const implied = (traits & NUMERIC ? LINE_RANGES : 0) | (traits & NO_BLANK ? ONE_LINE : 0);
		return known | implied | (isOnePlainField ? PLAIN_FIELDS : 0);
	}
	if (text === "") return NO_DASH | SOLID | PLAIN_FIELDS | NUMERIC | LINE_RANGES | ONE_LINE;
	return (
		start |
		(/\s/.test(text) ? (/[\r\n]/.test(text) ? 0 : ONE_LINE) : NO_BLANK | ONE_LINE) |
		(/[*?[\\]/.test(text) ? 0 : NO_GLOB) |
		(/(?:^|\s)[-*?[\\]/.test(text) ? 0 : PLAIN_FIELDS) |
		(/[^\d\s-]/.test(text) ? 0 : NUMERIC) |
		(/[^\d\s,;$+p-]/.test(text) ? 0 : LINE_RANGES)
	);
}

export function is(value: Value, trait: number): boolean {
	return (traitsOf(value) & trait) === trait;
}

export function mayBeOption(value: Value): boolean {
	return value.text === "" ? !value.exact && !(value.traits & NO_DASH) : value.text[0] === "-";
}

/** Whether the value can turn out to be `text`. */
export function mayBe(value: Value, text: string): boolean {
	if (value.exact) return value.text === text;
	if (value.traits & NUMERIC && !is(exactly(text), NUMERIC)) return false;
	return text.startsWith(value.text) && (text[0] !== "-" || mayBeOption(value));
}

/** `a` followed by `b`. */
export function concat(a: Value, b: Value): Value {
	if (a.exact && a.text === "") return b;
	if (a.exact && b.exact) return exactly(a.text + b.text);
	const first = traitsOf(a);
	const second = traitsOf(b);
	const start = first & FILLED ? first & NO_DASH : first & second & NO_DASH;
	const body = first & second & (SOLID | PLAIN_FIELDS | NUMERIC | LINE_RANGES | ONE_LINE);
	return something(
		start | body | ((first | second) & FILLED) | (first & TEMPORARY),
		a.exact ? a.text + b.text : a.text,
	);
}

/** What is known of the value with any end cut off. */
export function startOf(value: Value): Value {
	return something(traitsOf(value) & (NO_DASH | SOLID | PLAIN_FIELDS | NUMERIC | LINE_RANGES));
}

/** What is known of a string that is either `a` or `b`. */
export function either(a: Value, b: Value): Value {
	if (a.exact && b.exact && a.text === b.text) return a;
	let shared = 0;
	while (shared < a.text.length && a.text[shared] === b.text[shared]) shared++;
	const hint = (a.traits | b.traits) & TEMPORARY;
	return something((traitsOf(a) & traitsOf(b)) | hint, a.text.slice(0, shared));
}

export function same(a: Value, b: Value): boolean {
	return a.text === b.text && a.exact === b.exact && traitsOf(a) === traitsOf(b);
}
