import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, readFileSync, readlinkSync } from "node:fs";
import { dirname, relative } from "node:path";
import type { Change, Content } from "../../lib/change.ts";
import { isSame } from "../../lib/change.ts";
import { real } from "../../lib/paths.ts";
import type { Changes, LostFiles } from "../backend.ts";
import { cacheAbove, type Ignored, ignoredIn } from "../ignored.ts";
import type { Copy } from "./copy.ts";
import { inspect, openHostile } from "./files.ts";
import type { Mapping } from "./mapping.ts";
import { isStandIn, type Mirror } from "./mirror.ts";
import { redirectedTarget } from "./redirect.ts";
import { entriesOf, type Key, keyOf, nameOf, pathOf } from "./tree.ts";

const MAX_LISTED = 2000;
const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_NOTED_BYTES = 64 * 1024 * 1024;
const MAX_TOTAL_BYTES = 512 * 1024 * 1024;

export const UNREADABLE = "it cannot be read";
const WHY_LEFT_OUT = {
	folder: UNREADABLE,
	cache: "it is a cache folder",
	hidden: "it is a hidden file, which stays where it was",
};

interface Entry {
	readonly key: Key;
	/** Relative to the project. */
	readonly name: string;
	/** A "folder" is one that cannot be entered, or an entry that cannot be looked at. A "cache" is not entered. */
	readonly kind: "file" | "removed" | "folder" | "cache" | "hidden";
}

/** The files at and below the written entries, as they are now and as they were. Shallow ones come first. */
function* walk(mirror: Mirror, written: readonly Key[], ignored: Ignored): Iterable<Entry> {
	const tops = written.map((key) => {
		const cache = cacheAbove(nameOf(key), ignored);
		return cache === undefined || ignored.has(nameOf(key), false) ? key : keyOf(`/${cache}`, "");
	});
	const pending = [...new Set(tops)].sort().map((key) => ({ key, isReachable: mirror.isReachable(key) }));
	for (const { key, isReachable } of pending) {
		if (mirror.isHidden(key)) continue;
		const name = nameOf(key);
		const stats = isReachable ? inspect(pathOf(key, mirror.copy)) : undefined;
		const [isFolder, earlier] = [stats?.isDirectory() ?? false, mirror.survey.namesIn(key)];
		const wasFile = !earlier && mirror.survey.had(key);
		if (((stats && !isFolder) || wasFile) && !ignored.has(name, false)) {
			yield { key, name, kind: !stats || isFolder ? "removed" : isStandIn(stats) ? "hidden" : "file" };
		}
		if (!stats && !earlier && !wasFile && !ignored.has(name, true)) yield { key, name, kind: "folder" };
		if (!(isFolder || earlier) || (key && ignored.has(name, true))) continue;
		if (key && ignored.isCache(name)) {
			yield { key, name, kind: "cache" };
			continue;
		}
		const entries = isFolder ? entriesOf(key, mirror.copy) : [];
		if (!entries) yield { key, name, kind: "folder" };
		else {
			const names = new Set([...entries.map((entry) => entry.name), ...(earlier ?? [])]);
			for (const child of [...names].sort()) pending.push({ key: `${key}/${child}`, isReachable: isFolder });
		}
	}
}

export function listLost({ project }: Copy, written: readonly Key[], cwd: string): LostFiles {
	const paths: string[] = [];
	if (written.length === 0) return { paths, isComplete: true };
	for (const { name, kind } of walk(project, written, ignoredIn(project.original))) {
		if (paths.length === MAX_LISTED) return { paths, isComplete: false };
		paths.push(
			(relative(cwd, `${project.original}/${name}`) || ".") + (kind === "folder" || kind === "cache" ? "/" : ""),
		);
	}
	return { paths, isComplete: true };
}

/** What the files that a workspace has changed were before, noted while the user's own still tell. */
export class Originals {
	private readonly contents = new Map<Key, Content>();
	private bytes = 0;

