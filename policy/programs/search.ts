import { type Arg, mayBe, mayBeOption, PRINTED_NUMBERS, PRINTED_WORDS, type Value } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { optionTable } from "../rules/options.ts";
import { program, type Rule, type Usage } from "../rules/rule.ts";
import { judgeFd } from "../sublanguages/fd.ts";
import { judgeFind } from "../sublanguages/find.ts";

/** `grep -c` prints a bare number for standard input or one file. */
function printsCount({ args }: Call): Value | undefined {
	const start = args.findIndex((arg) => !arg.exact || !/^-[cEFPaivwx]+$/.test(arg.text));
	const operands = args.slice(start);
	const counts = start > 0 && args.slice(0, start).some((arg) => arg.text.includes("c"));
	const isPlain = operands.length <= 2 && !operands.some((arg) => arg.many || mayBeOption(arg));
	return counts && isPlain ? PRINTED_NUMBERS : undefined;
}

/** The folders of PATH are the user's choice, and are taken to be as sane as HOME. */
export function printsPrograms(names: readonly Arg[]): Value | undefined {
	return names.every((name) => name.exact && /^\w[\w.+-]*$/.test(name.text)) ? PRINTED_WORDS : undefined;
}

/** Before version 14, an option with a default does not take a next word that begins with a dash. */
function checkRipgrep(call: Call): void {
	for (const value of call.values("--engine")) if (mayBeOption(value)) call.unprovenWord(value);
}

const FD: Usage = {
	flags: `-H -I -u -s -i -g -F -a -l -L -p -0 -1 -q -h -V --hidden --no-hidden --no-ignore --ignore --no-ignore-vcs
		--ignore-vcs --no-ignore-parent --no-global-ignore-file --no-require-git --require-git --unrestricted
		--case-sensitive --ignore-case --glob --regex --fixed-strings --literal --absolute-path --relative-path
		--list-details --follow --no-follow --full-path --print0 --prune --quiet --has-results --show-errors
		--one-file-system --mount --xdev --help --version`,
	valued: `-d -E -t -e -S -o -c -j --and --max-depth --maxdepth --min-depth --exact-depth --exclude --type --extension
		--size --changed-within --changed-after --change-newer-than --newer --changed-before --change-older-than --older
		--owner --format --batch-size --ignore-file --color --threads --max-results --base-directory --path-separator
		--search-path`,
	optional: "--strip-cwd-prefix --hyperlink",
	runs: "-x -X --exec --exec-batch",
};

const FD_OPTIONS = optionTable(FD, undefined);

/** Objects to the operands that may begin with `mark`. */
function forbidStart(mark: string, why: string): (call: Call) => void {
	return (call) => {
		for (const word of call.operands) {
			if (word.text[0] === mark) call.unproven(why, word);
			else if (mayBe(word, mark)) call.unprovenWord(word);
		}
	};
}

/** The file types of ag and ack. */
const TYPES = `--cc --cpp --csharp --css --elixir --go --html --java --js --json --kotlin --make --markdown --perl --php
	--python --ruby --rust --sass --scala --shell --sql --swift --toml --ts --xml --yaml`;

