import type { Word, WordPart } from "unbash";
import type { Context } from "../analysis/context.ts";
import {
	ANYTHING,
	type Arg,
	concat,
	EMPTY,
	either,
	exactly,
	FILLED,
	is,
	NO_DASH,
	NO_GLOB,
	NUMERIC,
	PIPE,
	PLAIN_FIELDS,
	SOLID,
	something,
	TEMPORARY,
	toArg,
	type Value,
} from "../analysis/value.ts";
import { code, type Span } from "../verdict.ts";
import { expandArithmetic } from "./arithmetic.ts";
import { expandPlainBraces, mayExposeBraces } from "./braces.ts";
import { needsBash, needsPosix } from "./dialect.ts";
import { expandParameter, HOME, parameterValue, substitute } from "./expansions.ts";

/** A word without any of these means itself. */
const SPECIAL = /[$`"'\\*?[{~()<>;&| \t\n]/;
/** Bash ends a word at these, so the parser has gone wrong if it leaves one unquoted in an argument. */
const WORD_END = /[()<>;&| \t\n]/;
/** A word in one pair of quotes, with nothing inside that any shell expands. */
const PLAINLY_QUOTED = /^(?:'[^'\\]*'|"[^"$`\\]*")$/;
/** An expansion in text that the parser called literal, once escaped characters are taken out. */
const MISSED_EXPANSION = /`|\$[\w({[@*#?!$\x80-\uffff-]/;
/** Zsh, and bash on macOS, can take such a character for part of a variable's name. */
const MAY_EXTEND_NAME = /[\x80-\uffff]/;
/** `{Z..a}` yields a backtick, and `{$,}{x@P}` an expansion, which bash then performs. */
const UNSAFE_BRACES = /[$`]|\{(?:[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z])/;
/** Zsh expands `=name`, `$=x`, `$~x`, `$^x`, `$+x` and `~[name]`, which are plain text to bash. */
const ZSH_EXPANSION = /^=[^=]|\$[=~^+]|~\[/;
const SOME_PATH = something(NO_DASH | FILLED);
const PIPE_PATH = something(SOLID | PIPE, "/");

/** Judges what runs while a command's argument is expanded, and returns what is known of the words it becomes. */
export function expandWord(word: Word, cx: Context): Arg {
	const { text, pos, end } = word;
	if (cx.dialect === "other" && ZSH_EXPANSION.test(text.replace(/^'[^']*'$/, ""))) needsPosix(text, word, cx);
	if (!SPECIAL.test(text) || text === "[") return { text, exact: true, traits: 0, pos, end, many: false };
	if (PLAINLY_QUOTED.test(text)) return { text: text.slice(1, -1), exact: true, traits: 0, pos, end, many: false };
	const braced = cx.dialect === "bash" ? expandPlainBraces(text) : undefined;
	if (braced) return severalWords(braced, word);
	return new Expansion(word, true, cx).ofWord(word);
}

/** The same where bash neither splits nor globs: in assignments, `[[ ]]`, `case` and here-strings. */
export function expandText(word: Word, cx: Context): Value {
	if (cx.dialect === "other" && ZSH_EXPANSION.test(word.text)) needsPosix(word.text, word, cx);
	return SPECIAL.test(word.text) ? new Expansion(word, false, cx).ofWord(word) : exactly(word.text);
}

/** Judges the body of a heredoc whose delimiter has no quotes. */
export function expandHeredoc(body: Span & Pick<Word, "text" | "parts">, cx: Context): void {
	const expansion = new Expansion(body, false, cx);
	if (body.parts) for (const part of body.parts) expansion.add(part, true);
	else expansion.checkLiteral(body.text);
}

/** Only a lone, certain word counts as exact. */
function severalWords(value: Value, at: Span): Arg {
	return toArg(value.exact ? something(value.text === "" ? NO_DASH : 0, value.text) : value, at, true);
}

/** What holds for each word that the value is split and globbed into. */
function fieldOf(value: Value): Value {
	const kept = value.traits & (TEMPORARY | NUMERIC);
	return something(kept | (is(value, PLAIN_FIELDS) ? NO_DASH : 0) | (is(value, NO_GLOB) ? SOLID : 0));
}

function unescaped(raw: string): string {
	return raw.includes("\\") ? raw.replace(/\\./gs, "_") : raw;
}

/** Builds up what is known of one word, part by part. */
class Expansion {
	private readonly at: Span;
	private readonly splits: boolean;
	private readonly cx: Context;
	/** The word being built, and what holds for those that splitting has already ended. */
	private current: Value = EMPTY;
	private ended: Value | undefined;
	private many = false;
	private hasQuotes = false;
	private hasNestedQuotes = false;
	/** The unquoted literal text, with `_` for everything else, and what was known before its first `{`. */
	private outline = "";
	private beforeBrace: Value | undefined;

	constructor(at: Span, splits: boolean, cx: Context) {
		this.at = at;
		this.splits = splits;
		this.cx = cx;
	}

	ofWord(word: Word): Arg {
		const { parts } = word;
		if (parts) for (const part of parts) this.add(part, false);
		else this.addUnquoted(word.text, word.value);
		if (this.splits && this.hasNestedQuotes && mayExposeBraces(word.text)) this.notFollowed(word.text);
		if (this.beforeBrace && this.expandsBraces()) return toArg(this.braceResult(this.beforeBrace), word, true);
		const value = this.ended ? either(this.ended, this.current) : this.current;
		const mayVanish = this.splits && !this.hasQuotes && !is(value, FILLED);
		return this.many || mayVanish ? severalWords(value, word) : toArg(value, word);
	}

	add(part: WordPart, quoted: boolean): void {
		const { cx } = this;
		if (part.type === "Literal" && !quoted) {
			this.addUnquoted(part.text, part.value);
			return;
		}
		if (!quoted && part.type !== "BraceExpansion") this.outline += "_";
		switch (part.type) {
			case "Literal":
				this.checkLiteral(part.text);
				this.append(exactly(part.value));
				break;
			case "AnsiCQuoted":
				needsBash("$'…'", part, cx);
				this.hasQuotes = true;
				// What `\u`, `\c` and bytes above 127 stand for depends on the locale and the bash version.
				this.append(/\\(?:[uUc]|x[89a-fA-F{]|[2-7]\d\d)/.test(part.text) ? ANYTHING : exactly(part.value));
				break;
			case "SingleQuoted":
				// In fish a backslash escapes a quote, and in zsh `''` can be one.
				if (cx.dialect === "other" && /\\$|\\\\/.test(part.value)) needsPosix(part.text, part, cx);
				this.hasQuotes = true;
				this.append(exactly(part.value));
				break;
			case "LocaleString":
			case "DoubleQuoted":
				if (part.type === "LocaleString") cx.findings.unproven('`$"…"` is replaced by a translation', part);
				this.hasQuotes = true;
				for (const child of part.parts) {
					this.hasNestedQuotes ||= child.type !== "Literal" && child.text.includes('"');
					this.add(child, true);
				}
				break;
			case "SimpleExpansion":
				this.addVariable(part, quoted);
				break;
			case "ParameterExpansion":
				this.addResult(expandParameter(part, cx), quoted, mentionsList(part.text));
				break;
			case "CommandExpansion":
				this.addResult(substitute(part, cx), quoted, false);
				break;
			case "ArithmeticExpansion":
				this.addResult(expandArithmetic(part, cx), quoted, false);
				break;
			case "ProcessSubstitution":
				needsBash(`${part.operator}(`, part, cx);
				substitute(part, cx);
				this.append(PIPE_PATH);
				break;
			case "BraceExpansion":
				this.beforeBrace ??= this.current;
				this.addOpaque(part.text, part.parts);
				break;
			case "ExtendedGlob":
			case "Glob":
				if (part.type === "ExtendedGlob") cx.findings.unproven(`${code(part.text)} depends on a shell option`, part);
				this.many ||= this.splits;
				if (part.parts) this.addOpaque(part.text, part.parts);
				else if (part.type === "ExtendedGlob") this.append(ANYTHING);
				else this.append(this.splits ? ANYTHING : exactly(part.text));
		}
	}

	checkLiteral(raw: string): void {
		if (/[$`]/.test(raw) && MISSED_EXPANSION.test(unescaped(raw))) this.notFollowed(raw);
	}

	private addVariable(part: Span & { readonly text: string }, quoted: boolean): void {
		const { cx } = this;
		const next = cx.source.charAt(part.end);
		needsPosix(part.text, part, cx);
		// In `"$$("`, bash 3.2 takes the second `$` for the start of a substitution as it looks for the closing quote.
		if (part.text === "$$" && /[({[]/.test(next)) this.notFollowed(`$$${next}`);
		const value = MAY_EXTEND_NAME.test(next) ? ANYTHING : parameterValue(part.text.slice(1), part, cx);
		this.addResult(value, quoted, part.text === "$@");
	}

	private notFollowed(raw: string): void {
		this.cx.findings.unproven(`${code(raw)} may hold an expansion that is not followed`, this.at);
	}

	private append(value: Value): void {
		this.current = concat(this.current, value);
	}

	/** Judges the inside of braces or brackets, and gives up on the text that they stand for. */
	private addOpaque(raw: string, parts: readonly WordPart[] | undefined): void {
		this.append(ANYTHING);
		this.cx.findings.enter(this.at);
		if (parts) for (const part of parts) this.add(part, false);
		else this.checkLiteral(raw);
		this.cx.findings.leave();
		if (raw[0] === "{") this.outline += parts ? "{,}" : raw;
		if (raw[0] === "{" && parts && UNSAFE_BRACES.test(raw.replace(/\$[\w{(]/g, ""))) this.notFollowed(raw);
	}

	private addUnquoted(raw: string, value: string): void {
		const bare = unescaped(raw);
		if (MISSED_EXPANSION.test(bare) || (this.splits ? WORD_END : /[<>]\(/).test(bare)) this.notFollowed(raw);
		const atStart = this.outline === "";
		this.outline += bare;
		if (atStart && raw[0] === "~") this.addTilde(raw, value, bare);
		else this.addPattern(raw, value, bare);
	}

	private addTilde(raw: string, value: string, bare: string): void {
		if (raw[1] === "/" && this.cx.dialect !== "other") {
			this.append(HOME);
			this.addPattern(raw.slice(1), value.slice(1), bare.slice(1));
			return;
		}
		// `~1` is an entry of the folder stack, where `pushd -n` can put any text. Other forms give a path or stay as typed.
		this.append(/^~[-+\d{]/.test(raw) || this.at.end - this.at.pos > raw.length ? ANYTHING : SOME_PATH);
		this.many ||= this.splits && /[*?[]/.test(bare);
		if (this.splits && bare.includes("{")) this.beforeBrace ??= this.current;
	}

	private addPattern(raw: string, value: string, bare: string): void {
		// Bash expands `~` in an argument that looks like an assignment.
		const stop = this.splits ? bare.search(/[*?[]|(?<=[=:])~/) : -1;
		const known = (end: number): Value =>
			exactly(raw === bare ? raw.slice(0, end) : raw.slice(0, Math.min(end, raw.indexOf("\\"))));
		const brace = this.splits ? bare.indexOf("{") : -1;
		if (brace >= 0) this.beforeBrace ??= concat(this.current, known(stop < 0 ? brace : Math.min(stop, brace)));
		if (stop < 0) this.append(exactly(value));
		else {
			this.append(concat(known(stop), ANYTHING));
			this.many ||= /[*?[]/.test(bare);
		}
	}

	/** Adds the result of an expansion. Without quotes bash splits it and globs the pieces. */
	private addResult(value: Value, quoted: boolean, isList: boolean): void {
		if (!this.splits) this.append(isList ? ANYTHING : value);
		else if (!quoted && this.cx.hasOwnSeparators && value !== ANYTHING) this.addResult(ANYTHING, false, isList);
		else if (!isList && (quoted || is(value, SOLID))) this.append(value);
		else {
			const isWhole = quoted || is(value, SOLID);
			const field = isWhole ? value : fieldOf(value);
			const first = concat(this.current, field);
			this.ended = either(this.ended ?? first, first);
			// With no elements or fields, the text on both sides joins up; with a trailing blank, the rest stands alone.
			this.current = either(either(field, this.current), EMPTY);
			this.many = true;
		}
	}

	/** Wider than bash's own test, which the parser does not match in `{x},-delete}`. */
	private expandsBraces(): boolean {
		if (!this.splits) return false;
		const inside = this.outline.slice(this.outline.indexOf("{"), this.outline.lastIndexOf("}") + 1);
		return inside.includes(",") || inside.includes("..");
	}

	private braceResult(before: Value): Value {
		if (UNSAFE_BRACES.test(this.outline)) this.notFollowed(this.outline);
		// `$x{a,b}` and `{$x,}b` expand the variable `xb`, and a split may come after the braces.
		const hasBareVariable = /\$\w+[{,}]/.test(this.cx.source.slice(this.at.pos, this.at.end));
		return this.ended || hasBareVariable ? ANYTHING : concat(before, ANYTHING);
	}
}

/** `"${a[@]}"` and `"${x:-$@}"` become several words although they are quoted. */
function mentionsList(text: string): boolean {
	return !text.startsWith("${#") && text.includes("@");
}
