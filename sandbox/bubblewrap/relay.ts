import { randomUUID } from "node:crypto";
import { closeSync, constants, type FSWatcher, openSync, readSync, unlinkSync, watch, writeSync } from "node:fs";
import { attempt } from "../../lib/attempt.ts";
import { PIPE_BYTES } from "./pipes.ts";

const MAX_PAUSE_MS = 50;
/** How long output is waited for after the command's end: Pi's own time of silence, and a limit in all. */
const LINGER_MS = { silence: 100, total: 300 };
const NOTHING = Buffer.alloc(0);

/**
 * Passes a command's output on until the command has ended, and swallows what comes later. Given Pi's own pipe, a
 * background server would hold the call open while it prints, and then die of SIGPIPE.
 *
 * Bun has no streams on FIFOs, so they are polled. With Node, a watcher says when there is more.
 */
export class Relay {
	readonly into: string;
	readonly back: string;
	/** The outer shell sends it after the command, so all of the command's output has come by then. */
	readonly end = randomUUID();
	private readonly lingers: boolean;
	private readonly buffer = Buffer.allocUnsafe(PIPE_BYTES);
	private watcher: FSWatcher | undefined;
	private source: number | undefined;
	private sink: number | undefined;
	private unsent = NOTHING;
	/** Whether nothing more is passed on after `unsent`. */
	private isLast = false;
	private held = NOTHING;
	private hasHadWriter = false;
	private endedAt: number | undefined;
	private timer: NodeJS.Timeout | undefined;
	private lastMoved = performance.now();

	/** With `lingers` it waits a little for processes that outlive the command, such as the `tee` of `exec > >(tee log)`. */
	constructor(into: string, back: string, lingers: boolean) {
		this.lingers = lingers;
		this.into = into;
		this.back = back;
		const { O_RDONLY, O_RDWR, O_NONBLOCK } = constants;
		this.source = openSync(into, O_RDONLY | O_NONBLOCK);
		this.sink = openSync(back, O_RDWR | O_NONBLOCK);
	}

	listen(): void {
		// Bun would open the FIFO to watch it, and wait for a writer.
		if (!process.versions.bun)
			this.watcher = attempt(() => watch(this.into, { persistent: false }, () => this.pump()).on("error", () => {}));
		this.pump();
	}

	get hasEnded(): boolean {
		return this.endedAt !== undefined;
	}

	/** The source stays open for as long as a background process holds it. */
	close(): void {
		this.closeSink();
		for (const path of [this.into, this.back]) attempt(() => unlinkSync(path));
		this.pump();
	}

	private pump(): void {
		clearTimeout(this.timer);
		this.send();
		const { source } = this;
		if (source === undefined) return;
		let size = this.unsent.length > 0 ? undefined : this.read(source);
		// Mostly the last writer has gone with the end, and a timer would take a millisecond to find that out.
		if (size && this.hasEnded && this.unsent.length === 0) size = this.read(source);
		if (size === 0 && this.sink === undefined) {
			closeSync(source);
			this.source = undefined;
			return;
		}
		const isWatched = this.watcher && this.sink !== undefined && !size && this.unsent.length === 0 && !this.hasEnded;
		const pause = isWatched ? MAX_PAUSE_MS : Math.min((performance.now() - this.lastMoved) / 4, MAX_PAUSE_MS);
		this.timer = setTimeout(() => this.pump(), pause).unref();
	}

	/** Gives nothing if it would have to wait, and 0 if there is no writer. */
	private read(source: number): number | undefined {
		const size = attempt(() => readSync(source, this.buffer));
		if (size !== 0) this.hasHadWriter = true;
		if (size) this.lastMoved = performance.now();
		if (this.sink === undefined) return size;
		this.take(this.buffer.subarray(0, size ?? 0));
		// The last writer can go without the end having come, if the shell that was to send it has been killed.
		this.isLast = (size === 0 && this.hasHadWriter) || this.isOver();
		this.send();
		return size;
	}

	private take(chunk: Buffer): void {
		const output = Buffer.concat([this.held, chunk]);
		const index = output.indexOf(this.end);
		// The end is written in one piece, so only a read that fills the buffer can split it.
		const kept = index < 0 && chunk.length === this.buffer.length ? this.end.length : 0;
		this.held = output.subarray(output.length - kept);
		if (index < 0) this.unsent = output.subarray(0, output.length - kept);
		else {
			this.endedAt = performance.now();
			this.unsent = Buffer.concat([output.subarray(0, index), output.subarray(index + this.end.length)]);
		}
	}

	private isOver(): boolean {
		if (this.endedAt === undefined) return false;
		const now = performance.now();
		return !this.lingers || now - this.lastMoved >= LINGER_MS.silence || now - this.endedAt >= LINGER_MS.total;
	}

	private send(): void {
		const { sink, unsent } = this;
		const size = sink !== undefined && unsent.length > 0 && attempt(() => writeSync(sink, unsent));
		if (size) {
			this.unsent = unsent.subarray(size);
			this.lastMoved = performance.now();
		}
		if (this.isLast && this.unsent.length === 0) this.closeSink();
	}

	private closeSink(): void {
		if (this.sink === undefined) return;
		this.watcher?.close();
		closeSync(this.sink);
		this.sink = undefined;
		this.unsent = NOTHING;
	}
}