export const SEARCH: readonly Rule[] = [
	program("grep egrep fgrep ggrep rgrep", {
		syntax: "any",
		prints: printsCount,
		examples: {
			read: ['grep -rn "$x" --include=*.ts . *', "grep -E 'rm|mv' a.txt", "echo $(($(grep -c x a.txt) + 1))"],
			unproven: ["echo $(($(grep -c x a.txt b.txt) + 1))", "echo $(($(grep -cH x a.txt) + 1))"],
			write: ["grep x a.txt > b.txt"],
		},
	}),
	program("zgrep zegrep zfgrep bzgrep xzgrep zstdgrep", {
		// Shell scripts that pass options on through `eval`. Only the common ones are listed, and -f makes a temporary file.
		flags: "-a -c -E -F -h -H -i -l -L -n -o -P -q -s -v -w -x",
		valued: "-A -B -C -e -m",
		examples: { read: ["zgrep -in -A 2 error logs/*.gz"], unproven: ["zgrep -f - a.gz"] },
	}),
	program("rg", {
		flags: `-. -0 -a -b -c -F -h -H -i -I -l -L -n -N -o -p -P -q -s -S -u -U -v -V -w -x -z --auto-hybrid-regex --binary
			--block-buffered --byte-offset --case-sensitive --column --count --count-matches --crlf --debug --files
			--files-with-matches --files-without-match --fixed-strings --follow --glob-case-insensitive --heading --help
			--hidden --ignore --ignore-case --ignore-dot --ignore-exclude --ignore-file-case-insensitive --ignore-files
			--ignore-global --ignore-messages --ignore-parent --ignore-vcs --include-zero --invert-match --json
			--line-buffered --line-number --line-regexp --max-columns-preview --messages --mmap --multiline
			--multiline-dotall --null --null-data --one-file-system --only-matching --passthrough --passthru --pcre2
			--pcre2-unicode --pcre2-version --pretty --quiet --require-git --search-zip --smart-case --sort-files --stats
			--stop-on-nonmatch --text --trace --trim --type-list --unicode --unrestricted --version --vimgrep --with-filename
			--word-regexp --no-auto-hybrid-regex --no-binary --no-block-buffered --no-byte-offset --no-column --no-config
			--no-context-separator --no-crlf --no-encoding --no-filename --no-fixed-strings --no-follow
			--no-glob-case-insensitive --no-heading --no-hidden --no-ignore --no-ignore-dot --no-ignore-exclude
			--no-ignore-file-case-insensitive --no-ignore-files --no-ignore-global --no-ignore-messages --no-ignore-parent
			--no-ignore-vcs --no-include-zero --no-invert-match --no-json --no-line-buffered --no-line-number
			--no-max-columns-preview --no-messages --no-mmap --no-multiline --no-multiline-dotall --no-one-file-system
			--no-pcre2 --no-pcre2-unicode --no-pre --no-require-git --no-search-zip --no-sort-files --no-stats --no-text
			--no-trim --no-unicode`,
		valued: `-A -B -C -d -e -E -f -g -j -m -M -r -t -T --after-context --before-context --color --colors --context
			--context-separator --dfa-size-limit --encoding --engine --field-context-separator --field-match-separator --file
			--generate --glob --hyperlink-format --iglob --ignore-file --max-columns --max-count --max-depth --maxdepth
			--max-filesize --path-separator --pre-glob --regex-size-limit --regexp --replace --sort --sortr --threads --type
			--type-add --type-clear --type-not`,
		// These are grep's. Ripgrep stops at them with an error, which tells the model more than a refusal would.
		optional: "-R --include --exclude --exclude-dir",
		runs: "--pre --hostname-bin",
		check: checkRipgrep,
		note: "every option but the two that run a program",
		examples: {
			read: ["rg -n -C2 -g '!dist' -tts foo src", "rg --files --hidden", 'rg -e "$x" src/*.ts', "rg -- --pre $x"],
			unproven: ["rg --pre unlink x a.txt", "rg x --hostname-bin=./a", "rg x *", 'rg "$x"', "rg --engine --pre=rm x"],
		},
	}),
	program("ag", {
		flags: `-0 -a -c -f -F -H -i -l -L -n -o -Q -r -R -s -S -t -u -U -v -w -z --all-types --all-text --case-sensitive
			--color --nocolor --column --count --filename --nofilename --files-with-matches --files-without-matches
			--fixed-strings --follow --group --nogroup --heading --noheading --nobreak --hidden --ignore-case --invert-match
			--list-file-types --literal --numbers --nonumbers --null --only-matching --silent --skip-vcs-ignores --smart-case
			--stats --unrestricted --vimgrep --word-regexp --help --version ${TYPES}`,
		valued: "-g -G -m -p --depth --file-search-regex --ignore --ignore-dir --max-count --path-to-ignore",
		// These take the next word only if it is a number.
		optional: "-A -B -C --after --before --context",
		runs: "--pager",
		examples: { read: ["ag -il --ts -C 2 foo src"], unproven: ["ag --pager rm x", "ag -A --pager=rm x"] },
	}),
	program("ack", {
		// Options listed as optional can take the next word, and so swallow `--`.
		noDoubleDash: true,
		// --output evaluates Perl in version 2, and --ackrc reads options from a file.
		flags: `-1 -c -f -g -h -H -i -k -l -L -n -o -Q -r -R -s -v -w --color --nocolor --column --count --files-with-matches
			--files-without-matches --group --nogroup --heading --noheading --ignore-case --invert-match --literal --noenv
			--nopager --smart-case --sort-files --word-regexp --help --help-types --version ${TYPES}`,
		optional: "-A -B -C -m -t --after-context --before-context --context --ignore-dir --ignore-file --max-count --type",
		runs: "--pager",
		check: forbidStart("+", "takes a word that begins with `+` for an option"),
		note: "no operand may begin with `+`, which starts an option too",
		examples: { read: ["ack -i --type=js -C 2 foo"], unproven: ["ack --pager=rm x", "ack +pager=rm x"] },
	}),
	program("find gfind", {
		syntax: "custom",
		check: judgeFind,
		note: "every test, the printing actions, and `-exec` or `-execdir` with a reading command",
		examples: {
			read: [
				"find . -type f \\( -name '*.ts' -o -name \"$x\" \\) -not -path '*/dist/*' -print0",
				"find -L src/* ~/x -maxdepth 2 -newermt 2020-01-01 -printf '%s %p\\n'",
				"find . -name -delete",
				"find src -exec rg -l x {} + -o -exec ls -l {} \\;",
				'find . -exec grep -l "$x" {} \\;',
				"find . -execdir ls {} \\;",
			],
			unproven: [
				"find . $x",
				'find "$x"',
				"find . -name *.ts",
				"find . -name b.txt -{delete,print}",
				"find /tmp/x -delete",
				"find /tmp/x -exec rm {} +",
				"find . -exec {} \\;",
				"find -fprintf /dev/null -delete",
				"find . -execdir rg x {} \\;",
				'find . -exec echo "$x" -delete -exec echo \\;',
				"find . -exec echo $x \\;",
				"find -files0-from list -exec rg x {} +",
			],
			write: [
				"find . -name b.txt -delete",
				'find "$x" -delete',
				"find . -fprint c.txt",
				"find . -exec unlink {} \\;",
				"find . -exec ls {} + -delete",
				"find . -ok rm {} \\;",
			],
		},
	}),
	program("fd fdfind", {
		...FD,
		syntax: "custom",
		check: (call) => judgeFd(call, FD, FD_OPTIONS),
		note: "`-x` and `-X` with a reading command",
		examples: {
			read: ["fd -H -e ts -E dist . src", "fd -tf -x ls -l", "fd . src -X rg foo", "fd -x grep -l x {} \\;"],
			unproven: ["fd $x", "fd -Hx rm", "fd --exec=rm", "fd -x rg x", "fd . src -x rg x {/}", "fd -x ls \\; -x rm"],
			write: ["fd -e log -x rm", "fd -X rm {}"],
		},
	}),
	program("which", {
		syntax: "any",
		prints: (call) => printsPrograms(call.args),
		examples: { read: ["which -a node $x", "rg x $(which npm)"], unproven: ["rg x $(which $x)"] },
	}),
	program("whereis locate plocate mdfind tokei", {
		syntax: "any",
		examples: { read: ["whereis ls", "locate -i '*.conf'", "mdfind -name a.txt", "tokei -o json src"] },
	}),
	program("cloc", {
		syntax: "whole",
		flags: `--by-file --by-file-by-lang --csv --json --md --xml --yaml --quiet --hide-rate --fullpath --no-recurse
			--skip-uniqueness --sum-one --help --version`,
		valued: `--exclude-dir --exclude-ext --exclude-lang --include-ext --include-lang --match-d --match-f --not-match-d
			--not-match-f --vcs`,
		outputs: "--out --report-file",
		check(call) {
			for (const value of call.values("--vcs"))
				if (!value.exact || value.text !== "git") call.unproven("runs the value of `--vcs` as a command", value);
			// It unpacks an archive through a shell, and takes a leading `+` for an option.
			for (const path of call.operands) {
				const text = call.literal(path) ?? ".";
				if (!/^[\w./][\w./@-]*$/.test(text) || /\.(?:tar|t?[gx]z|bz2|zip|ear|war|whl|gem|rpm|deb)$/i.test(text))
					call.unproven("may hand this operand to a shell", path);
			}
		},
		note: "plain paths that are not archives; `--vcs` only with `git`",
		examples: {
			read: ["cloc --vcs=git --exclude-dir=dist src"],
			unproven: ["cloc --vcs='rm a.txt'", "cloc +out=a.txt .", "cloc a.zip"],
			write: ["cloc --out=a.txt ."],
		},
	}),
	program("scc", {
		// --format-multi names output files.
		flags: `-c -d -l -w --by-file --ci --languages --no-cocomo --no-complexity --no-duplicates --no-gen --no-gitignore
			--no-ignore --no-min --no-min-gen --no-size --wide --help --version`,
		valued: "-f -i -M -n -s -x --exclude-dir --exclude-ext --exclude-file --format --include-ext --not-match --sort",
		outputs: "-o --output",
		check: forbidStart("@", "reads options from the file after `@`"),
		note: "not `@file`, which holds options",
		examples: { read: ["scc --by-file -s code src"], unproven: ["scc @flags"], write: ["scc -o a.txt"] },
	}),
	program("ast-grep sg", {
		obeysFolder: true,
		unproven: "loads the native libraries that the project's sgconfig.yml names",
		interpreter: true,
		flags: "-i",
		valued: "-p -r -l --pattern --rewrite --lang",
		writes: "-U --update-all",
		examples: { unproven: ["ast-grep -p 'f($A)' src"], write: ["ast-grep run -p a -r b -U"] },
	}),
];
