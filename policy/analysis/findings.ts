import type { Judgement, Objection, Span, Write } from "../verdict.ts";
import { Folders } from "./folders.ts";
import { namesSocket } from "./paths.ts";
import type { Arg } from "./value.ts";

/** Where a change goes. Of several, the last in this list decides. */
const TARGETS = ["temporary", "local", "elsewhere"] as const;
export type Target = (typeof TARGETS)[number];

interface Change {
	readonly reason: string;
	readonly span: Span;
	readonly target: Target;
}

function toWrite({ reason, span, target }: Change): Write {
	return {
		kind: "write",
		reason,
		span,
		reach: target === "elsewhere" ? target : "local",
		isTempOnly: target === "temporary",
	};
}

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
	private change: Change | undefined;
	private depth = 0;
	private expanded = 0;
	private wrapped = 0;
	private readonly command: string;
	private socket: boolean | undefined;
	readonly folders = new Folders();
	needsHost = false;
	/** Set inside a command that runs on another machine, or in a container. */
	isElsewhere = false;
	/** Whether an allow rule has lifted a doubt. */
	isAllowedByRule = false;
	/** Whether any part of the command gets input from a redirect, and the doubt that then applies. */
	feedsInput = false;
	/** Whether anything so far may read the shell's own standard input. */
	mayReadInput = false;
	/** Hints, which tell a change from a doubt and never prove a read. See `Call`. */
	hasJob = false;
	activated: Arg | undefined;
	private ifFed: Doubt | undefined;
	/** Set inside a script that was parsed from a string, whose own positions mean nothing in the command. */
	private outer: Span | undefined;

	/** Set if all that is asked is whether the command reads. Nothing else is then worked out. */
	readonly isBrief: boolean;

	private readonly mayLiftDoubts: boolean;

	constructor(command: string, isBrief: boolean, mayLiftDoubts: boolean) {
		this.mayLiftDoubts = mayLiftDoubts;
		this.command = command;
		this.isBrief = isBrief;
	}

	/** Whether the rest of the command need not be looked at. */
	get isSettled(): boolean {
		return this.isBrief && (this.doubts.length > 0 || this.change !== undefined);
	}

	/** Whether the folders that programs obey can still matter. Only a read reports them. */
	get wantsFolders(): boolean {
		return !this.isBrief && !this.change && (this.doubts.length === 0 || this.mayLiftDoubts);
	}

	/** Whether a rule to remember can still be offered. That takes one for every doubt. */
	get wantsPrefix(): boolean {
		const last = this.doubts.at(-1);
		return !this.isBrief && !this.change && (!last || last.prefix !== undefined);
	}

	/** `prefix` is the allow rule that would lift this doubt, if there is a useful one. */
	unproven(reason: string, at: Span, prefix?: readonly string[]): void {
		this.doubts.push({ reason, span: this.locate(at), prefix });
	}

	/** A doubt that holds only if the command feeds input to anything, before or after: `exec <` outlasts its line. */
	unprovenIfFed(reason: string, at: Span): void {
		this.ifFed ??= { reason, span: this.locate(at), prefix: undefined };
	}

	write(reason: string, at: Span, where: Target = "local"): void {
		const target = this.isElsewhere ? "elsewhere" : where;
		if (this.change && TARGETS.indexOf(target) <= TARGETS.indexOf(this.change.target)) return;
		this.change = { reason, span: this.locate(at), target };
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

	/** For a command that runs somewhere else, as that of `docker exec` does. */
	elsewhere(judge: () => void): void {
		const { isElsewhere } = this;
		this.isElsewhere = true;
		judge();
		this.isElsewhere = isElsewhere;
	}

	/** Reports all that `judge` finds at `span`. */
	within(span: Span, judge: () => void): void {
		const outer = this.outer;
		this.outer ??= span;
		judge();
		this.outer = outer;
	}

	/** `isAllowed` lifts every doubt, as a rule for the exact command does. */
	judgement(isAllowed: boolean): Judgement {
		if (this.change) return toWrite(this.change);
		if (this.ifFed && this.feedsInput) this.doubts.push(this.ifFed);
		const { needsHost } = this;
		const first = this.doubts[0];
		if (!first || isAllowed) {
			const isAllowedByRule = this.isAllowedByRule || first !== undefined;
			return { kind: "read", isAllowedByRule, needsHost, folders: this.folders.list() };
		}
		const { reason, span } = first;
		const prefixes = this.prefixes();
		return prefixes
			? { kind: "unproven", reason, span, prefixes, needsHost }
			: { kind: "unproven", reason, span, needsHost };
	}

	private prefixes(): (readonly string[])[] | undefined {
		if (this.isBrief || !this.doubts.every((doubt) => doubt.prefix)) return undefined;
		const distinct = new Map(this.doubts.map(({ prefix = [] }) => [prefix.join(" "), prefix]));
		return distinct.size > MAX_PREFIXES ? undefined : [...distinct.values()];
	}

	private locate(at: Span): Span {
		const { pos, end } = this.outer ?? at;
		// A word that stands nowhere, such as one that `xargs` appends, is put down to the whole command.
		return pos === end ? { pos: 0, end: this.command.length } : { pos, end };
	}
}
