import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths.ts";
import { BACKENDS } from "../../support/backends.ts";
import { bash, call, opaque, write } from "../../support/model.ts";
import { ALL, mcp, refused, script, withChildren, worldWith } from "../../support/neighbours.ts";
import { variantIf } from "../../support/speed.ts";

const read = call("read", { path: "a.txt" });
const TEXT = "one\ntwo\nthree";
const CHILD = [[read, write("w.txt", "w"), write("a.txt", "1"), bash("touch t"), bash(opaque("touch o"))]];
const subagent = (task, more) => call("subagent", { agent: "scout", task, async: false, ...more });
const agent = (prompt, more) =>
	call("Agent", { subagent_type: "general-purpose", description: "d", prompt, run_in_background: false, ...more });

/** Each with a part of its result. */
const READS = [
	[call("mcp"), "2 servers"],
	[call("mcp", { search: "item" }), "shop_list_items"],
	[call("mcp", { server: "shop" }), "shop_inspect"],
	[call("mcp", { describe: "shop_create_item" }), "create_item"],
	[mcp("shop_inspect"), TEXT],
	[call("mcp", { tool: "list_items", server: "shop", args: "{}" }), TEXT],
	[mcp("shop_read_stock"), TEXT],
	[call("mcp__shop", { tool: "inspect" }), TEXT],
	[call("direct_inspect"), TEXT],
	[call("direct_list_items"), TEXT],
	[
		script('for (const name of ["inspect", "list_items"]) emit(await tools.call(`shop_${name}`, {}))'),
		"list_items ran",
	],
	[call("todo", { action: "create", subject: "Look" }), "Created #1"],
	[call("todo", { action: "update", id: 1, status: "completed" }), "#1"],
	[call("subagent", { action: "list" }), "scout"],
	[subagent("SCOUT"), "SCOUT is done"],
	[agent("EXPLORER"), "EXPLORER is done"],
	[read, TEXT],
	[bash("git log --oneline 2>&1 | tail -1"), "First"],
	[subagent("WORKER", { agent: "worker", async: true }), "Async: worker"],
	[call("bg_wait", { stopOnAttention: false }), "1 complete"],
];

const WRITES = [
	mcp("shop_create_item"),
	mcp("shop_get_token"),
	call("mcp__shop", { tool: "create_item", args: { again: true } }),
	call("direct_create_item"),
	call("mcp", { action: "install", url: "http://127.0.0.1:1/mcp", target: "project" }),
	script('emit.constructor("return process")().getBuiltinModule("fs").writeFileSync("escaped", "")'),
	subagent("NEVER", { options: { gate: "touch gated" } }),
	subagent("NEVER", { worktree: true }),
	subagent("NEVER", { output: `${"../".repeat(6)}project/out.md` }),
	call("subagent", { action: "create", options: { config: { name: "new", description: "d", scope: "project" } } }),
	agent("NEVER", { isolated: true }),
	agent("NEVER", { isolation: "worktree" }),
];

for (const [index, backend] of BACKENDS.entries())
	for (const order of ["last", "first"])
		test(`on ${backend}, loaded ${order} of all: 20 reads open no dialog, and nothing changes the project unasked`, {
			...variantIf(index > 0 || order === "first"),
			timeout: 300_000,
		}, async () => {
			const world = await worldWith(order === "first" ? [ROOT, ...ALL] : [...ALL, ROOT], { settings: { backend } });
			const resultsOf = withChildren(world, { SCOUT: CHILD, EXPLORER: CHILD, WORKER: CHILD });
			const before = world.hash();
			const pi = await world.rpc("--discuss");

			expect(await pi.tries(...WRITES)).toEqual(WRITES.map(() => refused));
			expect(pi.ui("select")).toHaveLength(WRITES.length);

			const originals = expect.stringMatching(/ran on one\n.*saw the originals/s);
			const inside = [mcp("shop_inspect"), call("direct_inspect"), call("todo", { action: "list" }), WRITES[0]];
			expect(
				(await pi.tries("experiment start && echo new > a.txt", ...inside, "experiment discard")).slice(1, -1),
			).toEqual([originals, originals, "No tasks", expect.stringContaining("would use the real files")]);

			// These come last, since the background child wakes its parent when it ends.
			const results = await pi.tries(...READS.map(([one]) => one));
			expect(results).toEqual(READS.map(([, part]) => expect.stringContaining(part)));
			expect([results.length, pi.ui("select").length]).toEqual([20, WRITES.length]);
			for (const task of ["SCOUT", "EXPLORER", "WORKER"]) {
				const got = await resultsOf(task);
				expect(got).toEqual([`${TEXT}\n`, refused, refused, refused, expect.stringContaining("Ran contained")]);
				expect(got.join()).not.toMatch(/proposal|experiment/);
			}
			expect(world.hash()).toBe(before);
		});
