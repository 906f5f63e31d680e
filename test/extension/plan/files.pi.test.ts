import { chmodSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { plansIn } from "../../../extension/plan/files/contents.ts";
import { continues, datedPath, readPlanFile, recordOf, updateFile } from "../../../extension/plan/files/file.ts";
import { planFolder } from "../../../extension/plan/files/files.ts";
import { readChecklist, stepLabel } from "../../../extension/plan/parse/checklist.ts";
import { writeFiles } from "../../support/files.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

const TEXT = "# Café’s plan\n\n- [x] 1. Add it\n- [ ] 2. Test it\n";
const utf16 = (text) => Buffer.from(text, "utf16le");
const planOf = (text, ...done) => ({ text, steps: readChecklist(text), done: new Set(done) });
const planIn = (body) => plansIn({ head: "", body }).all[0].text;

function scratchFile(bytes) {
	const folder = mkdtempSync(join(tmpdir(), "pi-test-"));
	onTestFinished(() => rmSync(folder, { recursive: true }));
	writeFileSync(join(folder, "plan.md"), bytes);
	return join(folder, "plan.md");
}

test.each(
	Object.entries({
		CRLF: (text) => text.replaceAll("\n", "\r\n"),
		CR: (text) => text.replaceAll("\n", "\r"),
		"a BOM": (text) => `\ufeff${text}`,
		"UTF-16": (text) => utf16(`\ufeff${text.replaceAll("\n", "\r\n")}`),
		"big-endian UTF-16": (text) => utf16(`\ufeff${text}`).swap16(),
		"UTF-16 with no mark": utf16,
		"Windows-1252": (text) => Buffer.from(text.replace("’", "\x92"), "latin1"),
		"front matter": (text) => `\ufeff---\r\ntags:\r\n  - [ ] not a step\r\n---\r\n${text}`,
		"front matter in Spanish": (text) => `---\ntítulo: x\n---\n${text}`,
		"TOML front matter": (text) => `+++\ntitle = "x"\n+++\n${text}`,
		"* bullets and tabs": (text) => text.replaceAll("- ", "*\t"),
	}),
)("a file with %s is read, and a tick changes only its box", (_name, save) => {
	const path = scratchFile(save(TEXT));
	const { body, hash } = readPlanFile(path);
	const text = planIn(body);
	expect(text).toMatch(/^# Café’s plan\n/);
	expect(readChecklist(text).map((step) => [stepLabel(step), step.isTicked])).toEqual([
		["1. Add it", true],
		["2. Test it", false],
	]);
	updateFile(recordOf(path, hash, planOf(text, 0)), planOf(text, 0, 1));
	expect(readFileSync(path)).toEqual(Buffer.from(save(TEXT.replace("[ ]", "[x]"))));
});

test("a task without boxes is ticked beside steps that have them, and each is cleared to what it was", () => {
	const mine = "## Task 1: A\n- [ ] Step 1: a\n## Task 2: B\n- [ ] Step 1: b\n## Task 3: C\n";
	const path = scratchFile(mine);
	const text = planIn(mine);
	const known = updateFile(recordOf(path, readPlanFile(path).hash, planOf(text)), planOf(text, 0, 2));
	expect(readFileSync(path, "utf8")).toBe(mine.replace("[ ]", "[x]").replace("Task 3", "[x] Task 3"));
	updateFile(known, planOf(text, 2));
	expect(readFileSync(path, "utf8")).toBe(mine.replace("Task 3", "[x] Task 3"));
});

test("boxes are read as people type them", () => {
	expect(planIn("-[ ] A\n* [ x ] B\n• [] C\n[✓] D\n☐ E\n1. [~] F")).toBe(
		"- [ ] A\n* [x] B\n- [ ] C\n- [x] D\n- [ ] E\n1. [ ] F",
	);
});

test("a new version keeps the file's front matter, encoding and line endings", () => {
	const path = scratchFile(utf16("\ufeff---\r\nby: me\r\n---\r\n1. Add it\r\n"));
	const { body, hash } = readPlanFile(path);
	updateFile(recordOf(path, hash, planOf(planIn(body))), planOf("- [ ] A\n- [ ] B", 0));
	expect(readFileSync(path)).toEqual(utf16("\ufeff---\r\nby: me\r\n---\r\n- [x] A\r\n- [ ] B\r\n"));
});

test("a note or a new step leaves the file's other lines as they were, code included", () => {
	const mine = "A\u00a0b\n\n```\nall:\n\tcc a.c\n    cc a.c\n[x] y\n```\n\n    [x] = pair;\n\n*\t[ ] A\n";
	const path = scratchFile(mine);
	const { body, hash } = readPlanFile(path);
	const text = planIn(body);
	updateFile(recordOf(path, hash, planOf(text)), { ...planOf(`${text}\n* [ ] B`), note: "careful" });
	expect(readFileSync(path, "utf8")).toBe(`${mine}* [ ] B\n\n> Note: careful\n`);
});

test("a tick finds a step that the user has reworded, also below a step of their own", () => {
	const text = "- [ ] 1. Add the schema\n- [ ] 2. Write the migration";
	const path = scratchFile(text);
	const known = recordOf(path, readPlanFile(path).hash, planOf(text));
	const mine = "- [ ] 1. Add the schema\n- [ ] 2. Take a backup\n- [ ] 3. Write a reversible migration";
	writeFileSync(path, mine);
	updateFile(known, planOf(text, 1));
	expect(readFileSync(path, "utf8")).toBe(mine.replace("[ ] 3", "[x] 3"));
});

test("the user's edits and own ticks outlive a tick, and stop a new version", () => {
	const text = "- [x] A\n- [ ] B\n- [ ] C\n- [ ] D";
	const path = scratchFile(text);
	const known = recordOf(path, readPlanFile(path).hash, planOf(text, 0));
	writeFileSync(path, "Mine.\n- [ ] A\n- [ ] B, reworded\n- [x] D\n- [ ] C");
	const next = updateFile(known, planOf(text, 0, 1, 2));
	expect(updateFile(next, planOf("- [ ] A\n- [ ] E"))).toBeUndefined();
	expect(readFileSync(path, "utf8")).toBe("Mine.\n- [ ] A\n- [x] B, reworded\n- [x] D\n- [x] C");
});

test("a plan takes a file's place only if it is a version of that plan, and never a loaded file’s", () => {
	const text = "My reasons.\n- [ ] A\n- [ ] B";
	const path = scratchFile(text);
	const known = recordOf(path, readPlanFile(path).hash, planOf(text));
	const plans = [text.replace("B", "C"), "- [ ] A\n- [ ] C", "My reasons.\n- [ ] C"].map((other) => planOf(other));
	expect(plans.map((plan) => continues(known, plan))).toEqual([true, true, false]);
	expect(plans.map((plan) => continues({ ...known, loaded: true }, plan))).toEqual([false, false, false]);
});

test("the folder is relative to the repository, or under the home folder", () => {
	const top = realpathSync(dirname(scratchFile("")));
	writeFiles(top, { ".git/HEAD": "", "src/a": "" });
	expect(planFolder("docs/plans", join(top, "src"))).toBe(join(top, "docs/plans"));
	expect(planFolder("~/plans", top)).toBe(join(homedir(), "plans"));
});

test.each([
	["# Plan: Cache the `users` table\n- [ ] A", "cache-the-users-table"],
	["## Plan\n- [ ] 1. Fix ../../etc/passwd", "fix-etc-passwd"],
	["- [ ] 1、添加缓存", "添加缓存"],
	["- [ ] !!!", "plan"],
	[`- [ ] ${"several ".repeat(20)}`, "several-".repeat(6).slice(0, -1)],
])("%j is saved as %s", (text, name) => {
	expect(datedPath("/none", planOf(text), new Date(2026, 2, 4))).toBe(`/none/2026-03-04-${name}.md`);
});

test("a file is loaded as a draft, exported back, and kept current in a fresh session", async () => {
	const world = await createWorld({
		settings: { plan: { folder: "plans" } },
		files: {
			"plans/old.md": `${TEXT}\n<!-- a hidden order -->\n`,
			"my plan.md": TEXT,
			"binary.md": Buffer.from([1, 0, 0, 0, 2]),
		},
	});
	const pi = await world.rpc();
	for (const [name, cause] of [
		["none.md", "no such file"],
		["plans", "not a regular file"],
		["binary.md", "not a text file"],
		["a.txt", "no `- [ ]` steps"],
	])
		expect(await pi.says(`/plan load ${name}`)).toContain(cause);
	expect(pi.footer()).toBeUndefined();

	pi.answers.push("Edit", ({ prefill }) => `${prefill}\n- [ ] 3. Ship it`);
	expect(await pi.says("/plan load my plan.md")).toContain("Loaded my plan.md as the draft: 2 steps, 1 done.");
	await expect.poll(() => pi.notifications.at(-1)).toMatch(/still on/);
	expect([pi.footer(), pi.widget[0], pi.ui("select")[0].options[0]]).toEqual([
		"📋 plan",
		"📋 Plan 1/3 · not approved",
		"Review step by step",
	]);
	expect([world.model.requests, world.git("status", "--short")]).toEqual([[], ""]);
	await pi.command("/plan export ./my plan.md");
	expect(world.read("my plan.md")).toBe(`${TEXT}- [ ] 3. Ship it\n`);
	writeFileSync(join(world.project, "my plan.md"), "Mine now.");
	pi.answers.push("- [ ] Another");
	await pi.command("/plan edit");
	expect([await pi.says("/plan export my plan.md"), world.read("my plan.md")]).toEqual([
		expect.stringContaining("edits of yours"),
		"Mine now.",
	]);

	await expect.poll(() => pi.ui("select").length).toBe(3);

	pi.answers.push("1. old.md (1/2)", "Run in a fresh session");
	await pi.prompt("/plan load", "- [x] 2. Test it");
	expect(world.model.userTexts()).toEqual([expect.stringMatching(/- \[x\] 1\. Add it\n- \[ \] 2\. Test it$/)]);
	expect(world.read("plans/old.md")).toBe(`${TEXT.replace("[ ]", "[x]")}\n<!-- a hidden order -->\n`);

	chmodSync(join(world.project, "plans/old.md"), 0o444);
	expect(await pi.says("/plan untick 2")).toMatch(/not saved in plans\/old\.md: it is read-only/);
	expect([pi.widget[0], readdirSync(join(world.project, "plans"))]).toEqual(["📋 Plan 1/2", ["old.md"]]);
});

tuiTest.eachWidth("a picked file is shown whole, and Enter does not approve it, at %i columns", async (columns) => {
	const world = await createWorld({
		settings: { plan: { folder: "plans" } },
		files: { "plans/2026-01-02-add-it.md": `${TEXT}\n[x]: <> (an aside)\n`, "plans/2026-01-01-older.md": "1. A" },
	});
	const pi = await world.tui([], { columns, rows: 24 });
	await pi.submit("/plan load");
	await pi.sees("Load a plan → 1. 2026-01-02-add-it.md (1/2) 2. 2026-01-01-older.md (0/1)");
	pi.press("Enter");
	await pi.sees(/☑ 1\. Add it.*an aside.*→ Review step by step/);
	pi.press("Enter");
	await pi.sees(/╭─ Plan 1\/2 · not approved.*an aside/);
	pi.press("Escape");
	await pi.sees("→ Review step by step");
	await pi.submit("/plan run but skip step 2");
	await pi.sees("What do you mean by “run but skip step 2”? → Change the plan first");
	pi.press("Escape");
	await pi.sees(/Nothing was run.*Plan 1\/2 · not approved/);
	expect(world.model.requests).toEqual([]);
});
