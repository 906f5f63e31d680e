import type { Call } from "../rules/call.ts";
import { program, type Rule, type Usage } from "../rules/rule.ts";
import { changing } from "./previews.ts";
import { elsewhere, RUNS_CODE } from "./tooling.ts";

const CHANGES_REPOSITORY: Usage = changing("changes a repository", "--dry-run");
const SENDS: Usage = elsewhere(changing("sends changes elsewhere", "--dry-run"));
const CHANGES_ISSUES: Usage = changing("changes issues", "--dry-run");
const JJ_QUERY: Usage = { unproven: "can write to .jj, and run the programs that its settings name" };

/** `#(…)` runs a command, and the `E` and `T` modifiers expand a value, such as a pane's title, as a format again. */
const ACTIVE_FORMAT = /#\(|[{;][ET][;:]/;

/**
 * A word that ends in `;` starts another tmux command. A target may be known only at run time if no operand follows,
 * because the next word is then an option, which is no command.
 */
function checkTmux(call: Call): void {
	const targets = call.values("-t", "-b");
	const formats = [...call.values("-F", "-f", "-S", "-E"), ...call.operands];
	for (const word of call.operands.length > 0 ? [...targets, ...formats] : formats) call.literal(word);
	for (const word of call.args) if (word.text.endsWith(";")) call.unproven("is followed by another tmux command", word);
	for (const word of formats) {
		// `display-message` passes its text through strftime first, which can take characters out.
		const isHidden = call.label.includes("display") && word.text.includes("%");
		if (isHidden || ACTIVE_FORMAT.test(word.text)) call.unproven("has a format that can run a command", word);
	}
}

function tmux(flags: string, valued: string): Usage {
	return { syntax: "ordered", flags, valued, check: checkTmux, note: "one command, and no `#(…)` in a format" };
}

/** Without `-p`, the text goes to a paste buffer or to the user's status line. */
function tmuxPrinting(flags: string, valued: string): Usage {
	return {
		...tmux(`-p ${flags}`, valued),
		check(call) {
			checkTmux(call);
			if (!call.option("-p")) call.unproven("changes what tmux holds or shows unless it has `-p`");
		},
		note: "only with `-p`; one command, and no `#(…)` in a format",
	};
}

