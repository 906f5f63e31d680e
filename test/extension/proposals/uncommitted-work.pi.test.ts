import { chmodSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { file, numbered, treeOf } from "../../support/changes.ts";
import { counted, interrupted, onEachBackend, reviewed, tried } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, call } from "../../support/model.ts";
import { project } from "../../support/proposals.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

/** A branch `other` that differs in two files, and an edit and a new file that the user has not committed. */
function withWork(world) {
	writeFiles(world.project, { "b.txt": "b\n", "fix.txt": "broken\n" });
	world.git("add", ".");
	world.git("commit", "-qm", "Second");
	world.git("checkout", "-qb", "other");
	writeFiles(world.project, { "a.txt": "one\ntwo\nother\n", "b.txt": "other\n" });
	world.git("commit", "-qam", "Other");
	world.git("checkout", "-q", "trunk");
	writeFiles(world.project, { "a.txt": "one mine\ntwo\nthree\n", "notes.txt": "my notes\n" });
}

onEachBackend((start) => {
	test("a stash that git can put back only in part is not said to be left out", async () => {
		const { pi } = await start();
		const said = await tried(pi, "sed -i s/two/2/ a.txt; echo old > new; git stash -qu; echo again > new");
		expect(said).toMatch(/put back only in part\. Proposed.*a\.txt, new/);
	});

	test("an experiment that only looks at another commit leaves no proposal, however it got there", async () => {
		const { world, pi, before } = await start({ prepare: withWork });
		for (const look of [
			"git stash && git checkout other && cat b.txt 2>&1 | tail",
			"git stash -u -q; git switch -q --detach other",
			"git checkout -q HEAD~1",
			"git stash -q; git reset -q --hard other",
		]) {
			expect(await tried(pi, look), look).toMatch(/only gone to look.*no proposal/);
		}
		expect([counted(pi), world.hash()]).toEqual([undefined, before]);

		expect(await tried(pi, "git stash -q && git merge -q other && git stash pop -q")).toMatch(
			/: a\.txt, b\.txt \(\+2 -2\)\.\]$/,
		);
		await pi.tries("experiment start e; experiment discard");
		const onBranch =
			"git checkout -qb fix && echo fixed > fix.txt && git commit -qm Fix fix.txt && git checkout -q trunk";
		expect(await tried(pi, onBranch)).toMatch(/: fix\.txt \(\+1 -1\)/);
	});

	test("what takes away uncommitted work is marked and named, and only the dialog applies it", async () => {
		const { world, pi } = await start({ prepare: withWork });
		const before = treeOf(world.project);
		const said = await tried(pi, "git stash -u && git checkout other && echo more >> b.txt");
		expect(said).toMatch(/ended on commit.*takes away uncommitted work in a\.txt, notes\.txt/);
		expect(await reviewed(pi)).toMatch(
			/! made on commit.*\n! edit a\.txt .* · takes away your uncommitted work\n! delete notes\.txt .* · takes away your uncommitted work\n {2}replace b\.txt/,
		);
		expect(await pi.says("/discuss proposals apply")).toMatch(
			/^Nothing was changed.*a\.txt, notes\.txt.*use \/discuss proposals\.$/,
		);
		expect(treeOf(world.project)).toEqual(before);

		await pi.tries("experiment start further; sed -i 's/one mine/one mine too/' a.txt; echo more >> notes.txt");
		expect(await pi.says("/discuss proposals apply")).toMatch(
			/^Applied the proposal to a\.txt, notes\.txt\. Not checked\. Undo.* Not applied: experiment e/,
		);
		await pi.command("/discuss proposals undo");
		pi.answers.push(/experiment e/, "Apply");
		expect(await pi.says("/discuss proposals")).toMatch(
			/That took away your uncommitted work in a\.txt, notes\.txt\. Undo/,
		);
		await pi.command("/discuss proposals undo");
		expect(treeOf(world.project)).toEqual(before);
	});

	test("a stash or an interrupt costs neither the earlier version nor the new work", async () => {
		const { world, pi } = await start({ prepare: withWork });
		const end = () => pi.notifications.at(-1);
		await interrupted(pi, "experiment start e; echo fixed > fix.txt; git stash; WAIT; git stash pop");
		expect(end()).toMatch(/stash was put back.*: fix\.txt \(\+1 -1\)\. Not checked\. See [^.]*\.$/);
		await interrupted(pi, "experiment start e; git stash; WAIT; git stash pop");
		expect(await tried(pi, "git stash -u")).toMatch(/: fix\.txt \(\+1 -1\)\.\]$/);
		await interrupted(pi, "experiment start e; cp fix.txt $TMPDIR; git checkout fix.txt; WAIT; cp $TMPDIR/fix.txt .");
		expect([end(), counted(pi)]).toEqual([expect.stringMatching(/earlier proposal stays as it was/), "📝 1 proposal"]);

		await interrupted(pi, "experiment start e; echo half > fix.txt; WAIT");
		expect(await tried(pi, "cp fix.txt seen; git stash -q; echo debug >> b.txt")).toMatch(
			/stashed is left out.*earlier proposal stays/,
		);
		expect(await pi.says("/discuss proposals apply")).toMatch(
			/^Applied the proposal to fix\.txt.*Not applied: the unfinished run/,
		);
		expect(["fix.txt", "a.txt"].map(world.read)).toEqual(["fixed\n", "one mine\ntwo\nthree\n"]);
		await pi.command("/discuss proposals undo");

		const [resumed] = await pi.tries("experiment start e; cat seen fix.txt");
		expect([resumed, counted(pi)]).toEqual([expect.stringMatching(/^half\nhalf\n/), "📝 1 proposal"]);
	});

	test("every stash comes back, with its untracked files, and none costs the earlier version", async () => {
		const { pi } = await start({ prepare: (world) => writeFiles(world.project, { "notes.txt": "mine\n" }) });
		expect(await tried(pi, "git stash -uq")).toMatch(/changed no files/);
		expect(await tried(pi, "echo new > feature.js; git stash -uq")).toMatch(/put back.*: feature\.js \(/);
		expect(await tried(pi, "git stash -uq; git stash apply -q")).toMatch(/"e"\. Proposed/);
		await tried(pi, "echo fixed > a.txt");
		expect(await tried(pi, "git stash -q; echo debug >> a.txt; git stash -q")).toMatch(
			/stashed besides is left out.*earlier proposal stays as it was/,
		);
	});

	test("a commit counts only if it builds on the user's, and is still on a branch or checked out", async () => {
		const prepare = (world) => {
			withWork(world);
			world.git("checkout", "-q", ".");
			world.git("branch", "behind", "other~1");
			world.git("branch", "-u", "other", "behind");
		};
		const { pi } = await start({ prepare });
		const fix = "echo fixed > fix.txt; git commit -qam Fix";
		for (const [command, said] of [
			["git checkout -qb review; git merge -q --no-ff -m M other; git checkout -q trunk", /"e"\. It changed no/],
			[
				"git checkout -q HEAD~1; git checkout -q behind; git checkout -q HEAD~1; git merge -q other",
				/only gone to look.*no proposal/,
			],
			[`git checkout -qb t; ${fix}; git checkout -q trunk; git branch -D t; echo > c`, /left out.*: c \(\+1 -0\)\.\]$/],
			[`git checkout -q other; ${fix}; git checkout -q trunk`, /What it committed in \w+ is not.*no proposal/],
			[`git worktree add -qb t $TMPDIR/t; cd $TMPDIR/t; ${fix}`, /What it committed in \w+ is not.*no proposal/],
			[`git checkout -qb t; ${fix}; git checkout -q other`, /gone to look.*checked out again.*: fix\.txt \(/],
			["git reset -q HEAD~1; echo > c", /"e"\. Proposed, not applied: c \(\+1 -0\)\.\]$/],
			["git reset -q --soft HEAD~1; echo fixed > fix.txt", /"e"\. Proposed, not applied: fix\.txt \(/],
			["git config core.logAllRefUpdates false; rm -r .git/logs; git checkout -q other", /only gone to look/],
		]) {
			expect(await tried(pi, command), command).toMatch(said);
			await pi.tries("experiment start e; experiment discard");
		}

		await tried(pi, "echo fixed > fix.txt");
		expect(await tried(pi, "git checkout -qf other")).toMatch(/earlier proposal stays as it was/);
		await tried(pi, "git stash -q; git checkout -q other; echo more >> b.txt");
		await tried(pi, "true");
		expect(await pi.says("/discuss proposals apply")).toMatch(/^Applied the proposal to fix\.txt\..*unfinished run/);
		await pi.command("/discuss proposals discard");
		await tried(pi, "git stash -q; git checkout -q other; echo more >> b.txt; git commit -qam More; git stash pop -q");
		await tried(pi, "true");
		expect(await pi.says("/discuss proposals apply")).toMatch(/^Nothing was changed.*made on commit/);
	});

	test("a finished run that undoes its changes withdraws the proposal, and says so", async () => {
		const { pi } = await start();
		await tried(pi, "echo more >> a.txt");
		expect(await tried(pi, "git checkout a.txt")).toMatch(/proposal is withdrawn/);
		expect(counted(pi)).toBeUndefined();
	});

	test("a file that is made anew keeps the user's mode, and a touch by the user is no conflict", async () => {
		const names = ["a.txt", "b.txt", "fix.txt", "notes.txt"];
		const modes = { "a.txt": 0o664, "b.txt": 0o600, "fix.txt": 0o664, "notes.txt": 0o660 };
		const prepare = (world) => {
			withWork(world);
			for (const name of names) chmodSync(join(world.project, name), modes[name]);
		};
		const { world, pi } = await start({ prepare });
		expect(await tried(pi, "echo x >> b.txt; git stash -uq; git stash pop -q; git checkout -q b.txt")).toMatch(
			/changed no files/,
		);

		const touch = () => {
			for (const name of names) utimesSync(join(world.project, name), new Date(), new Date());
			return bash(
				"git stash -uq; git stash pop -q; for f in a.txt b.txt notes.txt; do echo more >> $f; done; chmod +x notes.txt",
			);
		};
		await pi.prompt("go", bash("experiment start e"), touch, "done");
		await tried(pi, "chmod 644 fix.txt");
		await tried(pi, "true");
		expect(await pi.says("/discuss proposals apply")).toMatch(
			/^Applied the proposal to a\.txt, b\.txt, fix\.txt, notes\.txt\. Not checked\. Undo/,
		);
		expect(names.map((name) => statSync(join(world.project, name)).mode & 0o777)).toEqual([0o664, 0o600, 0o644, 0o770]);

		const edit = () => {
			writeFiles(world.project, { "b.txt": "B\nmore\n" });
			return call("write", { path: "b.txt", content: "b\nmore\nmodel's\n" });
		};
		await pi.prompt("go", bash("experiment start f"), edit, "done");
		expect(await pi.says("/discuss proposals apply")).toMatch(/b\.txt: it was changed while the experiment ran/);
	});
});

