import { ANYTHING, EMPTY, either, PIPE, same, something, type Value } from "./value.ts";

/** Longer values are tracked by their start alone, so that `x=$x$x` cannot double without end. */
const MAX_VALUE_LENGTH = 1024;

/**
 * What each loop assigns. A later turn of a loop sees these values earlier in its body, so the command is judged
 * again until they stop growing.
 */
export class LoopMemory {
	private assigned: Map<string, Value> | undefined;
	private used: Set<string> | undefined;
	private loops = 0;
	/** False once a value has grown after it was used. */
	settled = true;

	restart(): void {
		this.used = undefined;
		this.loops = 0;
		this.settled = true;
	}

	nextLoop(): number {
		return ++this.loops;
	}

	widen(key: string, value: Value): Value {
		this.used ??= new Set();
		this.used.add(key);
		return either(value, this.assigned?.get(key) ?? value);
	}

	record(key: string, value: Value): void {
		this.assigned ??= new Map();
		const before = this.assigned.get(key);
		const after = either(before ?? value, value);
		if (before && same(before, after)) return;
		this.assigned.set(key, after);
		if (this.used?.has(key)) this.settled = false;
	}
}

/** Every value that variables may be left with by code that need not run to its end. */
type Outcomes = Map<string, Value>;

/** What is known of one shell's variables at the point that the walk has reached. */
export class Variables {
	readonly loopMemory: LoopMemory;
	private values: Map<string, Value> | undefined;
	private readonly branches: (Outcomes | undefined)[] = [];
	/** The outermost open loop, or 0. */
	private loop = 0;
	private mayHaveAborted = false;
	/** For the part of the line that bash may have dropped. */
	private restOfLine: Outcomes | undefined;

	constructor(loopMemory: LoopMemory) {
		this.loopMemory = loopMemory;
	}

	get isInLoop(): boolean {
		return this.loop > 0;
	}

	/** `name[@]` gives what holds for each element of an array. */
	get(name: string): Value | undefined {
		const value = this.values?.get(name);
		return value && this.loop ? this.loopMemory.widen(`${this.loop} ${name}`, value) : value;
	}

	set(name: string, value: Value): void {
		this.bind(name, value);
		this.bind(`${name}[@]`, ANYTHING);
	}

	setArray(name: string, element: Value): void {
		this.bind(name, ANYTHING);
		this.bind(`${name}[@]`, element);
	}

	/** When an expansion fails, or a builtin such as `shift 1 2`, bash drops the rest of the line and goes on. */
	noteFallible(): void {
		this.mayHaveAborted = true;
	}

	/** Passes a line break between a script's own statements. One that is not `certain` may be a continuation. */
	endLine(certain: boolean): void {
		const outcomes = this.restOfLine;
		this.restOfLine = undefined;
		if (outcomes) for (const [name, value] of outcomes) this.values?.set(name, value);
		if (certain) this.mayHaveAborted = false;
	}

	/** Opens code that may not run, may stop half-way, or runs in a subshell. */
	openBranch(): void {
		this.branches.push(undefined);
	}

	closeBranch(): void {
		const outcomes = this.branches.pop();
		if (outcomes) for (const [name, value] of outcomes) this.bind(name, value, false);
	}

	inLoop(judge: () => void): void {
		const outer = this.loop;
		this.loop ||= this.loopMemory.nextLoop();
		this.openBranch();
		judge();
		this.closeBranch();
		this.loop = outer;
	}

	private bind(name: string, whole: Value, isNew = true): void {
		// The pipe of a process substitution is soon closed, and its number may then stand for a file.
		const value =
			whole.text.length > MAX_VALUE_LENGTH || whole.traits & PIPE ? something(0, whole.text.slice(0, 1)) : whole;
		const top = this.branches.length - 1;
		if (top >= 0) this.branches[top] = this.withOutcome(this.branches[top], name, value);
		else if (this.mayHaveAborted) this.restOfLine = this.withOutcome(this.restOfLine, name, value);
		if (this.loop && isNew) this.loopMemory.record(`${this.loop} ${name}`, value);
		this.values ??= new Map();
		this.values.set(name, value);
	}

	private withOutcome(outcomes: Outcomes | undefined, name: string, value: Value): Outcomes {
		const before = outcomes?.get(name) ?? this.values?.get(name) ?? EMPTY;
		return (outcomes ?? new Map<string, Value>()).set(name, either(before, value));
	}
}
