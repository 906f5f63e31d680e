import { type Arg, mayBeOption } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ABOUT, ANY_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { changeFiles, checkValuesAreNotOptions, inputThenOutput } from "./file-operands.ts";

const XXD_FLAG = /^-(?:[abCdEehipruv]|ps|rp|plain|bits|include|revert|-help|-version)$/;
const XXD_VALUED = /^-(?:[cglnosR]|cols|groupsize|len|name|seek)$/;
const XXD_ATTACHED = /^-[cglos][-+]*\d/;
const SQL_CHANGE =
	/(?:^|;)[ \t]*(?:insert|update|delete|replace|create|drop|alter|vacuum|reindex|\.import|\.restore)\b/im;

function checkYq(call: Call): void {
	checkValuesAreNotOptions(call);
	const inPlace = call.option("-i", "--inplace", "--in-place");
	if (inPlace) changeFiles(call, call.operands.slice(1).slice(-1), "edits files", inPlace);
	// The Python one takes an `i` anywhere in a word of short options for `-i`, even in what the Go one calls a value.
	for (const option of call.options) {
		const { name, word } = option;
		if (name.length === 2 && (!word.exact || word.text.includes("i"))) call.unproven("can be read as `-i`", option);
	}
}

/** xxd has no bundles: it looks at the first letter of an option, and takes what follows for its long name. */
function checkXxd(call: Call): void {
	const { args } = call;
	let index = 0;
	for (let arg = args[0]; arg && mayBeOption(arg) && !(arg.exact && arg.text === "-"); arg = args[++index]) {
		const text = call.literal(arg);
		if (text === undefined || XXD_FLAG.test(text) || XXD_ATTACHED.test(text)) continue;
		const value = XXD_VALUED.test(text) ? args[++index] : undefined;
		if (!value) call.unproven("is not known to only read with this option", arg);
		else if (value.many) call.unprovenWord(value);
	}
	inputThenOutput(call, args.slice(index));
}

/** Binutils replace `@file` by the options in that file, wherever it stands. */
function checkNoOptionFile(call: Call): void {
	for (const word of call.args) {
		if (word.text[0] === "@") call.unproven("reads more options from a file", word);
		else if (!word.exact && word.text === "") call.unprovenWord(word);
	}
}

function isDash(word: Arg | undefined): boolean {
	return word?.exact === true && word.text === "-";
}

function checkPdfToText(call: Call): void {
	const joined = call.options.find(({ word }) => word.text.includes("="));
	if (joined) call.unproven("is taken for a file when joined to its value", joined);
	const [input, output] = call.operands;
	if (input && !output && !input.many) changeFiles(call, [input], "writes a text file");
	else inputThenOutput(call, isDash(output) ? call.operands.toSpliced(1, 1) : call.operands);
}

function checkPlutil(call: Call): void {
	const [action, ...others] = call.options.filter(({ name }) => name === "-convert" || name === "-extract");
	if (!action) return;
	const format = call.args[2];
	const isRaw = action.name === "-extract" && action.word === call.args[0] && format?.exact && format.text === "raw";
	if (others.length > 0) call.unproven("has several actions");
	else if (!call.option("-o") && !isRaw) changeFiles(call, call.operands, "rewrites files", action);
}

/** `-engine`, `-provider` and `-config` load code, and `-writerand` and `-CAcreateserial` write. */
function openssl(flags: string, valued: string): Usage {
	return { syntax: "whole", flags, valued, outputs: "-out", dashIsStdout: true, about: "-help" };
}

const DIGESTS = "-md5 -sha1 -sha224 -sha256 -sha384 -sha512";
const ENCODED_INPUT = "-in -inform -outform";