const CODE = `${numbered(5)}return a * b;\n${numbered(5, "rest")}`;
const mine = (line) => CODE.replace("return a * b;\n", line);

test.each([
	["reverts it", mine("return a - b;\n"), CODE, true],
	["reverts it and edits elsewhere", mine("return a - b;\n"), `${CODE}more\n`, true],
	["reverts one of two edits", `top\n${mine("return a - b;\n")}`, `top\n${CODE}`, true],
	["drops the user's line and edits the next", mine("log(a, b);\nreturn a * b;\n"), mine("return a + b;\n"), true],
	["drops the user's word and edits that line", mine("return await a * b;\n"), mine("return a + b;\n"), true],
	["reverts it and adds to that line", mine("return a - b;\n"), mine("return a * b; // as it was\n"), true],
	["brings back lines that the user removed", mine(""), `${CODE}more\n`, true],
	["takes back an indentation", mine("\treturn a * b;\n"), `${CODE}more\n`, true],
	["replaces a binary edit", "\0mine", "\0theirs", true],
	["deletes the file", mine("return a - b;\n"), undefined, true],
	["corrects the user's line", mine("return a - b;\n"), mine("return a + b;\n"), false],
	["replaces the word that the user added", mine("return await a * b;\n"), mine("return yield a * b;\n"), false],
	["edits the line beside it", mine("log(a, b);\nreturn a * b;\n"), mine("log(a, b);\nreturn a + b;\n"), false],
	["drops a small part of it", mine(numbered(9, "my")), mine(numbered(8, "my")), false],
	["moves it", mine("return a * b;\nlog(a, b);\n"), `log(a, b);\n${CODE}`, false],
	["deletes a file with no edit", CODE, undefined, false],
])("a change to an edited file that %s", async (_name, users, proposed, isMarked) => {
	const p = project({ a: CODE });
	p.put("a", users);
	await p.experiment("e", { a: proposed });
	expect((await p.labels())[0].includes("takes away your uncommitted work")).toBe(isMarked);
	expect((await p.apply()).startsWith("Applied")).toBe(!isMarked);
});

