import { PRINTED_WORDS, type Value } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { api } from "./forges-api.ts";
import { changing, writeUnlessPreviewed } from "./previews.ts";
import { operandAt } from "./tooling.ts";

const CHANGES: Usage = changing("changes something on the server", "--dry-run --no-store");
const SETTINGS: Usage = { ...changing("changes the program's own settings", "--dry-run"), elsewhere: false };
const DOWNLOADS: Usage = { ...changing("writes files"), elsewhere: false };
const CLONES: Usage = { ...DOWNLOADS, destination: operandAt(1, "-u --upstream-remote-name") };
const LOGS_IN: Usage = changing("changes a login");
const REPOSITORY: Usage = { valued: "-R --repo", inherited: true, subcommandHelp: true };

/** A `--jq` filter that picks one number or hash from each result. */
const PICKS_ID = /^(?:\.\[\d*\](?: ?\| ?)?)?\.(?:number|databaseId|headRefOid|baseRefOid|headSha)$/;

function printedIds({ args }: Call): Value | undefined {
	const [fields, , option, filter] = args.slice(-4).map(({ text, exact }) => (exact ? text : ""));
	const picks = fields === "--json" && (option === "-q" || option === "--jq") && PICKS_ID.test(filter ?? "");
	// An earlier word could ask for the help text instead.
	const isPlain = args.every(({ text, exact }) => exact && !/^(?:--help|-[a-zA-Z]*h)/.test(text));
	return picks && isPlain ? PRINTED_WORDS : undefined;
}

/**
 * A gh command whose only harm is `-w` or `--web`, which opens a browser. Those without it take any arguments.
 * A long switch may have a value, as in `--draft=false`.
 */
function view(switches = "", valued = ""): Usage {
	const names = switches.split(/\s+/);
	return {
		flags: names.filter((name) => !name.startsWith("--")).join(" "),
		optional: names.filter((name) => name.startsWith("--")).join(" "),
		valued: `-q -t --jq --json --template ${valued}`,
		prints: printedIds,
	};
}

function list(switches = "", valued = ""): Usage {
	return view(switches, `-L --limit ${valued}`);
}

const ISSUE_FILTERS = "-a -A -l -m -S -s --app --assignee --author --label --milestone --search --state";

