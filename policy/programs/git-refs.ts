import { type Arg, mayBeOption, SOLID, something, type Value } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { NO_ARGUMENTS, type Usage } from "../rules/rule.ts";
import { LOG, STASH_LOG } from "./git-history.ts";
import { changing, writeUnlessPreviewed } from "./previews.ts";

/** A ref's name has no blank or glob character, but it can begin with a dash. */
export const REF_NAME: Value = something(SOLID);

const FILTERS = ["--contains", "--no-contains", "--merged", "--no-merged", "--points-at"];

// Negations such as --no-list and --no-points-at are left out: they turn a listing back into a creation.
const LISTING = {
	flags: "-l -i --list --ignore-case --no-color --no-column --omit-empty",
	valued: `${FILTERS.join(" ")} --sort --format`,
	optional: "--color --column",
} satisfies Usage;

/** An operand is a pattern after any of `listers`, and otherwise the name of a new ref. */
function createsUnless(what: string, ...listers: string[]): (call: Call) => void {
	return (call) => {
		const [name] = call.operands;
		if (!name || call.option("-l", "--list", ...FILTERS, ...listers)) return;
		if (mayBeOption(name) && !name.exact) call.unprovenWord(name);
		else writeUnlessPreviewed(call, `creates ${what}`);
	};
}

