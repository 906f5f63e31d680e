// A session on a private copy: it picks the sandbox and the copy for each piece of work.
import { readdirSync } from "node:fs";
import { unlessAborted } from "../../lib/abort.ts";
import { isInside } from "../../lib/paths.ts";
import { messageOf } from "../../lib/text.ts";
import type {
	Abilities,
	Contained,
	FreshWorkspace,
	Guarantee,
	Io,
	Outcome,
	Ran,
	Session,
	SessionOptions,
	Spec,
	Work,
	Workspace,
	WorkspaceSettings,
} from "../backend.ts";
import { listLost } from "../changes/lost.ts";
import { Running } from "../process/running.ts";
import type { CopyContext } from "./context.ts";
import type { Source } from "./copy.ts";
import { FreshCopy } from "./fresh.ts";
import { lendGoCache } from "./go-cache.ts";
import { furnishHome } from "./home.ts";
import { Pool, TooLarge } from "./pool.ts";
import { editableFolders } from "./python.ts";
import { Quota } from "./quota.ts";
import { allStorage } from "./roots.ts";
import { ContainedSandbox, type Limits } from "./run/contained.ts";
import { runGuarded } from "./run/guarded.ts";
import type { TaskIo } from "./run/jobs.ts";
import { translate, translating } from "./translation.ts";
import { CopyWorkspace } from "./workspace.ts";

type Result = Omit<Ran, "ran">;

export class CopySession implements Session {
	/** Empty during the self-test, which must not wait for a copy. */
	guarantees: readonly Guarantee[] = [];
	readonly project: string;
	private readonly context: CopyContext;
	private readonly workspaces = new Map<string, CopyWorkspace>();
	private readonly running = new Running();
	/** A clause on why the project is not copied. */
	private whyReadOnly: string | undefined;
	private editable: readonly string[] | undefined;
	private hasHome = false;

	/** `options.cwd` is a real path. */
	constructor(
		{ cwd, shell, maxBytes, onProgress }: SessionOptions,
		source: Source,
		{ confiner, storage, programs }: Pick<CopyContext, "confiner" | "storage" | "programs">,
		whyReadOnly: string | undefined,
	) {
		[this.project] = source.origins;
		this.whyReadOnly = whyReadOnly;
		this.context = {
			...{ confiner, storage, programs, cwd, shell, maxBytes },
			pool: new Pool(storage, source, programs, onProgress),
			quota: new Quota(maxBytes, storage, programs),
			live: new Set(),
			waiting: [],
			editableFolders: () => {
				this.editable ??= editableFolders(this.project);
				return this.editable;
			},
		};
	}

	get abilities(): Abilities {
		const name = `${this.context.confiner.name} (${this.context.confiner.mechanism})`;
		return {
			summary: this.whyReadOnly
				? `${name}; the project is read-only, since ${this.whyReadOnly}`
				: `${name} with a private copy; writes are thrown away`,
			isWritable: !this.whyReadOnly,
			localPorts: "shared",
			tempFolders: [this.context.storage.temp],
			privateFolders: ["/proc", ...allStorage()],
		};
	}

	hasPrivateTemp(): boolean {
		try {
			return readdirSync(this.context.storage.temp).length > 0;
		} catch {
			return true;
		}
	}

	async warm({ writes, hide }: Spec): Promise<void> {
		if (this.whyReadOnly || writes !== "discarded") return;
		await this.context.pool.warm(hide.paths).catch((error) => {
			if (!(error instanceof TooLarge)) throw error;
			this.whyReadOnly = error.message;
		});
	}

	exec(work: Work, spec: Spec, io: Io): Promise<Outcome> {
		const { storage } = this.context;
		// What a program prints in a workspace must agree with `pathInside`.
		const isRaw = "argv" in work && isWorkspace(spec.writes);
		const [stdout, stderr] = [io.stdout, io.stderr].map((sink) =>
			sink && !isRaw ? translating(sink, storage) : undefined,
		);
		return this.running.add(
			{ ...io, stdout: stdout?.add ?? io.stdout, stderr: stderr?.add ?? io.stderr },
			async (own) => {
				try {
					if (this.needsCopy(work)) await unlessAborted(this.warm(spec), own.signal);
					const result = await this.run(work, spec, own);
					const obstacles = result.obstacles.map((one) =>
						"target" in one ? { ...one, target: translate(one.target, storage) } : one,
					);
					return { ran: true, ...result, obstacles };
				} catch (error) {
					if (error instanceof RangeError) throw error;
					return { ran: false, why: messageOf(error) };
				} finally {
					stdout?.flush();
					stderr?.flush();
				}
			},
		);
	}

