import {
	chmodSync,
	constants,
	copyFileSync,
	mkdirSync,
	readlinkSync,
	rmSync,
	type Stats,
	symlinkSync,
	utimesSync,
	writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { setImmediate } from "node:timers/promises";
import { isUtf8Path } from "../../lib/file-names.ts";
import { isInside } from "../../lib/paths.ts";
import { inspect, removeTree } from "./files.ts";
import { outdateIfTied } from "./prebuilt.ts";
import type { Programs } from "./programs.ts";
import { mayPointAtProject, type Private, redirect } from "./redirect.ts";
import { Survey } from "./survey.ts";
import { ancestorsOf, copyInto, entriesOf, type Key, keyOf, outermost, parentOf, pathOf } from "./tree.ts";

const FOLDERS_PER_PAUSE = 200;
/** Up to this size Node copies a file sooner than `cp` starts. */
const SMALL_BYTES = 1024 * 1024;
/** By this time, in seconds, the stand-in for a hidden file is known wherever a command has moved it. */
const STAND_IN_TIME = 86_421;

/** One folder and its copy. Everything that writes here needs the copy to be out of every living command's reach. */
export class Mirror {
	readonly original: string;
	readonly copy: string;
	readonly survey: Survey;
	private readonly programs: Programs;
	private readonly places: Private;
	private readonly signal: AbortSignal;
	/** These are never copied. An empty one stands in for each, so that it is denied and not missing. */
	private hidden = new Set<Key>();
	/** What a workspace wrote and was allowed to keep, though it no longer looks new. */
	private kept: Key[] = [];

	constructor(original: string, places: Private, markers: string, programs: Programs, signal: AbortSignal) {
		this.original = original;
		this.copy = places.mapping.path(original);
		this.survey = new Survey({ original, copy: this.copy }, markers, programs);
		this.programs = programs;
		this.places = places;
		this.signal = signal;
	}

	isHidden(key: Key): boolean {
		return this.hidden.size > 0 && [key, ...ancestorsOf(key)].some((each) => this.hidden.has(each));
	}

	/** The outermost entries in which the copy was changed. */
	async written(): Promise<Key[]> {
		return outermost([...this.kept, ...(await this.survey.changed("copy"))]);
	}

	/** Makes the copy equal to the original, but for the written entries that `keep` picks. */
	async update(
		hidden: readonly string[],
		written: readonly Key[] | undefined,
		keep?: (key: Key, isFolder: boolean) => boolean,
	): Promise<void> {
		const start = await this.survey.now();
		const [theirs, ours] = this.survey.isEmpty
			? [[""], []]
			: await Promise.all([this.survey.changed("original"), written ?? this.written()]);
		const toggled = this.hide(hidden);
		this.kept = keep ? ours.flatMap((key) => this.pick(key, keep)) : [];
		const stale = outermost([...theirs, ...ours, ...toggled].map((key) => this.writableTop(key)));
		await this.replace(stale);
		await this.survey.settle(start, stale.length > 0);
	}

	/** Takes newly hidden entries out of the copy and puts the others back, leaving the rest as it is. */
	async rehide(hidden: readonly string[]): Promise<void> {
		await this.replace(outermost(this.hide(hidden)).filter((key) => this.isReachable(key)));
	}

	/** What the last update has kept. */
	leftovers(): Key[] {
		return this.kept.filter((key) => this.isReachable(key));
	}

	/** Returns true if the last update has kept this entry, so that the user need never have had it. */
	isLeftover(key: Key): boolean {
		return this.kept.some((kept) => isInside(key, kept) && kept !== "");
	}

	/** Returns true if no symlink lies on the way to this entry in the copy. */
	isReachable(key: Key): boolean {
		return ancestorsOf(key).every((folder) => this.inCopy(folder)?.isDirectory());
	}

	private inCopy(key: Key): Stats | undefined {
		return inspect(pathOf(key, this.copy));
	}

	/** Returns the entries that have become hidden or visible. */
	private hide(paths: readonly string[]): Key[] {
		const before = this.hidden;
		const inside = paths.filter((path) => isInside(path, this.original));
		const keys = paths.some((path) => isInside(this.original, path))
			? [""]
			: inside.map((path) => keyOf(path, this.original));
		this.hidden = new Set(outermost(keys));
		return [...before, ...this.hidden].filter((key) => before.has(key) !== this.hidden.has(key));
	}

	/** An entry, or else the nearest folder above it that can be replaced by name without following a link. */
	private writableTop(key: Key): Key {
		let top = isUtf8Path(key) ? key : this.writableTop(parentOf(key));
		for (const folder of ancestorsOf(top)) {
			const stats = this.inCopy(folder);
			if (!stats?.isDirectory() || (stats.mode & 0o700) !== 0o700 || this.hidden.has(folder)) top = folder;
		}
		return top;
	}

	private pick(key: Key, keep: (key: Key, isFolder: boolean) => boolean): Key[] {
		const isFolder = (this.inCopy(key) ?? inspect(pathOf(key, this.original)))?.isDirectory() ?? false;
		const holdsHidden = [...this.hidden].some((hidden) => hidden.startsWith(`${key}/`));
		if (this.isHidden(key) || !isUtf8Path(key)) return [];
		if (!holdsHidden && keep(key, isFolder)) return [key];
		const entries = this.inCopy(key)?.isDirectory() ? entriesOf(key, this.copy) : undefined;
		return entries?.flatMap(({ name }) => this.pick(`${key}/${name}`, keep)) ?? [];
	}

	private async replace(keys: readonly Key[]): Promise<void> {
		const kept = new Set(this.kept);
		// These cannot be copied in one piece.
		const mixed = new Set([...kept, ...this.hidden].flatMap(ancestorsOf));
		const sources = new Map<string, string[]>();
		const visit = async (key: Key): Promise<void> => {
			const [from, to] = [pathOf(key, this.original), pathOf(key, this.copy)];
			if (typeof from !== "string" || typeof to !== "string") return rmSync(to, { recursive: true, force: true });
			if (!this.hidden.has(key) && [key, ...ancestorsOf(key)].some((each) => kept.has(each))) return;
			const [source, present] = [inspect(from), inspect(to)];
			if (mixed.has(key) && (source ? source.isDirectory() : present?.isDirectory())) {
				if (!present?.isDirectory()) {
					rmSync(to, { force: true });
					mkdirSync(to);
				}
				chmodSync(to, (source?.mode ?? 0o755) | 0o700);
				const entries = [...((source && entriesOf(key, this.original)) ?? []), ...(entriesOf(key, this.copy) ?? [])];
				for (const name of new Set(entries.map((entry) => entry.name))) await visit(`${key}/${name}`);
				return;
			}
			if (present?.isDirectory()) await removeTree(this.programs, to);
			else if (present) rmSync(to);
			if (!source) return;
			if (this.hidden.has(key)) source.isDirectory() ? mkdirSync(to) : makeStandIn(to);
			else if (!copySmall(from, to, source)) sources.set(dirname(to), [...(sources.get(dirname(to)) ?? []), from]);
		};
		for (const [index, key] of keys.entries()) {
			await visit(key);
			if ((index + 1) % FOLDERS_PER_PAUSE === 0) await setImmediate();
		}
		for (const [folder, paths] of sources) await copyInto(this.programs, paths, folder, this.signal);
		await this.survey.record(keys, (key, isLink) => {
			this.signal.throwIfAborted();
			if (!isLink && isUtf8Path(key)) outdateIfTied(key, this.original, this.copy);
			const path = (isLink || mayPointAtProject(this.copy + key)) && pathOf(key, this.copy);
			if (typeof path === "string") redirect(path, this.places);
		});
	}
}

function makeStandIn(path: string): void {
	writeFileSync(path, "");
	utimesSync(path, STAND_IN_TIME, STAND_IN_TIME);
}

export function isStandIn({ size, mtimeMs }: Stats): boolean {
	return size === 0 && mtimeMs === STAND_IN_TIME * 1000;
}

/** Returns true if the file or symlink was copied. A large file is left to `cp`. */
function copySmall(from: string, to: string, source: Stats): boolean {
	try {
		if (source.isSymbolicLink()) symlinkSync(readlinkSync(from, "buffer"), to);
		else if (!source.isFile() || source.size > SMALL_BYTES) return false;
		else {
			copyFileSync(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
			utimesSync(to, source.atimeMs / 1000, source.mtimeMs / 1000);
		}
		return true;
	} catch {
		return false;
	}
}
