import type { Dialect } from "../analysis/context.ts";
import { ANYTHING, type Arg, mayBe, toArg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ABOUT, program, type Rule, words } from "../rules/rule.ts";
import { fillIn } from "../sublanguages/placeholders.ts";
import { runJoined } from "./joined.ts";
import { RTK } from "./rtk.ts";
import { printsPrograms } from "./search.ts";

/** A program whose operands are a command to run. */
const WRAPPER = {
	syntax: "ordered",
	interpreter: true,
	check: (call: Call): void => call.run(call.operands),
	note: "a reading command",
} as const;

/** A program whose command cannot be picked out of its arguments. */
const NOT_FOLLOWED = { syntax: "custom", check: (call: Call): void => call.mayRun(call.args) } as const;

function checkEnv(call: Call): void {
	for (const name of call.values("-u", "--unset")) call.assign(name);
	for (const path of call.values("-C", "--chdir")) call.runsIn(path);
	const split = call.values("-S", "--split-string");
	const { operands } = call;
	if (split.length > 0) call.mayRun([...split, ...operands]);
	const found = operands.findIndex((word) => !word.text.includes("="));
	const start = found < 0 ? operands.length : found;
	for (const word of operands.slice(0, start)) call.export(word);
	call.run(operands.slice(start));
}

/** After -v or -V nothing runs, whatever follows. */
function checkCommand(call: Call): void {
	const { args } = call;
	let index = 0;
	for (let arg = args[0]; arg?.exact && /^-[pvV]+$/.test(arg.text); arg = args[++index]) {
		if (/v/i.test(arg.text)) return;
	}
	const next = args[index];
	call.run(args.slice(next?.exact && next.text === "--" ? index + 1 : index));
}

function checkTimeout(call: Call): void {
	const [duration, ...command] = call.operands;
	if (duration?.many) call.unprovenWord(duration);
	call.run(command);
}

function checkXargs(call: Call): void {
	const { operands } = call;
	const [name] = operands;
	if (!name) return;
	const { end } = call.args.at(-1) as Arg;
	const input = toArg(ANYTHING, { pos: end, end }, true);
	const [replace, another] = call.options.filter((option) => /^(?:-[IiJ]|--replace)$/.test(option.name));
	const marker = replace?.value ? call.literal(replace.value) : "{}";
	if (replace && (another || marker === "")) call.unproven("has no single placeholder", another ?? replace);
	if (!replace || !marker) call.run([...operands, input]);
	else if (replace.name === "-J") {
		// Without its placeholder, BSD's -J appends the input.
		call.run([...operands.map((word) => (mayBe(word, marker) ? toArg(ANYTHING, word, true) : word)), input]);
	} else {
		// In GNU xargs a later limit other than `-n 1` turns the replacement off, and the input is appended again.
		const appends = call.options.some(
			({ name, value }) =>
				/^(?:-[Ll]|--max-lines)$/.test(name) ||
				(/^(?:-n|--max-args)$/.test(name) && !(value?.exact && value.text === "1")),
		);
		const command = operands.map((word) => fillIn(word, marker, ANYTHING));
		call.run(appends ? [...command, input] : command);
	}
}

/** Not -a, -k or -i, which change how the script is read, and not -s, which reads one from standard input. */
const SHELL_FLAGS = /^-[cnlefuvxCE]*(o?)$/;
const SHELL_LONG_FLAGS = new Set(words("--login --noprofile --norc"));
const SHELL_SET_OPTIONS = new Set(words("errexit nounset pipefail xtrace"));

function checkShell(call: Call, dialect: Dialect): void {
	const { args } = call;
	let letters = "";
	let index = 0;
	for (let arg = args[0]; arg && /^[-+]/.test(arg.text); arg = args[++index]) {
		const text = call.literal(arg) ?? "";
		if (text === "--" || text === "-") {
			index++;
			break;
		}
		if (SHELL_LONG_FLAGS.has(text) && dialect === "bash") continue;
		if (/^-\w+$/.test(text)) letters += text;
		const flags = SHELL_FLAGS.exec(text);
		const name = flags?.[1] ? args[++index] : undefined;
		if (!flags || (name && !(name.exact && SHELL_SET_OPTIONS.has(name.text))))
			call.unproven("is not followed with this option", name ?? arg);
	}
	const script = args[index];
	if (script && letters.includes("c")) call.script(script, dialect);
	else if (!letters.includes("n")) call.unproven("runs a script that is not in the command");
	else if (script && !script.exact && (script.text === "" || (script.many && index < args.length - 1)))
		call.unprovenWord(script, "could turn `-n` off");
}

