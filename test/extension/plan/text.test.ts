import { expect, test } from "vitest";
import { compare, diffLines, summary } from "../../../extension/plan/model/comparison.ts";
import { dropStep, moveStep } from "../../../extension/plan/model/outline.ts";
import { revise } from "../../../extension/plan/model/revision.ts";
import { readChecklist, stepLabel } from "../../../extension/plan/parse/checklist.ts";
import { openQuestions, withoutQuestions } from "../../../extension/plan/parse/questions.ts";
import { withQuotedSteps } from "../../../extension/plan/parse/quoted.ts";
import { readingsOf } from "../../../extension/plan/parse/readings.ts";
import { widgetLines } from "../../../extension/plan/ui/picture.ts";
import { visible } from "../../../extension/plan/ui/visible.ts";

const labels = (text) => readChecklist(text).map(stepLabel).join(", ");
const revised = (plan, reply) => revise(plan, reply).all[0].text;
const withBoxes = (text) => readingsOf(text, "reply")?.all[0].text;
const planPart = (reply) => withoutQuestions(reply).trim();
const FIVE = "Why.\n\n- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n- [ ] 4. D\n- [ ] 5. E\n\nRisks.";

test.each([
	["Step 2 becomes:\n- [ ] 2. X", "1. A, 2. X, 3. C, 4. D, 5. E"],
	["Step 2 becomes: `- [ ] 2. X`", "1. A, 2. X, 3. C, 4. D, 5. E"],
	["- [ ] Schritt 4: X\n- [ ] Schritt 2: Y", "1. A, 2. Y, 3. C, 4. X, 5. E"],
	["3. [ ] X", "1. A, 2. B, 3. X, 4. D, 5. E"],
	["- [ ] 6. X", "1. A, 2. B, 3. C, 4. D, 5. E, 6. X"],
	["- [ ] 2. B\n  - [ ] X", "1. A, 2. B,   X, 3. C, 4. D, 5. E"],
	["About this:\n- [ ] 2. B", "1. A, 2. B, 3. C, 4. D, 5. E"],
	["- [ ] 1. A\n- [ ] 2. B\n- [ ] 4. D\n- [ ] 5. E", "1. A, 2. B, 4. D, 5. E"],
	["`- [ ] 2. X` and then `- [ ] 4. Y`.", "1. A, 2. X, 3. C, 4. Y, 5. E"],
	["Step 2 goes, so:\n- [ ] 2. C\n- [ ] 3. D\n- [ ] 4. E", "1. A, 2. C, 3. D, 4. E"],
	["The new step 3:\n\n- [ ] 3. X", "1. A, 2. B, 3. X, 4. D, 5. E"],
	["- [ ] 2a. X\n- [ ] 2b. Y", "1. A, 2. B, 2a. X, 2b. Y, 3. C, 4. D, 5. E"],
	...[
		"In `api.ts` it differs, so step 2 becomes `- [ ] 2. X`. Everything else stays.",
		'Step 2 becomes: "- [ ] 2. X"',
		"Step 2 becomes: `2. [ ] X`",
		"Step 2 becomes:\n2. [ ] X",
		"Step 2 becomes:\n```\n- [ ] 2. X\n```",
		"Step 2 becomes:\n> - [ ] 2. X",
		"Step 2 should insert in batches:\n- [ ] 2. X",
		"Add a new step before the others, and start over:\n- [ ] 2. X",
		"We insert rows in batches, so step 2 becomes:\n- [ ] 2. X",
		"Before:\n- [ ] 2. B\nAfter:\n- [ ] 2. X\nThe rest stays.",
		"- [ ] 1. (unchanged)\n- [ ] 2. X\n- [ ] 3-5. Same as before",
		"- [ ] 2. X\n- [ ] 3. C\n- [ ] 4. D\n- [ ] 5. E",
		"- [ ] **Step 2 (revised):** X",
	].map((reply) => [reply, "1. A, 2. X, 3. C, 4. D, 5. E"]),
])("after five steps, the reply %j leaves %s", (reply, expected) => {
	const { all, isSure } = revise(FIVE, withQuotedSteps(reply));
	expect([labels(all[0].text), isSure]).toEqual([expected, true]);
});

