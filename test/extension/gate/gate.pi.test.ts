import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import manifest from "../../../package.json" with { type: "json" };
import { ROOT } from "../../../scripts/paths.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, call } from "../../support/model.ts";
import { createWorld, HELPER, WITH_CODEMODE } from "../../support/world.ts";

const STRICT = { sandbox: "off", onUnknown: "block" };
const refused = expect.stringMatching(/^Discuss mode: /);

test("the model reads a project freely and fails to change it", async () => {
	const world = await createWorld({ settings: STRICT });
	const before = world.hash();
	const pi = await world.rpc("--discuss", "--tools", "read,ls,bash,edit,write");
	expect(
		await pi.tries(
			call("read", { path: "a.txt" }),
			call("ls"),
			'  echo "rm file"',
			"git log --format=%s && sed -n 2p a.txt | wc -c",
			'for f in *.txt; do grep -c o "$f"; done 2>/dev/null',
		),
	).toEqual([
		"one\ntwo\nthree\n",
		expect.stringContaining("a.txt"),
		"rm file\n",
		expect.stringMatching(/^First\n\s*4\n$/),
		"2\n",
	]);

	const writes = [
		call("write", { path: "b.txt", content: "x" }),
		call("edit", { path: "a.txt", edits: [{ oldText: "one", newText: "1" }] }),
		...[
			"rm a.txt",
			"ls && echo x > a.txt",
			"git commit --allow-empty -m x",
			"cat $(touch b.txt)",
			"",
			"ls (",
			"node -e 1",
		],
	];
	expect(await pi.tries(...writes)).toEqual(writes.map(() => refused));
	expect(world.hash()).toBe(before);
});

test("a refusal names its cause, what still works, and how the user ends the mode", async () => {
	const pi = await (await createWorld({ settings: { experiments: false } })).rpc("--discuss");
	expect(await pi.tries("ls; sort -uo a.txt a.txt")).toEqual([
		"Discuss mode: `sort -o` writes a file, so nothing in this command ran.\n" +
			"Reading and searching still work. Describe any change instead of making it another way; the user can end the mode with /discuss.",
	]);
	expect((await pi.tries("echo > '\u001b]0;x\u0007'"))[0]).toContain("␛]0;x␇");
});

test("tools are an allowlist, also those registered late", async () => {
	const world = await createWorld({ settings: STRICT });
	const pi = await world.rpc("--discuss", "-e", HELPER);
	await pi.tries(call("peek"));
	await pi.command("/add-tool late");
	const results = await pi.tries(...["peek", "web_search", "deploy", "get_things", "late"].map((name) => call(name)));
	expect(results).toEqual(["peek ran", "web_search ran", refused, refused, refused]);
	expect(world.has("deployed")).toBe(false);
});

test("a tool that withdraws its hint is refused from the next run on", async () => {
	const pi = await (await createWorld({ settings: STRICT })).rpc("--discuss", "-e", HELPER);
	expect(await pi.tries(call("peek"))).toEqual(["peek ran"]);
	await pi.command("/add-tool peek");
	expect(await pi.tries(call("peek"))).toEqual([refused]);
});

test("the user's own commands are not gated", async () => {
	const world = await createWorld();
	await (await world.rpc("--discuss")).send("bash", { command: "touch mine" });
	expect(world.has("mine")).toBe(true);
});

test("if the rules cannot be loaded, every call is refused", async () => {
	const world = await createWorld();
	const broken = join(world.root, "broken");
	for (const name of ["package.json", ...manifest.files])
		cpSync(join(ROOT, name), join(broken, name), { recursive: true });
	symlinkSync(join(ROOT, "node_modules"), join(broken, "node_modules"));
	const rules = readdirSync(join(broken, "policy/programs")).filter(
		(name) => name !== "by-name.ts" && name.endsWith(".ts"),
	);
	for (const name of rules) writeFiles(broken, { [`policy/programs/${name}`]: 'throw new Error("damaged");' });
	world.extensions = [broken];
	const pi = await world.rpc("--discuss");
	expect(await pi.tries("rm a.txt")).toEqual([expect.stringMatching(/could not check this call.*damaged/)]);
	expect(world.has("a.txt")).toBe(true);
});

