// Finds the changed files that define a check's command or its runner. It reads text, and runs nothing.
import { basename, join, normalize, relative } from "node:path";
import { attempt } from "../../../lib/attempt.ts";
import { bytesOf, type KnownChange, readContent } from "../../proposals/content.ts";
import type { Project } from "../../proposals/project.ts";
import { isTestFile } from "./test-files.ts";

/** The programs that read a file without being told to, and that file. */
const RUNNER_FILES: readonly (readonly [programs: string, files: RegExp])[] = [
	["make gmake", /^(?:GNUm|[Mm])akefile|\.mk$/],
	["make cmake ctest ninja", /^CMake(?:Lists\.txt|Presets\.json)$|\.cmake$/],
	["meson ninja", /^meson\.build$/],
	["pytest tox nox", /^(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|noxfile\.py)$/],
	["pytest tox uv poetry pdm hatch poe", /^(?:pyproject\.toml|setup\.cfg)$/],
	["npm pnpm yarn bun", /^(?:turbo\.json|nx\.json|bunfig\.toml|pnpm-workspace\.yaml)$/],
	["vitest", /^vite\.config\./],
	["tsc", /^tsconfig.*\.json$/],
	["deno", /^deno\.jsonc?$/],
	["cargo", /^(?:Cargo|nextest)\.toml$/],
	["mvn mvnw", /^pom\.xml$/],
	["gradle gradlew", /\.gradle(?:\.kts)?$/],
	["sbt", /\.sbt$/],
	["dotnet", /\.(?:[cf]sproj|runsettings)$/],
	["rake rspec", /^(?:Rakefile|\.rspec)$/],
	["phpunit pest", /^phpunit\.xml/],
	["composer", /^composer\.json$/],
	["just", /^\.?justfile$/i],
	["task", /^Taskfile\./],
	["mix", /^mix\.exs$/],
	["zig", /^build\.zig$/],
	["swift", /^Package\.swift$/],
	["bazel", /^BUILD(?:\.bazel)?$/],
];
/** jest.config.js, .mocharc.yml, karma.conf.js */
const CONFIG = /^\.?([\w-]+?)(?:rc|\.(?:conf|config|setup|workspace))(?:\.|$)/;
/** These also list dependencies, which define nothing. */
const HAS_SECTIONS = /^(?:pyproject\.toml|setup\.cfg|Cargo\.toml)$/;
const RUNNER_SECTION = /^\[.*(?:test|tox|scripts|tasks|features|lib\]|workspace\])|^autotests/m;
const PACKAGE_MANAGERS = ["npm", "pnpm", "yarn", "bun", "--run"];

const PATH = String.raw`["']?([\w@./-]+)`;
const INTERPRETER = String.raw`(?:(?:ba|z)?sh|source|\.|node|tsx|ts-node|(?:deno|bun)(?: run)?|python[\d.]*|ruby|perl|php)`;
/** A script in the background is a server, and so the code that is being checked. */
const IN_FOREGROUND = String.raw`(?![^\n;&|]*(?:>&\d[^\n;&|]*)?(?<!>)&(?![&>]))`;
const SCRIPTS = [
	String.raw`(?<![\w.-])${INTERPRETER}(?: +-[\w=-]+)* +${PATH}${IN_FOREGROUND}`,
	String.raw`(?:^|[;&|(])[\s@]*(?:\w+=\S* +)*([\w.-]*/[\w./-]+)${IN_FOREGROUND}`,
	String.raw`(?<=\b(?:pytest|unittest|mocha|bats|rspec)(?: [^\s;&|]+){0,9}) ${PATH}`,
	`--(?:config|require|import|rcfile)[ =]${PATH}`,
	String.raw` -c ${PATH}(?<=\.(?:ini|cfg|toml|xml|json|[cm]?[jt]s))`,
].map((pattern) => new RegExp(pattern, "gm"));

const MAX_DEPTH = 4;
const MAX_TEXT_LENGTH = 64 * 1024;

