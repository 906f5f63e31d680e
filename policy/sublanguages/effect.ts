import { type Arg, toArg, type Value } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";

/** Something that a script does besides reading and printing. `why` completes a sentence about the program. */
export type Effect =
	{ readonly kind: "output"; readonly path: Value } | { readonly kind: "unproven"; readonly why: string };

export const RUNS_COMMAND: Effect = { kind: "unproven", why: "has a script that runs a command" };
export const UNREADABLE: Effect = {
	kind: "unproven",
	why: "has a script that is malformed or differs between systems",
};

/** Judges the script in `word` by the effects that `read` finds in it. */
export function judgeEffects(call: Call, word: Arg, read: (script: string) => readonly Effect[]): void {
	const script = call.literal(word);
	if (script === undefined) return;
	for (const effect of read(script)) {
		if (effect.kind === "output") call.output(toArg(effect.path, word));
		else call.unproven(effect.why, word);
	}
}

/** What a sticky pattern matches at `index`, or "". */
export function matchAt(pattern: RegExp, text: string, index: number): string {
	pattern.lastIndex = index;
	return pattern.exec(text)?.[0] ?? "";
}
