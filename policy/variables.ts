import { ANYTHING, EMPTY, either, same, something, type Value } from "./value.ts";

/** Longer values are tracked by their start alone, so that `x=$x$x` cannot double without end. */
const MAX_VALUE_LENGTH = 1024;

/**
 * What each loop assigns. A later turn of a loop sees these values earlier in its body, so the command is judged
 * again until they stop growing.
 */
export class LoopMemory {
	private readonly assigned = new Map<string, Value>();
	private readonly used = new Set<string>();
	private loops = 0;
	/** False once a value has grown after it was used. */
	settled = true;

	restart(): void {
		this.used.clear();
		this.loops = 0;
		this.settled = true;
	}

	nextLoop(): number {
		return ++this.loops;
	}

	widen(key: string, value: Value): Value {
		this.used.add(key);
		return either(value, this.assigned.get(key) ?? value);
	}

	record(key: string, value: Value): void {
		const before = this.assigned.get(key);
		const after = either(before ?? value, value);
		if (before && same(before, after)) return;
		this.assigned.set(key, after);
		if (this.used.has(key)) this.settled = false;
	}
}

/** What is known of one shell's variables at the point that the walk has reached. */
export class Variables {
	readonly loopMemory: LoopMemory;
	private readonly values = new Map<string, Value>();
	/** For each open branch, every value that its variables may be left with. */
	private readonly branches: (Map<string, Value> | undefined)[] = [];
	/** The outermost open loop, or 0. */
	private loop = 0;
	private mayHaveAborted = false;

	constructor(loopMemory: LoopMemory) {
		this.loopMemory = loopMemory;
	}

	get(name: string): Value | undefined {
		const value = this.values.get(name);
		return value && this.loop ? this.loopMemory.widen(`${this.loop} ${name}`, value) : value;
	}

	/** What holds for each element of an array. */
	getElements(name: string): Value {
		return this.get(`${name}[@]`) ?? ANYTHING;
	}

	set(name: string, value: Value): void {
		this.bind(name, this.mayHaveAborted ? either(this.values.get(name) ?? EMPTY, value) : value);
		this.bind(`${name}[@]`, ANYTHING);
	}

	setArray(name: string, element: Value): void {
		this.bind(name, ANYTHING);
		this.bind(`${name}[@]`, this.mayHaveAborted ? ANYTHING : element);
	}

	/** Sets the variable of a loop, whose body cannot run without it. */
	setCounter(name: string, value: Value): void {
		this.bind(name, value);
		this.bind(`${name}[@]`, ANYTHING);
	}

	/** When an expansion fails, bash drops the rest of the line and goes on with the next one. */
	noteFallibleExpansion(): void {
		this.mayHaveAborted = true;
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
		const value = whole.text.length > MAX_VALUE_LENGTH ? something(0, whole.text.slice(0, 1)) : whole;
		const top = this.branches.length - 1;
		if (top >= 0) {
			const outcomes = this.branches[top] ?? new Map<string, Value>();
			this.branches[top] = outcomes.set(name, either(outcomes.get(name) ?? this.values.get(name) ?? EMPTY, value));
		}
		if (this.loop && isNew) this.loopMemory.record(`${this.loop} ${name}`, value);
		this.values.set(name, value);
	}
}
