import { EventEmitter, once } from "node:events";
import { statfsSync, statSync } from "node:fs";
import { join } from "node:path";
import { unlessAborted } from "../../lib/abort.ts";
import type { Selection } from "../changes/selection.ts";
import { diskUsage } from "../process/disk-usage.ts";
import { IS_MAC } from "../process/programs.ts";
import { Copy, type Source } from "./copy.ts";
import { removeTree } from "./files.ts";
import type { Programs } from "./programs.ts";
import type { Storage } from "./storage.ts";

const GIB = 1024 ** 3;
const MAX_PROJECT_BYTES = 20 * GIB;
const PROGRESS_MS = 1000;
/** A sandbox's policy is fixed at its start, so it also names this many copies that do not exist yet. */
const FUTURE_COPIES = 16;

export class TooLarge extends Error {}

/** The session's copies. Each is used by one command or one workspace at a time. */
export class Pool {
	private readonly folder: string;
	private readonly home: string;
	private readonly source: Source;
	private readonly programs: Programs;
	private readonly onProgress: ((text: string | undefined) => void) | undefined;
	private readonly events = new EventEmitter().setMaxListeners(0);
	private readonly closing = new AbortController();
	private readonly idle: Copy[] = [];
	/** The copies that a command has, and so will soon give back. */
	private readonly lent = new Set<Copy>();
	private readonly working = new Set<Promise<unknown>>();
	private warming: Promise<void> | undefined;
	/** Settles once the copies that nobody waits for any more are idle. */
	private expected: Promise<unknown> = Promise.resolve();
	private made = 0;
	private copyMs = 0;

	constructor(
		{ copies, home }: Pick<Storage, "copies" | "home">,
		source: Source,
		programs: Programs,
		onProgress: Pool["onProgress"],
	) {
		this.folder = copies;
		this.home = home;
		this.source = source;
		this.programs = programs;
		this.onProgress = onProgress;
	}

	/** The folders of all other copies, whose code a command must not run by mistake. */
	others(copy: Copy | undefined): string[] {
		const folders = Array.from({ length: this.made + FUTURE_COPIES }, (_, index) => join(this.folder, String(index)));
		return folders.filter((folder) => folder !== copy?.folder);
	}

	/** Sees to it that there is a copy for commands, so that making one does not count against a command's timeout. */
	async warm(hidden: readonly string[]): Promise<void> {
		if (this.idle.length === 0) await this.expected;
		if (this.idle.length === 0 && this.lent.size === 0) {
			this.warming ??= this.make(hidden)
				.then((copy) => this.giveBack(copy))
				.finally(() => {
					this.warming = undefined;
				});
		}
		await this.warming;
	}

	/** An up-to-date copy. After an abort it is still made, and the next to ask waits for it. */
	take(hidden: readonly string[], user: "command" | "workspace", signal?: AbortSignal): Promise<Copy> {
		const taking = this.find(hidden, user);
		return unlessAborted(taking, signal).catch((error: unknown) => {
			this.expect(taking);
			throw error;
		});
	}

	private expect(coming: Promise<Copy>): void {
		const arrival = coming.then((copy) => this.giveBack(copy));
		this.expected = Promise.allSettled([this.expected, arrival]);
	}

	/** It waits for a copy that is in use only as long as making another would take. */
	private async find(hidden: readonly string[], user: "command" | "workspace"): Promise<Copy> {
		if (this.idle.length === 0) await this.expected;
		await this.warming;
		const patience = AbortSignal.timeout(Math.ceil(this.copyMs));
		while (this.idle.length === 0 && this.lent.size > 0 && !patience.aborted) {
			await once(this.events, "idle", { signal: patience }).catch(() => {});
		}
		const used = this.idle.shift();
		const copy = used ?? (await this.make(hidden));
		if (user === "command") this.lent.add(copy);
		if (used) await this.update(copy, hidden);
		return copy;
	}

	/** A copy whose update fails is in no known state, and is dropped. */
	async update(copy: Copy, hidden: readonly string[], earlier?: Selection): Promise<void> {
		try {
			await this.showing("Updating the private copy", copy.update(hidden, earlier));
		} catch (error) {
			this.drop(copy);
			await this.remove(copy);
			throw error;
		}
	}

	/** The oldest is used first, since build caches go by path. */
	giveBack(copy: Copy): void {
		this.lent.delete(copy);
		this.idle.push(copy);
		this.idle.sort((a, b) => a.folder.localeCompare(b.folder, "en", { numeric: true }));
		this.events.emit("idle");
	}

	/** Takes a workspace's copy back, without the files that it wrote. */
	recycle(copy: Copy): void {
		if (!this.closing.signal.aborted) this.expect(this.update(copy, copy.hidden).then(() => copy));
	}

	/** For a copy that a stray process may still write in. It goes with the session's folder. */
	drop(copy: Copy): void {
		this.lent.delete(copy);
		this.events.emit("idle");
	}

	async close(): Promise<void> {
		this.closing.abort(new Error("the sandbox was closed"));
		await Promise.allSettled(this.working);
	}

	private async make(hidden: readonly string[]): Promise<Copy> {
		this.closing.signal.throwIfAborted();
		const start = performance.now();
		const stop = new AbortController();
		const signal = AbortSignal.any([stop.signal, this.closing.signal]);
		const copy = new Copy(join(this.folder, String(this.made++)), this.source, this.home, this.programs, signal);
		const { bavail, bsize } = statfsSync(this.folder);
		// On one APFS volume the copy is made of clones, which take no space.
		const isCloned = IS_MAC && this.source.origins.every((path) => statSync(path).dev === statSync(this.folder).dev);
		const limit = isCloned ? MAX_PROJECT_BYTES : Math.min(MAX_PROJECT_BYTES, (bavail * bsize) / 2);
		const measured = new AbortController();
		// Only a copy that takes a while is worth measuring.
		const timer = setTimeout(async () => {
			const bytes = await diskUsage(this.programs.du, this.source.origins, measured.signal);
			const [size, most] = [bytes, limit].map((amount) => `${(amount / GIB).toFixed(1)} GiB`);
			if (bytes > limit && !measured.signal.aborted) {
				stop.abort(new TooLarge(`the project is too large to copy (${size}, and the limit here is ${most})`));
			}
		}, PROGRESS_MS);
		try {
			await this.showing("Making a private copy of the project", copy.update(hidden));
		} catch (error) {
			await this.remove(copy);
			throw error;
		} finally {
			clearTimeout(timer);
			measured.abort();
		}
		this.copyMs = performance.now() - start;
		return copy;
	}

	/** A session that is closing removes all its copies without waiting. */
	private async remove({ folder }: Copy): Promise<void> {
		if (!this.closing.signal.aborted) await removeTree(this.programs, folder).catch(() => {});
	}

	private async showing(text: string, work: Promise<void>): Promise<void> {
		let seconds = 0;
		const timer = setInterval(() => this.onProgress?.(`${text} (${++seconds} s)`), PROGRESS_MS);
		this.working.add(work);
		try {
			await work;
		} finally {
			this.working.delete(work);
			clearInterval(timer);
			if (seconds > 0) this.onProgress?.(undefined);
		}
	}
}
