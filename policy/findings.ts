import { type Objection, READ, type Span, type Verdict } from "./verdict.ts";

interface Doubt {
	readonly reason: string;
	readonly span: Span;
	readonly prefix: readonly string[] | undefined;
}

/** Thrown to stop at once: nothing found later could make the verdict worse. */
export class Refusal extends Error {
	readonly verdict: Objection<"refused">;

	constructor(reason: string, span?: Span) {
		super(reason);
		this.verdict = { kind: "refused", reason, ...(span && { span: { pos: span.pos, end: span.end } }) };
	}
}

const MAX_DEPTH = 64;
const MAX_PREFIXES = 3;

/** Collects what is found in the parts of one command. The worst part decides. */
export class Findings {
	private readonly doubts: Doubt[] = [];
	private change: Objection<"write"> | undefined;
	private depth = 0;
	/** Together these make a read one that `roams`. */
	obeysFolder = false;
	mayNameProc = false;
	/** Set inside a script that was parsed from a string, whose own positions mean nothing in the command. */
	private outer: Span | undefined;

	/** `prefix` is the allow rule that would lift this doubt, if there is a useful one. */
	unknown(reason: string, at: Span, prefix?: readonly string[]): void {
		this.doubts.push({ reason, span: this.locate(at), prefix });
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

	enter(at: Span): void {
		if (++this.depth > MAX_DEPTH) this.refuse(`the command is nested more than ${MAX_DEPTH} deep`, at);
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
		const [first] = this.doubts;
		if (!first) return this.obeysFolder && this.mayNameProc ? { kind: "read", roams: true } : READ;
		const prefixes = this.prefixes();
		return { kind: "unknown", reason: first.reason, span: first.span, ...(prefixes && { prefixes }) };
	}

	private prefixes(): (readonly string[])[] | undefined {
		const distinct = new Map<string, readonly string[]>();
		for (const { prefix } of this.doubts) {
			if (!prefix) return undefined;
			distinct.set(prefix.join(" "), prefix);
		}
		return distinct.size > MAX_PREFIXES ? undefined : [...distinct.values()];
	}

	private locate(at: Span): Span {
		const { pos, end } = this.outer ?? at;
		return { pos, end };
	}
}
