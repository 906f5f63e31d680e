import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, call, write } from "../../support/model.ts";
import { refused } from "../../support/neighbours.ts";
import { createWorld, HELPER, tuiTest } from "../../support/world.ts";

/** A world with one more extension, whose function has this body. */
async function beside(body, options) {
	const world = await createWorld({ settings: { sandbox: "off" }, ...options });
	writeFiles(world.root, { "other.js": `export default (pi) => { ${body} }` });
	world.other = join(world.root, "other.js");
	world.extensions.push(world.other);
	return world;
}

test("other extensions hear of each change of the mode, and of an applied proposal", async () => {
	const world = await beside(`for (const name of ["changed", "proposal-applied"])
		pi.events.on("discuss-mode:" + name, (data) => console.error(JSON.stringify([name, data])));`);
	const pi = await world.rpc("--discuss");
	await pi.tries(write("b.txt", "b"));
	pi.answers.push(/^Apply/);
	for (const command of ["/discuss proposals", "/plan", "/plan"]) await pi.command(command);
	await expect
		.poll(() => pi.stderr.trim().split("\n").map(JSON.parse))
		.toEqual([
			["changed", { mode: "discuss", previous: "off" }],
			["proposal-applied", { paths: [join(world.project, "b.txt")] }],
			["changed", { mode: "plan", previous: "discuss" }],
			["changed", { mode: "off", previous: "plan" }],
		]);
});

test("a stranger's tool that dispatches is never remembered, and its `todo` is not taken for notes", async () => {
	const world =
		await beside(`for (const [name, properties] of [["todo", {}], ["hub", { search: {}, toolName: {} }], ["open", {}]])
		pi.registerTool({ name, label: name, description: name, parameters: { type: "object", properties },
			execute: async () => ({ content: [{ type: "text", text: "ran" }], details: {} }) });`);
	const pi = await world.rpc("--discuss");
	pi.answers.push(undefined, "Allow once", "Allow for this session");
	const calls = [
		call("todo"),
		call("hub", { search: "x" }),
		call("open"),
		call("open", { a: 1 }),
		call("open", { tool: "rm" }),
	];
	expect(await pi.tries(...calls)).toEqual([refused, "ran", "ran", "ran", refused]);
	expect(pi.ui("select").map(({ options }) => options.includes("Allow for this session"))).toEqual([
		true,
		false,
		true,
		false,
	]);
});

tuiTest.eachWidth(
	"a shortcut that another extension has too is named once, with the setting, at %i columns",
	async (columns) => {
		const world = await beside('pi.registerShortcut("Ctrl+Alt+P", { handler() {} })');
		world.extensions = [HELPER, ...(columns === 80 ? [ROOT, world.other] : [world.other, ROOT])];
		const pi = await world.tui([], { columns, rows: 40 });
		await pi.sees(/Another extension has ctrl\+alt\+p too.*"plan": \{ "shortcut"/);
		expect(pi.text).not.toContain("ctrl+alt+d");
		await pi.submit("/do-reload");
		await pi.sees("Reloaded");
		await pi.submit("/discuss");
		await pi.sees("Discuss mode is on");
		// A reload clears the screen.
		expect(pi.text).not.toContain("Another extension has");
	},
);

test("a notice that joins a request in mid-run leaves the earlier ones as they were, later system messages included", async () => {
	const world = await beside(`let turn = 0;
		pi.on("turn_start", (_event, ctx) => (++turn === 4 ? ctx.ui.confirm("Go on?", "") : undefined));`);
	const { model } = world;
	for (const one of model.config.providers.scripted.models)
		one.compat = { supportsMidConvoSystemMessages: true, supportsMidConvoToolAdditions: true };
	writeFiles(world.agent, { "models.json": model.config });
	const pi = await world.rpc("-e", HELPER);
	await pi.prompt("one");
	await pi.command("/add-tool later");
	await pi.prompt("two");
	pi.answers.push(() => pi.command("/discuss").then(() => true));
	await pi.prompt("three", bash("ls"), "done");

	const [earlier, last] = model.requests.slice(-2);
	expect(earlier.messages.filter(({ role }) => role === "system" || role === "developer").length).toBeGreaterThan(1);
	expect([model.notices(earlier), model.notices(last)]).toEqual([[], ["[DISCUSS MODE]"]]);
	expect([last.messages.slice(0, earlier.messages.length), last.tools]).toEqual([earlier.messages, earlier.tools]);
});
