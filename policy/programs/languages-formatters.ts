import type { Call } from "../rules/call.ts";
import { ANY_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { changing, changingWith, writeUnlessPreviewed } from "./previews.ts";
import { CREATES_FILES, everyOperand } from "./tooling.ts";

const REWRITES = "rewrites source files";
const RUFF_FIXES = ["--fix", "--fix-only"];
const LINTS: Usage = { unproven: "can load the project's own code or write a cache" };

/** Ruff replaces a word that begins with `@` by the arguments in that file. */
function checkArgumentFiles(call: Call): void {
	for (const arg of call.args) {
		if (arg.text === "" && !arg.exact) call.unprovenWord(arg);
		else if (arg.text[0] === "@") call.unproven("takes more arguments from a file", arg);
	}
}

/** A project's `fix` or `fix-only` setting makes a plain `ruff check` rewrite files; `--diff` overrides both. */
function ruff(previews: readonly string[], otherwise: "write" | "unproven", usage: Usage): Usage {
	return {
		...usage,
		destination: everyOperand,
		check(call) {
			checkArgumentFiles(call);
			if (call.option(...RUFF_FIXES) || (otherwise === "write" && !call.option(...previews)))
				writeUnlessPreviewed(call, REWRITES, "--diff - --stdin-filename");
			else if (!call.option(...previews)) call.unproven("can rewrite source files");
			else if (!call.option("-n", "--no-cache")) call.unproven("writes .ruff_cache unless it has `--no-cache`");
		},
		note: `only with \`--no-cache\` and \`${previews.join("` or `")}\``,
	};
}

export const FORMATTERS: readonly Rule[] = [
	program("gofmt gofumpt", {
		destination: everyOperand,
		obeysFolder: true,
		syntax: "whole",
		flags: "-l -d -e -s",
		valued: "-r",
		writes: "-w --w",
		outputs: "-cpuprofile",
		examples: { read: ["gofmt -l .", "gofmt -s -d a.go"], write: ["gofmt -l -w .", "gofmt -w=true a.go"] },
	}),
	program("shfmt", {
		destination: everyOperand,
		obeysFolder: true,
		syntax: "whole",
		flags: "-l -d -s -f -bn -ci -sr -fn --list --diff --simplify",
		valued: "-i -ln --indent",
		writes: "-w --write",
		about: "--version --help",
		examples: { read: ["shfmt -i 2 -d a.sh"], write: ["shfmt -w a.sh"] },
	}),
	program("shellcheck", {
		...ANY_ARGUMENTS,
		obeysFolder: true,
		examples: { read: ["shellcheck -x *.sh"] },
	}),
	program("ruff", {
		obeysFolder: true,
		about: "-V --version -h --help",
		subcommandHelp: true,
		subcommands: {
			"version rule linter config help": {},
			check: ruff(["--diff"], "unproven", {
				flags: "-n -q --no-cache --quiet --diff --preview --unsafe-fixes --fix --fix-only",
				valued: "--select --ignore --extend-select --exclude --target-version",
				writes: "--add-noqa",
				outputs: "-o --output-file",
			}),
			format: ruff(["--check", "--diff"], "write", {
				flags: "-n -q --no-cache --quiet --check --diff --preview",
				valued: "--line-length --exclude --target-version",
			}),
			clean: changing("deletes its caches"),
		},
		examples: {
			read: ["ruff --version", "ruff rule F401", "ruff format -n --check .", "ruff check --no-cache --diff ."],
			unproven: ["ruff check .", "ruff check -n .", "ruff format --check .", "ruff check -n --diff @args"],
			write: ["ruff check --fix .", "ruff format ."],
		},
	}),
	program("prettier", {
		destination: everyOperand,
		...LINTS,
		obeysFolder: true,
		...changingWith("-w --write"),
		about: "-v --version",
		examples: { read: ["prettier --version"], unproven: ["prettier --check ."], write: ["prettier --write ."] },
	}),
	program("eslint oxlint stylelint markdownlint markdownlint-cli2 golangci-lint swiftlint clang-tidy", {
		...LINTS,
		obeysFolder: true,
		...changingWith("--fix"),
		about: "--version",
		examples: {
			read: ["eslint --version"],
			unproven: ["eslint ."],
			write: ["eslint . --fix", "golangci-lint run --fix"],
		},
	}),
	program("biome @biomejs/biome", {
		...LINTS,
		obeysFolder: true,
		...changingWith("--write --fix --apply --apply-unsafe", "--stdin-file-path"),
		about: "--version --help",
		examples: { unproven: ["biome check ."], write: ["biome check --write .", "npx @biomejs/biome format --write"] },
	}),
	program("black isort", {
		destination: everyOperand,
		obeysFolder: true,
		...changing(REWRITES, "-c -d -h -V - --check --check-only --diff --df --code --stdout --show-config --show-files"),
		about: "--version --help",
		examples: { read: ["black --version"], unproven: ["black --check ."], write: ["black .", "isort a.py"] },
	}),
	// As a rustup proxy, it has no reading form.
	program("rustfmt", {
		destination: everyOperand,
		obeysFolder: true,
		...changing(REWRITES, "-h -V --check --version stdout --emit=stdout --print-config --help=config"),
		examples: { unproven: ["rustfmt --check a.rs", "rustfmt --version"], write: ["rustfmt a.rs"] },
	}),
	program("goimports", {
		destination: everyOperand,
		...LINTS,
		obeysFolder: true,
		syntax: "whole",
		writes: "-w",
		examples: { unproven: ["goimports -l ."], write: ["goimports -w ."] },
	}),
	program("clang-format autopep8 yapf autoflake", {
		destination: everyOperand,
		...LINTS,
		obeysFolder: true,
		...changingWith("-i --in-place", "-n --dry-run --check --check-diff"),
		about: "--version",
		examples: { unproven: ["yapf a.py"], write: ["clang-format -i a.c"] },
	}),
	program("rubocop", {
		destination: everyOperand,
		...LINTS,
		obeysFolder: true,
		...changingWith("-a -A -x --autocorrect --autocorrect-all --auto-correct --fix-layout", "-s --stdin"),
		examples: { unproven: ["rubocop"], write: ["rubocop -A"] },
	}),
	program("mypy pyright pylint flake8", {
		...LINTS,
		obeysFolder: true,
		examples: { unproven: ["mypy src"] },
	}),
	program("pre-commit", {
		obeysFolder: true,
		about: "--version --help",
		subcommands: { "install uninstall autoupdate": CREATES_FILES },
		examples: { read: ["pre-commit --version"], unproven: ["pre-commit run -a"], write: ["pre-commit install"] },
	}),
];
