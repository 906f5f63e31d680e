import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { call } from "./support/model.ts";
import { createWorld, tuiTest, writeFiles } from "./support/world.ts";

const edit = (oldText, newText, path = "a.txt") => call("edit", { path, edits: [{ oldText, newText }] });
const write = (path, content) => call("write", { path, content });
const counted = (pi) => pi.footer("discuss-mode-proposals");

test.each(["--discuss", "--discuss-plan"])(
	"with %s, refused edits are kept, survive a resume, and are applied or discarded by the user",
	async (flag) => {
		const world = await createWorld({ files: { "a.txt": "\ufeffone\r\ntwo\r\nthree\r\n" } });
		const before = world.hash();
		const first = await world.rpc(flag);
		const results = await first.tries(
			edit("one", "1"),
			edit("one", "1"),
			edit("three", "3"),
			write("new/b.txt", "b\n"),
			write("c.txt", "c"),
		);
		expect(results).toEqual(results.map(() => expect.stringContaining("kept as a proposal, which")));
		expect([counted(first), world.hash()]).toEqual(["📝 4 proposals", before]);
		await first.stop();

		const pi = await world.rpc("--continue");
		const mode = pi.footer();
		pi.answers.push(/c\.txt/, "Discard", /^1\./, "Apply", /^1\./, "Apply", "Apply");
		await pi.command("/discuss proposals");
		expect(pi.ui("select")[3].title).toMatch(/^Proposal: edit a\.txt \(\+1 -1\)\n-1 .*one\n\+1 .*1\n/);
		expect([world.read("a.txt"), world.read("new/b.txt"), world.has("c.txt")]).toEqual([
			"\ufeff1\r\ntwo\r\n3\r\n",
			"b\n",
			false,
		]);
		expect([counted(pi), pi.footer()]).toEqual([undefined, mode]);

		expect((await pi.tries("rm a.txt"))[0]).toMatch(/mode: `rm`/);
		expect(world.model.userTexts().filter((text) => text.startsWith("[PROPOSAL APPLIED]"))).toHaveLength(3);
		expect(await pi.says("/discuss proposals")).toMatch(/^There are no proposals/);
	},
);

test.each([
	["an edit", edit("one", "1"), "a.txt"],
	["a replacement", write("a.txt", "x"), "a.txt"],
	["a new file", write("b.txt", "x"), "b.txt"],
])("%s is not applied if the file has changed since", async (_name, proposal, file) => {
	const world = await createWorld();
	const pi = await world.rpc("--discuss");
	await pi.tries(proposal);
	writeFiles(world.project, { [file]: "one\nmine\n" });
	pi.answers.push("Apply");
	expect(await pi.says("/discuss proposals")).toMatch(/has changed since/);
	expect([world.read(file), counted(pi)]).toEqual(["one\nmine\n", "📝 1 proposal"]);
});

test("a change that cannot apply is not kept, and the model is told why", async () => {
	const pi = await (await createWorld()).rpc("--discuss");
	const results = await pi.tries(
		edit("absent", "x"),
		edit("a", "b", "missing.txt"),
		write(".git", "x"),
		write("/dev/zero", "x"),
	);
	expect(results).toEqual(
		[/Could not find/, /does not exist/, /not a regular file/, /not a regular file/].map((why) =>
			expect.stringMatching(why),
		),
	);
	expect(counted(pi)).toBeUndefined();
});

test("a rewrite of thousands of lines is shown as removed and added whole", async () => {
	const numbered = (count, word) => Array.from({ length: count }, (_line, n) => `${word} ${n}\n`).join("");
	const pi = await (await createWorld({ files: { "big.txt": `same\n${numbered(3000, "old")}` } })).rpc("--discuss");
	await pi.tries(write("big.txt", `same\n${numbered(10, "new")}`));
	await pi.command("/discuss proposals");
	expect(pi.ui("select")[0].title).toMatch(/^Proposal: replace big\.txt \(\+11 -3001\)\n-1 same\n/);
});

test("a link out of the project is shown by where it leads, and dismissing the dialog applies nothing", async () => {
	const world = await createWorld();
	symlinkSync(world.home, join(world.project, "docs"));
	const pi = await world.rpc("--discuss");
	await pi.tries(write("docs/.bashrc", "x"));
	await pi.command("/discuss proposals");
	expect(pi.ui("select")[0].title).toContain(`create ${world.home}/.bashrc`);
	expect(world.has("docs/.bashrc")).toBe(false);
});

tuiTest.each([80, 40])("a proposal is reviewed as a diff and applied, at %i columns", async (columns) => {
	const world = await createWorld();
	world.model.will([edit("two", "2\u001b[2J"), write("long.txt", "line\n".repeat(100))], "Proposed.");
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
