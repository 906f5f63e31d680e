import { is, LINE_RANGES } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ABOUT, program, type Rule } from "../rules/rule.ts";
import { CONNECTION, readAwk } from "../sublanguages/awk.ts";
import { judgeEffects } from "../sublanguages/effect.ts";
import { readSed } from "../sublanguages/sed.ts";
import { changeFiles } from "./file-operands.ts";

/** GNU sed accepts any start of a long option's name. */
const IN_PLACE = ["-i", "-I", ..."in-place".split("").map((_, last) => `--${"in-place".slice(0, last + 1)}`)];

function checkSed(call: Call): void {
	const inPlace = call.option(...IN_PLACE);
	const [first] = call.operands;
	// BSD sed takes the backup suffix from the next word.
	const hasSuffix = inPlace && !inPlace.value && first?.exact && /^(?:\.\w+)?$/.test(first.text);
	const operands = call.operands.slice(hasSuffix ? 1 : 0);
	const scripts = call.values("-e", "--expression");
	for (const script of scripts.slice(0, -1)) {
		if (script.text.endsWith("\\")) call.unproven("has a script that goes on in the next `-e`", script);
	}
	// BSD sed ends its options at the first operand, which is then the script even if `-e` follows.
	const given = call.option("-e", "--expression", "-f", "--file");
	if (!given || given.after > (hasSuffix ? 1 : 0)) scripts.push(...operands.slice(0, 1));
	for (const script of scripts)
		if (script.exact || script.many || !is(script, LINE_RANGES)) judgeEffects(call, script, readSed);
	if (inPlace) changeFiles(call, operands.slice(given ? 0 : 1), "edits files", inPlace);
}

function checkAwk(call: Call): void {
	const [script, ...files] = call.operands;
	if (script && !call.option("-f", "--file")) judgeEffects(call, script, readAwk);
	for (const file of files) {
		// As with `<`, a path known only at run time can at most connect: the script has no way to send anything.
		if (file.text.startsWith(CONNECTION)) call.unproven("opens a network connection", file);
	}
	if (call.values("-i", "--include").some(({ text }) => text.startsWith("inplace")))
		changeFiles(call, files, "edits files");
}

export const SCRIPTED: readonly Rule[] = [
	program("sed gsed", {
		// -l takes a value only in GNU sed.
		flags: `-n -E -r -s -u -z -a -b --quiet --silent --regexp-extended --separate --unbuffered --null-data
			--zero-terminated --binary --posix --debug --sandbox --follow-symlinks`,
		valued: "-e --expression --line-length",
		optional: IN_PLACE.join(" "),
		runs: "-f --file",
		about: ABOUT,
		interpreter: true,
		check: checkSed,
		note: "not `-i`; a literal script without `e`, `w` or `W`",
		examples: {
			read: [
				"sed -n '1,20p' a.txt src/*.ts",
				"sed 's/w/e/' a.txt",
				"sed -ne 1p -e '$p' a.txt",
				"sed -E 's|[^/]*$||' a.txt -n",
				'n=5; sed -n "$n,+3p" a.txt',
				'for n in 10 40; do sed -n "$n,$((n+5))p" a.txt; done',
			],
			unproven: [
				"sed '1e ls' a.txt",
				"sed -f edit.sed a.txt",
				'sed -n "$x" a.txt',
				"sed -n 1p *",
				'for n in 1 2; do sed -n "${n}w c.txt" a.txt; done',
				"sed -i s/a/b/ /tmp/a.txt",
				"sed -i '' -e s/a/b/ /tmp/a.txt",
				"sed -l 5 p",
				"sed -e 'a\\' -e p",
			],
			write: [
				"sed -n 'w c.txt' a.txt",
				"sed -ni.bak 1p a.txt",
				"sed -i '' s/a/b/ a.txt",
				'sed -i "s/$a/b/" "$f"',
				"sed s/a/b/ a.txt --in-pl",
				"sed -I '' -e s/a/b/ a.txt",
				"sed 'w c.txt' -e p",
				"sed a.txt -e 'w c.txt'",
			],
		},
	}),
	program("awk gawk mawk nawk original-awk", {
		syntax: "ordered",
		// BWK awk skips an option that it does not know, so the value of gawk's own options would become its script.
		flags: "--csv --posix --traditional --re-interval --sandbox --bignum --characters-as-bytes",
		valued: "-F -v",
		runs: "-f -i -l -E --file --include --load --exec",
		writes: "-d -o -p --dump-variables --pretty-print --profile",
		about: `${ABOUT} -V -version`,
		interpreter: true,
		check: checkAwk,
		note: "a literal script without `system`, pipes, output files, `@`, `ARGV` or `/inet` files",
		examples: {
			read: [
				"awk '$3 > 5' a.txt",
				"awk -F: -v n=\"$n\" 'NR == n { print $1 }' *.txt",
				'awk \'{ print > "/dev/stderr" }\' "$f"',
				"ls | xargs awk 'END { print NR }'",
			],
			unproven: [
				"awk 'BEGIN { system(\"ls\") }'",
				"awk '{ print | \"sort\" }' a.txt",
				"awk '{ print > \"/tmp/a.txt\" }' a.txt",
				"awk -f report.awk a.txt",
				'awk "$x" a.txt',
				"awk 1 /inet/tcp/0/example.com/80",
			],
			write: ["awk '{ print > \"c.txt\" }' a.txt", "awk '{ print >> $1 }' a.txt", "gawk -i inplace 1 a.txt"],
		},
	}),
];