	async note({ project }: Copy): Promise<void> {
		const written = await project.written();
		if (written.length === 0) return;
		for (const { key } of walk(project, written, ignoredIn(project.original))) {
			if (this.bytes > MAX_NOTED_BYTES) return;
			try {
				const content = this.contents.has(key) ? undefined : this.of(project, key);
				if (typeof content !== "object") continue;
				this.contents.set(key, content);
				this.bytes += content.kind === "file" ? content.bytes.length : 0;
			} catch {}
		}
	}

	of({ survey, original }: Mirror, key: Key): Change["before"] {
		if (!survey.had(key) || survey.namesIn(key)) return undefined;
		const noted = this.contents.get(key);
		if (noted) return noted;
		const content = survey.isUntouched("original", key) ? read(String(pathOf(key, original))) : "unknown";
		return survey.isUntouched("original", key) ? content : "unknown";
	}
}

/** Commands may still be running in the copy. */
export async function readChanges({ project, mapping }: Copy, originals: Originals): Promise<Changes> {
	const changes: Change[] = [];
	const leftOut: { path: string; why: string }[] = [];
	let bytes = 0;
	for (const { key, name, kind } of walk(project, await project.written(), ignoredIn(project.original))) {
		const path = `${project.original}/${name}`;
		try {
			if (typeof pathOf(key, "") !== "string") throw new LeftOut("its name is not UTF-8");
			if (kind !== "file" && kind !== "removed") throw new LeftOut(WHY_LEFT_OUT[kind]);
			if (bytes > MAX_TOTAL_BYTES) throw new LeftOut("the changes are too large");
			const before = originals.of(project, key);
			const found = kind === "file" ? read(`${project.copy}/${name}`) : undefined;
			if (before !== "unknown" && (isSame(before, found) || isSame(before && mapped(before, mapping), found))) continue;
			const after = found && unmapped(found, mapping);
			if (before !== "unknown" && isSame(before, after)) continue;
			bytes += after?.kind === "file" ? after.bytes.length : 0;
			changes.push({ path, before, after });
		} catch (error) {
			leftOut.push({ path, why: error instanceof LeftOut ? error.message : UNREADABLE });
		}
	}
	return { changes: changes.sort((a, b) => (a.path < b.path ? -1 : 1)), leftOut };
}

class LeftOut extends Error {}

function read(path: string): Content {
	const stats = inspect(path);
	if (stats?.isSymbolicLink() && real(dirname(path)) === dirname(path)) {
		const target = readlinkSync(path, "buffer");
		if (!isUtf8(target)) throw new LeftOut("its target is not UTF-8");
		return { kind: "link", target: target.toString() };
	}
	if (stats && !stats.isFile()) throw new LeftOut("it is neither a file nor a link");
	const descriptor = openHostile(path);
	try {
		const { size, mode } = fstatSync(descriptor);
		if (size > MAX_FILE_BYTES) throw new LeftOut("it is too large");
		return { kind: "file", bytes: readFileSync(descriptor), mode: mode & 0o777 };
	} finally {
		closeSync(descriptor);
	}
}

/** What `redirect` would make of it. */
function mapped(content: Content, mapping: Mapping): Content {
	if (content.kind === "link") return { kind: "link", target: redirectedTarget(content.target, mapping) };
	return isUtf8(content.bytes) ? { ...content, bytes: Buffer.from(mapping.text(content.bytes.toString())) } : content;
}

function unmapped(content: Content, mapping: Mapping): Content {
	if (content.kind === "link") return { kind: "link", target: mapping.back(content.target) };
	if (!content.bytes.includes(mapping.prefix)) return content;
	if (content.bytes.includes(0)) throw new LeftOut("it is binary, and holds the private copy's path");
	return { ...content, bytes: Buffer.from(mapping.back(content.bytes.toString("latin1")), "latin1") };
}
