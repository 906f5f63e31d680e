import { createHash, randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { applyPatch } from "diff";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { merge, newDeadline } from "../../../extension/proposals/diff/lines.ts";
import { unifiedDiff } from "../../../extension/proposals/diff/unified-diff.ts";
import { newBytes, oldBytes, packFile } from "../../../extension/proposals/store/packing.ts";
import { changesTo, file, link, numbered, treeOf } from "../../support/changes.ts";
import { project } from "../../support/proposals.ts";

const latin1 = (text) => Buffer.from(text, "latin1");
const noise = (count, seed = "") =>
	Array.from(
		{ length: count },
		(_line, n) =>
			`"${createHash("sha512")
				.update(seed + n)
				.digest("base64")}",\n`,
	).join("");

describe("what is shown is what is applied", () => {
	test.each(["\ufeffa\nb\n", "a\nb\n"])("an edit to %j in UTF-16 is refused", async (text) => {
		const p = project({ a: Buffer.from(text, "utf16le") });
		expect(await p.edit("a", "b", "cc")).toMatch(/not kept.*UTF-16/);
	});

	test("an edit to a file that is not UTF-8 keeps every other byte, even where Pi matches loosely", async () => {
		const p = project({ a: latin1("caf\xe9 \xbd\xa0\xb5 one \nnext\n\xff\n") });
		await p.edit("a", "one\nnext", "1\nnext");
		expect((await p.texts())[0]).toContain("+1 caf\\xe9 \\xbd\\xa0\\xb5 1\n");
		expect(await p.edit("a", "next", "né")).toMatch(/not kept.*not UTF-8/);
		await p.apply();
		expect(p.read("a")).toBe("caf\xe9 \xbd\xa0\xb5 1\nnext\n\xff\n");
	});

	test.each([
		["line endings", "a\r\n", "a\n", "-1 a␍\n+1 a"],
		["a byte-order mark", "\ufeffa\n", "a\n", "-1 \\u{feff}a\n+1 a"],
		["the last newline", "a\n", "a", "-1 a\n+1 a\n\\ no newline at the end"],
		["tabs and trailing blanks", "\ta\n", "  a \n", "-1 ⇥a\n+1   a·"],
		["the encoding", latin1("\xe9\n"), "é\n", "-1 \\xe9\n+1 é"],
	])("a change of %s is in the diff", async (_name, old, fresh, diff) => {
		const p = project({ a: old });
		await p.write("a", fresh);
		expect(await p.texts()).toEqual([`Not checked\n${diff}`]);
		await p.apply();
		expect(fs.readFileSync(p.at("a"), "utf8")).toBe(fresh);
	});

	test("a long new text gets the file's line endings, as a short one does", async () => {
		const p = project({ a: "one\r\ntwo\r\n" });
		await p.edit("a", "two", `$& ${numbered(600)}`);
		await p.apply();
		expect(p.read("a")).toBe(`one\n$& ${numbered(600)}\n`.replaceAll("\n", "\r\n"));
	});

	const texts = fc
		.array(fc.constantFrom("a\n", "b\n", "c\r\n", "\n", "d"), { maxLength: 30 })
		.map((all) => all.join(""));

	test("any change comes back from its stored form, and its unified diff is a patch that makes it", async () => {
		const property = fc.property(texts, texts, (old, fresh) => {
			const change = { path: "/a", before: file(old), after: file(fresh) };
			const packed = JSON.parse(JSON.stringify(packFile(change)));
			expect(newBytes(packed, oldBytes(packed, undefined))?.toString()).toBe(fresh);
			const [from, to] = [old, fresh].map((text) => text.replaceAll("\r", ""));
			expect(applyPatch(from, unifiedDiff([{ path: "/a", before: file(from), after: file(to) }], "/"))).toBe(to);
		});
		await fc.assert(property, { seed: 1, numRuns: 300 });
	});

	test("merging with a side that changed nothing, or the same, gives the other side", async () => {
		const property = fc.property(texts, texts, (old, fresh) => {
			const merged = (...sides) => merge(...[old, ...sides].map(latin1), newDeadline())?.toString();
			expect([merged(old, fresh), merged(fresh, old), merged(fresh, fresh)]).toEqual([fresh, fresh, fresh]);
		});
		await fc.assert(property, { seed: 1, numRuns: 300 });
	});
});

describe("refused calls", () => {
	test("bad input is named, and nothing is kept", async () => {
		const p = project({ a: "one\n" });
		const results = [p.write("a", null), p.write(7, ""), p.write("a\0", ""), p.edit("a", "one", null)];
		results.push(p.write("a/b", ""), p.write("a", "one\n"), p.proposals.keep({ toolName: "edit", input: null }, p.ctx));
		const causes = ["`content`", "`path`", "`path`", "`edits`", "ENOTDIR", "already has", "`path`"];
		expect(await Promise.all(results)).toEqual(causes.map((cause) => expect.stringContaining(cause)));
		expect(await p.labels()).toEqual([]);
	});

	test("edits to neighbouring lines and to one line all apply, with the user's own change", async () => {
		const p = project({ a: "f(x, y)\ntwo\n\nlast\n" });
		for (const [from, to] of Object.entries({ x: "X", y: "Y", two: "2" })) await p.edit("a", from, to);
		p.put("a", "f(x, y)\ntwo\n\nmine\n");
		expect(await p.apply()).toMatch(/^Applied 3 proposals to a\. Not checked\. Merged with your changes: a\. Undo/);
		expect(p.read("a")).toBe("f(X, Y)\n2\n\nmine\n");
	});

	test("an edit that builds on a proposal joins it", async () => {
		const p = project({ a: "one\n" });
		await p.write("new", "first\n");
		await p.edit("a", "one", "uno");
		expect(await p.edit("new", "first", "second")).toMatch(/^Together with your earlier change/);
		await p.edit("a", "uno", "eins");
		expect(await p.edit("new", "absent", "x")).toMatch(/Could not find/);
		expect(await p.labels()).toEqual(["create new (+1 -0)", "edit a (+1 -1)"]);
		await p.apply();
		expect([p.read("new"), p.read("a")]).toEqual(["second\n", "eins\n"]);
	});

	test("a proposal is marked when the file or a later write has overtaken it, or the file is read-only", async () => {
		const p = project({ a: "one\n", b: "one\n", c: "one\n", d: "one\n" });
		for (const name of "abcd") await p.edit(name, "one", "1");
		await p.write("c", "all new\n");
		p.put("a", "mine\n");
		p.put("b", "1\n");
		fs.chmodSync(p.at("d"), 0o444);
		expect(await p.labels()).toEqual([
			"[blocked] edit d (+1 -1) · cannot be applied: it is read-only",
			"replace c (+1 -1)",
			"[overtaken] edit a (+1 -1) · cannot be applied: it has changed since it was proposed",
			"[already in the files] edit b · the file already has this",
			"[redone] edit c (+1 -1)",
		]);
		fs.chmodSync(p.at("d"), 0o644);
		expect(await p.apply()).toMatch(/^Applied 2 proposals to d, c\..* Passed over: a \(overtaken\), c \(redone\)\.$/);
		expect(p.proposals.openCount(p.ctx)).toBe(0);
		p.put("a", "one\n");
		expect(await p.labels()).toContain("edit a (+1 -1)");
	});

	test.each([
		["the same change", "2", "1\n2\n3\n4\n"],
		["that and another", "2", "1\n2\n3\nIV\n"],
		["that and one on the next line", "two\nmore", "1\ntwo\nmore\nIII\n4\n"],
		["another version of it", "2", "1\nII\n3\n4\n"],
	])("an edit is redone by a later experiment with %s", async (_what, edited, tried) => {
		const p = project({ a: "1\ntwo\n3\n4\n" });
		await p.edit("a", "two", edited);
		await p.experiment("e", { a: tried });
		expect(await p.labels()).toEqual([expect.stringMatching(/^experiment e/), expect.stringMatching(/^\[redone\]/)]);
		await p.apply();
		expect([p.read("a"), p.proposals.openCount(p.ctx)]).toEqual([tried, 0]);
	});

	test("an edit beside an experiment's change is kept, and one that it holds goes when it is discarded", async () => {
		const p = project({ a: "1\n2\n3\n4\n" });
		await p.edit("a", "1", "I");
		await p.edit("a", "4", "IV");
		await p.experiment("e", { a: "I\n2\n3\n4\n" });
		await p.proposals.requests.discard("e", p.ctx);
		await p.apply();
		expect(p.read("a")).toBe("1\n2\n3\nIV\n");
	});

	test("an edit keeps the file's mode, its symbolic link and its hard links", async () => {
		const p = project({ a: "one\n" });
		fs.symlinkSync("a", p.at("link"));
		fs.linkSync(p.at("a"), p.root("outside/twin"));
		await p.edit("link", "one", "1");
		fs.chmodSync(p.at("a"), 0o660);
		await p.apply();
		expect([treeOf(p.at()), treeOf(p.root("outside")).twin]).toEqual([{ a: "660 1\n", link: "-> a" }, "660 1\n"]);
	});
});

describe("bounds", () => {
	test("a small write over a large file, a small edit to one, and its deletion each store a small entry", async () => {
		const large = `first\n${noise(100_000)}last\n`;
		const p = project({ a: large, b: large, c: large });
		for (const propose of [
			() => p.write("a", "x".repeat(81)),
			() => p.edit("b", "first\n", "first\nsecond\n"),
			() => p.experiment("e", { c: undefined }),
		]) {
			await propose();
			expect(p.lastSize()).toBeLessThan(1000);
		}
		const texts = await p.texts();
		expect(texts[0]).toMatch(/\+ +1 x{81}\n.*\n… 99962 more changed lines not shown$/);
		expect(texts.join("").length).toBeLessThan(20_000);
		p.put("b", large.replace("last", "first\nsecond").slice(6));
		expect(await p.apply("b")).toMatch(/^Nothing was changed\. b: it has changed/);
		p.put("b", `${large}mine\n`);
		await p.apply();
		expect([p.read("a").length, p.read("b") === `first\nsecond\n${large.slice(6)}mine\n`]).toEqual([81, true]);
	});

	test("a changed lock file of 1 MB fits, and still merges", async () => {
		const lock = noise(11_000);
		const changed = lock.replace(/^"A.*\n/gm, (line) => noise(3, line));
		const p = project({ lock: `top\n\n${lock}` });
		expect(await p.experiment("install", { lock: `top\n\n${changed}` })).toMatch(
			/^Proposed, not applied: lock \([^)]*\)\. Not checked\. See [^.]*\.$/,
		);
		p.put("lock", `mine\n\n${lock}`);
		await p.apply();
		expect(p.read("lock") === `mine\n\n${changed}`).toBe(true);
	});

	test("thousands of reordered lines are shown up to a bound, and applied whole", async () => {
		const old = numbered(8000);
		const fresh = old.split(/^/m).reverse().join("");
		const p = project({ a: old, b: old });
		await p.write("a", fresh);
		await p.edit("b", old, fresh);
		const cut = expect.stringMatching(/\n… \d+ more changed lines not shown$/);
		expect(await p.texts()).toEqual([cut, cut]);
		expect(unifiedDiff(changesTo(p.at(), { a: fresh, b: fresh }), p.at())).toMatch(
			/^(.*\n){400,410}b: \+\d+ -\d+, not shown$/,
		);
		await p.apply();
		expect([p.read("a") === fresh, p.read("b") === fresh]).toEqual([true, true]);
	});

	test("what fits is kept and what does not is named, and with nothing left the earlier proposal stays", async () => {
		const p = project();
		const blob = file(randomBytes(4 << 20));
		expect(await p.experiment("e", { a: "a\n", blob })).toMatch(
			/: a \(\+1 -0\)\. Not checked\. Left out: blob \(too large for the proposal\)\. See/,
		);
		expect(await p.experiment("e", { blob })).toMatch(/^Its earlier proposal stays as it was\. Left out: blob/);
		expect(await p.texts()).toEqual([expect.stringMatching(/\n! left out: blob · too large.*\n {2}create a /)]);
		expect([await p.apply(), p.read("a")]).toEqual([expect.stringContaining("Left out: blob"), "a\n"]);
	});

	test("a crowd of generated files does not push a larger one out", async () => {
		const p = project({ "src/old": "" });
		const crowd = Array.from({ length: 5100 }, (_file, n) => [`gen/${n % 900}/${n}`, "x"]);
		const said = await p.experiment("e", { ...Object.fromEntries(crowd), "src/new": noise(20) });
		expect(said).toMatch(/and 4995 more.*Left out: gen\/.* and 96 more \(a proposal holds at most 5000 files\)/);
		expect(p.log.getLeafEntry().data.files.at(-1).path).toBe(p.at("src/new"));
	});

	test("a deletion waits while a file that may hold its content does not fit, unless it is a rename", async () => {
		const p = project({ a: randomBytes(1 << 20), b: "second\n" });
		const said = await p.experiment("e", {
			a: undefined,
			b: undefined,
			c: "second\n",
			all: file(randomBytes(4 << 20)),
		});
		expect(said).toMatch(
			/: b, c \(\+1 -1\)\. Not checked\. Left out: all \(too large.*; deleting a \(the content may be in all\)/,
		);
	});
});

describe("experiments", () => {
	test("each name has one proposal, which a later run replaces or withdraws, and the branch decides", async () => {
		const p = project({ a: "one\n" });
		const { proposals, ctx, log } = p;
		expect(await p.experiment("x", { b: "b\nb\n", a: "1\n" })).toBe(
			"Proposed, not applied: a, b (+3 -1). Not checked. See /discuss proposals.",
		);
		const first = log.getLeafId();
		await p.experiment("x", { a: "1\n", b: "b\nb\n" });
		expect(log.getLeafId()).toBe(first);
		await p.experiment("y", { a: "uno\n" });
		await p.experiment("x", { a: "1\n", b: "b\nb\n" }, "make test");
		expect(log.getLeafEntry().data).toEqual({
			v: 4,
			project: p.at(),
			id: expect.any(String),
			lastCommand: { text: "make test" },
		});
		expect(await p.apply()).toMatch(/^Nothing was changed\. a: two proposals change it in ways that conflict/);
		expect(treeOf(p.at())).toEqual({ a: "644 one\n" });

		await p.experiment("x", { c: "c\n" });
		expect(await p.experiment("y", {})).toMatch(/its proposal is withdrawn/);
		expect(await p.labels()).toEqual(["experiment x: 1 file (+1 -0)"]);
		expect([proposals.experiments.discard("x", ctx), proposals.openCount(ctx), p.told]).toEqual([true, 0, []]);
		log.branch(first);
		const closed = [];
		proposals.onClosed((...args) => closed.push(args));
		await p.apply();
		expect([closed, treeOf(p.at())]).toEqual([[["x", "applied"]], { a: "644 1\n", b: "644 b\nb\n" }]);
	});

	test("taking one up again merges the user's edits, and sets aside the work that conflicts", async () => {
		const p = project({ a: "1\n2\n3\n", b: "one\n", c: "one\n" });
		await p.experiment("e", { a: "I\n2\n3\n", b: "tried\n", c: "same\n" });
		for (const [name, text] of Object.entries({ a: "1\n2\nIII\n", b: "mine\n", c: "same\n" })) p.put(name, text);
		const resumed = await p.proposals.experiments.resume("e", p.ctx);
		expect(resumed).toEqual({ changes: changesTo(p.at(), { a: "I\n2\nIII\n" }), conflicts: ["b"], missing: [] });
		await p.experiment("e", resumed.changes);
		expect(await p.labels()).toEqual([
			"experiment e: 1 file (+1 -1)",
			"[overtaken] set aside from experiment e: 1 file (+1 -1)",
		]);
		expect((await p.texts())[1]).toContain("+1 tried");
		expect(await p.apply()).toMatch(
			/^Applied the proposal to a\..* Passed over: what was set aside from e \(overtaken\)\.$/,
		);
	});

	test.each([
		["a file that it deletes was edited", { a: undefined }, (p) => p.put("a", "mine\n"), "a: it has changed"],
		["a file that it edits was deleted", { a: "1\n" }, (p) => fs.rmSync(p.at("a")), "a: it has been deleted"],
		["a binary file changed", { a: "\0\n\n\n" }, (p) => p.put("a", "one\n\nmine\n"), "a: it has changed"],
		["a folder has a new file", { "d/f": undefined, d: "" }, (p) => p.put("d/g", ""), "d: .* still holds d/g"],
		["a link leads out", { "e/f": "x" }, (p) => fs.symlinkSync("../outside", p.at("e")), "e/f: e is not a folder"],
	])("nothing is changed if %s", async (_name, wanted, act, message) => {
		const p = project({ a: "one\n", "d/f": "" });
		await p.experiment("e", { other: "new", ...wanted });
		act(p);
		const before = treeOf(p.root());
		expect(await p.apply()).toMatch(new RegExp(`^Nothing was changed. ${message}`));
		expect(treeOf(p.root())).toEqual(before);
	});

	test("a file whose start is unknown is never overwritten", async () => {
		const p = project({ a: "mine\n" });
		await p.experiment("e", [{ path: p.at("a"), before: "unknown", after: file("tried\n") }]);
		expect([await p.apply(), p.read("a")]).toEqual([expect.stringContaining("a: it was changed while"), "mine\n"]);
	});

	test("names that leave the project or enter git's folder are left out", async () => {
		const p = project();
		const hostile = ["../outside/file", "d/../../x", ".git/config", ".GIT/x", "d/.Git", ".g\u200cit/x", "git~1/x"];
		for (const name of [...hostile, ".git. /x", "d\\.git\\x", "bad\ufffd", "nul\0", ""]) {
			const changes = [{ path: p.at(name) === p.at() ? p.at() : `${p.at()}/${name}`, after: file("x") }];
			expect(await p.experiment("e", changes), name).toMatch(/^There is no proposal\. Left out: /);
		}
		const summary = await p.experiment("e", { l: link("../outside"), "l/new": "x", ".gitignore": "x\n" });
		expect(summary).toContain(
			": .gitignore, l (+1 -0). Not checked. Left out: l/new (it lies below a link or a file).",
		);
	});

	test("an entry that names such a path, or whose content is damaged, is not applied", async () => {
		for (const [damage, why] of [
			[(stored, p) => Object.assign(stored, { path: p.root("outside/new") }), "outside the project"],
			[(stored, p) => Object.assign(stored, { path: p.at(".git/hooks/pre-commit") }), "belongs to git"],
			[(stored) => Object.assign(stored, { data: "AAAA" }), "damaged"],
		]) {
			const p = project();
			await p.experiment("e", { a: "x" });
			const { customType, data } = structuredClone(p.log.getLeafEntry());
			damage(data.files[0], p);
			p.log.appendCustomEntry(customType, data);
			const before = treeOf(p.root());
			expect([await p.apply(), treeOf(p.root())]).toEqual([expect.stringContaining(why), before]);
		}
	});

	test("hard links inside the project change together, and one outside it keeps the old content", async () => {
		const p = project({ a: "old" });
		fs.linkSync(p.at("a"), p.at("twin"));
		fs.linkSync(p.root("outside/file"), p.at("b"));
		p.sh("git add . && git commit -qm Links");
		await p.experiment("e", { a: "new", b: "new" });
		expect(await p.apply()).toMatch(/keep the old content: b\. Undo/);
		expect([p.read("twin"), p.read("b"), p.read("../outside/file")]).toEqual(["new", "new", "theirs"]);
	});

	test("what needs care heads the list, and a name cannot forge a line of it", async () => {
		const p = project({ a: "one\n", gone: "x\n", run: "x\n" });
		await p.experiment("e", {
			a: file([0, 1]),
			"b\n  \u001b[2J": "",
			gone: undefined,
			here: link("."),
			hooks: link(".git/hooks"),
			run: file("x\n", 0o4755),
			up: link("here/.."),
		});
		expect((await p.texts())[0].split("\n\n")[0].split("\n")).toEqual([
			"Not checked",
			"! delete gone (+0 -1)",
			"! create hooks · link to .git/hooks · leads into .git",
			"! edit run · new executable · mode 644 → 755",
			"! create up · link to here/.. · leaves the project",
			"  replace a · binary, 4 bytes → 2 bytes",
			"  create b␊  ␛[2J",
			"  create here · link to .",
		]);
	});
});
