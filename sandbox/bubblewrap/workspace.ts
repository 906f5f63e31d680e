import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import { isInside } from "../../lib/paths.ts";
import type { Changes, Contained, FreshWorkspace, Hidden, Workspace } from "../backend.ts";
import type { Baseline } from "../changes/baseline.ts";
import { Collector } from "../changes/collector.ts";
import { packagesInHome, packagesInProject } from "../changes/packages.ts";
import { listeningPorts } from "../network/socket-table.ts";
import { diskUsage } from "../process/disk-usage.ts";
import { Mark } from "../process/mark.ts";
import { quote } from "../process/shell-text.ts";
import { recordedStore } from "../project/pnpm.ts";
import { carryOver } from "./carry-over.ts";
import { IdleSandbox } from "./idle.ts";
import type { WorkSandbox } from "./launch.ts";
import type { Loopback } from "./loopback.ts";
import { OwnHome } from "./own-home.ts";
import { withFolders } from "./packages.ts";
import { PublishedPorts } from "./published.ts";
import type { Sandboxes } from "./sandboxes.ts";
import { MASKS, maskedPaths, type Overlay } from "./store.ts";
import { O_PATH } from "./tree.ts";
import { UpperFolder } from "./upper-folder.ts";
import { plainStats, View } from "./view.ts";

/** Where a workspace has the masks, for paths that come to be hidden while it runs. */
const OWN_MASKS = "/dev/.masks";

/** What a workspace has written, until it is discarded. */
interface Files {
	readonly collector: Collector;
	readonly since: number;
	readonly project: Written;
	readonly home: Written | undefined;
}

interface Written {
	readonly overlay: Overlay;
	readonly touched: UpperFolder;
}

/** A workspace takes over all that git ignores from an earlier one that has stopped, or is fresh and borrows packages. */
type Origin =
	{ readonly earlier: OverlayWorkspace | undefined } | { readonly packagesOf: OverlayWorkspace | undefined };

/** One long-lived sandbox. Its commands join its namespaces, so they share its files, processes and loopback. */
export class OverlayWorkspace implements Workspace, FreshWorkspace {
	readonly packages: string[] = [];
	private readonly sandboxes: Sandboxes;
	private readonly folder: string;
	private readonly hidden = new Set<string>();
	private readonly pnpmStore: string | undefined;
	private view = new View([]);
	private loopback: Loopback | undefined;
	private sandbox: IdleSandbox | undefined;
	private published: PublishedPorts | undefined;
	/** Keeps the project's overlay mounted, so that it can be looked at once more after the last process has gone. */
	private merged: number | undefined;
	private files: Files | undefined;
	private stopping: Promise<void> | undefined;

	static async start(
		sandboxes: Sandboxes,
		settings: Pick<Contained, "network" | "hide">,
		origin: Origin,
	): Promise<OverlayWorkspace> {
		await sandboxes.getReady(settings.hide);
		const workspace = new OverlayWorkspace(sandboxes);
		try {
			await workspace.open(settings, origin);
			return workspace;
		} catch (error) {
			await workspace.discard();
			throw error;
		}
	}

	private constructor(sandboxes: Sandboxes) {
		this.sandboxes = sandboxes;
		this.folder = sandboxes.store.newFolder();
		this.pnpmStore = recordedStore(sandboxes.context.layout.project);
	}