export const DEVTOOLS: readonly Rule[] = [
	program("tmux", {
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		// -c runs a command and -f loads a file of them. `list-keys` and `list-commands` start a server.
		flags: "-u",
		valued: "-L -S",
		about: "-V",
		subcommands: {
			"list-sessions ls list-windows lsw list-panes lsp list-clients lsc list-buffers lsb": tmux("-a -s", "-F -f -t"),
			"has-session has": tmux("", "-t"),
			"show-options show show-window-options showw show-environment showenv show-hooks": tmux(
				"-A -g -p -q -s -v -w",
				"-t",
			),
			"show-buffer showb": tmux("", "-b"),
			"capture-pane capturep": tmuxPrinting("-a -e -C -J -N -q", "-t -S -E"),
			"display-message display": tmuxPrinting("-a", "-t -F"),
			"save-buffer saveb": { ...changing("writes a file", "-"), elsewhere: false },
			"run-shell run if-shell if source-file source": RUNS_CODE,
			[`new-session new new-window neww split-window splitw send-keys send paste-buffer pasteb kill-server kill-session
				kill-window killw kill-pane killp respawn-pane respawn-window rename-session rename-window set-option set setw
				set-environment setenv set-hook set-buffer load-buffer pipe-pane select-pane select-window
				resize-pane resize-window switch-client clear-history bind-key bind unbind-key unbind`]: {
				changes: "changes a tmux session",
			},
		},
		examples: {
			read: ["tmux ls", "tmux list-panes -a -F '#{pane_id} #S'", 'tmux capture-pane -t "$s" -p -S -50', "tmux show -g"],
			unproven: [
				"tmux ls \\; kill-server",
				"tmux has -t 'a;' kill-server",
				'tmux has -t "$s" kill-server',
				"tmux ls -F '#(ls)'",
				'tmux ls -F "$f"',
				"tmux display -p '#{E:pane_title}'",
				"tmux show -g '#(ls)'",
				"tmux capture-pane -t a",
			],
			write: ["tmux send-keys -t a ls Enter", "tmux kill-server"],
		},
	}),
	program("workmux", {
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		about: "-V --version -h --help",
		subcommandHelp: true,
		subcommands: {
			"list ls": { flags: "--pr --json" },
			status: { flags: "--json --git --all" },
			capture: { valued: "-n --lines" },
			wait: { flags: "--any", valued: "--status --timeout" },
			"path docs changelog help": {},
			run: RUNS_CODE,
			"add open close merge rebase remove rm send init setup update": changing(
				"changes worktrees or their agents",
				"--dry-run",
			),
		},
		examples: { read: ["workmux status a --json", "workmux capture a -n 50"], write: ["workmux merge a"] },
	}),
	program("bd", {
		obeysFolder: true,
		flags: "-q -v --json --quiet --verbose --readonly --sandbox",
		about: "-V --version version -h --help",
		subcommandHelp: true,
		subcommands: {
			help: {},
			"list show ready blocked search count status stats graph children": {
				unproven: "can start a database server, migrate its data and write to .beads",
			},
			"dep label comments": { subcommands: { "add remove rm": CHANGES_ISSUES } },
			"create new q update edit close reopen delete note comment defer undefer rename import sync init": CHANGES_ISSUES,
		},
		examples: {
			read: ["bd --version", "bd create --help"],
			unproven: ["bd list"],
			write: ["bd close a-1", "bd dep add a b"],
		},
	}),
	// No reading form: even `root` loads the settings in .jj, which name programs, and can migrate them. Queries also
	// record the working copy, merge concurrent operations and rebuild the index.
	program("jj", {
		obeysFolder: true,
		flags: "--no-pager --ignore-working-copy --quiet",
		valued: "-R --repository --color",
		subcommands: {
			"root version status st log diff show evolog": JJ_QUERY,
			file: { subcommands: { "list show annotate": JJ_QUERY, "track untrack chmod": CHANGES_REPOSITORY } },
			"op operation": { subcommands: { "log show": JJ_QUERY, "restore revert undo abandon": CHANGES_REPOSITORY } },
			"bookmark b": {
				subcommands: { "list l": JJ_QUERY, "create set move delete forget rename track untrack": CHANGES_REPOSITORY },
			},
			git: { subcommands: { push: SENDS, "fetch clone init import export": CHANGES_REPOSITORY } },
			"new commit ci describe desc edit squash split rebase abandon restore revert undo absorb duplicate fix":
				CHANGES_REPOSITORY,
		},
		examples: {
			unproven: ["jj status", "jj log --ignore-working-copy", "jj root", "jj --version"],
			write: ["jj new", "jj git push"],
		},
	}),
	// No reading form: queries rewrite caches in .hg, and even `version` loads the extensions that .hg/hgrc names.
	program("hg", {
		obeysFolder: true,
		subcommands: {
			push: SENDS,
			"commit ci pull update up clone init strip": CHANGES_REPOSITORY,
			"add addremove merge revert remove rm rename mv rebase purge": changing(
				"changes a repository",
				"-n --dry-run -p --print -P --preview",
			),
		},
		examples: { unproven: ["hg status"], write: ["hg commit -m a"] },
	}),
	program("svn", {
		needsHost: true,
		obeysFolder: true,
		// --diff-cmd, --config-dir and --config-option can run programs.
		about: "--version --help help",
		subcommands: {
			"status st info log diff di cat list ls blame annotate propget pg proplist pl": {
				flags: "-v -q -R --verbose --quiet --recursive --xml --summarize --stop-on-copy --no-ignore --non-interactive",
				valued: "-r -c -l --revision --change --limit --depth --show-item",
			},
			"commit ci import": SENDS,
			"add update up checkout co delete rm move mv copy cp revert merge switch mkdir propset cleanup":
				CHANGES_REPOSITORY,
		},
		examples: { read: ["svn log -l 5"], unproven: ["svn diff --diff-cmd x"], write: ["svn update"] },
	}),
	program("claude codex gemini opencode", {
		needsHost: true,
		obeysFolder: true,
		unproven: "runs an agent",
		interpreter: true,
		about: "--version",
		examples: { read: ["codex --version"], unproven: ["claude -p hello"] },
	}),
];
