import type { Workspace } from "../../sandbox/backend.ts";
import type { SettingsStore } from "../settings/store.ts";

const MAX_KEPT = 8;
/** The rest of the size limit is left to running commands. */
const SHARE_OF_LIMIT = 0.5;

interface Stopped {
	readonly workspace: Workspace;
	/** 0 until it has been measured. */
	bytes: number;
}

/** Stopped workspaces still hold what git ignores, such as installed packages, for their next start. The oldest go first. */
export class StoppedWorkspaces {
	private readonly settings: Pick<SettingsStore, "current">;
	private readonly onError: (error: unknown) => void;
	private readonly kept = new Map<string, Stopped>();
	/** The names of those that went for want of room. */
	private readonly dropped = new Set<string>();
	private discarding: Promise<unknown> = Promise.resolve();

	constructor(settings: Pick<SettingsStore, "current">, onError: (error: unknown) => void) {
		this.settings = settings;
		this.onError = onError;
	}

	get isEmpty(): boolean {
		return this.kept.size === 0;
	}

	get(name: string): Workspace | undefined {
		return this.kept.get(name)?.workspace;
	}

	/** Nothing waits for it to be measured, which takes a while in a large project. */
	add(name: string, workspace: Workspace): void {
		const stopped = { workspace, bytes: 0 };
		this.kept.set(name, stopped);
		this.trim();
		workspace.bytes().then((bytes) => {
			stopped.bytes = bytes;
			this.trim();
		}, this.onError);
	}

	/** For a name that is about to start again. Returns true if its files went for want of room. */
	async release(name: string): Promise<boolean> {
		this.kept.delete(name);
		await this.discarding;
		return this.dropped.delete(name);
	}

	/** Frees the files of one, or of all. */
	async discard(name?: string): Promise<void> {
		for (const [other, { workspace }] of this.kept) {
			if (name !== undefined && other !== name) continue;
			this.kept.delete(other);
			this.discarding = Promise.all([this.discarding, workspace.discard().catch(this.onError)]);
		}
		await this.discarding;
	}

	/** The newest stays, whatever its size, until a command needs the room. */
	private trim(): void {
		const limit = this.settings.current.sizeLimitMiB * 2 ** 20 * SHARE_OF_LIMIT;
		const total = (): number => [...this.kept.values()].reduce((sum, { bytes }) => sum + bytes, 0);
		for (const name of this.kept.keys()) {
			if (this.kept.size === 1 || (this.kept.size <= MAX_KEPT && total() <= limit)) return;
			this.dropped.add(name);
			void this.discard(name);
		}
	}
}