test.each([
	["Step 2 becomes:\n- [ ] X", "1. A, 2. X, 3. C, 4. D, 5. E"],
	["Steps 1 and 2 become:\n- [ ] 1. X\n- [ ] 2. Y", "1. X, 2. Y, 3. C, 4. D, 5. E"],
	["In 2 steps, with 1 deploy:\n- [ ] 1. X\n- [ ] 2. Y", "1. X, 2. Y"],
	["Please pick one:\n- [ ] X\n- [ ] Y", "1. A, 2. B, 3. C, 4. D, 5. E"],
	["Sure:\n- [ ] 1. X", "1. X, 2. B, 3. C, 4. D, 5. E"],
	["- [ ] 1. X\n- [ ] 2. Y\n\nThe rest is unchanged.", "1. X, 2. Y, 3. C, 4. D, 5. E"],
	["I would add:\n- [ ] X", "1. A, 2. B, 3. C, 4. D, 5. E, 6. X"],
	["Shorter:\n- [ ] 1. X\n- [ ] 2. Y", "1. X, 2. Y"],
	["Without step 5; the rest is the same:\n- [ ] 1. A\n- [ ] 2. B\n- [ ] 3. C\n- [ ] 4. D", "1. A, 2. B, 3. C, 4. D"],
	["- [ ] 1. A\n- [ ] 2. C\n- [ ] 3. X", "1. A, 2. C, 3. X"],
	["- [ ] X\n- [ ] Y", "1. X, 2. Y"],
	["Here is the full plan:\n- [ ] 1. X", "1. X"],
	["Updated steps:\n- [ ] 1. X\n- [ ] 2. Y", "1. X, 2. Y, 3. C, 4. D, 5. E"],
	["- [ ] 1. X\n- [ ] 2. Y\n\n(3-5 unchanged)", "1. X, 2. Y, 3. C, 4. D, 5. E"],
	["The last step becomes:\n- [ ] X", "1. A, 2. B, 3. C, 4. D, 5. X"],
	["The full plan is otherwise fine; only this differs:\n- [ ] 1. X", "1. X, 2. B, 3. C, 4. D, 5. E"],
	["The tests in step 4 would cover:\n- [ ] X\n- [ ] Y", "1. A, 2. B, 3. C, 4. D,   X,   Y, 5. E"],
	["Step 2 now uses port 8080:\n- [ ] X", "1. A, 2. X, 3. C, 4. D, 5. E"],
])("after five steps, the reply %j is asked about, and may leave %s", (reply, expected) => {
	const { all, isSure } = revise(FIVE, reply);
	expect(isSure).toBe(false);
	expect(all.map(({ text }) => labels(text))).toContain(expected);
});

test.each([
	["Add this after step 2:\n- [ ] 3. X", "1. A, 2. B, 3. X, 4. C, 5. D, 6. E"],
	["I'll add a step before the tests:\n\n- [ ] 4. X", "1. A, 2. B, 3. C, 4. X, 5. D, 6. E"],
	["New step between 2 and 3:\n\n- [ ] 3. X", "1. A, 2. B, 3. X, 4. C, 5. D, 6. E"],
])("the reply %j replaces a step, and the other reading is %s", (reply, expected) => {
	const [taken, other] = revise(FIVE, reply).all;
	expect([readChecklist(taken.text).length, labels(other.text)]).toEqual([5, expected]);
});

