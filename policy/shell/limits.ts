import { MAX_DEPTH } from "../analysis/findings.ts";
import type { Span } from "../verdict.ts";

export const MAX_BYTES = 256 * 1024;
const SHORT_TEXT = 1024;

/** The parser scans the rest of the text again for each open substitution, so a long run of them must not reach it. */
export function findTooDeep(source: string): Span | undefined {
	if (source.length <= SHORT_TEXT) return undefined;
	let depth = 0;
	for (const { 0: token, index } of source.matchAll(/[$<>]\(|\)/g)) {
		depth = token === ")" ? Math.max(0, depth - 1) : depth + 1;
		if (depth > MAX_DEPTH) return { pos: index, end: index + token.length };
	}
	return undefined;
}
