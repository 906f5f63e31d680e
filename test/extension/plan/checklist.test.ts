import { expect, test } from "vitest";
import { applyTicks, setTicks, stepsNamed } from "../../../extension/plan/model/progress.ts";
import { withCheckboxes } from "../../../extension/plan/parse/checkboxes.ts";
import { readChecklist, stepLabel, withProgress } from "../../../extension/plan/parse/checklist.ts";

test.each([
	["- [ ] 1. Add it\n- [ ] 2. Test it"],
	["* [ ] Add it\r\n* [ ] Test it\r\n"],
	["1. [ ] Add it\n2) [ ] Test it"],
	["+ [ ] **1.** Add `it`\n+ [ ] **Step 2: Test** it"],
	["- **[ ] Add it**\n- 2. [ ] Test it"],
	["- **1.** [ ] Add it\n- [ ] \n- [ ] Test it"],
	["- [ ] Add\n  it\n\n  More words.\n\n- [ ] Test\nit"],
	["## One\n- [ ] Add it\n\n## Two\nSome talk.\n- [ ] Test it\n- a plain bullet"],
	["Plan:\n- [ ] 1) Add it\n  ```md\n  - [ ] sample\n  ```\n- [ ] 2) Test it"],
	["- [ ]* 1. Add `it`\n- [-] 2. Test it"],
	["## [ ] 1. Add it\nWords.\n## [ ] 2. Test it"],
	["1. [ ] Add it\n1. [ ] Test it"],
	["- Phase one\n  - [ ] Add it\n- Phase two\n  - [ ] Test it"],
])("%j is a plan of two steps", (text) => {
	expect(readChecklist(text).map(stepLabel)).toEqual(["1. Add it", "2. Test it"]);
});

test.each([
	"Just talk.",
	"1. One\n2. Two",
	"```\n- [ ] sample\n```",
	"~~~md\n- [ ] open fence",
	"Code:\n\n    - [ ] sample",
	"> - [ ] quoted",
	"Use `- [ ] x`.",
	"- [x](link)",
])("%j is not a plan", (text) => expect(readChecklist(text)).toEqual([]));

test("nested steps are numbered under their parent", () => {
	expect(readChecklist("1. [ ] A\n   1. [ ] B\n   - [ ] C\n2. [ ] D").map(stepLabel)).toEqual([
		"1. A",
		"  1.1. B",
		"  C",
		"2. D",
	]);
});

const NUMBERED =
	"- [ ] 1. Add the parser\n- [ ] 2. Run the tests\n  - [ ] Unit tests\n- [ ] 3. Write the docs\n- [ ] 4. Run the tests";

test.each([
	[NUMBERED, "- [x] 3. in other words", [3]],
	[NUMBERED, "- [X] 3. Add the parser", [3]],
	[NUMBERED, "3. [x] in other words", [3]],
	[NUMBERED, "1. [x] Write the docs", [3]],
	[NUMBERED, "- [x] **write the docs.**", [3]],
	[NUMBERED, "- [x] Write the docs (in README.md)", [3]],
	[NUMBERED, "- [x] Run the tests", [1, 2]],
	[NUMBERED, "- [x] Run the tests\n- [x] Run the tests", [1, 2, 4]],
	[NUMBERED, "- [ ] 2. Run the tests\n  - [x] Unit tests", [2]],
	[NUMBERED, "- [x] Something else\n- [x] 9. No such step\n- [ ] 1. Add the parser", []],
	[NUMBERED, "- [x] 2 tests pass", []],
	[NUMBERED, "Checked so far:\n1. [x] File exists\n2. [x] Imports resolve", []],
	[NUMBERED, "1. [x] Parser added\n2. [ ] Next", [0]],
	[NUMBERED, "Done:\n3. [x] in other words", [3]],
	[NUMBERED, "```\n- [x] 1. Add the parser\n```", []],
	["- [ ] First\n- [ ] Second", "- [x] 2. Done", [1]],
	["# A\n1. [ ] Alpha\n# B\n1. [ ] Beta", "1. [x] Beta\n1. [x] Unclear", [1]],
])("in %j, %j ticks %j", (plan, reply, expected) => {
	expect([...applyTicks(readChecklist(plan), new Set(), readChecklist(reply))].sort()).toEqual(expected);
});

test("progress is written back into the plan's own text", () => {
	const text = "Why.\r\n- [ ] Same\r\n  ```\r\n  - [ ] Same\r\n  ```\r\n- [ ] Same";
	expect(withProgress(text, new Set([1]))).toBe(text.replace(/\[ \] Same$/, "[x] Same"));
});

test("task lists are drawn as checkboxes, and code is left alone", () => {
	const code = "````\n```\n- [ ] code\n````";
	expect(withCheckboxes(`- [ ] a\n  1. [x] b\n${code}\n* [X] c [ ] d`)).toBe(`- ☐ a\n  1. ☑ b\n${code}\n* ☑ c [ ] d`);
});

