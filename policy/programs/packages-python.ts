import { ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { changing, writeUnlessPreviewed } from "./previews.ts";
import {
	BUILDS,
	CHANGES_SETTINGS,
	CREATES_FILES,
	INSTALLS,
	installs,
	operandAt,
	PUBLISHES,
	runner,
	valueAfter,
} from "./tooling.ts";

const RUN = runner({
	flags: "-q -m --quiet --frozen --locked --no-sync --no-project --all-extras --dev",
	valued: "-p -n --python --with --from --extra --group --package --project --directory --env-file --name",
});
const PIP_SCOPE = "-l --local --user --exclude-editable";
const PROBES_PYTHON: Usage = { unproven: "runs the interpreter in the project's .venv or uv.toml" };
const CONDA_ENVIRONMENT = "-n -p --name --prefix";
const NAMED_ENVIRONMENT = valueAfter("-t -p --target --prefix --root --python");
const PIP_INSTALLS: Usage = { ...INSTALLS, destination: (call) => NAMED_ENVIRONMENT(call) ?? call.activated };

export const PYTHON_PACKAGES: readonly Rule[] = [
	program("pip pip3", {
		obeysFolder: true,
		// --log and --cache-dir write elsewhere, and --python runs another interpreter.
		flags: "-v -q --verbose --quiet --no-color --no-input --no-cache-dir --isolated --disable-pip-version-check",
		inherited: true,
		about: "-V --version -h --help help",
		subcommandHelp: true,
		subcommands: {
			list: {
				flags: `${PIP_SCOPE} -o -u -e --outdated --uptodate --editable --pre --not-required --include-editable`,
				valued: "--format --exclude --path",
				check(call) {
					if (call.option("-o", "-u", "--outdated", "--uptodate")) call.needsHost();
				},
			},
			freeze: { flags: `${PIP_SCOPE} --all`, valued: "-r --requirement --exclude --path" },
			show: { flags: "-f --files" },
			"check debug": NO_ARGUMENTS,
			inspect: { flags: "--local --user", valued: "--path" },
			index: {
				needsHost: true,
				subcommands: { versions: { flags: "--pre --json", valued: "-i --index-url --python-version" } },
			},
			config: {
				subcommands: { "list get debug": { flags: "--global --user --site" }, "set unset edit": CHANGES_SETTINGS },
			},
			cache: { subcommands: { "dir info list": {}, "purge remove": changing("changes the cache") } },
			"install uninstall": PIP_INSTALLS,
			"download wheel": BUILDS,
		},
		examples: {
			read: ["pip list --format=json", "pip3.12 show -f requests", "pip freeze", "pip index versions x"],
			unproven: ["pip list --log a.txt", "pip --python ./x list", "pip install --dry-run x"],
			write: ["pip install -r requirements.txt", "pip -q uninstall x", "pip config set a.b c"],
		},
	}),
	program("uv", {
		obeysFolder: true,
		flags: "-q -v --quiet --verbose --offline --no-config --no-progress",
		valued: "--directory --project --color",
		inherited: true,
		about: "-V --version -h --help",
		subcommandHelp: true,
		subcommands: {
			help: {},
			version: {
				flags: "--short",
				valued: "--output-format --bump",
				maxOperands: 0,
				check(call) {
					if (call.option("--bump")) writeUnlessPreviewed(call, "changes the version", "--dry-run");
				},
				note: "not `--bump`",
			},
			self: { subcommands: { version: NO_ARGUMENTS, update: INSTALLS } },
			cache: { subcommands: { dir: NO_ARGUMENTS, "clean prune": changing("changes the cache") } },
			python: {
				subcommands: {
					dir: { flags: "--bin" },
					"list find": PROBES_PYTHON,
					"install uninstall upgrade": INSTALLS,
					pin: { subcommands: {}, otherwise: CHANGES_SETTINGS },
				},
			},
			tool: {
				subcommands: {
					list: { unproven: "writes a lock file, and runs each tool's interpreter" },
					dir: { flags: "--bin" },
					run: RUN,
					"install uninstall upgrade update-shell": INSTALLS,
				},
			},
			pip: {
				subcommands: {
					"list show freeze tree check": PROBES_PYTHON,
					compile: { ...BUILDS, outputs: "-o --output-file" },
					"install uninstall sync": PIP_INSTALLS,
				},
			},
			tree: PROBES_PYTHON,
			export: { ...PROBES_PYTHON, outputs: "-o --output-file" },
			run: RUN,
			build: BUILDS,
			"add remove": INSTALLS,
			"sync format": changing("changes the project or its environment", "--dry-run --check --diff"),
			lock: changing("changes the lock file", "--dry-run --check --check-exists --locked --frozen"),
			"init venv": { ...CREATES_FILES, destination: operandAt(0, "-p --python --name --prompt") },
			publish: PUBLISHES,
		},
		examples: {
			read: ["uv --version", "uv python dir", "uv cache dir", "uv version --short", "uv add --help"],
			unproven: [
				"uv run pytest -q",
				"uv pip list",
				"uv tree",
				"uv lock --check",
				"uv python list",
				"uv tool list",
				"uv version 2",
			],
			write: ["uv add x", "uv sync", "uv pip install x", "uv run ruff format .", "uv version --bump patch"],
		},
	}),
	program("uvx", {
		...RUN,
		obeysFolder: true,
		about: "-V --version --help",
		examples: { read: ["uvx --version"], unproven: ["uvx ruff check"], write: ["uvx ruff check --fix"] },
	}),
	program("pipx", {
		obeysFolder: true,
		about: "--version -h --help",
		subcommands: {
			list: { unproven: "writes logs, and can upgrade its shared libraries" },
			run: RUN,
			"install uninstall upgrade upgrade-all reinstall inject ensurepath": INSTALLS,
		},
		examples: { read: ["pipx --version"], unproven: ["pipx list", "pipx run x"], write: ["pipx install x"] },
	}),
	program("twine", {
		obeysFolder: true,
		subcommands: { "upload register": PUBLISHES },
		examples: { unproven: ["twine check dist/a.whl"], write: ["twine upload dist/a.whl"] },
	}),
	// They load plugins from the project, or create its environment, before they answer a query.
	program("poetry pdm pipenv pixi", {
		obeysFolder: true,
		subcommands: {
			run: RUN,
			"install add remove uninstall update sync": installs("--outdated"),
			lock: changing("changes the lock file", "--check --dry-run"),
			"init new": CREATES_FILES,
			publish: PUBLISHES,
		},
		examples: { unproven: ["poetry show", "poetry run pytest"], write: ["poetry add x", "poetry run black ."] },
	}),
	program("conda mamba micromamba", {
		obeysFolder: true,
		about: "--version -h --help",
		subcommands: {
			list: { flags: "-e --export --explicit --json --no-pip --full-name", valued: CONDA_ENVIRONMENT },
			info: { flags: "-a -e --all --envs --base --json" },
			search: { needsHost: true, flags: "--info --json --override-channels", valued: "-c --channel" },
			env: {
				subcommands: {
					list: { flags: "--json" },
					// -f writes the export to a file.
					export: { flags: "--json --no-builds --from-history", valued: CONDA_ENVIRONMENT },
					"create update remove": installs("-d"),
				},
			},
			config: {
				unproven: "can change settings",
				about: "--show --show-sources",
				writes: "--set --add --append --prepend --remove --remove-key",
			},
			run: RUN,
			"install create update upgrade remove uninstall clean init": installs("-d"),
		},
		examples: {
			read: ["conda env list", "conda list -n base numpy", "conda config --show"],
			unproven: ["conda env export -f a.yml", "conda run -n a pytest", "conda activate a"],
			write: ["conda install x", "conda config --set a b"],
		},
	}),
	program("pyenv rbenv nodenv", {
		obeysFolder: true,
		about: "--version --help",
		subcommands: {
			"versions version version-name which whence prefix root": ANY_ARGUMENTS,
			"global local": { subcommands: {}, bare: NO_ARGUMENTS, otherwise: CHANGES_SETTINGS },
			install: { ...installs("-l -L --list --list-all --version"), about: "-l --list" },
			"uninstall rehash": INSTALLS,
			exec: runner({}),
		},
		examples: {
			read: ["pyenv versions", "pyenv local", "pyenv install --list"],
			unproven: ["pyenv local --unset"],
			write: ["pyenv local 3.12", "rbenv install 3.3.0"],
		},
	}),
];
