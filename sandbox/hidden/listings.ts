import { isUtf8 } from "node:buffer";
import { type Dirent, readdirSync, type Stats } from "node:fs";
import { sep } from "node:path";
import { statOf } from "../../lib/paths.ts";

/** The coarsest file systems stamp in steps of two seconds, so a second change within one leaves no trace. */
const CLOCK_STEP_MS = 2000;
/** A byte of a name that is not UTF-8 is kept as a lone surrogate, which no real name holds. */
const RAW_BYTE = /([\udc80-\udcff])/u;

/** The absolute paths of what a folder holds. It stays the same object for as long as the folder is unchanged. */
export interface Listing {
	readonly files: readonly string[];
	readonly folders: readonly string[];
	readonly links: readonly string[];
}

const EMPTY: Listing = { files: [], folders: [], links: [] };

/** Reads a folder again only when its times say that an entry has come or gone. */
export class Listings {
	private readonly known = new Map<string, { ino: number; ctimeMs: number; mtimeMs: number; listing: Listing }>();

	of(folder: string): Listing {
		const stats = statListed(folder);
		if (!stats?.isDirectory()) return EMPTY;
		const { ino, ctimeMs, mtimeMs } = stats;
		const known = this.known.get(folder);
		if (known?.ino === ino && known.ctimeMs === ctimeMs && known.mtimeMs === mtimeMs) return known.listing;
		const isSettled = Math.abs(Date.now() - ctimeMs) > CLOCK_STEP_MS;
		const listing = read(folder);
		if (isSettled) this.known.set(folder, { ino, ctimeMs, mtimeMs, listing });
		return listing;
	}
}

/** Works something out from a listing once, and again when the folder has changed. */
export function perListing<Value>(derive: (listing: Listing) => Value): (listing: Listing) => Value {
	const values = new WeakMap<Listing, Value>();
	return (listing) => {
		if (!values.has(listing)) values.set(listing, derive(listing));
		return values.get(listing) as Value;
	};
}

export function isText(path: string): boolean {
	return !RAW_BYTE.test(path);
}

/** `stat` for a path from a listing. */
export function statListed(path: string): Stats | undefined {
	return statOf(toBytes(path));
}

function toBytes(path: string): string | Buffer {
	if (isText(path)) return path;
	const parts = path.split(RAW_BYTE);
	return Buffer.concat(parts.map((part, index) => Buffer.from(part, index % 2 === 0 ? "utf8" : "latin1")));
}

function toText(name: string | Buffer): string {
	if (typeof name === "string" || isUtf8(name)) return name.toString();
	return String.fromCharCode(...Array.from(name, (byte) => (byte < 0x80 ? byte : 0xdc00 + byte)));
}

function read(folder: string): Listing {
	let entries: Dirent<string | Buffer>[];
	try {
		entries = readdirSync(toBytes(folder), { withFileTypes: true });
		if (entries.some(({ name }) => name.includes("\ufffd")))
			entries = readdirSync(toBytes(folder), { withFileTypes: true, encoding: "buffer" });
	} catch (error) {
		// What the user cannot list, the user's commands cannot list either.
		if (/^(?:EACCES|EPERM|ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? "")) return EMPTY;
		throw error;
	}
	const prefix = folder.endsWith(sep) ? folder : folder + sep;
	const listing = { files: [] as string[], folders: [] as string[], links: [] as string[] };
	for (const entry of entries) {
		const kind = entry.isDirectory() ? "folders" : entry.isSymbolicLink() ? "links" : "files";
		listing[kind].push(prefix + toText(entry.name));
	}
	return listing;
}
