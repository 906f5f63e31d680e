import type { CommandRule } from "../analysis/context.ts";
import { names, prefixOf } from "../rules/user-rules.ts";
import { code } from "../verdict.ts";
import { canonical } from "./aliases.ts";

/** What runs a command whose name the text does not show. */
const HIDES_NAME =
	/(?:^|[\s;|({=])[&.]\s*["']?[$(]|\b(?:iex|invoke-expression)\b|scriptblock\]|\b(?:pwsh|powershell)\b[^\n;|]*\s[-/\u2013-\u2015]e(?:c|n\w*)?\s|\b(?:start-process|saps|start)\s+(?:-\w+\s+)?["']?[$(]/i;
/** A variable, a splat or a subexpression, which could be any word. */
const COMPUTED = /^(?!\$null$)[$@(]/;

/** Every word of the text, those in strings too, as a string may be handed to another shell. */
function wordsIn(text: string): string[] {
	const plain = text.toLowerCase().replace(/[\u2013-\u2015]/g, "-");
	return plain.replace(/[`^'"\u2018-\u201e]/g, "").match(/\(|\$?[^\s;|&(){},=<>$]+|\$/g) ?? [];
}

function nameOf(word: string): string {
	const start = Math.max(word.lastIndexOf("/"), word.lastIndexOf("\\")) + 1;
	return canonical(word.slice(start).replace(/\.(?:exe|com|cmd|bat|ps1)$/, ""));
}

/** Whether the rule's words come in order, with anything between them. */
function holds(found: readonly string[], [program = "", ...wanted]: readonly string[], isAnchored: boolean): boolean {
	const name = nameOf(program);
	const start = found.findIndex((word) => names(name, nameOf(word)));
	if (start < 0 || (isAnchored && start > 0)) return false;
	let count = 0;
	for (const word of found.slice(start + 1)) {
		if (COMPUTED.test(word)) return true;
		if (count < wanted.length && names(wanted[count] ?? "", word)) count++;
	}
	return count === wanted.length;
}

function findDenied(text: string, deny: readonly CommandRule[], isAnchored: boolean): string | undefined {
	// Quotes join words in `g""it`, and part them in `&"git"push`.
	const readings = [wordsIn(text), wordsIn(text.replace(/['"\u2018-\u201e]/g, " "))];
	for (const rule of deny) {
		const written = "exact" in rule ? rule.exact : (prefixOf(rule) ?? []).join(" ");
		const wanted = wordsIn(written);
		const matches = (found: string[]): boolean =>
			holds(found, wanted, isAnchored) && !(isAnchored && "exact" in rule && found.length > wanted.length);
		if (wanted.length > 0 && readings.some(matches)) return `the user's settings deny ${code(written)}`;
	}
	return undefined;
}

/** Why one parsed command is denied, if it is. */
export function denyCommand(words: readonly string[], deny: readonly CommandRule[]): string | undefined {
	return findDenied(words.join(" "), deny, true);
}

/** Why text that is not followed may run a denied command, if it may. It errs towards refusing. */
export function denyText(text: string, deny: readonly CommandRule[]): string | undefined {
	const hides = deny.length > 0 && HIDES_NAME.test(text.replaceAll("`", ""));
	return (
		findDenied(text, deny, false) ??
		(hides ? "the command to run is known only at run time, and the user's settings deny some" : undefined)
	);
}
