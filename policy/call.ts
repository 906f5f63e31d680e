import { assign, judgeExport } from "./assignments.ts";
import type { Context, Dialect } from "./context.ts";
import type { Option } from "./options.ts";
import { isTemporary, judgeOutput } from "./paths.ts";
import { ANYTHING, type Arg, exactly, something } from "./value.ts";
import { code, type Span } from "./verdict.ts";

/** What every level of one command shares. */
export interface Invocation {
	readonly cx: Context;
	/** The program's name and all its arguments. */
	readonly words: readonly Arg[];
	/** Whether one of the user's allow rules covers it. */
	readonly allowed: boolean;
	/** Judges a command that this one runs. */
	readonly run: (words: readonly Arg[], cx: Context) => void;
}

/** One program or subcommand with its arguments, and the ways in which a rule can object to it. */
export class Call {
	/** The program and its subcommands: "git stash list". */
	readonly label: string;
	/** The words after the label. */
	readonly args: readonly Arg[];
	readonly options: Option[] = [];
	readonly operands: Arg[] = [];
	/** How many operands come before `--`, if it is there. */
	doubleDash: number | undefined;
	private readonly invocation: Invocation;

	constructor(label: string, args: readonly Arg[], invocation: Invocation) {
		this.label = label;
		this.args = args;
		this.invocation = invocation;
	}

	/** The first use of any of these options. */
	option(...names: string[]): Option | undefined {
		return this.options.find(({ name }) => names.includes(name));
	}

	/** The values of every use of these options. */
	values(...names: string[]): Arg[] {
		const values: Arg[] = [];
		for (const { name, value } of this.options) if (value && names.includes(name)) values.push(value);
		return values;
	}

	/** `why` completes a sentence about the call, or about the option: "can run another program". */
	unknown(why: string, at?: Option | Span, prefix?: readonly string[]): void {
		const { allowed, cx } = this.invocation;
		if (!allowed) cx.findings.unknown(`${code(this.subject(at))} ${why}`, this.span(at), prefix);
	}

	/** For a program that takes keys from its standard input, which is empty unless the command feeds it. */
	takesKeys(): void {
		const { allowed, cx } = this.invocation;
		if (!allowed) cx.findings.unknownIfFed(`${code(this.label)} obeys keys in its input`, this.span(undefined));
	}

	write(why: string, at?: Option | Span): void {
		this.invocation.cx.findings.write(`${code(this.subject(at))} ${why}`, this.span(at));
	}

	/** Objects to a word known only at run time. No prefix rule lifts this, as the word could make the call a change. */
	unsure(word: Arg, why = `could be a harmful argument of ${code(this.label)}`): void {
		const { cx } = this.invocation;
		// The words that `xargs` appends stand nowhere in the command.
		const isAppended = word.pos === word.end;
		const subject = isAppended ? "the appended input" : code(cx.source.slice(word.pos, word.end));
		cx.findings.unknown(`${subject} is known only at run time and ${why}`, isAppended ? this.span(undefined) : word);
	}

	/** The word's text if it is certain. Otherwise it objects, and returns nothing. */
	literal(word: Arg): string | undefined {
		if (word.exact) return word.text;
		this.unsure(word);
		return undefined;
	}

	/** Judges a file that the call writes. */
	output(path: Arg, option?: Option): void {
		const at = option ? { pos: option.word.pos, end: path.end } : path;
		judgeOutput(this.subject(option), path, this.invocation.cx, at);
	}

	isTemporary(path: Arg): boolean {
		return isTemporary(path, this.invocation.cx);
	}

	/** Judges the command that a wrapper runs. */
	run(words: readonly Arg[]): void {
		if (words.length > 0) this.invocation.run(words, this.invocation.cx);
	}

	/** Judges a script that is handed to a shell. */
	script(word: Arg, dialect: Dialect): void {
		const { cx } = this.invocation;
		if (this.literal(word) === undefined) return;
		cx.findings.enter(word);
		cx.judgeScript(word, dialect, cx);
		cx.findings.leave();
	}

	/** Judges a shell variable that the call fills. */
	assign(name: Arg): void {
		if (this.literal(name) !== undefined) assign(name.text, ANYTHING, name, this.invocation.cx);
	}

	/** Judges a `NAME=value` word that goes into the environment. */
	export(word: Arg): void {
		const equals = word.text.indexOf("=");
		if (word.many || (equals < 0 && !word.exact)) this.unsure(word);
		else if (equals < 0) judgeExport(word.text, ANYTHING, word, this.invocation.cx);
		else {
			const text = word.text.slice(equals + 1);
			judgeExport(
				word.text.slice(0, equals),
				word.exact ? exactly(text) : something(0, text),
				word,
				this.invocation.cx,
			);
		}
	}

	changeFolder(path: Arg | undefined): void {
		this.invocation.cx.inTemporaryFolder = path !== undefined && this.isTemporary(path);
	}

	private subject(at: Option | Span | undefined): string {
		return at && "name" in at ? `${this.label} ${at.name}` : this.label;
	}

	private span(at: Option | Span | undefined): Span {
		if (at) return "word" in at ? at.word : at;
		const { words } = this.invocation;
		const first = words[0] as Arg;
		return { pos: first.pos, end: Math.max(first.end, (words.at(-1) as Arg).end) };
	}
}
