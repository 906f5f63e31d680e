import { createHash } from "node:crypto";
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { attempt } from "../../lib/attempt.ts";
import type { Content } from "../../lib/change.ts";
import { entriesIn } from "../../lib/read.ts";
import { type Blob, blobOf, Git } from "../project/git.ts";
import type { ProjectRoot } from "../project/root.ts";
import { ignoredIn } from "./ignored.ts";

const MAX_FILES = 5000;
const MAX_BYTES = 32 * 1024 * 1024;

/** Stands for the content of all the user's files that git does not ignore, by how they differ from a commit. */
export interface Fingerprint {
	readonly commit?: string | undefined;
	readonly digest: string;
}

/**
 * What the user's files held when an experiment started, so that a later `touch` can be told from an edit. The commit
 * answers for most of them, and only the others are hashed.
 */
export class Baseline {
	readonly git: Git | undefined;
	/** The commit that was checked out. */
	readonly head: string | undefined;
	/** How many entries the reflog of HEAD had. */
	readonly reflogLength: number;
	private readonly top: string;
	/** A file that was too much to hash has no value. */
	private readonly uncommitted = new Map<string, Blob | undefined>();

	/** With `onOneCore` it takes longer, and leaves the other cores to work that someone waits for. */
	static async take({ top, repository }: ProjectRoot, { onOneCore = false } = {}): Promise<Baseline> {
		const start = Date.now();
		const git = repository && new Git(repository, top);
		const head = git?.head();
		const threads = onOneCore ? ["-c", "core.preloadIndex=false", "-c", "index.threads=1"] : [];
		const [status, reflogLength = 0] = await Promise.all([
			git?.askInBackground([...threads, "status", "-z", "-uall", "--no-renames", "--ignore-submodules"]),
			git?.askInBackground(["rev-list", "-g", "--count", "HEAD", "--"]),
		]);
		const names = status
			? Array.from(String(status).matchAll(/...([^\0]+)\0/gs), ([, name]) => name as string)
			: undefined;
		return new Baseline(top, { git, head, reflogLength: Number(String(reflogLength)) }, names ?? filesIn(top), start);
	}

	private constructor(
		top: string,
		{ git, head, reflogLength }: Pick<Baseline, "git" | "head" | "reflogLength">,
		names: string[],
		start: number,
	) {
		this.top = top;
		this.git = git;
		this.reflogLength = reflogLength;
		this.head = head;
		let bytesLeft = MAX_BYTES;
		const hash = (path: string): Blob | undefined => {
			const stats = lstatSync(path);
			if (!stats.isFile() || stats.size > bytesLeft / 2 || stats.ctimeMs > start) return undefined;
			bytesLeft -= stats.size;
			return blobOf({ kind: "file", bytes: readFileSync(path), mode: stats.mode }, head);
		};
		for (const [index, name] of names.entries())
			this.uncommitted.set(name, index < MAX_FILES ? attempt(() => hash(join(top, name))) : undefined);
	}

	/** Against the same commit, the same files give the same digest, whatever has been committed since. */
	fingerprint(commit = this.head): Fingerprint {
		const { git, head, uncommitted } = this;
		const hasMoved = commit && head && commit !== head;
		const moved = hasMoved ? git?.ask(["diff-tree", "-r", "-z", "--name-only", commit, head]) : "";
		const names = [...new Set([...uncommitted.keys(), ...String(moved).split("\0").slice(0, -1)])].sort();
		const blobsOf = (id: string | undefined) => (id && names.length > 0 ? git?.blobsOf(id, names) : undefined);
		const [old, committed] = [blobsOf(commit), hasMoved ? blobsOf(head) : undefined];
		const stampOf = (name: string): string | undefined => {
			const stats = attempt(() => lstatSync(join(this.top, name)));
			return stats && `${stats.size} ${stats.mtimeMs}`;
		};
		const differences = names.flatMap((name) => {
			const now = uncommitted.has(name) ? (uncommitted.get(name) ?? stampOf(name)) : committed?.get(name);
			return isDeepStrictEqual(now, old?.get(name)) ? [] : [[name, now]];
		});
		// Without git's answer, nothing is known to be the same.
		return {
			commit,
			digest: createHash("sha256")
				.update(JSON.stringify(moved === undefined || differences))
				.digest("hex"),
		};
	}

	/** The names of those of these files that hold what they held at the start. */
	unchanged(files: ReadonlyMap<string, Content>): Set<string> {
		const names = [...files.keys()];
		const committed = this.head && names.length > 0 ? this.git?.blobsOf(this.head, names) : undefined;
		const atStart = (name: string): Blob | undefined =>
			(this.uncommitted.has(name) ? this.uncommitted : committed)?.get(name);
		return new Set(
			[...files].flatMap(([name, content]) =>
				isDeepStrictEqual(atStart(name), blobOf(content, this.head)) ? name : [],
			),
		);
	}
}

/** The shallowest files of a project that git cannot list. */
function filesIn(top: string): string[] {
	const ignored = ignoredIn(top);
	const [folders, files] = [[""], [] as string[]];
	for (const folder of folders) {
		if (folders.length + files.length > MAX_FILES) break;
		for (const entry of entriesIn(join(top, folder))) {
			const name = join(folder, entry.name);
			if (!ignored.has(name, entry.isDirectory())) (entry.isDirectory() ? folders : files).push(name);
		}
	}
	return files;
}
