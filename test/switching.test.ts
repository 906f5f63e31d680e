import { expect, test } from "vitest";
import { bash } from "./support/model.ts";
import { createWorld, tuiTest } from "./support/world.ts";

test("/discuss toggles the gate and the footer, and on, off and status say what they do", async () => {
	const world = await createWorld();
	const pi = await world.rpc();
	expect(await pi.says("/discuss status")).toMatch(/^Discuss mode is off/);
	await pi.command("/discuss");
	expect(pi.footer()).toBe("💬 discuss");
	await pi.command("/discuss on");
	expect(await pi.says("/discuss status")).toMatch(/^Discuss mode is on/);
	await pi.tries("touch first");
	await pi.command("/discuss");
	expect(pi.footer()).toBeUndefined();
	await pi.command("/discuss off");
	await pi.tries("touch second");
	expect([world.has("first"), world.has("second")]).toEqual([false, true]);
});

test("/discuss <question> turns the mode on and asks it, even if it starts like a subcommand", async () => {
	const world = await createWorld();
	const pi = await world.rpc();
	await pi.prompt("/discuss off by one errors in a.txt");
	expect(world.model.userTexts()[0]).toBe("off by one errors in a.txt");
	expect(world.model.notices()).toEqual(["[DISCUSS MODE]"]);
	expect(pi.footer()).toBe("💬 discuss");
});

test.each([
	[["-p", "--discuss", "why?"], "", "why?"],
	[["--discuss", "why?", "-p"], "", "why?"],
	[["--discuss", "-p", "why?"], "", "why?"],
	[["-p", "--discuss=why?"], "", "why?"],
	[["-p", "/discuss why?"], "", "why?"],
	[["-p", "--discuss", "why?"], "\n", "why?"],
	[["-p", "--discuss", "why?"], "a log", "why?\n\na log"],
	[["-p", "--discuss", "why?"], "/discuss off", "why?\n\n/discuss off"],
	[["-p", "--discuss"], "/discuss allow python3", "/discuss allow python3"],
	[["-p", "--discuss", "why?", "@a.txt"], "", /^why\?\n\n.*three/s],
])("print mode keeps the question of %j with input %j", async (args, input, question) => {
	const world = await createWorld();
	world.model.will(bash("rm a.txt"), "because");
	expect(await world.run(args, input)).toEqual({ stdout: "because\n", stderr: "", status: 0 });
	const [asked, notice, ...more] = world.model.userTexts();
	expect(asked).toEqual(typeof question === "string" ? question : expect.stringMatching(question));
	expect([notice.split("\n")[0], ...more]).toEqual(["[DISCUSS MODE]"]);
	expect(world.has("a.txt")).toBe(true);
});

test("JSON mode streams the run of a flag's question, refusal included", async () => {
	const world = await createWorld();
	world.model.will(bash("rm a.txt"), "because");
	const { stdout } = await world.run(["--mode", "json", "--discuss", "why?"]);
	const events = stdout.trim().split("\n").map(JSON.parse);
	expect(events.find(({ type }) => type === "tool_execution_end").isError).toBe(true);
	expect(events.at(-1).type).toBe("agent_settled");
	expect(world.has("a.txt")).toBe(true);
});

test("--discuss=false starts with the mode off, whatever the settings say", async () => {
	const world = await createWorld({ settings: { startIn: "discuss" } });
	world.model.will(bash("touch made"));
	await world.run(["--discuss=false", "-p", "go"]);
	expect(world.has("made")).toBe(true);
});

test("a question with no model to answer it fails at once, and says why", async () => {
	const world = await createWorld({ agentFiles: { "models.json": { providers: {} }, "settings.json": {} } });
	const { status, stderr } = await world.run(["-p", "--discuss", "why?"]);
	expect(status).toBe(1);
	expect(stderr).toMatch(/model/i);
});

test("in print mode a subcommand answers on standard error", async () => {
	const world = await createWorld();
	expect((await world.run(["-p", "/discuss check rm a.txt"])).stderr).toMatch(/^write: /);
});

tuiTest.each([80, 40])("the shortcut toggles the mode in a terminal of %i columns", async (columns) => {
	const world = await createWorld();
	const pi = await world.tui([], { columns });
	await pi.submit("hello");
	await pi.sees(" ok ");
	pi.press("C-M-d");
	await pi.sees("💬 discuss");
	world.model.will(bash("rm a.txt"), "I could not.");
	await pi.submit("remove it");
	await pi.sees(/nothing in this command ran.*I could not/);
	expect(pi.text).not.toContain("[DISCUSS MODE]");
	await pi.submit("!touch mine");
	await expect.poll(() => world.has("mine")).toBe(true);
	pi.press("C-M-d");
	await pi.loses("💬 discuss");
	expect(world.has("a.txt")).toBe(true);
});

tuiTest.each([80, 40])(
	"the terminal asks a flag's question once, and completes subcommands, at %i columns",
	async (columns) => {
		const world = await createWorld();
		world.model.will("Because.");
		const pi = await world.tui(["--discuss", "why is that?"], { columns });
		await pi.sees(/Because\..*💬 discuss/);
		expect(pi.text.match(/why is that\?/g)).toHaveLength(1);
		pi.type("/discuss st");
		await pi.sees(/→ status/);
		pi.press("Tab");
		await pi.sees("/discuss status");
		pi.press("Enter");
		await pi.sees("Sandbox:");
		await pi.submit("/discuss check sort -o a.txt b");
		await pi.sees("The part: -o a.txt");
	},
);
