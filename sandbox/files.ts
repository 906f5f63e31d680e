import { randomUUID } from "node:crypto";
import { dirname, join, relative, resolve } from "node:path";
import { quote } from "shell-quote";
import { type Change, keepsBytes } from "../lib/change.ts";
import { isInside } from "../lib/paths.ts";
import type { Session, Spec } from "./backend.ts";
import { type Finished, type RunOptions, runInSandbox } from "./process/run.ts";

const MAX_READ_MIB = 64;

/** Prints where a path leads, also if its end does not exist yet. Older macOS has no `readlink -f`. */
const FOLLOW = `path=$1 rest= hops=0
while [ ! -d "$path" ]; do
	if [ -L "$path" ]; then
		[ $((hops += 1)) -le 40 ] || { echo "Too many levels of symbolic links" >&2; exit 1; }
		target=$(readlink "$path")
		case $target in /*) path=$target ;; *) path=\${path%/*}/$target ;; esac
	else
		rest=/\${path##*/}$rest path=\${path%/*}
		path=\${path:-/}
	fi
done
cd -P "$path" && printf %s "$PWD$rest"`;

/** A FIFO would make `cat` wait for ever. */
const REGULAR = `[ -f "$1" ] || [ ! -e "$1" ] || { echo "Not a regular file" >&2; exit 1; }`;

const REPLACE = `${REGULAR}
[ -w "$1" ] || [ ! -e "$1" ] || { echo "Permission denied" >&2; exit 1; }
new=$2/.pi-new-$3
mkdir -p "$2" && { [ ! -e "$1" ] || cp -p "$1" "$new"; } && cat > "$new" && mv -f "$new" "$1" || { rm -f "$new"; exit 1; }`;

const LIST = `cd "$1" && [ -r . ] || exit
for name in * .[!.]* ..?*; do
	if [ -d "$name" ]; then printf '%s/\\0' "$name"; elif [ -e "$name" ] || [ -L "$name" ]; then printf '%s\\0' "$name"; fi
done`;

/**
 * The files as a contained command sees them, by the host's paths. All I/O happens inside the sandbox: from outside, a
 * link that a command has planted would lead to the real files.
 */
export class SandboxFiles {
	private readonly session: Session;
	private readonly spec: Spec;
	private readonly signal: AbortSignal | undefined;

	constructor(session: Session, spec: Spec, signal?: AbortSignal) {
		this.session = session;
		this.spec = spec;
		this.signal = signal;
	}

	async kind(path: string): Promise<"folder" | "file" | undefined> {
		const found = await this.script('if [ -d "$1" ]; then printf d; elif [ -e "$1" ]; then printf f; fi', path);
		return found.length === 0 ? undefined : String(found) === "d" ? "folder" : "file";
	}

	read(path: string): Promise<Buffer> {
		return this.script(`${REGULAR}; exec cat "$1"`, path);
	}

	/** A folder's name ends in a slash. */
	async list(folder: string): Promise<string[]> {
		return String(await this.script(LIST, folder))
			.split("\0")
			.slice(0, -1);
	}

	/** Writes the file that the path leads to, in one step, if that is in one of the folders. False if it is not. */
	async write(path: string, input: Buffer, folders: readonly string[]): Promise<boolean> {
		const place = resolve(String(await this.script(FOLLOW, path)));
		if (!folders.some((folder) => isInside(place, this.inside(folder)))) return false;
		this.include(join(this.session.project, relative(this.inside(this.session.project), place)));
		// An interrupt must not leave half a file.
		await this.script(REPLACE, path, { input, signal: undefined }, [place, dirname(place), randomUUID()]);
		return true;
	}

	/** Removals come first, since a folder can take the place of a file, and a file that of a folder. */
	async put(changes: readonly Change[]): Promise<void> {
		if (changes.length === 0) return;
		for (const { path } of changes) this.include(path);
		const lines = changes
			.toSorted((a, b) => Number(Boolean(a.after)) - Number(Boolean(b.after)))
			.map((change) => putLine(this.inside(change.path), change));
		await this.script('set -e; eval "$(cat)"', this.session.project, { input: Buffer.from(lines.join("\n")) });
	}

	/** Dates those of these files that are there to now. */
	async touch(paths: readonly string[]): Promise<void> {
		const input = Buffer.from(paths.map((path) => this.inside(path)).join("\0"));
		if (paths.length > 0) await this.script("xargs -0 touch -c || :", this.session.project, { input });
	}

	run(argv: readonly string[], folder: string, options: RunOptions): Promise<Finished> {
		const line = ["/bin/sh", "-c", 'cd "$1" && shift && exec "$@"', "sh", this.inside(folder), ...argv];
		return runInSandbox(this.session, line, this.spec, { signal: this.signal, ...options });
	}

	/** What is written by name is meant to be part of the change, whatever git ignores. */
	private include(path: string): void {
		const { writes } = this.spec;
		if (typeof writes === "object" && isInside(path, this.session.project)) writes.include(path);
	}

	private inside(path: string): string {
		return this.session.pathInside(path, this.spec);
	}

	private async script(
		script: string,
		path: string,
		options: RunOptions = {},
		args = [this.inside(path)],
	): Promise<Buffer> {
		const limits = { signal: this.signal, maxOutputBytes: MAX_READ_MIB * 2 ** 20, ...options };
		const done = await runInSandbox(this.session, ["/bin/sh", "-c", script, "sh", ...args], this.spec, limits);
		if (done.isCut) throw new Error(`${path} is larger than ${MAX_READ_MIB} MiB. Read a part of it with bash.`);
		if (done.status === 0) return done.stdout;
		throw new Error(`${path}: ${done.stderr.trim().split(": ").at(-1) || "it could not be reached"}`);
	}
}

/** One line of shell that makes a path hold this content. Any byte can stand in `printf`'s format, in octal. */
function putLine(path: string, change: Change): string {
	const content = change.after;
	const [file, folder] = [quote([path]), quote([dirname(path)])];
	if (!content) return `rm -f ${file}; rmdir -p ${folder} 2>/dev/null || :`;
	const clear = `rm -rf ${file}; mkdir -p ${folder}`;
	if (content.kind === "link") return `${clear}; ln -s -- ${quote([content.target])} ${file}`;
	const chmod = `chmod ${(content.mode & 0o777).toString(8)} ${file}`;
	// A file that is written anew would keep the user's mode.
	if (keepsBytes(change)) return chmod;
	const octal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`;
	const format = content.bytes.toString("latin1").replace(/[^\w\t\n !"#$&(-,.-[\]-~]/g, octal);
	return `${clear}; printf '${format}' > ${file}; ${chmod}`;
}
