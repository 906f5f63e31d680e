import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bash } from "../../support/model.ts";
import { createWorld, HELPER, tuiTest } from "../../support/world.ts";

const DENIED = expect.stringMatching(/settings deny/);

test("a broken file is reported once, is not overwritten, and loosens nothing until it is mended", async () => {
	const broken = '{ "startIn": "discuss",\n"sandbox": off, "commands": { "deny": ["cat"] } }';
	const world = await createWorld({ settings: broken });
	const pi = await world.rpc("-e", HELPER);
	const warning = () => pi.footer("discuss-mode-settings");
	expect((await pi.tries("rm a.txt", "cat a.txt"))[1]).toEqual(DENIED);
	expect(pi.notifications).toEqual([expect.stringContaining(`${world.settingsFile}: line 2`)]);
	expect(warning()).toBe("⚠ broken settings");
	expect(await pi.says("/discuss allow make check")).toMatch(/was not changed: line 2/);
	expect([readFileSync(world.settingsFile, "utf8"), world.has("a.txt")]).toEqual([broken, true]);

	await pi.command("/discuss off");
	writeFileSync(world.settingsFile, '{ "commands": { "deny": ["head"] } }');
	await pi.prompt("go");
	expect(warning()).toBeUndefined();

	writeFileSync(world.settingsFile, "{");
	await pi.command("/discuss");
	expect(warning()).toBeDefined();
	await pi.command("/do-reload");
	expect(await pi.tries("head a.txt")).toEqual([DENIED]);
});

test("a project's file can start the mode and deny, also from a subfolder, and deny beats allow", async () => {
	const own = { startIn: "Discuss", commands: { deny: ["cat:*"] }, tools: { deny: ["Read"] } };
	const world = await createWorld({ files: { ".pi/discuss-mode.json": own, "src/deep/a.txt": "one\n" } });
	const denying = (name) => ({ commands: { deny: [name] } });
	const projects = { [world.project]: denying("wc"), [world.root]: denying("head") };
	writeFileSync(world.settingsFile, JSON.stringify({ commands: { allow: ["cat"] }, projects }));
	world.project = join(world.project, "src/deep");
	const pi = await world.rpc();
	const read = { name: "read", input: { path: "a.txt" } };
	const results = await pi.tries("ls | xargs cat", read, "wc a.txt", "head -n 1 a.txt");
	expect(results).toEqual([DENIED, DENIED, DENIED, "one\n"]);
});

test("a deny rule's last star stands for the rest of the word", async () => {
	const settings = { commands: { deny: ["cat .env*"] }, tools: { deny: ["Read:*"] } };
	const pi = await (await createWorld({ settings, files: { ".env.local": "secret" } })).rpc("--discuss");
	const results = await pi.tries("cat .env.local", { name: "read", input: { path: "a.txt" } }, "cat a.txt");
	expect(results).toEqual([DENIED, DENIED, "one\ntwo\nthree\n"]);
});

test("/discuss rules removes hosts and the consent to shared ports, and two Pis that save at once lose nothing", async () => {
	const world = await createWorld();
	const entry = { network: { allow: ["docs.rs"] }, sharedLocalPorts: true };
	writeFileSync(world.settingsFile, JSON.stringify({ projects: { [world.project]: entry } }));
	const both = await Promise.all([world.rpc(), world.rpc()]);
	const [pi] = both;
	for (const rule of ["reading from docs.rs", "commands that open a local port to reach the other ones"]) {
		pi.answers.push(`1. allow ${rule} (your settings, this project)`, true);
		expect(await pi.says("/discuss rules")).toContain(`Removed: allow ${rule}`);
	}
	expect(JSON.parse(readFileSync(world.settingsFile, "utf8")).projects[world.project]).toEqual({
		network: { allow: [] },
		sharedLocalPorts: false,
	});

	const rules = both.map((_pi, index) => Array.from({ length: 12 }, (_rule, n) => `tool${index} task${n}`));
	await Promise.all(both.flatMap((pi, index) => rules[index].map((rule) => pi.command(`/discuss allow \`${rule}\``))));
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
