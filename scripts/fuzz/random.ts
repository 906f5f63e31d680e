/** A seeded source of choices, so that a run can be repeated. */
export class Random {
	private state: number;

	constructor(seed: number) {
		this.state = seed >>> 0;
	}

	/** A whole number from 0 up to, but not including, `limit`. */
	below(limit: number): number {
		this.state = (this.state + 0x9e3779b9) >>> 0;
		let mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
		mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
		return ((mixed ^ (mixed >>> 16)) >>> 0) % limit;
	}

	oneIn(odds: number): boolean {
		return this.below(odds) === 0;
	}

	pick<T>(choices: readonly T[]): T {
		return choices[this.below(choices.length)] as T;
	}

	/** Between `least` and `most` results of `make`. */
	several<T>(least: number, most: number, make: () => T): T[] {
		return Array.from({ length: least + this.below(most - least + 1) }, make);
	}
}
