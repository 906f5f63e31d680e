import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bash } from "./support/model.ts";
import { createWorld, HELPER, tuiTest } from "./support/world.ts";

test("a broken file is reported once, is not overwritten, and the gate holds", async () => {
	const broken = '{\n"sandbox": off }';
	const world = await createWorld({ settings: broken });
	const pi = await world.rpc("--discuss");
	await pi.tries("rm a.txt");
	expect(pi.notifications).toEqual([expect.stringContaining(`${world.settingsFile}: line 2`)]);
	expect(await pi.says("/discuss allow make check")).toMatch(/was not changed: line 2/);
	expect([readFileSync(world.settingsFile, "utf8"), world.has("a.txt")]).toEqual([broken, true]);
});

test("a project's file can start the mode and deny, and deny beats allow", async () => {
	const own = { startIn: "discuss", commands: { deny: ["cat"] }, tools: { deny: ["read"] } };
	const world = await createWorld({
		settings: { commands: { allow: ["cat"] } },
		files: { ".pi/discuss-mode.json": own },
	});
	const pi = await world.rpc();
	const denied = expect.stringMatching(/settings deny/);
	expect(await pi.tries("ls | xargs cat", { name: "read", input: { path: "a.txt" } }, "head -n 1 a.txt")).toEqual([
		denied,
		denied,
		"one\n",
	]);
});

test("two Pi processes that save at once lose nothing", async () => {
	const world = await createWorld();
	const both = await Promise.all([world.rpc(), world.rpc()]);
	const rules = both.map((_pi, index) => Array.from({ length: 12 }, (_rule, n) => `tool${index} task${n}`));
	await Promise.all(both.flatMap((pi, index) => rules[index].map((rule) => pi.command(`/discuss allow ${rule}`))));
	const saved = JSON.parse(readFileSync(world.settingsFile, "utf8")).projects[world.project].commands.allow;
	expect(saved.sort()).toEqual(rules.flat().sort());
});

tuiTest("the command and the shortcut can be renamed", async () => {
	const world = await createWorld({ settings: { discuss: { command: "talk", shortcut: "ctrl+alt+t" } } });
	const pi = await world.tui();
	world.model.will(bash("rm a.txt"));
	await pi.submit("/talk why?");
	await pi.sees(/end the mode with \/talk.*💬 discuss/);
	pi.press("C-M-t");
	await pi.loses("💬 discuss");
});

const HIDING = { hideTools: true, onUnknown: "block" };
const SHOWN = ["read", "bash", "web_search", "peek"];
const toolsAtNextPrompt = (pi) => pi.prompt("go").then(() => pi.model.tools().sort());

test("hideTools hides what would be refused, and gives back exactly what it took", async () => {
	const world = await createWorld({ settings: HIDING });
	const pi = await world.rpc("-e", HELPER);
	await pi.command("/drop-tool write");
	await pi.prompt("go");
	const before = world.model.tools();
	await pi.command("/discuss");
	expect(await pi.tries("rm a.txt")).toEqual([expect.stringMatching(/^Discuss mode/)]);
	expect(world.model.tools()).toEqual(SHOWN);
	await pi.command("/discuss");
	expect(await toolsAtNextPrompt(pi)).toEqual(before.sort());
});

test.each(["reload", "resume", "tree"])("hidden tools come back across %s", async (event) => {
	const world = await createWorld({ settings: HIDING });
	let pi = await world.rpc("-e", HELPER, "--exclude-tools", "get_things");
	await pi.command("/drop-tool write");
	const before = await toolsAtNextPrompt(pi);
	await pi.command("/discuss");
	await pi.prompt("hidden here");
	await pi.prompt("and here");
	await pi.command("/discuss");
	if (event === "reload") await pi.command("/do-reload");
	if (event === "resume") {
		await pi.stop();
		pi = await world.rpc("-e", HELPER, "--exclude-tools", "get_things", "--continue");
	}
	if (event === "tree") {
		await pi.prompt("back again");
		await pi.command(`/go-to ${(await pi.send("get_fork_messages")).messages[2].entryId}`);
	}
	expect(await toolsAtNextPrompt(pi)).toEqual(before);
	await pi.command("/discuss");
	expect(await toolsAtNextPrompt(pi)).toEqual(SHOWN.toSorted());
});

test("hideTools follows a toggle during a run, and keeps the tools that would be asked about", async () => {
	const world = await createWorld({ settings: { hideTools: true } });
	const pi = await world.rpc("-e", HELPER);
	const toggle = () => pi.command("/discuss").then(() => bash("ls"));
	await pi.prompt("go", toggle, toggle, "done");
	const has = (name) => world.model.requests.map((request) => world.model.tools(request).includes(name));
	expect([has("edit"), has("deploy")]).toEqual([
		[true, false, true],
		[true, true, true],
	]);
});
