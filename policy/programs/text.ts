import { is, NO_DASH, NUMERIC, PLAIN_FIELDS, PRINTED_NUMBERS } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ABOUT, program, type Rule } from "../rules/rule.ts";
import { changeFiles, inputThenOutput, outputOperand } from "./file-operands.ts";
import { changing } from "./previews.ts";
import { SCRIPTED } from "./scripted.ts";

const COUNTS_ONLY = /^(?:-[clmwL]+|--(?:bytes|chars|lines|words|max-line-length))$/;
const PAGER_MOVE = /^\+(?:\d*[gGF]?|\/[\w .-]+)$/;

/** An operand that starts with `+` is typed into the pager, which can run a command or save a file. */
function checkPager(call: Call): void {
	for (const word of call.operands) {
		if (!word.exact && /^(?:\+|$)/.test(word.text)) call.unprovenWord(word);
		else if (word.text[0] === "+" && !PAGER_MOVE.test(word.text)) call.unproven("runs this as a pager command", word);
	}
}

function checkLineEnds(call: Call): void {
	const [first] = call.operands;
	const converts = !call.option("-i", "--info");
	if (call.option("-O", "--to-stdout")) return;
	if (first && converts) changeFiles(call, call.operands, "converts files");
	else if (call.operands.some((word) => !word.exact || word.text[0] === "-"))
		call.unproven("can go back to converting after a later option");
}

