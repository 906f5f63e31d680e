// Tells a subcommand's argument from a sentence that only starts with the same word, as in `/discuss check this file`.
import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";
import { expandHome, statOf } from "../../lib/paths.ts";
import { FAMILY_INDEX } from "../../policy/programs/by-name.ts";

/** What the text after a subcommand's word is: meant for that subcommand, the rest of a sentence, or either. */
export type Meaning = "argument" | "sentence" | "unclear";

const WITH_RULES = new Set(FAMILY_INDEX.flatMap(({ names }) => names.split(/\s+/)));
/** After these programs a plain word is a subcommand or a target, as in `git push` and `npm run build`. */
const WITH_SUBCOMMANDS =
	/^(?:git|gh|p?np[mx]|yarn|bun|cargo|go|make|mvn|gradle|dotnet|uv|pip3?|docker|kubectl|helm|terraform|aws|az|gcloud)$/;
const QUOTED = /(?<!\p{L})'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`/gu;
const SYNTAX = /(?:^|\s)--?\w|[|;$]|&&| \*$/;
/** Prose has these too, as in "if x > 5". */
const SIGNS = /[&<>=*]/;
/** A word as prose has it, with its punctuation. */
const PLAIN = /^[\p{L}\p{M}]+(?:['’-][\p{L}\p{M}]+)*[,.:?!]?$/u;
/** With this many plain words in a row, text reads as a sentence. */
const MIN_SENTENCE = 4;

/**
 * Shell syntax or backticks mean a command, and a row of plain words that names no program is a sentence. With nobody to
 * ask, the first word settles a little more.
 */
export function commandOrSentence(text: string, cwd: string, canAsk = true): Meaning {
	const bare = text.replace(QUOTED, "''");
	const words = bare.split(/\s+/);
	const [first = "", ...rest] = words;
	const isKnown = isProgram(first, cwd);
	const hasRow = (length: number): boolean =>
		words.some(
			(_word, at) => at + length <= words.length && words.slice(at, at + length).every((it) => PLAIN.test(it)),
		);
	const isProse = hasRow(MIN_SENTENCE);
	if (/^`[^`]+`$/.test(text)) return "argument";
	if (SYNTAX.test(bare) || (SIGNS.test(bare) && (isKnown || !PLAIN.test(first))))
		return isProse && !isKnown ? "unclear" : "argument";
	if (WITH_SUBCOMMANDS.test(first) && rest.length <= (canAsk && rest[0] !== "run" ? 1 : 2)) return "argument";
	// A script that names one of the user's own programs means it.
	const isOwn = isKnown ? !WITH_RULES.has(first) : rest.length === 1 && /\p{L}\d|[_:]\w/u.test(bare);
	if (!canAsk && isOwn && !isProse) return "argument";
	if (isKnown && isProse) return canAsk || WITH_SUBCOMMANDS.test(first) ? "unclear" : "sentence";
	if (isKnown) {
		const isName = (it: string): boolean => !PLAIN.test(it) || isProgram(it, cwd) || Boolean(statOf(resolve(cwd, it)));
		return rest.every(isName) || (!canAsk && rest.some(isName)) ? "argument" : "unclear";
	}
	if (isProse || /\p{L}[?？]$/u.test(bare) || (!canAsk && hasRow(MIN_SENTENCE - 1))) return "sentence";
	// A file that is there, and cannot be run, may be something to look at.
	return /^[.~]{0,2}\//.test(first) && !statOf(resolve(cwd, expandHome(first))) ? "argument" : "unclear";
}

function isProgram(name: string, cwd: string): boolean {
	if (WITH_RULES.has(name)) return true;
	const folders = name.includes("/") ? [""] : [...(process.env.PATH ?? "").split(delimiter), "node_modules/.bin"];
	return folders.some((folder) => {
		const path = resolve(cwd, folder, expandHome(name));
		try {
			accessSync(path, constants.X_OK);
			return statOf(path)?.isFile();
		} catch {
			return false;
		}
	});
}

/** No task starts with a label or with one of these words, as "plan B" and "plan won't work" do. */
const AFTER_NOUN =
	/^(?:[B-Zb-zA]|#?\d+|is|was|are|has|does|did|can|will|won't|[wc]ould|should|might|or|mode|looks|seems|sounds|needs|works|failed)(?:n['’]t)?(?![\w.-])/;
/** As in "plan step 3 is wrong", but also in "plan add tests that are fast". */
const MAY_STATE = /^(?:[^\s-]\S* ){1,3}(?:is|was|are|has|does|looks|seems)(?:n['’]t)? |[?？]$/;

/** After `/discuss plan` comes a task, unless "plan" may be the first word of a sentence. */
export function taskOrSentence(text: string, canAsk = true): Meaning {
	return AFTER_NOUN.test(text) || (canAsk && MAY_STATE.test(text)) ? "unclear" : "argument";
}
