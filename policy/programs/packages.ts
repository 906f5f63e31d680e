import { exactly, toArg } from "../analysis/value.ts";
import { ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { NODE_PACKAGES } from "./packages-node.ts";
import { PYTHON_PACKAGES } from "./packages-python.ts";
import { SYSTEM_PACKAGES } from "./packages-system.ts";
import { changing, changingWith } from "./previews.ts";
import {
	BUILDS,
	CHANGES_SETTINGS,
	CREATES_FILES,
	INSTALLS,
	installs,
	online,
	operandAt,
	PUBLISHES,
	printsPath,
	RUNS_CODE,
	runner,
	valueAfter,
} from "./tooling.ts";

const RUST_TOOLCHAIN: Usage = { unproven: "runs the toolchain that the project's rust-toolchain.toml names" };
const GO_WORKSPACE: Usage = { unproven: "adds to go.work.sum in a workspace" };
const GO_FOLDER = /^(?:GOROOT|GOPATH|GOMODCACHE|GOCACHE)$/;
const MISE_TEMPLATES: Usage = { unproven: "evaluates the project's mise.toml, whose templates can run commands" };

export const PACKAGES: readonly Rule[] = [
	...NODE_PACKAGES,
	...PYTHON_PACKAGES,
	// No reading form: `cargo` is a rustup proxy, and a `path` in rust-toolchain.toml replaces it even for `--version`.
	// `tree` and `metadata` also run the `rustc` named in .cargo/config.toml, and can write Cargo.lock.
	program("cargo", {
		obeysFolder: true,
		flags: "-q -v --quiet --verbose --locked --offline --frozen",
		valued: "--color",
		subcommands: {
			"build b check c test t run r bench doc d nextest": BUILDS,
			clippy: { ...BUILDS, ...changingWith("--fix") },
			fmt: changing("rewrites source files", "--check --version stdout --emit=stdout --print-config"),
			fix: changing("rewrites source files"),
			clean: changing("deletes build output", "-n --dry-run"),
			"add remove rm install uninstall update upgrade vendor generate-lockfile": {
				...changing("changes dependencies or installed programs", "-n --dry-run --list"),
				destination: valueAfter("--root --manifest-path"),
			},
			"publish yank login logout": PUBLISHES,
			"new init": { ...CREATES_FILES, destination: operandAt(0, "--edition --name --vcs") },
		},
		bare: RUST_TOOLCHAIN,
		otherwise: {
			...RUST_TOOLCHAIN,
			syntax: "custom",
			check(call) {
				const [first, ...rest] = call.args;
				if (first?.text.startsWith("+")) call.run([toArg(exactly("cargo"), first), ...rest]);
			},
		},
		examples: {
			unproven: ["cargo test", "cargo tree", "cargo --version", "cargo fmt --all -- --check", "cargo +nightly build"],
			write: ["cargo fmt", "cargo +nightly fmt", "cargo add serde", "cargo clippy --fix", "cargo clean"],
		},
	}),
	program("rustup", {
		obeysFolder: true,
		// `--version` runs the project's rustc. `show`, `which` and the other lists can install its toolchain.
		about: "-h --help",
		subcommands: {
			toolchain: { subcommands: { list: { flags: "-v --verbose" }, "install add uninstall remove link": INSTALLS } },
			override: { subcommands: { list: NO_ARGUMENTS, "set unset add remove": CHANGES_SETTINGS } },
			show: { subcommands: { "home profile": NO_ARGUMENTS } },
			default: { subcommands: {}, bare: NO_ARGUMENTS, otherwise: CHANGES_SETTINGS },
			"target component": { subcommands: { "add remove": INSTALLS } },
			"install uninstall update self": INSTALLS,
			run: runner({}, 1),
		},
		examples: {
			read: ["rustup toolchain list", "rustup default"],
			unproven: ["rustup --version", "rustup show"],
			write: ["rustup update", "rustup default nightly", "rustup target add x"],
		},
	}),
	// A `toolchain` line in go.mod cannot be a path. It only picks a checksummed release, kept in the module cache.
	program("go", {
		obeysFolder: true,
		syntax: "whole",
		valued: "-C",
		about: "-h --help",
		subcommands: {
			help: ANY_ARGUMENTS,
			version: { syntax: "whole", flags: "-m -v -json" },
			env: {
				syntax: "whole",
				flags: "-json -changed",
				writes: "-w -u",
				prints: ({ args }) =>
					args.every((arg) => arg.exact && GO_FOLDER.test(arg.text)) && args[0] ? printsPath() : undefined,
			},
			list: { ...GO_WORKSPACE, about: "-m" },
			doc: GO_WORKSPACE,
			mod: {
				subcommands: {
					"graph verify": NO_ARGUMENTS,
					why: { syntax: "whole", flags: "-m -vendor" },
					edit: { ...changing("changes go.mod", "-json -print"), about: "-json -print" },
					tidy: changing("changes go.mod", "-diff"),
					"init download vendor": changing("changes the module's files"),
				},
			},
			work: { subcommands: { "init use sync vendor": changing("changes the workspace's files") } },
			"build test vet": BUILDS,
			"run tool": RUNS_CODE,
			"get install clean": changing("changes dependencies or installed programs", "-n"),
			"fmt fix generate": changing("rewrites source files", "-n -diff"),
		},
		examples: {
			read: [
				"go version",
				"go env GOPATH GOFLAGS",
				"go list -m",
				"go mod graph",
				"go mod why -m x",
				"go mod edit -json",
			],
			unproven: [
				"go test ./...",
				"go vet ./...",
				"go list -m all",
				"go doc fmt",
				"go mod tidy -diff",
				"go env --w A=b",
			],
			write: ["go mod tidy", "go env -w A=b", "go get x", "go fmt ./...", "go -C a mod edit -go=1.22"],
		},
	}),
	program("gem", {
		obeysFolder: true,
		about: "-v --version -h --help",
		subcommands: {
			"list search info": {
				needsHost: true,
				flags: "-a -d -e -i -l -r -q --all --details --exact --installed --local --remote --no-versions --prerelease",
			},
			"env environment which contents dependency help": {},
			outdated: online(),
			"install i uninstall update pristine": installs("--explain"),
			cleanup: installs("-n -d --dryrun"),
			"push yank signin signout": PUBLISHES,
			exec: RUNS_CODE,
		},
		examples: { read: ["gem list -e rake", "gem env home"], unproven: ["gem build"], write: ["gem install rake"] },
	}),
	// A Gemfile is Ruby, and Composer loads the project's plugins.
	program("bundle bundler composer", {
		obeysFolder: true,
		subcommands: {
			"install update add require remove lock clean": installs("--print"),
			init: CREATES_FILES,
			exec: runner({}),
		},
		examples: { unproven: ["bundle list", "bundle exec rspec"], write: ["bundle install", "bundle exec rubocop -a"] },
	}),
	program("mise", {
		obeysFolder: true,
		about: "-v -V --version -h --help",
		subcommands: {
			"version registry": { flags: "--json" },
			"ls list current which where tasks env outdated ls-remote doctor": MISE_TEMPLATES,
			"run r watch": BUILDS,
			"exec x": RUNS_CODE,
			"install i uninstall use u unuse upgrade up prune self-update reshim": installs("-n"),
			"trust unset": changing("changes settings", "--show"),
		},
		otherwise: BUILDS,
		examples: {
			read: ["mise --version", "mise registry node"],
			unproven: ["mise ls", "mise run a"],
			write: ["mise use go"],
		},
	}),
	program("nvm fnm", {
		obeysFolder: true,
		about: "--version --help",
		subcommands: { "ls list current": NO_ARGUMENTS, "install uninstall": INSTALLS, "exec run": RUNS_CODE },
		examples: { read: ["nvm ls"], unproven: ["nvm use 22"], write: ["fnm install 22"] },
	}),
	...SYSTEM_PACKAGES,
];
