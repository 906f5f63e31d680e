import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { interrupted, onEachBackend, reviewed } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, edit, write } from "../../support/model.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

const PROVEN = "Check passes, and fails without the change";
const PASSES = "Check passes, but also without the change";
const assertion = (call, value) =>
	`require("assert").equal(require("./sum.js")${call}, ${value}); console.log("ok ${value}");\n`;
const FILES = {
	".gitignore": "node_modules/\nout/\n*.local.js\n",
	"package.json": { scripts: { test: "node sum.test.js", lint: "true" } },
	"sum.js": "// Adds.\n\n\nmodule.exports = (a, b) => a - b;\n",
	"sum.test.js": assertion("(1, 2)", 3),
};
const FIX = edit("sum.js", "a - b", "a + b");
const CHECK = "experiment check node sum.test.js";
const opening = async (pi) => (await reviewed(pi)).split("\n").slice(1).join("\n");
const firstLine = async (pi) => (await opening(pi)).split("\n")[0];

onEachBackend((start, backend) => {
	test("a fix is proven, and the proof follows the proposal through a restart, an apply and an undo", async () => {
		const { world, pi, before } = await start({ files: FILES });
		const [, , , report, after, ended] = await pi.tries(
			"experiment start fix",
			FIX,
			write("more.test.js", assertion("(2, 2)", 4)),
			"experiment check 'node more.test.js && echo x > made && echo x >> sum.js'",
			"ls made; node sum.test.js",
			"experiment stop",
		);
		expect(report).toMatch(/^Check passes, and fails without the change\nWith: exit 0\n│ ok 4\nWithout: exit 1\n│ /);
		expect(after).toMatch(/made.*No such file.*ok 3/s);
		expect(ended).toMatch(new RegExp(`more.*, sum\\.js .* ${PROVEN}\\. See /discuss proposals\\.\\]$`));
		expect([pi.notifications, world.hash()]).toEqual([[], before]);
		const notice = world.model.userTexts().find((text) => text.startsWith("[DISCUSS"));
		expect([notice.includes("`experiment check"), notice.length < 1200]).toEqual([true, true]);

		await pi.stop();
		const next = await world.rpc("--continue");
		expect(await opening(next)).toMatch(/^Check passes, and fails without the change\n\$ node more.*│ ok 4/s);
		writeFiles(world.project, { "notes.txt": "mine\n" });
		expect(await firstLine(next)).toBe(`${PROVEN}; your files have changed since`);
		rmSync(join(world.project, "notes.txt"));
		execFileSync("git", ["commit", "-qm", "Nothing", "--allow-empty"], { cwd: world.project, env: world.env });
		expect(await next.says("/discuss proposals apply")).toContain(` ${PROVEN}. `);
		await next.command("/discuss proposals undo");
		expect(await firstLine(next)).toBe(PROVEN);

		next.answers.push("Choose files to apply", /more\.test/, /^Apply 1/);
		expect(await next.says("/discuss proposals")).toMatch(/^Applied.* Changed since its check\./);
		expect(await firstLine(next)).toBe("Changed since its check; your files have changed since");
		await next.command("/discuss proposals undo");
		writeFiles(world.project, { "sum.js": FILES["sum.js"].replace("Adds", "Sums") });
		expect(await opening(next)).toMatch(/^Changed since its check; your files.*\n\$ node more[^│]*merged with your/);
		next.answers.push("Check again");
		expect(await firstLine(next)).toBe(PROVEN);
	});

	test("broken code never reads as checked", async () => {
		const { pi } = await start({ files: FILES });
		const tries = async (...calls) => {
			const results = await pi.tries("experiment start e && experiment discard", "experiment start e", ...calls);
			return [await opening(pi), ...results.slice(2)];
		};
		const BREAK = "sed -i 's/a . b/a * b/' sum.js";

		const [piped] = await tries(BREAK, "node sum.test.js 2>&1 | tail -3", "git diff");
		expect(piped).toMatch(/^Not checked\n {2}edit/);
		expect(pi.ui("select").at(-1).options.at(-1)).toBe("Check with node sum.test.js…");
		await pi.prompt("and?");
		expect(
			pi.model
				.userTexts()
				.join("\n")
				.match(/Not checked\. See [^.]*\. Do not call it tested/g),
		).toHaveLength(1);

		const [failed, , filtered, quoted] = await tries(
			BREAK,
			`${CHECK} 2>&1 | tail -1`,
			"experiment check 'node sum.test.js | tail -3'",
			"git diff",
		);
		expect(filtered).toMatch(/^It ran on a fresh copy.*\n+\[Check fails\. /);
		expect(quoted).toMatch(/^Check fails\n.*exited with code 1/s);
		expect(failed).toMatch(/^Check fails\n/);

		const [edited] = await tries(FIX, CHECK, BREAK);
		expect(edited).toMatch(/^Changed since its check\n\$ node sum\.test\.js\n {2}edit/);
		expect(pi.notifications.at(-1)).toMatch(/Changed since its check\. See/);

		const [weakened] = await tries(BREAK, write("sum.test.js", "console.log('fine');\n"), CHECK);
		expect(weakened).toMatch(/^Check passes, but also without the change\n.*\n! the original tests fail with the/);
		expect(pi.notifications.at(-1)).toContain(`${PASSES} · the original tests fail`);

		const needy = `echo 'module.exports = (a, b) => a + b' > add.local.js; echo 'module.exports = require("./add.local.js")' > sum.js`;
		const [lacking, passed, report] = await tries(`${needy}; node sum.test.js`, CHECK);
		expect([passed, lacking]).toEqual([expect.stringContaining("ok 3"), expect.stringMatching(/^Check fails\n/)]);
		expect(report).toMatch(/Cannot find module.*Left out: add\.local\.js \(ignored by git\)\. .*`write` it/s);
		const [, , again] = await pi.tries("experiment start e", edit("add.local.js", "b) ", "b)  "), "experiment check");
		expect(again).toMatch(/^Check passes, and fails without the change\n\$ node sum/);

		const [redefined] = await tries("sed -i 's/node sum.test.js/true/' package.json", "experiment check npm test");
		expect(redefined).toMatch(/\n! changes what the command runs: package\.json\n/);
		expect(await pi.says("/discuss proposals apply")).toContain("changes what the command runs: package.json.");
	});

	test("no stale build counts, on either side or afterwards", async () => {
		const Makefile = "$(OUT)/app: app.txt\n\tmkdir -p $(OUT) && cp app.txt $@\ntest: $(OUT)/app\n\tgrep new $<\n";
		const prepare = ({ project }) => execFileSync("make", ["OUT=out"], { cwd: project });
		const { pi } = await start({ files: { ...FILES, Makefile, "app.txt": "old\n" }, prepare });
		const elsewhere = 'make -s test OUT="$TMPDIR/build"';
		const [, unbuilt, inside, outside, after] = await pi.tries(
			`experiment start && echo new > app.txt && make -s test OUT=out && ${elsewhere}`,
			"experiment check grep new out/app",
			"experiment check make -s test OUT=out",
			`experiment check ${elsewhere}`,
			elsewhere,
		);
		expect(unbuilt).toMatch(/^Check fails\n.*must build.*Left out: out\/app/s);
		expect([inside, outside].map((report) => report.split("\n")[0])).toEqual([PROVEN, PROVEN]);
		expect(after).toMatch(/^new\n/);
		const [another] = await pi.tries(`experiment start idle && echo > b && experiment check ${elsewhere}`);
		expect(another).toMatch(/^Check fails\n/);
	});

	test("a run does not fail for want of the script or the test that the command names", async () => {
		const suite = "import unittest, calc\nclass T(unittest.TestCase):\n  def test_one(self): pass\n";
		const { pi } = await start({ files: { "calc.py": "value = 1\n", "test_calc.py": suite } });
		const [, script, , named] = await pi.tries(
			"experiment start && echo '# Better.' >> calc.py && cp test_calc.py repro.py",
			"experiment check python3 -m unittest repro",
			"rm repro.py; echo 'value = 2' > calc.py; echo '  def test_two(self): assert calc.value == 2' >> test_calc.py",
			"experiment check python3 -m unittest test_calc.T.test_two",
		);
		expect(script).toMatch(/^Check passes, but also without the change\n! changes what the command runs: repro\.py/);
		expect(named).toMatch(/^Check passes, and fails without the change\nWith: /);
	});

	test("a check has the experiment's virtual environment, also when the user repeats it", async () => {
		const files = {
			"src/app.py": "value = 1\n",
			"tests/test_app.py": "import app, dependency\nassert app.value == dependency.wanted\n",
		};
		const { world, pi } = await start({ files });
		const install = `python3 -m venv --without-pip .venv && site=$(echo .venv/lib/*/site-packages)
			echo "wanted = 2" > $site/dependency.py && echo "$PWD/src" > $site/app.pth`;
		const [, , report] = await pi.tries(
			`experiment start e && ${install}`,
			edit("src/app.py", "1", "2"),
			". .venv/bin/activate && cd tests && experiment check python test_app.py",
		);
		expect(report).toMatch(
			/^Check passes, and fails.*AssertionError\nUsed packages that the experiment installed: \.venv\n/s,
		);
		expect(await pi.says("/discuss proposals check e")).toMatch(
			/^Check passes, and fails.*\n\$ \. \.venv.* && cd tests/,
		);
		await pi.stop();
		const { stderr } = await world.run(["--continue", "-p", "/discuss proposals check e"]);
		expect(stderr).toMatch(/\nNot checked\n.*installed in \.venv is gone/s);
	});

	test("a check starts its own server, and never reaches the experiment's", async () => {
		const port = 20_000 + (process.pid % 10_000);
		const files = {
			"server.js": `require("http").createServer((_, to) => to.end("old")).listen(${port}, "127.0.0.1");\n`,
		};
		const { pi } = await start({ files, settings: { sharedLocalPorts: true } });
		const get = `curl -s --noproxy '*' 127.0.0.1:${port}`;
		const wait = `for n in $(seq 300); do ${get} && break; kill -0 $! || break; sleep 0.1; done`;
		const own = `experiment check "node server.js & ${wait.replaceAll("$", "\\$")}; ${get} | grep -q new"`;
		const [, alone, , borrowed, beside, after] = await pi.tries(
			"experiment start && sed -i s/old/new/ server.js",
			own,
			`node server.js >/dev/null & ${wait}`,
			`experiment check ${get}`,
			own,
			get,
		);
		expect(alone).toMatch(/^Check passes, and fails without/);
		expect(borrowed).toMatch(/^(?:Check fails|Not checked)\n/);
		expect(beside).toMatch(backend === "bubblewrap" ? /^Check passes, and fails/ : /^Not checked.*End that first/s);
		expect(after).toMatch(/^new\n/);
	});

	test("a run that was stopped, or that the sandbox hindered, is no evidence", async () => {
		const files = { ...FILES, "run.txt": "sleep 600\n", "load.txt": "cat secret.txt\n", "secret.txt": "x\n" };
		const { pi } = await start({ files, settings: { hide: { paths: ["secret.txt"] } } });
		const [, late, hindered, refused, proven] = await pi.tries(
			"experiment start e && echo true | tee run.txt load.txt && sed -i s/-/+/ sum.js",
			bash("experiment check 'eval $(cat run.txt)'; echo more", { timeout: 3 }),
			"experiment check 'eval $(cat load.txt)'",
			"experiment check 'git push'",
			CHECK,
		);
		expect(late).toMatch(/^Not checked\n.*: It timed out\.\n+Command timed out/s);
		expect(hindered).toMatch(/^Not checked\n.*Without: exit 1, which does not count\. Hidden from/s);
		expect(refused).toMatch(/^Discuss mode: `git push`/);
		expect(proven).toContain(PROVEN);
		await interrupted(pi, "experiment start e && experiment check 'WAIT'");
		expect(await opening(pi)).toMatch(/^Not checked\n.*\nWith the change: It was interrupted\./);
	});

	test("the user checks alternatives, and a script learns the result from the exit status", async () => {
		const { world, pi } = await start({ files: FILES });
		await pi.tries(
			"experiment start good && sed -i s/-/+/ sum.js && NO_COLOR=1 node sum.test.js 2>&1 | tail -5",
			"experiment start bad && sed -i s/-/*/ sum.js",
		);
		pi.answers.push(/good/, /^Check with/, ({ prefill }) => `${prefill} && echo edited`);
		await pi.command("/discuss proposals");
		expect(pi.ui("select")[2].title).toContain(`${PROVEN}\n$ NO_COLOR=1 node sum.test.js && echo edited\n`);
		expect(pi.ui("setWidget").flatMap(({ widgetLines }) => widgetLines)).toContain("Checking without the change (0 s)");
		expect(await pi.says("/discuss proposals check bad")).toMatch(/^Nothing was checked\. No command is known/);
		expect(await pi.says("/discuss proposals check npm test")).toMatch(/named "npm".*Open: 1\. good, 2\. bad\./);
		expect(await pi.says("/discuss proposals check 2 git push")).toMatch(/^Nothing was checked: `git push`/);
		expect(await pi.says("/discuss proposals check bad 'node sum.test.js | cat'")).toMatch(/^Check fails\n/);
		await pi.command("/discuss proposals");
		expect(pi.ui("select").at(-1).options).toEqual([
			`1. experiment good: 1 file (+1 -1) · ${PROVEN}`,
			"2. experiment bad: 1 file (+1 -1) · Check fails",
		]);
		await pi.stop();

		const good = await world.run(["--continue", "-p", "/discuss off", "/discuss proposals check good"]);
		expect(good).toMatchObject({
			status: 0,
			stderr: expect.stringMatching(/Checking with the change….*Check passes/s),
		});
		for (const name of ["bad", "none"])
			expect((await world.run(["--continue", "-p", `/discuss proposals check ${name}`])).status).toBe(1);
	});
});

tuiTest.eachWidth("a check is made, stopped and read in the review, at %i columns", async (columns) => {
	const world = await createWorld({ files: FILES });
	world.model.will([bash("experiment start fix"), FIX, bash("node sum.test.js | tail")], "Fixed.");
	const pi = await world.tui(["--discuss", "fix it"], { columns, rows: 24 });
	await pi.sees(/Not checked\..*1 proposal/);
	await pi.submit("/discuss proposals");
	await pi.sees(/Proposal: .* Not checked .*Check with node sum\.test\.js…/);
	pi.press("Up", "Enter");
	await pi.sees(/The command to check it with.*node sum\.test\.js/);
	pi.type("; sleep 600");
	pi.press("Enter");
	await pi.sees(/Checking with the change \([1-9]/);
	pi.press("Escape");
	await pi.sees(/Proposal: .* Not checked .*It was interrupted\./);
	pi.press("Up", "Enter");
	await pi.sees("The command to check it with");
	pi.press(...Array(11).fill("BSpace"), "Enter");
	await pi.sees(
		/Check passes, and fails without the change \$ node sum\.test\.js.*Without the change: exit 1.*\+4 .*Check again/,
	);
});

test("checks stored in format 4 open whole", async () => {
	const world = await createWorld({ files: FILES });
	const fixture = readFileSync(join(import.meta.dirname, "../../fixtures/proposals-v4.jsonl"), "utf8");
	writeFiles(world.root, { "stored.jsonl": fixture.replaceAll('"/project', `"${world.project}`) });
	const pi = await world.rpc("--session", join(world.root, "stored.jsonl"));
	pi.answers.push(/^1\./);
	await pi.command("/discuss proposals");
	// The commit that they were made on is not this repository's.
	expect(pi.ui("select")[0].options).toEqual([
		`1. experiment fix: 3 files (+3 -3) · ${PROVEN}; your files have changed since · the original tests fail with the change · changes what the command runs: package.json · used the experiment's node_modules`,
		"2. experiment other: 1 file (+1 -1) · Check fails; your files have changed since",
	]);
	expect(pi.ui("select")[1].title).toMatch(/\$ npm test -s\n.*│ ok 4\n.*Used packages .*: node_modules\n/s);
});
