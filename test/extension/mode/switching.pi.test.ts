import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash } from "../../support/model.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

test("/discuss toggles the gate and the footer, on, off and status say what they do, and other text is asked", async () => {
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

	await pi.send("new_session");
	await pi.prompt("/discuss off by one errors in a.txt");
	expect(world.model.userTexts()[0]).toBe("off by one errors in a.txt");
	expect(world.model.notices()).toEqual(["[DISCUSS MODE]"]);
	expect(pi.footer()).toBe("💬 discuss");
});

test("a sentence is a question, a command is not, and what may be either is asked about", async () => {
	const world = await createWorld();
	const pi = await world.rpc();
	const ask = async (text) => {
		await pi.prompt(`/discuss ${text}`);
		expect([pi.footer(), world.model.userTexts().includes(text)]).toEqual(["💬 discuss", true]);
	};
	const exits = { "allow me to explain": "exit", "check why the build fails": "Quit.", "plan B is better": "stop now" };
	for (const [sentence, exit] of Object.entries({ ...exits, "exit codes in bash": "end the mode" })) {
		pi.answers = [/^Ask the model/];
		await ask(sentence);
		expect([await pi.says(`/discuss ${exit}`), pi.footer()]).toEqual([expect.stringMatching(/is off/), undefined]);
	}

	expect(pi.ui("select")).toHaveLength(2);

	// The command returns while its question is open.
	pi.answers = [() => new Promise(() => {})];
	await pi.command("/discuss allow network access");
	expect([pi.ui("select").length, pi.footer()]).toEqual([3, undefined]);
	pi.answers.push(/^Ask the model/);
	await ask("allow network access");
	expect(existsSync(world.settingsFile)).toBe(false);
	pi.answers.push(/^Allow it/);
	await pi.command("/discuss allow acme widgets");
	await expect.poll(() => pi.notifications.at(-1)).toContain("start with `acme widgets`");
	for (const text of ["`acme gadgets`", "acme s3 ls *"])
		expect(await pi.says(`/discuss allow ${text}`)).toContain(`start with \`${text.replace(/`| \*/g, "")}\``);
	await pi.prompt("/discuss plan a cache");
	expect([pi.ui("select").length, pi.footer()]).toEqual([5, "📋 plan"]);
});

const RIVAL = 'export default (pi) => pi.registerCommand("talk", { handler() {} });';

test.each([
	["startIn", { settings: { startIn: "discuss" } }, "\n /discuss allow node"],
	["the environment", { env: { PI_DISCUSS_MODE: "plan" } }, "/plan off"],
	["the text itself", { settings: { discuss: { command: "talk" } }, files: { "rival.ts": RIVAL } }, "/talk:1 off"],
])("piped text is no command when the mode comes from %s", async (_name, setUp, input) => {
	const world = await createWorld(setUp);
	if (setUp.files) world.extensions.push(join(world.project, "rival.ts"));
	world.model.will(bash("rm a.txt"), "because");
	// Pi joins the first argument to the piped text. The second is the user's own command.
	const { stderr } = await world.run(["-p", " ", `/${setUp.files ? "talk:1" : "discuss"} check rm a.txt`], input);
	expect([world.model.userTexts()[0], world.has("a.txt")]).toEqual([input.trim(), true]);
	expect(stderr).toMatch(/^write: /m);
	expect(stderr).not.toMatch(/Allowed|is off/);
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
	const { stderr } = await world.run(["-p", "/discuss check rm a.txt", "/discuss allow network access"]);
	expect(stderr).toMatch(/^write: .*\nNo rule was added/s);
	expect([existsSync(world.settingsFile), world.model.requests]).toEqual([false, []]);
});

tuiTest.eachWidth(
	"the terminal asks a flag's question once, completes subcommands and toggles by the shortcut, at %i columns",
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
		await pi.sees("Writes: refused");
		await pi.submit("/discuss check sort -o a.txt b");
		await pi.sees("The part: -o a.txt");

		pi.press("C-M-d");
		await pi.loses("💬 discuss");
		pi.press("C-M-d");
		await pi.sees("💬 discuss");
		world.model.will(bash("rm a.txt"), "I could not.");
		await pi.submit("remove it");
		await pi.sees("I could not");
		// Pi folds a result of more than five lines.
		pi.press("C-o");
		await pi.sees(/nothing in this command ran.*I could not/);
		expect(pi.text).not.toContain("[DISCUSS MODE]");
		await pi.submit("!touch mine");
		await expect.poll(() => world.has("mine")).toBe(true);
		pi.press("C-M-d");
		await pi.loses("💬 discuss");
		expect(world.has("a.txt")).toBe(true);
	},
);
