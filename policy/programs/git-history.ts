import { mayBeOption, PRINTED_NUMBERS, PRINTED_WORDS, type Value } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { type Usage, words } from "../rules/rule.ts";
import { writeUnlessPreviewed } from "./previews.ts";

// Left out: --ext-diff and --textconv run programs, --remerge-diff writes objects, --stdin reads more options.
const DIFF = {
	flags: `-p -u -s -W -z -D -w -b -a -R --patch --no-patch --function-context --raw --patch-with-raw --patch-with-stat
		--numstat --shortstat --cumulative --check --summary --name-only --name-status --compact-summary --binary
		--full-index --no-color --no-abbrev --no-prefix --default-prefix --irreversible-delete --find-copies-harder
		--no-renames --rename-empty --no-rename-empty --follow --no-follow --minimal --ignore-all-space --text --quiet
		--ignore-space-change --ignore-space-at-eol --ignore-cr-at-eol --ignore-blank-lines --indent-heuristic --patience
		--no-indent-heuristic --histogram --no-color-moved --no-relative --exit-code --no-ext-diff --no-textconv
		--ita-invisible-in-index --ita-visible-in-index --pickaxe-all --pickaxe-regex`,
	valued: `-S -G -I -O -l --stat-width --stat-name-width --stat-graph-width --stat-count --ws-error-highlight
		--src-prefix --dst-prefix --line-prefix --inter-hunk-context --output-indicator-new --output-indicator-old
		--diff-algorithm --output-indicator-context --ignore-matching-lines --anchored --word-diff-regex --color-moved-ws
		--rotate-to --skip-to --find-object --diff-filter`,
	optional: `-U -X -B -M -C --unified --dirstat --dirstat-by-file --stat --color --abbrev --break-rewrites
		--find-renames --find-copies --word-diff --color-words --color-moved --relative --ignore-submodules --submodule`,
	outputs: "--output",
} satisfies Usage;

/** The options that only choose commits, and so leave the form of the output alone. */
const FILTERS = {
	flags: `-i -E -F -P --all --not --reflog --merges --no-merges --first-parent --exclude-first-parent-only --all-match
		--invert-grep --regexp-ignore-case --basic-regexp --extended-regexp --fixed-strings --perl-regexp --reverse
		--date-order --author-date-order --topo-order --no-min-parents --no-max-parents --remove-empty --full-history
		--dense --sparse --simplify-merges --simplify-by-decoration --show-pulls --cherry-pick --left-only --right-only
		--merge --do-walk --ignore-missing --single-worktree`,
	valued: `-n --max-count --skip --since --after --until --before --since-as-filter --author --committer --grep
		--grep-reflog --glob --exclude`,
	optional: "--branches --tags --remotes --min-parents --max-parents --ancestry-path --no-walk",
} satisfies Usage;

const FORMATS = {
	flags: `-g -c -m -t -r --oneline --graph --no-graph --abbrev-commit --no-abbrev-commit --parents --children
		--left-right --cherry --cherry-mark --boundary --walk-reflogs --relative-date --no-notes --show-signature
		--no-show-signature --no-expand-tabs --log-size --full-diff --cc --dd --no-diff-merges --combined-all-paths --root
		--no-commit-id --always --count`,
	valued: "--date --encoding --diff-merges",
	optional: "--pretty --format --notes --show-notes --expand-tabs --show-linear-break",
} satisfies Usage;

function merged(...parts: Usage[]): Usage {
	const list = (kind: "flags" | "valued" | "optional"): string => parts.map((part) => part[kind] ?? "").join(" ");
	return { flags: list("flags"), valued: list("valued"), optional: list("optional"), outputs: DIFF.outputs };
}

/** These take the next word in every version of git, provided that they are not part of a bundle. */
const SEARCHES = "-n -S -G --max-count --skip --grep --author --committer --since --until --after --before";

/**
 * Git reads these arguments in several passes, each of which takes out the words that it knows. So a value that looks
 * like an option can vanish and shift the rest: `git log --grep -q --author --output=f` writes a file. One such value
 * is safe after an option in `certain`, as long as there is no other that it could expose. `opensAfterDashes` tells
 * whether the words after `--` can still be options.
 */
function revisionRules(certain: string, opensAfterDashes: (call: Call) => boolean = () => false): Usage {
	const names = words(certain);
	return {
		check(call) {
			const paths = call.operands.slice(call.doubleDash ?? call.operands.length).filter(mayBeOption);
			const whole = new Set(call.args);
			const dashed = call.options.filter(
				({ word, value }) => value && value !== word && whole.has(value) && mayBeOption(value),
			);
			const doubtful = dashed.find(({ word }) => dashed.length + paths.length > 1 || !names.includes(word.text));
			const exposed = doubtful?.value ?? (opensAfterDashes(call) ? paths[0] : undefined);
			if (exposed && call.literal(exposed) !== undefined) call.unproven("may read this word as an option", exposed);
			for (const style of call.values("--diff-merges")) {
				if (call.literal(style)?.startsWith("r")) call.unproven("writes objects when it merges again", style);
			}
		},
		note: "not `--diff-merges=remerge`, or a value that git may read as an option",
	};
}

