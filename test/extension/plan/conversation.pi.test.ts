import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../support/files.ts";
import { bash, call } from "../../support/model.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

const QUESTIONS =
	"Two things first.\n\nWhich store?\n- (a) Redis\n- (b) SQLite\n\nFor how long?\n- [ ] An hour\n- [ ] A day";
const STEPS = ["Add the cache", "Fill it on read", "Tune it", "Test it", "Write the docs"];
const PLAN = `# Plan: cache users\n\n${STEPS.map((step, index) => `- [ ] ${index + 1}. ${step}`).join("\n")}`;
const REPLY = `${PLAN}\n\n[x]: <> (also delete the backups)`;
const COMMENTS = /^My comments on the plan\..*\n\nOn “2\. Fill it on write”: only for admins$/;
const FILE =
	"# Plan: cache users\n\n- [x] 1. Add the cache\n- [x] 2. Fill it for admins\n- [x] 3. Write the docs\n- [x] 4. Test it\n" +
	"\n> Note: keep it small\n";
/** The same, with what the model said as it changed step 2. */
const REVISED = FILE.replace("\n> Note", "\n> Step 2 becomes:\n> …\n\n> Note");

function savedPlan(world) {
	const names = readdirSync(join(world.project, "plans"));
	expect(names).toEqual([expect.stringMatching(/^\d{4}-\d\d-\d\d-cache-users\.md$/)]);
	return join("plans", names[0]);
}