export const DATA: readonly Rule[] = [
	program("jq gojq", {
		syntax: "any",
		examples: { read: ["jq -r '.a[] | select(.b > 1)' *.json", 'jq --arg k "$k" ".[$k]" $f'], write: ["jq . a > b"] },
	}),
	program("yq tomlq", {
		// Two programs share the name. In the Go one -s writes a file for each result, and
		// --security-enable-system-operator runs commands.
		flags: `-0 -c -C -e -i -j -M -n -N -P -r -S -t -y -Y --colors --no-colors --exit-status --null-input --no-doc
			--prettyPrint --tojson --nul-output --raw-output --compact-output --sort-keys --slurp --yaml-output
			--yaml-roundtrip --toml-output --inplace --in-place`,
		valued: "-o -p -I -w --output-format --input-format --indent --width --expression --from-file --front-matter",
		optional: "--unwrapScalar",
		paired: "--arg --argjson",
		noDoubleDash: true,
		about: `${ABOUT} -V`,
		check: checkYq,
		note: "the Go and the Python one; not `-i`",
		examples: {
			read: ["yq '.jobs | keys' ci.yml", "yq e -o=json -I0 . a.yml", "yq -r --arg k v .a a.yml", "yq -p ini . a"],
			unproven: ["yq -s .name a.yml", "yq -yoi . a.yml", "yq -o -i . a.yml", "yq -i .a=1 /tmp/a.yml"],
			write: ["yq -i '.a = 1' a.yml", "yq -yi . a.yml", "yq e .a=1 a.yml --inplace"],
		},
	}),
	program("xmllint", {
		syntax: "whole",
		// --shell takes commands that save files.
		flags: `--noout -noout --format -format --html --xmlout --valid --recover --noblanks --nonet --noent --nocdata
			--nowarning --nsclean --c14n --huge --stream --xinclude --dropdtd --quiet`,
		valued: "--xpath -xpath --schema --relaxng --dtdvalid --encode --pretty",
		outputs: "-o -output --output",
		dashIsStdout: true,
		noDoubleDash: true,
		about: "--version",
		examples: {
			read: ["xmllint --noout --schema a.xsd a.xml", "xmllint --format -", "xmllint --xpath '//a/@b' a.xml"],
			unproven: ["xmllint --shell a.xml"],
			write: ["xmllint --format a.xml -o a.xml"],
		},
	}),
	program("plutil", {
		syntax: "whole",
		flags: "-p -lint -s -r -n",
		valued: "-convert -type -expect",
		paired: "-extract",
		outputs: "-o",
		dashIsStdout: true,
		writes: "-insert -replace -remove -create",
		noDoubleDash: true,
		about: "-help",
		check: checkPlutil,
		note: "`-convert` and `-extract` only with `-o -`, or `-extract` as `raw`",
		examples: {
			read: ["plutil -p a.plist", "plutil -convert json -o - a.plist", "plutil -extract Key raw a.plist"],
			write: ["plutil -convert xml1 a.plist", "plutil -extract Key json a.plist", "plutil -remove Key a.plist"],
		},
	}),
	program("sqlite3", {
		// Even with -readonly a query creates the -shm and -wal files of a database in WAL mode.
		unproven: "can create or change database files even for a query",
		syntax: "whole",
		valued: "-cmd -init -separator -newline -nullvalue",
		about: "--version -version --help -help",
		interpreter: true,
		check(call) {
			const [database, ...statements] = call.operands;
			if (!database || database.text === ":memory:" || call.isTemporary(database)) return;
			if (statements.some(({ text }) => SQL_CHANGE.test(text))) call.write("changes a database");
		},
		note: "a change with `INSERT`, `UPDATE` and the like",
		examples: {
			read: ["sqlite3 --version"],
			unproven: ["sqlite3 a.db 'select 1'", "sqlite3 :memory: 'create table t(a)'"],
			write: ["sqlite3 a.db 'DELETE FROM t'"],
		},
	}),
	program("base64", {
		// -i takes a value only on macOS, and some versions write to a second operand.
		flags: "-d -D -i --decode --ignore-garbage",
		valued: "-w -b --wrap --break --input",
		outputs: "-o --output",
		dashIsStdout: true,
		noDoubleDash: true,
		maxOperands: 1,
		about: ABOUT,
		check: checkValuesAreNotOptions,
		note: "one input",
		examples: {
			read: ["base64 -d", "base64 -w0 a.png", "base64 -i a.png"],
			unproven: ["base64 -i -w -oc.txt", "base64 -i -- a.png"],
			write: ["base64 -i a.png -o a.txt"],
		},
	}),
	program(
		"md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum b3sum shasum cksum sum md5 sha1 sha256 sha512",
		{
			syntax: "any",
			examples: { read: ["sha256sum *", "shasum -a 256 -c SUMS", 'md5 -q "$f"'] },
		},
	),
	program("od hexdump hd strings base32 basenc readelf size c++filt pdfinfo pdffonts", {
		syntax: "any",
		examples: { read: ["od -c $f", "hexdump -C -n 64 a.bin", "strings -n 8 *", "readelf -d a.out"] },
	}),
	program("xxd", {
		syntax: "custom",
		check: checkXxd,
		note: "no output operand",
		examples: {
			read: ["xxd a.bin", "xxd -l 64 -s -16 -g1 a.bin", "xxd -r -p", "xxd -ps -"],
			unproven: ["xxd src/*", "xxd a.bin -p", 'xxd "$f"', "xxd -l $n a.bin"],
			write: ["xxd a.txt c.txt", "xxd -ps a.txt c.txt", "xxd -r - c.bin"],
		},
	}),
	program("file", {
		// -z and -Z run decompressors, and -p sets the times of the file.
		flags: `-0 -b -E -h -i -I -k -L -n -N -r -s --brief --mime --mime-type --mime-encoding --extension --keep-going
			--dereference --no-dereference --no-pad --print0 --raw --special-files`,
		valued: "-e -f -F -P --exclude --files-from --separator --parameter",
		writes: "-C --compile",
		about: `${ABOUT} -v`,
		examples: { read: ["file -b --mime-type src/*", 'file -- "$f"'], unproven: ["file *"], write: ["file -C -m a"] },
	}),
	program("nm", {
		flags: `-a -A -B -C -D -g -j -l -m -n -o -p -P -r -S -u -U -v -W --debug-syms --dynamic --extern-only --defined-only
			--undefined-only --numeric-sort --no-sort --reverse-sort --print-size --size-sort --print-file-name
			--line-numbers --no-demangle --with-symbol-versions`,
		valued: "-f -t --format --radix",
		optional: "--demangle",
		runs: "--plugin",
		about: ABOUT,
		check: checkNoOptionFile,
		note: "no `@file`",
		examples: {
			read: ["nm -gC a.o", "nm -D --defined-only a.so"],
			unproven: ["nm --plugin ./a.so a.o", "nm @options"],
		},
	}),
	program("objdump", {
		flags: `-a -C -d -D -f -F -g -h -l -p -r -R -s -S -t -T -w -x -z --all-headers --file-headers --section-headers
			--headers --private-headers --disassemble-all --source --full-contents --syms --dynamic-syms --reloc
			--dynamic-reloc --line-numbers --wide --no-show-raw-insn --no-addresses --macho`,
		valued: "-j -M --section --disassembler-options --start-address --stop-address",
		optional: "-W --dwarf --demangle --disassemble",
		about: ABOUT,
		check: checkNoOptionFile,
		note: "no `@file`",
		examples: { read: ["objdump -d -M intel a.out"], unproven: ["objdump @options"] },
	}),
	program("otool", {
		syntax: "whole",
		// -object-tool-path runs a program.
		flags: "-D -f -h -hv -I -Iv -l -L -o -ov -t -tv -tV -v -V",
		valued: "-arch",
		about: "--version",
		examples: { read: ["otool -L a.out"], unproven: ["otool -object-tool-path ./x -L a.out"] },
	}),
	program("ldd", {
		unproven: "can run the program that it inspects",
		about: ABOUT,
		examples: { read: ["ldd --version"], unproven: ["ldd ./a.out"] },
	}),
	program("pdftotext", {
		syntax: "whole",
		flags: "-layout -raw -q -nopgbrk -nodiag -bbox -bbox-layout -tsv -htmlmeta",
		valued: "-f -l -r -x -y -W -H -enc -eol -opw -upw",
		about: "-v -h --help",
		check: checkPdfToText,
		note: "to `-`",
		examples: {
			read: ["pdftotext -layout -f 1 -l 3 a.pdf -"],
			unproven: ["pdftotext a.pdf /tmp/a.txt", "pdftotext docs/*.pdf -"],
			write: ["pdftotext a.pdf", "pdftotext a.pdf a.txt"],
		},
	}),
	program("sips", {
		syntax: "whole",
		flags: "-1 --oneLine",
		valued: "-g --getProperty",
		examples: { read: ["sips -g pixelWidth -g pixelHeight a.png"], unproven: ["sips -Z 64 a.png"] },
	}),
	program("openssl", {
		about: "--version",
		subcommands: {
			"version help": ANY_ARGUMENTS,
			"x509 crl req": openssl(
				`-noout -text -subject -issuer -dates -startdate -enddate -serial -fingerprint -pubkey -modulus -hash
				-subject_hash -purpose -email -ocsp_uri -verify ${DIGESTS}`,
				`${ENCODED_INPUT} -ext -nameopt -certopt -checkend -checkhost`,
			),
			"pkey rsa ec": openssl("-noout -text -pubin -pubout -check -modulus", ENCODED_INPUT),
			s_client: { unproven: "can send anything to a server", needsHost: true },
			asn1parse: openssl("-i -dump", "-in -inform -offset -length -strparse"),
			"dgst md5 sha1 sha256 sha384 sha512": openssl(`-hex -binary -r -c ${DIGESTS}`, "-hmac -verify -signature"),
			base64: openssl("-d -e -A", "-in"),
			rand: openssl("-hex -base64", ""),
			verify: { syntax: "whole", flags: "-verbose -show_chain", valued: "-CAfile -CApath -untrusted -purpose" },
			ciphers: { syntax: "whole", flags: "-v -V -s -tls1_2 -tls1_3" },
			"genrsa genpkey ecparam dhparam enc pkcs12": { ...openssl("", ""), unproven: "can write keys" },
		},
		examples: {
			read: ["openssl x509 -in a.pem -noout -dates", "openssl dgst -sha256 a.txt", "openssl rand -hex 16"],
			unproven: ["openssl x509 -engine ./a.so", "openssl s_client -connect example.com:443", "openssl req -new"],
			write: ["openssl x509 -in a.pem -out b.pem", "openssl genrsa -out key.pem 2048"],
		},
	}),
];
