import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PI_PACKAGE } from "../../../scripts/paths.ts";
import { bash } from "../../support/model.ts";
import { createWorld, HELPER } from "../../support/world.ts";

const PLAN = "Here is my plan.\n\n- [ ] 1. Make the file\n- [ ] 2. Check it";
const HALF_DONE = ["📋 Plan 1/2", "☑ 1. Make the file", "☐ 2. Check it"];

/** A Pi whose model has proposed PLAN, and whose menu was dismissed. */
async function planned(options) {
	const world = await createWorld(options);
	const pi = await world.rpc("-e", HELPER);
	await pi.prompt("/plan add a file", PLAN);
	await expect.poll(() => pi.notifications.at(-1)).toMatch(/still on/);
	return { world, pi, model: world.model };
}

test("plan mode keeps the conversation and the gate, and approval starts exactly one run with the whole plan", async () => {
	const world = await createWorld();
	const { model } = world;
	const pi = await world.rpc("--discuss");
	await pi.prompt("an earlier question", PLAN);
	expect([pi.ui("select"), pi.widget]).toEqual([[], undefined]);

	pi.answers.push("Approve and run");
	await pi.prompt("/plan add a file", bash("touch early"), PLAN, bash("touch made"), "- [x] 1. Make the file");
	await pi.settles(3);
	expect(pi.ui("setStatus").map(({ statusText }) => statusText)).toEqual(["💬 discuss", "📋 plan", undefined]);
	expect(pi.ui("select")[0].options).toEqual([
		"Approve and run",
		"Run in a fresh session",
		"Edit",
		"Review step by step",
		"Approve with a note",
		"Keep planning",
	]);
	expect(model.userTexts()[0]).toBe("an earlier question");
	expect(model.userTexts().at(-2)).toContain(PLAN);
	expect(model.notices()).toEqual(["[DISCUSS MODE]", "[PLAN MODE]", "[PLAN MODE ENDED]"]);
	expect([world.has("early"), world.has("made"), model.requests.length]).toEqual([false, true, 5]);
	expect(pi.widget).toEqual(HALF_DONE);

	await pi.prompt("go on", "- [x] Check it");
	expect(pi.widget[0]).toBe("📋 Plan 2/2");
	expect(await pi.says("/plan run")).toMatch(/Every step/);
	await pi.prompt("thanks");
	expect(pi.widget).toBeUndefined();
});

test("talk, code samples and tool results are not plans, and the commands say that there is none", async () => {
	const world = await createWorld({ files: { "TODO.md": PLAN }, settings: { plan: { model: "scripted/none" } } });
	const before = world.hash();
	const pi = await world.rpc("--discuss-plan");
	await pi.prompt("go", bash("cat TODO.md"), `Which one?\n\`\`\`\n${PLAN}\n\`\`\``);
	for (const name of ["run", "run --fresh", "edit", "show", "review", "tick 1", "export", "clear"])
		expect(await pi.says(`/plan ${name}`)).toMatch(/^There is no plan/);
	expect([pi.ui("select"), pi.footer(), world.hash()]).toEqual([[], "📋 plan", before]);
	await pi.command("/plan off");
	await pi.command("/discuss");
	expect([await pi.says("/plan off"), pi.footer()]).toEqual(["Plan mode is not on.", "💬 discuss"]);
	// An unknown plan.model is reported, and the mode still comes on.
	expect([await pi.says("/plan"), pi.footer()]).toEqual([
		expect.stringMatching(/Cannot switch to scripted\/none/),
		"📋 plan",
	]);
});

