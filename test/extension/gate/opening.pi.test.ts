import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { until } from "../../support/processes.ts";
import { createWorld } from "../../support/world.ts";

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