const GH: Readonly<Record<string, Usage>> = {
	api: api("--slurp --verbose", "-p -q -t --preview --jq --template --cache"),
	"status version licenses completion": ANY_ARGUMENTS,
	help: {},
	pr: {
		subcommands: {
			view: view("-c --comments"),
			"list ls": list("-d --draft", `${ISSUE_FILTERS} -B -H --base --head`),
			diff: { flags: "--name-only --patch", valued: "-e --color --exclude" },
			checks: view("--fail-fast --required --watch", "-i --interval"),
			status: ANY_ARGUMENTS,
			"checkout co": DOWNLOADS,
			"close comment create new edit lock merge ready reopen revert review unlock update-branch": CHANGES,
		},
	},
	issue: {
		subcommands: {
			view: view("-c --comments"),
			"list ls": list("", `${ISSUE_FILTERS} --mention --type`),
			status: ANY_ARGUMENTS,
			"close comment create new delete edit lock pin reopen transfer unlock unpin": CHANGES,
			develop: changing("creates a branch", "-l --list"),
		},
	},
	discussion: {
		subcommands: {
			view: list("-c --comments", "--after --order"),
			"list ls": list(
				"--answered",
				"-A -c -l -S -s --after --author --category --label --order --search --sort --state",
			),
			"comment create edit": CHANGES,
		},
	},
	run: {
		subcommands: {
			view: view("-v --exit-status --log --log-failed --verbose", "-a -j --attempt --job"),
			"list ls": { syntax: "any", prints: printedIds },
			watch: ANY_ARGUMENTS,
			download: DOWNLOADS,
			"cancel delete rerun": CHANGES,
		},
	},
	workflow: {
		subcommands: {
			view: { flags: "-y --yaml", valued: "-r --ref" },
			"list ls": ANY_ARGUMENTS,
			"disable enable run": CHANGES,
		},
	},
	repo: {
		subcommands: {
			view: view("", "-b --branch"),
			"list ls read-dir": ANY_ARGUMENTS,
			"read-file": { ...view("", "--ref"), outputs: "-o --output" },
			"autolink deploy-key gitignore license": {
				subcommands: { "list ls view": view(), "add create delete": CHANGES },
			},
			clone: CLONES,
			"archive create new delete edit fork rename sync unarchive": CHANGES,
		},
	},
	release: {
		subcommands: {
			view: view(),
			"list ls": ANY_ARGUMENTS,
			download: {
				flags: "--clobber --skip-existing",
				elsewhere: false,
				valued: "-A -p --archive --pattern",
				outputs: "-O --output",
				dashIsStdout: true,
				check(call) {
					if (!call.option("-O", "--output")) writeUnlessPreviewed(call, "writes files");
				},
				note: "only with `-O -`",
			},
			"create new delete delete-asset edit upload": CHANGES,
		},
	},
	search: {
		subcommands: {
			"code commits issues prs repos": list(
				`--archived --draft --include-prs --locked --merge --merged --no-assignee --no-label --no-milestone
				--no-project`,
				`-B -H --app --assignee --author --author-date --author-email --author-name --base --checks --closed --commenter
				--comments --committer --committer-date --committer-email --committer-name --created --extension --filename
				--followers --forks --good-first-issues --hash --head --help-wanted-issues --include-forks --interactions
				--involves --label --language --license --match --mentions --merged-at --milestone --number-topics --order
				--owner --parent --project --reactions --review --review-requested --reviewed-by --search-type --size --sort
				--stars --state --team-mentions --topic --tree --updated --visibility`,
			),
		},
	},
	gist: {
		subcommands: {
			view: { flags: "-r --raw --files", valued: "-f --filename" },
			"list ls": ANY_ARGUMENTS,
			clone: CLONES,
			"create new delete edit rename": CHANGES,
		},
	},
	label: {
		subcommands: { "list ls": list("", "-S --search --order --sort"), "clone create delete edit": CHANGES },
	},
	project: {
		subcommands: {
			"list ls view": list("--closed", "--format --owner"),
			"field-list item-list": ANY_ARGUMENTS,
			[`close copy create delete edit field-create field-delete item-add item-archive item-create item-delete item-edit
				link mark-template unlink`]: CHANGES,
		},
	},
	"ruleset rs": {
		subcommands: { "list ls view check": { flags: "-p --parents --default", valued: "-L -o --limit --org" } },
	},
	"cache org secret variable ssh-key gpg-key": {
		subcommands: { "list ls get": ANY_ARGUMENTS, "add set delete remove": CHANGES },
	},
	auth: { subcommands: { "status token": ANY_ARGUMENTS, "login logout refresh setup-git switch": LOGS_IN } },
	"config alias": { subcommands: { "list ls get": ANY_ARGUMENTS, "set delete import clear-cache": SETTINGS } },
	"extension extensions ext": {
		subcommands: { "list ls": NO_ARGUMENTS, "create install remove uninstall upgrade": SETTINGS },
	},
};

/** A glab command with the usual options for paging and output. `-w` and `--web` open a browser. */
function page(flags = "", valued = ""): Usage {
	return { flags, valued: `-F -p -P --output --page --per-page ${valued}` };
}

const GLAB_VIEW = page("-c -s --comments --system-logs --resolved --unresolved");
const GLAB_FILTERS = "-a -g -l -m --assignee --author --group --label --milestone --not-label --order --search --sort";