test.each([
	["Schritt 1: ", "Schritt 2: "],
	["Étape 1 : ", "Étape 2 : "],
	["Шаг 1. ", "Шаг 2. "],
	["**Paso 1** — ", "**Paso 2** — "],
	["1、", "2、"],
	["１．", "２．"],
	["步骤1：", "步骤2："],
	["第一步：", "第二步："],
	["一、", "二、"],
	["ステップ１：", "ステップ２："],
	["1단계 ", "2단계 "],
	["الخطوة ١: ", "الخطوة ٢: "],
	["चरण १: ", "चरण २: "],
	["๑. ", "๒. "],
	["① ", "② "],
	["❶ ", "❷ "],
	["➀ ", "➁ "],
	["Ⅰ. ", "Ⅱ. "],
	["(1) ", "(2) "],
	["Giai đoạn 1: ", "Giai đoạn 2: "],
	["Schritt Nr. 1: ", "Schritt Nr. 2: "],
	["🔧 Step 1/2: ", "🔧 Step 2/2: "],
	["1️⃣ ", "2️⃣ "],
	["[1] ", "[2] "],
	["Phase I: ", "Phase II: "],
])("steps numbered %j and %j are ticked by number", (first, second) => {
	const steps = readChecklist(`- [ ] ${first}Add it\n- [ ] ${second}Test it`);
	expect(steps.map(stepLabel)).toEqual(["1. Add it", "2. Test it"]);
	for (const tick of [`${second}other words`, "2. other words"])
		expect([...applyTicks(steps, new Set(), readChecklist(`- [x] ${tick}`))]).toEqual([1]);
});

test("a number that is part of a step's words is not its number", () => {
	const texts = [
		"Python 3: migrate",
		"Add 2 tests",
		"Port 8080: open",
		"统一：格式",
		"3-way merge",
		"Implement X",
		"S3: upload",
	];
	const steps = readChecklist(texts.map((text) => `- [ ] ${text}`).join("\n"));
	expect(steps.map(stepLabel)).toEqual(texts.map((text, index) => `${index + 1}. ${text}`));
	expect([...applyTicks(steps, new Set(), readChecklist("- [x] Python 3: migrate"))]).toEqual([0]);
});

test("a tick may repeat the plan's word for a step with no mark after the number", () => {
	const steps = readChecklist("- [ ] Schritt 1: Anlegen\n- [ ] Schritt 2: Testen");
	expect([...applyTicks(steps, new Set(), readChecklist("- [x] Schritt 2 erledigt"))]).toEqual([1]);
});

test.each(["ステップN ", "TN: ", "Phase N, ", "N.", "【N】", "N/2 "])(
	"a tick may repeat a label such as %j",
	(label) => {
		const step = (number, text) => label.replace("N", number) + text;
		const steps = readChecklist(`- [ ] ${step(1, "Add it")}\n- [ ] ${step(2, "Test it")}`);
		expect([...applyTicks(steps, new Set(), readChecklist(`- [x] ${step(2, "done")}`))]).toEqual([1]);
	},
);

test("the user names steps by number or range, and nested steps follow their parent", () => {
	const steps = readChecklist(NUMBERED);
	expect(["1, 3", "3 - 4", "１ and 4"].map((typed) => stepsNamed(steps, typed))).toEqual([
		[0, 3],
		[3, 4],
		[0, 4],
	]);
	expect(() => stepsNamed(steps, "1 9")).toThrow("no step 9");
	expect(() => stepsNamed(steps, "two")).toThrow("by its number");
	expect(() => stepsNamed(readChecklist("- [ ] 1. A\n- [ ] 1. B"), "1")).toThrow("Several steps");
	expect([...setTicks(steps, new Set(), [1], true)]).toEqual([1, 2]);
	expect([...setTicks(steps, new Set([0, 1, 2]), [2], false)]).toEqual([0]);
});

const ticks = (plan, reply, ...done) => {
	const steps = readChecklist(plan);
	return [...applyTicks(steps, new Set(done), readChecklist(reply))].slice(done.length).map((at) => steps[at].number);
};

test("a finished step leaves its optional steps open, and those that were open before", () => {
	const plan = "- [ ] 1. Parser\n  - [ ] 1.1 Write it\n  - [ ]* 1.2 Fuzz it\n- [ ] 2. Docs";
	expect(ticks(plan, "- [x] 1. Parser")).toEqual(["1", "1.1"]);
	expect(ticks(plan, "- [x]* 1.2 Fuzzed")).toEqual(["1.2"]);
	expect(ticks(plan, "- [x] 2. Docs", 0)).toEqual(["2"]);
});

const IDS = "- [ ] T010 [P] Model\n- [ ] **T012** Route\n- [ ] T012a Limit\n- [ ] T021 Page\n- [ ] Tidy up";

