import { type Commons, ConfinedBox, type Limits } from "./confined.ts";
import type { Copy } from "./copy.ts";

/** Long enough for a result to be handed on first, and for a waiting command to take the copy. */
const DELAY_MS = 10;

/**
 * Starts the next command's sandbox while the model is thinking, and guesses that the command gets the same copy and
 * limits as the last. No sandbox ever runs two commands.
 */
export class Spare {
	private readonly commons: Commons;
	private timer: NodeJS.Timeout | undefined;
	private waiting: Promise<ConfinedBox | undefined> | undefined;

	constructor(commons: Commons) {
		this.commons = commons;
	}

	prepare(copy: Copy, limits: Limits): void {
		clearTimeout(this.timer);
		this.timer = setTimeout(() => {
			if (this.commons.pool.isIdle(copy)) this.waiting ??= this.start(copy, limits);
		}, DELAY_MS).unref();
	}

	/** Nothing if the guess was wrong. The copy must be up to date by now. */
	async take(copy: Copy, limits: Limits): Promise<ConfinedBox | undefined> {
		const box = await this.release();
		if (box?.suits(copy, limits)) return box;
		await box?.end();
		return undefined;
	}

	async close(): Promise<void> {
		await (await this.release())?.end();
	}

	private release(): Promise<ConfinedBox | undefined> | undefined {
		const { waiting } = this;
		clearTimeout(this.timer);
		this.waiting = undefined;
		return waiting;
	}

	/** If this fails, so will the command's own start, which can say why. */
	private async start(copy: Copy, limits: Limits): Promise<ConfinedBox | undefined> {
		const box = new ConfinedBox(this.commons, copy);
		try {
			await box.standBy(limits);
			return box;
		} catch {
			await box.end();
			return undefined;
		}
	}
}
