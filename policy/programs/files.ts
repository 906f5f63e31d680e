import { exactly, mayBeOption, NO_DASH, something, toArg, type Value } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ABOUT, program, type Rule } from "../rules/rule.ts";

const PATH = something(NO_DASH);
const DD_READING = /^(?:if|bs|ibs|obs|cbs|skip|iseek|count|status|conv|iflag)=/;

function printsPath(call: Call): Value | undefined {
	return call.args.some(mayBeOption) ? undefined : PATH;
}

/** Tree takes a short option's value from the next word and reads on in the bundle: `-Io a b` writes `b`. */
function checkTree(call: Call): void {
	for (const option of call.options) {
		const { name, value, word } = option;
		if (value?.pos !== word.pos) continue;
		const isPlain = name.length > 2 ? value.text !== "" : name === "-L" && value.exact && /^\d+$/.test(value.text);
		if (!isPlain) call.unproven("takes its value from the next word", option);
	}
}

function checkDd(call: Call): void {
	for (const word of call.args) {
		if (word.many) call.unprovenWord(word);
		if (word.text.startsWith("of=")) {
			const path = word.text.slice(3);
			call.output(toArg(word.exact ? exactly(path) : something(0, path), word));
		} else if (!DD_READING.test(word.text) && call.literal(word) !== undefined) {
			call.unproven("is not known to only read with this operand", word);
		}
	}
}

export const FILES: readonly Rule[] = [
	program("ls gls dir vdir eza exa lsd stat gstat du df basename pathchk namei mountpoint lsattr getfacl", {
		syntax: "any",
		examples: {
			read: ["ls -la src *.ts $x", "stat -f %z a.txt", "du -sh *", "df -h", "eza --tree -L 2"],
			write: ["ls > files.txt"],
		},
	}),
	program("realpath grealpath dirname", {
		syntax: "any",
		prints: printsPath,
		examples: {
			read: ["realpath --relative-to=. $x", 'tree "$(realpath src)"', 'tree "$(dirname src/a.ts)"'],
			unproven: ['tree "$(dirname "$x")"', 'tree "$(realpath --relative-to=. a)"'],
		},
	}),
	program("readlink greadlink", {
		syntax: "any",
		prints({ args: [first, ...rest] }) {
			return first?.exact && first.text === "-f" && !rest.some(mayBeOption) ? PATH : undefined;
		},
		examples: { read: ["readlink -f $x", 'tree "$(readlink -f a)"'], unproven: ['tree "$(readlink a)"'] },
	}),
	program("tree", {
		flags: `-a -c -d -f -g -h -i -l -n -p -q -r -s -t -u -v -x -A -C -D -F -J -N -Q -S -U -X --gitignore --matchdirs
			--metafirst --ignore-case --nolinks --inodes --device --dirsfirst --filesfirst --si --du --prune --fromfile
			--fromtabfile --fflinks --info --noreport --condense --help --version`,
		valued: "-L -P -I -H -T --gitfile --infofile --sort --filelimit --charset --timefmt",
		outputs: "-o",
		// -R leaves a 00Tree.html in each folder at the depth limit.
		writes: "-R",
		check: checkTree,
		note: "a short option's value must be a word of its own",
		examples: {
			read: ["tree -a -L 2 -I 'node_modules|dist' --dirsfirst src", "tree -dL 3", "tree -L2", "tree --charset=ascii"],
			unproven: ["tree -Io x c.txt", "tree -L2o c.txt", "tree -o /tmp/tree.txt", "tree $x", "tree --sort= -I -o"],
			write: ["tree -o c.txt", "tree -R -L 1 -H ."],
		},
	}),
	program("getfattr", {
		flags: "-d -h -R -L -P --dump --no-dereference --recursive --absolute-names --only-values",
		valued: "-n -e -m --name --encoding --match",
		about: ABOUT,
		examples: { read: ["getfattr -d -m - a.txt"] },
	}),
	program("xattr", {
		flags: "-l -p -r -s -v -x",
		writes: "-w -d -c",
		examples: { read: ["xattr -l a.txt"], write: ["xattr -dr com.apple.quarantine ."] },
	}),
	program("mdls", {
		noDoubleDash: true,
		syntax: "whole",
		flags: "-raw -r",
		valued: "-name -n -nullMarker",
		outputs: "-plist",
		dashIsStdout: true,
		examples: { read: ["mdls -name kMDItemKind a.pdf"], write: ["mdls -plist a.plist a.pdf"] },
	}),
	program("dd", {
		syntax: "custom",
		about: ABOUT,
		check: checkDd,
		note: "to standard output",
		examples: {
			read: ["dd if=a.bin bs=1 skip=16 count=4 status=none", 'dd if="$f" of=/dev/null'],
			unproven: ["dd if=a.bin of=/tmp/b", "dd if=$f", 'dd "$x"', "dd seek=1"],
			write: ["dd if=/dev/zero of=a.bin count=1", 'dd of="$f"'],
		},
	}),
];