test.each([
	["- [x] T012 in other words", ["T012"]],
	["- [x] **T12**: in other words\n- [x] A remark", ["T012"]],
	["- [x] [T012a] done", ["T012a"]],
	["- [x] 21. in other words", ["T021"]],
	["- [x] T002 in other words", []],
	["- [x] T010–T012a done", ["T010", "T012", "T012a"]],
	["- [x] T010, T021: done", ["T010", "T021"]],
	["- [x] Built the route (T012)", ["T012"]],
	["- [x] T021 now calls T012", ["T021"]],
	["- [x] Task T021: done", ["T021"]],
	["- [x] Phase 10: Setup", []],
])("among ids, %j ticks %j", (reply, expected) => expect(ticks(IDS, reply)).toEqual(expected));

test("beside priorities, a number counts the steps", () => {
	expect(ticks("- [ ] P0: Crash\n- [ ] P1: Retry", "- [x] 1. in other words")).toEqual(["P0"]);
});

test("under a section's title, a number ticks one of its steps", () => {
	expect(ticks("## Back\n1. [ ] A\n## Front\n1. [ ] B\n2. [ ] C", "Front:\n1. [x] in other words")).toEqual(["2.1"]);
});

test("the user names steps by their ids", () => {
	const steps = readChecklist(IDS);
	const named = ["T012", "t12", "12", "T010-T012a", "T021, T010"].map((typed) => stepsNamed(steps, typed));
	expect(named).toEqual([[1], [1], [1], [0, 1, 2], [3, 0]]);
	expect(() => stepsNamed(steps, "T002")).toThrow("no step T002");
	expect(stepsNamed(readChecklist("- [ ] T-001: A\n- [ ] T-002: B"), "T-001-T-002")).toEqual([0, 1]);
});

const TASKS = ["Parser", "Cache", "Docs"]
	.map(
		(name, at) =>
			`### Task ${at + 1}: ${name}\n\n- [ ] **Step 1: Write the test**\nRun it.\n\n- [ ] **Step 2: Commit**`,
	)
	.join("\n\n");

test.each([
	["- [x] 2.1 in other words", [], ["2.1"]],
	["- [x] Task 2, Step 1: in other words", [], ["2.1"]],
	["- [x] **Task 3 - Step 2** done", [], ["3.2"]],
	["- [x] Task 2: Commit", [], ["2.2"]],
	["- [x] Task 2: Cache", [], ["2.1", "2.2"]],
	["- [x] Task 2: Cache — Step 1: in other words", [], ["2.1"]],
	["- [x] Task 2 (Cache), step 2: done", [], ["2.2"]],
	["- [x] Task 2: added the test", [], ["2.1"]],
	["- [x] Step 1 (Task 2): Write the test", [], ["2.1"]],
	["- [x] Step 2 of Task 3", [], ["3.2"]],
	["- [x] Step 1: as Task 3 will need", [], ["1.1"]],
	["- [x] Task 2, Step 7: none such", [], []],
	["### Task 3: Docs\n- [x] Step 1: Write the test", [], ["3.1"]],
	["Task 2 is under way:\n- [x] Step 2: in other words", [], ["2.2"]],
	["- Task 2\n  - [x] Step 1: Write the test", [], ["2.1"]],
	["- [ ] Task 2: Cache\n  - [x] Step 1: Write the test", [], ["2.1"]],
	["**Task 1**\n- [x] Step 2: Commit\n\n**Task 3**\n- [x] Step 2: Commit", [], ["1.2", "3.2"]],
	["- [x] Step 1: Write the test", [0, 1], ["2.1"]],
	["- [x] Step 1: Write the test", [0], []],
	["- [x] Step 2: in other words", [2], ["2.2"]],
	["- [x] 2. in other words", [], []],
])("where each task has a step 1, %j after %j ticks %j", (reply, done, expected) => {
	expect(ticks(TASKS, reply, ...done)).toEqual(expected);
});

test("a task may be a box itself, with its steps nested in it", () => {
	const plan = [1, 2]
		.map((task) => `- [ ] Task ${task}: Part\n  - [ ] Step 1: Test\n  - [ ] Step 2: Commit`)
		.join("\n");
	expect(ticks(plan, "- [x] Step 1: Test")).toEqual(["1.1"]);
	expect(ticks(plan, "- [x] Task 2, step 1: Test")).toEqual(["2.1"]);
	expect(ticks(plan, "- [x] Task 2: done")).toEqual(["2", "2.1", "2.2"]);
});

test("the user names a task, or one of its steps", () => {
	const named = ["2", "3.2", "Task 2 step 1", "2-3"].map((typed) => stepsNamed(readChecklist(TASKS), typed));
	expect(named).toEqual([[2, 3], [5], [2], [2, 3, 4, 5]]);
});
