import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onEachBackend } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, call, edit, expectOnePrefix, opaque, write } from "../../support/model.ts";
import { isRunning } from "../../support/processes.ts";
import { createWorld } from "../../support/world.ts";

/** Logs each command as a later extension sees it, and rewrites those that ask for it. */
const LATER = `import { appendFileSync } from "node:fs";
export default (pi) => pi.on("tool_call", async ({ input }, ctx) => {
	appendFileSync(process.env.SEEN, input.command + "\\n");
	if (input.command?.startsWith("echo ask")) await ctx.ui.select("Wait", ["Go"]);
	input.command &&= input.command.replace(/^echo becomes /, "");
});`;

function withLater(world) {
	writeFiles(world.root, { "later.ts": LATER });
	world.extensions.push(join(world.root, "later.ts"));
	world.env.SEEN = join(world.root, "seen");
}

onEachBackend((start) => {
	test("the calls of one reply take effect in their order", async () => {
		const { world, pi, before } = await start({ files: { "chk.js": "console.log('broken')\n" } });
		const results = await pi.tries([
			bash("experiment start"),
			edit("chk.js", "broken", "fixed"),
			bash("sleep 0.3; echo 1 > n.txt"),
			call("read", { path: "n.txt" }),
			write("run.js", "console.log('written')"),
			bash("node run.js"),
			bash("node chk.js; experiment stop"),
			bash("node chk.js"),
		]);
		expect(results.slice(3)).toEqual([
			expect.stringMatching(/^1\n/),
			expect.stringMatching(/^Successfully/),
			expect.stringMatching(/^written\n/),
			expect.stringMatching(/^fixed\n.*Ended/s),
			expect.stringMatching(/^broken\n.*Ran contained/s),
		]);
		expect(world.hash()).toBe(before);
	});

	test("once the mode is off, bash is Pi's again, calls run side by side, and no request has changed", async () => {
		const piSettings = { shellCommandPrefix: "MINE=prefix", shellPath: "/bin/sh" };
		const { world, pi } = await start({ args: ["--discuss=false"], piSettings });
		const meet = (own, other) => bash(`touch ${own}; until [ -e ${other} ]; do sleep 0.01; done; echo $MINE $0`);
		const first = await pi.tries([meet("a1", "b1"), meet("b1", "a1")]);
		await pi.command("/discuss on");
		expect((await pi.tries(opaque("echo $MINE $0")))[0]).toMatch(/^prefix \/bin\/sh\n\n\[Ran contained/);
		await pi.command("/discuss off");
		expect(await pi.tries([meet("a2", "b2"), meet("b2", "a2")])).toEqual(first);
		expectOnePrefix(world.model);
	});

	test("output streams, long output is cut as Pi does it, and the session's variables are set", async () => {
		const { world, pi } = await start();
		const marker = `sleep 606.${process.pid}`;
		world.model.will(bash(opaque(`echo early; ${marker}`)));
		await pi.command("go");
		const updates = () => JSON.stringify(pi.events.filter(({ type }) => type === "tool_execution_update"));
		await expect.poll(updates).toContain('"early\\n"');
		await pi.send("abort");
		await pi.settles(1);
		expect(isRunning(`^${marker}`)).toBe(false);

		const [long, model, timed, invalid] = await pi.tries(
			opaque("seq 300000"),
			opaque("echo $PI_MODEL"),
			bash(`experiment start; echo part; ${marker}; experiment discard`, { timeout: 1 }),
			bash(opaque("true"), { timeout: -1 }),
		);
		expect(world.model.results()[0]).toMatch(/^early\n+Command aborted/);
		expect(long).toMatch(/\n300000\n+\[Showing lines 298001-300000 of 300000\. Full output: .*Ran contained/s);
		expect(existsSync(/Full output: (.*)\]/.exec(long)[1])).toBe(true);
		expect([model, timed, invalid]).toEqual([
			expect.stringMatching(/^main\n/),
			expect.stringMatching(/^part\n+Command timed out after 1 seconds\n\[(?!.*discarded)/),
			expect.stringMatching(/^Invalid timeout/),
		]);
	});

	test("a later extension sees each command as typed, and what it makes of one is judged again", async () => {
		const { world, pi, before } = await start({ prepare: withLater });
		const typed = [
			"make -v",
			"echo becomes rm a.txt",
			`echo becomes ${opaque("touch made")}`,
			"experiment start && ls",
		];
		expect((await pi.tries(...typed)).slice(1, 3)).toEqual([
			expect.stringMatching(/^Discuss mode: `rm`/),
			expect.stringMatching(/thrown away: made/),
		]);
		expect([world.read("../seen"), world.hash()]).toEqual([`${typed.join("\n")}\n`, before]);
	});

	test("a toggle in mid-turn lets nothing reach the project", async () => {
		const { world, pi, before } = await start({ prepare: withLater, args: ["--discuss=false"] });
		const touch = bash(opaque("touch made"));
		await pi.prompt("go", () => pi.command("/discuss on").then(() => [touch, bash("cat a.txt")]), touch, "done");
		expect(world.model.results()).toEqual([
			expect.stringMatching(/Repeat the call/),
			"one\ntwo\nthree\n",
			expect.stringMatching(/thrown away: made/),
		]);

		const endMode = () => pi.command("/discuss off").then(() => "Go");
		pi.answers.push(endMode);
		expect(await pi.tries([bash(`echo ask; ${opaque("touch made")}`), touch, write("b", ""), bash("ls")])).toEqual([
			expect.stringMatching(/thrown away: made/),
			...Array(2).fill(expect.stringMatching(/did not run: the user ended the mode/)),
			"a.txt\n",
		]);

		await pi.command("/discuss on");
		pi.answers.push(endMode);
		const [, ...rest] = await pi.tries([bash("experiment start"), bash("echo ask > made"), write("b", "")]);
		expect(rest).toEqual(Array(2).fill(expect.stringMatching(/did not run.*no experiment/)));
		expect(world.hash()).toBe(before);
	});
});

const REMOTE = `import { createBashTool } from "@earendil-works/pi-coding-agent";
const operations = { exec: async (_command, _cwd, { onData }) => (onData(Buffer.from("remote")), { exitCode: 0 }) };
export default (pi) =>
	pi.registerCommand("remote", { handler: async () => pi.registerTool(createBashTool("/", { operations })) });`;

test("a bash that another extension registers after the mode has been on is used, and never replaced", async () => {
	const world = await createWorld({ settings: { onUnknown: "block" } });
	writeFiles(world.root, { "remote.ts": REMOTE });
	world.extensions.push(join(world.root, "remote.ts"));
	const pi = await world.rpc("--discuss");
	await pi.tries("ls");
	await pi.command("/discuss off");
	await pi.command("/remote");
	expect(await pi.tries("ls", call("read", { path: "a.txt" }))).toEqual(["remote", "one\ntwo\nthree\n"]);
	await pi.command("/discuss on");
	expect(await pi.tries("ls", "make")).toEqual(["remote", expect.stringMatching(/^Discuss mode: .*no sandbox/)]);
});