test("steps are replaced by their id, by their task, and among headings", () => {
	expect(revised("- [ ] T001 A\n- [ ] T002 B\n- [ ] T003 C", "- [ ] T002 X")).toBe(
		"- [ ] T001 A\n- [ ] T002 X\n- [ ] T003 C",
	);
	const tasks = "## Task 1: P\n- [ ] Step 1: A\n- [ ] Step 2: B\n## Task 2: Q\n- [ ] Step 1: A\n- [ ] Step 2: B";
	for (const reply of ["In Task 2:\n- [ ] Step 1: X", "- [ ] 2.1 X"])
		expect(labels(revised(tasks, reply))).toBe("1.1. A, 1.2. B, 2.1. X, 2.2. B");
	expect(labels(revised(tasks, "## Task 3: R\n- [ ] Step 1: X\n- [ ] Step 2: Y"))).toMatch(
		/2\.2\. B, 3\.1\. X, 3\.2\. Y$/,
	);
	const headings = "## [ ] 1. A\nWhy.\n## [ ] 2. B\nHow.\n## [ ] 3. C";
	expect(revised(headings, "- [ ] 2. X")).toBe(headings.replace("B", "X"));
});

test.each(["Line 7 of TODO.md has:\n```\n- [ ] 1. X\n```", "Use `- [ ] x`."])("%j quotes no step", (reply) =>
	expect(readChecklist(withQuotedSteps(reply))).toEqual([]),
);

