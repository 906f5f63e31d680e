import { matchesKey, wrapTextWithAnsi } from "@earendil-works/pi-tui";

/**
 * A window onto wrapped text. Pi's own ScrollView gets its height from the full-screen layout, so it does not scroll
 * inside a dialog or an overlay.
 */
export class Scroller {
	private readonly source: (width: number) => readonly string[];
	private lines: readonly string[] = [];
	/** The row at which each line of the source starts. */
	private starts: readonly number[] = [];
	private width = 0;
	private height = 1;
	private first = 0;
	private target: ((line: string) => boolean) | undefined;

	/** `source` gives the lines for a width. Longer ones are wrapped. */
	constructor(source: (width: number) => readonly string[]) {
		this.source = source;
	}

	invalidate(): void {
		this.width = 0;
	}

	/** Brings the first line that passes the test into view. */
	reveal(test: (line: string) => boolean): void {
		this.target = test;
	}

	/** Takes the page keys, Home and End. */
	handleInput(data: string): boolean {
		const page = Math.max(1, this.height - 1);
		const moves = { pageUp: -page, pageDown: page, home: -Infinity, end: Infinity };
		const move = (Object.keys(moves) as (keyof typeof moves)[]).find((key) => matchesKey(data, key));
		if (move) this.scrollTo(this.first + moves[move]);
		return move !== undefined;
	}

	render(width: number, height: number): string[] {
		if (width !== this.width) this.wrap(width);
		this.width = width;
		this.height = Math.max(1, height);
		const found = this.target ? this.lines.findIndex(this.target) : -1;
		const isOutside = found >= 0 && !this.shows(found);
		this.target = undefined;
		this.scrollTo(isOutside ? found - Math.floor(this.height / 3) : this.first);
		return this.lines.slice(this.first, this.first + this.height);
	}

	/** Such as "4-12 of 80", if the last render did not show everything. */
	get position(): string | undefined {
		return this.lines.length > this.height
			? `${this.first + 1}-${this.first + this.height} of ${this.lines.length}`
			: undefined;
	}

	/** The first line in view. */
	get top(): number {
		return this.first;
	}

	/** Where a line of the source starts once it is wrapped. For any other number, that is the end. */
	rowOf(line: number): number {
		return this.starts[line] ?? this.lines.length;
	}

	shows(line: number): boolean {
		return line >= this.first && line < this.first + this.height;
	}

	scrollTo(line: number): void {
		this.first = Math.max(0, Math.min(line, this.lines.length - this.height));
	}

	private wrap(width: number): void {
		const lines: string[] = [];
		this.starts = this.source(width).map((line) => {
			const start = lines.length;
			for (const row of wrapTextWithAnsi(line, width)) lines.push(row);
			return start;
		});
		this.lines = lines;
	}
}
