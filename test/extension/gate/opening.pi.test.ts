import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../support/processes.ts";
import { createWorld, HELPER } from "../../support/world.ts";

async function worldWithOwnTemp(options) {
	const world = await createWorld(options);
	world.useOwnTemp();
	return { world, ours: () => readdirSync(world.temp).filter((name) => name.startsWith("pi-discuss-")) };
}

test("the sandbox is made ready while the user types, and only with the mode on", async () => {
	const { world, ours } = await worldWithOwnTemp();
	const pi = await world.rpc();
	await pi.tries("ls");
	expect(ours()).toEqual([]);
	await pi.command("/discuss");
	await until(() => ours().some((name) => name.includes("network")));
	await pi.command("/discuss");
	await pi.stop();

	await (await world.rpc("--continue")).tries("ls");
	expect(ours()).toEqual([]);
});

test.for(["auto", "landstrip"])("a Pi that quits during the self-test leaves nothing behind (%s)", async (backend) => {
	const { world, ours } = await worldWithOwnTemp({ settings: { backend } });
	const { status, stderr } = await world.run(["--mode", "rpc", "--discuss"]);
	expect([status, stderr, ours()]).toEqual([0, "", []]);
});

test.for([
	["/reload", (pi) => pi.command("/do-reload")],
	["/new", (pi) => pi.send("new_session")],
])("%s right after the first toggle keeps the mode, and the old session opens no sandbox", async ([, replace]) => {
	const { world, ours } = await worldWithOwnTemp();
	world.extensions.push(HELPER);
	const pi = await world.rpc();
	await Promise.all([pi.command("/discuss"), replace(pi)]);
	expect(await pi.tries("node -p 42")).toEqual([expect.stringContaining("Ran contained")]);
	expect(ours().filter((name) => name.includes("network"))).toHaveLength(1);
	await pi.stop();
});

test("the status knows of a bash tool that came after the sandbox was opened", async () => {
	const world = await createWorld();
	world.extensions.push(HELPER);
	const pi = await world.rpc("--discuss");
	expect(await pi.says("/discuss status")).toContain("Self-test passed");
	await pi.command("/add-tool bash");
	expect(await pi.says("/discuss status")).toContain("Sandbox: none, as another extension provides the bash tool");
});
