import { mayBeOption } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { NO_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { changing } from "./previews.ts";
import {
	BUILDS,
	CHANGES_SETTINGS,
	CREATES_FILES,
	INSTALLS,
	installs,
	online,
	PUBLISHES,
	printsPath,
	RUNS_CODE,
	runner,
} from "./tooling.ts";

/** A flag takes `true` and the like as its value, which would make the next word the package. */
const REGISTRY_PACKAGE = /^(?!(?:true|false|null|always)$)(?:@[\w.-]+\/)?\w[\w.-]*(?:@[\w^~<>=*][\w^~<>=*.+| -]*)?$/;

const EXEC = runner({
	flags: "-y -q -r --yes --no --no-install --bun",
	valued: "-p -w --package --workspace --prefix",
});
const LOADS_CODE: Usage = { unproven: "loads code that the project's files name" };
const CHANGES_MANIFEST: Usage = changing("changes package.json");

/** npm's parser takes the value of a string option for another option if it looks like one. */
function checkValues(call: Call): void {
	for (const option of call.options) {
		if (!option.value || !mayBeOption(option.value)) continue;
		if (call.literal(option.value) !== undefined) call.unproven("has a value that npm reads as an option", option);
	}
}

function npm(usage: Usage = {}): Usage {
	return {
		...usage,
		syntax: "whole",
		check(call) {
			checkValues(call);
			usage.check?.(call);
		},
		note: usage.note ?? "no value that begins with `-`",
	};
}

/** For a git address, npm runs the `git` that the project's .npmrc names. With no name, package.json gives one. */
function checkRegistryPackage(call: Call): void {
	const [spec] = call.operands;
	if (!spec || (call.literal(spec) !== undefined && !REGISTRY_PACKAGE.test(spec.text)))
		call.unproven("can run a program named in .npmrc unless it names a registry package", spec);
}

const NPM_QUERY = npm();
const NPM_PACKAGE_QUERY = npm({
	needsHost: true,
	check: checkRegistryPackage,
	note: "only with the name of a registry package",
});

export const NODE_PACKAGES: readonly Rule[] = [
	program("npm", {
		obeysFolder: true,
		// Its cache and logs count as private, though a project's .npmrc can move them.
		// --cache and --logs-dir write elsewhere; --userconfig, --git, --browser and --script-shell name programs.
		...npm({
			flags: `-a -g -l -p -s -q -ws --all --global --json --long --parseable --silent --quiet --verbose --workspaces
				--include-workspace-root --production --prod --dev --link --package-lock --package-lock-only --offline
				--prefer-offline --prefer-online --no-color --no-unicode --no-description --no-update-notifier --if-present`,
			valued: `-w -C --workspace --prefix --depth --omit --include --only --loglevel --registry --location
				--audit-level --searchlimit`,
		}),
		inherited: true,
		about: "-v --version -h --help help",
		subcommandHelp: true,
		subcommands: {
			// `help`, `docs`, `repo`, `bugs` and `fund NAME` open a viewer that .npmrc can name.
			"ls list ll la explain why get": NPM_QUERY,
			"outdated search find s se whoami ping": online(NPM_QUERY),
			"root prefix": npm({
				prints: (call) => (call.args.every((arg) => arg.text === "-g") ? printsPath() : undefined),
			}),
			fund: npm({ maxOperands: 0 }),
			"view info show v": NPM_PACKAGE_QUERY,
			audit: npm({
				needsHost: true,
				subcommands: { fix: INSTALLS },
				bare: npm({
					check(call) {
						// With `package-lock=false` in .npmrc it resolves git dependencies, through that file's `git`.
						if (!call.option("--package-lock", "--package-lock-only"))
							call.unproven("can run a program named in .npmrc unless it has `--package-lock-only`");
					},
					note: "only with `--package-lock` or `--package-lock-only`",
				}),
			}),
			"config c": npm({ subcommands: { "get list ls": NPM_QUERY, "set delete rm del edit fix": CHANGES_SETTINGS } }),
			pkg: npm({ subcommands: { get: NPM_QUERY, "set delete fix": CHANGES_MANIFEST } }),
			"dist-tag dist-tags": npm({ subcommands: { "ls list": NPM_PACKAGE_QUERY, "add set rm remove": PUBLISHES } }),
			owner: npm({ subcommands: { "ls list": NPM_PACKAGE_QUERY, "add rm remove": PUBLISHES } }),
			cache: npm({ subcommands: { ls: NPM_QUERY, "add clean clear rm verify": changing("changes the cache") } }),
			version: npm({ subcommands: {}, bare: NPM_QUERY, otherwise: CHANGES_MANIFEST }),
			"run run-script": npm({ subcommands: {}, bare: NPM_QUERY, otherwise: BUILDS }),
			"test t tst start stop restart pack": BUILDS,
			"exec x": EXEC,
			explore: RUNS_CODE,
			[`install i in add ci clean-install install-test it install-ci-test cit uninstall remove rm r un unlink update up
				upgrade link ln dedupe ddp prune rebuild rb`]: INSTALLS,
			"publish unpublish deprecate undeprecate login logout adduser star unstar": PUBLISHES,
			"init create shrinkwrap": CREATES_FILES,
			set: CHANGES_SETTINGS,
		},
		examples: {
			read: [
				"npm ls -g --depth=0",
				"npm -w app outdated --json",
				"npm view @types/node@^22 version",
				"npm config get registry",
				"npm pkg get scripts",
				"npm run",
				"npm version",
				"npm audit --package-lock-only",
				"npm install --help",
			],
			unproven: [
				"npm test",
				"npm run build",
				"npm run --silent build",
				'npm run "$x"',
				"npm audit",
				"npm audit --package-lock --json=fix",
				"npm view",
				"npm view user/repo",
				"npm view --json true user/repo",
				"npm view x@git+file:///a",
				"npm ls --logs-dir=.",
				"npm ls -w --logs-dir=.",
				"npm fund x",
				"npm publish --dry-run",
			],
			write: ["npm i -D x", "npm audit --json fix", "npm version patch", "npm pkg set a=b", "npm exec -- eslint --fix"],
		},
	}),
	program("npx", {
		...EXEC,
		obeysFolder: true,
		about: "-v --version --help",
		examples: {
			read: ["npx --version"],
			unproven: ["npx tsc --noEmit", "npx ls", "npx prettier --version"],
			write: ["npx prettier --write .", "npx -y prettier@3 -w ."],
		},
	}),
	program("bunx pnpx", {
		...EXEC,
		obeysFolder: true,
		examples: { unproven: ["bunx tsc"], write: ["bunx biome check --write"] },
	}),
	// Neither has a reading form. Even for `--version`, pnpm loads .pnpmfile.cjs and yarn starts its `yarnPath`.
	program("pnpm yarn", {
		obeysFolder: true,
		flags: "-r -w -s -g --recursive --workspace-root --silent --global --parallel --stream --if-present",
		valued: "-C -F --dir --filter --cwd",
		subcommands: {
			"ls list why root bin licenses": LOADS_CODE,
			"outdated info view": online(LOADS_CODE),
			"install i add remove rm uninstall un update up upgrade link unlink prune rebuild import": INSTALLS,
			dedupe: installs("-c --check"),
			"patch patch-commit approve-builds self-update": INSTALLS,
			global: { subcommands: { "add remove upgrade": INSTALLS } },
			"publish login logout": PUBLISHES,
			"init create": CREATES_FILES,
			version: { subcommands: {}, bare: BUILDS, otherwise: CHANGES_MANIFEST },
			npm: { subcommands: { "publish login logout": PUBLISHES } },
			audit: { needsHost: true, ...BUILDS, writes: "--fix" },
			config: { subcommands: { "set unset delete": CHANGES_SETTINGS } },
			"exec dlx": EXEC,
			node: RUNS_CODE,
			"run test start": BUILDS,
		},
		bare: changing("installs packages", "-v --version -h"),
		otherwise: BUILDS,
		examples: {
			unproven: ["pnpm ls", "yarn --version", "pnpm --filter app test", "yarn build", "pnpm exec tsc"],
			write: ["yarn", "yarn --frozen-lockfile", "pnpm --filter app add x", "pnpm exec prettier -w ."],
		},
	}),
	program("bun", {
		obeysFolder: true,
		about: "-v --version --revision -h --help",
		subcommands: {
			// Whatever loads the lock file migrates a pnpm one, and rewrites package.json as it does.
			"list why outdated audit": { unproven: "can rewrite package.json while it migrates a lock file" },
			info: online({ flags: "--json" }),
			pm: {
				subcommands: {
					view: online({ flags: "--json" }),
					bin: NO_ARGUMENTS,
					whoami: online(NO_ARGUMENTS),
					cache: {
						subcommands: { rm: changing("changes the cache") },
						bare: { unproven: "creates the cache folder that the project's bunfig.toml names" },
					},
					pkg: { subcommands: { get: { flags: "--json" }, "set delete fix": CHANGES_MANIFEST } },
					"trust migrate": CHANGES_MANIFEST,
					version: { subcommands: {}, otherwise: CHANGES_MANIFEST },
				},
			},
			"install i add a remove rm update link unlink patch upgrade ci": INSTALLS,
			publish: PUBLISHES,
			"init create c": CREATES_FILES,
			"run test build": BUILDS,
			x: EXEC,
			"exec repl": RUNS_CODE,
		},
		bare: RUNS_CODE,
		otherwise: RUNS_CODE,
		examples: {
			read: ["bun --version", "bun info react version", "bun pm pkg get name"],
			unproven: [
				"bun x.ts",
				"bun -e 1",
				"bun test",
				"bun run lint",
				"bun pm ls",
				"bun pm cache",
				"bun --filter app build",
			],
			write: ["bun add x", "bun install", "bun pm cache rm"],
		},
	}),
	program("corepack", {
		obeysFolder: true,
		about: "-v --version --help",
		subcommands: { "enable disable install prepare use up": INSTALLS },
		otherwise: RUNS_CODE,
		examples: { read: ["corepack --version"], unproven: ["corepack pnpm ls"], write: ["corepack enable"] },
	}),
];
