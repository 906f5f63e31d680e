import {
	type Arg,
	is,
	mayBe,
	mayBeOption,
	NO_DASH,
	PLAIN_FIELDS,
	PRINTED_WORDS,
	something,
	type Value,
} from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { NO_ARGUMENTS, program, type Rule, type Usage, words } from "../rules/rule.ts";
import { HISTORY } from "./git-history.ts";
import { REF_NAME, REFS } from "./git-refs.ts";
import { changing, writeUnlessPreviewed } from "./previews.ts";
import { elsewhere, online, operandAt } from "./tooling.ts";

/** Settings that only shape output, whatever their value. Keys are caseless. */
const DISPLAY_SECTION = /^(?:color|column|advice|grep|status)\./;
const DISPLAY_KEYS = new Set(
	words(`core.quotepath core.abbrev core.filemode core.whitespace diff.renames diff.renamelimit diff.noprefix
		diff.context diff.mnemonicprefix diff.algorithm diff.colormoved diff.relative diff.autorefreshindex log.date
		log.decorate log.follow log.mailmap log.abbrevcommit blame.date branch.sort tag.sort versionsort.suffix
		i18n.logoutputencoding`),
);
/** Settings that name or start a program, with the values that turn it off. */
const SWITCHED_OFF =
	/^(?:core\.pager=(?:cat)?|pager\.[\w-]+=(?:cat|false)|(?:core\.fsmonitor|log\.showsignature)=false)$/;

function checkSettings(call: Call): void {
	for (const setting of call.values("-c")) {
		const { text, exact } = setting;
		const end = text.includes("=") ? text.indexOf("=") : text.length;
		const key = text.slice(0, end).toLowerCase();
		if ((exact || end < text.length) && (DISPLAY_SECTION.test(key) || DISPLAY_KEYS.has(key))) continue;
		if (call.literal(setting) !== undefined && !SWITCHED_OFF.test(key + text.slice(end)))
			call.unproven("can be made to run a program by a `-c` setting", setting);
	}
}

/** If a subcommand's first argument is `--help`, git hands the rest to `git help`, whose `-w` opens a browser. */
function checkHelp(call: Call): void {
	for (const [index, arg] of call.args.entries()) {
		if (arg.exact && arg.text === "--help") call.unproven("can open a browser with options after `--help`");
		else if (mayBe(arg, "--help") && (arg.many || call.args.slice(index + 1).some(mayBeOption)))
			call.unprovenWord(arg, "could be `--help`, whose options can open a browser");
		// A word that vanishes leaves the next one first.
		if (!arg.many) return;
	}
}

/** A subcommand with no harmful argument of its own. */
const QUERY: Usage = { syntax: "any", check: checkHelp, note: "a first word that could be `--help` only alone" };
const SENDS = "sends changes elsewhere";
const CHANGES = "changes a repository";

/** Whether each word is one of `options`, or an operand that stays free of dashed words even if git echoes it. */
function onlyOptions(args: readonly Arg[], options: RegExp): boolean {
	return args.every((arg) => (mayBeOption(arg) ? arg.exact && options.test(arg.text) : is(arg, PLAIN_FIELDS)));
}

function printedByRevParse({ args }: Call): Value | undefined {
	if (onlyOptions(args, /^(?:-q|--quiet|--verify|--short(?:=\d+)?)$/)) return PRINTED_WORDS;
	const line = args.every(({ exact }) => exact) ? args.map(({ text }) => text).join(" ") : "";
	if (/^--(?:show-toplevel|absolute-git-dir|git-dir|show-cdup)$/.test(line)) return something(NO_DASH);
	return /^--abbrev-ref (?:--symbolic-full-name )?(?:HEAD|@\{u(?:pstream)?\})$/.test(line) ? REF_NAME : undefined;
}

