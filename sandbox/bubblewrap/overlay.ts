import { lazy, load } from "../../lib/lazy.ts";
import { isInside } from "../../lib/paths.ts";
import type { Abilities, Contained, FreshWorkspace, GuardedRead, Spec, Workspace } from "../backend.ts";
import { listLost } from "../changes/lost.ts";
import { Mark } from "../process/mark.ts";
import { quote } from "../process/shell-text.ts";
import { TEST_GATEWAY } from "../self-test/index.ts";
import type { WorkSandbox } from "./launch.ts";
import { isBelow, mountPoints } from "./layout.ts";
import type { Loopback } from "./loopback.ts";
import { SHARED_MEMORY } from "./options.ts";
import type { Route } from "./routes.ts";
import { Sandboxes } from "./sandboxes.ts";
import { type BubblewrapContext, BubblewrapSession } from "./session.ts";
import { UpperFolder } from "./upper-folder.ts";
import type { OverlayWorkspace } from "./workspace.ts";

const workspaceClass = lazy(async () => (await load(() => import("./workspace.ts"))).OverlayWorkspace);

/** In a container, each device may be a mount of its own. */
const DEVICES = /^\/dev(?:\/(?:null|zero|full|u?random|tty))?$/;

export class OverlaySession extends BubblewrapSession {
	readonly abilities: Abilities;
	private readonly sandboxes: Sandboxes;
	private readonly workspaces = new Map<string, Promise<OverlayWorkspace | undefined>>();
	private readonly knownMounts = new Set(mountPoints());

	constructor(context: BubblewrapContext, route: Route) {
		super(context);
		this.sandboxes = new Sandboxes(context, route);
		this.abilities = {
			summary: route.summary,
			isWritable: true,
			localPorts: "private",
			tempFolders: context.layout.temps,
			privateFolders: ["/proc"],
		};
	}

	override async setUp(): Promise<void> {
		this.sandboxes.loopbacks.prepare(TEST_GATEWAY);
		await this.protectDevices();
		await this.sandboxes.store.mount();
		await this.sandboxes.layers.mount(this.sandboxes.store);
	}

	hasPrivateTemp(): boolean {
		return this.sandboxes.layers.hasTempFiles();
	}

	workspace(name: string, settings: Pick<Contained, "network" | "hide">): Promise<Workspace> {
		const earlier = this.workspaces.get(name);
		const started = (async () => {
			const last = await earlier;
			await last?.stop();
			this.checkMounts();
			return (await workspaceClass.get()).start(this.sandboxes, settings, { earlier: last });
		})();
		this.workspaces.set(
			name,
			started.catch(() => earlier),
		);
		return started;
	}

	async freshWorkspace(settings: Pick<Contained, "network" | "hide">, from?: Workspace): Promise<FreshWorkspace> {
		this.checkMounts();
		const Workspace = await workspaceClass.get();
		const packagesOf = from instanceof Workspace ? from : undefined;
		return Workspace.start(this.sandboxes, settings, { packagesOf });
	}

	refresh(): Promise<void> {
		return this.sandboxes.layers.refresh("all");
	}

	override async close(): Promise<void> {
		await Promise.allSettled([...this.workspaces.values()].map(async (workspace) => (await workspace)?.stop()));
		await super.close();
		this.sandboxes.loopbacks.close();
	}

	protected async sandboxFor(spec: Spec): Promise<WorkSandbox> {
		await this.sandboxes.getReady(spec.hide);
		if (typeof spec.writes === "object") {
			if (!(spec.writes instanceof (await workspaceClass.get())))
				throw new Error("the workspace belongs to another sandbox");
			return spec.writes.sandboxFor(spec);
		}
		this.checkMounts();
		return spec.network === "host" ? this.guard(spec) : this.contain(spec);
	}

	private async contain({ network, hide }: Contained): Promise<WorkSandbox> {
		const { store, loopbacks } = this.sandboxes;
		const folder = store.newFolder();
		let loopback: Loopback | undefined;
		const close = ({ isEmpty }: { isEmpty: boolean }): Promise<void> => {
			if (loopback) loopbacks.giveBack(loopback, isEmpty);
			return store.remove(folder);
		};
		try {
			if (network !== "none") loopback = await loopbacks.take(network);
			const overlays = this.sandboxes.projectOverlays(folder);
			const touched = overlays.map((overlay) => new UpperFolder({ top: overlay.lower, upper: store.upperOf(overlay) }));
			return {
				argv: this.sandboxes.contained({ folder, overlays, loopback, hide }).argv,
				variables: loopback?.gateway.variables(loopback.proxyPort),
				report: () => ({ obstacles: store.obstacles(), lost: listLost(touched, this.context.layout.cwd) }),
				close,
			};
		} catch (error) {
			await close({ isEmpty: true }).catch(() => {});
			throw error;
		}
	}

	private guard(spec: GuardedRead): WorkSandbox {
		const { store } = this.sandboxes;
		const folder = store.newFolder();
		const mark = new Mark();
		return {
			argv: this.sandboxes.guarded(spec, folder),
			variables: spec.writes === "refused" && !spec.seesTemp ? { TMPDIR: SHARED_MEMORY } : undefined,
			mark,
			report: () => ({ obstacles: store.obstacles() }),
			close: () => mark.endAll().then(() => store.remove(folder)),
		};
	}

	/**
	 * Bubblewrap mounts the host's own device nodes, whose mode root could change. On a read-only mount they still work.
	 * `bind` keeps the change to the holder's mount.
	 */
	private async protectDevices(): Promise<void> {
		if (process.getuid?.() !== 0) return;
		const { holder, programs } = this.context;
		const mounts = mountPoints(holder.pid).filter((mount) => DEVICES.test(mount));
		const remounts = [...new Set(mounts)].map((mount) => quote([programs.mount, "-n", "-o", "remount,bind,ro", mount]));
		// Where it is refused, the read-only backend would do no better.
		await holder.run([...remounts, ":"].join("; "));
	}

	/** A command would find an empty folder in the place of a mount that came after the overlays, or missed the holder. */
	private checkMounts(): void {
		const { layout, holder } = this.context;
		const added = mountPoints().filter((mount) => !this.knownMounts.has(mount));
		if (added.length === 0) return;
		const overlaid = [...(layout.home ? [layout.home] : []), ...layout.projectFolders];
		const arrived = mountPoints(holder.pid);
		const isCovered = (mount: string): boolean =>
			[...layout.temps, ...layout.runtime].some((folder) => isInside(mount, folder));
		const missed = added.find(
			(mount) => overlaid.some((folder) => isBelow(mount, folder)) || !(arrived.includes(mount) || isCovered(mount)),
		);
		if (missed) throw new Error(`${missed} was mounted after the sandbox was set up`);
		for (const mount of added) this.knownMounts.add(mount);
	}
}