test("a merge keeps the context, the ticks and the nested steps, and what the reply says", () => {
	const plan = "Why.\n1. [x] A\n2. [ ] B\n   1. [ ] C\n   2. [ ] D\n3. [ ] E";
	expect(revised(plan, "2. [ ] X")).toBe(plan.replace("B", "X"));
	expect(revised(plan, "It locks the table.\n2. [ ] X")).toBe(
		`${plan.replace("B", "X")}\n\n> It locks the table.\n> …`,
	);
	expect(labels(revised(plan, "- [ ] 2. X"))).toBe("1. A, 2. X,   2.1. C,   2.2. D, 3. E");
	expect(labels(revised(plan, "- [ ] 2.2 X"))).toBe("1. A, 2. B,   2.1. C,   2.2. X, 3. E");
	expect(labels(revised(plan.replace(/\d\. \[/g, "- ["), "3. [ ] X"))).toBe("1. A, 2. B,   C,   D, 3. X");
});

test("a few reworded steps are merged until the user says otherwise", () => {
	const plan = FIVE.replace("1. A", "1. Add the schema").replace("2. B", "2. Write the migration");
	const reply = "Good point. Updated:\n- [ ] 1. Add the schema with an index\n- [ ] 2. Write a reversible migration";
	expect(labels(revised(plan, reply))).toMatch(/index, 2\. Write a reversible migration, 3\. C, 4\. D, 5\. E$/);
});

test("finished steps stay ticked in a whole new version, unless it has ticks of its own", () => {
	const plan = "- [x] 1. A\n- [x] 2. B\n- [ ] 3. C";
	const reply = "- [ ] 1. X\n- [ ] 2. A\n- [ ] 3. B\n- [ ] 4. A";
	expect(revised(plan, reply)).toBe("- [ ] 1. X\n- [x] 2. A\n- [x] 3. B\n- [ ] 4. A");
	const redo = "- [x] 1. A\n- [ ] 2. B\n- [ ] 3. X";
	expect(revised(plan, redo)).toBe(redo);
});

test("a new version says what changed", () => {
	const steps = readChecklist("- [ ] 1. A\n- [ ] 2. X\n- [ ] 3. E\n- [ ] 4. C\n- [ ] 6. Y");
	const comparison = compare(readChecklist(FIVE), steps);
	expect(summary(comparison)).toBe("1 changed, 1 new, 2 moved, 1 removed");
	expect(diffLines(steps, comparison)).toEqual(["  1. A", "- 2. B", "+ 2. X", "↕ 3. E", "↕ 4. C", "+ 6. Y", "- 4. D"]);
});

test("dropping or moving a step takes along what is nested in it, and renumbers", () => {
	const plan = "Why.\n- [ ] **1.** A\n  more\n  - [ ] 1.1 B\n- [x] **2.** C\n- [ ] **3.** D\n\nRisks.";
	expect(dropStep(plan, 0)).toBe("Why.\n- [x] **1.** C\n- [ ] **2.** D\n\nRisks.");
	const text = "Why.\n- [x] **1.** C\n- [ ] **2.** A\n  more\n  - [ ] 2.1 B\n- [ ] **3.** D\n\nRisks.";
	expect([moveStep(plan, 0, 1), moveStep(plan, 2, -1)]).toEqual([
		{ text, index: 1 },
		{ text, index: 0 },
	]);
	expect([moveStep(plan, 0, -1).text, moveStep(plan, 1, 1).text]).toEqual([plan, plan]);
	expect(dropStep("- [ ] 1.1 A\n- [ ] 1.2 B\n- [ ] 2.1 C", 0)).toBe("- [ ] 1.2 B\n- [ ] 2.1 C");

	const ten = Array.from({ length: 10 }, (_step, n) => `${n + 1}. [ ] S${n + 1}${n === 8 ? "\n   - [ ] Inner" : ""}`);
	expect(labels(moveStep(ten.join("\n"), 8, 1).text)).toMatch(/9\. S10, 10\. S9, {3}Inner$/);
});

test("dropping or moving a step takes along the paragraphs that explain it", () => {
	const [a, b] = ["A\n\nDrop it:\n```\n# all\nDROP\n```", "B\n\nIndex it."];
	const plan = withBoxes(`### Step 1: ${a}\n\n### Step 2: ${b}\n\n## Risks\nFew.`);
	const planOf = (...steps) =>
		`${steps.map((step, at) => `### [ ] Step ${at + 1}: ${step}\n\n`).join("")}## Risks\nFew.`;
	expect([dropStep(plan, 0), dropStep(plan, 1), moveStep(plan, 0, 1).text]).toEqual([
		planOf(b),
		planOf(a),
		planOf(b, a),
	]);
	expect(dropStep("- [ ] A\n\nThen the client:\n- [ ] B", 0)).toContain("Then the client:");
});

test.each([
	"1. Add it\n2. Test it",
	"1) Add it\n   - a detail\n\n2) Test it",
	"1. Add it\n1. Test it",
	"Findings:\n1. x\n2. y\n3. z\n\n## Plan\n1. Add it\n2. Test it\n\nRisks:\n1. r",
	"### 1. Add it\nWords.\n### 2. Test it\n1. x\n2. y\n3. z",
	"**Step 1:** Add it\n\n**Step 2:** Test it",
	"Schritt 1: Add it\nSchritt 2: Test it",
	"1、Add it\n2、Test it",
	"I found:\n1. x\n2. y\n3. z\n\nI would:\n1. Add it\n2. Test it",
	"Plan:\n1. Add it\n2. Test it\n\nNext steps:\n1. Approve",
	"Steps to reproduce:\n1. x\n2. y\n3. z\n\nFix:\n1. Add it\n2. Test it",
	"Plan:\n1. Add it\n2. Test it\n\nRisks of this plan:\n1. x\n2. y",
	"Today:\n1. x\n2. y\n3. z\n\nWhat I would do:\n1. Add it\n2. Test it",
	"Today:\n1. x\n2. y\n3. z\n\nGiven the risks, a plan for these issues:\n1. Add it\n2. Test it",
	"**Code**\n1. Add it\n\n**Tests**\n2. Test it",
	"```\n1. x\n2. y\n3. z\n```\n1. Add it\n2. Test it",
])("%j offers a plain plan of two steps", (text) => {
	expect(readingsOf(text, "reply").all.map((reading) => labels(reading.text))).toContain("1. Add it, 2. Test it");
});

test("a plain plan in sections keeps them all", () => {
	expect(labels(withBoxes("## Back\n1. A\n2. B\n## Front\n1. C\n2. D"))).toBe("1.1. A, 1.2. B, 2.1. C, 2.2. D");
});

test.each(["Just talk.", "- a\n- b", "1. Which one?\n2. And why?"])("%j is no plain plan", (text) =>
	expect(withBoxes(text)).toBeUndefined(),
);

test("one list is the plan, unless it stands under a question", () => {
	const texts = ["Do this:\n1. A\n2. B", "Which store?\n1. A\n2. B", "Plan:\n1. A\n2. B\n\nRisks:\n1. C\n2. D"];
	expect(texts.map((text) => readingsOf(text, "reply").isSure)).toEqual([true, false, false]);
});

test.each([
	"Which store?\n- (a) Redis\n- (b) SQLite",
	"Some talk.\n\n**Which store?**\n\nA) `Redis`\nB) SQLite\n\nTell me.",
	"1. Which store?\n   - **(a)** Redis\n   - **(b)** SQLite",
	"Which store?\n- [ ] Redis\n- [ ] SQLite",
	"Which store?\n- [ ] Option A: Redis\n  It is fast.\n- [ ] Option B: SQLite",
	"Which store?\n\nOptions:\n- [ ] Redis\n- [ ] SQLite",
	"Which store?\n\nBoth would work.\n\n- (a) Redis\n- (b) SQLite\n\nI lean to (a).\nIt is simpler.\nTell me.",
	"I see two ways:\nA) Redis\nB) SQLite\n\nWhich store?",
])("%j is a question, and no plan", (reply) => {
	expect(openQuestions(reply)).toMatchObject([{ text: "Which store?", options: ["Redis", "SQLite"] }]);
	expect(readChecklist(planPart(reply))).toEqual([]);
});

test.each(["Which files change?", "Which store do you want? Pick one.", "Welche Datenbank?", "Please choose:"])(
	"numbered boxes under %j are a plan",
	(text) => {
		for (const reply of [`${text}\n- [ ] 1. Yes\n- [ ] 2. No`, `${text}\n1. [ ] (a) A\n2. [ ] (b) B`])
			expect([openQuestions(reply), planPart(reply)]).toEqual([[], reply]);
	},
);

test.each(["What needs to change?", "Can we cache it? Yes, easily.", "## What will change?"])(
	"unnumbered boxes under %j may be options or steps",
	(text) =>
		expect(openQuestions(`${text}\n- [ ] Add it\n- [ ] Test it`)).toMatchObject([
			{ text: expect.any(String), hasBoxes: true },
		]),
);

test.each(["What happens on a miss?", "Which store? I recommend (a):", "Pick one:"])(
	"%j asks, in the form that is taught",
	(text) => {
		expect(openQuestions(`${text}\n- (a) This\n- (b) That`)).toMatchObject([{ text, options: ["This", "That"] }]);
	},
);

test("boxes that each hold a question are no steps, and stay as text", () => {
	expect(planPart("- [ ] Keep the API?\n- [ ] Is downtime fine?")).toBe("- Keep the API?\n- Is downtime fine?");
});

test.each([
	"Why is it slow?\n(a) No index\n(b) No cache",
	"Is it safe? No, for two reasons:\n(a) The lock\n(b) The cache",
	"The function has these options:\na) verbose\nb) quiet",
	"It fails when the file is missing or empty:\n(a) ENOENT\n(b) null",
	"Which?\n(a) This\n(b) That\n\nOne.\nTwo.\nThree.\nFour.\nFive.",
	"Here is the work, which should take an hour:\n- [ ] Add it\n- [ ] Test it",
	"Select statements are slow:\n- [ ] Add it\n- [ ] Test it",
	"Check all callers first:\n- [ ] Add it\n- [ ] Test it",
	"Should I do the following?\n- [ ] 1. Add it\n- [ ] 2. Test it",
	"Does this work for you?\n- [ ] 1. Add it\n- [ ] 2. Test it",
	"Redis or SQLite? I went with Redis:\n- [ ] 1. Add it\n- [ ] 2. Test it",
	"- [ ] Add it\n- [ ] Test it\n\nWhich part would you like changed?",
	"- [ ] Add it\n- [ ] Test it\n\nHow would you like to proceed?",
	"## What will change?\n- [ ] 1. Add it\n- [ ] 2. Test it",
	"- [ ] Add it\n- [ ] Test it\n\nDoes this look right, or should I change it?",
	"Why is it slow?\n(a) No index\n(b) No cache\n\nFirst.\n\nSecond.\n\nThird.",
	"```\nWhich?\n- (a) This\n- (b) That\n```",
])("%j opens no question", (reply) => expect(openQuestions(reply)).toEqual([]));

test("a question that may be context stays, and its boxes are no steps", () => {
	const risks = "- [ ] 1. A\n\nWhat could go wrong?\n(a) Rows are lost\n(b) Locks\n\nSo back up first.";
	expect(planPart(risks)).toBe(risks);
	const remark = "- [ ] 1. A\n\nWhich store? (Either wipes the cache.)\n- (a) Redis\n- (b) SQLite";
	expect([openQuestions(remark).length, planPart(remark)]).toEqual([1, remark]);
	const before = "Which store?\n- [ ] Redis\n- [ ] SQLite\n\nFor Redis:\n- [ ] 1. A";
	expect([openQuestions(before), planPart(before)]).toEqual([[], before.replace(/\[ \] (?!1)/g, "")]);
});

test("only a question that the reply ends on leaves the plan", () => {
	const plan = "What is wrong?\n(a) No index\n(b) No cache\n\n- [ ] 1. Add it\n\nType `/plan run`. Sound good?";
	expect(planPart(plan)).toBe(plan);
	for (const options of ["- [ ] Redis\n- [ ] SQLite", "- (a) Redis\n- (b) SQLite"]) {
		expect(planPart(`${plan}\n\nWhich store?\n${options}`)).toBe(plan);
		expect(planPart(`${plan}\n\nThis deletes rows. Which store?\n${options}`)).toBe(`${plan}\n\nThis deletes rows.`);
	}
});

test.each([
	["A\n\n[x]: <> (hidden)\n[x]: /again 'hidden'\n\nB", /^A\s+B$/],
	["[x]:\n  /hidden\n  'hidden\n  too'\n\nA", /^A$/],
	["- A\n\n  > [x]: /hidden\n  > 'hidden'", /^- A\s+>$/],
	["A <!-- hidden --> B\n\n<!--\nhidden\n-->\n\n<div><!-- hidden --></div>\n\n<!-- hidden", /^A {2}B\s+<div><\/div>$/],
	["- A <!-- hidden\n  too --> B", /^- A {2}B$/],
	['[A](/hidden "hidden") [B][x] ![C](/hidden "hidden") [![D](/hidden)](/hidden)\n\n[x]: /hidden', /^A B C D$/],
	["| A |\n|---|\n| B | hidden |", /^\| A \|\n\|---\|\n\| B \|$/],
	["A\u200b\u2060\u00ad\u{e0068}\u{e0069}\ufe01\u3164\u202e B", /^A B$/],
	["$\\begin{array}{hidden}a\\end{array}$", /^\$\\begin\{array\}\{\}a\\end\{array\}\$$/],
	["```mermaid\ngraph TD\n%% hidden\nA --> B\naccTitle: hidden\n```", /^```mermaid\ngraph TD\s+A --> B\s+```$/],
])("of %j only what is drawn remains", (source, expected) => expect(visible(source, "dropped")).toMatch(expected));

test("what is drawn stays, and a link's target can be spelled out", () => {
	const drawn =
		"`<!-- a -->` <b>b</b> https://example.com 👩‍💻 ⚠️ cafe\u0301 می‌خواهم $\\alpha$ &amp;\n\n```md\n[x]: /y\n<!-- a -->\n```\n\n    [c](d)";
	expect(visible(drawn, "dropped")).toBe(drawn);
	expect(visible('`[A](b "c")` [A](b "c")', "spelled out")).toBe('`[A](b "c")` A (b)');
});

test("a step that the model calls tried is drawn as its own word", () => {
	const steps = readChecklist("- [ ] 1. Fix the loop (tried)");
	expect(widgetLines({ steps, done: new Set() })[1]).toBe("☐ 1. Fix the loop (the model says it tried this)");
});
