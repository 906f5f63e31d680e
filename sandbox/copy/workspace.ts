import { join } from "node:path";
import { lazy } from "../../lib/lazy.ts";
import { createQueue } from "../../lib/queue.ts";
import type { Changes, Work, Workspace, WorkspaceSettings } from "../backend.ts";
import type { Baseline } from "../changes/baseline.ts";
import { Collector } from "../changes/collector.ts";
import type { Touched } from "../changes/touched.ts";
import { diskUsage } from "../process/disk-usage.ts";
import type { CopyContext } from "./context.ts";
import type { Copy } from "./copy.ts";
import { HomeWrites } from "./home-writes.ts";
import { ContainedSandbox, keyOf, type Limits } from "./run/contained.ts";
import type { Ended, TaskIo } from "./run/jobs.ts";
import { allNew } from "./touched.ts";

const MAX_OPENED = 500;
const OPEN_MS = 30_000;

/** A copy, and one long-lived sandbox in it. */
export class CopyWorkspace implements Workspace {
	copy: Copy | undefined;
	private readonly context: CopyContext;
	private readonly running = new Set<Promise<unknown>>();
	private current: { readonly sandbox: ContainedSandbox; readonly key: string } | undefined;
	private collector: Collector | undefined;
	private homeWrites: HomeWrites | undefined;
	private noting: Promise<void> | undefined;
	private limits: Limits | undefined;
	private isStarted = false;
	private isPublished = false;
	private isLimitReported = false;
	/** False once a process may have got away, after which nothing in the copy is changed from outside. */
	private isOurs = true;
	private readonly inTurn = createQueue();

	constructor(context: CopyContext) {
		this.context = context;
	}

	start({ signal, isPublished = false, ...limits }: WorkspaceSettings): Promise<void> {
		return this.inTurn(async () => {
			if (this.isStarted) return;
			const { pool, quota } = this.context;
			quota.kept.delete(this);
			const earlier = this.isOurs ? this.copy : undefined;
			this.copy = undefined;
			this.isOurs = true;
			await this.noting;
			await this.homeWrites?.remove();
			if (earlier) await pool.update(earlier, limits.hide.paths, this.collector?.selection);
			this.copy = earlier ?? (await pool.take(limits.hide.paths, "workspace", signal));
			this.collector = new Collector(this.copy.project.original);
			this.homeWrites = new HomeWrites(this.context, join(this.copy.folder, "home"));
			this.isPublished = isPublished;
			await this.sandboxFor(limits);
			this.isStarted = true;
		});
	}

	async run(work: Work, limits: Limits, io: TaskIo): Promise<Ended> {
		const { ended } = await this.inTurn(async () => {
			if (!this.isStarted) throw new Error("the workspace has been stopped");
			// A background writer may have been stopped while no command was running.
			const wasOverLimit = this.running.size === 0 && this.current?.sandbox.isOverLimit && !this.isLimitReported;
			const sandbox = await this.sandboxFor(limits);
			const ended = sandbox.run(work, { ...limits, isPublished: this.isPublished }, io).then((result): Ended => {
				this.isLimitReported = sandbox.isOverLimit;
				this.noteOriginals();
				return wasOverLimit ? { ...result, obstacles: [...result.obstacles, { kind: "size-limit" }] } : result;
			});
			const settled: Promise<unknown> = ended.catch(() => {}).then(() => this.running.delete(settled));
			this.running.add(settled);
			return { ended };
		});
		return ended;
	}

	/** What it has written in the home folder. */
	get touchedHome(): Touched | undefined {
		return this.homeWrites?.touched;
	}

	hasBackgroundProcess(): boolean {
		return this.current?.sandbox.hasBackgroundProcess() ?? false;
	}

	ports(): number[] {
		return this.current?.sandbox.ports() ?? [];
	}

	/** Its loopback is the host's already. */
	async publish(): Promise<Map<number, string>> {
		const ended = this.current?.sandbox.endOpenServers() ?? [];
		return new Map(ended.map((port) => [port, "it listened on every address, so it was ended"]));
	}

	include(path: string): void {
		this.collector?.selection.include(path);
	}

	async changes(baseline?: Baseline): Promise<Changes> {
		const { copy, limits, collector } = this;
		if (!copy || !limits || !collector) return { changes: [], leftOut: [] };
		const temps = [allNew(this.context.storage.temp)];
		const collect = async (): Promise<Changes> =>
			collector.collect(await copy.touched(), { home: this.touchedHome, temps }, baseline);
		const changes = await collect();
		const closed = changes.leftOut.filter(({ reason }) => reason.kind === "unreadable").slice(0, MAX_OPENED);
		if (closed.length === 0) return changes;
		// From outside, a change of mode could be led astray by a link.
		const argv = [this.context.programs.chmod, "-R", "u+rX", ...closed.map(({ path }) => copy.mapping.path(path))];
		await this.inTurn(async () => {
			const sandbox = new ContainedSandbox(this.context, copy);
			try {
				await sandbox.start(limits, true);
				await sandbox.run({ argv }, limits, {
					stdout: () => {},
					signal: AbortSignal.timeout(OPEN_MS),
				});
			} catch {}
			await sandbox.end();
		});
		return collect();
	}

	async stop(): Promise<void> {
		// A command that waits for its turn may be waiting for one of these to end.
		await this.current?.sandbox.end();
		await this.inTurn(async () => {
			this.isStarted = false;
			await this.endSandbox();
			this.homeWrites?.takeBack();
			const { copy } = this;
			if (copy) this.context.quota.kept.set(this, lazy(() => copy.bytesWritten()).get);
		});
	}

	async bytes(): Promise<number> {
		return this.copy ? diskUsage(this.context.programs.du, [this.copy.folder]) : 0;
	}

	async discard(): Promise<void> {
		await this.stop();
		await this.inTurn(async () => {
			const { copy } = this;
			this.copy = undefined;
			this.context.quota.kept.delete(this);
			await this.homeWrites?.remove();
			if (copy && this.isOurs) this.context.pool.recycle(copy);
		});
	}

	/** No command waits for this, which takes a while in a large project. */
	private noteOriginals(): void {
		const { copy, collector } = this;
		this.noting ??= copy
			?.touched()
			.then((touched) => collector?.note(touched))
			.catch(() => {})
			.finally(() => {
				this.noting = undefined;
			});
	}

	/** A policy is fixed at its sandbox's start, so other limits need a new sandbox. The files stay. */
	private async sandboxFor(limits: Limits): Promise<ContainedSandbox> {
		const key = keyOf(limits);
		this.limits = limits;
		if (this.current?.key === key && this.current.sandbox.isRunning) return this.current.sandbox;
		await Promise.all(this.running);
		await this.endSandbox();
		if (this.isOurs) for (const mirror of this.copy?.mirrors ?? []) await mirror.rehide(limits.hide.paths);
		const sandbox = new ContainedSandbox(this.context, this.copy);
		this.current = { sandbox, key };
		await sandbox.start({ ...limits, isPublished: this.isPublished }, true);
		return sandbox;
	}

	private async endSandbox(): Promise<void> {
		await this.current?.sandbox.end();
		this.isOurs &&= this.current?.sandbox.isEmpty ?? true;
		this.current = undefined;
	}
}
