import { exactly, something, type Value } from "../analysis/value.ts";
import { words } from "../rules/rule.ts";
import { type Effect, matchAt, RUNS_COMMAND, UNREADABLE } from "./effect.ts";

const LOADS_CODE: Effect = { kind: "unproven", why: "has a script that loads code or calls a function by name" };
const PICKS_INPUT: Effect = { kind: "unproven", why: "has a script that could open a network connection as a file" };

const HAZARDS: ReadonlyMap<string, Effect> = new Map([
	["system", RUNS_COMMAND],
	["extension", LOADS_CODE],
	["ARGV", PICKS_INPUT],
	["SYMTAB", PICKS_INPUT],
]);
/** Text without any of these has no effect, however it is split into tokens. */
const SUSPECT = new RegExp(`${[...HAZARDS.keys()].join("|")}|[|<>@]|\\\\\\s`);

const CONDITIONS = new Set(words("if while for switch"));
/** A `/` after one of these divides in one awk and starts a regular expression in another. */
const DOUBTFUL_WORDS = new Set(
	words(`BEGIN END BEGINFILE ENDFILE break case continue default delete do else exit func function getline in length
	next nextfile return`),
);

const BLANKS = /[ \t]*/y;
const COMMENT = /#[^\n\r]*/y;
const NAME = /[A-Za-z_]\w*/y;
const NUMBER = /0[xX][\da-fA-F]+|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?/y;
/** They disagree on where a number such as `0xfsystem` ends. `$1FS$2` is the one usual case of a name after one. */
const JOINED_TO_NUMBER = /(?!O?[FR]S\b)[\w.]/y;
const OPERATOR = /\+\+|--|&&|\|\||>>|[<>=!]=|[-+*%^!~?:,=<>|$@;{}()[\]\n]/y;
const STATEMENT_END = /[ \t]*(?:[;}\n#]|$)/y;
const UNTIL_SLASH = /[^/\\\n]*/y;
const COMPARED_ARGUMENT = /\[\w+\][ \t]*[{)&|]/y;
const CHARACTER_CLASS = /\[:[a-z]+:\]/y;

/** gawk opens a connection for a file name that starts with this. */
export const CONNECTION = "/inet";

function mayBeConnection({ text, exact }: Value): boolean {
	return text.startsWith(CONNECTION) || (!exact && CONNECTION.startsWith(text));
}

/** What an awk program does besides reading and printing, under gawk, mawk, BWK and BusyBox awk alike. */
export function readAwk(script: string): Effect[] {
	const reader = new AwkReader(script);
	reader.tokens();
	return reader.effects;
}

/** What is open at one depth of parentheses and brackets. */
interface Depth {
	/** It is the condition of `if` or of a loop, so a statement follows it. */
	readonly isCondition: boolean;
	/** `>` redirects. */
	inPrint: boolean;
	/** `<` redirects. */
	inGetline: boolean;
}

class AwkReader {
	readonly effects: Effect[] = [];
	private readonly script: string;
	private index = 0;
	private depth: Depth = { isCondition: false, inPrint: false, inGetline: false };
	private readonly outer: Depth[] = [];
	private previous = "";
	/** What the previous token was, which decides what `/` and a line break mean. */
	private after: "operand" | "operator" | "doubtful" = "operator";

	constructor(script: string) {
		this.script = script;
	}

	tokens(): void {
		for (this.take(BLANKS); this.index < this.script.length; this.take(BLANKS)) {
			const start = this.index;
			if (this.skipIgnored()) continue;
			if (!this.token()) {
				if (SUSPECT.test(this.script.slice(start))) this.effects.push(UNREADABLE);
				return;
			}
			const token = this.script.slice(start, this.index);
			if (token !== "\n" || !CONDITIONS.has(this.previous)) this.previous = token;
		}
	}

	private take(pattern: RegExp): string {
		const text = matchAt(pattern, this.script, this.index);
		this.index += text.length;
		return text;
	}

	private sees(pattern: RegExp): boolean {
		pattern.lastIndex = this.index;
		return pattern.test(this.script);
	}

	/** Comments, and continuations that cannot join two halves of a name. */
	private skipIgnored(): boolean {
		const { script, index } = this;
		const isContinuation = script.startsWith("\\\n", index) && !/\w\\\n[\w\\]/.test(script.slice(index - 1, index + 3));
		const comment = matchAt(COMMENT, script, index);
		this.index += isContinuation ? 2 : comment.endsWith("\\") ? 0 : comment.length;
		return this.index > index;
	}

	/** Moves past one token. False if not every awk would find the same one. */
	private token(): boolean {
		const first = this.script[this.index];
		if (first === "/") return this.slash();
		const name = this.take(NAME);
		if (name) return this.name(name);
		const operator = this.take(OPERATOR);
		if (operator) return this.operator(operator);
		this.after = "operand";
		return first === '"' ? this.string() : this.take(NUMBER) !== "" && !this.sees(JOINED_TO_NUMBER);
	}

	private name(name: string): boolean {
		const hazard = HAZARDS.get(name);
		const isCompared = name === "ARGV" && /^[=!]=$/.test(this.previous) && this.sees(COMPARED_ARGUMENT);
		if (hazard && !isCompared) this.effects.push(hazard);
		const prints = name === "print" || name === "printf";
		this.depth.inPrint ||= prints;
		this.depth.inGetline ||= name === "getline";
		this.after = prints ? "operator" : DOUBTFUL_WORDS.has(name) ? "doubtful" : "operand";
		return true;
	}

	private operator(operator: string): boolean {
		const { depth, after } = this;
		this.after = "operator";
		switch (operator) {
			case "(":
			case "[":
				this.outer.push(depth);
				this.depth = { isCondition: CONDITIONS.has(this.previous), inPrint: false, inGetline: false };
				break;
			case ")":
			case "]": {
				const outer = this.outer.pop();
				if (!outer) return false;
				this.depth = outer;
				this.after = depth.isCondition ? "doubtful" : "operand";
				break;
			}
			case "++":
			case "--":
			case "$":
				this.after = "doubtful";
				break;
			case "\n":
				// BusyBox goes on after any operator, the others after a few.
				if (this.outer.length > 0) this.after = after === "operator" ? after : "doubtful";
				else if (after === "operand" || /^printf?$/.test(this.previous)) this.endStatement();
				break;
			case ";":
			case "{":
			case "}":
				this.endStatement();
				break;
			case "|":
				this.effects.push(RUNS_COMMAND);
				break;
			case "@":
				this.effects.push(LOADS_CODE);
				break;
			case "<":
				if (depth.inGetline && mayBeConnection(this.fileName())) this.effects.push(PICKS_INPUT);
				break;
			case ">":
			case ">>":
				if (depth.inPrint || operator === ">>") this.effects.push({ kind: "output", path: this.fileName() });
		}
		return true;
	}

	private endStatement(): void {
		this.depth.inPrint = false;
		this.depth.inGetline = false;
	}

	/** What is known of the expression ahead, without moving. */
	private fileName(): Value {
		const start = this.index;
		this.take(BLANKS);
		const open = this.index;
		const text = this.script[open] === '"' && this.string() ? this.script.slice(open + 1, this.index - 1) : "";
		const isWhole = text !== "" && !text.includes("\\") && this.sees(STATEMENT_END);
		this.index = start;
		return isWhole ? exactly(text) : something(0, text.split("\\", 1)[0]);
	}

	private string(): boolean {
		const { script } = this;
		for (this.index++; this.index < script.length && script[this.index] !== "\n"; ) {
			const next = script[this.index++];
			if (next === '"') return true;
			if (next === "\\" && script[this.index] !== "\n") this.index++;
		}
		return false;
	}

	private slash(): boolean {
		const { after, script } = this;
		this.index++;
		if (after === "operator") {
			this.after = "doubtful";
			return this.regex();
		}
		this.after = "operator";
		// gawk can take `/=` for the start of a regular expression even after an operand.
		if (after === "operand" && script[this.index] !== "=") return true;
		// With nothing on the line to close a regular expression, it can only divide.
		return (script[this.index + matchAt(UNTIL_SLASH, script, this.index).length] ?? "\n") === "\n";
	}

	/**
	 * Some end a regular expression at a `/` in brackets. They then refuse the whole program for its open bracket,
	 * unless an escape or a leading `]` lets them see the brackets differently.
	 */
	private regex(): boolean {
		const { script } = this;
		let firstInBrackets = -1;
		let isPlain = true;
		while (this.index < script.length && script[this.index] !== "\n") {
			const at = this.index++;
			const next = script[at];
			const inBrackets = firstInBrackets >= 0;
			if (next === "\\") {
				const escaped = script[this.index++] ?? "\n";
				if (escaped === "\n") return false;
				isPlain &&= !/[\dxu\]]/.test(escaped);
			} else if (next === "/") {
				if (!inBrackets || !isPlain) return !inBrackets;
			} else if (next === "[" && !inBrackets) {
				firstInBrackets = at + (script[at + 1] === "^" ? 2 : 1);
				// mawk may take the `]` of `[^^]` for a leading one.
				if (script[firstInBrackets] === "^") return false;
			} else if (next === "[" && ":.=".includes(script[this.index] ?? ":")) {
				this.index = at;
				if (!this.take(CHARACTER_CLASS)) return false;
			} else if (next === "]") {
				if (at === firstInBrackets) isPlain = false;
				else firstInBrackets = -1;
			}
		}
		return false;
	}
}