	/** Which copy a command gets is not known before it runs, but `exec` maps the project's path itself. */
	pathInside(path: string, { writes }: Spec): string {
		return (isWorkspace(writes) && writes.copy?.mapping.path(path)) || path;
	}

	async workspace(name: string, limits: WorkspaceSettings): Promise<Workspace> {
		this.running.requireOpen();
		if (this.whyReadOnly) throw new Error(this.whyReadOnly);
		const workspace = this.workspaces.get(name) ?? new CopyWorkspace(this.context);
		this.workspaces.set(name, workspace);
		this.furnish(limits);
		await workspace.start(limits).catch((error) => {
			if (error instanceof TooLarge) this.whyReadOnly = error.message;
			throw error;
		});
		return workspace;
	}

	async freshWorkspace(limits: WorkspaceSettings, from?: Workspace): Promise<FreshWorkspace> {
		this.running.requireOpen();
		if (this.whyReadOnly) throw new Error(this.whyReadOnly);
		this.furnish(limits);
		return FreshCopy.start(this.context, limits, from instanceof CopyWorkspace ? from : undefined);
	}

	/** Each command brings its copy up to date. */
	async refresh(): Promise<void> {
		this.editable = undefined;
	}

	async close(): Promise<void> {
		const { pool, storage } = this.context;
		await Promise.all([this.running.close(), pool.close()]);
		await Promise.allSettled([...this.workspaces.values()].map((workspace) => workspace.stop()));
		await storage.remove().catch(() => {});
	}

	private furnish({ hide }: Limits): void {
		if (this.hasHome) return;
		furnishHome(this.context.storage.home, hide.paths);
		lendGoCache(this.project, this.context.storage.home, hide.paths);
		this.hasHome = true;
	}

	/** The file tools should not wait for a copy to write a temp file. */
	private needsCopy(work: Work): boolean {
		const isOnTemp = "argv" in work && work.argv.some((word) => isInside(word, this.context.storage.temp));
		return this.guarantees.length > 0 && !this.whyReadOnly && !isOnTemp;
	}

	private async run(work: Work, spec: Spec, io: TaskIo): Promise<Result> {
		io.signal.throwIfAborted();
		if (spec.network === "host") return runGuarded(work, spec, this.context, io);
		if (isWorkspace(spec.writes)) return spec.writes.run(work, spec, io);
		if (spec.writes !== "discarded") throw new Error("the workspace belongs to another backend");
		return this.runOnce(work, spec, io);
	}

	/** Runs work in a sandbox of its own, and gives the copy back afterwards. */
	private async runOnce(work: Work, spec: Contained, io: TaskIo): Promise<Result> {
		const { pool, cwd } = this.context;
		if (this.guarantees.length > 0) this.furnish(spec);
		const copy = this.needsCopy(work) ? await pool.take(spec.hide.paths, "command", io.signal) : undefined;
		const sandbox = new ContainedSandbox(this.context, copy);
		try {
			const ended = await sandbox
				.start(spec, false)
				.then(() => sandbox.run(work, spec, io))
				.finally(() => sandbox.end());
			const touched = io.signal.aborted ? undefined : await copy?.finish().catch(() => undefined);
			return touched ? { ...ended, lost: listLost(touched, cwd) } : ended;
		} finally {
			if (copy && sandbox.isEmpty) pool.giveBack(copy);
			else if (copy) pool.drop(copy);
		}
	}
}

function isWorkspace(writes: Spec["writes"]): writes is CopyWorkspace | FreshCopy {
	return writes instanceof CopyWorkspace || writes instanceof FreshCopy;
}
