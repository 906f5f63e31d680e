import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import type { CommandRule } from "../../policy/context.ts";
import { expandHome } from "../../sandbox/home.ts";
import { messageOf, oneLine } from "../../ui/text.ts";
import { lineOf, readSettingsFile } from "./file.ts";
import { toCommandRule } from "./rule-text.ts";
import { PROJECT_SCHEMA, type Schema, USER_SCHEMA } from "./schema.ts";
import { validate } from "./validate.ts";
import { DEFAULTS, type ListedRule, type Settings, type WrittenRule } from "./values.ts";

const MAX_PROBLEMS = 10;

interface RuleSection {
	readonly commands?: { readonly allow?: readonly WrittenRule[]; readonly deny?: readonly WrittenRule[] };
	readonly tools?: Partial<Settings["tools"]>;
}

/** A file after validation. */
type Written = RuleSection &
	Partial<Pick<Settings, "startIn" | "sandbox" | "onUnknown" | "hideTools">> & {
		readonly [Key in "discuss" | "plan" | "explain"]?: Partial<Settings[Key]>;
	} & { readonly projects?: Readonly<Record<string, RuleSection>> };

export interface Reading {
	readonly settings: Settings;
	readonly rules: readonly ListedRule[];
	readonly problems: readonly string[];
}

/** Never throws: what cannot be used is reported, and the rest applies. */
export function readSettings(userFile: string, project: { folder: string; file: string } | undefined): Reading {
	const problems: string[] = [];
	const user = readValid(userFile, USER_SCHEMA, problems);
	const own = project ? readValid(project.file, PROJECT_SCHEMA, problems) : {};
	const sections = Object.entries(user.projects ?? {}).filter(
		([path]) => project && isSameFolder(path, project.folder),
	);
	const rules = [
		...listRules(user, "everywhere", []),
		...sections.flatMap(([path, section]) => listRules(section, "this project", ["projects", path])),
		...listRules(own, "project file", []),
	];
	const select = (subject: ListedRule["subject"], effect: ListedRule["effect"]): WrittenRule[] =>
		rules.filter((rule) => rule.subject === subject && rule.effect === effect).map(({ rule }) => rule);
	const commands = (effect: ListedRule["effect"]): CommandRule[] => select("commands", effect).map(toCommandRule);

	const settings: Settings = {
		startIn: [user.startIn, own.startIn].find((mode) => mode && mode !== "off") ?? DEFAULTS.startIn,
		sandbox: user.sandbox ?? DEFAULTS.sandbox,
		onUnknown: user.onUnknown ?? DEFAULTS.onUnknown,
		hideTools: user.hideTools ?? DEFAULTS.hideTools,
		commands: { allow: commands("allow"), deny: commands("deny") },
		tools: {
			allow: select("tools", "allow") as string[],
			deny: select("tools", "deny") as string[],
			trustHints: sections.at(-1)?.[1].tools?.trustHints ?? user.tools?.trustHints ?? DEFAULTS.tools.trustHints,
		},
		discuss: { ...DEFAULTS.discuss, ...user.discuss },
		plan: { ...DEFAULTS.plan, ...user.plan },
		explain: { ...DEFAULTS.explain, ...user.explain },
	};
	return { settings, rules, problems };
}

function readValid(path: string, schema: Schema, problems: string[]): Written {
	try {
		const { text, root } = readSettingsFile(path);
		let count = 0;
		const valid =
			root &&
			validate(root, schema, "", (node, key, problem) => {
				if (++count <= MAX_PROBLEMS)
					problems.push(`${path}: line ${lineOf(text, node.offset)}: "${oneLine(key)}" ${problem}.`);
			});
		if (count > MAX_PROBLEMS) problems.push(`${path}: ${count - MAX_PROBLEMS} more problems.`);
		if (count > 0) {
			const limit =
				schema === PROJECT_SCHEMA ? ` A project's own file can only set "startIn" and the "deny" lists.` : "";
			problems.push(`The other settings apply.${limit}`);
		}
		return (valid ?? {}) as Written;
	} catch (error) {
		problems.push(`${path}: ${messageOf(error)}. None of its settings apply until it is mended.`);
		return {};
	}
}

function listRules(from: RuleSection, origin: ListedRule["origin"], section: readonly string[]): ListedRule[] {
	return (["commands", "tools"] as const).flatMap((subject) =>
		(["allow", "deny"] as const).flatMap((effect) =>
			(from[subject]?.[effect] ?? []).map((rule) => ({ subject, effect, rule, origin, section })),
		),
	);
}

function isSameFolder(written: string, folder: string): boolean {
	const canonical = (path: string): string => (existsSync(path) ? realpathSync(path) : resolve(path));
	return canonical(expandHome(written)) === canonical(folder);
}
