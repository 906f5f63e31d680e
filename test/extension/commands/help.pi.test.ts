import { expect, test } from "vitest";
import { createWorld, tuiTest } from "../../support/world.ts";

test("help leads with the main commands under the user's names for them, and lists no alias", async () => {
	const world = await createWorld({ settings: { discuss: { command: "talk" } } });
	const pi = await world.rpc();
	const [discuss, plan] = [await pi.says("/talk help"), await pi.says("/plan help")];
	expect(discuss).toMatch(/^\/talk: .*\n\/talk <question>: .*\n\/talk proposals: .*\n\/talk proposals undo: /);
	expect(discuss.match(/^\w+(?=: )/gm).join(" ")).toBe("on off check allow rules");
	expect(plan).toMatch(/^\/plan <task>: .*\n\/plan review: .*\n\/plan run: /);
	expect(plan.match(/^\w+(?=: )/gm).join(" ")).toBe("on edit show tick untick export load status clear");
	expect(discuss + plan).not.toMatch(/exit|quit|talk plan/);

	expect(await pi.says("/talk plan help")).toBe(plan);
	for (const alias of ["/plan exit", "/plan EXIT", "/talk plan exit"]) {
		await pi.command("/talk plan");
		expect([pi.footer(), await pi.says(alias)]).toEqual(["📋 plan", expect.stringMatching(/^Plan mode is off/)]);
	}
});

tuiTest.eachWidth("each help fits a screen of %i columns", async (columns) => {
	const world = await createWorld();
	const pi = await world.tui([], { columns, rows: 24 });
	await pi.submit("/discuss help");
	await pi.sees(/\/discuss: Turn the mode on or off .* rules: /);
	await pi.submit("/plan help");
	await pi.sees(/\/plan <task>: Ask for a plan .* clear: /);
});
