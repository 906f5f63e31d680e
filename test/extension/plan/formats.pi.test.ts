import { expect, test } from "vitest";
import { plansIn } from "../../../extension/plan/files/contents.ts";
import { decode } from "../../../extension/plan/files/file-text.ts";
import { readChecklist, stepLabel } from "../../../extension/plan/parse/checklist.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

const lines = (...all) => `${all.join("\n")}\n`;
const FILES = {
	"kiro.md": lines("# Plan", "", "- [x] 1. Parser", "  - [x] 1.1 Write it", "  - [ ]* 1.2 Fuzz it", "- [-] 2. Docs"),
	"spec.md": lines("## Setup", "- [X] T010 Model", "- [ ] T012 [P] Route", "## Polish", "- [ ] T021 Page"),
	"tasks.md": lines(
		...["# Cache", "", "### Task 1: Parser", "", "**Step 1: Test**", "Run it.", "", "**Step 2: Commit**", ""],
		...["````", "**Step 3: A sample**", "````", "", "### Task 2: Store", "", "**Step 1: Test**", ""],
		...["```markdown", "```sh", "make", "```", "```", "", "**Step 2: Commit**", "", "### Task 3: Announce"],
	),
	"cursor.md": lines(
		...["---", "name: Cache", "todos:", "  - id: a", '    content: "Add it: status: new"', "    status: completed"],
		...["  - id: b", "    content: >", "      Test", "      it", "    status: in_progress", "  - content: Ship it"],
		...["---", "", "# Cache", "", "- [ ] A criterion"],
	),
	"sections.md": lines(
		...["# Cache", "", "## Work", "", "### Phase 1: Add it", "Words.", "", "### Phase 2: Test it", "Words.", ""],
		...["## Out of scope", "", "1. Redis", "2. Metrics", "3. Warming", "", "## Verification", "", "- [ ] It is fast"],
	),
};

const offered = (text) =>
	plansIn(decode(Buffer.from(text))).all.map((reading) =>
		readChecklist(reading.text)
			.map((step) => stepLabel(step).trim() + (step.isTicked ? " ✓" : ""))
			.join(", "),
	);

test.each([
	[FILES["kiro.md"], ["1. Parser ✓, 1.1. Write it ✓, 1.2. Fuzz it, 2. Docs"]],
	[FILES["spec.md"], ["T010 Model ✓, T012 [P] Route, T021 Page"]],
	[FILES["cursor.md"], ["1. Add it: status: new ✓, 2. Test it, 3. Ship it"]],
	[
		FILES["tasks.md"],
		["1.1. Test, 1.2. Commit, 2.1. Test, 2.2. Commit, 3. Announce", "1. Parser, 2. Store, 3. Announce"],
	],
	[FILES["sections.md"], ["1. Add it, 2. Test it", "1. It is fast", "1. Redis, 2. Metrics, 3. Warming"]],
	["<tasks>\n<task>\n  <name>Task 1: A</name>\n</task>\n<task>\n  <name>Task 2: B</name>\n</task>", ["1. A, 2. B"]],
	["<plan>\n- [ ] A\n- [ ] B\n</plan>", ["1. A, 2. B"]],
	["<!--\n1. A\n2. B\n3. C\n-->\n\n## Work\n1. D\n2. E", ["1. D, 2. E"]],
	["**Monday**\n1. A\n\n**Tuesday**\n2. B\n3. [x] C", ["1. A, 2. B, 3. C ✓"]],
	["## Phase 1: P\n- [ ] A\n## Phase 2: Q\n- [ ] B", ["1. A, 2. B", "1. P, 2. Q"]],
	["1. [x] A\n2. B\n3. C", ["1. A ✓, 2. B, 3. C"]],
	["## Work\n- [x] 1. A\n- [x] 2. B\n## Notes\n1. C\n2. D", ["1. A ✓, 2. B ✓"]],
	["## Work\n1. [x] A\n2. [x] B\n## Notes\n1. C\n2. D", ["1. A ✓, 2. B ✓"]],
	["## Summary\n- Why\n- How\n## Key changes\n- A\n- B", ["1. A, 2. B"]],
	[
		"## Phase 1\n### Task 1: A\n### Task 2: B\n## Phase 2\n### Task 1: C",
		["1.1. A, 1.2. B, 2.1. C", "1. Phase 1, 2. Phase 2"],
	],
])("the file %j offers %j", (text, expected) => expect(offered(text)).toEqual(expected));

test("front matter that has todos and cannot be read is named", () => {
	expect(() => offered("---\ntodos:\n  - content: a: b: c\n---\n")).toThrow("not valid YAML");
});

test("the files of other tools are exported byte for byte, and a tick changes only itself", async () => {
	const world = await createWorld({ files: FILES });
	const pi = await world.rpc();
	for (const [name, step, before, after] of [
		["kiro.md", "1.2", "[ ]* 1.2", "[x]* 1.2"],
		["spec.md", "T012", "[ ] T012", "[X] T012"],
		["tasks.md", "Task 2 step 1", "Store\n\n**Step 1", "Store\n\n[x] **Step 1"],
		["cursor.md", "2", "in_progress", "completed"],
		["sections.md", "2", "### Phase 2", "### [x] Phase 2"],
	]) {
		await pi.command(`/plan load ${name}`);
		await pi.command("/plan export");
		await pi.command(`/plan export copy-${name}`);
		expect([world.read(name), world.read(`copy-${name}`)]).toEqual([FILES[name], FILES[name]]);
		await pi.command(`/plan tick ${step}`);
		expect(await pi.says("/plan export")).toContain("is saved");
		expect(world.read(name)).toBe(FILES[name].replace(before, after));
		const [progress] = pi.widget;
		await pi.command(`/plan load ${name}`);
		expect(pi.widget[0]).toBe(progress);
	}
	await pi.command("/plan untick 2");
	await pi.command("/plan export");
	expect(world.read("sections.md")).toBe(FILES["sections.md"]);

	await pi.command("/plan load cursor.md");
	await pi.command("/plan tick 3");
	await pi.command("/plan export");
	expect(world.read("cursor.md")).toContain("  - status: completed\n    content: Ship it\n");
});

