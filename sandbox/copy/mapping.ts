import { homedir } from "node:os";
import { isInside, real } from "../../lib/paths.ts";

/** What may stand before a path: `-I/app` and `PATH=/bin:/app`, but not `src/app`, `"$x"/app` or `host:80/app`. */
const BEFORE = String.raw`(?<=^|[\s=:,;(<>|&[{\x60]|(?<![\w})])["']|#!|file://|\s-[A-Za-z]["']?)`;
const AFTER = String.raw`(?![\p{L}\p{N}_@+~-]|\.[\p{L}\p{N}])`;

/**
 * A copy repeats the whole path of the project below a folder of its own, so that relative paths out of the project
 * still hold, and the way back is to drop that prefix.
 */
export class Mapping {
	readonly prefix: string;
	private readonly origins: readonly string[];
	/** Each way to write an origin, and the same for its copy. */
	private readonly spellings = new Map<string, string>();
	private readonly inFiles: RegExp;
	private readonly inCommands: RegExp;

	/** `aliases` are other paths by which the user reaches an origin. */
	constructor(prefix: string, origins: readonly string[], aliases: readonly string[]) {
		this.prefix = prefix;
		this.origins = origins;
		const names = [...origins, ...aliases];
		for (const name of names) this.spellings.set(name, prefix + (real(name) ?? name));
		this.inFiles = anyOf(names);
		for (const [name, copy] of [...this.spellings]) {
			const below = isInside(name, homedir()) ? name.slice(homedir().length) : "";
			const forms = [name, ...(below ? ["~", "$HOME", "${HOME}"].map((home) => home + below) : [])];
			for (const form of forms) this.spellings.set(escaped(form), escaped(copy)).set(form, copy);
		}
		this.inCommands = anyOf([...this.spellings.keys()]);
	}

	/** The project's place in the copy. */
	get project(): string {
		return this.prefix + this.origins[0];
	}

	path(path: string): string {
		return this.origins.some((origin) => isInside(path, origin)) ? this.prefix + path : path;
	}

	text(text: string): string {
		return text.replace(this.inFiles, (name) => this.spellings.get(name) ?? name);
	}

	/** `isWanted` is given the position of each spelling that was found. */
	command(command: string, isWanted = (_at: number): boolean => true): string {
		return command.replace(this.inCommands, (name, at: number) => (isWanted(at) && this.spellings.get(name)) || name);
	}

	/** Also as a part of another path or of a pattern. */
	isNamedIn(text: string): boolean {
		return [...this.spellings.keys()].some((name) => text.includes(name));
	}

	back(text: string): string {
		return text.replaceAll(`${this.prefix}/`, "/");
	}
}

function escaped(path: string): string {
	return path.replace(/[ ()&'[\]]/g, "\\$&");
}

function anyOf(names: readonly string[]): RegExp {
	const patterns = names
		.toSorted((a, b) => b.length - a.length)
		.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
	return new RegExp(`${BEFORE}(?:${patterns.join("|")})${AFTER}`, "gu");
}
