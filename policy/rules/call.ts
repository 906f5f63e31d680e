import { assign, judgeExport } from "../analysis/assignments.ts";
import type { Context, Dialect } from "../analysis/context.ts";
import type { Target } from "../analysis/findings.ts";
import { isTemporary, judgeOutput } from "../analysis/paths.ts";
import { ANYTHING, type Arg, exactly, ONE_LINE, something, type Value } from "../analysis/value.ts";
import { namesChange } from "../tool-names.ts";
import { code, type Span } from "../verdict.ts";
import type { Option } from "./options.ts";
import { endsInTemporaryFolder, leavesTemporaryFolder, stepsOf } from "./places.ts";
import type { Usage } from "./rule.ts";
import { testRunnerPrefix } from "./test-runners.ts";
import { checkDeniedAnywhere, prefixToRemember } from "./user-rules.ts";

/** What every level of one command shares. */
export interface Invocation {
	readonly cx: Context;
	/** The program's name and all its arguments. */
	readonly words: readonly Arg[];
	/** Whether one of the user's allow rules covers it. */
	readonly allowed: boolean;
	/** The folders that its options, such as `git -C`, have moved it through so far. */
	readonly steps: Value[];
	/** Judges a command that this one runs. */
	readonly run: (words: readonly Arg[], cx: Context) => void;
}

const MAX_SUBCOMMANDS = 3;

/** What a usage and the levels above it say of a call. */
export interface Facts {
	readonly obeysFolder: boolean;
	readonly needsHost: boolean;
	readonly elsewhere: boolean;
	readonly destination: Usage["destination"];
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
	/** Set while the options are scanned only to find the subcommand. */
	isTrial = false;
	private readonly invocation: Invocation;
	private readonly facts: Facts;

	constructor(label: string, args: readonly Arg[], invocation: Invocation, facts: Facts) {
		this.facts = facts;
		this.label = label;
		this.args = args;
		this.invocation = invocation;
	}

	/** The whole command, from the program's name on. */
	get words(): readonly Arg[] {
		return this.invocation.words;
	}

	get dialect(): Dialect {
		return this.invocation.cx.dialect;
	}

	/** Whether an earlier part of the command has started a job in the background. */
	get followsJob(): boolean {
		return this.invocation.cx.findings.hasJob;
	}

	/** The `activate` script of the virtual environment that an earlier part of the command has entered. */
	get activated(): Arg | undefined {
		return this.invocation.cx.findings.activated;
	}

