import type { Call } from "../rules/call.ts";
import { program, type Rule, words } from "../rules/rule.ts";
import { GROUPS } from "./cloud-gcloud-groups.ts";
import { checkOptions, hasOption, isChangingVerb, part, reportChange, reportOther } from "./cloud-words.ts";

const GLOBALS = {
	flags: "-q --quiet",
	valued: "--account --billing-project --configuration --flatten --format --project --verbosity",
};
const TRACKS = new Set(words("alpha beta preview"));
const KNOWN_GROUPS = new Set(words(GROUPS));

const READING_VERB = /^(?:list|describe|search)(?:-|$)/;
const OTHER_VERBS = new Set(
	words(`get-iam-policy get-ancestors get-ancestors-iam-policy get-effective-firewalls get-health get-named-ports
	get-server-config get-serial-port-output get-status get-value test-iam-permissions`),
);
/** A group and a verb that reads only there. */
const OTHER_QUERIES = new Set(
	words(`gcloud/info gcloud/version gcloud/help config/get logging/read logs/read logs/tail builds/log storage/ls
	storage/cat storage/du`),
);
/** `--flags-file` holds more options, and the other files are written or replace the login. */
const HARMFUL_OPTION =
	/^-[^-]|^--$|-files?$|^--(?:log-http|impersonate-service-account|trace-token|destination|out|output)$|-(?:path|dir|directory)$|^--(?:show|include|reveal)-(?:secret|password|key|token|credential)/;

function isGroup(path: readonly string[], index: number): boolean {
	const word = path[index] ?? "";
	if (index === 0 && TRACKS.has(word)) return true;
	return KNOWN_GROUPS.has(word) || KNOWN_GROUPS.has(`${parentOf(path, index)}/${word}`);
}

function parentOf(path: readonly string[], index: number): string {
	const parent = path[index - 1];
	return parent === undefined || (index === 1 && TRACKS.has(parent)) ? "gcloud" : parent;
}

/** The verb is the first word that is no group, since an operand can look like one: `instances delete list`. */
function endsInVerb(path: readonly string[]): boolean {
	return path.length > 0 && !isGroup(path, path.length - 1);
}

function isQuery(group: string, verb: string): boolean {
	// `auth describe` prints the refresh token.
	if (group === "auth") return verb === "list";
	return READING_VERB.test(verb) || OTHER_VERBS.has(verb) || OTHER_QUERIES.has(`${group}/${verb}`);
}

function checkGcloud(call: Call): void {
	const { path, rest } = part(call, GLOBALS, endsInVerb);
	const verb = endsInVerb(path) ? (path.at(-1) ?? "") : "";
	const group = parentOf(path, path.length - 1);
	const asksForHelp = rest.length === 1 && rest[0]?.exact && /^(?:-h|--help)$/.test(rest[0].text);
	if (asksForHelp || isQuery(group, verb)) {
		if (!asksForHelp)
			checkOptions(call, rest, (name) => name === "-q" || !HARMFUL_OPTION.test(name) || isListing(name));
		// It asks whether to enable an API, where no answer means no, and whether to install a track, where it means yes.
		if (!hasOption(call, "-q --quiet")) call.takesKeys();
		else if (TRACKS.has(path[0] ?? "")) call.unproven("installs a missing component when it has `--quiet`");
	} else if (
		verb === "get-credentials" ||
		(path[0] === "config" && /^(?:set|unset|create|delete|activate)$/.test(verb))
	)
		call.write("changes settings");
	else if (group !== "gcloud" && (isChangingVerb(verb) || verb === "start" || `${group}/${verb}` === "storage/rm"))
		reportChange(call, "-h --help --dry-run --validate-only");
	else reportOther(call, path, verb !== "" && !/^(?:ssh|scp)$/.test(verb) && (!rest[0] || rest[0].text[0] === "-"));
}

/** The short options of `storage ls`, `du` and `cat`. */
function isListing(name: string): boolean {
	return /^-[abclLrRs]+$/.test(name);
}

export const GCLOUD: readonly Rule[] = [
	program("gcloud", {
		syntax: "custom",
		needsHost: true,
		about: "-v --version",
		check: checkGcloud,
		note: "`list`, `describe`, `search`, `get-iam-policy`, reading logs and a few more, in a known group; not for credentials, and with no option that names a file",
		examples: {
			read: [
				"gcloud config list",
				"gcloud config get-value project",
				"gcloud auth list",
				"gcloud projects list | head",
				"gcloud --project a compute instances list --filter='zone:b' --format=json",
				"gcloud run services describe delete --region a",
				"gcloud beta container clusters list",
				"gcloud secrets versions list a",
				"gcloud logging read 'severity>=ERROR' --limit 5",
				"gcloud storage ls -l gs://a",
				"gcloud compute instances delete --help",
			],
			unproven: [
				"gcloud compute ssh list",
				"gcloud later frob list",
				"gcloud auth print-access-token",
				"gcloud auth describe a",
				"gcloud secrets versions access latest --secret a",
				"gcloud iam oauth-clients credentials describe a",
				"gcloud kms keys versions describe 1 --attestation-file=c.txt",
				"gcloud projects list --flags-file a.yml",
				"gcloud projects list --log-http",
				"gcloud projects list $x",
				"gcloud -q alpha projects list",
				"yes | gcloud compute instances list",
			],
			write: [
				"gcloud compute instances delete list",
				"gcloud compute instances --project list delete a",
				"gcloud run deploy list",
				"gcloud config set project list",
				"gcloud container clusters get-credentials a",
			],
		},
	}),
];
