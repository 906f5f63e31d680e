import { statfsSync } from "node:fs";
import { diskUsage } from "../process/disk-usage.ts";
import type { Programs } from "./programs.ts";
import type { Storage } from "./storage.ts";

const POLL_MS = 100;
/** What others free on the same disk can mask a writer, so it is measured this often in any case. */
const MEASURE_MS = 10_000;

export interface Writer {
	/** What it has written outside the session's shared folders. */
	bytesWritten(): Promise<number>;
	stop(): void;
}

/**
 * Stops the sandboxes once the session has written too much. Without mounts there is no size to give a folder, so this
 * watches the disk's free space, which is cheap, and measures only when that has moved far enough.
 */
export class Quota {
	private readonly maxBytes: number;
	private readonly storage: Storage;
	private readonly programs: Programs;
	/** What stopped workspaces have written, which they keep for their next start. */
	readonly kept = new Map<object, () => Promise<number>>();
	private readonly writers = new Set<Writer>();
	private last = { used: 0, free: 0, time: 0 };
	private timer: NodeJS.Timeout | undefined;
	private measuring: Promise<void> | undefined;

	constructor(maxBytes: number, storage: Storage, programs: Programs) {
		this.maxBytes = maxBytes;
		this.storage = storage;
		this.programs = programs;
		this.last = { used: 0, free: this.free(), time: performance.now() };
	}

	async add(writer: Writer): Promise<void> {
		this.writers.add(writer);
		// Over the limit, only growth is stopped, so that a command can still clear up.
		if (this.last.used >= this.maxBytes) await this.measure(false);
		this.timer ??= setInterval(() => this.measuring ?? this.check(true), POLL_MS).unref();
	}

	delete(writer: Writer): void {
		this.writers.delete(writer);
		if (this.writers.size > 0) return;
		clearInterval(this.timer);
		this.timer = undefined;
	}

	async check(isRoutine = false): Promise<void> {
		await this.measuring;
		const moved = Math.abs(this.free() - this.last.free);
		const isDue = isRoutine && performance.now() - this.last.time > MEASURE_MS;
		if (moved > 0 && (isDue || moved >= (this.maxBytes - this.last.used) / 2)) await this.measure(true);
	}

	private measure(stopsWriters: boolean): Promise<void> {
		const measure = async (): Promise<void> => {
			const { temp, home, contained } = this.storage;
			const free = this.free();
			const sizes = await Promise.all([
				diskUsage(this.programs.du, [temp, home, contained]),
				...[...this.kept.values()].map((bytes) => bytes()),
				...[...this.writers].map((writer) => writer.bytesWritten()),
			]);
			const used = sizes.reduce((sum, size) => sum + size, 0);
			// Each command's own script takes a little room.
			const hasGrown = this.last.used < this.maxBytes || used > this.last.used + 256 * 1024;
			if (stopsWriters && used >= this.maxBytes && hasGrown) for (const writer of this.writers) writer.stop();
			const floor = stopsWriters && !hasGrown ? Math.min(used, this.last.used) : used;
			this.last = { used: floor, free, time: performance.now() };
		};
		this.measuring ??= measure()
			.catch(() => {})
			.finally(() => {
				this.measuring = undefined;
			});
		return this.measuring;
	}

	private free(): number {
		try {
			const { bavail, bsize } = statfsSync(this.storage.root);
			return bavail * bsize;
		} catch {
			return this.last.free;
		}
	}
}
