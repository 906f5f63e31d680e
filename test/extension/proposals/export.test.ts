import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { changesTo, file, link, numbered, treeOf } from "../../support/changes.ts";
import { offline, project } from "../../support/proposals.ts";
import { variantIf } from "../../support/speed.ts";

const NAMES = [
	"a",
	"b.txt",
	"d",
	"d/e",
	"d/f/g",
	"two words",
	'q"uo\\te',
	"tab\there",
	"new\nline",
	"é 日本",
	"-- b",
	"x ",
];
const line = fc.constantFrom(
	"one\n",
	"two\n",
	"three\r\n",
	"\n",
	"\t x \n",
	"-- a/b\n",
	"@@ -1 +1 @@\n",
	"\\ No\n",
	"\xe9\n",
	"end",
);
const bytes = fc.oneof(
	{
		weight: 4,
		arbitrary: fc.array(line, { maxLength: 30, size: "max" }).map((lines) => Buffer.from(lines.join(""), "latin1")),
	},
	fc.uint8Array({ maxLength: 400, size: "max" }).map((some) => Buffer.from([0, ...some])),
);
const content = fc.oneof(
	{
		weight: 5,
		arbitrary: fc.tuple(bytes, fc.constantFrom(0o644, 0o644, 0o755)).map(([text, mode]) => file(text, mode)),
	},
	fc.constantFrom("b.txt", "../up", "no where").map(link),
);
/** No name lies below another. */
const tree = fc
	.dictionary(fc.constantFrom(...NAMES), content, { maxKeys: 6 })
	.map((all) => Object.fromEntries(Object.entries(all).filter(([name]) => !("d" in all && name.startsWith("d/")))));
/** What stays of a file: all of it, its bytes under another mode, most of its lines, or nothing. */
const fate = fc.constantFrom("same", "mode", "edit", "edit", "gone");

function changed(old, what) {
	if (what === "gone") return undefined;
	if (old.kind !== "file" || what === "same") return old;
	if (what === "mode") return file(old.bytes, old.mode ^ 0o111);
	return file(Buffer.from(old.bytes.toString("latin1").replace(/two\n|end$/g, "2\n2\n"), "latin1"), old.mode);
}

function plant(root, files) {
	for (const name of fs.readdirSync(root)) if (name !== ".git") fs.rmSync(`${root}/${name}`, { recursive: true });
	for (const [name, { kind, bytes, mode, target }] of Object.entries(files)) {
		fs.mkdirSync(dirname(`${root}/${name}`), { recursive: true });
		if (kind === "link") fs.symlinkSync(target, `${root}/${name}`);
		else fs.writeFileSync(`${root}/${name}`, bytes, { mode });
	}
}

const gitApply = (cwd, ...args) => execFileSync("git", ["apply", ...args], { cwd, stdio: "pipe" });

async function exported(p, text) {
	await p.proposals.requests.export(text, p.ctx);
	return p.said.at(-1);
}

async function compareWithGit(numRuns) {
	const { root } = project();
	const [ours, theirs, patch] = ["ours", "theirs", "x.patch"].map((name) => root(name));
	for (const folder of [ours, theirs]) fs.mkdirSync(folder);
	const umask = process.umask(0o022);
	const seen = [];
	const property = fc.asyncProperty(tree, fc.array(fate, { minLength: 6 }), tree, async (before, fates, written) => {
		const kept = Object.entries(before).map(([name, old], index) => {
			const isInTheWay =
				name === "d"
					? Object.keys(written).some((one) => one.startsWith("d/"))
					: "d" in written && name.startsWith("d/");
			return [name, isInTheWay ? undefined : changed(old, fates[index])];
		});
		for (const folder of [ours, theirs]) plant(folder, before);
		const changes = changesTo(ours, { ...Object.fromEntries(kept), ...written })
			.map((change) => ({ ...change, before: before[change.path.slice(ours.length + 1)] }))
			.filter((change) => JSON.stringify(change.before) !== JSON.stringify(change.after));
		fc.pre(changes.length > 0);
		const p = offline(ours);
		await p.experiment("e", changes);
		fs.rmSync(patch, { force: true });
		expect(await exported(p, patch)).toMatch(/^Wrote/);
		expect(await p.apply()).toMatch(/^Applied/);
		gitApply(theirs, patch);
		expect(treeOf(theirs)).toEqual(treeOf(ours));
		seen.push(fs.readFileSync(patch, "latin1"));
	});
	await fc.assert(property, { numRuns, seed: 23 }).finally(() => process.umask(umask));
	for (const mark of ["GIT binary patch", "old mode", "file mode 120000", "deleted file", "No newline", "@@\n "])
		expect(seen.filter((text) => text.includes(mark)).length, mark).toBeGreaterThan(numRuns / 25);
}

