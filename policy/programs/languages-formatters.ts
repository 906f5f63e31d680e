import type { Call } from "../call.ts";
import { ANY_ARGUMENTS, program, type Rule, type Usage } from "../rule.ts";
import { CREATES_FILES, changesUnless } from "./tooling.ts";

const REWRITES = "rewrites source files";
const LINTS: Usage = { unproven: "can load the project's own code or write a cache" };

/** Ruff replaces a word that begins with `@` by the arguments in that file. */
function checkArgumentFiles(call: Call): void {
	for (const arg of call.args) {
		if (arg.text === "" && !arg.exact) call.unsure(arg);
		else if (arg.text[0] === "@") call.unknown("takes more arguments from a file", arg);
	}
}

/** A project's `fix` or `fix-only` setting makes a plain `ruff check` rewrite files; `--diff` overrides both. */
function ruff(previews: readonly string[], otherwise: "write" | "unknown", usage: Usage): Usage {
	return {
		...usage,
		check(call) {
			checkArgumentFiles(call);
			if (!call.option(...previews)) call[otherwise](otherwise === "write" ? REWRITES : "can rewrite source files");
			else if (!call.option("-n", "--no-cache")) call.unknown("writes .ruff_cache unless it has `--no-cache`");
		},
		note: `only with \`--no-cache\` and \`${previews.join("` or `")}\``,
	};
}

export const FORMATTERS: readonly Rule[] = [
	program("gofmt gofumpt", {
		syntax: "whole",
		flags: "-l -d -e -s",
		valued: "-r",
		writes: "-w --w",
		outputs: "-cpuprofile",
		examples: { read: ["gofmt -l .", "gofmt -s -d a.go"], write: ["gofmt -l -w .", "gofmt -w=true a.go"] },
	}),
	program("shfmt", {
		syntax: "whole",
		flags: "-l -d -s -f -bn -ci -sr -fn --list --diff --simplify",
		valued: "-i -ln --indent",
		writes: "-w --write",
		about: "--version --help",
		examples: { read: ["shfmt -i 2 -d a.sh"], write: ["shfmt -w a.sh"] },
	}),
	program("shellcheck", { ...ANY_ARGUMENTS, examples: { read: ["shellcheck -x *.sh"] } }),
	program("ruff", {
		about: "-V --version -h --help",
		subcommandHelp: true,
		subcommands: {
			"version rule linter config help": {},
			check: ruff(["--diff"], "unknown", {
				flags: "-n -q --no-cache --quiet --diff --preview --unsafe-fixes",
				valued: "--select --ignore --extend-select --exclude --target-version",
				writes: "--fix --fix-only --add-noqa",
				outputs: "-o --output-file",
			}),
			format: ruff(["--check", "--diff"], "write", {
				flags: "-n -q --no-cache --quiet --check --diff --preview",
				valued: "--line-length --exclude --target-version",
			}),
			clean: { changes: "deletes its caches" },
		},
		examples: {
			read: ["ruff --version", "ruff rule F401", "ruff format -n --check .", "ruff check --no-cache --diff ."],
			unknown: ["ruff check .", "ruff check -n .", "ruff format --check .", "ruff check -n --diff @args"],
			write: ["ruff check --fix .", "ruff format ."],
		},
	}),
	program("prettier", {
		...LINTS,
		writes: "-w --write",
		about: "-v --version",
		examples: { read: ["prettier --version"], unknown: ["prettier --check ."], write: ["prettier --write ."] },
	}),
	program("eslint oxlint stylelint markdownlint markdownlint-cli2 golangci-lint swiftlint clang-tidy", {
		...LINTS,
		writes: "--fix",
		about: "--version",
		examples: {
			read: ["eslint --version"],
			unknown: ["eslint ."],
			write: ["eslint . --fix", "golangci-lint run --fix"],
		},
	}),
	program("biome @biomejs/biome", {
		...LINTS,
		writes: "--write --fix --apply --apply-unsafe",
		about: "--version --help",
		examples: { unknown: ["biome check ."], write: ["biome check --write .", "npx @biomejs/biome format --write"] },
	}),
	program("black isort", {
		...changesUnless(REWRITES, "--check --check-only --diff -c -"),
		about: "--version --help",
		examples: { read: ["black --version"], unknown: ["black --check ."], write: ["black .", "isort a.py"] },
	}),
	// As a rustup proxy, it has no reading form.
	program("rustfmt", {
		...changesUnless(REWRITES, "--check -V --version --help"),
		examples: { unknown: ["rustfmt --check a.rs", "rustfmt --version"], write: ["rustfmt a.rs"] },
	}),
	program("goimports", {
		...LINTS,
		syntax: "whole",
		writes: "-w",
		examples: { unknown: ["goimports -l ."], write: ["goimports -w ."] },
	}),
	program("clang-format autopep8 yapf autoflake", {
		...LINTS,
		writes: "-i --in-place",
		about: "--version",
		examples: { unknown: ["yapf a.py"], write: ["clang-format -i a.c"] },
	}),
	program("rubocop", {
		...LINTS,
		writes: "-a -A -x --autocorrect --autocorrect-all --auto-correct --fix-layout",
		examples: { unknown: ["rubocop"], write: ["rubocop -A"] },
	}),
	program("mypy pyright pylint flake8", {
		...LINTS,
		examples: { unknown: ["mypy src"] },
	}),
	program("pre-commit", {
		about: "--version --help",
		subcommands: { "install uninstall autoupdate": CREATES_FILES },
		examples: { read: ["pre-commit --version"], unknown: ["pre-commit run -a"], write: ["pre-commit install"] },
	}),
];