function shell(dialect: Dialect) {
	return {
		syntax: "custom",
		interpreter: true,
		about: ABOUT,
		check: (call: Call): void => checkShell(call, dialect),
		note: "`-c` with a literal script that reads, or `-n`, which only parses",
	} as const;
}

export const WRAPPERS: readonly Rule[] = [
	program("env", {
		...WRAPPER,
		// -i would drop the settings that keep git from writing, and -P changes where the program is found.
		flags: "-0 -v --null --debug",
		valued: "-C -u --chdir --unset",
		runs: "-S --split-string",
		about: ABOUT,
		check: checkEnv,
		note: "alone, or a reading command with the variables listed under Shell",
		examples: {
			read: ["env", "env LC_ALL=C ls -l", "env -u GITHUB_TOKEN -C src ls", '/usr/bin/env TZ="$x" ls'],
			unproven: [
				"env PATH=. ls",
				"env -i ls",
				"env - ls",
				"env -u GIT_OPTIONAL_LOCKS ls",
				"env -S 'rm a'",
				"env TZ=$x",
			],
			write: ["env unlink a.txt", "env -i A=1 rm a.txt"],
		},
	}),
	program("command", {
		...WRAPPER,
		syntax: "custom",
		check: checkCommand,
		prints: (call) => (call.args[0]?.text === "-v" ? printsPrograms(call.args.slice(1)) : undefined),
		note: "`-v`, `-V`, or a reading command",
		examples: {
			read: ["command -v rm", "command -V $x", "command -p -- ls", "command ls -v"],
			unproven: ["command $x", "command read PATH", 'f=a; command read f; tree "$f"'],
			write: ["command rm -v a.txt"],
		},
	}),
	program("builtin exec", {
		// `exec -a` renames the program, which picks what a multi-call binary does, and `exec -c` clears the environment.
		...WRAPPER,
		check(call) {
			if (call.operands.length === 0) call.keepsRedirects();
			call.run(call.operands);
		},
		examples: {
			read: ["builtin cd src", "exec ls", "exec 2>&1"],
			unproven: ["exec -c ls", "builtin eval ls"],
			write: ["exec rm a.txt", "exec > a.txt"],
		},
	}),
	program("time gtime", {
		...WRAPPER,
		flags: "-a -h -l -p -q -v --append --portability --quiet --verbose",
		valued: "-f --format",
		outputs: "-o --output",
		about: ABOUT,
		examples: { read: ["/usr/bin/time -v ls"], write: ["/usr/bin/time -o a.txt ls", "command time rm a.txt"] },
	}),
	program("timeout gtimeout", {
		...WRAPPER,
		flags: "-f -p -v --foreground --preserve-status --verbose",
		valued: "-k -s --kill-after --signal",
		about: ABOUT,
		check: checkTimeout,
		examples: {
			read: ["timeout 5 ls -l", "timeout -k 1 --signal=INT 5s ls"],
			unproven: ["timeout $x ls", "timeout 5$x ls", "timeout 5 ./run"],
			write: ["timeout 5 unlink a.txt"],
		},
	}),
	program("nice", {
		...WRAPPER,
		valued: "-n --adjustment",
		counts: true,
		about: ABOUT,
		examples: { read: ["nice", "nice -n 10 ls", "nice -5 ls"], write: ["nice rm a.txt"] },
	}),
	program("ionice", {
		...WRAPPER,
		valued: "-c -n --class --classdata",
		// With these, the operands are running processes.
		writes: "-p -P -u",
		about: ABOUT,
		examples: { read: ["ionice -c3 ls"], write: ["ionice -c3 -p 1"] },
	}),
	program("nohup", {
		// It writes nohup.out only when its output is a terminal, and a tool call has none.
		...WRAPPER,
		about: ABOUT,
		examples: { read: ["nohup ls"], write: ["nohup rm a.txt &"] },
	}),
	program("stdbuf", {
		...WRAPPER,
		valued: "-e -i -o --error --input --output",
		about: ABOUT,
		examples: { read: ["stdbuf -oL grep x a.txt"], write: ["stdbuf -o0 rm a.txt"] },
	}),
	program("watch", {
		...WRAPPER,
		// --shotsdir saves screenshots.
		flags: "-b -c -e -g -p -t -w -x --beep --color --errexit --chgexit --precise --no-title --no-wrap --exec",
		valued: "-n -q --interval --equexit",
		optional: "-d --differences",
		about: ABOUT,
		check(call) {
			// The key `s` saves a screenshot too.
			call.takesKeys();
			if (call.option("-x", "--exec")) call.run(call.operands);
			else runJoined(call, call.operands);
		},
		note: "a reading command, as one string or in words that a shell leaves alone; no pipe or redirected input",
		examples: {
			read: ["watch -n 1 ls -l", "watch -d 'ls; pwd'", "watch -x echo ';'", "watch ls | head"],
			unproven: [
				"watch echo ';' rm a.txt",
				'watch ls "$x"',
				"watch PATH=. ls",
				"echo s | watch ls",
				"echo s | { sh -c 'watch ls' | head; }",
				"echo s > >(watch ls)",
				"exec < a.txt; watch ls",
			],
			write: ["watch 'ls; rm a.txt'", "watch rm a.txt"],
		},
	}),
	program("xargs gxargs", {
		...WRAPPER,
		// --process-slot-var sets a variable of any name, and -o and -p open the terminal.
		flags: "-0 -r -t -x --null --no-run-if-empty --verbose --exit --show-limits",
		valued: "-a -d -E -I -J -L -n -P -R -s -S --arg-file --delimiter --max-args --max-chars --max-procs",
		optional: "-e -i -l --eof --replace --max-lines",
		about: ABOUT,
		check: checkXargs,
		note: "a command that reads whatever the input is",
		examples: {
			read: ["xargs", "xargs -0 -n1 grep -l x", "xargs -I{} rg x src/{}", "xargs rg x --", "xargs -I % sh -c 'ls' _ %"],
			unproven: [
				"xargs rg x",
				"xargs env",
				"xargs -I{} rg x {}",
				"xargs -i sh -c 'echo {}'",
				"xargs -I ls env ls",
				"xargs -I{} -L1 rg x",
				"xargs -J % rg x % --",
				'xargs -I "$x" rg x',
				"xargs --process-slot-var=PATH ls",
			],
			write: ["echo a.txt | xargs unlink", "xargs -I{} mv {} {}.bak"],
		},
	}),
	program("bash", {
		...shell("bash"),
		examples: {
			read: ["bash -c 'ls | grep x'", "bash -lc '[[ -f a ]]'", "bash -euo pipefail -c ls", "bash -n scripts/*.sh"],
			unproven: [
				"bash",
				"bash a.sh",
				"bash a.sh -c ls",
				'bash -c "$x"',
				"bash -c '$1' _ rm",
				"bash -ic ls",
				"bash --rcfile a.sh -c ls",
				"bash -n +n a.sh",
				'bash -n "$x" a.sh',
			],
			write: ["bash -c 'unlink a.txt'", "bash -c -e 'ls > a.txt'"],
		},
	}),
	program("sh dash", {
		...shell("posix"),
		examples: {
			read: ["sh -c 'ls \"$1\"' _ a.txt", "sh -n a.sh"],
			unproven: ["sh -c '[[ a > b ]]'", "echo ls | sh"],
			write: ["sh -c 'rm a.txt'"],
		},
	}),
	program("zsh fish ksh mksh csh tcsh", {
		...shell("other"),
		unproven: "is a shell whose language is not followed",
		note: "its literal script is searched for changes",
		examples: { read: ["zsh --version"], unproven: ["zsh -c ls", "fish a.fish"], write: ["zsh -lc 'rm a.txt'"] },
	}),
	program("setsid caffeinate unbuffer busybox", {
		...WRAPPER,
		unproven: "runs another program in a way that is not followed",
		note: "its command is searched for changes",
		examples: { unproven: ["setsid ls"], write: ["busybox rm a.txt"] },
	}),
	program("parallel flock script strace ltrace dtruss taskset chrt chroot nsenter unshare bwrap entr expect", {
		unproven: "runs another program in a way that is not followed",
		interpreter: true,
		...NOT_FOLLOWED,
		examples: { unproven: ["parallel echo ::: a", "flock a.lock ls"] },
	}),
	program("sudo sudoedit doas su pkexec runuser", {
		changes: "acts as another user",
		elsewhere: true,
		...NOT_FOLLOWED,
		interpreter: true,
		examples: { write: ["sudo ls", "su -c ls"] },
	}),
	RTK,
];
