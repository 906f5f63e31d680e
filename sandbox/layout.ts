import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";

/** What the sandbox shows of the host. Everything not named here is read-only. */
export interface Layout {
	/** The working folder, or the top of its git work tree. */
	readonly project: string;
	/** Folders that start empty. */
	readonly hidden: readonly string[];
	/** `$TMPDIR`, which may lie inside a hidden folder. */
	readonly temp: string;
	/** Folders that can take a throw-away overlay. None lies inside another. */
	readonly overlaid: readonly string[];
	/** Folders inside hidden ones that must stay readable, as source and place. */
	readonly restored: readonly (readonly [source: string, place: string])[];
}

export function isInside(path: string, folder: string): boolean {
	return path === folder || path.startsWith(folder.endsWith("/") ? folder : `${folder}/`);
}

export function real(path: string): string | undefined {
	try {
		return realpathSync.native(path);
	} catch {
		return undefined;
	}
}

export function pathFolders(): string[] {
	return (process.env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
}

/** `programs` are folders besides those on PATH that hold programs which commands need. */
export function planLayout(cwd: string, programs: readonly string[]): Layout {
	const start = real(cwd) ?? cwd;
	const { top: project, gitFolders } = findRepository(start) ?? { top: start, gitFolders: [] };
	const home = real(homedir());
	const hidden = outermost(["/run", "/tmp", "/var/tmp", tmpdir()].flatMap((folder) => real(folder) ?? [])).filter(
		(folder) => folder !== "/",
	);

	const mounts = mountPoints();
	// The kernel refuses an overlay on a folder with a mount point below it.
	const canOverlay = (folder: string): boolean => !mounts.some((mount) => mount !== folder && isInside(mount, folder));
	const wanted = [project, ...gitFolders, ...(home ? [home, real(join(home, ".cache")) ?? home] : [])];
	const overlaid = outermost(wanted.filter(canOverlay));

	const isHidden = (path: string): boolean => hidden.some((folder) => path !== folder && isInside(path, folder));
	const installations = [...pathFolders(), ...programs]
		.flatMap((folder) => [resolve(folder), real(folder) ?? folder])
		.map((folder) => {
			// A program in `bin` or `node_modules/.bin` needs the files beside that folder.
			return /^\.?s?bin$/.test(basename(folder)) && isHidden(dirname(folder)) ? dirname(folder) : folder;
		});
	const restored = outermost([...wanted, ...installations].filter((folder) => isHidden(folder) && existsSync(folder)))
		.filter((place) => !overlaid.some((folder) => isInside(place, folder)))
		.map((place) => [real(place) ?? place, place] as const);
	return { project, hidden, temp: real(tmpdir()) ?? "/tmp", overlaid, restored };
}

/** A read-only mount does not stop a connection to a socket. These are the host's that a command could still reach. */
export function reachableSockets({ hidden, overlaid, restored }: Layout, hasOverlays: boolean): string[] {
	const listed = readFileSync("/proc/net/unix", "utf8").matchAll(/^(?:\S+ +){7}(\/.*)$/gm);
	const shown = hasOverlays ? restored : [...restored, ...overlaid.map((folder) => [folder, folder] as const)];
	const places = new Set<string>();
	for (const name of new Set(Array.from(listed, (match) => match[1] as string))) {
		const path = real(name);
		if (!path || !lstatSync(path, { throwIfNoEntry: false })?.isSocket()) continue;
		const isCovered = ["/dev", ...hidden, ...overlaid].some((folder) => isInside(path, folder));
		if (!isCovered) places.add(path);
		for (const [source, place] of shown) if (isInside(path, source)) places.add(place + path.slice(source.length));
	}
	return [...places];
}

function outermost(folders: readonly string[]): string[] {
	const distinct = [...new Set(folders)];
	return distinct.filter((folder) => !distinct.some((other) => other !== folder && isInside(folder, other)));
}

function mountPoints(): string[] {
	return readFileSync("/proc/self/mountinfo", "utf8")
		.split("\n")
		.flatMap((line) => line.split(" ")[4] ?? [])
		.map((path) =>
			path.replace(/\\([0-7]{3})/g, (_escape, octal: string) => String.fromCharCode(Number.parseInt(octal, 8))),
		);
}

/** Found without running git, which would obey the repository's config. A worktree keeps its git folders elsewhere. */
function findRepository(start: string): { top: string; gitFolders: string[] } | undefined {
	for (let top = start; top !== dirname(top); top = dirname(top)) {
		const marker = join(top, ".git");
		if (!existsSync(marker)) continue;
		const gitFolder = follow(marker, top, "gitdir:");
		const common = gitFolder && follow(join(gitFolder, "commondir"), gitFolder, "");
		return { top, gitFolders: [gitFolder ?? [], common ?? []].flat() };
	}
	return undefined;
}

/** The git folder that a one-line file points to. */
function follow(file: string, base: string, label: string): string | undefined {
	const stats = statSync(file, { throwIfNoEntry: false });
	if (!stats?.isFile() || stats.size > 4096) return undefined;
	const folder = real(resolve(base, readFileSync(file, "utf8").replace(label, "").trim()));
	return folder && existsSync(join(folder, "HEAD")) ? folder : undefined;
}