for (const count of [40, 500])
	test(
		`for ${count} random proposals, git apply gives the tree that our apply gives`,
		{ ...variantIf(count > 40), timeout: 400_000 },
		() => compareWithGit(count),
	);

test.each(["sha1", "sha256"])("a binary patch fits a %s repository, also in reverse", async (format) => {
	const p = project({ bin: "\0old" });
	p.sh(`rm -rf .git; git init -q --object-format=${format}; git add .`);
	await p.experiment("e", { bin: "\0new" });
	await exported(p, "../x.patch");
	gitApply(p.at(), "--index", "../x.patch");
	expect(p.read("bin")).toBe("\0new");
	gitApply(p.at(), "--reverse", "../x.patch");
	expect(p.read("bin")).toBe("\0old");
});

test("the patch is against the files as they are now, from the repository's top, and names what it cannot hold", async () => {
	const p = project({ "sub/a": numbered(20), key: "k\n" });
	const below = offline(p.at("sub"));
	await below.experiment("e", changesTo(p.at(), { "sub/a": `top\n${numbered(20)}`, key: file("k\n", 0o600) }));
	p.put("sub/a", `${numbered(20)}mine\n`);
	expect(await exported(below, "e 'my fix.patch'")).toMatch(
		/^Wrote my fix\.patch\. e: Not checked\..* mode of \.\.\/key\..* top folder\.$/,
	);
	expect(p.read("sub/my fix.patch")).toMatch(
		/^Not checked\n.*mode of \.\.\/key.*\n\ndiff --git a\/sub\/a b\/sub\/a\n/s,
	);
	gitApply(p.at(), "sub/my fix.patch");
	expect(p.read("sub/a")).toBe(`top\n${numbered(20)}mine\n`);
});

test("a file that git stores through a filter is named", async () => {
	const p = project({ ".gitattributes": "*.bin filter=lfs\n", "a.bin": "\0a", b: "b\n" });
	await p.experiment("e", { "a.bin": "\0A", b: "B\n" });
	expect(await exported(p, "../x.patch")).toMatch(/Not checked\. Git may refuse a\.bin, which/);
});

test("an export that cannot be whole writes nothing, and says why", async () => {
	const p = project({ a: "one\n", taken: "mine" });
	expect(await exported(p, "x.patch")).toBe("Nothing was exported. There are no proposals.");
	await p.experiment("left", { a: "left\n" });
	await p.experiment("right", { a: "right\n" });
	await p.write(p.root("outside/file"), "x");
	fs.symlinkSync("nowhere", p.at("dangling"));
	const before = treeOf(p.at());
	for (const [text, cause] of [
		["", "There is no path"],
		["left", "There is no path"],
		["left -", "There is no path"],
		["x.patch", "conflict.* Name one proposal. Open: 1. left, 2. right"],
		["lfet x.patch", 'No proposal is named "lfet"'],
		["left my fix.patch", "quote a path that has spaces"],
		["3 x.patch", "outside the project"],
		["left taken", "taken exists, and is not overwritten"],
		["left dangling", "dangling exists"],
		["left no/x.patch", "no such file or directory"],
	])
		expect(await exported(p, text), text).toMatch(new RegExp(`^Nothing was exported\\. .*${cause}`));
	expect(treeOf(p.at())).toEqual(before);
});
