// Picks the tests out of a command that a model ran, to offer them as a check. The user edits the offer, so it may be wrong.
import { listParts } from "./shell/lists.ts";

const WRAPPERS = /^(?:time |env |timeout \S+ |\w+=\S* )*/;
const LAUNCHERS =
	String.raw`npm|npx|pnpm|yarn|bunx?|deno|node|tsx|python[\d.]*|uv|poetry|pdm|hatch|go|cargo|g?make|just|task|bundle|rake|rails|` +
	"ruby|perl|php|composer|mvn|gradle|sbt|dotnet|swift|dart|flutter|mix|zig|meson|ninja|bazel|(?:ba|z)?sh";
const RUNNERS = "pytest|tox|nox|jest|vitest|mocha|ava|rspec|phpunit|pest|ctest|bats|prove";
const TESTS = new RegExp(
	String.raw`^(?:\S*/)?(?:(?:${RUNNERS})(?!\S)|(?:${LAUNCHERS}|mvnw|gradlew) (?:.*(?:test|spec|check|\b(?:${RUNNERS})\b)|t$))|^(?=\S*/)\S*(?:test|spec|check)`,
);
const NO_TESTS = /^\S+(?: -m pip| pip)? (?:install|add|i|ci|-[ce]|-)(?!\S)|--version|--help/;
const BUILDS = /^(?:g?make|cmake|ninja|g?cc|[cg]\+\+|clang\S*|javac|(?:npx )?tsc|\w+ (?:run )?build)(?!\S)/;

/** The last command in it that runs tests, without its pipe and redirects, after what prepares the shell or builds. */
export function testCommandIn(command: string): string | undefined {
	const parts = listParts(command, "") ?? [];
	const bare = parts.map(({ bare = "" }) => bare.replace(WRAPPERS, ""));
	const last = bare.findLastIndex((text) => TESTS.test(text) && !NO_TESTS.test(text));
	const before = parts.slice(0, Math.max(last, 0)).flatMap((part, index) => {
		if (part.effect.isRepeatable) return part.text;
		return (BUILDS.test(bare[index] ?? "") && part.bare) || [];
	});
	return last < 0 ? undefined : [...before, parts[last]?.bare].join(" && ");
}