test("staged work, a deletion and a mode count too, but not a rename or what git stores with other line endings", async () => {
	const p = project({
		".gitattributes": "*.bat text eol=crlf\n",
		"a.bat": "a\r\n",
		gone: "g\n",
		run: "r\n",
		staged: "s\n",
	});
	rmSync(p.at("gone"));
	p.sh("chmod +x run; echo mine >> staged; git add staged; echo new > untracked; echo more > other");
	const wanted = {
		"a.bat": undefined,
		gone: "g\n",
		run: file("r\n"),
		staged: "s\n",
		untracked: undefined,
		renamed: "new\n",
	};
	expect(await p.experiment("e", wanted)).toMatch(/takes away uncommitted work in gone, run, staged\. See/);
	await p.write("other", "something else entirely\n");
	expect((await p.labels())[1]).toMatch(/^! replace other .* takes away your uncommitted work$/);
	p.sh("git add -A; git commit -qm Mine");
	expect(await p.apply()).toMatch(/^Applied 2 proposals/);
});

test("an edit on top of staged work counts by itself, and one that moves to another file is not lost", async () => {
	const p = project({ a: CODE, b: CODE, c: CODE });
	const staged = CODE + numbered(10, "staged");
	p.put("a", staged);
	p.sh("git add a; echo unstaged >> a; echo my line >> b; echo my helper >> c");
	const wanted = {
		a: `top\n${staged}`,
		b: undefined,
		renamed: `top\n${CODE}my line\n`,
		c: CODE,
		helper: "my helper\n",
	};
	expect(await p.experiment("e", wanted)).toMatch(/takes away uncommitted work in a\. See/);
});

