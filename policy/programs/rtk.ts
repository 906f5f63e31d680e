import { type Arg, mayBeOption } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage, words } from "../rules/rule.ts";
import { runJoined } from "./joined.ts";
import { changing, writeUnlessPreviewed } from "./previews.ts";

const OWN_FLAGS = "-u -v --verbose --ultra-compact --skip-env";
/** Rtk takes these apart and builds their command line anew. Any program that it does not know is run as typed. */
const REBUILT = new Set(words("ls tree find grep rg diff wc git gh glab curl npm pnpm pip cargo go docker kubectl oc"));
/** For these it picks a subcommand, an output file or a package runner of its own. */
const REROUTED = new Set(
	words(`aws psql wget dotnet gt npx bunx tsc next lint prettier format playwright prisma jest vitest ruff pytest mypy php
	phpunit phpstan pest paratest ecs pint rake rubocop rspec golangci-lint gradlew mvn`),
);
/** Before any other word, rtk inserts `run`. */
const NPM_QUERIES = new Set(
	words("list ls outdated audit explain why search view info show config get prefix root pkg"),
);
const DROPPED = new Set(words("--ultra-compact --skip-env --no-compact"));
const RUNS_IN_RIPGREP = /--pre(?![a-z-])|--hostname-bin/;

/** Objects to the words that could mean something else once rtk has dropped or moved their neighbours. */
function checkRebuilt(call: Call, name: string, args: readonly Arg[]): void {
	// Some versions run ripgrep for `rtk grep`, and none agrees with ripgrep on which options take a value.
	const searches = name === "grep" || name === "rg";
	let exposed = false;
	args.forEach((arg, index) => {
		if (!mayBeOption(arg)) return;
		const previous = args[index - 1]?.text;
		const mayRun = arg.exact ? RUNS_IN_RIPGREP.test(arg.text) : !/^--(?!pre=|hostname-bin=)[\w-]+=/.test(arg.text);
		const shifts = searches ? mayRun : exposed || DROPPED.has(arg.text) || (previous === "-u" && name !== "git");
		if (shifts && arg.exact) call.unproven("may pass this word on as an option", arg);
		else if (shifts) call.unprovenWord(arg);
		exposed ||= arg.text === "--";
	});
	const [first] = args;
	if (name === "npm" && first && first.text[0] !== "-" && !NPM_QUERIES.has(first.text))
		call.unproven("may take this word for the name of a script", first);
}

function checkPassedOn(call: Call): void {
	const [name, ...args] = call.operands;
	if (name && REROUTED.has(name.text)) call.unproven("chooses for itself how to run this tool", name);
	else if (name && REBUILT.has(name.text)) checkRebuilt(call, name.text, args);
	call.run(call.operands);
}

const JOINS: Usage = {
	syntax: "ordered",
	check: (call) => runJoined(call, call.operands),
	note: "a reading command, as one string or in words that a shell leaves alone",
};

// When rtk cannot parse its own subcommand, it runs the program of that name: `rtk env rm a.txt` runs env.
export const RTK: Rule = program("rtk", {
	flags: OWN_FLAGS,
	about: "-h -V --help --version",
	interpreter: true,
	subcommandHelp: true,
	subcommands: {
		rewrite: ANY_ARGUMENTS,
		read: {
			flags: "-n --line-numbers",
			valued: "-l -m --level --max-lines --tail-lines",
			check(call) {
				// On macOS the fallback is a script around bash's `read`, which accepts -n and evaluates subscripts.
				for (const file of call.option("-n") ? call.operands : [])
					if (/[$`]/.test(call.literal(file) ?? "")) call.unproven("may evaluate this word", file);
			},
			note: "with `-n`, only literal file names",
		},
		json: { flags: "--keys-only --schema", valued: "-d --depth", maxOperands: 1 },
		"deps log smart": { maxOperands: 1 },
		env: { flags: "--show-all", valued: "-f --filter", maxOperands: 0 },
		pipe: { flags: "--passthrough", valued: "-f --filter", maxOperands: 0 },
		gain: {
			flags:
				"-a -d -F -g -H -m -p -q -w --all --daily --failures --graph --history --monthly --project --quota --weekly",
			valued: "-f -t --format --tier",
			writes: "--reset",
			maxOperands: 0,
		},
		discover: { flags: "-a --all", valued: "-f -l -p -s --format --limit --project --since", maxOperands: 0 },
		session: NO_ARGUMENTS,
		config: { writes: "--create", maxOperands: 0 },
		init: {
			flags: "-g --global --show",
			maxOperands: 0,
			check(call) {
				if (!call.option("--show")) writeUnlessPreviewed(call, "installs hooks and instructions", "--dry-run");
			},
			note: "only `--show`",
		},
		"trust untrust": changing("changes which filters are trusted"),
		"learn verify telemetry hook hook-audit cc-economics": { unproven: "is not known to only read" },
		proxy: { syntax: "ordered", check: (call) => call.run(call.operands), note: "a reading command" },
		"test err summary": JOINS,
		run: { unproven: "runs text as a command" },
	},
	otherwise: {
		syntax: "ordered",
		flags: OWN_FLAGS,
		check: checkPassedOn,
		note: "a reading command, such as `rtk git status` or `rtk rg`",
	},
	examples: {
		read: [
			"rtk ls -la src",
			"rtk -v read a.txt -m 20",
			"rtk grep -rn foo --include=*.ts src",
			"rtk rg -n --pretty 'a|b' -- src",
			"rtk find . -name '*.ts'",
			"rtk which node",
			"rtk git status",
			"rtk proxy ls -l",
			"rtk err ls -l",
		],
		unproven: [
			"rtk grep x --pre unlink",
			"rtk grep x $y",
			"rtk rg -rg--pre=unlink x",
			"rtk tree -- -o c.txt",
			"rtk env unlink a.txt",
			"rtk npm la",
			"rtk tsc --version",
			"rtk proxy 'unlink a.txt'",
			"rtk test echo ';' unlink a.txt",
			"rtk log erase --all",
		],
		write: ["rtk rm a.txt", "rtk git add .", "rtk -u proxy rm a.txt", "rtk test 'rm a.txt'", "rtk init -g"],
	},
});
