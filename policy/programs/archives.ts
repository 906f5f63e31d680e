import { type Arg, mayBeOption } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import type { Option } from "../rules/options.ts";
import { ABOUT, program, type Rule, type Usage, words } from "../rules/rule.ts";
import { changeFiles } from "./file-operands.ts";
import { changing } from "./previews.ts";

const TAR_LETTERS = "tcxruOvzjJZapmkh";
const TAR_BUNDLE = new RegExp(`^[${TAR_LETTERS}]*(?:f[${TAR_LETTERS}]*)?$`);
/** GNU tar reaches `host:file` through a remote shell. */
const LOCAL_PATH = /^[^:/]*\//;

/** The word after `word`, if the scanner took it for the operand at `index`. */
function operandAfter(call: Call, word: Arg, index: number): Arg | undefined {
	const operand = call.operands[index];
	return operand === call.args[call.args.indexOf(word) + 1] ? operand : undefined;
}

/** Finds the archive of `-f`, `--file` or an old-style bundle, and objects if it is in doubt. */
function tarArchive(call: Call, bundle: Arg | undefined): Arg | undefined {
	const [option, ...others] = call.options.filter(({ name }) => name === "-f" || name === "--file");
	const inBundle = bundle?.text.includes("f");
	let archive: Arg | undefined;
	if (bundle && inBundle) archive = operandAfter(call, bundle, 1);
	else if (option) archive = option.value ?? operandAfter(call, option.word, option.after);
	else return undefined;

	if (!archive || others.length > 0 || (inBundle && option)) call.unproven("does not plainly name one archive");
	// A glob that matches nothing may vanish, and the next word would then be the archive.
	else if (archive.many && archive !== call.args.at(-1)) call.unprovenWord(archive);
	else if (!LOCAL_PATH.test(archive.text) && call.literal(archive)?.includes(":"))
		call.unproven("can reach this archive through a remote shell", archive);
	return archive;
}

function checkTar(call: Call): void {
	const [first] = call.args;
	const bundle = first && first === call.operands[0] ? first : undefined;
	if (bundle && !(bundle.exact && TAR_BUNDLE.test(bundle.text)))
		call.unproven("has an unknown old-style option", bundle);
	const archive = tarArchive(call, bundle);
	const has = (letter: string, names: string): boolean =>
		bundle?.text.includes(letter) || call.option(`-${letter}`, ...words(names)) !== undefined;

	if (has("c", "--create") || has("r", "--append") || has("u", "--update --delete")) {
		if (archive && archive.text !== "-" && archive.text !== "/dev/null") call.output(archive);
		else call.unproven("creates an archive");
	} else if (has("x", "--extract --get")) {
		// BSD tar takes an option after the first member for another member.
		const member = call.operands.findIndex((word) => word !== bundle && word !== archive);
		const option = call.option("-O", "--to-stdout");
		if (bundle?.text.includes("O")) return;
		if (!option) changeFiles(call, call.values("-C", "--directory"), "extracts files");
		else if (member >= 0 && option.after > member) call.unproven("is not an option after a member on macOS", option);
	} else if (!has("t", "--list")) call.unproven("is not known to only read without `-t` or `-xO`");
}

function checkUnzip(call: Call): void {
	const mode = call.option("-l", "-v", "-t", "-p", "-c", "-z", "-Z");
	if (!mode && call.operands.length > 0) changeFiles(call, call.values("-d"), "extracts files");
	else if (mode && mode.after > 0) call.unproven("is taken for a member after the archive", mode);
	// BusyBox makes the folder even for a listing.
	else if (call.option("-d")) call.unproven("can make a folder", call.option("-d"));
}

const INSPECTS = words("-l --list -t --test");
const CONVERTS = words("-d --decompress --uncompress -z --compress");

/** The option that makes a compressor only list or test. In all but gzip the last mode wins: `xz -l -d` decompresses. */
function inspecting(call: Call): Option | undefined {
	if (call.label === "gzip" || call.label === "gunzip") return call.option(...INSPECTS);
	const modes = call.options.filter(({ name }) => INSPECTS.includes(name) || CONVERTS.includes(name));
	// bzip2 reads its long options after all the short ones.
	const long = call.label.startsWith("b") ? modes.findLast(({ name }) => name.length > 2) : undefined;
	const last = long ?? modes.at(-1);
	return last && INSPECTS.includes(last.name) ? last : undefined;
}

