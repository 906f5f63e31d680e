import { ANYTHING, COUNT, concat, EMPTY, either, exactly, type Value } from "../analysis/value.ts";

const PLAIN_WORD = /^[\w./@%+=:,*{}-]+$/;
const NUMBER_RANGE = /^\d{1,9}\.\.\d{1,9}(?:\.\.\d{1,9})?$/;

/** What holds for each word that `{1..9}` or `{src,test}/*.ts` becomes. Nothing, if the word is less plain than these. */
export function expandPlainBraces(text: string): Value | undefined {
	if (!text.includes("{") || !PLAIN_WORD.test(text)) return undefined;
	let value = EMPTY;
	// Odd pieces are the insides of braces.
	for (const [index, piece] of text.split(/\{([^{}]*)\}/).entries()) {
		if (/[{}]/.test(piece)) return undefined;
		if (index % 2 === 0) value = concat(value, pattern(piece));
		else if (NUMBER_RANGE.test(piece)) value = concat(value, COUNT);
		else if (piece.includes(",")) value = concat(value, piece.split(",").map(pattern).reduce(either));
		else return undefined;
	}
	return value;
}

function pattern(text: string): Value {
	const star = text.indexOf("*");
	return star < 0 ? exactly(text) : concat(exactly(text.slice(0, star)), ANYTHING);
}

/** Whether some `{` in the text, other than that of a parameter, may open a brace expansion. */
export function mayHaveBraces(text: string): boolean {
	const open = text.search(/(?<![^$\\]\$)\{/);
	return open >= 0 && /,|\.\./.test(text.slice(open));
}

/**
 * Brace expansion comes first, and pairs quotes without regard to nesting. So in `"${x:-"{$,}(ls)"}"` it sees the inner
 * braces bare, and builds a substitution from them. Bash 3.2 does the same inside `"$(…)"`.
 */
export function mayExposeBraces(word: string): boolean {
	// With `$(…)` alone only that version errs, so its pairing can be retraced.
	if (/\$[{[]|`/.test(word)) return mayHaveBraces(word);
	return mayHaveBraces(word.replace(/\\.|'[^']*'|"[^"\\]*(?:\\.[^"\\]*)*"/gs, "__"));
}
