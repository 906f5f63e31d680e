import { ANYTHING, COUNT, concat, EMPTY, either, exactly, type Value } from "../value.ts";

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
