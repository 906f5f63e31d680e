import { isVariableName } from "../analysis/assignments.ts";
import { ANYTHING, type Arg, exactly, is, mayBe, mayBeOption, NUMERIC, something, toArg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { program, type Rule } from "../rules/rule.ts";

/** Not `-a` or `-k`, which export later assignments, and not `-H`, which expands history. */
const SET_FLAGS = /^[-+][eufvxCE]*(o?)$/;
const SET_OPTIONS = new Set(["errexit", "errtrace", "nounset", "noglob", "noclobber", "pipefail", "verbose", "xtrace"]);
const SHELL_OPTIONS = new Set(["nullglob", "globstar", "dotglob"]);

const TAKES_NUMBER = /^-(?:eq|ne|lt|le|gt|ge|t)$/;
/** A format that takes only text. A backslash could spell a `%`. */
const TEXT_FORMAT = /^(?:[^%\\]|\\[ntre\\]|%%|%-?\d*(?:\.\d+)?[sb])*$/;

/** Zsh and ksh evaluate a word that a builtin takes for a number, and run the substitutions in its subscripts. */
function checkNumbers(call: Call, words: readonly (Arg | undefined)[] = call.args): void {
	if (call.dialect !== "other") return;
	const odd = words.find((word) => word && !is(word, NUMERIC));
	if (odd) call.doubt("may evaluate this word outside bash and sh", odd);
}

function checkSet(call: Call): void {
	const { args } = call;
	for (let index = 0, arg = args[0]; arg; arg = args[++index]) {
		const text = call.literal(arg);
		if (text === "--" && call.dialect === "other") call.doubt("assigns to a variable in fish");
		// The positional parameters are never assumed to be anything.
		if (text === undefined || text === "--") return;
		const flags = SET_FLAGS.exec(text);
		const name = flags?.[1] ? args[++index] : undefined;
		if (!flags || (name && !(name.exact && SET_OPTIONS.has(name.text))))
			call.unproven("changes how bash reads commands", name ?? arg);
	}
}

/** `-v` evaluates a subscript in the word after it. */
function checkTest(call: Call): void {
	call.args.forEach((arg, index) => {
		if (!arg.exact) checkNumbers(call, [arg]);
		else if (TAKES_NUMBER.test(arg.text)) checkNumbers(call, [call.args[index - 1], call.args[index + 1]]);
		if (!mayBe(arg, "-v") && !mayBe(arg, "-R")) return;
		const next = call.args[index + 1];
		if (arg.many || (next && !next.exact))
			call.unprovenWord(arg.exact && next ? next : arg, "could make `test -v` evaluate a subscript");
		else if (next?.text.includes("[")) call.unproven("evaluates the subscript after `-v`", next);
	});
}

/** `-v` and `%n` assign to variables. */
function checkPrintf(call: Call): void {
	const [first] = call.args;
	if (!first) return;
	const skipped = first.exact && first.text === "--" ? 1 : 0;
	const [format, ...values] = call.args.slice(skipped);
	if (!format) return;
	if (!format.exact) checkNumbers(call, [format]);
	else if (call.dialect === "other" && !TEXT_FORMAT.test(format.text)) checkNumbers(call, values);
	if (!skipped && mayBeOption(format) && (!format.exact || format.text.startsWith("-v"))) {
		if (format.exact) call.unproven("assigns to a variable with `-v`", format);
		else if (format.many || values.length > 0) call.unprovenWord(format);
	} else if (!format.exact) {
		if (format.many || values.length > 0) call.unprovenWord(format, "could be a format with `%n`, which assigns");
	} else if (/%[^a-zA-Z%]*[hjlLtz]*n/.test(format.text.replaceAll("%%", ""))) {
		call.unproven("assigns to a variable with `%n`", format);
	}
}

/** With no operand, an option, `-` or `+1`, where it goes depends on more than the command says. */
function checkChangeOfFolder(call: Call): void {
	const [path, another] = call.args[0]?.exact && call.args[0].text === "--" ? call.args.slice(1) : call.args;
	const isPlain = path && !another && !/^[-+]/.test(path.text);
	if (!isPlain) call.runsIn(ANYTHING);
	call.changeFolder(call.args.at(-1) ?? ANYTHING);
}

function assignOperands(call: Call): void {
	checkNumbers(call);
	for (const name of [...call.values("-a"), ...call.operands]) call.assign(name);
}

export const BUILTINS: readonly Rule[] = [
	program("exit return break continue shift", {
		syntax: "any",
		check: checkNumbers,
		examples: { read: ["exit 1", "shift $n"] },
	}),
	program(": true false echo type help dirs times", {
		syntax: "any",
		ignoresInput: true,
		examples: { read: ['echo "rm file"', "echo -n $x *", "type -a ls", "true"], write: ["echo x > a.txt"] },
	}),
	program("pwd", {
		ignoresInput: true,
		syntax: "any",
		prints: (call) => (call.args.length === 0 ? something(0, "/") : undefined),
		examples: { read: ["pwd -P", 'sort "$(pwd)/a.txt"'], unproven: ["sort $(pwd)/a.txt"] },
	}),
	program("cd pushd popd", {
		ignoresInput: true,
		syntax: "any",
		check: checkChangeOfFolder,
		examples: {
			read: ['cd "$dir" && ls'],
			unproven: ["cd /tmp && echo x > a.txt"],
			write: ["cd src && echo x > a.txt"],
		},
	}),
	program("printf", {
		ignoresInput: true,
		syntax: "custom",
		check: checkPrintf,
		note: "not `-v` or `%n`",
		examples: {
			read: ["printf '%s\\n' \"$x\" *", "printf -- '--- %s\\n' a", 'printf "$x"', "printf '100%%n'"],
			unproven: ["printf -v PATH .", "printf '%n' PATH", "printf '%5ln' PATH", 'printf "$x" PATH', "printf $x"],
		},
	}),
	program("test [", {
		ignoresInput: true,
		syntax: "custom",
		check: checkTest,
		note: "not `-v` with a subscript",
		examples: {
			read: ['[ -f "$f" ]', '[ "$a" = "$b" ]', "[ $? -eq 0 ]", "test -v HOME", "[ $(wc -l < a.txt) -gt 3 ]"],
			unproven: ["test -v 'a[$(ls)]'", '[ "$a" "$b" ]', "[ -n $x ]", '[ -v "$x" ]'],
		},
	}),
	program("set", {
		ignoresInput: true,
		syntax: "custom",
		check: checkSet,
		note: "`-e -u -f -v -x -C -E`, their long names, `pipefail` and `--`",
		examples: {
			read: ["set -euo pipefail", "set +e", "set -- $x", "set", "set -o"],
			unproven: ["set -a", "set -k", "set -o allexport", "set -o posix", "set $x"],
		},
	}),
	program("shopt", {
		flags: "-s -u -q -p",
		check(call) {
			if (!call.option("-s", "-u")) return;
			for (const name of call.operands) {
				if (!name.exact || !SHELL_OPTIONS.has(name.text)) call.unproven("changes how bash reads commands", name);
			}
		},
		note: "sets only `nullglob`, `globstar` and `dotglob`",
		examples: { read: ["shopt -s nullglob globstar", "shopt extglob"], unproven: ["shopt -s expand_aliases"] },
	}),
	program("read", {
		syntax: "ordered",
		flags: "-r -s",
		valued: "-a -d -n -N -p -t -u",
		check: assignOperands,
		note: "into plain variables",
		examples: {
			read: ['while IFS= read -r line; do echo "$line"; done < a.txt', "read -ra parts <<< 'a b'", "read -r _ b"],
			unproven: ["read PATH", "read 'a[$(ls)]'", "read -a PATH", 'read "$x"', 'f=a; read f; sort "$f"'],
		},
	}),
	program("mapfile readarray", {
		syntax: "ordered",
		flags: "-t",
		valued: "-d -n -s -u",
		runs: "-C",
		check: assignOperands,
		note: "into plain variables",
		examples: { read: ["mapfile -t lines < a.txt"], unproven: ["mapfile -C ls -c 1 x", "mapfile PATH"] },
	}),
	program("unset", {
		syntax: "ordered",
		flags: "-v",
		check: assignOperands,
		note: "plain variables",
		examples: { read: ["unset f"], unproven: ["unset PATH", "unset GIT_OPTIONAL_LOCKS", "unset 'a[$(ls)]'"] },
	}),
	program("export", {
		ignoresInput: true,
		syntax: "ordered",
		flags: "-p",
		check(call) {
			for (const word of call.operands) call.export(word);
		},
		note: "the variables listed under Shell",
		examples: {
			read: ["export LC_ALL=C GIT_PAGER=cat", "export -p"],
			unproven: ["export PATH=.", "export GIT_PAGER=less", "export $x", "x=1; export x", "export LC_ALL=zh_CN.GBK"],
		},
	}),
	program("declare typeset", {
		syntax: "ordered",
		flags: "-p -F",
		check(call) {
			// To zsh, -F makes the variable a number.
			if (call.option("-F")) checkNumbers(call, call.operands);
			const prints = call.options.length > 0 && call.operands.every((name) => name.exact && isVariableName(name.text));
			if (call.args.length > 0 && !prints) call.unproven("can give a variable attributes that bash evaluates");
		},
		note: "only `-p` and `-F`",
		examples: { read: ["declare -p HOME"], unproven: ["declare -n x=PATH", "declare x=1", "declare -p 'a[$(ls)]'"] },
	}),
	program("wait jobs", {
		// `wait -p` assigns and `jobs -x` runs a command.
		flags: "-l -n",
		check: (call) => checkNumbers(call, call.operands),
		examples: { read: ["ls & wait", "jobs -l"], unproven: ["wait -p PATH", "jobs -x ls"] },
	}),
	program("alias umask", {
		flags: "-p -S",
		maxOperands: 0,
		examples: { read: ["alias", "umask"], unproven: ["alias ls=rm"] },
	}),
	program("ulimit", {
		flags: "-a -H -S -c -d -f -l -m -n -s -t -u -v",
		maxOperands: 0,
		examples: { read: ["ulimit -n"], unproven: ["ulimit -c unlimited"] },
	}),
	program("eval", {
		unproven: "runs text as a command",
		interpreter: true,
		syntax: "custom",
		check(call) {
			const [first] = call.args;
			const end = call.args.at(-1)?.end ?? 0;
			if (!first || call.args.some((arg) => !arg.exact)) call.run(call.args);
			else call.script(toArg(exactly(call.args.map(({ text }) => text).join(" ")), { pos: first.pos, end }), "bash");
		},
		examples: { unproven: ["eval ls", 'eval "$x"'], write: ["eval 'rm a.txt'", "eval rm a.txt"] },
	}),
	program("source . trap enable", {
		unproven: "runs code that is not in the command",
		interpreter: true,
		syntax: "custom",
		check(call) {
			const [first] = call.args;
			if (!first) return;
			call.mayRun([first]);
			call.sources(first);
		},
		examples: { unproven: ["source .env", ". ./env.sh", "trap ls EXIT"] },
	}),
];
