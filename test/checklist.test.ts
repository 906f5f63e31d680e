import { expect, test } from "vitest";
import { readChecklist, stepLabel, withProgress } from "../plan/checklist.ts";
import { applyTicks } from "../plan/progress.ts";
import { withCheckboxes } from "../ui/checkboxes.ts";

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