/** --filters and --textconv run programs. Git refuses them together with -p, -t, -s or -e. */
function checkCatFile(call: Call): void {
	const [mode] = call.args;
	if (mode?.exact && /^-[ptse]$/.test(mode.text)) return;
	for (const arg of call.args.filter(mayBeOption)) {
		const text = call.literal(arg) ?? "-p";
		if (
			!/^(?:-[ptsezZ]|--(?:batch(?:-check)?(?:=.*)?|batch-all-objects|buffer|unordered|follow-symlinks))$/s.test(text)
		)
			call.unproven("is not known to only read with this option", arg);
	}
}

/** A writer that only reports when it has one of the `previews` options. */
function previewing(previews: string, change: string, usage: Usage): Usage {
	const names = words(previews);
	return {
		...usage,
		flags: `${previews} ${usage.flags}`,
		check(call) {
			if (!call.option(...names)) writeUnlessPreviewed(call, change);
		},
		note: `only with ${names.map((name) => `\`${name}\``).join(" or ")}`,
	};
}

const SUBCOMMANDS: Readonly<Record<string, Usage>> = {
	...HISTORY,
	...REFS,
	[`status ls-files ls-tree for-each-ref show-ref show-branch name-rev cherry check-ignore check-attr check-mailmap
		check-ref-format count-objects patch-id stripspace var version verify-pack verify-commit verify-tag`]: QUERY,
	"rev-parse": { ...QUERY, prints: printedByRevParse },
	"merge-base": {
		...QUERY,
		prints: ({ args }) =>
			args.every((arg) => !mayBeOption(arg) || (arg.exact && /^(?:-a|--all|--octopus|--fork-point)$/.test(arg.text)))
				? PRINTED_WORDS
				: undefined,
	},
	"cat-file": { syntax: "custom", check: checkCatFile, note: "not `--filters` or `--textconv`" },
	grep: {
		// -O and --open-files-in-pager run a program on the matching files.
		flags: `-v -i -w -a -I -r -E -G -F -P -n -h -H -l -L -z -o -c -p -W -q --cached --no-index --untracked
			--invert-match --exclude-standard --no-exclude-standard --recurse-submodules --ignore-case --word-regexp --text
			--no-textconv --recursive --no-recursive --extended-regexp --basic-regexp --fixed-strings --perl-regexp
			--line-number --column --no-line-number --full-name --files-with-matches --name-only --files-without-match --null
			--only-matching --count --no-color --break --heading --no-heading --show-function --function-context --and --or
			--not --quiet --all-match`,
		valued: "-e -f -A -B -C -m --max-depth --context --before-context --after-context --threads --max-count",
		optional: "--color",
		counts: true,
	},
	describe: {
		// --dirty and --broken rewrite the index, even when optional locks are off.
		flags: "--contains --all --tags --long --first-parent --exact-match --always --debug",
		valued: "--candidates --match --exclude",
		optional: "--abbrev",
	},
	"hash-object": { flags: "--stdin --stdin-paths --no-filters --literally", valued: "-t", writes: "-w" },
	fsck: {
		flags: `-v --verbose --unreachable --dangling --no-dangling --tags --root --cache --no-reflogs --full --no-full
			--connectivity-only --strict --no-progress --name-objects`,
		writes: "--lost-found",
	},
	// --remote and --exec run programs. A first pass finds them and -o even as the value of another option, so the word
	// after --format and --prefix is judged on its own.
	archive: { flags: "-l -v --list --verbose", optional: "--format --prefix", outputs: "-o --output" },
	bundle: { subcommands: { "verify list-heads": { flags: "-q" }, "create unbundle": changing("writes objects", "-") } },
	// -w and -i start a browser and `info`.
	help: { flags: "-a -g -c -m --all --guides --config --man" },
	add: {
		...previewing("-n --dry-run", "stages changes", { flags: "-A -u -v -f --all --update --verbose --force" }),
		unproven: "locks the index even in a dry run",
		note: "a change, or unproven as a dry run",
	},
	clean: previewing("-n --dry-run", "deletes files", {
		flags: "-d -f -x -X -q --force --quiet",
		valued: "-e --exclude",
	}),
	apply: previewing("--check --stat --numstat --summary", "changes files", {
		// --3way and --build-fake-ancestor write even with --check.
		flags: "-R -v -z --reverse --verbose --cached --index --recount --ignore-whitespace --ignore-space-change",
		valued: "-p -C --exclude --include --directory --whitespace",
		writes: "--apply",
	}),
	"merge-tree": { unproven: "writes the merged objects into the repository" },
	difftool: { unproven: "runs another program", interpreter: true },
	lfs: {
		// Its queries create folders under .git/lfs.
		subcommands: {
			version: NO_ARGUMENTS,
			"install uninstall pull checkout untrack": changing(CHANGES),
			"push lock unlock": elsewhere(changing("changes the server", "-d --dry-run")),
			"fetch prune": changing(CHANGES, "-d --dry-run"),
		},
	},
	replace: {
		flags: "-l --list",
		optional: "--format",
		writes: "-d -e -f -g --delete --edit --force --graft --convert-graft-file",
		check(call) {
			if (call.operands.length > 0 && !call.option("-l", "--list")) call.write("replaces an object");
		},
		note: "operands only as patterns, after `--list`",
	},
	commit: changing(CHANGES, "--dry-run --short --porcelain --long"),
	"fetch pull": online(changing(CHANGES, "--dry-run")),
	"filter-repo": changing(CHANGES, "--dry-run"),
	clone: {
		...changing(CHANGES),
		destination: operandAt(1, "-b -c -j -o --branch --config --depth --filter --jobs --origin"),
	},
	init: { ...changing(CHANGES), destination: operandAt(0, "-b --initial-branch --template") },
	subtree: { subcommands: { push: elsewhere(changing(SENDS)) }, otherwise: changing(CHANGES) },
	maintenance: {
		subcommands: {
			"start stop": elsewhere(changing("changes the scheduled jobs")),
			"run register unregister": changing(CHANGES),
		},
	},
	"mv rm stage prune prune-packed read-tree unpack-objects": changing(CHANGES, "-n --dry-run"),
	"am rebase": changing(CHANGES, "--show-current-patch --show-current-patch=diff --show-current-patch=raw"),
	"commit-graph multi-pack-index index-pack": changing(CHANGES, "verify --verify"),
	"merge-file": changing(CHANGES, "-p --stdout"),
	"mergetool update-index": changing(CHANGES, "--tool-help --show-index-version"),
	[`backfill checkout checkout-index cherry-pick commit-tree fast-import fetch-pack filter-branch gc merge
		mktag mktree pack-refs repack reset restore revert switch update-ref update-server-info write-tree`]:
		changing(CHANGES),
	"push send-pack": elsewhere(changing(SENDS, "-n --dry-run")),
	"send-email": elsewhere(changing(SENDS, "--dry-run --dump-aliases")),
};

export const GIT: readonly Rule[] = [
	program("git", {
		obeysFolder: true,
		flags: `-P --no-pager --no-optional-locks --no-replace-objects --no-lazy-fetch --no-advice --literal-pathspecs
			--glob-pathspecs --noglob-pathspecs --icase-pathspecs`,
		valued: "-C -c",
		// These and --bare get round `safe.bareRepository`, so any folder's `config` file could name a program.
		runs: "--git-dir --work-tree --config-env",
		about: "-v -h --version --help --exec-path --man-path --html-path --info-path",
		subcommands: Object.fromEntries(
			Object.entries(SUBCOMMANDS).map(([names, usage]) => [names, { ...usage, about: "-h --help" }]),
		),
		check: checkSettings,
		note: "`-c` only for settings that shape output or turn the pager off",
		examples: {
			read: [
				"git --version",
				"git commit --help",
				'git -C "$dir" --no-pager -c color.ui=never -c core.pager=cat status -sb',
				"git log --oneline --graph --decorate -20 --since='2 weeks ago' main..HEAD -- src",
				'git log -S "$name" -p',
				"git log --grep --force",
				'git log --follow --format=%h -- "$f"',
				"git log -L 1,9:a.txt",
				"git diff --cached --stat -U0",
				"git diff --stat -- $(git ls-files -m)",
				"git diff $(git merge-base HEAD main)",
				"git diff $(git merge-base HEAD main)..HEAD",
				"git show $(git rev-parse --short HEAD)",
				"git show $(git log -1 --format=%H -- a.txt)",
				'for c in $(git rev-list -3 HEAD); do git show --stat "$c"; done',
				"git log origin/$(git branch --show-current)..HEAD",
				'git diff "$(git rev-parse --show-toplevel)/a.txt"',
				'git show "HEAD:$f"',
				'git blame -w -L 1,9 -- "$f"',
				"git shortlog -sne --all",
				"git grep -niE -e a --and -e b -- '*.ts'",
				"git describe --tags --abbrev=0",
				"git range-diff a..b c..d",
				"git format-patch -1 --stdout",
				"git branch -avv --sort=-committerdate",
				"git branch --list 'fix/*'",
				"git branch --merged",
				"git tag -n9 v1",
				"git tag --contains HEAD",
				"git stash list",
				"git stash show -p 'stash@{0}'",
				"git reflog -n 5",
				"git reflog show main --date=iso",
				"git remote -v",
				"git remote get-url origin",
				"git remote show origin",
				"git ls-remote --heads git@example.com:o/r.git",
				"git worktree list --porcelain",
				"git config user.name",
				"git config --global --list",
				"git config -f .gitmodules --get-regexp path",
				"git config get user.name",
				"git submodule status --recursive",
				"git notes show HEAD",
				"git symbolic-ref --short HEAD",
				'git cat-file -p "$hash"',
				"git ls-files -- $x",
				'git rev-parse "$x"',
				"git replace -l 'a*'",
				"git clean -ndx",
				"git apply --check a.patch",
			],
			unproven: [
				"git st",
				"git -c core.fsmonitor=./x status",
				"git -c core.pager=less log",
				'git -c "color.ui$x" log',
				"git --git-dir=x log",
				"git --bare log",
				"git --exec-path=. log",
				"git status --help -w",
				"git status $x",
				'git ls-files "$x" "$y"',
				"git status $(git rev-parse -q --verify x) --help -w",
				"git rerere status",
				"git log $x",
				"git log --grep -q --author --output=c.txt",
				"git log --grep -L -- x --output=c.txt",
				"git log -pn --output=c.txt",
				'git diff -L "$x"',
				"git blame -- a.txt --output=c.txt",
				"git stash list -- --output=c.txt",
				"git log $(git branch --show-current)",
				"git log $(git rev-parse 'a --output=c.txt')",
				"git log $(git log -1 --format=%s)",
				"git log $(git rev-list --boundary a..b)",
				"git show --remerge-diff",
				"git show --diff-merges=r",
				"git diff --ext-diff",
				"git diff --output=/tmp/a.diff",
				"git grep -Ounlink three",
				"git describe --dirty",
				"git merge-tree a b",
				"git cat-file --filters HEAD:a.txt",
				"git branch --list --no-list topic",
				"git branch $x",
				"git tag -n-1 v2",
				"git config user.$x",
				"git add -n .",
				"git clean -n --no-dry-run -f",
				"git ls-remote --upload-pack=./x .",
				"git ls-remote 'ext::./x'",
				"git remote show helper://x",
				"git submodule foreach ls",
			],
			write: [
				"git add -A",
				"git -c user.name=x commit -m x",
				"git --git-dir x push",
				"git fetch",
				"git diff --output=c.txt",
				"git branch topic",
				"git branch -v topic",
				"git branch --sort --list topic",
				"git branch -D old",
				"git tag v2",
				"git stash",
				"git stash pop",
				"git stash -m list",
				"git reflog expire --all",
				"git remote add up ../x",
				"git worktree add ../x",
				"git config user.name x",
				"git config user.name --list",
				"git config --unset user.name",
				"git config edit",
				"git symbolic-ref HEAD refs/heads/old",
				"git hash-object -w a.txt",
				"git format-patch -1",
				"git archive --prefix --output=c.txt HEAD",
				"git clean -fd",
				"git clean -f -e -n",
				"git apply --stat --apply a.patch",
			],
		},
	}),
];
