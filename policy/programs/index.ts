import type { Rule } from "../rule.ts";
import { ARCHIVES } from "./archives.ts";
import { BUILTINS } from "./builtins.ts";
import { CONTAINERS } from "./containers.ts";
import { DATA } from "./data.ts";
import { DEVTOOLS } from "./devtools.ts";
import { FILES } from "./files.ts";
import { FORGES } from "./forges.ts";
import { GIT } from "./git.ts";
import { LANGUAGES } from "./languages.ts";
import { NETWORK } from "./network.ts";
import { PACKAGES } from "./packages.ts";
import { SEARCH } from "./search.ts";
import { SYSTEM } from "./system.ts";
import { TEXT } from "./text.ts";
import { WRAPPERS } from "./wrappers.ts";

export const FAMILIES: Readonly<Record<string, readonly Rule[]>> = {
	"Shell builtins": BUILTINS,
	Wrappers: WRAPPERS,
	Files: FILES,
	Text: TEXT,
	Search: SEARCH,
	"Structured and binary data": DATA,
	Archives: ARCHIVES,
	Git: GIT,
	"GitHub and GitLab": FORGES,
	Network: NETWORK,
	"Package managers": PACKAGES,
	"Languages and build tools": LANGUAGES,
	System: SYSTEM,
	"Containers and clusters": CONTAINERS,
	"Other developer tools": DEVTOOLS,
};

const RULES = new Map(
	Object.values(FAMILIES).flatMap((rules) => rules.flatMap((rule) => rule.names.map((name) => [name, rule]))),
);

/** `python3.12` and `pip3.12` are judged as `python3` and `pip3`. */
export function findRule(name: string): Rule | undefined {
	return RULES.get(name) ?? RULES.get(/^(?:python3|pip3)(?=\.\d+$)/.exec(name)?.[0] ?? "");
}

const OBEYING_FOLDER = new Set([GIT, FORGES, PACKAGES, LANGUAGES, CONTAINERS, DEVTOOLS].flat());

/** Whether the program may read configuration from the folder that it runs in. */
export function obeysFolder(rule: Rule): boolean {
	return OBEYING_FOLDER.has(rule);
}