tuiTest.eachWidth("lost work and left-out files stand out, and an apply is undone, at %i columns", async (columns) => {
	const world = await createWorld({ files: { ".gitignore": "dist/\nlib/\n" } });
	withWork(world);
	const work = "git checkout -q a.txt; mkdir dist; touch dist/{a,b}.js; head -c 5000000 /dev/urandom > big.bin";
	world.model.will(
		[bash(`experiment start e; ${work}`), call("write", { path: "lib/sum.js", content: "sum\n" })],
		"Tried.",
	);
	const pi = await world.tui(["--discuss", "try it"], { columns, rows: 24 });
	await pi.sees(/uncommitted work in a\.txt\. Left out: big\.bin.*1 proposal/);
	await pi.submit("/discuss proposals");
	await pi.sees(/! left out: big\.bin.*! edit a\.txt \(\+1 -1\) · takes away your uncommitted work.*→ Keep for later/);
	pi.press("Down", "Enter");
	await pi.sees("Undo it with /discuss proposals undo.");
	await pi.submit("/discuss proposals undo");
	await pi.sees(/Undid the apply to a\.txt, lib\/sum\.js\. The proposal is open again\..*1 proposal/);
	expect([world.read("a.txt"), world.has("lib")]).toEqual(["one mine\ntwo\nthree\n", false]);
});
