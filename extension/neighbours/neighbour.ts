import { dirname, isAbsolute, join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../lib/attempt.ts";
import { lineage, real } from "../../lib/paths.ts";
import { readText } from "../../lib/read.ts";

/** A call's input, or a file of another extension's. Each field must be checked before use. */
export type Fields = Readonly<Record<string, unknown>>;

/** What is known of one tool of another extension's. */
export interface KnownTool {
	/** Why this call may change something, or nothing if it cannot. Without it, no call can. */
	doubt?(input: Fields, ctx: ExtensionContext): Promise<string | undefined> | string | undefined;
	/** Without it, no call reads the project's files. */
	mayReadFiles?(input: Fields): boolean;
	/** Whether every agent that it starts loads this extension. */
	readonly guardsChildren?: boolean;
}

/** An npm package, and the oldest version that was tried. A later major version is a stranger again. */
export interface Package {
	readonly name: string;
	readonly since: string;
}

export function readFields(file: string): Fields {
	return attempt(() => ({ ...JSON.parse(readText(file).replace(/^\uFEFF/, "")) })) ?? {};
}

/** Whether the extension at `path` belongs to this package. A tool's name proves nothing: any extension can take it. */
export function belongsTo(path: string | undefined, { name, since }: Package): path is string {
	const file = path && isAbsolute(path) ? real(path) : undefined;
	if (!file) return false;
	const manifest = [file, ...lineage(dirname(file))]
		.map((folder) => readFields(join(folder, "package.json")))
		.find((fields) => fields.name !== undefined);
	const version = String(manifest?.version);
	return (
		manifest?.name === name &&
		Number.parseInt(version, 10) === Number.parseInt(since, 10) &&
		version.localeCompare(since, "en", { numeric: true }) >= 0
	);
}

/** The first key that is set and is not among `known`. Models fill the fields that they do not need with empty values. */
export function strangeKey(fields: Fields, known: string): string | undefined {
	const keys = known.split(/\s+/);
	return Object.keys(fields).find(
		(key) => !keys.includes(key) && ![undefined, null, false, ""].includes(fields[key] as never),
	);
}