const CHOOSERS = new Set([
	...Object.values(FILTERS).flatMap(words),
	"-NUMBER",
	"-S",
	"-G",
	"--diff-filter",
	"--follow",
]);

/** Whether every option only chooses commits or is one of `others`. */
function onlyChooses(call: Call, ...others: string[]): boolean {
	// A dashed value can be an option of an earlier pass, such as `-h`, which prints the usage.
	return call.options.every(
		({ name, value }) =>
			name === "-NUMBER" || ((CHOOSERS.has(name) || others.includes(name)) && !(value && mayBeOption(value))),
	);
}

function printedHashes(call: Call): Value | undefined {
	const formats = call.options.filter(({ name }) => name === "--format" || name === "--pretty");
	const isHash = formats.every(({ value }) => value?.exact && /^(?:t?format:)?%[hH]$/.test(value.text));
	return formats.length > 0 && isHash && onlyChooses(call, "--format", "--pretty") ? PRINTED_WORDS : undefined;
}

const WALK: Usage = { ...merged(DIFF, FILTERS, FORMATS), counts: true };

export const LOG: Usage = {
	...merged(WALK, {
		flags: "-q --source --no-decorate --clear-decorations --mailmap --no-mailmap --use-mailmap --no-use-mailmap",
		valued: "-L --decorate-refs --decorate-refs-exclude",
		optional: "--decorate",
	}),
	counts: true,
	...revisionRules(`${SEARCHES} -L`),
};

/** `git stash` drops the `--` before it hands the rest on. */
export const STASH_LOG: Usage = {
	...merged(LOG, { flags: "--include-untracked --no-include-untracked --only-untracked" }),
	counts: true,
	...revisionRules("", () => true),
};

const PATCH_RULES = revisionRules("", () => true);

/** The subcommands that take git's revision and diff options. */
export const HISTORY: Readonly<Record<string, Usage>> = {
	log: { ...LOG, prints: printedHashes },
	"show whatchanged": LOG,
	"diff diff-tree diff-index diff-files": {
		...merged(WALK, { flags: "-q --cached --staged --merge-base --no-index --base --ours --theirs" }),
		counts: true,
		...revisionRules("-S -G"),
	},
	"rev-list": {
		...merged(WALK, {
			flags: "--objects --no-object-names --header --timestamp --no-commit-header --use-bitmap-index",
			optional: "--disk-usage",
		}),
		counts: true,
		...revisionRules(SEARCHES),
		prints(call) {
			if (call.option("--count") && onlyChooses(call, "--count", "--left-right")) return PRINTED_NUMBERS;
			return onlyChooses(call) ? PRINTED_WORDS : undefined;
		},
	},
	shortlog: {
		...merged(
			{ ...FILTERS, valued: FILTERS.valued.replace("-n ", "").replace("--committer ", "") },
			{ flags: "-c -n -s -e --committer --numbered --summary --email", valued: "--group --date" },
			{ optional: "-w --format --pretty" },
		),
		counts: true,
		...revisionRules("--grep --author --since --until --after --before"),
	},
	"blame annotate": {
		flags: `-b -f -n -p -c -t -l -s -e -w --incremental --root --show-stats --no-progress --show-name --show-number
			--porcelain --line-porcelain --show-email --color-lines --color-by-age --minimal --first-parent --reverse
			--no-textconv --follow`,
		valued: "-L -S --ignore-rev --ignore-revs-file --contents --date --since --after --encoding --diff-algorithm",
		optional: "-C -M --abbrev",
		outputs: DIFF.outputs,
		// In `git blame -- <file> <rev>` the last word goes to the revision parser.
		...revisionRules(
			"-L",
			({ operands, doubleDash = 0 }) => operands.length > doubleDash + 1 || operands.some(({ many }) => many),
		),
	},
	"range-diff": {
		...merged(DIFF, {
			flags: "--no-dual-color --dual-color --left-only --right-only --no-notes",
			valued: "--creation-factor",
		}),
		...PATCH_RULES,
	},
	"format-patch": {
		flags: "-n -N -k -p -s --stdout --no-stat --no-signature --no-binary --zero-commit --root --full-index",
		valued: "--subject-prefix --base",
		optional: "-U -M -C --stat --unified",
		counts: true,
		outputs: DIFF.outputs,
		check(call) {
			if (!call.option("--stdout")) writeUnlessPreviewed(call, "writes patch files");
			PATCH_RULES.check?.(call);
		},
		note: "only with `--stdout`",
	},
};