const GLAB: Readonly<Record<string, Usage>> = {
	api: api("", "--output"),
	version: NO_ARGUMENTS,
	help: {},
	mr: {
		subcommands: {
			"view show": GLAB_VIEW,
			"list ls": page(
				"-A -c -d -M --all --closed --draft --merged --not-draft",
				`${GLAB_FILTERS} -o -r -S -s -t --reviewer --source-branch --target-branch --created-after --created-before`,
			),
			diff: { flags: "--raw", valued: "--color" },
			"issues approvers": page(),
			checkout: DOWNLOADS,
			[`approve close create new delete for merge accept note comment rebase reopen revoke subscribe todo
				unsubscribe update`]: CHANGES,
		},
	},
	"issue incident": {
		subcommands: {
			"view show": GLAB_VIEW,
			"list ls": page(
				"-A -c -C --all --closed --confidential",
				`${GLAB_FILTERS} -e -i -O -s -t --epic --in --issue-type --iteration --not-assignee --not-author
					--output-format`,
			),
			"close create new delete note comment reopen subscribe unsubscribe update": CHANGES,
		},
	},
	"ci pipe pipeline": {
		// `view` and `status --live` are interactive, with keys that retry and cancel jobs.
		subcommands: {
			list: page(
				"-y --yaml-errors",
				`-a -b -n -o -r -s -u --name --order --ref --scope --sha --sort --source --status --updated-after
				--updated-before --username`,
			),
			status: { flags: "-c --compact", valued: "-b -F --branch --output" },
			"get trace": { flags: "-d --with-job-details", valued: "-b -F -p --branch --output --pipeline-id" },
			artifact: DOWNLOADS,
			"cancel delete retry run run-trig trigger": CHANGES,
		},
	},
	"repo project": {
		subcommands: {
			view: { valued: "-b -F --branch --output" },
			"list ls search contributors": page(
				"-a -G -m --all --include-subgroups --member --mine --starred",
				"-g -o -s -u --group --order --search --sort --user",
			),
			clone: CLONES,
			"archive create delete fork mirror publish transfer update": CHANGES,
		},
	},
	"release label milestone schedule variable": {
		subcommands: {
			"list ls view get": page("", "-g --group --project --search --state"),
			download: DOWNLOADS,
			"create delete edit run set update upload": CHANGES,
		},
	},
	auth: { subcommands: { status: { flags: "-a --all", valued: "--hostname" }, "login logout": LOGS_IN } },
	"config alias": {
		subcommands: { "get list": { flags: "-g --global", valued: "--host" }, "set edit delete": SETTINGS },
	},
};

export const FORGES: readonly Rule[] = [
	program("gh", {
		...REPOSITORY,
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		about: "-h --version --help",
		subcommands: GH,
		examples: {
			read: [
				"gh pr view 1 --repo o/r --json title,body --jq .title",
				"gh -R o/r pr list -s all -L 5 --draft=false",
				"gh pr diff 1 --name-only",
				"gh pr checks",
				"gh pr merge --help",
				"gh issue view 1 --comments",
				'gh run list -w "$workflow" $more',
				"gh run view $(gh run list -L 1 --json databaseId -q '.[0].databaseId') --log-failed",
				"gh search code 'a b' --owner o",
				"gh auth status",
				'gh api "repos/o/r/pulls/$n/comments" --paginate -H "Accept: application/json"',
				"gh api -X GET search/issues -f q=x",
				"gh api graphql -F n=\"$n\" -f query='query($n: Int!) { __schema { mutationType { name } } }'",
			],
			unproven: [
				"gh pr view 1 --web",
				"gh pr view -cw",
				"gh pr view $(gh pr list --json title -q '.[0].title')",
				"gh browse",
				"gh some-alias",
				'gh api -X "$method" repos/o/r',
				"gh api repos/o/r -H 'X-HTTP-Method-Override: DELETE'",
				"gh api graphql -F query=@a.txt",
				"gh api graphql -F query='{repo} { a }'",
				"gh api graphql --input a.txt",
				'gh api graphql -f query="$query"',
				'gh api graphql -f "$field"',
				"gh api graphql -f operationName=b -f query='query a { x } mutation b { y }'",
			],
			write: [
				"gh pr merge 1",
				"gh pr -R o/r checkout 1",
				"gh issue comment 1 -b x",
				"gh run download 1",
				"gh api repos/o/r/issues -f title=x",
				"gh api -X GET -X DELETE repos/o/r",
				"gh api repos/o/r/issues --input a.txt",
				"gh api graphql -f query='mutation { a }'",
			],
		},
	}),
	program("glab", {
		...REPOSITORY,
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		about: "-h -v --version --help",
		subcommands: GLAB,
		examples: {
			read: ["glab mr view 1 -c", "glab issue list -R o/r -l bug", "glab ci trace 1", "glab api projects/:id/issues"],
			unproven: ["glab mr view 1 -w", "glab ci view", "glab api projects/1/uploads --form file=@a.txt"],
			write: ["glab mr merge 1", "glab ci retry 1", "glab api projects/1/issues -f title=x"],
		},
	}),
];