export const TEXT: readonly Rule[] = [
	program("cat head tail tac rev nl gcat ghead gtail gtac", {
		syntax: "any",
		examples: { read: ["cat -n *.ts", 'head -n "$n" $f', "tail -f a.log", "nl -ba a.txt"], write: ["cat a > b"] },
	}),
	program("cut tr paste join comm column fold fmt pr expand unexpand col colrm look tsort numfmt envsubst", {
		syntax: "any",
		examples: { read: ["cut -d: -f1 $f", "tr -d '\\n' < a.txt", "comm -12 <(ls a) <(ls b)", "column -t -s,"] },
	}),
	program("expr bc factor", {
		syntax: "any",
		examples: { read: ["expr $a + 1", "echo '1/3' | bc -l"] },
	}),
	program("wc", {
		syntax: "any",
		prints: ({ args }) => (args.every((arg) => arg.exact && COUNTS_ONLY.test(arg.text)) ? PRINTED_NUMBERS : undefined),
		examples: {
			read: ["wc -l *.ts", "ls | xargs wc -l", "echo $(( $(wc -l < a.txt) + 1 ))"],
			unproven: ["echo $(( $(wc -l a.txt) ))", "echo $(( $(wc --files0-from=a.txt) ))"],
		},
	}),
	program("seq", {
		syntax: "any",
		prints: ({ args }) =>
			args.every((arg) => is(arg, NUMERIC | NO_DASH | PLAIN_FIELDS)) ? PRINTED_NUMBERS : undefined,
		examples: {
			read: ["seq -w $a $b", "for i in $(seq 1 3); do echo $((i * 2)); done"],
			unproven: ["echo $(( $(seq -f x%g 1) ))", "sort $(seq -1 1)"],
		},
	}),
	program("diff cmp", {
		syntax: "any",
		examples: { read: ['diff -ru "$a" "$b"', "diff <(ls a) <(ls b)", "cmp -s a.txt b.txt"] },
	}),
	program("diff3", {
		flags: "-A -e -E -3 -x -X -i -m -a -T --show-all --show-overlap --merge --text --strip-trailing-cr",
		valued: "-L --label",
		runs: "--diff-program",
		about: ABOUT,
		examples: { read: ["diff3 -m a b c"], unproven: ["diff3 --diff-program=./x a b c"] },
	}),
	program("sdiff", {
		flags: `-a -b -B -d -E -H -i -l -s -t -W -Z --ignore-case --ignore-all-space --ignore-blank-lines --left-column
			--suppress-common-lines --strip-trailing-cr`,
		valued: "-w -I --width",
		writes: "-o --output",
		runs: "--diff-program",
		about: ABOUT,
		examples: { read: ["sdiff -s -w 200 a b"], write: ["sdiff -o c a b"] },
	}),
	program("sort gsort", {
		// -T writes temporary files into a folder of its choice.
		flags: `-b -c -C -d -f -g -h -i -m -M -n -r -R -s -u -V -z --ignore-leading-blanks --dictionary-order --ignore-case
			--general-numeric-sort --human-numeric-sort --ignore-nonprinting --merge --month-sort --numeric-sort --reverse
			--random-sort --stable --unique --version-sort --zero-terminated --debug`,
		valued: "-k -t -S --key --field-separator --buffer-size --sort --parallel --files0-from --random-source",
		optional: "--check",
		outputs: "-o --output",
		runs: "--compress-program",
		about: ABOUT,
		examples: {
			read: ["sort -rn -k2 a.txt", "sort -t, -k2,2nr -u", "sort -t -o a.txt"],
			unproven: ["sort -T . a.txt", "sort --out=c.txt a.txt", "sort -o /tmp/a a.txt", "sort *"],
			write: ["sort -uo a.txt a.txt", "sort a.txt --output=b.txt"],
		},
	}),
	program("uniq guniq", {
		// BSD uniq takes an option after the input for its output file.
		syntax: "ordered",
		flags: "-c -d -D -i -u -z --count --repeated --ignore-case --unique --zero-terminated",
		valued: "-f -s -w --skip-fields --skip-chars --check-chars",
		optional: "--all-repeated --group",
		about: ABOUT,
		check: (call) => inputThenOutput(call, call.operands),
		note: "no output operand",
		examples: { read: ["uniq -c", "uniq -f 1 a.txt"], unproven: ["uniq src/*", "uniq a -c"], write: ["uniq a b"] },
	}),
	program("shuf gshuf", {
		flags: "-e -r -z --echo --repeat --zero-terminated",
		valued: "-i -n --input-range --head-count --random-source",
		outputs: "-o --output",
		about: ABOUT,
		examples: { read: ["shuf -n 5 a.txt"], write: ["shuf -o a.txt a.txt"] },
	}),
	program("iconv", {
		flags: "-c -l -s --list --silent --verbose",
		valued: "-f -t --from-code --to-code",
		dashIsStdout: true,
		outputs: "-o --output",
		about: ABOUT,
		examples: { read: ["iconv -f latin1 -t utf-8 a.txt"], write: ["iconv -t utf-8 a.txt -o b.txt"] },
	}),
	program("tee sponge", {
		syntax: "ordered",
		flags: "-a -i -p --append --ignore-interrupts",
		about: ABOUT,
		check(call) {
			for (const path of call.operands) outputOperand(call, path);
		},
		note: "only to `/dev/null` and the standard streams",
		examples: {
			read: ["ls | tee /dev/stderr | wc -l", "ls | tee"],
			unproven: ["ls | tee /tmp/a.log", "ls | tee /dev/null -a"],
			write: ["ls | tee -a a.log", 'ls | tee "$f"', "ls | tee /dev/null a.log"],
		},
	}),
	program("less more zless zmore bzless xzless", {
		// less reads more options after a value in the same word (`-x4ofile`), so no short one with a value is listed.
		flags: `-c -e -E -f -F -i -I -m -M -n -N -q -r -R -s -S -X --RAW-CONTROL-CHARS --LINE-NUMBERS --chop-long-lines
			--quit-if-one-screen --no-init --ignore-case`,
		counts: true,
		writes: "-o -O --log-file --LOG-FILE",
		about: ABOUT,
		check: checkPager,
		note: "`+` only with a line number or a plain search",
		examples: {
			read: ["less -RN a.txt", "less +G a.txt", "more +10 src/*.ts"],
			unproven: ["less '+!ls' a.txt", "less -x4oc.txt", 'less -- "$f"'],
			write: ["ls | less -o c.txt"],
		},
	}),
	program("bat batcat", {
		// `cache --build`, `cache --clear` and --generate-config-file write.
		flags: `-A -d -f -n -p -P -s -S -u -L --show-all --diff --force-colorization --number --plain --no-pager --no-paging
			--squeeze-blank --chop-long-lines --unbuffered --list-languages --list-themes --no-config`,
		valued: `-l -r -H -m --language --line-range --highlight-line --map-syntax --style --color --theme --paging --wrap
			--tabs --decorations --terminal-width --file-name --diff-context --italic-text`,
		runs: "--pager",
		about: ABOUT,
		examples: {
			read: ["bat -pp -r 1:20 a.txt", "bat --style=plain --paging=never a.txt"],
			unproven: ["bat --pager ./x a.txt", "bat cache --build"],
		},
	}),
	...SCRIPTED,
	program("split csplit", {
		unproven: "writes files",
		flags: "-d -e -k -s -x -z --numeric-suffixes --verbose",
		valued: "-a -b -C -f -l -n --additional-suffix --bytes --lines --number --prefix",
		about: ABOUT,
		check(call) {
			// `-n 2/5` prints one chunk.
			if (call.values("-n", "--number").some(({ text }) => /\d\/\d/.test(text))) return;
			const prefix = call.label === "split" ? call.operands.slice(1) : call.values("-f", "--prefix");
			changeFiles(call, prefix, "writes files");
		},
		note: "a change, or unproven in a temporary folder",
		examples: { unproven: ["split -l 9 a.txt /tmp/part"], write: ["split -l 9 a.txt", "csplit a.txt /x/"] },
	}),
	program("patch", {
		unproven: "changes files",
		flags: "-f -l -N -R -s -t -u --dry-run --check",
		valued: "-d -i -o -p -F --directory --input --output --strip",
		about: ABOUT,
		check(call) {
			// A dry run still writes temporary files, and can check files out of RCS.
			const prints = call.values("-o", "--output").at(-1)?.text === "-";
			if (prints || call.option("-C", "-v", "--dry-run", "--check")) return;
			changeFiles(call, [...call.values("-d", "--directory"), ...call.operands.slice(0, 1)], "changes files");
		},
		note: "a change, or unproven as a dry run or in a temporary folder",
		examples: { unproven: ["patch --dry-run -p1 < a.diff"], write: ["patch -p1 < a.diff", "patch -i /tmp/a.diff"] },
	}),
	program("dos2unix unix2dos mac2unix unix2mac", {
		syntax: "ordered",
		optional: "-i --info",
		about: ABOUT,
		check: checkLineEnds,
		note: "with `-i`, or as a filter",
		examples: {
			read: ["dos2unix -ic a.txt", "dos2unix < a.txt"],
			unproven: ["dos2unix -i a.txt -n b.txt c.txt"],
			write: ["dos2unix a.txt", "dos2unix a.txt -i"],
		},
	}),
	program("vi vim nvim view vimdiff gvim ex ed red nano pico emacs emacsclient micro hx joe code cursor subl gedit", {
		...changing("is an editor", "-h --version --list-extensions --status --health"),
		about: "--version",
		interpreter: true,
		examples: { read: ["vim --version"], write: ["vim a.txt", "nano a.txt", "code .", "ed -s a.txt <<< w"] },
	}),
];