	async sandboxFor({ network, hide }: Contained): Promise<WorkSandbox> {
		const { holder, programs, layout } = this.sandboxes.context;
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
			mark,
			spareFolder: layout.project,
			report: () => ({ obstacles: this.sandboxes.store.obstacles(), ownPorts: () => listeningPorts(pid) }),
			close: async ({ wasInterrupted }) => {
				if (wasInterrupted) await mark.endAll();
				this.record();
			},
		};
	}

	async changes(baseline?: Baseline): Promise<Changes> {
		if (!this.files) throw new Error("the workspace has been discarded or started again");
		const { collector, project, home } = this.files;
		return collector.collect(
			project.touched,
			{ home: home?.touched, temps: this.sandboxes.layers.touchedTemps() },
			baseline,
		);
	}

	include(path: string): void {
		this.files?.collector.selection.include(path);
	}

	ports(): number[] {
		const pid = this.stopping ? undefined : this.sandbox?.pid;
		return pid ? [...listeningPorts(pid)].filter((port) => !this.loopback?.holds(port)) : [];
	}

	async publish(): Promise<Map<number, string>> {
		this.published ??= new PublishedPorts(this.sandboxes.context.holder, this.runningPid());
		const taken = await this.published.set(this.ports());
		return new Map(taken.map((port) => [port, "that is taken on your machine"]));
	}

	stop(): Promise<void> {
		this.stopping ??= this.end();
		return this.stopping;
	}

	async bytes(): Promise<number> {
		const { holder, programs } = this.sandboxes.context;
		return diskUsage(programs.du, [holder.outside(this.folder)]);
	}

	async discard(): Promise<void> {
		this.files = undefined;
		await this.stop();
		await this.sandboxes.store.remove(this.folder).catch(() => {});
	}

	private async open({ network, hide }: Pick<Contained, "network" | "hide">, origin: Origin): Promise<void> {
		const { sandboxes, folder } = this;
		const { holder, layout } = sandboxes.context;
		if (network !== "none") this.loopback = await sandboxes.loopbacks.take(network);
		const { store, layers } = sandboxes;
		const home =
			layout.home && layers.home
				? new OwnHome(store.newOverlay(layout.home, folder), layers.home, sandboxes.context, hide.paths)
				: undefined;
		const [overlay, ...gitFolders] = sandboxes.projectOverlays(folder) as [Overlay, ...Overlay[]];
		const upper = store.upperOf(overlay);
		const lender = "packagesOf" in origin ? origin.packagesOf?.files : undefined;
		const overlays = [
			await this.borrow(overlay, lender?.project, packagesInProject),
			...gitFolders,
			...(home ? [await this.borrow(home.overlay, lender?.home, packagesInHome)] : []),
		];
		if ("earlier" in origin) {
			const last = origin.earlier?.files;
			if (last)
				carryOver(store.upperOf(last.project.overlay), upper, layout.project, last.since, last.collector.selection);
			await origin.earlier?.discard();
		}
		const extra = ["--ro-bind", MASKS, OWN_MASKS, "--as-pid-1"];
		const { argv, view } = sandboxes.contained({
			folder,
			overlays,
			homeCaches: home?.caches,
			loopback: this.loopback,
			hide,
			extra,
		});
		this.view = view;
		this.sandbox = await IdleSandbox.start(argv, sandboxes.context);
		home?.verify(this.runningPid());
		for (const path of hide.paths) this.hidden.add(path);
		if (!("earlier" in origin)) return;
		// A check of this workspace will need a loopback of its own.
		if (network !== "none") sandboxes.loopbacks.prepare(network);
		this.merged = openSync(`/proc/${this.runningPid()}/root${layout.project}`, O_PATH);
		const [since, { hidden }] = [holder.fileTime(), this];
		const project = new UpperFolder({ top: layout.project, upper, hidden, since });
		project.merged = `/proc/self/fd/${this.merged}`;
		this.files = {
			collector: new Collector(layout.project),
			since,
			project: { overlay, touched: project },
			home: home && {
				overlay: home.overlay,
				touched: new UpperFolder({ top: home.overlay.lower, upper: store.upperOf(home.overlay), hidden }),
			},
		};
	}

	private async borrow(overlay: Overlay, from: Written | undefined, find: typeof packagesInHome): Promise<Overlay> {
		if (!from) return overlay;
		const names = find(from.touched);
		this.packages.push(...names.map((name) => join(overlay.lower, name)));
		return withFolders(overlay, from.overlay, names, this.sandboxes);
	}

	private runningPid(): number {
		const pid = this.sandbox?.pid;
		if (this.stopping || !pid) throw new Error("the workspace has stopped");
		return pid;
	}

	/** Goes by the masks that are there: the kernel takes one away when the host replaces its file by a rename. */
	private async hideMore({ paths }: Hidden, pid: number): Promise<void> {
		const { holder, programs } = this.sandboxes.context;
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
		if (this.merged !== undefined) this.files?.collector.note(this.files.project.touched);
	}

	private async end(): Promise<void> {
		const [isEmpty = true] = await Promise.all([this.sandbox?.end(), this.published?.close()]);
		attempt(() => this.record());
		if (this.files) this.files.project.touched.merged = undefined;
		if (this.merged !== undefined) closeSync(this.merged);
		this.merged = undefined;
		if (this.loopback) this.sandboxes.loopbacks.giveBack(this.loopback, isEmpty);
	}
}
