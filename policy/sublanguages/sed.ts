import { exactly } from "../analysis/value.ts";
import { type Effect, matchAt, RUNS_COMMAND, UNREADABLE } from "./effect.ts";

const SEPARATORS = /[ \t\n;]*/y;
const BLANKS = /[ \t]*/y;
const REST_OF_LINE = /[^\n]*/y;
/** All of an address but its regular expressions. Too wide does no harm, as none of these is a command. */
const ADDRESS = /[\d$,~+!IM \t]*/y;
const NUMBER = /[\d \t]*/y;
const LABEL = /[ \t]*[\w.-]*/y;
const SUBSTITUTE_FLAGS = /[\dgpiImM \t]*/y;
const CHARACTER_CLASS = /\[:[a-z]+:\]/y;
const DELIMITER = /[!-/:-@^-`{-~]/;
const PLAIN_COMMANDS = "=dDFgGhHnNpPxz}";
/** BSD sed can read a line in pieces of 2 KiB, and take the second piece of a comment for a command. */
const LONGEST_LINE = 2000;

/** What a sed script does besides printing, under GNU, BSD and BusyBox sed alike. It stops at the first doubt. */
export function readSed(script: string): Effect[] {
	// They count the backslashes before a line break differently.
	if (script.includes("\\\\\n")) return [UNREADABLE];
	const reader = new SedReader(script);
	return reader.commands() && !hasLongLine(script) ? reader.effects : [...reader.effects, UNREADABLE];
}

function hasLongLine(script: string): boolean {
	if (script.length * 3 <= LONGEST_LINE) return false;
	const encoder = new TextEncoder();
	return script.split("\n").some((line) => encoder.encode(line).length > LONGEST_LINE);
}

/** Each method moves past one piece of the script, and returns false if it cannot tell where that piece ends. */
class SedReader {
	readonly effects: Effect[] = [];
	private readonly script: string;
	private index = 0;
	/** BSD sed takes the rest of the line as a label, so nothing after a label may reach into the next line. */
	private labelLineEnd = -1;

	constructor(script: string) {
		this.script = script;
	}

	commands(): boolean {
		for (this.take(SEPARATORS); this.index < this.script.length; this.take(SEPARATORS)) {
			const followsLabel = this.index < this.labelLineEnd;
			if (!this.addresses() || !this.command()) return false;
			if (followsLabel && this.index > this.labelLineEnd) return false;
		}
		return true;
	}

	private take(pattern: RegExp): string {
		const text = matchAt(pattern, this.script, this.index);
		this.index += text.length;
		return text;
	}

	private addresses(): boolean {
		for (;;) {
			this.take(ADDRESS);
			const next = this.script[this.index];
			if (next === "\\") this.index++;
			else if (next !== "/") return true;
			const delimiter = this.delimiter();
			if (!delimiter || !this.regex(delimiter)) return false;
		}
	}

	private command(): boolean {
		const name = this.script[this.index++];
		switch (name) {
			case undefined:
				return false;
			case "{":
				return true;
			case "#":
				// A comment may be part of a label before it, and BusyBox ends one at a carriage return.
				return this.index > this.labelLineEnd && !/\r|\\$/.test(this.take(REST_OF_LINE));
			case ":":
			case "b":
			case "t":
			case "T":
				if (this.index > this.labelLineEnd)
					this.labelLineEnd = this.index + matchAt(REST_OF_LINE, this.script, this.index).length;
				this.take(LABEL);
				return this.end();
			case "a":
			case "c":
			case "i":
				while (this.take(REST_OF_LINE).endsWith("\\") && this.index < this.script.length) this.index++;
				return true;
			case "r":
			case "R":
				return !/[;\r\\]/.test(this.take(REST_OF_LINE));
			case "w":
			case "W":
				return this.output();
			case "e":
				return this.execute();
			case "s":
				return this.substitute();
			case "y":
				return this.transliterate();
			case "l":
			case "q":
			case "Q":
				this.take(NUMBER);
				return this.end();
			default:
				return PLAIN_COMMANDS.includes(name) && this.end();
		}
	}

	private end(): boolean {
		this.take(BLANKS);
		return ";\n}#".includes(this.script[this.index] ?? ";");
	}

	private output(): boolean {
		this.take(BLANKS);
		const path = this.take(REST_OF_LINE);
		if (path !== "") this.effects.push({ kind: "output", path: exactly(path) });
		return path !== "";
	}

	private execute(): boolean {
		this.effects.push(RUNS_COMMAND);
		this.take(REST_OF_LINE);
		return true;
	}

	private substitute(): boolean {
		const delimiter = this.delimiter();
		if (!delimiter || !this.regex(delimiter) || !this.text(delimiter)) return false;
		this.take(SUBSTITUTE_FLAGS);
		const flag = this.script[this.index];
		if (flag !== "w" && flag !== "e") return this.end();
		this.index++;
		return flag === "w" ? this.output() : this.execute();
	}

	private transliterate(): boolean {
		const start = this.index;
		const delimiter = this.delimiter();
		if (!delimiter || !this.text(delimiter) || !this.text(delimiter)) return false;
		// Only some look for bracket expressions here.
		return !this.script.slice(start, this.index).includes("[") && this.end();
	}

	private delimiter(): string | undefined {
		const delimiter = this.script[this.index++];
		return delimiter && DELIMITER.test(delimiter) ? delimiter : undefined;
	}

	private text(delimiter: string): boolean {
		for (let next = this.script[this.index++]; next !== delimiter; next = this.script[this.index++]) {
			if (next === undefined || next === "\n") return false;
			if (next === "\\") this.index++;
		}
		return true;
	}

	/** BusyBox ends a bracket expression at the `]` of a character class, so both readings must agree. */
	private regex(delimiter: string): boolean {
		const end = regexEnd(this.script, this.index, delimiter, true);
		if (end < 0 || end !== regexEnd(this.script, this.index, delimiter, false)) return false;
		this.index = end + 1;
		return true;
	}
}

/** The index of the closing delimiter, or -1. */
function regexEnd(script: string, start: number, delimiter: string, hasClasses: boolean): number {
	for (let index = start; index < script.length && script[index] !== "\n"; index++) {
		const next = script[index];
		if (next === delimiter) return index;
		if (next === "\\" && script[++index] === "\n") break;
		if (next === "[") index = bracketEnd(script, index, hasClasses);
	}
	return -1;
}

/** The index of the closing `]`, or the script's length. A backslash and the delimiter mean themselves in brackets. */
function bracketEnd(script: string, open: number, hasClasses: boolean): number {
	const first = open + (script[open + 1] === "^" ? 2 : 1);
	for (let index = first; index < script.length && script[index] !== "\n"; index++) {
		if (script[index] === "]" && index > first) return index;
		if (hasClasses && script[index] === "[" && ":.=".includes(script[index + 1] ?? ":")) {
			const { length } = matchAt(CHARACTER_CLASS, script, index);
			if (length === 0) break;
			index += length - 1;
		}
	}
	return script.length;
}