test("the model's ticks reach the right task in a loaded file, which gets neither the note nor a new step", async () => {
	const world = await createWorld({ settings: { plan: { folder: "." } }, files: FILES });
	const pi = await world.rpc();
	await pi.command("/plan load tasks.md");
	await pi.prompt("/plan run --note quietly", "Task 2:\n- [x] Step 2: committed");
	expect(world.model.userTexts().join()).toContain("as in `- [x] 1.1. …`");
	expect(pi.notifications.at(-1)).toBe(
		"Plan 1/5. Still open:\nTask 1: Parser\n☐ 1.1. Test\n☐ 1.2. Commit\nTask 2: Store\n☐ 2.1. Test\n☐ 3. Announce",
	);
	const ticked = FILES["tasks.md"].replace(/\*\*Step 2: Commit\*\*(?=\n\n### Task 3)/, "[x] $&");
	expect(world.read("tasks.md")).toBe(ticked);

	await pi.command("/plan load sections.md");
	pi.answers = [({ prefill }) => prefill.replace("Words.", "Other words.")];
	await pi.command("/plan edit");
	expect(await pi.says("/plan export")).toContain("more than its ticks would change");
	await pi.command("/plan export sections.md");
	expect(world.read("sections.md")).toBe(FILES["sections.md"].replace("Words.", "Other words."));
});

test("with several lists the command says which it took, and asks without waiting", async () => {
	const world = await createWorld({ files: FILES });
	const pi = await world.rpc();
	const answer = Promise.withResolvers();
	pi.answers.push(() => answer.promise);
	expect(await pi.says("/plan load sections.md")).toContain("2 steps, 0 done. Taken from “Work: Phase 1 to 2”.");
	answer.resolve(/Out of scope/);
	await expect.poll(() => pi.widget[0]).toBe("📋 Plan 0/3 · not approved");
	await pi.command("/plan tick 3");
	await pi.command("/plan export");
	expect(world.read("sections.md")).toBe(FILES["sections.md"].replace("3. W", "3. [x] W"));

	await pi.command("/plan clear");
	await pi.prompt("/plan again", "I found:\n1. A\n2. B\n3. C\n\nI would:\n1. D\n2. E");
	await pi.command("/plan run");
	await expect.poll(() => pi.notifications.at(-1)).toBe("No list was taken as the plan.");
	pi.answers = [/I would/];
	await pi.prompt("/plan run --fresh");
	expect(world.model.userTexts()[0]).toMatch(/^I approve.*\n3\. C\n.*1\. \[ \] D/s);
});

test("numbered boxes under a question are a plan, and unnumbered ones are asked about", async () => {
	const world = await createWorld();
	const pi = await world.rpc();
	const warning = "This deletes all audit rows, so let me know if you have no backup.";
	pi.answers.push("Keep planning", "in batches", "Keep the replaced step too", "Run in a fresh session");
	const first = `Which files change?\n- [ ] 1. Schema\n- [ ] 2. Load\n- [ ] 3. Check\n\n${warning}`;
	await pi.prompt("/plan go", first, "Step 2 should insert in batches:\n- [ ] 2. Batch");
	await pi.settles(3);
	expect(pi.ui("select")[1].title).toContain("- 2. Load\n+ 2. Batch");
	const [approval] = world.model.userTexts();
	expect(approval).toMatch(/remarks about plan mode.*no longer apply.*Which files change.*2\. Batch\n.*3\. Load/s);
	expect(approval).toContain(warning);

	await pi.command("/plan clear");
	pi.answers = ["These are steps of the plan"];
	await pi.prompt("/plan again", "What needs to change?\n- [ ] Add it\n- [ ] Test it");
	await expect.poll(() => pi.widget?.[0]).toBe("📋 Plan 0/2 · not approved");

	await expect.poll(() => pi.notifications.at(-1)).toMatch(/still on/);
	await pi.prompt("how do you write steps?", "Like `- [ ] 1. First step`.");
	await expect.poll(() => pi.ui("select").at(-1).options[0]).toMatch(/^1\. The plan as it was/);
	expect(pi.widget[1]).toBe("☐ 1. Add it");
});

tuiTest.eachWidth("the question which is the plan, and the task of a step, fit %i columns", async (columns) => {
	const world = await createWorld({ files: FILES });
	const pi = await world.tui([], { columns, rows: 24 });
	await pi.submit("/plan load sections.md");
	await pi.sees(/Taken from.*Which is the plan\? → 1\. Work: Phase 1 to 2 \(2 steps\).*2\. Verification/);
	pi.press("Enter");
	await pi.sees(/### ☐ Phase 1: Add it.*→ Review step by step/);
	await pi.submit("/plan load tasks.md");
	await pi.sees("→ 1. The steps under Task 1 to 3");
	pi.press("Escape");
	await pi.sees(/Plan 0\/5.*Task 1: Parser ☐ 1\.1\. Test ☐ 1\.2\. Commit Task 2: Store ☐ 2\.1\. Test/);
});