test("a read is unproven where it would obey a committed bare repository under an old git, or a committed .npmrc", async () => {
	const bare = { HEAD: "ref: refs/heads/x\n", "objects/keep": "", "refs/keep": "" };
	const files = Object.fromEntries(Object.entries(bare).map(([name, text]) => [`vendor/x.git/${name}`, text]));
	const world = await createWorld({
		settings: STRICT,
		files: { ...files, "sub/b.txt": "", "web/.npmrc": "logs-dir = ." },
	});
	symlinkSync("vendor/x.git/refs", join(world.project, "link"));
	const git = '#!/bin/sh\n[ "$1" = --version ] && echo "git version 2.34.1" || PATH=${PATH#*:} exec git "$@"';
	writeFiles(world.root, { "old/git": git });
	world.env.PATH = `${world.root}/old:${world.env.PATH}`;
	const pi = await world.rpc("--discuss");
	const visits = ["git -C vendor/x.git status", "cd link && git log", 'for d in */*; do git -C "$d" status; done'];
	expect(await pi.tries("git -C sub log --format=%s", "cd web && npm ls", ...visits)).toEqual([
		"First\n",
		expect.stringMatching(/`\.npmrc` may move/),
		...visits.map(() => expect.stringMatching(/git before 2\.38/)),
	]);
});

const MCP_TOOLS = ["inspect", "list_items", "get_token", "getAndDeleteItem", "create_item"].map(
	(name) => `mcp__shop__${name}`,
);

async function withMcp(exposure, settings = STRICT) {
	const world = await createWorld({ settings, piSettings: WITH_CODEMODE });
	const log = join(world.root, "calls.log");
	const shop = {
		command: process.execPath,
		args: [join(import.meta.dirname, "../../support/mcp-server.mjs"), log],
		exposure,
	};
	writeFiles(world.root, { "calls.log": "", "agent/mcp.json": { mcpServers: { shop } } });
	return { world, pi: await world.rpc("--discuss"), ran: () => readFileSync(log, "utf8") };
}

test("an MCP tool passes by its hint, or with no hint by a reading name", async () => {
	const { pi, ran } = await withMcp("direct");
	expect(await pi.tries(...MCP_TOOLS.map((name) => call(name)))).toEqual([
		"inspect ran",
		"list_items ran",
		refused,
		refused,
		refused,
	]);
	expect(ran()).toBe("inspect\nlist_items\n");
});

test("without trustHints only the MCP tools that the user lists pass", async () => {
	const { pi, ran } = await withMcp("direct", {
		...STRICT,
		tools: { trustHints: false, allow: ["mcp__shop__create_*"] },
	});
	await pi.tries(...MCP_TOOLS.map((name) => call(name)));
	expect(ran()).toBe("create_item\n");
});

test("each call of a codemode script is judged by itself", async () => {
	const { world, pi, ran } = await withMcp("codemode");
	const before = world.hash();
	const calls = [
		...MCP_TOOLS.map((name) => `tools.${name}({})`),
		'tools.bash({ command: "cat a.txt" })',
		'tools.bash({ command: "rm a.txt" })',
		'tools.write({ path: "b.txt", content: "x" })',
	];
	const code = `const seen = []; for (const run of [${calls.map((text) => `() => ${text}`)}]) seen.push(await run().then(() => "ran", () => "no")); return seen.join();`;
	const [result] = await pi.tries(call("codemode", { code }));
	expect(result).toContain("ran,ran,no,no,no,ran,no,no");
	expect(ran()).toBe("inspect\nlist_items\n");
	expect(world.hash()).toBe(before);
});

test("under another shell, only what that shell reads alike is proven", async () => {
	const world = await createWorld({ settings: STRICT, piSettings: { shellPath: "/bin/sh" } });
	const pi = await world.rpc("--discuss");
	expect(await pi.tries(bash("head -n 1 a.txt"), bash("[[ a > a.txt ]]"))).toEqual(["one\n", refused]);
});

test("/discuss check gives the verdict, the reason and the part, and runs nothing", async () => {
	const world = await createWorld({ settings: STRICT });
	const pi = await world.rpc();
	expect(await pi.says("/discuss check ls && sort -o b.txt a.txt")).toBe(
		"write: `sort -o` writes a file.\nThe part: -o b.txt\nIn the mode it is refused.",
	);
	expect(await pi.says("/discuss check ls | frob x")).toMatch(
		/^unknown: `frob` .*\nThe part: frob x\nIt is unproven\. /,
	);
	expect(await pi.says("/discuss check git status")).toMatch(/^read: /);
	expect(await pi.says("/discuss check")).toMatch(/^Name the command/);
	expect([world.has("b.txt"), world.model.requests.length, pi.footer()]).toEqual([false, 0, undefined]);
});
