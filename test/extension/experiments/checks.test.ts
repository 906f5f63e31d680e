import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { definersOf } from "../../../extension/experiments/check/definers.ts";
import { lastLines } from "../../../extension/experiments/check/runs.ts";
import { isTestFile } from "../../../extension/experiments/check/test-files.ts";
import { checkIn } from "../../../extension/proposals/checks/evidence.ts";
import { resultOf, runLines } from "../../../extension/proposals/checks/result.ts";
import { Project } from "../../../extension/proposals/project.ts";
import { Baseline } from "../../../sandbox/changes/baseline.ts";
import { findProject } from "../../../sandbox/project/root.ts";
import { changesTo } from "../../support/changes.ts";
import { project } from "../../support/proposals.ts";
import { scratch } from "../../support/scratch.ts";

const words = (text) => text.split(/\s+/);

test("test files are known by each ecosystem's conventions", () => {
	const tests = words(`test.js tests.c a.test.ts src/a.spec.jsx pkg/a_test.go pkg/testdata/in.txt test_a.py conftest.py
		tests/data/x.json src/__tests__/a.js src/__snapshots__/a.snap spec/a_spec.rb src/test/java/A.java ATest.kt t/a.t
		App.Tests/A.cs Tests/AppTests/A.swift app/src/androidTest/A.kt a.bats a_unittest.cc features/a.feature`);
	const others = words(`latest.js src/contest.py attest.go testing.md src/Latest.java protests/a.js inspect.c
		pytest.ini vitest.config.ts package.json src/testament.rs __init__.py pkg/__main__.py AUDIT.java`);
	expect([tests.filter((name) => !isTestFile(name)), others.filter(isTestFile)]).toEqual([[], []]);
});

const PACKAGE = { scripts: { test: "npm run unit", unit: "jest && sh ci/more.sh", lint: "eslint" }, jest: { a: 1 } };
const withScripts = (scripts) => JSON.stringify({ ...PACKAGE, scripts: { ...PACKAGE.scripts, ...scripts } });
const PYPROJECT = '[project]\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = "-q"\n';

test.each([
	["npm test", "package.json", withScripts({ unit: "true" }), true],
	["npm t", "package.json", withScripts({ pretest: "rm a.test.js" }), true],
	["npx jest", "package.json", JSON.stringify({ ...PACKAGE, jest: {} }), true],
	["npm test", "package.json", withScripts({ lint: "true" }), false],
	["npm test", "package.json", JSON.stringify({ ...PACKAGE, dependencies: { a: "1" } }), false],
	["node --test", "package.json", withScripts({ test: "true" }), false],
	["npm test", "jest.config.js", "x", true],
	["npm test", ".eslintrc.json", "x", false],
	["npm test", "ci/more.sh", "x", true],
	["npm test", "ci/deep.py", "x", true],
	["npx mocha", ".mocharc.yml", "x", true],
	["make -C sub check", "sub/Makefile", "x", true],
	["pytest", "Makefile", "x", false],
	["python -m pytest", "tests/conftest.py", "x", true],
	["pytest", "pyproject.toml", PYPROJECT.replace("-q", "-k nothing"), true],
	["pytest", "pyproject.toml", PYPROJECT.replace("[]", '["a"]'), false],
	["pytest -c other.ini", "other.ini", "x", true],
	["cargo test", "Cargo.toml", "[package]\nautotests = false\n", true],
	["cargo test", "Cargo.toml", '[dependencies]\na = "1"\n', false],
	["cd ci && ./verify 2>&1 | tail", "ci/verify", "x", true],
	["node repro.js", "repro.js", "x", true],
	["node a.test.js", "a.test.js", "x", false],
	["node server.js >log 2>&1 & node a.test.js", "server.js", "x", false],
	["gcc -c lib.c && gcc lib.o test.c && ./a.out", "lib.c", "x", false],
])("what `%s` means is changed by %s: case %#", (command, name, content, isChanged) => {
	const at = scratch({
		"package.json": JSON.stringify(PACKAGE),
		"pyproject.toml": PYPROJECT,
		"ci/more.sh": "python3 ci/deep.py\n",
	});
	const found = definersOf(command, changesTo(at(""), { [name]: content }), new Project(at("")));
	expect(found).toEqual(isChanged ? [at(name)] : []);
});

test("the user's files have moved on only if their content has", async () => {
	const p = project({ a: "a\n", b: "b\n", ".gitignore": "*.log\n" });
	p.put("a", "edited\n");
	p.put("new", "new\n");
	p.sh("rm b");
	const now = () => new Promise((done) => setTimeout(done, 5)).then(() => Baseline.take(findProject(p.at())));
	const then = (await now()).fingerprint();
	const isSameAfter = async (script) =>
		p.sh(script) === "" && (await now()).fingerprint(then.commit).digest === then.digest;
	expect(await isSameAfter("touch a .gitignore; echo x > out.log; git add new")).toBe(true);
	expect(await isSameAfter("git commit -qam All")).toBe(true);
	expect(await isSameAfter("echo again > a; git commit -qam Again")).toBe(false);
	expect(await isSameAfter("echo edited > a")).toBe(true);
	expect(await isSameAfter("echo b > b")).toBe(false);
	rmSync(p.at(".git"), { recursive: true });
	const plain = (await now()).fingerprint();
	p.put("a", "other\n");
	expect((await now()).fingerprint().digest).not.toBe(plain.digest);
});

test("a damaged check never passes, and output stays text", () => {
	const tail = lastLines("a\n10%\r100%\r\n\n\u001b[31mCheck fails\u001b[0m\b\n", 2);
	const run = { kind: "with", status: 0, tail };
	const check = { command: "x", change: "", base: { digest: "" }, runs: [run], definers: [], packages: [] };
	expect(runLines(resultOf(checkIn(check)))).toEqual(["With the change: exit 0", "│ 100%", "│ Check fails␈"]);
	for (const damage of [
		{ runs: [run, { kind: "without", tail }] },
		{ base: { commit: "--output=x", digest: "" } },
		{ definers: 1 },
	])
		expect(checkIn({ ...check, ...damage })).toBeUndefined();
});

test.for([
	[
		"nyc",
		"----------|---------|\nFile      |  % Stmts | % Branch |  % Funcs | Lines |\n index.js |    96.45 |  95.89 |  100 | 92,105 |",
	],
	[
		"Node",
		"ℹ ----------------\nℹ file | line % | branch % | funcs % | uncovered lines\nℹ lib  |  |  |  |\nℹ a.js | 100.00 | 50.00 | 0.00 | 4-5",
	],
	["a banner", "################\n================"],
])("the last lines are the tests' result, not what %s prints after it", ([, table]) => {
	const result = ["not ok 3 a | b | c | d |", "    ^^^^^^^^^^", "=== 3 failed ==="];
	expect(lastLines(`${result.join("\n")}\n${table}\n`, 3)).toEqual(result);
});
