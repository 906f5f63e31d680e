import { mayLeadToProc, namesSocket } from "./paths.ts";
import type { Value } from "./value.ts";
import { type Objection, READ, type Span, type Verdict } from "./verdict.ts";

interface Doubt {
	readonly reason: string;
	readonly span: Span;
	readonly prefix: readonly string[] | undefined;
}

/** Thrown to stop at once: nothing found later could make the verdict worse. Not an `Error`, whose stack is costly. */
export class Refusal {
	readonly verdict: Objection<"refused">;

	constructor(reason: string, span?: Span) {
		this.verdict = { kind: "refused", reason, ...(span && { span: { pos: span.pos, end: span.end } }) };
	}
}

export const MAX_DEPTH = 64;
/** Variables and nested scripts multiply the text to judge, so their total is bounded too. */
const MAX_EXPANDED_MIB = 1;
/** Each wrapper hands on all the words after it. The longest command has room for two wrappers, and a usual one for 64. */
const MAX_WRAPPED_WORDS = 2 ** 18;
export const TOO_DEEP = `the command is nested more than ${MAX_DEPTH} deep`;
const MAX_PREFIXES = 3;

/** Collects what is found in the parts of one command. The worst part decides. */
export class Findings {
	private readonly doubts: Doubt[] = [];
	private change: Objection<"write"> | undefined;
	private depth = 0;
	private expanded = 0;
	private wrapped = 0;
	private readonly command: string;
	private socket: boolean | undefined;
	/** Whether a program obeys its folder, and the words that can choose the folder: these make a read `roam`. */
	obeysFolder = false;
	readonly folderWords: (readonly Value[])[] = [];
	/** Whether any part of the command gets input from a pipe or a redirect, and the doubt that then applies. */
	feedsInput = false;
	private ifFed: Doubt | undefined;
	/** Set inside a script that was parsed from a string, whose own positions mean nothing in the command. */
	private outer: Span | undefined;

	constructor(command: string) {
		this.command = command;
	}

	/** `prefix` is the allow rule that would lift this doubt, if there is a useful one. */
	unknown(reason: string, at: Span, prefix?: readonly string[]): void {
		this.doubts.push({ reason, span: this.locate(at), prefix });
	}

	/** A doubt that holds only if the command feeds input to anything, before or after: `exec <` outlasts its line. */
	unknownIfFed(reason: string, at: Span): void {
		this.ifFed ??= { reason, span: this.locate(at), prefix: undefined };
	}

	write(reason: string, at: Span): void {
		this.change ??= { kind: "write", reason, span: this.locate(at) };
	}

	refuse(reason: string, at: Span): never {
		throw new Refusal(reason, this.locate(at));
	}

	get nested(): boolean {
		return this.outer !== undefined;
	}

	get mentionsSocket(): boolean {
		this.socket ??= namesSocket(this.command);
		return this.socket;
	}

	countExpanded(length: number, at: Span): void {
		this.expanded += length;
		if (this.expanded > MAX_EXPANDED_MIB * 2 ** 20)
			this.refuse(`the command expands to more than ${MAX_EXPANDED_MIB} MiB`, at);
	}

	countWrapped(words: number, at: Span): void {
		this.wrapped += words;
		if (this.wrapped > MAX_WRAPPED_WORDS) this.refuse("the command is wrapped too deep for its length", at);
	}

	enter(at: Span): void {
		if (++this.depth > MAX_DEPTH) this.refuse(TOO_DEEP, at);
	}

	leave(): void {
		this.depth--;
	}

	/** Keeps only the changes that `judge` finds, for the arguments of a command that is already unproven. */
	onlyChanges(judge: () => void): void {
		const { length } = this.doubts;
		judge();
		this.doubts.length = length;
	}

	/** Reports all that `judge` finds at `span`. */
	within(span: Span, judge: () => void): void {
		const outer = this.outer;
		this.outer ??= span;
		judge();
		this.outer = outer;
	}

	verdict(): Verdict {
		if (this.change) return this.change;
		if (this.ifFed && this.feedsInput) this.doubts.push(this.ifFed);
		const first = this.doubts[0];
		if (!first) {
			const roams = this.obeysFolder && this.folderWords.some((words) => words.some(mayLeadToProc));
			return roams ? { kind: "read", roams } : READ;
		}
		const { reason, span } = first;
		const prefixes = this.prefixes();
		return prefixes ? { kind: "unknown", reason, span, prefixes } : { kind: "unknown", reason, span };
	}

	private prefixes(): (readonly string[])[] | undefined {
		if (!this.doubts.every((doubt) => doubt.prefix)) return undefined;
		const distinct = new Map(this.doubts.map(({ prefix = [] }) => [prefix.join(" "), prefix]));
		return distinct.size > MAX_PREFIXES ? undefined : [...distinct.values()];
	}

	private locate(at: Span): Span {
		const { pos, end } = this.outer ?? at;
		// A word that stands nowhere, such as one that `xargs` appends, is put down to the whole command.
		return pos === end ? { pos: 0, end: this.command.length } : { pos, end };
	}
}
