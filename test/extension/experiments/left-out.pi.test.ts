import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProject } from "../../../sandbox/project/root.ts";
import { numbered } from "../../support/changes.ts";
import { onEachBackend, reviewed, tried } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { edit, write } from "../../support/model.ts";
import { project } from "../../support/proposals.ts";

onEachBackend((start, backend) => {
	test("a lock file that is too long to show leaves room for the files after it", async () => {
		const { pi } = await start();
		await tried(pi, "seq 9000 > package-lock.json; echo the fix > test.js");
		expect(await reviewed(pi)).toMatch(
			/more changed lines not shown\n\n── create test\.js.*\n\+1 the fix\n\n… The longest/,
		);
	});

	test("what the file tools made is handed over though git ignores it, other ignored files are named, and caches are not", async () => {
		const files = { ".gitignore": "lib/\ndist/\ntarget/\n*.log\n.env\n*.pyc\n", "src/main.js": "" };
		const prepare = (world) => writeFiles(world.project, { ".env": "A=1\nB=2\n" });
		const { world, pi } = await start({ files, prepare });
		const caches =
			"node_modules/x/i.js src/__pycache__/a.pyc dist/.cache/c src/b.pyc target/CACHEDIR.TAG target/debug/app";
		const said = await tried(
			pi,
			[write("src/lib/sum.js", "sum\n"), edit(".env", "B=2", "B=3")],
			`for f in dist/a.js dist/deep/b.js src/lib/gen.js src/a.log src/b.log test.log ${caches}; do mkdir -p $(dirname $f); echo x > $f; done`,
		);
		expect(said).toMatch(
			/\.env, src\/lib\/sum\.js \(\+2 -1\)\. Left out: dist\/ with a\.js, b\.js, src\/a\.log, src\/b\.log, src\/lib\/gen\.js, test\.log \(ignored by git\)\. An ignored/,
		);
		expect((await reviewed(pi)).split("\n\n")[0].split("\n").slice(2)).toEqual([
			"! edit .env (+1 -1) · ignored by git",
			"! create src/lib/sum.js (+1 -0) · ignored by git",
			"  left out: dist/ with a.js, b.js · ignored by git",
			"  left out: src/a.log, src/b.log · ignored by git",
			"  left out: src/lib/gen.js · ignored by git",
			"  left out: test.log · ignored by git",
		]);

		writeFiles(world.project, { ".env": "A=0\nB=2\n" });
		const [seen, , ended] = await pi.tries(
			"experiment start e; cat .env; echo more >> src/lib/sum.js",
			edit("src/lib/gen.js", "x", "y"),
			"experiment stop",
		);
		expect([seen, ended]).toEqual([
			expect.stringMatching(/^A=0\nB=2\n/),
			expect.stringMatching(/src\/lib\/gen\.js, src\/lib\/sum\.js \(/),
		]);
		pi.answers.push("Apply");
		expect(await pi.says("/discuss proposals")).toMatch(/^Not listed: what was set aside from e \(overtaken\)/);
		expect([world.read("src/lib/sum.js"), world.read("src/lib/gen.js"), world.has("dist")]).toEqual([
			"sum\nmore\n",
			"y\n",
			false,
		]);
	});

	test("source files with a cache's name are handed over or named, and an ignored file is never deleted", async () => {
		const prepare = (world) => writeFiles(world.project, { "lib/mine.js": "mine\n" });
		const { pi } = await start({ files: { ".gitignore": "lib/\n" }, prepare });
		const files = "src/venv/create.py src/lib/cache/lru.js venv/pyvenv.cfg venv/bin/python";
		const make = `rm -r lib; for f in ${files}; do mkdir -p $(dirname $f); echo x > $f; done`;
		expect(await tried(pi, edit("lib/mine.js", "mine", "theirs"), make)).toMatch(
			/: src\/venv\/create\.py \(\+1 -0\)\. Left out: src\/lib\/cache\/lru\.js \(ignored/,
		);
	});

	test("a deletion is never proposed without the place that its content went to", async () => {
		const parts = Object.fromEntries([1, 2, 3].map((n) => [`part${n}`, randomBytes(1_500_000)]));
		const files = {
			".gitignore": "*.local\n*.gz\nout/\ndist/\n",
			"notes.txt": numbered(9),
			short: "no newline",
			dead: "dead code\n",
			...parts,
		};
		const { world, pi } = await start({ files });
		for (const [command, held] of [
			["cat part? > all && rm part?", /deleting part1, part2, part3 \(the content is in all\)/],
			[
				"mkdir out; cat a.txt notes.txt > out/all; echo more >> out/all; rm notes.txt",
				/deleting notes\.txt \(the content is in out\/all\)/,
			],
			["cat short a.txt > both.local; rm short", /deleting short \(the content is in both\.local\)/],
			["mkdir out; split -l 3 notes.txt out/; : > notes.txt", /deleting notes\.txt \(the content is in out\//],
			["gzip notes.txt", /deleting notes\.txt \(the content is in notes\.txt\.gz\)/],
			["cat part? | base64 > all && rm part?", /deleting part1, part2, part3 \(the content may be in all\)/],
			["mv notes.txt $TMPDIR/away", /deleting notes\.txt \(the content is in .*\/away\)/],
			["mkdir node_modules; mv notes.txt node_modules", /deleting notes\.txt \(the content is in node_modules/],
			["mv notes.txt ~/notes.txt", /deleting notes\.txt \(the content is in .*home\/notes\.txt\)/],
		]) {
			expect(await tried(pi, command), command).toMatch(new RegExp(`There is no proposal.*${held.source}`));
			await pi.tries("experiment start e; experiment discard");
		}
		const beside = "mkdir dist; cp dead dist; cp dead $TMPDIR; rm dead; gzip -k a.txt; cat part? > all";
		expect(await tried(pi, beside)).toMatch(/: dead \(\+0 -1\)\./);
		await pi.tries("experiment start e; experiment discard");
		await tried(pi, "mv notes.txt notes.local; rm dead; mkdir out; echo built > out/app");
		expect(await pi.says("/discuss proposals apply")).toMatch(
			/^Applied the proposal to dead, notes\.local, notes\.txt\./,
		);
		expect(world.read("notes.local")).toBe(numbered(9));
	});

	test("a fix beside a file that is too large is kept, byte for byte, and survives a restart", async () => {
		const { world, pi } = await start();
		const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
		const fix = `echo ${bytes.toString("base64")} | base64 -d > "it's"`;
		expect(await tried(pi, `${fix}; head -c 4000000 /dev/urandom > big; head -c 70000000 /dev/zero > huge`)).toMatch(
			/: it's \(.*Left out: huge \(too large, at 66\.8 MiB\); big \(too large for the proposal\)/,
		);
		await pi.stop();
		const next = await world.rpc("--continue");
		expect(await reviewed(next)).toMatch(/\n! left out: huge .*\n! left out: big /);
		expect((await next.tries("experiment start e"))[0]).toMatch(/What was left out is gone: huge; big/);
		expect(await reviewed(next)).toMatch(/\n! left out: huge .*\n! left out: big /);
		await next.command("/discuss proposals apply");
		expect(readFileSync(join(world.project, "it's"))).toEqual(bytes);
	});

	test("what an experiment writes in the home folder is told and goes with it, and caches last", async () => {
		const prepare = (world) => writeFiles(world.home, { "shared/util.js": "original\n", ".config/tool/rc": "rc\n" });
		const { world, pi } = await start({ projectName: "home/app", prepare });
		const writes =
			"echo edited > ../shared/util.js; echo new > ~/note; rm ~/.gitconfig; mkdir -p ~/.cache/x; echo warm > ~/.cache/x/c";
		const [wrote, ended] = await pi.tries(`experiment start e; echo x > b.txt; ${writes}`, "experiment stop");
		expect(ended).toMatch(
			/Left out: \S*home\/\.gitconfig, \S*home\/note(, \S*shared\/util\.js)? \(outside the project\)\. See/,
		);
		expect(backend === "bubblewrap" ? ended : wrote).toMatch(/(Left out:|refused writes to) .*shared\/util\.js/);
		expect(await reviewed(pi)).toMatch(/! left out: .* · outside the project/);

		const look = "sh -c 'cat ../shared/util.js ~/.cache/x/c ~/note 2>/dev/null; eval git config user.name'";
		const seen = await pi.tries(look, `experiment start other; ${look}; ${writes}; experiment discard`, look);
		expect(seen).toEqual(Array(3).fill(expect.stringMatching(/^original\nwarm\nT\n/)));
		expect(readFileSync(join(world.home, "shared/util.js"), "utf8")).toBe("original\n");
	});

	test("a repository of dotfiles that ignores everything does not swallow a project below it", async () => {
		const prepare = (world) => {
			rmSync(join(world.project, ".git"), { recursive: true });
			writeFiles(world.home, { ".gitignore": "*\n" });
			execFileSync("sh", ["-c", "git init -q && git add -f .gitignore && git commit -qm Dots"], {
				cwd: world.home,
				env: world.env,
			});
		};
		const { world, pi } = await start({ projectName: "home/code/app", prepare });
		expect(await tried(pi, "sed -i s/two/2/ a.txt; echo new > b.txt")).toMatch(/: a\.txt, b\.txt \(\+2 -1\)\.\]$/);
		await pi.command("/discuss proposals apply");
		expect(["a.txt", "b.txt"].map(world.read)).toEqual(["one\n2\nthree\n", "new\n"]);
	});
});

test("a repository keeps the folders that it merely ignores, and those that it tracks in spite of `*`", () => {
	const some = project({ ".gitignore": "build/\n", "build/out": "" });
	const all = project({ ".gitignore": "*\n", "tracked/a": "", "other/b": "" });
	all.sh("git add -f tracked");
	const tops = [some.at("build"), all.at("tracked"), all.at("other")].map((folder) => findProject(folder).top);
	expect(tops).toEqual([some.at(), all.at(), all.at("other")]);
});

test("half of a rename cannot be chosen by itself", async () => {
	const p = project({ old: numbered(9) });
	await p.experiment("e", { old: undefined, renamed: numbered(10) });
	const answers = ["Choose files to apply", /delete old/, "Apply 1 file"];
	p.ctx.ui.select = async (_title, options) => {
		const answer = answers.shift();
		return options.find((option) => option.match(answer ?? "^$"));
	};
	await p.review();
	expect([p.said.at(-1), p.read("old")]).toEqual([
		expect.stringContaining("old: its content goes to renamed, which is not chosen"),
		numbered(9),
	]);
});
