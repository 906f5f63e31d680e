import { isVariableName } from "../assignments.ts";
import type { Call } from "../call.ts";
import { program, type Rule } from "../rule.ts";
import { mayBe, mayBeOption, something } from "../value.ts";

/** Not `-a` or `-k`, which export later assignments, and not `-H`, which expands history. */
const SET_FLAGS = /^[-+][eufvxCE]*(o?)$/;
const SET_OPTIONS = new Set(["errexit", "errtrace", "nounset", "noglob", "noclobber", "pipefail", "verbose", "xtrace"]);
const SHELL_OPTIONS = new Set(["nullglob", "globstar", "dotglob"]);

function checkSet(call: Call): void {
	const { args } = call;
	for (let index = 0, arg = args[0]; arg; arg = args[++index]) {
		const text = call.literal(arg);
		// The positional parameters are never assumed to be anything.
		if (text === undefined || text === "--") return;
		const flags = SET_FLAGS.exec(text);
		const name = flags?.[1] ? args[++index] : undefined;
		if (!flags || (name && !(name.exact && SET_OPTIONS.has(name.text))))
			call.unknown("changes how bash reads commands", name ?? arg);
	}
}

/** `-v` evaluates a subscript in the word after it. */
function checkTest(call: Call): void {
	call.args.forEach((arg, index) => {
		if (!mayBe(arg, "-v") && !mayBe(arg, "-R")) return;
		const next = call.args[index + 1];
		if (arg.many || (next && !next.exact))
			call.unsure(arg.exact && next ? next : arg, "could make `test -v` evaluate a subscript");
		else if (next?.text.includes("[")) call.unknown("evaluates the subscript after `-v`", next);
	});
}

/** `-v` and `%n` assign to variables. */
function checkPrintf(call: Call): void {
	const [first] = call.args;
	if (!first) return;
	const skipped = first.exact && first.text === "--" ? 1 : 0;
	const [format, ...values] = call.args.slice(skipped);
	if (!format) return;
	if (!skipped && mayBeOption(format) && (!format.exact || format.text.startsWith("-v"))) {
		if (format.exact) call.unknown("assigns to a variable with `-v`", format);
		else if (format.many || values.length > 0) call.unsure(format);
	} else if (!format.exact) {
		if (format.many || values.length > 0) call.unsure(format, "could be a format with `%n`, which assigns");
	} else if (/%[^a-zA-Z%]*[hjlLtz]*n/.test(format.text.replaceAll("%%", ""))) {
		call.unknown("assigns to a variable with `%n`", format);
	}
}

function assignOperands(call: Call): void {
	for (const name of [...call.values("-a"), ...call.operands]) call.assign(name);
}

