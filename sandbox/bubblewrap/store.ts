import { chmodSync, mkdirSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { isInside } from "../../lib/paths.ts";
import type { Obstacle } from "../backend.ts";
import { quote } from "../process/shell-text.ts";
import { type NamespaceHolder, SCRATCH } from "./holder.ts";
import { mountTable } from "./layout.ts";
import type { Programs } from "./programs.ts";
import type { BubblewrapContext } from "./session.ts";
import { removeSmallFolder } from "./tree.ts";
import type { Mask, Mount } from "./view.ts";

/** An overlay on one of the host's folders. `folder` is in the store, and holds its `upper` and `work` folders. */
export interface Overlay {
	readonly lower: string;
	/** A layer in the store, which lies on the lower folder and is never written. */
	readonly middle?: string;
	readonly folder: string;
}

const STORE = `${SCRATCH}/store`;
/** Holds a `file` and a `folder` that nobody may open. */
export const MASKS = `${SCRATCH}/masks`;

/** An empty file costs memory too, so each counts as this much towards a limit of its own. */
const BYTES_PER_INODE = 4096;
/** What a command needs in order to start, and to delete what has filled the store. */
const HEADROOM = { bytes: 256 * 1024, inodes: 128 };
const LAST_INODES = 4;

export const mask: Mask = (path, isFolder) => ["--ro-bind", `${MASKS}/${isFolder ? "folder" : "file"}`, path];

/** Where the masks are in a running sandbox. */
export function maskedPaths(pid: number): string[] {
	return mountTable(pid).flatMap(({ path, source }) => (isInside(SCRATCH + source, MASKS) ? path : []));
}

/** The one tmpfs, in the holder's namespace, that takes all that the commands of a session write. */
export class Store {
	private readonly holder: NamespaceHolder;
	private readonly programs: Programs;
	private readonly limit: typeof HEADROOM;
	private isStretched = false;

	constructor({ holder, programs, options }: BubblewrapContext) {
		this.holder = holder;
		this.programs = programs;
		const bytes = Math.max(Math.floor(options.maxBytes), 2 * HEADROOM.bytes);
		this.limit = { bytes, inodes: Math.ceil(bytes / BYTES_PER_INODE) + 2 * HEADROOM.inodes };
	}

	async mount(): Promise<void> {
		for (const folder of [STORE, MASKS]) mkdirSync(this.holder.outside(folder));
		mkdirSync(this.holder.outside(`${MASKS}/folder`), 0);
		writeFileSync(this.holder.outside(`${MASKS}/file`), "", { mode: 0 });
		await this.setSize("nosuid,nodev", this.limit);
	}

	newFolder(): string {
		const folder = this.holder.newName(STORE);
		mkdirSync(this.holder.outside(folder));
		return folder;
	}

	/** Two mounts that share an upper folder lose writes, so each gets a new one. */
	newOverlay(lower: string, parent: string): Overlay {
		const folder = this.holder.newName(parent);
		const outside = this.holder.outside(folder);
		for (const name of ["", "upper", "work"]) mkdirSync(`${outside}/${name}`);
		// The top of an overlay shows the mode of its upper folder.
		chmodSync(`${outside}/upper`, statSync(lower).mode);
		return { lower, folder };
	}

	/** Where this process finds an overlay's upper folder. */
	upperOf({ folder }: Overlay): string {
		return this.holder.outside(`${folder}/upper`);
	}

	/** An empty, writable folder at `path`. */
	newBlank(path: string, parent: string): Mount {
		const folder = this.holder.newName(parent);
		mkdirSync(this.holder.outside(folder));
		return { path, args: ["--bind", folder, path], isBlank: true };
	}

	async remove(folder: string): Promise<void> {
		try {
			removeSmallFolder(this.holder.outside(folder));
		} catch {
			await this.holder.run(quote([this.programs.rm, "-rf", folder]));
		}
	}

	obstacles(): Obstacle[] {
		const { bavail, ffree } = statfsSync(this.holder.outside(STORE));
		return bavail === 0 || ffree < LAST_INODES ? [{ kind: "size-limit" }] : [];
	}

	/** Stretches the limit a little while the store is full, and takes that back once there is room. */
	async makeRoom(): Promise<void> {
		const { blocks, bavail, bsize, files, ffree } = statfsSync(this.holder.outside(STORE));
		const bytes = Math.max(this.limit.bytes, (blocks - bavail) * bsize + HEADROOM.bytes);
		const inodes = Math.max(this.limit.inodes, files - ffree + HEADROOM.inodes);
		const mustStretch = bytes > this.limit.bytes || inodes > this.limit.inodes;
		if (!mustStretch && !this.isStretched) return;
		this.isStretched = mustStretch;
		// It fails if a running command has just written more than the new size, and the next command tries again.
		await this.setSize("remount,nosuid,nodev", { bytes, inodes }).catch(() => {
			this.isStretched = true;
		});
	}

	private async setSize(options: string, { bytes, inodes }: typeof HEADROOM): Promise<void> {
		await this.holder.run(
			quote([
				this.programs.mount,
				"-n",
				"-t",
				"tmpfs",
				"-o",
				`${options},size=${bytes},nr_inodes=${inodes}`,
				"tmpfs",
				STORE,
			]),
		);
	}
}

/** A shell command that mounts an overlay on the folder `merged` beside its upper one. */
export function mountCommand({ mount }: Programs, { lower, middle, folder }: Overlay): string {
	// A `,` or `:` in the lower folder's name would break the option list, so it is passed as a descriptor.
	const layers = `${middle ? `${middle}:` : ""}/proc/self/fd/3`;
	const options = `nosuid,nodev,userxattr,lowerdir=${layers},upperdir=${folder}/upper,workdir=${folder}/work`;
	return `${quote([mount, "-n", "-t", "overlay", "-o", options, "overlay", `${folder}/merged`])} 3<${quote([lower])}`;
}