function checkCompressor(call: Call): void {
	if (call.operands.every((file) => file.exact && file.text === "-")) return;
	const option = call.option("-c", "--stdout", "--to-stdout") ?? inspecting(call);
	if (!option) changeFiles(call, call.operands, "writes files");
	else if (option.after > 0) call.unproven("may be taken for a file after an operand", option);
}

/** For programs whose first word is a bundle of letters, and whose second is the archive. */
function keyed(reading: RegExp, extracting: RegExp, changing: RegExp): Usage {
	return {
		syntax: "custom",
		about: ABOUT,
		check(call) {
			const [key, ...rest] = call.args;
			const letters = key?.exact ? key.text : "";
			if (extracting.test(letters)) changeFiles(call, [], "extracts files");
			else if (changing.test(letters)) changeFiles(call, rest.slice(0, 1), "writes an archive");
			else if (!reading.test(letters)) call.unproven("is not known to only read in this form");
			// `@file` stands for the options in that file.
			const doubtful = rest.find((word) => mayBeOption(word) || /^(?:@|$)/.test(word.text));
			if (doubtful && call.literal(doubtful) !== undefined) call.unproven("can take this for options", doubtful);
		},
		note: "listing and printing only",
	};
}

const COMPRESSOR_FLAGS = `-c -d -f -k -l -q -t -v --stdout --to-stdout --decompress --uncompress --force --keep --list
	--quiet --test --verbose`;

