import type { Call } from "../rules/call.ts";
import { program, type Rule, words } from "../rules/rule.ts";
import { LISTED_GROUPS, OTHER_QUERIES } from "./cloud-az-commands.ts";
import { checkOptions, isChangingVerb, part, reportChange, reportOther } from "./cloud-words.ts";

// A verb alone proves nothing here: with no terminal, az installs the extension that an unknown command belongs to.
const QUERIES = new Set([
	...words(LISTED_GROUPS).flatMap((group) => [`${group}/list`, `${group}/show`]),
	...words(`${OTHER_QUERIES} version`),
]);
const GROUPS = new Set([...QUERIES].map((query) => query.slice(0, Math.max(0, query.lastIndexOf("/")))));

/** Any start of a name is accepted too, so only listed options pass. `--id` and the endpoints can send a token away. */
const OPTIONS = new Set(
	words(`-c -d -g -h -l -n -o -p -r -s -t --aggregation --all --assignee --auth-mode --caller --container --custom-role-only
	--database --delimiter --detail --end-time --expand --filter --follow --group --help --ids --include-groups
	--include-inherited --interval --location --max-events --maxresults --metric --metrics --name --namespace --num-results
	--offer --offset --only-show-errors --orderby --os --os-type --output --path --prefix --publisher --query --registry
	--repository --resource --resource-group --resource-type --role --scope --server --show-details --show-mine --size --sku
	--slot --start-time --status --subscription --tag --top --type --urn --zone`),
);
const NAMES_RESOURCE = /^--[a-z-]+-(?:name|id)$/;

function checkQuery(call: Call, path: readonly string[]): void {
	const rest = call.args.slice(path.length);
	const takesId = path[0] === "ad";
	checkOptions(call, rest, (name) => OPTIONS.has(name) || NAMES_RESOURCE.test(name) || (takesId && name === "--id"));
	for (const word of rest) {
		if (word.text[0] === "@") call.unproven("replaces this word by the text of a file", word);
		else if (!word.exact && word.text === "") call.unprovenWord(word);
	}
}

function checkAz(call: Call): void {
	const { path, rest } = part(call, { flags: "", valued: "" }, () => false);
	const name = path.join("/");
	const [next] = rest;
	const isWhole = !next || (next.text[0] === "-" && next.text.length > 1);
	const asksForHelp = rest.length === 1 && next?.exact && /^(?:-h|--help)$/.test(next.text);
	if (asksForHelp && GROUPS.has(name)) return;
	const verb = path.at(-1) ?? "";
	if (isWhole && QUERIES.has(name)) checkQuery(call, path);
	else if (
		/^(?:account\/(?:set|clear)|config\/(?:un)?set|extension\/(?:add|remove|update)|aks\/get-credentials)\b/.test(name)
	)
		call.write("changes settings");
	else if (isWhole && (isChangingVerb(verb) || verb === "start"))
		reportChange(call, "-h -w --help --what-if --dryrun --dry-run");
	else reportOther(call, path, isWhole);
}

export const AZ: readonly Rule[] = [
	program("az", {
		syntax: "custom",
		needsHost: true,
		about: "-v --version",
		check: checkAz,
		note: "`list`, `show` and their like among the core's everyday commands; not for keys, secrets or an app's settings",
		examples: {
			read: [
				"az account show",
				"az group list -o table",
				"az vm list -d -g a --query '[].name'",
				"az aks nodepool list --cluster-name a -g b",
				"az keyvault secret list --vault-name a",
				"az network vnet subnet show -g a --vnet-name b -n c",
				"az vm --help",
			],
			unproven: [
				"az account get-access-token",
				"az keyvault secret show --vault-name a -n b",
				"az storage account keys list -n a",
				"az webapp config appsettings list -n a",
				"az monitor app-insights component show",
				"az acr build list -r a",
				"az account list --ref",
				"az vm list --debug",
				"az vm list -g a @more",
				"az vm list $x",
				"az rest --url a",
			],
			write: ["az group delete -n list", "az vm start -n a", "az account set -s a", "az aks get-credentials -n a"],
		},
	}),
];
