import { sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { isInside, lineage, real, statOf } from "../../lib/paths.ts";

/** `/lib` and `/tmp` are everyday gitignore patterns, and no command would start without the system's own. */
const ONLY_IN_PROJECT = /^\/(?:[^/]*[*?[]|(?:s?bin|lib(?:32|64)?|usr|etc|var|tmp|dev|proc|sys|run|opt|home)\/?\**$)/;
const WILDCARD = /(?<!\\)[*?[]/;

/** Where matches can lie: at `path` itself, or at most `depth` levels below it. */
export interface Region {
	readonly path: string;
	readonly depth: number;
}

interface Anchors {
	readonly project: string;
	readonly cwd: string;
	readonly home: string;
}

/** `hide.paths` as one gitignore file at the root of the file system, so that a later `!` can undo any earlier kind. */
export class Patterns {
	readonly regions: readonly Region[];
	private readonly rules: Ignore;

	constructor(written: readonly string[], anchors: Anchors) {
		const ignorecase = process.platform === "darwin" || process.platform === "win32";
		this.rules = ignore({ ignorecase, allowRelativePaths: true });
		const depths = new Map<string, number>();
		for (const line of written) {
			const isException = line.startsWith("!");
			for (const [folder, glob] of anchor(line.slice(Number(isException)), anchors)) {
				const escaped = toKey(folder).replace(/[\\*?[\]]/g, "\\$&");
				this.rules.add(`${isException ? "!" : ""}/${[escaped, glob.normalize()].filter(Boolean).join("/")}`);
				const { path, depth } = regionOf(folder, glob);
				if (!isException) depths.set(path, Math.max(depth, depths.get(path) ?? 0));
			}
		}
		this.regions = [...depths].map(([path, depth]) => ({ path, depth }));
	}

	/** Goes by the name alone. What lies in a folder that matches, matches too. */
	matches(path: string, isFolder = statOf(path)?.isDirectory() ?? false): boolean {
		const key = toKey(path);
		return key !== "" && this.rules.ignores(isFolder ? `${key}/` : key);
	}
}

/** Each folder that a pattern starts from, with the rest of the pattern. */
function anchor(pattern: string, { project, cwd, home }: Anchors): [folder: string, glob: string][] {
	const typed = sep === "\\" ? pattern.replaceAll("\\", "/") : pattern;
	const inHome = /^(?:~|\$HOME|\$\{HOME\})(?:\/|$)/.exec(typed);
	if (inHome) return [home, real(home) ?? home].map((folder) => [folder, typed.slice(inHome[0].length)]);
	if (/^[A-Za-z]:\//.test(typed)) return [[typed.slice(0, 3), typed.slice(3)]];
	if (!/\/./.test(typed)) return typed === "/" ? [[project, ""]] : [[project, `**/${typed}`]];

	// Whoever starts Pi in a subfolder may mean either that or the repository's root.
	const folders = isInside(cwd, project) ? lineage(cwd).filter((folder) => isInside(folder, project)) : [project];
	const glob = typed.replace(/^(?:\.?\/)+/, "");
	const isAbsolute = typed.startsWith("/") && !ONLY_IN_PROJECT.test(typed);
	const ups = /^(?:\.\.\/)*/.exec(glob)?.[0] ?? "";
	return [...folders, ...(isAbsolute ? ["/"] : [])].map((folder) => [
		lineage(folder)[ups.length / 3] ?? "/",
		glob.slice(ups.length),
	]);
}

function regionOf(folder: string, glob: string): Region {
	const parts = glob.split("/").filter(Boolean);
	const wild = parts.findIndex((part) => WILDCARD.test(part));
	const literal = (wild < 0 ? parts : parts.slice(0, wild)).map((part) => part.replace(/\\(.)/g, "$1"));
	const path = literal.length === 0 ? folder : [folder.replace(/[\\/]$/, ""), ...literal].join(sep);
	return { path, depth: parts.includes("**") ? Number.POSITIVE_INFINITY : parts.length - literal.length };
}

function toKey(path: string): string {
	return (sep === "\\" ? path.replaceAll("\\", "/") : path).replace(/^\/+|\/$/g, "").normalize();
}
