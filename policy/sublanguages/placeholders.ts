import {
	ANYTHING,
	type Arg,
	concat,
	exactly,
	is,
	NO_DASH,
	something,
	TEMPORARY,
	toArg,
	type Value,
} from "../analysis/value.ts";

/** What is known of `word` once find, fd or xargs has put `value` in place of each `marker`. */
export function fillIn(word: Arg, marker: string, value: Value): Arg {
	const { text } = word;
	if (word.exact) {
		const at = text.indexOf(marker);
		if (at < 0) return word;
		return toArg(concat(concat(exactly(text.slice(0, at)), value), ANYTHING), word);
	}
	// The unknown rest may complete a marker, or hold one.
	const at = text.indexOf(marker.charAt(0));
	const kept = at < 0 ? text : text.slice(0, at);
	const start = is(word, NO_DASH) && is(value, NO_DASH) ? NO_DASH : 0;
	return toArg(something(start | (word.traits & TEMPORARY), kept), word, word.many);
}