/** A command, and the package scripts, Makefiles and shell scripts that it leads to. */
interface Reach {
	readonly words: ReadonlySet<string>;
	/** As they are written, less any `./` or `../`, since the folder that they are run from is not known. */
	readonly scripts: readonly string[];
}

/** Returns their paths. */
export function definersOf(command: string, changes: readonly KnownChange[], project: Project): string[] {
	const { words, scripts } = reachOf(command, changes, project);
	const defines = ({ path, before, after }: KnownChange): boolean => {
		const name = basename(path);
		const differs = (part: (text: string) => string): boolean => part(textOf(before)) !== part(textOf(after));
		if (name === "package.json") return differs((text) => JSON.stringify(usedParts(text, words)));
		if (RUNNER_FILES.some(([programs, files]) => files.test(name) && programs.split(" ").some((one) => words.has(one))))
			return !HAS_SECTIONS.test(name) || differs(runnerSections);
		if (words.has(CONFIG.exec(name)?.[1] ?? "")) return true;
		// A changed test has runs of its own.
		return (
			scripts.some((script) => path.endsWith(`/${script}`) || path.endsWith(`/${script.replaceAll(".", "/")}.py`)) &&
			!isTestFile(relative(project.top, path))
		);
	};
	return changes.filter(defines).map(({ path }) => path);
}

function reachOf(command: string, changes: readonly KnownChange[], { cwd, top }: Project): Reach {
	const entered = Array.from(command.matchAll(/(?:\bcd|-C|--prefix) +["']?([\w./-]+)/g), ([, name = ""]) => name);
	const folders = [...new Set([cwd, top, ...entered.map((name) => (name.startsWith("/") ? name : join(cwd, name)))])];
	const texts = (name: string): string[] => [
		...changes.flatMap(({ path, after }) => (path.endsWith(`/${name}`) ? textOf(after) : [])),
		...folders.map((folder) => textOf(attempt(() => readContent(join(folder, name))))),
	];
	let [text, reach] = [command, reachIn(command)];
	for (let depth = 0; depth < MAX_DEPTH; depth++) {
		const { words, scripts } = reach;
		const found = [
			...texts("package.json").flatMap((json) => usedParts(json, words).scripts),
			...(words.has("make") ? texts("Makefile") : []),
			...scripts.filter((script) => /(?:\.(?:ba)?sh|^[^.]*)$/.test(script)).flatMap(texts),
		];
		const next = [command, ...found].join("\n").slice(0, MAX_TEXT_LENGTH);
		if (next === text) break;
		[text, reach] = [next, reachIn(next)];
	}
	return reach;
}

function reachIn(text: string): Reach {
	const words = new Set(text.replace(/\bnpm t\b/, "npm test").match(/[\w:-]+/g));
	const paths = SCRIPTS.flatMap((pattern) => Array.from(text.matchAll(pattern), ([, path = ""]) => normalize(path)));
	return { words, scripts: [...new Set(paths.map((path) => path.replace(/^(?:\.\.\/|\/)+/, "")))] };
}

/** The scripts of a package.json that these words run, and its settings for the tools that they name. */
function usedParts(text: string, words: ReadonlySet<string>): { scripts: string[]; settings: unknown[] } {
	const all: Record<string, unknown> = Object(attempt(() => JSON.parse(text.trimStart())));
	const isRun = (name: string): boolean => words.has(name) || words.has(name.replace(/^p(?:re|ost)/, ""));
	const scripts = PACKAGE_MANAGERS.some((one) => words.has(one)) ? Object.entries(Object(all.scripts)) : [];
	return {
		scripts: scripts.flatMap(([name, script]) => (isRun(name) ? String(script) : [])),
		settings: ["jest", "mocha", "ava", "tap", "c8", "nyc"].flatMap((tool) => (words.has(tool) && all[tool]) || []),
	};
}

function runnerSections(text: string): string {
	const sections = text.split(/^(?=\[)/m).filter((section) => RUNNER_SECTION.test(section));
	return sections.map((section) => section.trim()).join();
}

function textOf(content: KnownChange["after"]): string {
	const bytes = bytesOf(content);
	return bytes && !bytes.includes(0) ? bytes.toString() : "";
}