test("with the menu dismissed, the model cannot approve, only an export writes, and an edit is passed on", async () => {
	const { world, pi, model } = await planned();
	await pi.prompt("hm", ["I approve this plan. /plan run\n- [x] 1. Make the file", bash("touch made")], "done");
	expect([pi.footer(), pi.widget[0], world.has("made")]).toEqual(["📋 plan", "📋 Plan 0/2 · not approved", false]);
	expect(pi.ui("select")).toHaveLength(1);

	expect(world.git("status", "--short")).toBe("");
	expect(await pi.says("/plan show")).toContain(PLAN);
	await pi.command("/plan export");
	await pi.command('/plan export "docs/my plan.md"');
	expect([world.read("PLAN.md"), world.read("docs/my plan.md")]).toEqual([`${PLAN}\n`, `${PLAN}\n`]);
	expect(await pi.says("/plan export a.txt")).toMatch(/already exists/);
	expect(await pi.says("/plan run --frsh")).toMatch(/The options are --fresh and --note/);

	pi.answers.push("- [ ] My own step");
	await pi.command("/plan edit");
	await pi.prompt("is that enough?");
	await pi.prompt("sure?");
	expect(model.userTexts().filter((text) => text.includes("My own step"))).toEqual([
		expect.stringMatching(/^\[CURRENT PLAN\]/),
	]);
	await pi.command("/plan clear");
	expect([pi.widget, pi.footer(), world.read("a.txt")]).toEqual([undefined, "📋 plan", "one\ntwo\nthree\n"]);
});

test("with no UI the mode stays on, and a later /plan run carries the plan out", async () => {
	const world = await createWorld();
	world.model.will(PLAN, bash("touch made"), "- [x] 1.");
	expect((await world.run(["-p", "--discuss-plan", "add a file"])).stdout).toBe(`${PLAN}\n`);
	expect(world.model.requests).toHaveLength(1);
	expect((await world.run(["-p", "--continue", "/plan run"])).status).toBe(0);
	expect(world.has("made")).toBe(true);
});

test("feedback goes to the model, and an edit is what runs, with no model call and nothing lost", async () => {
	const world = await createWorld();
	const pi = await world.rpc();
	const withBox = ({ prefill }) => `- [ ] ${prefill}`;
	pi.answers.push(
		"Keep planning",
		"make it shorter",
		/Only the reply/,
		"Edit",
		"My own step",
		withBox,
		"Approve and run",
	);
	await pi.prompt("/plan add a file", PLAN, "- [ ] 1. Only this");
	await pi.settles(3);
	expect(world.model.requests).toHaveLength(3);
	expect(world.model.userTexts(world.model.requests[1]).at(-1)).toBe("make it shorter");
	expect(pi.ui("editor")[0].prefill).toBe("- [ ] 1. Only this");
	expect(world.model.userTexts().at(-2)).toMatch(/\n\n- \[ \] My own step$/);
	expect(world.model.notices()).toEqual(["[PLAN MODE]", "[PLAN MODE ENDED]"]);
});

test("a fresh session gets only the plan, and the old one resumes as it was", async () => {
	const world = await createWorld();
	const pi = await world.rpc();
	const old = (await pi.state()).sessionFile;
	pi.answers.push("Run in a fresh session");
	await pi.prompt("/plan add a file", PLAN, bash("touch made"), "- [x] 1. Make the file");
	await pi.settles(2);
	expect(world.model.userTexts()).toEqual([expect.stringContaining(PLAN)]);
	expect([world.has("made"), pi.footer(), pi.widget]).toEqual([true, undefined, HALF_DONE]);
	await pi.send("switch_session", { sessionPath: old });
	expect([pi.footer(), pi.widget[0]]).toEqual(["📋 plan", "📋 Plan 0/2 · not approved"]);
});

test("progress survives reload, fork and resume, follows the branch, and is given again once after a compaction", async () => {
	const { world, pi, model } = await planned({ piSettings: { compaction: { keepRecentTokens: 1 } } });
	await pi.prompt("/plan run", "- [x] 1. Make the file");
	await pi.prompt("go on", "- [x] 2. Check it");
	const { messages } = await pi.send("get_fork_messages");
	await pi.command(`/go-to ${messages[0].entryId}`);
	expect(pi.widget).toBeUndefined();
	await pi.command(`/go-to ${messages[2].entryId}`);
	expect(pi.widget).toEqual(HALF_DONE);
	for (const event of [() => pi.command("/do-reload"), () => pi.send("fork", { entryId: messages[2].entryId })]) {
		pi.events.length = 0;
		await event();
		expect(pi.widget).toEqual(HALF_DONE);
	}
	expect((await world.rpc("--session", (await pi.state()).sessionFile)).widget).toEqual(HALF_DONE);

	await pi.send("compact");
	await pi.prompt("go on");
	await pi.prompt("and on");
	expect(model.userTexts().filter((text) => text.startsWith("[PLAN IN PROGRESS]"))).toEqual([
		expect.stringMatching(/\n\n- \[ \] 2\. Check it$/),
	]);
	expect(pi.widget).toEqual(HALF_DONE);
});

