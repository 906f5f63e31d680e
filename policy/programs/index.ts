import { lookUp, type Rule } from "../rules/rule.ts";
import { ARCHIVES } from "./archives.ts";
import { BUILTINS } from "./builtins.ts";
import { AWS } from "./cloud-aws.ts";
import { AZ } from "./cloud-az.ts";
import { GCLOUD } from "./cloud-gcloud.ts";
import { TERRAFORM } from "./cloud-terraform.ts";
import { CONTAINERS } from "./containers.ts";
import { DATA } from "./data.ts";
import { DEVTOOLS } from "./devtools.ts";
import { FILES } from "./files.ts";
import { FILE_CHANGERS } from "./files-changing.ts";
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
	Files: [...FILES, ...FILE_CHANGERS],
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
	Clouds: [...AWS, ...GCLOUD, ...AZ, ...TERRAFORM],
	"Other developer tools": DEVTOOLS,
};

const RULES = new Map(
	Object.values(FAMILIES).flatMap((rules) => rules.flatMap((rule) => rule.names.map((name) => [name, rule]))),
);

export function findRule(name: string): Rule | undefined {
	return lookUp(RULES, name);
}
