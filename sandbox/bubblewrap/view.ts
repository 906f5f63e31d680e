import { lstatSync, readFileSync, type Stats } from "node:fs";
import { dirname, join, relative } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import { isInside, outermost, real } from "../../lib/paths.ts";

/** One of the mounts that a sandbox's files are made of. */
export interface Mount {
	readonly path: string;
	/** Bubblewrap's options for it. */
	readonly args: readonly string[];
	/** The host's folder that it shows directly, with sockets that work. No overlay does that. */
	readonly shows?: string;
	/** The mount starts with none of the host's files. */
	readonly isBlank?: boolean;
	/** Where this process finds its files, if commands may have changed them: as they are seen, or only those written. */
	readonly merged?: string;
	readonly upper?: string;
}

/** Bubblewrap's options that make opening a path fail with "Permission denied". */
export type Mask = (path: string, isFolder: boolean) => string[];

export function hostMount(path: string, option = "--ro-bind-try"): Mount {
	const source = real(path) ?? path;
	return { path, args: [option, source, path], shows: source };
}

/** The files that a sandbox sees: a stack of mounts on the host's root. */
export class View {
	private readonly mounts: Mount[];

	constructor(mounts: readonly Mount[]) {
		this.mounts = [...mounts];
		this.sort();
	}

	get args(): string[] {
		return this.mounts.flatMap((mount) => mount.args);
	}

	/** Brings these paths of the host back, read-only, where a blank mount covers them. */
	restore(paths: readonly string[]): this {
		for (const path of paths) {
			const top = this.topAt(path);
			if (top?.isBlank && top.path !== path && this.canMountOn(path)) this.add(hostMount(path));
		}
		return this;
	}

	/** Shows these files of the host as they are now, whatever commands have done to them. */
	private pin(paths: readonly string[]): this {
		for (const path of paths) if (!this.topAt(path)?.shows && this.canMountOn(path)) this.add(hostMount(path));
		return this;
	}

	/** Each mount costs time, so files that have a folder below an overlay's top are pinned with that folder. */
	pinFiles(files: readonly string[]): this {
		const isNested = (folder: string): boolean =>
			this.topAt(folder)?.merged !== undefined && this.mounts.every((mount) => !isInside(mount.path, folder));
		return this.pin([...new Set(files.map((file) => (isNested(dirname(file)) ? dirname(file) : file)))]);
	}

	/** Makes the host's sockets in these folders work again, where an overlay has cut them off. */
	openSockets(folders: readonly string[]): this {
		return this.pin(hostSockets().filter((socket) => folders.some((folder) => isInside(socket, folder))));
	}

	/** A read-only mount does not stop a connection to a socket. */
	closeSockets(): this {
		const sockets = hostSockets();
		for (const mount of [...this.mounts]) {
			for (const socket of sockets) {
				if (!mount.shows || !isInside(socket, mount.shows)) continue;
				const path = join(mount.path, relative(mount.shows, socket));
				if (this.topAt(path) === mount) this.add({ path, args: ["--ro-bind", "/dev/null", path] });
			}
		}
		return this;
	}

	/** Bubblewrap's options for hiding these paths. They go after all other mounts. */
	hide(paths: readonly string[], mask: Mask): string[] {
		return this.namesOf(paths).flatMap((path) => {
			const stats = this.find(path);
			return stats ? mask(path, stats.isDirectory()) : [];
		});
	}

	/** Where masks must go to hide these paths. A folder that was restored by way of a link has a second name. */
	namesOf(paths: readonly string[]): string[] {
		const aliases = this.mounts.flatMap(({ path: place, shows }) =>
			shows && shows !== place
				? paths.flatMap((path) =>
						isInside(path, shows) ? join(place, relative(shows, path)) : isInside(shows, path) ? place : [],
					)
				: [],
		);
		return outermost([...paths, ...aliases]);
	}

	private add(mount: Mount): void {
		this.mounts.push(mount);
		this.sort();
	}

	private sort(): void {
		this.mounts.sort((a, b) => a.path.length - b.path.length);
	}

	private topAt(path: string): Mount | undefined {
		return this.mounts.findLast((mount) => isInside(path, mount.path));
	}

	private canMountOn(path: string): boolean {
		// Another user's folder may be closed to an overlay. Nothing is shown there, which loosens no guard.
		const [seen, host] = [attempt(() => this.find(path)), plainStats(real(path) ?? path, "")];
		return seen !== undefined && host !== undefined && seen.isDirectory() === host.isDirectory();
	}

	/** What stands at a path, unless a command has removed it or put a link in the way, which bubblewrap would follow. */
	private find(path: string): Stats | undefined {
		const mount = this.topAt(path);
		const below = relative(mount?.path ?? "/", path);
		if (mount?.merged) return plainStats(mount.merged, below);
		if (mount?.upper && isReplaced(mount.upper, below)) return undefined;
		return (mount?.upper && plainStats(mount.upper, below)) || plainStats(real(path) ?? path, "");
	}
}

/** Follows no link below `root`. Throws where it may not look, since a command could open that way again. */
export function plainStats(root: string, below: string): Stats | undefined {
	let path = root;
	let stats = lstatSync(path, { throwIfNoEntry: false });
	for (const name of below.split("/").filter(Boolean)) {
		if (!stats?.isDirectory()) return undefined;
		path = `${path}/${name}`;
		stats = lstatSync(path, { throwIfNoEntry: false });
	}
	return stats?.isSymbolicLink() ? undefined : stats;
}

function isReplaced(upper: string, below: string): boolean {
	let path = upper;
	for (const name of below.split("/")) {
		path = `${path}/${name}`;
		const stats = lstatSync(path, { throwIfNoEntry: false });
		if (!stats?.isDirectory()) return stats !== undefined && !(stats.isFile() && path === `${upper}/${below}`);
	}
	return false;
}

function hostSockets(): string[] {
	const listed = readFileSync("/proc/net/unix", "utf8").matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
	const paths = [...new Set(Array.from(listed, (match) => match[1] as string))].flatMap((name) => real(name) ?? []);
	return paths.filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSocket());
}
