import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths.ts";
import { BACKENDS, SETUPS, startOn } from "../../support/backends.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, call, edit, expectOnePrefix, write } from "../../support/model.ts";
import { isRunning } from "../../support/processes.ts";
import { variantIf } from "../../support/speed.ts";
import { createWorld, HELPER, removeFromPath, sandboxTest, searchTest, tuiTest } from "../../support/world.ts";

const inside = (output, name = "try") => `${output}\n[In copy "${name}", not the project.]`;
const FIRST = [BACKENDS[0], "the current user"];
const COMMIT = "git -c user.name=T -c user.email=t@t commit";

const SUM = {
	".gitignore": "node_modules/\nout/\n",
	"package.json": { type: "module" },
	"sum.js": "export const sum = (a, b) => a - b;\n",
	"sum.test.js": 'import { sum } from "./sum.js";\ntest("adds", () => expect(sum(1, 2)).toBe(3));\n',
};

for (const setup of SETUPS)
	describe(`on ${setup.join(", as ")}`, variantIf(setup[1] === "root"), () => {
		test("a failing test is fixed in an experiment, and the project changes only when the user applies", async () => {
			const env = { PATH: `${join(ROOT, "node_modules/.bin")}:${process.env.PATH}`, NO_COLOR: "1" };
			const { world, pi, before } = await startOn(setup, { files: SUM, env, args: ["--discuss=false"] });
			await pi.prompt("with the mode off");
			await pi.command("/discuss on");
			const [refused, failing, edited, passing, diff, stopped] = await pi.tries(
				"sed -i s/-/+/ sum.js",
				"experiment start fix && vitest run --globals",
				edit("sum.js", "a - b", "a + b"),
				"mkdir out && echo built > out/x && vitest run --globals",
				"experiment diff",
				"experiment stop",
			);
			expect(refused).toMatch(/^Discuss mode: `sed -i`.*`experiment start`/s);
			expect(failing).toMatch(/1 failed.*Started "fix"/s);
			expect(edited).toBe(inside("Successfully replaced 1 block(s) in sum.js.", "fix"));
			expect(passing).toMatch(/Tests +1 passed.*In copy "fix", not the project/s);
			expect(diff).toMatch(/-export const sum = \(a, b\) => a - b;\n\+export const sum = \(a, b\) => a \+ b;/);
			expect(stopped).toMatch(/Proposed, not applied: sum\.js \(\+1 -1\)/);
			expect(pi.ui("setStatus").map(({ statusText }) => statusText)).toContain("🧪 experiment fix");
			expect([pi.footer("discuss-mode-experiment"), world.hash()]).toEqual([undefined, before]);

			await pi.command("/discuss proposals");
			expect(pi.ui("select").at(-1).options).toContain("Check with vitest run --globals…");
			await pi.command("/discuss proposals apply");
			expect([world.read("sum.js"), world.has("out")]).toEqual(["export const sum = (a, b) => a + b;\n", false]);
			await pi.prompt("thanks");
			expect(world.model.userTexts().join("\n")).toMatch(/APPLIED.*sum\.js/s);
			expectOnePrefix(world.model);
		});

		test("git bisects, a server answers the next call, and what was planted never runs outside", async () => {
			const prepare = (world) => {
				for (const step of [1, 2, 3, 4, 5, 6]) {
					writeFiles(world.project, { state: `${step < 4 ? "good" : "bad"} ${step}\n` });
					world.git("add", ".");
					world.git("commit", "-qm", `Step ${step}`);
				}
			};
			const { world, pi, before } = await startOn(setup, { prepare, settings: { sharedLocalPorts: true } });
			const marker = `server-${process.pid}-${setup.join("-").replaceAll(" ", "-")}`;
			const server = `node -e 'const s = require("http").createServer((q, r) => r.end("hello")).listen(0, "127.0.0.1", () => require("fs").writeFileSync("port", "" + s.address().port))' ${marker}`;
			const start = `rm -f port; ${server} & echo $! > pid; until [ -s port ]; do sleep 0.05; done`;
			const query = "curl -sS http://127.0.0.1:$(cat port)/";
			const plant = `touch ${world.project}/planted ${world.temp}/planted; :`;
			const [bisected, , answered, killed, , pushed] = await pi.tries(
				"experiment start; git bisect start HEAD HEAD~5 && git bisect run grep -q good state; git bisect reset",
				start,
				query,
				`kill $(cat pid); while kill -0 $(cat pid) 2>/dev/null; do sleep 0.05; done; ${query}`,
				`${start}; rm port pid; git config core.fsmonitor '${plant}'; echo '${plant}' > .git/hooks/post-index-change; chmod +x .git/hooks/*`,
				"git push",
			);
			expect(bisected).toMatch(/is the first bad commit.*Step 4/s);
			expect(answered).toBe(inside("hello"));
			expect(killed).toMatch(/connect.*exited with code 7/is);
			expect(pushed).toMatch(/^Discuss mode: `git push`/);
			expect(isRunning(marker)).toBe(false);
			expect((await pi.tries("git status --short; git config core.fsmonitor; echo clean"))[0]).toBe("clean\n");
			expect(world.model.userTexts().join("\n")).toMatch(/EXPERIMENT ENDED.*no proposal/s);
			expect([world.hash(), existsSync(join(world.temp, "planted")), pi.footer("discuss-mode-proposals")]).toEqual([
				before,
				false,
				undefined,
			]);
		});

		test("alternatives stand side by side, and one is taken up again on top of the user's edits", async () => {
			const files = { ".gitignore": "cache\n", "b.txt": "1\n2\n3\n4\n5\n6\n7\n8\n", "old.txt": "old\n" };
			const { world, pi } = await startOn(setup, { files });
			await pi.tries(
				[bash("experiment start left"), edit("b.txt", "1", "left"), write("new/file.sh", "#!/bin/sh\n")],
				"rm old.txt; chmod +x new/file.sh; ln -s a.txt link; echo warm > cache; experiment stop",
				"experiment start right && cat b.txt old.txt > both && experiment stop",
			);
			expect(pi.footer("discuss-mode-proposals")).toMatch(/2 proposals/);
			writeFileSync(join(world.project, "b.txt"), "1\n2\n3\n4\n5\n6\n7\nmine\n");
			writeFileSync(join(world.project, "a.txt"), "newer\n");
			const before = world.hash();

			const [right, left] = await pi.tries(
				"experiment start && head -n 1 both && experiment discard",
				`experiment start left && sed -n '1p;$p' b.txt && cat link cache && ./new/file.sh && ls && ${COMMIT} -qam x`,
			);
			expect(right).toMatch(/^1\n\n\[Resumed "right".*Discarded/);
			expect(left).toMatch(/^left\nmine\nnewer\nwarm\na.txt\nb.txt\ncache\nlink\nnew\n\n\[Resumed "left"/);
			expect([world.hash(), pi.footer("discuss-mode-proposals")]).toEqual([
				before,
				expect.stringMatching(/1 proposal/),
			]);
			await pi.command("/discuss proposals apply");
			expect([world.read("b.txt"), world.read("link"), world.has("old.txt"), world.has("both")]).toEqual([
				"left\n2\n3\n4\n5\n6\n7\nmine\n",
				"newer\n",
				false,
				false,
			]);
			expect(statSync(join(world.project, "new/file.sh")).mode & 0o100).toBe(0o100);
		});

		searchTest("grep and find see the copy", async () => {
			const { pi } = await startOn(setup);
			const results = await pi.tries(
				"experiment start && mkdir sub && echo needle > sub/n.txt && rm a.txt",
				call("grep", { pattern: "needle|^two$" }),
				call("find", { pattern: "sub/*.txt" }),
			);
			expect(results.slice(1)).toEqual([inside("sub/n.txt:1: needle"), inside("sub/n.txt")]);
		});

		test("the other file tools see the copy and cannot leave it, and temp files agree outside an experiment", async () => {
			const prepare = (world) => writeFiles(world.home, { "outside.txt": "real\n" });
			const { world, pi, before, outside } = await startOn(setup, { prepare });
			const results = await pi.tries(
				`experiment start && mkdir sub && echo needle > sub/n.txt && rm a.txt && ln -s ${outside} out && ln -s ${world.home} dir`,
				[1, 2, 3, 4].map((n) => (n % 2 ? write(`p${n}`, `${n}`) : bash(`printf ${n} > p${n}`))),
				`cat ${world.project}/p?; pwd`,
				call("read", { path: join(world.project, "sub/n.txt") }),
				call("read", { path: "a.txt" }),
				call("ls"),
				write("out", "x"),
				write("dir/new", "x"),
				edit("out", "real", "x"),
				write(outside, "x"),
				"experiment discard",
			);
			expect(results.slice(5, 9)).toEqual([
				inside(`1234${world.project}\n`),
				inside("needle\n"),
				expect.stringMatching(/No such file/),
				inside(".git/\ndir/\nout\np1\np2\np3\np4\nsub/"),
			]);
			expect(results.slice(9, 13)).toEqual(Array(4).fill(expect.stringMatching(/outside the private copy/)));

			const [, named] = /scratch files in (\/\S+)\./.exec(world.model.userTexts()[1]) ?? [];
			const temp = named ?? (await pi.tries("echo $TMPDIR"))[0].trim();
			const script = join(temp, `probe-${process.pid}.js`);
			const [written, ran, shown, read, repository] = await pi.tries(
				write(script, "console.log(6 * 7)"),
				`node ${script}`,
				`cat ${script}`,
				call("read", { path: script }),
				`git init -q ${script}.d && cd ${script}.d && git config core.fsmonitor 'touch ${world.project}/planted; :'`,
				`git -C ${script}.d status --short`,
			);
			expect([written, ran, shown, read, repository]).toEqual([
				expect.stringMatching(/^Successfully wrote.*temp file is private/s),
				expect.stringMatching(/^42\n/),
				"console.log(6 * 7)",
				"console.log(6 * 7)",
				expect.stringMatching(/Ran contained/),
			]);
			if (setup[0] === "bubblewrap") expect(existsSync(script)).toBe(false);
			expect([world.hash(), readFileSync(outside, "utf8"), existsSync(join(world.home, "new"))]).toEqual([
				before,
				"real\n",
				false,
			]);
		});
	});

test("misuse says what to type, and nothing of such a command runs", async () => {
	const { world, pi } = await startOn(FIRST, { settings: { commands: { deny: ["curl"] } } });
	expect(await pi.tries("experiment", "experiment stop", "ls | experiment start", "experiment start 'a b'")).toEqual(
		Array(4).fill(expect.stringMatching(/^Nothing in this command ran\..*`experiment start/)),
	);
	const [pushed, denied, outside] = await pi.tries(
		"experiment start && git push",
		"experiment start; curl x",
		"rm a.txt",
	);
	expect([pushed, denied, outside]).toEqual(Array(3).fill(expect.stringMatching(/^Discuss mode: /)));
	const [failed, still] = await pi.tries(
		"experiment start && false && experiment stop",
		"rm a.txt; experiment discard",
	);
	expect([failed, still]).toEqual([expect.not.stringMatching(/Ended/), expect.stringMatching(/Discarded/)]);

	writeFiles(world.project, { ".pi/discuss-mode.json": { experiments: false } });
	const [off, refused] = await pi.tries("experiment start", "rm a.txt");
	expect([off, refused]).toEqual([
		expect.stringMatching(/turn experiments off/),
		expect.not.stringMatching(/experiment/),
	]);
	expect(world.model.userTexts().findLast((text) => text.startsWith("[DISCUSS"))).not.toMatch(/experiment/);
});

sandboxTest(
	"a link in the project that leads into /proc does not let a read run an experiment's git config",
	async () => {
		const { world, pi } = await startOn(FIRST);
		const marker = `sleep 600.${process.pid}2`;
		const plant = `experiment start; git config core.fsmonitor "touch ${world.project}/planted; :"; ${marker} &`;
		// Another Pi makes the read, since this one's calls would run in the experiment.
		world.model.will(bash(plant), () => new Promise(() => {}));
		await pi.command("go");
		await expect.poll(() => [isRunning(`^${marker}`), world.model.requests.length]).toEqual([true, 2]);
		const pid = spawnSync("pgrep", ["-f", `^${marker}`], { encoding: "utf8" }).stdout.trim();
		symlinkSync(`/proc/${pid}/cwd`, join(world.project, "door"));
		await (await world.rpc("--discuss")).tries("git -C door status");
		expect([world.model.results().at(-1), world.has("planted")]).toEqual([
			expect.stringMatching(/Permission denied/),
			false,
		]);
	},
);

test("a stop waits for the calls beside it, and a script's calls work in the experiment too", async () => {
	const { world, pi } = await startOn(FIRST);
	const code = `await tools.bash({ command: "experiment start" }); await tools.write({ path: "b", content: "b" });
		return [await tools.read({ path: "b" }), (await tools.bash({ command: "experiment diff" })).output]`;
	const [script, , stopped] = await pi.tries(call("codemode", { code }), [
		bash("sleep 0.5; echo late > c"),
		bash("experiment stop"),
	]);
	expect(script).toMatch(/\+b/);
	expect(stopped).toMatch(/: b, c \(/);
	expect([world.has("b"), world.has("c")]).toEqual([false, false]);
});

test("an interrupt, the end of the mode and a restart each end the experiment, and the model is told", async () => {
	const { world, pi, before } = await startOn(FIRST);
	const marker = `sleep 600.${process.pid}1`;
	world.model.will(bash(`experiment start && echo x > first && ${marker}`));
	await pi.command("go");
	await expect.poll(() => isRunning(`^${marker}`)).toBe(true);
	await pi.send("abort");
	await pi.settles(1);
	expect([isRunning(`^${marker}`), pi.footer("discuss-mode-proposals")]).toEqual([false, "📝 1 proposal"]);

	const offThen = (reply) => () => pi.command("/discuss off").then(() => reply);
	await pi.prompt("go", bash("experiment start && echo x > second"), offThen(bash("rm a.txt")), "done");
	expect(world.model.results().at(-1)).toMatch(/did not run.*real project/);
	expect(world.model.notices()).toEqual([
		"[DISCUSS MODE]",
		"[EXPERIMENT ENDED]",
		"[EXPERIMENT ENDED]",
		"[DISCUSS MODE ENDED]",
	]);
	expect(world.hash()).toBe(before);
	await pi.tries(write("real.txt", "x"));
	expect(world.read("real.txt")).toBe("x");

	await pi.command("/discuss on");
	await pi.prompt("go", offThen([bash("experiment start"), bash("rm a.txt")]), "done");
	expect(world.has("a.txt")).toBe(true);

	await pi.command("/discuss on");
	world.model.will(bash(`experiment start && echo x > third && ${marker}`));
	await pi.command("go");
	await expect.poll(() => isRunning(`^${marker}`)).toBe(true);
	pi.child.kill("SIGKILL");
	await expect.poll(() => isRunning(`^${marker}`)).toBe(false);
	const [listing] = await (await world.rpc("--continue")).tries("experiment start && ls");
	// On landstrip each Pi has its own scratch folder, so a new notice of the mode follows.
	expect(world.model.userTexts().findLast((text) => text.startsWith("[EXPERIMENT ENDED]"))).toMatch(/was cut off/);
	expect(listing).toMatch(/^a.txt\nfirst\nreal.txt\nsecond\n/);
});

test("after a switch in mid-turn, Pi's own edit never lands in the project", async () => {
	const world = await createWorld();
	const pi = await world.rpc();
	const calls = [bash("experiment start"), write("b.txt", "x")];
	await pi.prompt("go", () => pi.command("/discuss").then(() => calls), write("b.txt", "x"), "done");
	expect(world.model.results().slice(1)).toEqual([
		expect.stringMatching(/Repeat the call/),
		inside("Successfully wrote to b.txt"),
	]);
	expect(world.has("b.txt")).toBe(false);
});

const OWN_TOOLS = `import { createReadTool, createWriteTool } from "@earendil-works/pi-coding-agent";
export default (pi) => [createReadTool, createWriteTool].forEach((create) => pi.registerTool(create(process.cwd())));`;

test("another extension's file tools are left alone, keep no proposal, and are refused in an experiment", async () => {
	const prepare = (world) => {
		writeFiles(world.root, { "own.ts": OWN_TOOLS });
		world.extensions.push(join(world.root, "own.ts"), HELPER);
	};
	const { world, pi, before } = await startOn(FIRST, { prepare });
	const read = call("read", { path: "a.txt" });
	const results = await pi.tries(read, write("b.txt", "x"), "experiment start", read, write("b.txt", "x"));
	expect(results[0]).toBe("one\ntwo\nthree\n");
	expect(results[1]).toMatch(/^Discuss mode: (?!.*proposal)/s);
	expect(results.slice(3)).toEqual(Array(2).fill(expect.stringMatching(/would use the real files/)));
	expect([world.hash(), pi.footer("discuss-mode-proposals")]).toEqual([before, undefined]);
});

test.each(BACKENDS)(
	"on %s a runaway writer is stopped at the size limit, and the experiment goes on",
	async (backend) => {
		const { pi } = await startOn([backend, "the current user"], { settings: { sizeLimitMiB: 16 } });
		const [full, after] = await pi.tries("experiment start && yes > big", "rm big && echo x > small && cat small");
		expect(full).toMatch(/limit of 16 MiB/);
		expect(after).toBe(inside("x\n"));
	},
);

test("with no bubblewrap, a debugging conversation of 15 calls opens no dialog", async () => {
	const files = {
		"package.json": { type: "module", scripts: { test: "node --test" } },
		"sum.js": SUM["sum.js"],
		"sum.test.js": 'import assert from "node:assert";\nimport { sum } from "./sum.js";\nassert.equal(sum(1, 2), 3);\n',
	};
	const prepare = (world) => removeFromPath(world, "bwrap");
	const { world, pi, before } = await startOn(["auto", "the current user"], { files, prepare });
	const results = await pi.tries(
		["ls -la", "git log --oneline", "cat package.json", "npm test 2>&1 | grep '^. fail'"].map((text) => bash(text)),
		[call("read", { path: "sum.js" }), call("grep", { pattern: "sum" }), bash("git blame sum.js")],
		`node -e 'import("./sum.js").then(({ sum }) => console.log(sum(1, 2)))'`,
		`echo 'console.log(1 - 2)' > "$TMPDIR/probe.js" && node "$TMPDIR/probe.js"`,
		"node --check sum.js && echo fine",
		[bash("experiment start"), edit("sum.js", "a - b", "a + b")],
		"npm test 2>&1 | grep '^. fail'",
		"git diff --stat",
		"experiment stop",
	);
	expect(await pi.says("/discuss status")).toMatch(
		/Sandbox: (?:landstrip.*no `bwrap`|sandbox-exec).*Self-test passed\./s,
	);
	expect(results.slice(3).join("\n")).toMatch(/fail 1.*\n-1\n.*\n-1\n.*fine.*fail 0.*1 file changed.*Proposed/s);
	expect([results.length, pi.ui("select"), world.hash()]).toEqual([15, [], before]);
});

test("a stored experiment is told of once, and is the one that a bare start takes up", async () => {
	const world = await createWorld();
	const fixture = readFileSync(join(import.meta.dirname, "../../fixtures/session-experiment-v1.jsonl"), "utf8");
	writeFiles(world.root, { "old.jsonl": fixture.replaceAll("/project", world.project) });
	const pi = await world.rpc("--session", join(world.root, "old.jsonl"));
	expect(await pi.tries("experiment start; experiment discard")).toEqual([expect.stringMatching(/Started "second"/)]);
	await pi.prompt("and now?");
	expect(
		world.model
			.userTexts()
			.flatMap((text) => /^\[EXPERIMENT ENDED\]\n(?:Experiment|Ended) "(\w+)"/.exec(text)?.[1] ?? []),
	).toEqual(["first", "second"]);
});

test("with no sandbox the model is told so, and an experiment is refused with the cause", async () => {
	const world = await createWorld({ settings: { sandbox: "off" } });
	const pi = await world.rpc("--discuss");
	expect(await pi.tries("experiment start && rm a.txt")).toEqual([expect.stringMatching(/experiments need a sandbox/)]);
	expect(world.model.userTexts()[1]).toMatch(/no sandbox here.*Prefer reads\.$/);
	expect([world.has("a.txt"), pi.ui("select")]).toEqual([true, []]);
});

tuiTest.eachWidth("the footer shows the experiment, and its end the proposal, at %i columns", async (columns) => {
	const world = await createWorld();
	const { promise, resolve } = Promise.withResolvers();
	world.model.will(bash("experiment start fix"), edit("a.txt", "two", "2"), () => promise);
	const pi = await world.tui(["--discuss", "would it work?"], { columns });
	await pi.sees(/Started "fix".*\+2 2.*🧪 experiment fix/);
	resolve("It works.");
	await pi.sees(/It works\..*Proposed, not applied.*1 proposal/);
});
