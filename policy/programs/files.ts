import type { Call } from "../call.ts";
import { isSink } from "../paths.ts";
import { ABOUT, program, type Rule } from "../rule.ts";
import { type Arg, exactly, mayBeOption, NO_DASH, something, TEMPORARY, toArg, type Value } from "../value.ts";

const PATH = something(NO_DASH);
const MODE = /^(?:[0-7]+|[ugoa]*[-+=][-+=,ugoarwxXst]*)$/;
const DD_READING = /^(?:if|bs|ibs|obs|cbs|skip|iseek|count|status|conv|iflag)=/;

/** A program that changes the files that `targets` picks. That is evidently a change unless all are temporary. */
function changer(targets: (call: Call) => readonly Arg[]) {
	return {
		unproven: "changes temporary files",
		about: ABOUT,
		note: "a change, or unproven if it touches only temporary paths",
		check(call: Call): void {
			const paths = targets(call);
			const isKept = (path: Arg): boolean => !call.isTemporary(path) && !(path.exact && isSink(path.text));
			if (paths.length === 0 || paths.some(isKept)) call.write("changes files");
		},
	};
}

function targetFolders(call: Call): Arg[] {
	return call.values("-t", "--target-directory");
}

/** With a single operand, `ln` makes the link in the current folder. */
function destination(call: Call): Arg[] {
	const folders = targetFolders(call);
	return folders.length > 0 ? folders : call.operands.slice(1).slice(-1);
}

function printsPath(call: Call): Value | undefined {
	return call.args.some(mayBeOption) ? undefined : PATH;
}

/** Tree takes a short option's value from the next word and reads on in the bundle: `-Io a b` writes `b`. */
function checkTree(call: Call): void {
	for (const option of call.options) {
		const { name, value, word } = option;
		if (value?.pos !== word.pos) continue;
		const isPlain = name.length > 2 ? value.text !== "" : name === "-L" && value.exact && /^\d+$/.test(value.text);
		if (!isPlain) call.unknown("takes its value from the next word", option);
	}
}

function checkDd(call: Call): void {
	for (const word of call.args) {
		if (word.many) call.unsure(word);
		if (word.text.startsWith("of=")) {
			const path = word.text.slice(3);
			call.output(toArg(word.exact ? exactly(path) : something(0, path), word));
		} else if (!DD_READING.test(word.text) && call.literal(word) !== undefined) {
			call.unknown("is not known to only read with this operand", word);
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
			unknown: ['tree "$(dirname "$x")"', 'tree "$(realpath --relative-to=. a)"'],
		},
	}),
	program("readlink greadlink", {
		syntax: "any",
		prints({ args: [first, ...rest] }) {
			return first?.exact && first.text === "-f" && !rest.some(mayBeOption) ? PATH : undefined;
		},
		examples: { read: ["readlink -f $x", 'tree "$(readlink -f a)"'], unknown: ['tree "$(readlink a)"'] },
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
			unknown: ["tree -Io x c.txt", "tree -L2o c.txt", "tree -o /tmp/tree.txt", "tree $x", "tree --sort= -I -o"],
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
			unknown: ["dd if=a.bin of=/tmp/b", "dd if=$f", 'dd "$x"', "dd seek=1"],
			write: ["dd if=/dev/zero of=a.bin count=1", 'dd of="$f"'],
		},
	}),
	program("rm rmdir unlink trash trash-put", {
		...changer((call) => call.operands),
		examples: {
			read: ["rm --help"],
			unknown: ["rm -rf /tmp/x /tmp/y*", "cd /tmp/x && rm a.txt"],
			write: ["rm a.txt", "rm -rf /tmp/x src", "rm /tmp/../etc/x", "unlink a.txt", "rm $x"],
		},
	}),
	program("mkdir mkfifo", {
		...changer((call) => call.operands),
		flags: "-p -v",
		valued: "-m --mode",
		examples: { unknown: ["mkdir -p -m 700 /tmp/x"], write: ["mkdir -p src/x", "mkfifo p"] },
	}),
	program("touch truncate shred fallocate", {
		...changer((call) => call.operands),
		valued: "-d -l -n -r -s -t --date --reference --size",
		examples: { unknown: ["touch /tmp/x", "truncate -s 0 /tmp/x"], write: ["touch a.txt", "shred -u a.txt"] },
	}),
	program("mv", {
		...changer((call) => [...call.operands, ...targetFolders(call)]),
		flags: "-f -i -n -u -v",
		valued: "-t --target-directory",
		examples: { unknown: ["mv /tmp/a /tmp/b"], write: ["mv a.txt /tmp/b", "mv /tmp/a b.txt", "mv -tsrc /tmp/a"] },
	}),
	program("cp ln link ditto", {
		...changer(destination),
		flags: "-a -f -i -L -n -p -P -r -R -s -u -v",
		valued: "-t --target-directory",
		examples: {
			unknown: ["cp a.txt /tmp/x", "cp -rt /tmp/x src", "ln -s a.txt /tmp/x"],
			write: ["cp /tmp/x a.txt", "cp -t src /tmp/a /tmp/b", "ln -s /tmp/x"],
		},
	}),
	program("install", {
		...changer((call) => (call.option("-d", "--directory") ? call.operands : destination(call))),
		flags: "-d -D -p -v --directory",
		valued: "-g -m -o -t --group --mode --owner --target-directory",
		examples: { unknown: ["install -m 755 a /tmp/a"], write: ["install a.txt c.txt", "install -d src /tmp/x"] },
	}),
	program("chmod", {
		// In `chmod -x a.txt` the mode looks like an option.
		...changer(({ operands }) => operands.slice(MODE.test(operands[0]?.text ?? "") ? 1 : 0)),
		examples: { unknown: ["chmod +x /tmp/a.sh"], write: ["chmod 644 a.txt", "chmod -x a.sh /tmp/a.sh"] },
	}),
	program("chown chgrp chflags", {
		...changer((call) => call.operands.slice(1)),
		examples: { unknown: ["chown me /tmp/x"], write: ["chown -R me:me src"] },
	}),
	program("rsync", {
		unproven: "copies files, and can run other programs",
		about: ABOUT,
		note: "a change, or unproven in a dry run or with a temporary target",
		flags: "-a -c -h -i -l -n -p -P -q -r -R -t -u -v -z --dry-run --list-only",
		valued: "-e -f --exclude --include --filter --rsh",
		writes: "--remove-source-files",
		check(call) {
			const [target] = call.operands.slice(1).slice(-1);
			if (!target || call.option("-n", "--dry-run", "--list-only")) return;
			if (!call.isTemporary(target) || target.text.includes(":")) call.write("changes files");
		},
		examples: {
			unknown: ["rsync -a src/ /tmp/x --exclude dist", "rsync -avn src/ lib/"],
			write: ["rsync -a src/ lib/", "rsync a.txt host:/tmp/", "rsync --remove-source-files a.txt /tmp/"],
		},
	}),
	program("chattr setfacl setfattr mknod rename", {
		changes: "changes files",
		about: ABOUT,
		examples: { write: ["chattr +i a.txt", "rename s/a/b/ a.txt"] },
	}),
	program("mktemp", {
		unproven: "makes a temporary file",
		about: ABOUT,
		prints: () => something(TEMPORARY),
		examples: { unknown: ["mktemp -d", 'd=$(mktemp -d); cp a.txt "$d/"; rm -rf "$d"'] },
	}),
];
