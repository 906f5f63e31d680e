import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { BACKENDS } from "../../support/backends.ts";
import { numbered } from "../../support/changes.ts";
import { counted, onEachBackend, onScreen } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, edit, expectOnePrefix } from "../../support/model.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

const change = (name, text) => `experiment start ${name}; sed -i s/two/${text}/ a.txt; experiment stop`;
const titles = (pi) => pi.ui("select").map(({ title }) => title.split("\n")[0]);

onEachBackend((start, backend) => {
	test("the model's apply changes nothing, and opens the review once its reply has ended", async () => {
		const { world, pi, before } = await start();
		expect(await pi.tries("experiment apply")).toEqual([expect.stringMatching(/Nothing was applied\. There are no/)]);
		await pi.tries(change("left", "L"), change("right", "R"));
		expect(pi.notifications).toEqual([]);

		pi.answers.push(() => (world.hash() === before ? "Apply" : "Keep for later"), "Discard");
		const [typo, same, other, asked, read] = await pi.tries(
			"experiment apply lfet",
			edit("a.txt", "two", "L"),
			edit("a.txt", "two", "X"),
			"experiment apply left 2>&1",
			bash("cat a.txt"),
		);
		expect(typo).toMatch(/No proposal is named "lfet"\. Open: 1\. left, 2\. right/);
		expect(same).toMatch(/"left" already has this change.*`experiment apply left`/);
		expect(other).toMatch(/kept as a proposal.*`experiment apply <left\|right>`/);
		expect([asked, read]).toEqual([
			expect.stringMatching(/^\[Not applied yet.*when your reply ends/),
			"one\ntwo\nthree\n",
		]);
		await expect.poll(() => pi.notifications.at(-1)).toBe("Discarded 1 proposal.");
		expect(titles(pi)).toEqual(["Proposal: experiment left: 1 file (+1 -1)", "right changes the same files. Discard?"]);
		expect([world.read("a.txt"), counted(pi), pi.footer()]).toEqual(["one\nL\nthree\n", undefined, "💬 discuss"]);
		await pi.prompt("thanks");
		expect(world.model.notices()).toEqual(["[DISCUSS MODE]", "[PROPOSAL APPLIED]", "[PROPOSAL DISCARDED]"]);
		expectOnePrefix(world.model);
	});

	tuiTest("from “go ahead” to the files is two keys, and typing closes the review instead", async () => {
		const { world, pi } = await onScreen(backend);
		world.model.will(bash(change("fix", "2")), "Tried.", bash("experiment apply fix"), "Shown.");
		await pi.submit("try it");
		await pi.sees("Tried.");
		await pi.submit("go ahead");
		await pi.sees(/Proposal: experiment fix.*-2 two \+2 2.*→ Keep for later/);
		world.model.will(bash("experiment apply"), "Again.");
		await pi.submit("no, really, go ahead");
		await pi.sees(/Again\..*→ Keep for later/);
		expect([world.model.userTexts().at(-1), world.read("a.txt")]).toEqual([
			"no, really, go ahead",
			"one\ntwo\nthree\n",
		]);
		pi.press("Down", "Enter");
		await pi.sees("Applied the proposal to a.txt");
		expect(world.read("a.txt")).toBe("one\n2\nthree\n");
	});
});

test("ending the mode offers the open proposals without waiting, and the model is told what became of them", async () => {
	const world = await createWorld({ files: { "b.txt": "b\n" } });
	const pi = await world.rpc("--discuss");
	await pi.tries(edit("a.txt", "two", "2"), edit("b.txt", "b", "B"));
	const answer = Promise.withResolvers();
	pi.answers.push(() => answer.promise, /a\.txt/, "Apply");
	await pi.command("/discuss off");
	expect([pi.footer(), pi.ui("select").at(-1).options]).toEqual([undefined, ["Keep for later", "Apply all", "Review"]]);
	answer.resolve("Review");
	await expect.poll(() => titles(pi).at(-1)).toBe("Proposal: edit b.txt (+1 -1)");
	await pi.prompt("go on");
	expect(world.model.userTexts().slice(-3)).toEqual([
		"[PROPOSAL APPLIED]\nThe user applied your proposed edit to a.txt.",
		"go on",
		expect.stringMatching(/^\[DISCUSS MODE ENDED\]\n.* 1 proposal is not applied: b\.txt\. /),
	]);

	await pi.command("/discuss");
	pi.answers.push("Apply");
	await pi.command("/discuss");
	await expect.poll(() => world.read("b.txt")).toBe("B\n");
	const { length } = pi.ui("select");
	for (const command of ["/discuss", "/discuss off"]) await pi.command(command);
	expect(pi.ui("select")).toHaveLength(length);
});

test("the demo's calls get few characters of ours, and its end is told once", async () => {
	const world = await createWorld({
		files: { "t.sh": "grep -q 2 a.txt && echo OWN || { echo OWN; exit 1; }" },
		settings: { backend: BACKENDS[0] },
	});
	const pi = await world.rpc("--discuss");
	const results = await pi.tries("experiment start fix", edit("a.txt", "two", "2"), "experiment check sh t.sh");
	const ours = results.join("").replace(/OWN\n|Successfully.*\n/g, "");
	expect(ours).toMatch(/not the project.*Check passes, and fails without/s);
	expect(ours.length).toBeLessThanOrEqual(138);
	expect(pi.notifications).toEqual([expect.stringMatching(/^Ended "fix"\. Proposed, not applied: a\.txt/)]);
});

test("an offer that a prompt has overtaken applies nothing", async () => {
	const world = await createWorld();
	const pi = await world.rpc("--discuss");
	await pi.tries(edit("a.txt", "two", "2"));
	const answer = Promise.withResolvers();
	pi.answers.push(() => answer.promise);
	await pi.command("/discuss off");
	await pi.prompt("something else");
	answer.resolve("Apply");
	await pi.prompt("and more");
	expect([world.read("a.txt"), counted(pi)]).toEqual(["one\ntwo\nthree\n", "📝 1 proposal"]);
});

test("the model's picker opens the proposals and comes back, and does not cover a review", async () => {
	const world = await createWorld();
	const pi = await world.rpc("--discuss");
	const question = "Which one?\nA) left\nB) right";
	pi.answers.push("Look at the proposals first", /right/, "Keep for later", undefined, /^B|^right/);
	await pi.prompt(
		"try both",
		[bash(change("left", "L")), bash(change("right", "R"))],
		question,
		[bash("experiment apply right")],
		question,
	);
	await pi.settles(2);
	const review = "Proposal: experiment right: 1 file (+1 -1)";
	await pi.command("/discuss status");
	expect(titles(pi)).toEqual(["Which one?", "Proposals", review, "Proposals", "Which one?", review]);

	pi.answers.push("Look at the proposals first", /right/, "Apply", "Discard");
	await pi.prompt("ask again", question);
	await expect.poll(() => pi.notifications.at(-1)).toBe("Discarded 1 proposal.");
	await pi.command("/discuss status");
	expect([world.read("a.txt"), titles(pi).at(-1)]).toEqual([
		"one\nR\nthree\n",
		"left changes the same files. Discard?",
	]);
});

test("an offer applies only what it has listed", async () => {
	const world = await createWorld({ files: { "b.txt": "b\n" } });
	const pi = await world.rpc("--discuss");
	await pi.tries(edit("a.txt", "two", "2"), edit("b.txt", "b", "B"));
	writeFiles(world.project, { "a.txt": "mine\n" });
	pi.answers.push(() => world.git("checkout", "-q", "a.txt") || "Apply");
	await pi.command("/discuss off");
	await expect.poll(() => titles(pi)).toEqual(["Apply 1 open proposal?", "Proposals"]);
	expect(world.git("status", "--short")).toBe("");
});

tuiTest("a review does not open over what the user is writing", async () => {
	const { world, pi } = await onScreen();
	const reply = Promise.withResolvers();
	world.model.will(bash(`${change("fix", "2")}; experiment apply fix`), () => reply.promise);
	await pi.submit("go ahead");
	await pi.sees("Not applied yet");
	pi.type("wait");
	await pi.sees("wait");
	reply.resolve("Shown.");
	await pi.sees(/The model asks you to apply its proposal.* wait/);
	expect(pi.text).not.toContain("Keep for later");
});

test("a script's command runs after piped text too, and takes nothing from a run that has failed", async () => {
	const world = await createWorld();
	const args = (command) => ["-p", "--discuss", "fix it", `/discuss proposals ${command}`];
	world.model.will(bash(change("fix", "2")), "Fixed.");
	const piped = await world.run(args("export ../fix.patch"), "the log");
	expect([piped.status, world.model.userTexts()[0], world.has("../fix.patch")]).toEqual([0, "fix it\n\nthe log", true]);
	expect((await world.run(args("export ../fix.patch"), "the log")).status).toBe(1);

	world.model.will(bash("experiment start fix; echo half > a.txt"), { error: "out of credit" });
	const failed = await world.run(args("apply"));
	expect([failed.status, world.read("a.txt")]).toEqual([1, "one\ntwo\nthree\n"]);
	expect(failed.stderr).toMatch(/Nothing was done.*out of credit/);
});

test("proposals go by name or number, a slip is named, and a sentence is still a question", async () => {
	const world = await createWorld({ files: { "my notes.txt": "n\n" } });
	const pi = await world.rpc("--discuss");
	await pi.tries(change("left", "L"), change("right", "R"), edit("my notes.txt", "n", "N"));
	for (const word of ["", "apply ", "discard "])
		expect(await pi.says(`/discuss proposals ${word}lfet`)).toMatch(
			/^Nothing.* No proposal is named "lfet"\. Open: 1\. left/,
		);
	await pi.command("/discuss proposals 2");
	expect(titles(pi)).toEqual(["Proposal: experiment right: 1 file (+1 -1)"]);
	expect(await pi.says("/discuss proposals discard my notes.txt")).toBe("Discarded 1 proposal.");

	pi.answers.push(() => new Promise(() => {}));
	expect(await pi.says("/discuss proposals apply right")).toMatch(/^Applied the proposal to a\.txt/);
	expect([titles(pi).at(-1), counted(pi)]).toEqual(["left changes the same files. Discard?", undefined]);
	await pi.command("/discuss proposals undo");
	expect(counted(pi)).toBe("📝 2 proposals");
	await pi.prompt("/discuss proposals apply cleanly, I hope?");
	expect([world.model.userTexts().at(-1), world.read("a.txt")]).toEqual([
		"proposals apply cleanly, I hope?",
		"one\ntwo\nthree\n",
	]);
});

test("a script gets its diff, the way back, and a status that tells of failure", async () => {
	const world = await createWorld();
	const check = "experiment start fix; sed -i s/two/2/ a.txt; experiment check grep 2 a.txt";
	world.model.will(bash(`${check}; experiment apply`), "Fixed.");
	const first = await world.run(["-p", "--discuss", "fix the test", "/discuss proposals export ../fix.patch"]);
	expect([first.status, first.stdout, world.model.userTexts()[0]]).toEqual([0, "Fixed.\n", "fix the test"]);
	expect(world.model.results()[0]).toContain("Tell them to type: /discuss proposals apply fix");
	expect(world.read("../fix.patch")).toMatch(/^Check passes, and fails without the change\n\$ grep 2 a\.txt\n/);

	const [, id] = /not applied: fix\.\nTo review: pi --session (\S+) "\/discuss proposals"\n$/.exec(first.stderr);
	const [elsewhere, back] = await Promise.all([
		world.run(["-p", "/discuss proposals"]),
		world.run(["-p", "--session", id, "/discuss proposals"]),
	]);
	expect(elsewhere.stderr).toContain(
		`"fix the test" has 1 proposal: fix. Open it with /resume, or: pi --session ${id}`,
	);
	expect(back.stderr).toContain("+2 2");

	execFileSync("sed", ["-i", "s/two/mine/", "a.txt"], { cwd: world.project });
	const status = async (text) => (await world.run(["-p", "--session", id, `/discuss proposals ${text}`])).status;
	expect(await Promise.all(["apply", "apply fxi", "export x.patch"].map(status))).toEqual([1, 1, 1]);
	world.git("checkout", "a.txt");
	world.git("apply", "../fix.patch");
	expect([world.read("a.txt"), await status("apply")]).toEqual(["one\n2\nthree\n", 0]);
});

tuiTest.eachWidth(
	"the review fills the screen, opens on the first change and moves by file, at %i columns",
	async (columns) => {
		const files = Object.fromEntries(["b", "c", "d"].map((name) => [name, numbered(60, name)]));
		const { world, pi } = await onScreen(undefined, { files, columns, stays: true });
		const edits = "sed -i '/[159]$/s/$/ new/' b c d; rm a.txt";
		world.model.will(bash(`experiment start fix; ${edits}; experiment check 'seq 9; grep -q new b'`), "Tried.");
		await pi.submit("try it");
		await pi.sees(/Tried\..*1 proposal/);
		pi.type("/discuss proposals apply f");
		await pi.sees(/→ fix/);
		pi.press("C-u");
		await pi.submit("/discuss proposals fix");
		await pi.sees(
			/^─+ Proposal: experiment fix.*Check passes, and fails.*! delete a\.txt.*-1 one.*tab: file 1\/4.*Check again/,
		);
		pi.press("Tab", "Tab");
		await pi.sees(/Check passes.*! delete a\.txt \(\+0 -3\) ── edit c.*\+ 2 c 1 new.*file 3\/4/);
		pi.press("BTab");
		await pi.sees(/── edit b.*file 2\/4/);
		pi.press("Home");
		await pi.sees("With the change: exit 0");
		pi.press("Escape");
		await pi.loses("Keep for later");
		await pi.submit("/discuss off");
		await pi.sees(/Apply 1 open proposal\?.*experiment fix.*→ Keep for later Apply Review/);
		pi.press("Escape");
		await pi.loses("Keep for later");
		pi.press("C-d");
		await pi.sees(/1 proposal is not applied: fix\. Resume this session, and type \/discuss .* pi .*--session/);
	},
);
