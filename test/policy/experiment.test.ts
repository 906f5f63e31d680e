import { expect, test } from "vitest";
import { checkCommandAt, segmentAt, splitExperiment } from "../../policy/experiment.ts";
import { classifyCommand } from "../../policy/index.ts";
import { testCommandIn } from "../../policy/test-command.ts";

/** The steps in brackets and the segments as they are run, if all of them are. */
function pieces(command) {
	const items = splitExperiment(command);
	return items.flatMap(({ step, filter, joiner }, index) => [
		...(step ? [`[${joiner === ";" ? "" : `${joiner} `}${Object.values(step).join(" ")}]`] : []),
		...((step ? filter : index === 0 || items[index - 1].step) ? [segmentAt(items, index).command] : []),
	]);
}

test.each([
	["experiment start", "[start]"],
	["# try it\nexperiment start 'my-fix' 2>&1; # go", "[start my-fix]"],
	["experiment stop && experiment start b && make", "[stop]", "[&& start b]", "make"],
	[
		"experiment start fix && sed -i s/a/b/ a && npm test; experiment stop",
		"[start fix]",
		"sed -i s/a/b/ a && npm test",
		"[stop]",
	],
	["experiment start &&\n  a || b", "[start]", "a || b"],
	["a && experiment diff; experiment stop;", "a", "[&& diff]", "[stop]"],
	["a && b || experiment discard", "a && b", "[|| discard]"],
	["a && \\\n experiment stop", "a", "[&& stop]"],
	["serve & experiment stop", "serve &", "[stop]"],
	["a && b & c\nd; experiment stop", "a && b & c\nd", "[stop]"],
	["{ a; } >b && if c; then d; fi; experiment stop", "{ a; } >b && if c; then d; fi", "[stop]"],
	["find . -exec ls {} \\; ; experiment stop", "find . -exec ls {} \\;", "[stop]"],
	["echo a\\  ; experiment stop", "echo a\\ ", "[stop]"],
	["cd /p && experiment start && make", "cd /p", "[&& start]", "cd /p && make"],
	["set -e\nexperiment start\nmake", "set -e", "[start]", "set -e\nmake"],
	["cd /p && experiment start; make", "cd /p", "[&& start]", "cd /p; make"],
	['cd "$HOME"; experiment start && make', 'cd "$HOME"', "[start]", 'cd "$HOME"; make'],
	["cd /p && experiment stop && experiment start b\nmake", "cd /p", "[&& stop]", "[&& start b]", "cd /p; make"],
	["experiment start && cd src && experiment diff", "[start]", "cd src", "[&& diff]"],
	[
		"experiment start\ncat >a <<'E'\nexperiment stop\nE\nexperiment diff",
		"[start]",
		"cat >a <<'E'\nexperiment stop\nE",
		"[diff]",
	],
	["cat >a <<E && experiment stop\nx && y\nE", "cat >a <<E\nx && y\nE", "[&& stop]"],
	["cat >a <<E &&\nx\nE\nexperiment stop", "cat >a <<E\nx\nE", "[&& stop]"],
	[
		"cat <<A && experiment diff && cat <<-B && c\nrm a\nA\n\tb\n\tB",
		"cat <<A\nrm a\nA",
		"[&& diff]",
		"cat <<-B &&\n\tb\n\tB\nc",
	],
	["make # build\nexperiment stop >/dev/null # done", "make", "[stop]"],
	["experiment diff 2>&1 | head", "[diff]", "cat | head"],
	["experiment diff --stat > a.txt; ls", "[diff true]", "cat > a.txt", "ls"],
	["experiment stop | tail -1", "[stop]", ": | tail -1"],
	["a; experiment start; b", "a", "[start]", "b"],
	[
		"X=1; f() { :; }; cd s && a; experiment stop; b",
		"X=1; f() { :; }; cd s && a",
		"[stop]",
		"X=1; f() { :; }; cd s; b",
	],
	["mkdir d && cd d && experiment diff && b", "mkdir d && cd d", "[&& diff]", "cd d && b"],
	[". .venv/bin/activate; experiment start; a", ". .venv/bin/activate", "[start]", ". .venv/bin/activate; a"],
	["a && cd d; experiment diff | head", "a && cd d", "[diff]", "cat | head"],
	['a & experiment diff; echo "wait"', "a &", "[diff]", 'echo "wait"'],
	[
		"for f in a; do :; done; experiment diff; for f in b; do $f; done",
		"for f in a; do :; done",
		"[diff]",
		"for f in b; do $f; done",
	],
	["(cd d; a); X=$(a); experiment diff; b", "(cd d; a); X=$(a)", "[diff]", "b"],
])("%j is split", (command, ...expected) => expect(pieces(command)).toEqual(expected));

