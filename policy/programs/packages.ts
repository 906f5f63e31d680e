import { ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage } from "../rule.ts";
import { exactly, toArg } from "../value.ts";
import { NODE_PACKAGES } from "./packages-node.ts";
import { PYTHON_PACKAGES } from "./packages-python.ts";
import { SYSTEM_PACKAGES } from "./packages-system.ts";
import {
	BUILDS,
	CHANGES_SETTINGS,
	CREATES_FILES,
	changesUnless,
	INSTALLS,
	PUBLISHES,
	printsPath,
	RUNS_CODE,
	runner,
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
		flags: "-q -v --quiet --verbose --locked --offline --frozen",
		valued: "--color",
		subcommands: {
			"build b check c test t run r bench doc d nextest": BUILDS,
			clippy: { ...BUILDS, writes: "--fix" },
			fmt: changesUnless("rewrites source files", "--check --version --help"),
			fix: { changes: "rewrites source files" },
			clean: changesUnless("deletes build output", "--dry-run --help"),
			"add remove rm install uninstall update upgrade vendor generate-lockfile": changesUnless(
				"changes dependencies or installed programs",
				"--dry-run --list --help",
			),
			"publish yank login logout": PUBLISHES,
			"new init": CREATES_FILES,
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
			unknown: ["cargo test", "cargo tree", "cargo --version", "cargo fmt --all -- --check", "cargo +nightly build"],
			write: ["cargo fmt", "cargo +nightly fmt", "cargo add serde", "cargo clippy --fix", "cargo clean"],
		},
	}),
	program("rustup", {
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
			unknown: ["rustup --version", "rustup show"],
			write: ["rustup update", "rustup default nightly", "rustup target add x"],
		},
	}),
	// A `toolchain` line in go.mod cannot be a path. It only picks a checksummed release, kept in the module cache.
	program("go", {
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
					edit: { ...changesUnless("changes go.mod", "-json -print"), about: "-json -print" },
					tidy: changesUnless("changes go.mod", "-diff"),
					"init download vendor": { changes: "changes the module's files" },
				},
			},
			work: { subcommands: { "init use sync vendor": { changes: "changes the workspace's files" } } },
			"build test vet": BUILDS,
			"run tool": RUNS_CODE,
			"get install clean": changesUnless("changes dependencies or installed programs", "-n"),
			"fmt fix generate": changesUnless("rewrites source files", "-n -diff"),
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
			unknown: ["go test ./...", "go vet ./...", "go list -m all", "go doc fmt", "go mod tidy -diff", "go env --w A=b"],
			write: ["go mod tidy", "go env -w A=b", "go get x", "go fmt ./...", "go -C a mod edit -go=1.22"],
		},
	}),
	program("gem", {
		about: "-v --version -h --help",
		subcommands: {
			"list search info": {
				flags: "-a -d -e -i -l -r -q --all --details --exact --installed --local --remote --no-versions --prerelease",
			},
			"env environment which contents dependency outdated help": {},
			"install i uninstall update cleanup pristine": INSTALLS,
			"push yank signin signout": PUBLISHES,
			exec: RUNS_CODE,
		},
		examples: { read: ["gem list -e rake", "gem env home"], unknown: ["gem build"], write: ["gem install rake"] },
	}),
	// A Gemfile is Ruby, and Composer loads the project's plugins.
	program("bundle bundler composer", {
		subcommands: { "install update add require remove lock clean": INSTALLS, init: CREATES_FILES, exec: runner({}) },
		examples: { unknown: ["bundle list", "bundle exec rspec"], write: ["bundle install", "bundle exec rubocop -a"] },
	}),
	program("mise", {
		about: "-v -V --version -h --help",
		subcommands: {
			"version registry": { flags: "--json" },
			"ls list current which where tasks env outdated ls-remote doctor": MISE_TEMPLATES,
			"run r watch": BUILDS,
			"exec x": RUNS_CODE,
			"install i uninstall use u unuse upgrade up prune self-update reshim": INSTALLS,
			"trust unset": changesUnless("changes settings", "--show"),
		},
		otherwise: BUILDS,
		examples: {
			read: ["mise --version", "mise registry node"],
			unknown: ["mise ls", "mise run a"],
			write: ["mise use go"],
		},
	}),
	program("nvm fnm", {
		about: "--version --help",
		subcommands: { "ls list current": NO_ARGUMENTS, "install uninstall": INSTALLS, "exec run": RUNS_CODE },
		examples: { read: ["nvm ls"], unknown: ["nvm use 22"], write: ["fnm install 22"] },
	}),
	...SYSTEM_PACKAGES,
];
