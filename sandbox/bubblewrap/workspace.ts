import { closeSync, openSync } from "node:fs";
import { attempt } from "../../lib/attempt.ts";
import { isInside } from "../../lib/paths.ts";
import type { Changes, Confined, Hidden, Workspace } from "../backend.ts";
import { listeningPorts } from "../network/socket-table.ts";
import { recordedStore } from "../pnpm.ts";
import { carryOver } from "./carry-over.ts";
import { ChangeLog } from "./changes.ts";
import { IdleSandbox } from "./idle.ts";
import type { Loopback } from "./loopback.ts";
import { Mark } from "./processes.ts";
import { quote } from "./programs.ts";
import type { Sandboxes } from "./sandboxes.ts";
import type { Containment } from "./session.ts";
import { MASKS, maskedPaths } from "./store.ts";
import { O_PATH } from "./tree.ts";
import { plainStats, View } from "./view.ts";

/** Where a workspace has the masks, for paths that come to be hidden while it runs. */
const OWN_MASKS = "/dev/.masks";

/** One long-lived sandbox. Its tasks join its namespaces, so they share its files, processes and loopback. */
export class OverlayWorkspace implements Workspace {
	private readonly sandboxes: Sandboxes;
	private readonly folder: string;
	private readonly hidden = new Set<string>();
	private readonly pnpmStore: string | undefined;
	private upper = "";
	private view = new View([]);
	private loopback: Loopback | undefined;
	private sandbox: IdleSandbox | undefined;
	/** Keeps the project's overlay mounted, so that it can be looked at once more after the last process has gone. */
	private merged: number | undefined;
	private log: ChangeLog | undefined;
	private stopping: Promise<void> | undefined;

	/** Takes over what git ignores from `earlier`, which has stopped. */
	static async start(
		sandboxes: Sandboxes,
		settings: Pick<Confined, "network" | "hide">,
		earlier: OverlayWorkspace | undefined,
	): Promise<OverlayWorkspace> {
		await sandboxes.getReady(settings.hide);
		const workspace = new OverlayWorkspace(sandboxes);
		try {
			await workspace.open(settings, earlier);
			return workspace;
		} catch (error) {
			await workspace.discard();
			throw error;
		}
	}

	private constructor(sandboxes: Sandboxes) {
		this.sandboxes = sandboxes;
		this.folder = sandboxes.store.newFolder();
		this.pnpmStore = recordedStore(sandboxes.ground.layout.project);
	}

	async contain({ network, hide }: Confined): Promise<Containment> {
		const { holder, programs, layout } = this.sandboxes.ground;
		const pid = this.runningPid();
		await this.hideMore(hide, pid);
		if (network !== "none") await this.loopback?.use(network);
		const mark = new Mark();
		// Joining a user namespace gives every capability in it, and root would keep them.
		const powerless = [
			"--no-new-privs",
			...(process.getuid?.() === 0 ? ["--securebits", "+noroot,+noroot_locked"] : []),
		];
		return {
			// An ordinary user may join the sandbox's namespaces only from the holder's, which is above their owner.
			argv: [
				...holder.enter(),
				programs.nsenter,
				"--target",
				String(pid),
				...["--user", "--mount", "--pid", "--net", "--ipc", "--uts"],
				"--preserve-credentials",
				programs.setpriv,
				...powerless,
			],
			variables: {
				...(network !== "none" && this.loopback && network.variables(this.loopback.proxyPort)),
				// Seeing the home folder on another mount than the project, pnpm 12 would move its store.
				...(this.pnpmStore && { pnpm_config_store_dir: this.pnpmStore }),
			},
			setUp: mark.script,
			spareFolder: layout.project,
			outlivesTask: true,
			report: () => ({ obstacles: this.sandboxes.store.obstacles(), ownPorts: () => listeningPorts(pid) }),
			close: async ({ isComplete }) => {
				if (!isComplete) await mark.endAll();
				this.record();
			},
		};
	}

	async changes(): Promise<Changes> {
		if (!this.log) throw new Error("the workspace has been discarded or started again");
		this.record();
		return this.log.changes();
	}

	stop(): Promise<void> {
		this.stopping ??= this.end();
		return this.stopping;
	}

	async discard(): Promise<void> {
		this.log = undefined;
		await this.stop();
		await this.sandboxes.store.remove(this.folder).catch(() => {});
	}

	private async open(
		{ network, hide }: Pick<Confined, "network" | "hide">,
		earlier: OverlayWorkspace | undefined,
	): Promise<void> {
		const { sandboxes, folder } = this;
		const { holder, layout } = sandboxes.ground;
		if (network !== "none") this.loopback = await sandboxes.loopbacks.take(network);
		const overlays = sandboxes.projectOverlays(folder);
		this.upper = holder.outside(`${overlays[0]?.folder}/upper`);
		if (earlier?.log) carryOver(earlier.upper, this.upper, layout.project, earlier.log.since);
		await earlier?.discard();
		const extra = ["--ro-bind", MASKS, OWN_MASKS, "--as-pid-1"];
		const { argv, view } = sandboxes.isolated({ folder, overlays, loopback: this.loopback, hide, extra });
		this.view = view;
		this.sandbox = await IdleSandbox.start(argv, sandboxes.ground);
		for (const path of hide.paths) this.hidden.add(path);
		this.merged = openSync(`/proc/${this.runningPid()}/root${layout.project}`, O_PATH);
		this.log = new ChangeLog({
			project: layout.project,
			upper: this.upper,
			hidden: this.hidden,
			since: holder.fileTime(),
		});
	}

	private runningPid(): number {
		const pid = this.sandbox?.pid;
		if (this.stopping || !pid) throw new Error("the workspace has stopped");
		return pid;
	}

	/** Goes by the masks that are there: the kernel takes one away when the host replaces its file by a rename. */
	private async hideMore({ paths }: Hidden, pid: number): Promise<void> {
		const { holder, programs } = this.sandboxes.ground;
		for (const path of paths) this.hidden.add(path);
		if (this.hidden.size === 0) return;
		const masked = maskedPaths(pid);
		for (const path of this.view.namesOf([...this.hidden])) {
			if (masked.some((mask) => isInside(path, mask))) continue;
			const stats = plainStats(`/proc/${pid}/root/.`, path);
			if (!stats) continue;
			const mask = `${OWN_MASKS}/${stats.isDirectory() ? "folder" : "file"}`;
			await holder.run(
				quote([programs.mount, "-n", "-c", "-i", "--namespace", `/proc/${pid}/ns/mnt`, "--bind", mask, path]),
			);
		}
	}

	private record(): void {
		if (this.merged !== undefined) this.log?.record(`/proc/self/fd/${this.merged}`);
	}

	private async end(): Promise<void> {
		const isEmpty = (await this.sandbox?.end()) ?? true;
		attempt(() => this.record());
		if (this.merged !== undefined) closeSync(this.merged);
		this.merged = undefined;
		if (this.loopback) this.sandboxes.loopbacks.giveBack(this.loopback, isEmpty);
	}
}
