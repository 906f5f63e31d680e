import { resolve } from "node:path";
import { expandHome, real } from "../../lib/paths.ts";
import { DEFAULTS } from "./defaults.ts";
import { type FileReading, readFile } from "./read.ts";
import { toCommandRule } from "./rule-text.ts";
import { PROJECT_SCHEMA, USER_SCHEMA, type UserFile } from "./schema.ts";
import type { ListedRule, Settings } from "./values.ts";

/** The user's file, one of its entries for a project, or a project's own file. */
interface Layer {
	readonly written: UserFile;
	readonly origin: ListedRule["origin"];
	readonly file: string;
	readonly keys: readonly string[];
	readonly isSalvaged: boolean;
}

export interface Reading extends Pick<FileReading, "problems" | "problem"> {
	readonly settings: Settings;
	readonly rules: readonly ListedRule[];
}

/** Never throws. `projects` are the folders that count as this project, outermost first, each with its own file. */
export function readSettings(
	userFile: string,
	projects: readonly { readonly folder: string; readonly file: string }[],
	lastGood = new Map<string, UserFile>(),
): Reading {
	const user = readFile(userFile, USER_SCHEMA, lastGood);
	const readings = [user];
	const layers: Layer[] = [];
	for (const written of [user.valid, user.salvaged ?? {}]) {
		const from = { file: userFile, isSalvaged: written !== user.valid };
		layers.push({ ...from, written, origin: "everywhere", keys: [] });
		for (const { folder } of projects) {
			for (const [path, entry = {}] of Object.entries(written.projects ?? {})) {
				if (isSamePath(path, folder))
					layers.push({ ...from, written: entry, origin: "this project", keys: ["projects", path] });
			}
		}
	}
	for (const { file } of projects.filter(({ file }) => !isSamePath(file, userFile))) {
		const own = readFile(file, PROJECT_SCHEMA, lastGood);
		readings.push(own);
		for (const written of [own.valid, own.salvaged ?? {}])
			layers.push({ written, origin: "project file", file, keys: [], isSalvaged: written !== own.valid });
	}
	return {
		settings: merge(layers),
		rules: unique(layers.flatMap(listRules)),
		problems: readings.flatMap(({ problems }) => problems),
		problem: readings.find(({ problem }) => problem)?.problem,
	};
}

/** Lists add up. Of single values the last counts: what is salvaged, and a project's own file, hold only strict ones. */
function merge(layers: readonly Layer[]): Settings {
	const all = <Item>(pick: (written: UserFile) => readonly Item[] | undefined): Item[] =>
		unique(layers.flatMap(({ written }) => pick(written) ?? []));
	const last = <Value>(pick: (written: UserFile) => Value | undefined): Value | undefined =>
		layers.map(({ written }) => pick(written)).findLast((value) => value !== undefined);
	const group = <Key extends "discuss" | "plan" | "explain">(key: Key): Settings[Key] =>
		Object.assign({}, DEFAULTS[key], ...layers.map(({ written }) => written[key]));
	const single = <Key extends keyof UserFile & keyof Settings>(key: Key) => last((it) => it[key]) ?? DEFAULTS[key];
	return {
		startIn: layers.map(({ written }) => written.startIn).find((mode) => mode && mode !== "off") ?? DEFAULTS.startIn,
		sandbox: single("sandbox"),
		backend: single("backend"),
		sharedSignals: last((it) => it.sharedSignals),
		experiments: single("experiments"),
		sizeLimitMiB: single("sizeLimitMiB"),
		onUnknown: single("onUnknown"),
		hideTools: single("hideTools"),
		sharedLocalPorts: single("sharedLocalPorts"),
		network: layers.every(({ written }) => written.network !== false) && {
			registries: last((it) => networkOf(it).registries) ?? DEFAULTS.network.registries,
			allow: all((it) => networkOf(it).allow),
			localPorts: all((it) => networkOf(it).localPorts),
		},
		hide: {
			credentials: last((it) => it.hide?.credentials) ?? DEFAULTS.hide.credentials,
			paths: hiddenPaths(layers),
			variables: all((it) => it.hide?.variables),
		},
		commands: {
			allow: all((it) => it.commands?.allow).map(toCommandRule),
			deny: all((it) => it.commands?.deny).map(toCommandRule),
		},
		tools: {
			allow: all((it) => it.tools?.allow),
			deny: all((it) => it.tools?.deny),
			trustHints: last((it) => it.tools?.trustHints) ?? DEFAULTS.tools.trustHints,
		},
		discuss: group("discuss"),
		plan: group("plan"),
		explain: group("explain"),
	};
}

/** The last pattern that matches decides, so the project's come first, where their `!` cannot undo the user's. */
function hiddenPaths(layers: readonly Layer[]): string[] {
	const paths = (isProjects: boolean): string[] => {
		const own = layers.filter(({ origin }) => (origin === "project file") === isProjects);
		// A salvaged pattern that is already there would undo the exceptions after it.
		return own.reduce<string[]>(
			(all, { written, isSalvaged }) =>
				all.concat(written.hide?.paths?.filter((path) => !isSalvaged || !all.includes(path)) ?? []),
			[],
		);
	};
	return [...paths(true), ...paths(false)];
}

function unique<Item>(items: readonly Item[]): Item[] {
	return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

function networkOf({ network }: UserFile): Exclude<UserFile["network"], boolean | undefined> {
	return typeof network === "object" ? network : {};
}

function listRules({ written, origin, file, keys }: Layer): ListedRule[] {
	const at = (...below: string[]): Pick<ListedRule, "origin" | "place"> => ({
		origin,
		place: { file, keys: [...keys, ...below] },
	});
	const rules: ListedRule[] = [];
	for (const subject of ["commands", "tools"] as const) {
		for (const effect of ["allow", "deny"] as const)
			for (const rule of written[subject]?.[effect] ?? [])
				rules.push({ subject, effect, rule, ...at(subject, effect) });
	}
	const { allow = [], localPorts = [] } = networkOf(written);
	const effect = "allow";
	for (const rule of allow) rules.push({ subject: "hosts", effect, rule, ...at("network", "allow") });
	for (const rule of localPorts) rules.push({ subject: "localPorts", effect, rule, ...at("network", "localPorts") });
	if (written.sharedLocalPorts)
		rules.push({ subject: "sharedLocalPorts", effect, rule: true, ...at("sharedLocalPorts") });
	if (written.sharedSignals) rules.push({ subject: "sharedSignals", effect, rule: true, ...at("sharedSignals") });
	return rules;
}

function isSamePath(written: string, other: string): boolean {
	const canonical = (path: string): string => real(path) ?? resolve(path);
	return canonical(expandHome(written.trim())) === canonical(other);
}
