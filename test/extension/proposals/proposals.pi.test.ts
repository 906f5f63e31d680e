import { appendFileSync, chmodSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { numbered, treeOf } from "../../support/changes.ts";
import { counted } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { edit, write } from "../../support/model.ts";
import { runAs, USERS } from "../../support/ordinary-user.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

const editA = (oldText, newText, path = "a.txt") => edit(path, oldText, newText);
const UNDO = "Undo it with /discuss proposals undo.";

test("in both modes refused edits are kept, survive a resume, and are applied or discarded by the user", async () => {
	const world = await createWorld({ files: { "a.txt": "\ufeffone\r\ntwo\r\nthree\r\n" } });
	const before = world.hash();
	const first = await world.rpc("--discuss");
	const results = await first.tries(editA("one", "1"), editA("one", "1"), editA("three", "3"));
	await first.command("/plan");
	results.push(...(await first.tries(editA("three", "3"), write("new/b.txt", "b\n"), write("c.txt", "c"))));
	expect(results).toEqual(results.map(() => expect.stringContaining("kept as a proposal, which")));
	expect([counted(first), world.hash()]).toEqual(["📝 4 proposals", before]);
	await first.stop();

	const pi = await world.rpc("--continue");
	const mode = pi.footer();
	pi.answers.push(/c\.txt/, "Discard", /^1\./, "Apply", /^1\./, "Apply", "Apply");
	await pi.command("/discuss proposals");
	expect(pi.ui("select")[3].title).toMatch(/^Proposal: edit a\.txt \(\+1 -1\)\nNot checked\n-1 .*one\n\+1 .*1\n/);
	expect([world.read("a.txt"), world.read("new/b.txt"), world.has("c.txt")]).toEqual([
		"\ufeff1\r\ntwo\r\n3\r\n",
		"b\n",
		false,
	]);
	expect([counted(pi), pi.footer()]).toEqual([undefined, mode]);

	expect((await pi.tries("rm a.txt"))[0]).toMatch(/mode: `rm`/);
	expect(world.model.userTexts().filter((text) => text.startsWith("[PROPOSAL APPLIED]"))).toHaveLength(3);
	expect(await pi.says("/discuss proposals")).toMatch(/^There are no proposals/);
});

test("a file that has changed since, or changes behind the dialog, is left, and neighbouring edits apply one by one", async () => {
	const world = await createWorld();
	const pi = await world.rpc("--discuss");
	for (const [proposal, file] of [
		[editA("one", "1"), "a.txt"],
		[write("a.txt", "x"), "a.txt"],
		[write("b.txt", "x"), "b.txt"],
	]) {
		writeFiles(world.project, { "a.txt": "one\ntwo\nthree\n" });
		await pi.tries(proposal);
		writeFiles(world.project, { [file]: "one\nmine\n" });
		expect(await pi.says("/discuss proposals")).toContain(`Not listed: ${file} (overtaken)`);
		pi.answers.push("Apply");
		expect(await pi.says(`/discuss proposals ${file}`)).toMatch(/has changed since/);
		expect([world.read(file), counted(pi)]).toEqual(["one\nmine\n", undefined]);
		expect(await pi.says("/discuss proposals discard")).toBe("Discarded 1 proposal.");
	}
	expect(world.model.userTexts()).toContain(
		"[PROPOSAL DISCARDED]\nThe user discarded your proposed edit to a.txt. The mode is still on.",
	);

	await pi.tries(editA("one", "1"), editA("two", "2"), editA("three", "3"));
	const editThenApply = () => {
		appendFileSync(join(world.project, "a.txt"), "mine\n");
		return "Apply";
	};
	pi.answers.push(/^2\./, "Apply", /^2\./, "Apply", editThenApply);
	expect(await pi.says("/discuss proposals")).toMatch(
		/Nothing was changed\. a\.txt: it has changed since it was shown/,
	);
	expect(world.read("a.txt")).toBe("one\n2\n3\nmine\n");
	await pi.command("/discuss proposals apply");
	expect([world.read("a.txt"), counted(pi)]).toEqual(["1\n2\n3\nmine\n", undefined]);
});

test("an ordinary user's change that cannot apply is not kept or not made, a large one is cut, and a link out is shown", async () => {
	const world = await createWorld({ files: { "big.txt": `same\n${numbered(3000, "old")}`, "locked/f": "old" } });
	symlinkSync(world.home, join(world.project, "docs"));
	runAs(USERS.at(-1), world);
	const pi = await world.rpc("--discuss");
	const results = await pi.tries(
		editA("absent", "x"),
		editA("a", "b", "missing.txt"),
		write(".git", "x"),
		write("/dev/zero", "x"),
	);
	expect(results).toEqual(
		[/Could not find/, /does not exist/, /not a regular file/, /not a regular file/].map((why) =>
			expect.stringMatching(why),
		),
	);
	expect(counted(pi)).toBeUndefined();

	await pi.tries(write("big.txt", `same\n${numbered(10, "new")}`));
	pi.answers.push("Discard");
	await pi.command("/discuss proposals");
	expect(pi.ui("select")[0].title).toMatch(
		/^Proposal: edit big\.txt \(\+10 -3000\)\nNot checked\n +1 same\n.*\+ +11 new 9\n… 2960 more changed lines not shown$/s,
	);

	await pi.tries(write("docs/.bashrc", "x"));
	await pi.command("/discuss proposals");
	expect(pi.ui("select")[1].title).toContain(`create ${world.home}/.bashrc`);
	expect(world.has("docs/.bashrc")).toBe(false);

	await pi.command("/discuss proposals discard");
	await pi.tries(editA("one", "1"), write("new/b.txt", "b"), write("locked/f", "new"));
	chmodSync(join(world.project, "locked"), 0o555);
	const before = treeOf(world.project);
	const refusal = await pi.says("/discuss proposals apply");
	const after = treeOf(world.project);
	chmodSync(join(world.project, "locked"), 0o755);
	expect([refusal, after]).toEqual([
		expect.stringMatching(/^Nothing was changed\. locked\/f: permission denied/),
		before,
	]);
	expect(await pi.says("/discuss proposals apply")).toBe(
		`Applied 3 proposals to a.txt, new/b.txt, locked/f. Not checked. ${UNDO}`,
	);
});

/** A world with the arguments that open a stored session: a refused edit to b.txt, and the experiment "fix". */
async function storedSession() {
	const world = await createWorld({ files: { "b.txt": "b\n", "old/gone.txt": "gone\n" } });
	const fixture = readFileSync(join(import.meta.dirname, "../../fixtures/proposals-v2.jsonl"), "utf8");
	writeFiles(world.root, { "stored.jsonl": fixture.replaceAll("/project", world.project) });
	return [world, ["--session", join(world.root, "stored.jsonl")]];
}

test("an experiment stored in format 2 is listed, shown, applied in part and then whole", async () => {
	const [world, args] = await storedSession();
	writeFiles(world.project, { "a.txt": "one\ntwo\nmine\n" });
	const pi = await world.rpc(...args);
	pi.answers.push(/experiment fix: 5 files \(\+2 -2\)/, "Show one file", /a\.txt/, "Back");
	pi.answers.push("Choose files to apply", /a\.txt/, /up/, /gone/, /up/, "Apply 2 files");
	expect(await pi.says("/discuss proposals")).toBe(
		`Applied the proposal to a.txt, old/gone.txt. Not checked. Merged with your changes: a.txt. ${UNDO}`,
	);
	expect(pi.ui("select")[1].title).toMatch(/\nNot checked\n! create bin\/run/);
	expect(pi.ui("select")[3].title).toMatch(/^edit a\.txt .*\n-1 one\n\+1 1\n 2 two\n 3 mine$/);
	expect(treeOf(world.project)).toEqual({ "a.txt": "644 1\ntwo\nmine\n", "b.txt": "644 b\n" });
	await pi.prompt("go on");
	expect(world.model.userTexts().join()).toContain("The user applied part of experiment fix (a.txt, old/gone.txt).");
	await pi.stop();

	const { stderr } = await world.run([...args, "-p", "/discuss proposals apply"]);
	expect(stderr).toBe(`Applied 2 proposals to b.txt, bin/run, logo.png, up. Not checked. ${UNDO}\n`);
	expect(treeOf(world.project)).toMatchObject({
		"b.txt": "644 B\n",
		"bin/run": "755 #!/bin/sh\n",
		"logo.png": "644 \x89\0\xff",
		up: "-> ..",
	});
});

test("a Pi that is killed while it applies leaves work that the next one undoes, even with the mode off", async () => {
	const [world, args] = await storedSession();
	const before = treeOf(world.project);
	const killer = `
		import fs from "node:fs";
		import { syncBuiltinESMExports } from "node:module";
		const { renameSync } = fs;
		fs.renameSync = (from, to) => (to.endsWith("logo.png") ? process.kill(process.pid, "SIGKILL") : renameSync(from, to));
		syncBuiltinESMExports();`;
	writeFiles(world.root, { "killer.mjs": killer });
	const { launch } = world;
	world.launch = ([node, ...rest]) => [node, "--import", join(world.root, "killer.mjs"), ...rest];
	await world.run([...args, "-p", "/discuss proposals apply"]);
	expect([world.read("b.txt"), world.has("logo.png")]).toEqual(["B\n", false]);

	world.launch = launch;
	const pi = await world.rpc();
	expect(pi.notifications).toEqual([expect.stringMatching(/was interrupted, and has been undone\.$/)]);
	expect([treeOf(world.project), pi.footer()]).toEqual([before, undefined]);
});

tuiTest.eachWidth("an experiment's files are reviewed and chosen, at %i columns", async (columns) => {
	const [world, args] = await storedSession();
	const pi = await world.tui(args, { columns });
	await pi.sees("2 proposals");
	await pi.submit("/discuss proposals");
	await pi.sees("2. experiment fix: 5 files (+2 -2)");
	pi.press("Down", "Enter");
	await pi.sees(/Not checked.*! delete old\/gone\.txt.*leaves the project.*→ Keep for later.*Check with npm test/);
	pi.press("Down", "Down", "Down", "Enter");
	await pi.sees("→ Back 1. edit a.txt");
	pi.press("Down", "Enter");
	await pi.sees(/-1 one \+1 1 2 two 3 three ─+ → Back/);
	pi.press("Enter");
	await pi.sees("→ Keep for later");
	pi.press("Right", "Right", "Right", "Right", "Enter");
	await pi.sees("Apply 0 files");
	pi.press("Space");
	await pi.sees(/\[x\] 1\. edit a\.txt.*\[ \] 2\..*Apply 1 file/);
	pi.press("Up", "Up");
	await pi.sees("5. ! create up · link to .. · leaves the project");
	pi.press("Down", "Enter");
	await pi.sees(/Applied the proposal to a\.txt.*experiment fix: 4 files/);
	expect([world.read("a.txt"), world.has("bin")]).toEqual(["1\ntwo\nthree\n", false]);
});

tuiTest.eachWidth("a proposal is reviewed as a diff and applied, at %i columns", async (columns) => {
	const world = await createWorld();
	world.model.will([editA("two", "2\u001b[2J"), write("long.txt", "line\n".repeat(100))], "Proposed.");
	const pi = await world.tui(["--discuss", "change it"], { columns });
	await pi.sees(/Proposed\..*💬 discuss 📝 2 proposals/);
	await pi.submit("/discuss proposals");
	await pi.sees("2. create long.txt (+100 -0)");
	pi.press("Enter");
	await pi.sees(/Proposal: edit a\.txt.*-2 two \+2 2␛\[2J.*→ Keep for later/);
	pi.press("Down", "Enter");
	await pi.sees(/Proposal: create long\.txt.* of 100/);
	pi.press("Escape");
	await pi.sees(/Applied the proposal to a\.txt.*💬 discuss 📝 1 proposal/);
	expect(world.read("a.txt")).toBe("one\n2\u001b[2J\nthree\n");
});
