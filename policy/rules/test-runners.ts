import type { Arg } from "../analysis/value.ts";

/** Ways to start a tool that the project has installed. None is a prefix to remember by itself. */
const LAUNCHER =
	/^(?:(?:npx|bunx)(?: --no-install| --no)?|(?:npm|pnpm|yarn) exec(?: --)?|pnpm|yarn|(?:uv|poetry|pdm|pipenv|hatch|pixi) run(?: --(?:frozen|locked|no-sync|offline))*|bundle exec) /;
/** A folder that holds the project's own tools, such as `.venv/bin/` or `./node_modules/.bin/`. */
const OWN_FOLDER = /^(?:\.\/)?(?:(?:[\w.-]+\/)*\.?bin\/)?/;
const RUNNER = new RegExp(
	`^(?:${[
		String.raw`(?:python[\d.]* -m )?(?:pytest|unittest)`,
		String.raw`python[\d.]* manage\.py test`,
		"vitest run|vitest --run|jest|mocha|ava|playwright test|node --test",
		"rspec|phpunit|pest|ctest|cargo nextest run|zig build test|php artisan test",
		"(?:npm|pnpm|yarn|bun|deno|go|cargo|make|just|rake|rails|mix|dotnet|swift|dart|flutter|mvnw?|gradlew?|sbt) test",
		"(?:mvnw?|gradlew?)(?: (?:-q|-B|--quiet|--batch-mode|--offline))+ test",
		String.raw`(?:pnpm (?:-r|(?:-F|--filter) [\w@/.-]+)|yarn workspace [\w@/.-]+) test`,
	].join("|")})(?= |$)`,
);
/** Each of those has such a word, and most commands have none. */
const RUNNER_WORD = /(?:est|mocha|ava|rspec|phpunit)$/;
const MAX_WORDS = 8;

/** The leading words that name a test runner, such as `uv run pytest`, whatever files follow them. */
export function testRunnerPrefix(words: readonly Arg[]): string[] | undefined {
	if (!words.some(({ text }) => RUNNER_WORD.test(text))) return undefined;
	const head: string[] = [];
	for (const { exact, text } of words.slice(0, MAX_WORDS)) {
		if (!exact || text.includes(" ")) break;
		head.push(text);
	}
	const line = head.join(" ");
	for (const start of [OWN_FOLDER.exec(line)?.[0], LAUNCHER.exec(line)?.[0]]) {
		const runner = start === undefined ? undefined : RUNNER.exec(line.slice(start.length))?.[0];
		if (runner) return `${start}${runner}`.split(" ");
	}
	return undefined;
}
