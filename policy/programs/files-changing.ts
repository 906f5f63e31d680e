import { isSink } from "../analysis/paths.ts";
import { type Arg, something, TEMPORARY } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ABOUT, program, type Rule } from "../rules/rule.ts";
import { changing, isPreviewed } from "./previews.ts";

const MODE = /^(?:[0-7]+|[ugoa]*[-+=][-+=,ugoarwxXst]*)$/;
const REMOTE_PATH = /^[^/]*:/;

/** A program that changes the files that `targets` picks. That is evidently a change unless all are temporary. */
function changer(targets: (call: Call) => readonly Arg[]) {
	return {
		unproven: "changes temporary files",
		about: ABOUT,
		note: "a change, or unproven if it touches only temporary paths",
		check(call: Call): void {
			const paths = targets(call);
			const isKept = (path: Arg): boolean => !call.isTemporary(path) && !(path.exact && isSink(path.text));
			if (paths.length === 0 ? !isPreviewed(call, "-h -l") : paths.some(isKept)) call.write("changes files");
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

export const FILE_CHANGERS: readonly Rule[] = [
	program("rm rmdir unlink trash trash-put", {
		...changer((call) => call.operands),
		examples: {
			read: ["rm --help"],
			unproven: ["rm -rf /tmp/x /tmp/y*", "cd /tmp/x && rm a.txt"],
			write: ["rm a.txt", "rm -rf /tmp/x src", "rm /tmp/../etc/x", "unlink a.txt", "rm $x"],
		},
	}),
	program("mkdir mkfifo", {
		...changer((call) => call.operands),
		flags: "-p -v",
		valued: "-m --mode",
		examples: { unproven: ["mkdir -p -m 700 /tmp/x"], write: ["mkdir -p src/x", "mkfifo p"] },
	}),
	program("touch truncate shred fallocate", {
		...changer((call) => call.operands),
		valued: "-d -l -n -r -s -t --date --reference --size",
		examples: { unproven: ["touch /tmp/x", "truncate -s 0 /tmp/x"], write: ["touch a.txt", "shred -u a.txt"] },
	}),
	program("mv", {
		...changer((call) => [...call.operands, ...targetFolders(call)]),
		flags: "-f -i -n -u -v",
		valued: "-t --target-directory",
		examples: { unproven: ["mv /tmp/a /tmp/b"], write: ["mv a.txt /tmp/b", "mv /tmp/a b.txt", "mv -tsrc /tmp/a"] },
	}),
	program("cp ln link ditto", {
		...changer(destination),
		flags: "-a -f -i -L -n -p -P -r -R -s -u -v",
		valued: "-t --target-directory",
		examples: {
			unproven: ["cp a.txt /tmp/x", "cp -rt /tmp/x src", "ln -s a.txt /tmp/x"],
			write: ["cp /tmp/x a.txt", "cp -t src /tmp/a /tmp/b", "ln -s /tmp/x"],
		},
	}),
	program("install", {
		...changer((call) => (call.option("-d", "--directory") ? call.operands : destination(call))),
		flags: "-d -D -p -v --directory",
		valued: "-g -m -o -t --group --mode --owner --target-directory",
		examples: { unproven: ["install -m 755 a /tmp/a"], write: ["install a.txt c.txt", "install -d src /tmp/x"] },
	}),
	program("chmod", {
		// In `chmod -x a.txt` the mode looks like an option.
		...changer(({ operands }) => operands.slice(MODE.test(operands[0]?.text ?? "") ? 1 : 0)),
		examples: { unproven: ["chmod +x /tmp/a.sh"], write: ["chmod 644 a.txt", "chmod -x a.sh /tmp/a.sh"] },
	}),
	program("chown chgrp chflags", {
		...changer((call) => call.operands.slice(1)),
		examples: { unproven: ["chown me /tmp/x"], write: ["chown -R me:me src"] },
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
			if (call.operands.some(({ text }) => REMOTE_PATH.test(text))) call.needsHost();
			if (!target || call.option("-n", "--dry-run", "--list-only")) return;
			if (REMOTE_PATH.test(target.text)) call.writeElsewhere("changes files on another machine");
			else if (!call.isTemporary(target)) call.write("changes files");
		},
		examples: {
			unproven: ["rsync -a src/ /tmp/x --exclude dist", "rsync -avn src/ lib/"],
			write: ["rsync -a src/ lib/", "rsync a.txt host:/tmp/", "rsync --remove-source-files a.txt /tmp/"],
		},
	}),
	program("rename", {
		...changing("renames files", "-h -n -V --dry-run --just-print --no-act --nono"),
		about: ABOUT,
		examples: { unproven: ["rename -n s/a/b/ a.txt"], write: ["rename s/a/b/ a.txt"] },
	}),
	program("chattr setfacl setfattr mknod", {
		...changing("changes files", "--test"),
		about: ABOUT,
		examples: { write: ["chattr +i a.txt"] },
	}),
	program("mktemp", {
		unproven: "makes a temporary file",
		about: ABOUT,
		prints: () => something(TEMPORARY),
		examples: { unproven: ["mktemp -d", 'd=$(mktemp -d); cp a.txt "$d/"; rm -rf "$d"'] },
	}),
];