/** `ext::…` runs a command, an unknown scheme runs `git-remote-<scheme>`, and `git://` sends raw text to any port. */
function checkRemote(call: Call, remote: Arg | undefined): void {
	if (!remote || /^(?:https?|ssh|file):\/\//.test(remote.text)) return;
	if (/::|:\/\//.test(call.literal(remote) ?? "")) call.unproven("can run a transport helper for this address", remote);
}

const REMOTE_NOTE = "a remote's name, a path, or an HTTP or SSH address";

const CONFIG = {
	flags: `-z --global --system --local --worktree --null --name-only --show-origin --show-scope --includes --no-includes
		--bool --int --bool-or-int --bool-or-str --path --expiry-date --fixed-value`,
	valued: "-f -t --file --blob --type --default",
} satisfies Usage;
const CONFIG_QUERIES = ["-l", "--list", "--get", "--get-all", "--get-regexp", "--get-urlmatch", "--get-color"];

const CONFIG_BY_OPTION: Usage = {
	// `git config a.b --list` sets `a.b` to `--list`.
	syntax: "ordered",
	flags: `${CONFIG.flags} ${CONFIG_QUERIES.join(" ")}`,
	valued: CONFIG.valued,
	writes: "-e --edit --add --replace-all --unset --unset-all --rename-section --remove-section",
	check(call) {
		const [key, value] = call.operands;
		if (!key || call.option(...CONFIG_QUERIES)) return;
		if (key.many || !key.text.includes(".")) call.unproven("is not known to only read with this key", key);
		else if (value && !call.option("--get-colorbool")) call.write("changes a setting");
	},
	note: "a query option, or a key with no value",
};

const STASHES: Usage = changing("changes the stash or the working tree");
const SUBMODULE_STATUS: Usage = { flags: "-q --quiet --cached --recursive" };

/** The subcommands that both show and change refs, remotes and settings. */
export const REFS: Readonly<Record<string, Usage>> = {
	branch: {
		flags: `${LISTING.flags} -a -r -v -q --all --remotes --verbose --quiet --show-current --no-abbrev`,
		valued: LISTING.valued,
		optional: `${LISTING.optional} --abbrev`,
		writes: `-d -D -m -M -c -C -f -t -u --delete --move --copy --force --track --no-track --set-upstream-to
			--unset-upstream --edit-description --create-reflog --delete-merged`,
		// With -a or -r git refuses to create a branch.
		check: createsUnless("a branch", "-a", "-r", "--all", "--remotes"),
		prints: ({ args, options }) => (args.length === 1 && options[0]?.name === "--show-current" ? REF_NAME : undefined),
		note: "operands only as patterns, after `--list` or a filter",
	},
	tag: {
		...LISTING,
		optional: `${LISTING.optional} -n`,
		writes: "-a -s -u -f -d -m -F -e --annotate --sign --local-user --force --delete --message --file --edit",
		check(call) {
			// `-n-1` is git's own mark for an absent `-n`.
			for (const lines of call.values("-n")) {
				if (!/^\d*$/.test(call.literal(lines) ?? "")) call.unproven("needs a count after `-n`", lines);
			}
			createsUnless("a tag", "-n", "-v", "--verify")(call);
		},
		note: "operands only as patterns, after `--list`, `-n` or a filter",
	},
	"symbolic-ref": {
		flags: "-q --quiet --short --recurse --no-recurse",
		writes: "-d -m --delete",
		maxOperands: 1,
		check(call) {
			if (call.operands[1]?.exact) call.write("moves a ref");
		},
		prints: () => REF_NAME,
		note: "with one operand",
	},
	stash: {
		writes: "-m --message",
		subcommands: { "list show": STASH_LOG },
		bare: STASHES,
		otherwise: STASHES,
	},
	reflog: {
		subcommands: {
			show: LOG,
			"list exists": {},
			"expire delete drop write": changing("changes a reflog", "-n --dry-run"),
		},
		bare: LOG,
		otherwise: LOG,
	},
	remote: {
		flags: "-v --verbose",
		subcommands: {
			"get-url": { flags: "--push --all" },
			show: {
				flags: "-n",
				needsHost: true,
				check(call) {
					for (const remote of call.operands) checkRemote(call, remote);
				},
				note: REMOTE_NOTE,
			},
			"add rename remove rm set-head set-branches set-url update": changing("changes a remote"),
			prune: changing("changes a remote", "-n --dry-run"),
		},
		bare: { flags: "-v --verbose" },
	},
	"ls-remote": {
		needsHost: true,
		flags: "-q -t -b -h --quiet --tags --branches --heads --refs --get-url --exit-code --symref",
		valued: "--sort",
		runs: "--upload-pack --exec",
		check: (call) => checkRemote(call, call.operands[0]),
		note: REMOTE_NOTE,
	},
	worktree: {
		subcommands: {
			list: { flags: "-v -z --verbose --porcelain", valued: "--expire" },
			"add lock move prune remove repair unlock": changing("changes a worktree", "-n --dry-run"),
		},
	},
	config: {
		subcommands: {
			"get list": { flags: `${CONFIG.flags} --all --regexp --show-names`, valued: `${CONFIG.valued} --value --url` },
			"set unset edit rename-section remove-section": changing("changes a setting"),
		},
		bare: CONFIG_BY_OPTION,
		otherwise: CONFIG_BY_OPTION,
	},
	submodule: {
		flags: "-q --quiet --cached",
		subcommands: {
			status: SUBMODULE_STATUS,
			summary: { flags: "--cached --files", valued: "-n --summary-limit" },
			foreach: { unproven: "runs a command in each submodule", interpreter: true },
			"add init deinit update set-branch set-url sync absorbgitdirs": changing("changes a submodule"),
		},
		bare: SUBMODULE_STATUS,
	},
	notes: {
		valued: "--ref",
		subcommands: {
			"list show get-ref": {},
			"add copy append edit merge remove prune": changing("changes notes", "-n --dry-run"),
		},
		bare: { valued: "--ref" },
	},
	bisect: {
		subcommands: {
			log: NO_ARGUMENTS,
			"start bad good new old skip next reset replay run": changing("checks out another commit"),
		},
	},
	"sparse-checkout": {
		subcommands: {
			list: NO_ARGUMENTS,
			"init set add reapply disable clean": changing("changes the working tree", "-n --dry-run"),
		},
	},
	rerere: {
		subcommands: {
			"status remaining diff": { unproven: "creates .git/rr-cache" },
			"clear forget gc": changing("drops resolutions"),
		},
	},
};