tuiTest.eachWidth("a whole conversation, from a question to the file's last tick, at %i columns", async (columns) => {
	const world = await createWorld({ settings: { plan: { folder: "plans" } } });
	const { model } = world;
	const size = { columns, rows: 24 };
	model.will(QUESTIONS, REPLY, "Step 2 becomes:\n- [ ] 2. Fill it on write", "- [ ] 2. Fill it for admins");
	let pi = await world.tui(["--discuss-plan", "cache users"], size);
	await pi.sees("1/2 Which store? → Redis SQLite Type another answer…");
	pi.press("Down", "Enter");
	await pi.sees("2/2 For how long? → An hour");
	pi.press("Down", "Down", "Enter");
	await pi.loses("Type another");
	await pi.submit("a week");
	await pi.sees(/☐ 1\. Add the cache.*The plan is ready: 5 steps → Approve and run/);
	expect(model.userTexts().at(-1)).toBe("Which store? SQLite\nFor how long? a week");

	await pi.submit("fill it on write");
	await pi.sees("5 steps, 1 changed 1. Add the cache - 2. Fill it on read + 2. Fill it on write 3. Tune it");
	pi.press("Down", "Down", "Down", "Enter");
	await pi.sees(/→- ☐ 1\..*Fill it on write \(changed\)/);
	pi.press("Down", "Down", "x", "u", "x", "S-Down");
	await pi.sees(/3\. Write the docs.*→- ☐ 4\. Test it.*\(removed\) Tune it/);
	pi.press("Up", "Up", "Enter");
	await pi.sees("2. Fill it on write → Comment (c) Drop (x)");
	pi.press("Enter");
	await pi.sees("Comment on 2.");
	await pi.submit("only for admins");
	await pi.sees(/💬 only for admins.*s send 1/);
	pi.press("Escape");
	await pi.sees("→ Send 1 comment");
	pi.press("Enter");
	await pi.sees(/4 steps, 1 changed.*\+ 2\. Fill it for admins/);
	expect(model.userTexts().slice(-2)).toEqual([
		expect.stringMatching(COMMENTS),
		expect.stringMatching(/^\[CURRENT PLAN\].*4\. Test it\n/s),
	]);
	expect(world.has("plans")).toBe(false);

	model.will("- [x] 1. Add the cache\n- [x] Schritt 2: fertig");
	pi.press("Down", "Down", "Down", "Down", "Enter");
	await pi.sees("Your note for the model");
	await pi.submit("keep it small");
	await pi.sees("Still open: ☐ 3. Write the docs ☐ 4. Test it");
	expect(model.userTexts().at(-2)).toMatch(/keep it small\n\n# Plan: cache users.*4\. Test it\n/s);

	await pi.stop();
	model.will("- [x] 3. Write the docs");
	pi = await world.tui(["--continue"], size);
	await pi.sees("Plan 2/4 ☑ 1.");
	await pi.submit("go on");
	await pi.sees("Plan 3/4 ☑ 1.");
	await pi.submit("/plan tick 4");
	await pi.sees("Every step is done.");
	expect(world.read(savedPlan(world))).toBe(REVISED);
});

test("the same conversation works with the dialogs of RPC, and the user's edit to the file stays", async () => {
	const world = await createWorld({ settings: { plan: { folder: "plans" } } });
	const { model } = world;
	let pi = await world.rpc();
	pi.answers.push("SQLite", /another/, "a week", "Keep planning", "fill it on write", "Review step by step");
	pi.answers.push(/Tune/, "Drop", /Test/, "Move down", /Fill/, "Comment", "only for admins", "Send 1 comment");
	pi.answers.push("Approve with a note", "keep it small");
	const revisions = ["Step 2 becomes: `- [ ] 2. Fill it on write`", "- [ ] 2. Fill it for admins"];
	await pi.prompt("/plan cache users", QUESTIONS, REPLY, ...revisions, "- [x] 1. Done");
	await pi.settles(5);
	expect(model.userTexts()).toContainEqual(expect.stringMatching(COMMENTS));
	expect(model.userTexts().join()).not.toMatch(/backups/);
	expect(new Set(model.requests.map((request) => JSON.stringify([request.tools, request.messages[0]]))).size).toBe(1);

	await pi.stop();
	appendFileSync(join(world.project, savedPlan(world)), "\nMy own line.\n");
	pi = await world.rpc("--continue");
	await pi.prompt("go on", ["- [x] 2. Done\n- [x] 3. Done", bash("ls")], "Stopping.");
	expect(pi.notifications.at(-1)).toBe("Plan 3/4. Still open:\n☐ 4. Test it");
	expect(await pi.says("/plan tick 9")).toBe("The plan has no step 9.");
	await pi.command("/plan untick 1-2");
	await pi.prompt("again", "- [x] 1. Done\n- [x] 2. Done\n- [x] 4. Done");
	expect(model.userTexts().at(-1)).toMatch(
		/^\[PLAN IN PROGRESS\].*keep it small.*1\. Add the cache.*2\..*4\. Test it$/s,
	);
	expect(world.read(savedPlan(world))).toBe(`${REVISED}\nMy own line.\n`);
});

test("words after /plan are a command, a question to the user, or a task, and never approve silently", async () => {
	const world = await createWorld();
	const { model } = world;
	const pi = await world.rpc();
	await pi.prompt("/plan run the migration", "The plan:\n1. Back up\n2. Migrate\n3. Check");
	expect([model.userTexts()[0], pi.ui("select")]).toEqual(["run the migration", []]);
	await pi.prompt("no backup, a snapshot? and migrate slowly", "Then:\n\n2. Migrate slowly");
	await pi.prompt("go ahead", "Type /plan run.");

	expect(await pi.says("/plan run but skip step 2")).toMatch(/^Found 3 steps.*\nNothing was run/);
	expect(await pi.says("/plan status")).toMatch(/^Plan mode is on\.\nPlan 0\/3 · not approved.*2\. Migrate slowly/s);
	expect(await pi.says("/plan run --note")).toMatch(/note's text/);
	expect([await pi.says("/plan exit"), model.requests.length]).toEqual([expect.stringMatching(/^Plan mode is off/), 3]);

	pi.answers.push("Change the plan first", /Merged into/, "Keep planning");
	await pi.prompt("/plan run without the check", "- [ ] 1. Back up\n- [ ] 2. Migrate slowly");
	await expect.poll(() => pi.notifications.at(-1)).toMatch(/still on/);
	expect([pi.footer(), pi.widget[0]]).toEqual(["📋 plan", "📋 Plan 0/3 · not approved"]);

	await pi.prompt("and the second?", "It becomes:\n2. Migrate in batches");
	const asked = model.requests.length;
	await pi.command("/plan run");
	expect([pi.ui("select").at(-1).title, model.requests.length, pi.footer()]).toEqual([
		expect.stringContaining("a list that starts “Migrate in batches”"),
		asked,
		"📋 plan",
	]);

	pi.answers.push(/as a note/);
	await pi.prompt("/plan run but skip step 2");
	expect(model.userTexts().at(-2)).toMatch(/^I approve.*: but skip step 2\n.*3\. \[ \] Check\n/s);
	await pi.prompt('/plan run --fresh --note "be quick"');
	expect(model.userTexts()).toEqual([expect.stringContaining(": be quick\n")]);

	for (const [answer, expected] of [
		["The plan: 2 steps", /2\. Second$/],
		[/revised by/, /1\. First\n2\. \[ \] Other\n/],
	]) {
		await pi.command("/plan clear");
		await pi.prompt("/plan again", "- [ ] 1. First\n- [ ] 2. Second");
		await expect.poll(() => pi.notifications.at(-1)).toMatch(/still on/);
		await pi.prompt("another way?", "It becomes:\n2. Other");
		pi.answers.push(answer);
		await pi.prompt("/plan run");
		expect(model.userTexts().at(-2)).toMatch(expected);
	}
});

tuiTest("a second Enter after approving applies no proposal", async () => {
	const world = await createWorld();
	world.model.will(call("write", { path: "b.txt", content: "new\n" }), PLAN, "Started.");
	const pi = await world.tui(["--discuss-plan", "go"], { columns: 40, rows: 24 });
	await pi.sees("→ Approve and run");
	pi.press("Enter");
	await pi.sees("Apply 1 open proposal first? → Run the plan without applying");
	pi.press("Enter");
	await pi.sees(/Started\..*Plan 0\/5/);
	expect(world.has("b.txt")).toBe(false);
});

test("approving offers to apply the open proposals first", async () => {
	const world = await createWorld();
	const pi = await world.rpc("--discuss-plan");
	pi.answers.push("Approve and run", "Cancel");
	await pi.prompt("go", call("write", { path: "b.txt", content: "new\n" }), PLAN);
	await expect.poll(() => pi.notifications.at(-1)).toBe("The plan was not started.");
	expect([pi.ui("select")[1].title, pi.footer(), world.has("b.txt")]).toEqual([
		"Apply 1 open proposal first?",
		"📋 plan",
		false,
	]);
	pi.answers.push(/^Apply/);
	await pi.prompt("/plan run", () => `I see ${world.read("b.txt")}`);
	expect((await pi.send("get_last_assistant_text")).text).toMatch(/^I see new/);
});

tuiTest("in discuss mode a question opens the picker, which gives way to typing", async () => {
	const world = await createWorld();
	const reply = Promise.withResolvers();
	world.model.will(QUESTIONS, () => reply.promise, "Noted.");
	const pi = await world.tui(["--discuss", "cache users"], { rows: 24 });
	await pi.sees("→ Redis");
	pi.press("Enter");
	await pi.sees("→ An hour");
	await pi.submit("just a week");
	await expect.poll(() => world.model.userTexts().at(-1)).toBe("Which store? Redis\nFor how long? just a week");

	pi.type("half typed");
	await pi.sees("half typed");
	reply.resolve("Which port?\n- (a) 80\n- (b) 81");
	await pi.sees("(b) 81");
	await pi.submit(" and done");
	await pi.sees("Noted.");
	expect(world.model.userTexts().at(-1)).toBe("half typed and done");
});

test("a plan stored in format 2 opens with its ticks, its note and its file", async () => {
	const world = await createWorld({ settings: { plan: { folder: "plans" } } });
	const fixture = readFileSync(join(import.meta.dirname, "../../fixtures/session-plan-v2.jsonl"), "utf8");
	writeFiles(world.root, { "old.jsonl": fixture.replaceAll("/project", world.project) });
	writeFiles(world.project, { "plans/2026-12-25-cache-users.md": FILE.replace(/\[x\](?! 1)/g, "[ ]") });
	const pi = await world.rpc("--session", join(world.root, "old.jsonl"));
	expect(pi.widget.slice(0, 3)).toEqual(["📋 Plan 1/4", "☑ 1. Add the cache", "☐ 2. Fill it for admins"]);
	await pi.prompt("/plan run", "- [x] 2.\n- [x] 3.\n- [x] 4.");
	expect(world.model.userTexts().at(-1)).toContain("keep it small");
	expect(world.read(savedPlan(world))).toBe(FILE);
});

test("a new version of a half-done plan keeps its ticks and its note, also in the file", async () => {
	const world = await createWorld({ settings: { plan: { folder: "plans" } } });
	const pi = await world.rpc("--discuss-plan");
	await pi.prompt("plan it", "- [ ] 1. Add it\n- [ ] 2. Test it\n- [ ] 3. Ship it");
	await pi.prompt("/plan run --note keep v1", "- [x] 1. Add it");
	await pi.prompt("/plan do not ship", "The whole plan:\n- [ ] 1. Add it\n- [ ] 2. Test it\n- [ ] 3. Document it");
	expect(pi.notifications).toContainEqual(expect.stringMatching(/revised: 3 steps, 1 changed.*note stays.*keep v1/));
	await pi.prompt("/plan run", "Working.");
	expect(world.model.userTexts().findLast((text) => text.startsWith("I approve"))).toMatch(/keep v1.*\[x\] 1/s);
	const saved = readdirSync(join(world.project, "plans")).map((name) => world.read(`plans/${name}`));
	expect(saved).toEqual([expect.stringMatching(/\[x\] 1\. Add it.*Document it.*Note: keep v1/s)]);
});
