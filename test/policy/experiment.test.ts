import { expect, test } from "vitest";
import { splitExperiment } from "../../policy/experiment.ts";
import { classifyCommand } from "../../policy/index.ts";

const show = (steps) => steps.map((step) => Object.values(step).join(" ")).join(", ");

test.each([
	["experiment start", "start", undefined, ""],
	["# try it\nexperiment start 'my-fix' 2>&1; # go", "start my-fix", undefined, ""],
	["experiment stop && experiment start b && make", "stop, start b", "make", ""],
	[
		"experiment start fix && sed -i s/a/b/ a && npm test; experiment stop",
		"start fix",
		"sed -i s/a/b/ a && npm test",
		"stop always",
	],
	["experiment start &&\n  a || b", "start", "a || b", ""],
	["a && experiment diff; experiment stop;", "", "a", "diff success, stop always"],
	["a && b || experiment discard", "", "a && b", "discard failure"],
	["a && \\\n experiment stop", "", "a", "stop success"],
	["serve & experiment stop", "", "serve &", "stop always"],
	["{ a; } >b && if c; then d; fi; experiment stop", "", "{ a; } >b && if c; then d; fi", "stop always"],
	["find . -exec ls {} \\; ; experiment stop", "", "find . -exec ls {} \\;", "stop always"],
	["echo a\\  ; experiment stop", "", "echo a\\  ", "stop always"],
	["cd /p && experiment start && make", "start", "cd /p && make", ""],
	["set -e\nexperiment start\nmake", "start", "set -e\nmake", ""],
	["cd /p && experiment start; make", "start", "cd /p; make", ""],
	['cd "$HOME"; experiment start && make', "start", 'cd "$HOME"; make', ""],
	["cd /p && experiment stop && experiment start b\nmake", "stop, start b", "cd /p\nmake", ""],
	["experiment start && cd src && experiment diff", "start, diff", "cd src", ""],
	[
		"experiment start\ncat >a <<'E'\nexperiment stop\nE\nexperiment diff",
		"start",
		"cat >a <<'E'\nexperiment stop\nE",
		"diff always",
	],
	["cat >a <<E && experiment stop\nx && y\nE", "", "cat >a <<E \nx && y\nE", "stop success"],
	["cat >a <<E &&\nx\nE\nexperiment stop", "", "cat >a <<E\nx\nE", "stop success"],
	["make # build\nexperiment stop >/dev/null # done", "", "make # build\n # done", "stop always"],
])("%j is split", (command, first, rest, last) => {
	const split = splitExperiment(command);
	expect([show(split.first), split.rest, show(split.last)]).toEqual([first, rest, last]);
});

test.each([
	["experiment diff | head", "first or last"],
	["echo $(experiment diff)", "first or last"],
	["cat <<E\n`experiment diff`\nE", "first or last"],
	["(experiment start)", "first or last"],
	["if a; then experiment stop; fi", "first or last"],
	["a; experiment start; b", "first or last"],
	["experiment start || a", "first or last"],
	["experiment start && a &", "first or last"],
	["experiment diff > a.patch", "first or last"],
	["! experiment stop", "first or last"],
	["X=1 experiment start", "first or last"],
	["cd $(make) && experiment start && a", "first or last"],
	["experiment", "`experiment discard`"],
	["experiment apply", "`experiment discard`"],
	["experiment stop now", "`experiment discard`"],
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