export const ARCHIVES: readonly Rule[] = [
	program("tar gtar bsdtar", {
		// -I, -F, --to-command and --checkpoint-action run programs, --index-file and -g write, and -T can hold options.
		flags: `${[...TAR_LETTERS].map((letter) => `-${letter}`).join(" ")} --list --create --extract --get --append
			--update --delete --to-stdout --verbose --gzip --gunzip --bzip2 --xz --lzma --zstd --auto-compress --wildcards
			--no-wildcards --anchored --no-anchored --ignore-case --full-time --numeric-owner --utc --exclude-vcs`,
		valued: "-C --directory --exclude --strip-components",
		// The archive is really required. The check finds it, so that a glob can name it.
		optional: "-f --file --occurrence",
		about: ABOUT,
		check: checkTar,
		note: "`-t`, or `-x` with `-O`, on a local archive",
		examples: {
			read: [
				"tar -tzf a.tgz",
				"tar tvf a.tar src/",
				"tar -tf dist/*.tgz",
				"tar -xzOf a.tgz package/package.json",
				"tar xzf a.tgz -O package/package.json",
				"cat a.tgz | tar tz",
				"tar --list --file=a.tar",
			],
			unproven: [
				"tar -tf host:a.tar",
				'tar -tf "$f"',
				"tar -tf a.tar -I ./x",
				"tar tfI a.tar ./x",
				"tar -xf a.tar b.txt -O",
				"tar -xf -O",
				"tar xf -O",
				"tar -xzf a.tgz -C /tmp/a",
				"cd /tmp && tar xf a.tar",
				"tar czf /tmp/a.tgz src",
			],
			write: ["tar -xzf a.tgz", "tar xf /tmp/a.tar", "tar czf a.tgz src", "tar -xf a.tar --exclude -O", "tar -xfO"],
		},
	}),
	program("unzip", {
		// -T sets the time of the archive, and an extra `-` turns the next option off.
		flags: "-l -v -t -p -c -z -Z -1 -2 -a -C -j -n -o -q -x",
		valued: "-d",
		noDoubleDash: true,
		about: "-h --help",
		check: checkUnzip,
		note: "`-l`, `-v`, `-t`, `-p`, `-c`, `-z` or `-Z` before the archive",
		examples: {
			read: ["unzip -l a.zip", "unzip -p a.zip 'src/*'", "unzip -Z1 a.zip", "unzip -tq a.zip"],
			unproven: ["unzip a.zip b.txt -l", "unzip -l --l a.zip", "unzip -oq a.zip -d /tmp/a", "unzip -lT a.zip"],
			write: ["unzip a.zip", "unzip -o /tmp/a.zip -d src"],
		},
	}),
	program("zipinfo zcat gzcat bzcat xzcat lzcat", {
		syntax: "any",
		examples: { read: ["zipinfo -1 $f", "zcat *.gz"] },
	}),
	program("gzip gunzip pigz unpigz bzip2 bunzip2 xz unxz lzma unlzma zstd unzstd", {
		flags: `${COMPRESSOR_FLAGS} -n -r -z -1 -2 -3 -4 -5 -6 -7 -8 -9 --compress --fast --best --no-name`,
		writes: "--rm",
		outputs: "-o",
		about: `${ABOUT} -h -V`,
		check(call) {
			if (!call.option("-o")) checkCompressor(call);
			else call.unproven("writes a file", call.option("-o"));
		},
		note: "with `-c`, `-l` or `-t`, or as a filter",
		examples: {
			read: [
				"gzip -dc a.gz",
				"gzip -9c a.js | wc -c",
				"gunzip -l a.gz",
				"gzip -dt a.gz",
				"gzip -td a.gz",
				"xz -dl a.xz",
				"xz -t a.xz",
				"cat a.gz | gunzip",
			],
			unproven: ["gunzip /tmp/a.gz", "gzip a.txt -c", "zstd -d a.zst -o /tmp/a"],
			write: [
				"gzip a.txt",
				"gunzip -k a.gz",
				"xz -l -d a.xz",
				"pigz -td a.gz",
				"bzip2 --decompress -t a.bz2",
				"zstd -c a.txt -o a.zst",
				"zstd -c --rm a.txt",
			],
		},
	}),
	program("zstdcat", {
		flags: COMPRESSOR_FLAGS,
		outputs: "-o",
		about: ABOUT,
		examples: { read: ["zstdcat a.zst"], write: ["zstdcat a.zst -o a"] },
	}),
	program("zip", {
		unproven: "writes an archive",
		about: "-h -v --help --version",
		check(call) {
			// With files after the archive, `-T` tests it after the change.
			const onlyTests = call.option("-T") && call.operands.length === 1 && call.args.length === 2;
			const shows = call.args.some(({ text }) => /^(?:-sf|--show-files|-h2|-L)$/.test(text));
			if (!onlyTests && !shows && call.operands[0]?.text !== "-")
				changeFiles(call, call.operands.slice(0, 1), "writes an archive");
		},
		note: "a change, or unproven in a temporary folder",
		examples: { unproven: ["zip -r /tmp/a.zip src"], write: ["zip -r a.zip src"] },
	}),
	program("7z 7za 7zr 7zz", {
		about: "--help",
		subcommands: {
			"l t": { syntax: "whole", flags: "-slt -ba -bd -r" },
			"x e": {
				unproven: "extracts files",
				flags: "-y",
				optional: "-o -s",
				check(call) {
					if (!call.option("-s")) changeFiles(call, call.values("-o"), "extracts files");
				},
				note: "a change, or unproven in a temporary folder",
			},
			"a u d rn": changing("writes an archive", "-so"),
		},
		examples: { read: ["7z l -slt a.7z"], unproven: ["7z x a.7z -o/tmp/a"], write: ["7z x a.7z", "7z a a.7z src"] },
	}),
	program("jar", {
		...keyed(/^-?(?:tv?f|tfv|vtf)$/, /^-?x[vf]*$/, /^-?[cu][vfme0M]*$/),
		examples: { read: ["jar tf a.jar"], unproven: ["jar tf a.jar -J-javaagent:b.jar"], write: ["jar xf a.jar"] },
	}),
	program("ar", {
		...keyed(/^-?[tp]v?$/, /^-?x[ov]*$/, /^-?c?[rqds][csuv]*$/),
		examples: { read: ["ar t a.a"], unproven: ["ar t @options", "ar ts a.a"], write: ["ar rcs a.a b.o", "ar x a.a"] },
	}),
];