test.each([
	["echo $(experiment diff)", "top-level list"],
	["cat <<E\n`experiment diff`\nE", "top-level list"],
	["(experiment start)", "top-level list"],
	["if a; then experiment stop; fi", "top-level list"],
	["experiment start && a &", "top-level list"],
	["experiment diff | experiment stop", "top-level list"],
	["! experiment stop", "top-level list"],
	["X=1 experiment start", "top-level list"],
	["cd $(make) && experiment start && a", "without the effect of `cd $(make)`"],
	["a && cd d; experiment diff; b", "without the effect of `cd d`"],
	["if a; then export X=1; fi; experiment diff; b", "without the effect"],
	["X=$(a); experiment stop; echo $X", "without the effect of `X=$(a)`"],
	["D=$(a); cd $D; experiment diff; pwd", "without the effect of `D=$(a)`"],
	['P=$(mktemp); experiment diff > "$P"', "without the effect of `P=$(mktemp)`"],
	["read -r x < f; experiment diff; echo $x", "without the effect of `read"],
	["source env.sh; experiment diff; a", "without the effect of `source"],
	["serve & experiment diff; kill $!", "without the effect of `serve`"],
	["experiment diff; ".repeat(21), "at most 20"],
	["experiment", "`experiment discard [name]`"],
	["experiment commit", "`experiment discard [name]`"],
	["experiment apply --all", "`experiment apply [name]`"],
	["experiment stop now", "takes no name"],
	["experiment diff --name-only", "[--stat]"],
	["experiment start $x", "literal"],
	["experiment start ../x", "one word"],
	["experiment start --help", "one word"],
	["experiment start my fix", "one word"],
])("%j is told what to type", (command, part) => {
	expect(splitExperiment(command)).toEqual({ misuse: expect.stringContaining(part) });
});

test.each([
	"ls",
	"grep experiment a",
	"./experiment start",
	"echo 'experiment start' # experiment",
	"experiment start '",
	`${"$(".repeat(9999)}experiment`,
])("a command with no step is left alone (%#)", (command) => expect(splitExperiment(command)).toBeUndefined());

test("the classifier does not know the word", () => {
	expect(classifyCommand("experiment start").kind).toBe("unknown");
});

test.each([
	["experiment check npm test -- -t 'a b' 2>&1 | tail -5", "npm test -- -t 'a b'", "cat | tail -5"],
	["experiment check CI=1 pytest tests/*.py > /tmp/report", "CI=1 pytest tests/*.py", "cat > /tmp/report"],
	["experiment check 'make && ./t | tail'", "make && ./t | tail", undefined],
	['experiment check "grep \\"a b\\" \\$X"', 'grep "a b" $X', undefined],
	['experiment check "a $X; b"', 'eval "a $X; b"', undefined],
	["experiment check bash -c 'a | tail'", "a | tail", undefined],
	["experiment check 'a && echo ok'", "a && echo ok", undefined],
	["experiment check -- make test", "make test", undefined],
	["cd sub; export A=1 && experiment check 'a; b'", "cd sub && export A=1 && {\na; b\n}", undefined],
	["cd sub && experiment check", undefined, undefined],
])("the check in `%s` has its own command", (text, command, filter) => {
	const items = splitExperiment(text);
	expect([checkCommandAt(items, items.length - 1), items.at(-1).filter]).toEqual([command, filter]);
});

test.each([
	["experiment check python - <<END\nprint(1)\nEND", /takes no input/],
	["experiment check ''", /experiment check <command>/],
	["experiment check cd sub && npm test", /Quote the whole/],
	["experiment check npm run build && node a.test.js", /Quote the whole/],
	["experiment check 'npm test; echo $?'", /`echo \$\?` would hide the status/],
	["experiment check 'npm test || true'", /would hide the status/],
	["experiment check 'serve & npm test; kill $!'", /would hide the status/],
	["timeout 60 experiment check npm test", /tool's own timeout/],
	["experiment check --help", /experiment check <command>/],
	["source env.sh && experiment check make", /source env\.sh.*the check's command/],
])("the check in `%s` would not run what was meant, and is refused", (text, why) => {
	expect(splitExperiment(text).misuse).toMatch(why);
});

test.each([
	["npm test 2>&1 | tail -20", "npm test"],
	[
		"cd web && CI=1 timeout 60 npx vitest run a.test.ts > log; git diff",
		"cd web && CI=1 timeout 60 npx vitest run a.test.ts",
	],
	["sed -i s/a/b/ a.c && make 2>&1 | tail && ./build/test_a | grep FAIL", "make && ./build/test_a"],
	["pytest a; . .venv/bin/activate; time python -m pytest -q || true", ". .venv/bin/activate && python -m pytest -q"],
	["node cart.test.js && experiment stop", "node cart.test.js"],
	["./gradlew check", "./gradlew check"],
	["cat tests/test_a.py; git diff tests; ls test", undefined],
	["pip install pytest; npm i -D vitest; python -m pip install pytest; pytest --version", undefined],
	["node -e 'test()'", undefined],
])("the tests in `%s` are offered as a check", (command, offered) => {
	expect(testCommandIn(command)).toBe(offered);
});