export const BUILTINS: readonly Rule[] = [
	program(": true false echo type help dirs times exit return break continue shift", {
		syntax: "any",
		examples: { read: ['echo "rm file"', "echo -n $x *", "type -a ls", "true", "exit 1"], write: ["echo x > a.txt"] },
	}),
	program("pwd", {
		syntax: "any",
		prints: (call) => (call.args.length === 0 ? something(0, "/") : undefined),
		examples: { read: ["pwd -P", 'sort "$(pwd)/a.txt"'], unknown: ["sort $(pwd)/a.txt"] },
	}),
	program("cd pushd popd", {
		syntax: "any",
		check: (call) => call.changeFolder(call.args.at(-1)),
		examples: {
			read: ['cd "$dir" && ls'],
			unknown: ["cd /tmp && echo x > a.txt"],
			write: ["cd src && echo x > a.txt"],
		},
	}),
	program("printf", {
		syntax: "custom",
		check: checkPrintf,
		note: "not `-v` or `%n`",
		examples: {
			read: ["printf '%s\\n' \"$x\" *", "printf -- '--- %s\\n' a", 'printf "$x"', "printf '100%%n'"],
			unknown: ["printf -v PATH .", "printf '%n' PATH", "printf '%5ln' PATH", 'printf "$x" PATH', "printf $x"],
		},
	}),
	program("test [", {
		syntax: "custom",
		check: checkTest,
		note: "not `-v` with a subscript",
		examples: {
			read: ['[ -f "$f" ]', '[ "$a" = "$b" ]', "[ $? -eq 0 ]", "test -v HOME", "[ $(wc -l < a.txt) -gt 3 ]"],
			unknown: ["test -v 'a[$(ls)]'", '[ "$a" "$b" ]', "[ -n $x ]", '[ -v "$x" ]'],
		},
	}),
	program("set", {
		syntax: "custom",
		check: checkSet,
		note: "`-e -u -f -v -x -C -E`, their long names, `pipefail` and `--`",
		examples: {
			read: ["set -euo pipefail", "set +e", "set -- $x", "set", "set -o"],
			unknown: ["set -a", "set -k", "set -o allexport", "set -o posix", "set $x"],
		},
	}),
	program("shopt", {
		flags: "-s -u -q -p",
		check(call) {
			if (!call.option("-s", "-u")) return;
			for (const name of call.operands) {
				if (!name.exact || !SHELL_OPTIONS.has(name.text)) call.unknown("changes how bash reads commands", name);
			}
		},
		note: "sets only `nullglob`, `globstar` and `dotglob`",
		examples: { read: ["shopt -s nullglob globstar", "shopt extglob"], unknown: ["shopt -s expand_aliases"] },
	}),
	program("read", {
		syntax: "ordered",
		flags: "-r -s",
		valued: "-a -d -n -N -p -t -u",
		check: assignOperands,
		note: "into plain variables",
		examples: {
			read: ['while IFS= read -r line; do echo "$line"; done < a.txt', "read -ra parts <<< 'a b'", "read -r _ b"],
			unknown: ["read PATH", "read 'a[$(ls)]'", "read -a PATH", 'read "$x"', 'f=a; read f; sort "$f"'],
		},
	}),
	program("mapfile readarray", {
		syntax: "ordered",
		flags: "-t",
		valued: "-d -n -s -u",
		runs: "-C",
		check: assignOperands,
		note: "into plain variables",
		examples: { read: ["mapfile -t lines < a.txt"], unknown: ["mapfile -C ls -c 1 x", "mapfile PATH"] },
	}),
	program("unset", {
		syntax: "ordered",
		flags: "-v",
		check: assignOperands,
		note: "plain variables",
		examples: { read: ["unset f"], unknown: ["unset PATH", "unset GIT_OPTIONAL_LOCKS", "unset 'a[$(ls)]'"] },
	}),
	program("export", {
		syntax: "ordered",
		flags: "-p",
		check(call) {
			for (const word of call.operands) call.export(word);
		},
		note: "the variables listed under Shell",
		examples: {
			read: ["export LC_ALL=C GIT_PAGER=cat", "export -p"],
			unknown: ["export PATH=.", "export GIT_PAGER=less", "export $x", "x=1; export x", "export LC_ALL=zh_CN.GBK"],
		},
	}),
	program("declare typeset", {
		syntax: "ordered",
		flags: "-p -F",
		check(call) {
			const prints = call.options.length > 0 && call.operands.every((name) => name.exact && isVariableName(name.text));
			if (call.args.length > 0 && !prints) call.unknown("can give a variable attributes that bash evaluates");
		},
		note: "only `-p` and `-F`",
		examples: { read: ["declare -p HOME"], unknown: ["declare -n x=PATH", "declare x=1", "declare -p 'a[$(ls)]'"] },
	}),
	program("wait jobs", {
		// `wait -p` assigns and `jobs -x` runs a command.
		flags: "-l -n",
		examples: { read: ["ls & wait", "jobs -l"], unknown: ["wait -p PATH", "jobs -x ls"] },
	}),
	program("alias umask", {
		flags: "-p -S",
		maxOperands: 0,
		examples: { read: ["alias", "umask"], unknown: ["alias ls=rm"] },
	}),
	program("ulimit", {
		flags: "-a -H -S -c -d -f -l -m -n -s -t -u -v",
		maxOperands: 0,
		examples: { read: ["ulimit -n"], unknown: ["ulimit -c unlimited"] },
	}),
	program("eval", {
		unproven: "runs text as a command",
		interpreter: true,
		syntax: "custom",
		check(call) {
			const [script] = call.args;
			if (script?.exact && call.args.length === 1) call.script(script, "bash");
			else call.run(call.args);
		},
		examples: { unknown: ["eval ls", 'eval "$x"'], write: ["eval 'rm a.txt'", "eval rm a.txt"] },
	}),
	program("source . trap enable", {
		unproven: "runs code that is not in the command",
		interpreter: true,
		examples: { unknown: ["source .env", ". ./env.sh", "trap ls EXIT"] },
	}),
];