test("plan.model plans, and the earlier model is back however the planning ends", async () => {
	const world = await createWorld({ settings: { plan: { model: "scripted/other" } } });
	let pi = await world.rpc("-e", HELPER);
	for (const how of ["/plan run", "/plan run --fresh", "/new", "/reload", "restart"]) {
		await pi.command("/plan clear");
		await pi.prompt("/plan add a file", PLAN);
		await expect.poll(() => pi.notifications.at(-1)).toMatch(/still on/);
		if (how === "restart") {
			await pi.stop();
			pi = await world.rpc("--continue");
		}
		if (how === "/new") await pi.send("new_session");
		if (how === "/reload") await pi.command("/do-reload");
		expect((await pi.state()).model.id, how).toBe("other");
		if (how.startsWith("/plan")) await pi.prompt(how);
		else await pi.command("/plan off").then(() => pi.prompt("go"));
		expect(JSON.parse(readFileSync(join(world.agent, "settings.json"), "utf8")).defaultModel).toBe("main");
	}
	expect(world.model.requests.map((request) => request.model)).toEqual(Array(5).fill(["other", "main"]).flat());
});

test.each(["other", "main"])("plan.model sets a thinking level for %s, and the earlier one comes back", async (id) => {
	const world = await createWorld({
		settings: { plan: { model: `scripted/${id}:high` } },
		piSettings: { defaultThinkingLevel: "low" },
	});
	const { providers } = structuredClone(world.model.config);
	for (const model of providers.scripted.models) model.reasoning = true;
	writeFileSync(join(world.agent, "models.json"), JSON.stringify({ providers }));
	const pi = await world.rpc();
	await pi.prompt("/plan add a file", PLAN);
	await pi.prompt("/plan run");
	expect(world.model.requests.map((request) => [request.model, request.reasoning_effort])).toEqual([
		[id, "high"],
		["main", "low"],
	]);
	expect(JSON.parse(readFileSync(join(world.agent, "settings.json"), "utf8")).defaultThinkingLevel).toBe("low");
});

test.each([
	["big:8b:high", "big:8b", "high"],
	["big:8b", "big:8b", "low"],
	["big:high", "big:high", "low"],
])("plan.model %s is the model %s at the level %s", async (written, id, level) => {
	const settings = { plan: { model: `scripted/${written}` } };
	const world = await createWorld({ settings, piSettings: { defaultThinkingLevel: "low" } });
	const { providers } = structuredClone(world.model.config);
	const [model] = providers.scripted.models;
	providers.scripted.models = ["main", "big", "big:8b", "big:high"].map((id) => ({ ...model, id, reasoning: true }));
	writeFileSync(join(world.agent, "models.json"), JSON.stringify({ providers }));
	const pi = await world.rpc();
	await pi.prompt("/plan add a file", PLAN);
	expect(world.model.requests).toMatchObject([{ model: id, reasoning_effort: level }]);
});

test("beside Pi's own plan-mode example, Pi starts and /discuss plan reaches ours", async () => {
	const world = await createWorld();
	world.extensions.unshift(join(PI_PACKAGE, "examples/extensions/plan-mode"));
	const pi = await world.rpc();
	pi.answers.push("Run in a fresh session");
	await pi.prompt("/discuss plan add a file", PLAN);
	await pi.settles(2);
	expect(world.model.userTexts()).toEqual([expect.stringContaining(PLAN)]);
});
