import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { file, link, numbered, treeOf } from "../../support/changes.ts";
import { onEachBackend, tried } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { call } from "../../support/model.ts";
import { project } from "../../support/proposals.ts";
import { createWorld } from "../../support/world.ts";

onEachBackend((start) => {
	test("applies are taken back one by one after a restart, exactly, and the model is told", async () => {
		const prepare = (world) => {
			fs.mkdirSync(join(world.project, "empty"));
			fs.chmodSync(join(world.project, "old"), 0o750);
			fs.chmodSync(join(world.project, "old/secret"), 0o600);
		};
		const { world, pi, before } = await start({ files: { "old/secret": "\0\xff" }, prepare });
		await tried(pi, "rm -r old; mkdir -p new/deep; echo x | tee new/deep/f empty/f; chmod +x a.txt; ln -s a.txt link");
		expect(await pi.says("/discuss proposals apply")).toMatch(/Undo it with \/discuss proposals undo\.$/);
		const between = world.hash();
		await pi.tries(call("edit", { path: "a.txt", edits: [{ oldText: "two", newText: "2" }] }));
		await pi.command("/discuss proposals apply");
		await pi.stop();

		const next = await world.rpc("--continue");
		expect(await next.says("/discuss proposals undo")).toBe("Undid the apply to a.txt. The proposal is open again.");
		expect(world.hash()).toBe(between);
		await next.command("/discuss proposals undo");
		expect([world.hash(), next.footer("discuss-mode-proposals")]).toEqual([before, "📝 2 proposals"]);
		expect(await next.says("/discuss proposals undo")).toMatch(/^There is nothing to undo/);
		await next.prompt("and now?");
		expect(world.model.notices().filter((notice) => notice === "[PROPOSAL UNDONE]")).toHaveLength(2);
		await next.command("/discuss proposals apply");
		expect([world.read("link"), world.has("old")]).toEqual(["one\n2\nthree\n", false]);
	});
});

test("later edits are kept where they merge, and otherwise nothing changes and the file is named", async () => {
	const p = project({ a: numbered(9), b: "b\n" });
	await p.experiment("e", { a: `top\n${numbered(9)}`, b: "B\n", made: "new\n" });
	await p.apply();
	fs.appendFileSync(p.at("a"), "mine\n");
	for (const name of ["b", "made"]) {
		const applied = p.read(name);
		p.put(name, "mine\n");
		const before = treeOf(p.at());
		expect([await p.undo(), treeOf(p.at())]).toEqual([
			`Nothing was undone. ${name}: it has changed since the apply.`,
			before,
		]);
		p.put(name, applied);
	}
	expect(await p.undo()).toMatch(/Your later changes are kept: a\. The proposal is open again\.$/);
	expect(treeOf(p.at())).toEqual({ a: `644 ${numbered(9)}mine\n`, b: "644 b\n" });
});

test("folders, links, hard links and a large file that was cut down all come back", async () => {
	const p = project({ "d/e/f": "f", shared: "old", large: numbered(400_000), was: "file" });
	p.sh("mkdir -m 700 d/empty; chmod 2750 d/e; ln shared twin; ln -s was link; git add .; git commit -qm More");
	const before = treeOf(p.at());
	const wanted = {
		"d/e/f": undefined,
		d: link("was"),
		shared: "new",
		large: "small",
		link: file("x", 0o444),
		was: undefined,
		"was/in": "x",
	};
	await p.experiment("e", wanted);
	expect(await p.apply()).toMatch(/^Applied/);
	await p.undo();
	expect([treeOf(p.at()), fs.statSync(p.at("twin")).nlink]).toEqual([before, 2]);
});

test("part of a proposal rejoins the rest, and an edit that was fitted to it is as it was", async () => {
	const p = project({ a: "one\ntwo\n" });
	await p.edit("a", "two", "2");
	await p.experiment("e", { a: "1\ntwo\n", b: "b\n" });
	const labels = await p.labels();
	const answers = [/experiment e/, /Choose files/, /edit a/, /Apply 1 file/];
	p.ctx.ui.select = async (_title, options) => {
		const answer = answers.shift();
		return answer && options.find((option) => answer.test(option));
	};
	await p.review();
	expect(p.read("a")).toBe("1\ntwo\n");
	await p.undo();
	expect([await p.labels(), p.read("a")]).toEqual([labels, "one\ntwo\n"]);
});

test("a newer run of the experiment stays beside the proposal that is open again", async () => {
	const p = project();
	await p.experiment("e", { a: "a\n" });
	await p.apply();
	await p.experiment("e", { b: "b\n" });
	await p.undo();
	expect(await p.labels()).toEqual(["experiment e: 1 file (+1 -0)", "set aside from experiment e: 1 file (+1 -0)"]);
});

test("an apply that could not be undone is not made, and old records go", async () => {
	const p = project({ a: "one\n" });
	const records = p.root("agent/discuss-mode-undo");
	writeFiles(p.root("agent"), { "discuss-mode-undo": "a file is in the way" });
	await p.edit("a", "one", "1");
	expect([await p.apply(), treeOf(p.at())]).toEqual([
		expect.stringMatching(/^Nothing was changed.*undo needs/),
		{ a: "644 one\n" },
	]);
	fs.rmSync(records);
	await p.apply();
	const [first] = fs.readdirSync(records);
	fs.utimesSync(join(records, first), 0, Date.now() / 1000 - 31 * 86_400);
	await p.write("b", "b\n");
	await p.apply();

	const [second] = fs.readdirSync(records);
	const sound = fs.readFileSync(join(records, second));
	fs.writeFileSync(join(records, second), '{"v":1}');
	expect(await p.undo()).toMatch(/^Nothing was undone: .* is damaged/);
	fs.writeFileSync(join(records, second), sound);
	expect(await p.undo()).toMatch(/^Undid the apply to b\./);
	expect([await p.undo(), p.read("a")]).toEqual([expect.stringMatching(/no longer kept.* 30 days/), "1\n"]);
});

test("a session and an undo record stored in formats 3 and 1 open whole", async () => {
	const world = await createWorld({ files: { "b.txt": "b\n" } });
	writeFiles(world.project, { "a.txt": "one\n2\nthree\n" });
	const fixture = (name) =>
		fs
			.readFileSync(join(import.meta.dirname, "../../fixtures", name), "utf8")
			.replaceAll('"/project', `"${world.project}`);
	const session = fixture("proposals-v3.jsonl");
	const [, id] = /proposal-undo","data":\{"v":1,"id":"([^"]+)"/.exec(session);
	writeFiles(world.root, { "stored.jsonl": session, [`agent/discuss-mode-undo/${id}.json`]: fixture("undo-v1.json") });
	const pi = await world.rpc("--session", join(world.root, "stored.jsonl"));
	await pi.command("/discuss proposals undo");
	pi.answers.push(/^1\./, "Keep for later");
	await pi.command("/discuss proposals");
	expect(world.read("a.txt")).toBe("one\ntwo\nthree\n");
	expect(pi.ui("select")[0].options).toEqual([
		"1. experiment fix: 1 file (+1 -1) · Not checked",
		"2. unfinished run of experiment fix: 1 file (+1 -1) · Not checked",
		"3. edit a.txt (+1 -1) · Not checked",
	]);
	expect(pi.ui("select")[1].title).toMatch(
		/! made on commit 0123abc.*! left out: big · too large.* {2}left out: out\.log · ignored by git/s,
	);
});
