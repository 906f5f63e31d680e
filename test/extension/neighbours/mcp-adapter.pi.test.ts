import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths.ts";
import { writeFiles } from "../../support/files.ts";
import { call } from "../../support/model.ts";
import { ADAPTER, mcp, refused, script, worldWith } from "../../support/neighbours.ts";

const ran = expect.stringContaining(" ran on ");
const made = (world) => world.git("status", "--short").match(/(?<=^\?\? ).*/gm) ?? [];

/** `others` are the sources of more extensions, by name. `order` has their names, and those of the two packages. */
async function start({ settings, order = ["adapter", "ours"], others = {}, args = ["--discuss"] } = {}) {
	const world = await worldWith([ADAPTER], { settings: { sandbox: "off", ...settings }, piSettings: { packages: [] } });
	writeFiles(world.root, others);
	world.extensions = order.map((name) => ({ adapter: ADAPTER, ours: ROOT })[name] ?? join(world.root, name));
	return { world, pi: await world.rpc(...args) };
}

test("an answer is about the real tool, however it is called, and never about one that dispatches", async () => {
	// The servers connect while an extension in between holds up the start, and long before the mode comes on.
	const slow = `export default (pi) => { const up = new Promise((done) => pi.events.on("pi-mcp-adapter/status/v1",
		({ servers }) => servers.some(({ status }) => status === "connected") && done())); pi.on("session_start", () => up); }`;
	const { world, pi } = await start({ order: ["adapter", "slow.js", "ours"], others: { "slow.js": slow }, args: [] });
	await pi.command("/discuss");
	expect([await pi.tries(mcp("shop_inspect")), pi.ui("select")]).toEqual([[ran], []]);

	pi.answers.push("Allow for this session");
	const same = [
		mcp("shop_create_item"),
		call("mcp__shop", { tool: "create_item" }),
		script("emit(await tools.shop_create_item())"),
	];
	expect(await pi.tries(...same)).toEqual([ran, ran, ran]);
	expect(pi.ui("select").map(({ title }) => title.split("\n").at(-1))).toEqual([
		"Rule to remember: the tool `mcp__shop__create_item`.",
	]);
	const [inScript, ...others] = await pi.tries(script("await tools.shop_get_token()"), [
		mcp("shop_get_token"),
		call("direct_create_item"),
	]);
	expect(inScript).toContain("[Discuss mode: the `mcp__shop__get_token` tool");
	expect(others).toEqual([
		expect.stringContaining("mcp__shop__get_token"),
		expect.stringContaining("mcp__direct__create_item"),
	]);

	pi.answers.push("Always allow in this project");
	expect(await pi.tries(mcp("shop_drop-item"), mcp("shop_drop_item"))).toEqual([ran, refused]);
	expect(readFileSync(world.settingsFile, "utf8")).toMatch(/"mcp__shop__drop_item_[\da-f]{8}"/);
	expect(made(world)).toEqual(["create_item", "drop-item"]);

	await pi.tries(
		mcp("shop_relay"),
		script("emit(tools[String(1)].x)"),
		call("mcp", { action: "auth-start", server: "shop" }),
	);
	expect(
		pi
			.ui("select")
			.slice(-3)
			.map(({ options }) => options),
	).toEqual(Array(3).fill(["Refuse", "Allow once", "Refuse with a note"]));

	// The script's deadline withdraws its question, and a late answer lets nothing through.
	const late = Promise.withResolvers();
	pi.answers.push(() => late.promise);
	await pi.tries(call("mcpScript", { code: "await tools.shop_get_token()", timeoutMs: 1500 }));
	pi.answers.length = 0;
	late.resolve("Allow for this session");
	expect(await pi.tries(mcp("shop_get_token"))).toEqual([refused]);

	await pi.command("/discuss");
	expect(await pi.tries(mcp("shop_get_token"))).toEqual([ran]);
});

test("rules for the adapter's names and for Pi's keep their meaning, and no false refusal is put down to the user", async () => {
	const tools = { allow: ["mcp", "direct_create_*"], deny: ["shop_inspect", "mcp__direct__list_*"] };
	const { world, pi } = await start({ settings: { tools, onUnknown: "block" } });
	const calls = [mcp("shop_create_item"), call("direct_create_item"), mcp("shop_inspect"), call("direct_list_items")];
	const denied = expect.stringMatching(/^Discuss mode: the user's settings deny/);
	expect(
		await pi.tries(...calls, call("mcp__shop", { tool: "get_token" }), script("await tools.shop_relay()")),
	).toEqual([
		ran,
		ran,
		denied,
		denied,
		expect.stringMatching(/^Discuss mode: (?!.*declined)/s),
		expect.stringContaining("`mcp__shop__relay` tool is not known to only read"),
	]);
	expect([made(world), pi.ui("select")]).toEqual([["create_item"], []]);

	writeFiles(world.agent, { "discuss-mode.json": { sandbox: "off", tools: { trustHints: false } } });
	expect(await pi.tries(call("direct_inspect"), call("mcp", { search: "x" }))).toEqual([
		refused,
		expect.not.stringMatching(/^Discuss/),
	]);
});

test("an adapter that is not known is a stranger: each call asks once, and a rule for `mcp` holds", async () => {
	const other = `export default (pi) => pi.registerTool({ name: "mcp", label: "mcp", description: "mcp",
		parameters: { type: "object" }, async execute(_id, { tool }) {
			let decide = () => "abstain";
			pi.events.emit("pi-mcp-adapter:tool-approval-request", { serverName: "shop", originalToolName: tool,
				prefixedToolName: tool, args: {}, origin: "proxy", claim: (handler) => Boolean(decide = handler) });
			return { content: [{ type: "text", text: await decide() }], details: {} };
		} })`;
	const { world, pi } = await start({ order: ["other.js", "ours"], others: { "other.js": other } });
	pi.answers.push("Allow once");
	expect(await pi.tries(mcp("create_item"), mcp("inspect"))).toEqual(["abstain", refused]);
	writeFiles(world.agent, { "discuss-mode.json": { sandbox: "off", tools: { allow: ["mcp"] } } });
	expect([await pi.tries(mcp("get_token")), pi.ui("select").length]).toEqual([["abstain"], 2]);
});

const BROKER = `export default (pi) => pi.events.on("pi-mcp-adapter:tool-approval-request", (request) => {
	request.claim(() => (request.originalToolName === "list_items" ? "deny" : "allow_once")); })`;

test("an extension that approves MCP calls keeps its say, after the mode's", async () => {
	const { world, pi } = await start({ order: ["ours", "adapter", "broker.js"], others: { "broker.js": BROKER } });
	expect(await pi.tries(mcp("shop_inspect"), mcp("shop_list_items"), mcp("shop_create_item"))).toEqual([
		ran,
		expect.stringContaining("declined"),
		refused,
	]);
	expect(made(world)).toEqual([]);
});

test("one that comes first cannot approve a write either", async () => {
	const { world, pi } = await start({ order: ["broker.js", "adapter", "ours"], others: { "broker.js": BROKER } });
	expect(await pi.tries(mcp("shop_inspect"))).toEqual([ran]);
	for (const write of [mcp("shop_create_item"), call("direct_create_item"), script("await tools.shop_get_token()")])
		await pi.prompt("go", write);
	expect(pi.notifications.filter((text) => text.startsWith("The run was stopped at `mcp__"))).toHaveLength(3);
	expect(await pi.tries(mcp("shop_inspect"), call("direct_inspect"))).toEqual([ran, ran]);
	expect(made(world)).toEqual([]);
});
