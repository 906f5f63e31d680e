import { dirname, join } from "node:path";
import type { FreshWorkspace, Work, WorkspaceSettings } from "../backend.ts";
import { packagesInHome, packagesInProject } from "../changes/packages.ts";
import type { Touched } from "../changes/touched.ts";
import type { CopyContext } from "./context.ts";
import type { Copy } from "./copy.ts";
import { removeTree } from "./files.ts";
import { furnishHome } from "./home.ts";
import { replay } from "./packages.ts";
import { ContainedSandbox, type Limits } from "./run/contained.ts";
import type { Ended, TaskIo } from "./run/jobs.ts";
import type { CopyWorkspace } from "./workspace.ts";

/** A copy, a home folder and a sandbox that last for a few commands, under the limits that it started with. */
export class FreshCopy implements FreshWorkspace {
	readonly copy: Copy;
	readonly packages: string[] = [];
	private readonly context: CopyContext;
	private readonly limits: Limits;
	private readonly home: string;
	private readonly sandbox: ContainedSandbox;

	static async start(
		context: CopyContext,
		limits: WorkspaceSettings,
		from: CopyWorkspace | undefined,
	): Promise<FreshCopy> {
		// The loopback is the machine's, so a command that may use it would reach a server of the other workspace.
		const mayListen = limits.mayListen && !from?.hasBackgroundProcess();
		const fresh = new FreshCopy(context, await context.pool.take(limits.hide.paths, "command", limits.signal), {
			...limits,
			mayListen,
		});
		try {
			furnishHome(fresh.home, limits.hide.paths, context.storage.home);
			if (from?.copy) await fresh.borrow(from.copy, from.touchedHome, limits.signal);
			await fresh.sandbox.start(fresh.limits, true);
			return fresh;
		} catch (error) {
			await fresh.discard();
			throw error;
		}
	}

	private constructor(context: CopyContext, copy: Copy, limits: Limits) {
		this.context = context;
		this.copy = copy;
		this.limits = limits;
		// It needs a parent of its own: see `guardFolders`.
		this.home = join(copy.folder, "h/home");
		this.sandbox = new ContainedSandbox(context, copy, this.home);
	}

	run(work: Work, limits: Limits, io: TaskIo): Promise<Ended> {
		return this.sandbox.run(work, { ...this.limits, network: limits.network }, io);
	}

	include(): void {}

	async discard(): Promise<void> {
		const { pool, programs } = this.context;
		await this.sandbox.end();
		try {
			if (!this.sandbox.isEmpty) throw new Error("a process has got away");
			await removeTree(programs, dirname(this.home));
			pool.giveBack(this.copy);
		} catch {
			pool.drop(this.copy);
		}
	}

	private async borrow(lender: Copy, touchedHome: Touched | undefined, signal?: AbortSignal): Promise<void> {
		const move = (text: string): string => text.replaceAll(`${lender.mapping.prefix}/`, `${this.copy.mapping.prefix}/`);
		const places = { mapping: { path: move, text: move }, home: this.context.storage.home };
		const bring = (touched: Touched, folders: readonly string[], top: string): Promise<void> => {
			this.packages.push(...folders.map((name) => join(touched.top, name)));
			return replay(touched, folders, top, places, signal);
		};
		const touched = await lender.touched();
		await bring(touched, packagesInProject(touched), this.copy.project.copy);
		if (touchedHome) await bring(touchedHome, packagesInHome(touchedHome), this.home);
	}
}
