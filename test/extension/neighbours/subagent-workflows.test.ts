import { expect, test } from "vitest";
import { childrenInScript } from "../../../extension/neighbours/subagent-workflows.ts";

test("the children of a script are read off it, without what it works out for them", () => {
	const script = `const scan = await runs.run("scan", { agent: "scout", task: "Scan", "cwd": "src" });
		const all = await runs.all([{ key: "a", agent: "reviewer", task: \`Review \${scan.output}\` }]);
		return all.map((result) => result.output);`;
	expect(childrenInScript(script)).toEqual([
		{ agent: "scout", task: "Scan", cwd: "src" },
		{ key: "a", agent: "reviewer" },
	]);
});

test.each([
	'runs.all(["a", "b"].map((key) => ({ key, agent: "scout" })))',
	'const areas = ["a", "b"]; return runs.all(areas.map((area, i) => ({ key: "k" + i, agent: "scout", task: area })))',
])("so is the child that a list is mapped to in %s", (script) => {
	expect(childrenInScript(script)).toEqual([{ agent: "scout" }]);
});

test.each([
	'runs.all(["scout"].map((agent) => ({ agent })))',
	'runs.all(args.list.map((key) => ({ key, agent: "scout" })))',
	'runs.all([child].filter((key) => ({ key, agent: "scout" })))',
	'const list = []; list.map = other; runs.all(list.map((key) => ({ key, agent: "scout" })))',
	'const list = other; runs.all(list.map((key) => ({ key, agent: "scout" })))',
	'runs.run("a", child)',
	'runs.run("a", { agent })',
	'runs.run("a", { agent: "scout", ...more })',
	'runs.run("a", { agent: "scout", [key]: "x" })',
	'runs.run("a", { agent: "scout", gate: { command: "x" } })',
	'runs.run(...pair, { agent: "scout" })',
	"runs.all(children)",
	"runs.all([...children])",
	"runs.lanes([])",
	"const { run } = runs",
	"[1].map(runs.run)",
	"Object.values(globalThis)",
	"Object.values(this)",
	"emit.constructor",
])("they cannot be told in %s", (script) => expect(childrenInScript(script)).toBeUndefined());
