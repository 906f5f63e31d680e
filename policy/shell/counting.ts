/**
 * Bash 3.2, which macOS ships as bash and as sh, does not parse a substitution to find its end. It counts brackets and
 * pairs quotes, once as it reads the command and again as it expands it, and the two passes differ in details. This
 * retraces that count, and gives up on any text where the details would matter.
 */

const LOST = -1;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "{": "}", "[": "]" };
/** Text that holds none of these is only passed over. */
const COUNTED = /[()[\]{}'"`\\#]/;
/** One pass takes a `#` after a blank for a comment, the other may not, and neither knows one after an operator. */
const BEFORE_COMMENT = /[ \t\n;&|()<>`]/;
/** A line that counts the same whether it is a comment or not. */
const NEUTRAL_LINE = /(?:[^()[\]{}'"`\\\n]|\([^()[\]{}'"`\\\n]*\))*\n/y;

/** Whether counting ends `$(…)`, `<(…)`, `${…}` or `$[…]` at the end of `text`, as parsing does. */
export function endsAlike(text: string): boolean {
	return !COUNTED.test(text.slice(2, -1)) || afterGroup(text, 1, false) === text.length;
}

/** `start` is at the opening bracket. `isQuoted` is for a group that stands in double quotes. */
function afterGroup(text: string, start: number, isQuoted: boolean): number {
	const opener = text.charAt(start);
	const closer = CLOSERS[opener];
	let depth = 1;
	let isAfterDollar = false;
	for (let index = start + 1; index !== LOST && index < text.length; ) {
		const char = text[index];
		const wasAfterDollar = isAfterDollar;
		isAfterDollar = char === "$";
		if (char === closer && --depth === 0) return index + 1;
		if (char === opener && (opener !== "{" || wasAfterDollar)) depth++;
		if (char === "\\") index += 2;
		else if (char === "`") index = afterEscaped(text, index);
		else if (char === '"') index = afterDoubleQuotes(text, index);
		else if (char === "'") {
			const end = text.indexOf("'", index + 1) + 1 || LOST;
			// Only the first pass knows `$'…'`. In `"${…}"` it puts the text in its place without any quotes.
			const differs = wasAfterDollar && (isQuoted || opener !== "(" || end !== afterEscaped(text, index));
			index = differs ? LOST : end;
		} else if (char === "#" && opener === "(" && BEFORE_COMMENT.test(text.charAt(index - 1))) {
			NEUTRAL_LINE.lastIndex = index;
			index = NEUTRAL_LINE.test(text) ? NEUTRAL_LINE.lastIndex : LOST;
		} else index++;
	}
	return LOST;
}

/** `start` is at a quote in which only a backslash is special. */
function afterEscaped(text: string, start: number): number {
	for (let index = start + 1; index < text.length; index++) {
		if (text[index] === "\\") index++;
		else if (text[index] === text[start]) return index + 1;
	}
	return LOST;
}

function afterDoubleQuotes(text: string, start: number): number {
	for (let index = start + 1; index !== LOST && index < text.length; ) {
		const char = text[index];
		const next = text.charAt(index + 1);
		if (char === '"') return index + 1;
		if (char === "\\") index += 2;
		else if (char === "`") index = afterEscaped(text, index);
		else if (char === "$" && next in CLOSERS) index = afterGroup(text, index + 1, next !== "(");
		else index++;
	}
	return LOST;
}
