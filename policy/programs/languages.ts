import type { Call } from "../rules/call.ts";
import { program, type Rule, type Usage } from "../rules/rule.ts";
import { FORMATTERS } from "./languages-formatters.ts";
import { changing } from "./previews.ts";
import { BUILDS, CREATES_FILES, INSTALLS, RUNS_CODE } from "./tooling.ts";

const PYTHON_TOOLS = new Set(["pip", "pipx", "uv", "poetry", "black", "isort", "ruff", "autopep8", "autoflake"]);

/** `-m` looks in the current folder first, so no module is a read, not even `json.tool`. */
function checkPythonModule(call: Call): void {
	const first = call.args.findIndex((arg) => !/^-[BEIOPSsu]+$/.test(arg.text));
	const [option, module, ...args] = call.args.slice(first);
	if (option?.text !== "-m" || !module?.exact) return;
	if (PYTHON_TOOLS.has(module.text)) call.run([module, ...args]);
	else if (module.text === "venv" && args.some((arg) => arg.text[0] !== "-" && !call.isTemporary(arg)))
		call.write("creates a virtual environment");
}

const EDITS_IN_PLACE: Usage = {
	...RUNS_CODE,
	syntax: "ordered",
	// The digits are those of `-0777` and `-l012`.
	flags: "-a -l -n -p -s -w -0 -1 -2 -3 -4 -5 -6 -7",
	valued: "-e -E -I -r",
	optional: "-i",
	check(call) {
		const option = call.option("-i");
		const { operands } = call;
		if (option && !(operands.length > 0 && operands.every((path) => call.isTemporary(path))))
			call.write("edits files in place", option);
	},
	note: "only the version; `-i` is a change",
};

export const LANGUAGES: readonly Rule[] = [
	program("node nodejs tsx", {
		...RUNS_CODE,
		obeysFolder: true,
		about: "-v --version -h --help",
		examples: { read: ["node --version", "node -v"], unproven: ["node a.js", "node -e 1", "node -v a.js", "node"] },
	}),
	program("python python3 python2 pypy3", {
		...RUNS_CODE,
		obeysFolder: true,
		about: "-V -VV --version -h --help",
		syntax: "custom",
		check: checkPythonModule,
		note: "only the version and help",
		examples: {
			read: ["python --version", "python3.12 -V"],
			unproven: ["python -v", "python -c 1", "python3 -m json.tool", "python -m pip list", "python -m venv /tmp/v"],
			write: ["python -m pip install x", "python3 -u -m black .", "python3 -m venv .venv"],
		},
	}),
	program("perl", {
		...EDITS_IN_PLACE,
		obeysFolder: true,
		about: "-v -V --version -h",
		examples: {
			read: ["perl -v"],
			unproven: ["perl -ne 'print' a.txt", "perl -Mstrict a.pl -i", "perl -pi -e 1 /tmp/a"],
			write: ["perl -pi -e 's/a/b/' a.txt", "perl -0777 -i.bak -pe 1 a.txt", "perl -0pi -e 1 a.txt"],
		},
	}),
	program("ruby", {
		...EDITS_IN_PLACE,
		obeysFolder: true,
		about: "-v --version -h --help",
		examples: { read: ["ruby -v"], unproven: ["ruby a.rb"], write: ["ruby -i -pe 1 a.txt"] },
	}),
	program("deno", {
		obeysFolder: true,
		about: "-V --version -h --help",
		subcommands: {
			"test check task bench": BUILDS,
			lint: { ...BUILDS, writes: "--fix" },
			fmt: changing("rewrites source files", "--check -"),
			"add remove install uninstall upgrade": INSTALLS,
			init: CREATES_FILES,
		},
		bare: RUNS_CODE,
		otherwise: RUNS_CODE,
		examples: { read: ["deno --version"], unproven: ["deno run a.ts", "deno test"], write: ["deno fmt"] },
	}),
	program("java", {
		...RUNS_CODE,
		obeysFolder: true,
		about: "-version --version -help --help",
		examples: { read: ["java -version"], unproven: ["java -jar a.jar"] },
	}),
	program("php", {
		...RUNS_CODE,
		obeysFolder: true,
		about: "-v --version -m -i --ini -h --help",
		examples: { read: ["php -v", "php -m"], unproven: ["php -r 1"] },
	}),
	program("lua luajit", {
		...RUNS_CODE,
		obeysFolder: true,
		about: "-v",
		examples: { read: ["lua -v"], unproven: ["lua a.lua"] },
	}),
	program("Rscript R julia elixir swift pwsh", {
		...RUNS_CODE,
		obeysFolder: true,
		about: "--version",
		examples: { read: ["julia --version"], unproven: ["Rscript a.R"] },
	}),
	program("psql mysql mariadb mongosh redis-cli", {
		...RUNS_CODE,
		needsHost: true,
		obeysFolder: true,
		about: "--version",
		examples: { read: ["psql --version"], unproven: ["psql -c 'select 1'"] },
	}),
	program("osascript powershell ts-node irb ipython jshell tclsh", {
		...RUNS_CODE,
		obeysFolder: true,
		examples: { unproven: ["osascript -e 1", "ts-node a.ts"] },
	}),
	program("gcc g++ cc c++ clang clang++ gfortran", {
		...BUILDS,
		obeysFolder: true,
		about: "--version -v --help -dumpversion -dumpfullversion -dumpmachine",
		examples: { read: ["gcc --version", "cc -dumpmachine"], unproven: ["gcc -o a a.c"] },
	}),
	program("javac kotlinc xcodebuild", {
		...BUILDS,
		obeysFolder: true,
		about: "-version",
		examples: { read: ["javac -version"], unproven: ["javac A.java"] },
	}),
	program("make gmake tsc", {
		obeysFolder: true,
		// `make -n` still runs `$(shell …)` and remakes included files.
		...BUILDS,
		about: "-v --version -h --help",
		examples: { read: ["make --version", "tsc -v"], unproven: ["make", "make -n", "make test", "tsc --noEmit"] },
	}),
	program("cmake ctest ninja meson nvcc swiftc protoc ghc vite vitest esbuild", {
		...BUILDS,
		obeysFolder: true,
		about: "--version",
		examples: { read: ["cmake --version"], unproven: ["cmake --build build", "vitest run"] },
	}),
	program("just", {
		...BUILDS,
		obeysFolder: true,
		about: "-V --version -h --help -l --list --summary",
		examples: { read: ["just --list"], unproven: ["just test", "just --evaluate"] },
	}),
	program("zig", {
		...BUILDS,
		obeysFolder: true,
		about: "version --help",
		examples: { read: ["zig version"], unproven: ["zig build"] },
	}),
	// Even for `--version`, these can load what the project names: conftest.py, a copy in node_modules, a toolchain path,
	// .mvn/jvm.config, tools/bazel, global.json.
	program(
		"pytest tox nox jest mocha playwright turbo nx next webpack rustc mvn gradle sbt bazel dotnet rake rspec mix",
		{
			...BUILDS,
			obeysFolder: true,
			examples: { unproven: ["pytest -q", "pytest --version", "rustc --version", "mvn test"] },
		},
	),
	...FORMATTERS,
];