	/** Notes that the shell runs the file at `path`. */
	sources(path: Arg): void {
		if (!path.exact || path.text.endsWith("/activate")) this.invocation.cx.findings.activated = path;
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
	unproven(why: string, at?: Option | Span, prefix?: readonly string[]): void {
		const { allowed, cx } = this.invocation;
		if (this.isTrial) return;
		if (allowed) cx.findings.isAllowedByRule = true;
		else {
			const offered = cx.findings.wantsPrefix ? prefixToRemember(this.words, prefix) : undefined;
			cx.findings.unproven(`${code(this.subject(at))} ${why}`, this.span(at), offered);
		}
	}

	/** Like `unproven`, for a call that may well be a change. No prefix rule lifts this. */
	doubt(why: string, at?: Option | Span): void {
		this.invocation.cx.findings.unproven(`${code(this.subject(at))} ${why}`, this.span(at));
	}

	/** For a program that takes keys from its standard input, which is empty unless the command feeds it. */
	takesKeys(): void {
		const { allowed, cx } = this.invocation;
		const why = "obeys what it reads from its input";
		if (allowed || cx.isPiped) this.unproven(why);
		else cx.findings.unprovenIfFed(`${code(this.label)} ${why}`, this.span(undefined));
	}

	write(why: string, at?: Option | Span): void {
		this.invocation.cx.findings.write(`${code(this.subject(at))} ${why}`, this.span(at), this.target());
	}

	/** For a change that only some arguments send beyond the reach of a private copy. */
	writeElsewhere(why: string, at?: Option | Span): void {
		this.invocation.cx.findings.write(`${code(this.subject(at))} ${why}`, this.span(at), "elsewhere");
	}

	/** For a call that only some arguments make need the network, a login or the host's processes. */
	needsHost(): void {
		this.invocation.cx.findings.needsHost = true;
	}

	/** Objects to a word known only at run time. No prefix rule lifts this, as the word could make the call a change. */
	unprovenWord(word: Arg, why = `could be a harmful argument of ${code(this.label)}`): void {
		const { cx } = this.invocation;
		// The words that `xargs` appends stand nowhere in the command.
		const isAppended = word.pos === word.end;
		const subject = isAppended ? "the appended input" : code(cx.source.slice(word.pos, word.end));
		cx.findings.unproven(`${subject} is known only at run time and ${why}`, isAppended ? this.span(undefined) : word);
	}

	/** The word's text if it is certain. Otherwise it objects, and returns nothing. */
	literal(word: Arg): string | undefined {
		if (word.exact) return word.text;
		this.unprovenWord(word);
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
		const { cx, run } = this.invocation;
		if (words.length === 0) return;
		if (this.facts.elsewhere) cx.findings.elsewhere(() => run(words, cx));
		else run(words, cx);
	}

	/** Judges the words that a shell on another machine is handed, if the caller has asked for that. */
	runRemotely(words: readonly Arg[]): void {
		const { cx } = this.invocation;
		const [first] = words;
		if (!first || !cx.options.guessesChanges) return;
		const text = words.map((word) => (word.exact ? word.text : `${word.text}"$1"`)).join(" ");
		cx.findings.elsewhere(() => this.script({ ...first, ...exactly(text) }, "bash"));
	}

	/** For a call that no rule knows. Its subcommands are the plain words before any option or other operand. */
	guessChange(): void {
		if (!this.invocation.cx.options.guessesChanges) return;
		const leading = this.words.slice(1, 1 + MAX_SUBCOMMANDS).map(({ text }) => text);
		const end = leading.findIndex((text) => !/^[a-z][a-z_:-]*$/.test(text));
		if (namesChange(end < 0 ? leading : leading.slice(0, end)) && !testRunnerPrefix(this.words))
			this.writeElsewhere("seems to make a change");
	}

	/** Holds the user's deny rules against words among which, somewhere, is a command that it runs. */
	mayRun(words: readonly Arg[]): void {
		checkDeniedAnywhere(words, this.invocation.cx);
	}

	/** For a call whose redirects outlast it. A shell that is fed its script would read on from the new input. */
	keepsRedirects(): void {
		const { findings, options } = this.invocation.cx;
		if (options.transport === "stdin")
			findings.unprovenIfFed(`${code(this.label)} could make the shell run its new input`, this.span(undefined));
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
		if (word.many || (equals < 0 && !word.exact)) this.unprovenWord(word);
		else if (equals < 0) judgeExport(word.text, ANYTHING, word, this.invocation.cx);
		else {
			const text = word.text.slice(equals + 1);
			judgeExport(
				word.text.slice(0, equals),
				word.exact ? exactly(text) : something(word.traits & ONE_LINE, text),
				word,
				this.invocation.cx,
			);
		}
	}

	/** Notes that the shell goes to `path`. */
	changeFolder(path: Value): void {
		const { cx } = this.invocation;
		cx.inTemporaryFolder = path !== ANYTHING && isTemporary(path, cx);
		const isSearchedFor = !/^\.{0,2}\//.test(path.text) && cx.options.environment?.CDPATH;
		this.runsIn(isSearchedFor ? ANYTHING : path);
	}

	/** Notes that the command that the call runs starts in `path`. */
	runsIn(path: Value): void {
		const { findings, variables } = this.invocation.cx;
		if (!findings.isBrief) findings.folders.move(path, variables.isInLoop);
	}

	private target(): Target {
		const { elsewhere, destination, obeysFolder } = this.facts;
		if (elsewhere) return "elsewhere";
		if (!destination && !obeysFolder) return "local";
		const { words, cx } = this.invocation;
		const steps = [...this.invocation.steps, ...stepsOf(this, false)];
		const named = destination?.(this);
		const isTemporaryOnly = named
			? endsInTemporaryFolder([...steps, named], cx)
			: obeysFolder &&
				endsInTemporaryFolder(steps, cx) &&
				!words.slice(1).some((word) => leavesTemporaryFolder(word, cx));
		return isTemporaryOnly ? "temporary" : "local";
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
