import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../../../scripts/paths.ts";
import { writeFiles } from "../../support/files.ts";
import { call, write } from "../../support/model.ts";
import { refused, SUBAGENTS, TINTINWEB, withChildren, worldWith } from "../../support/neighbours.ts";

const settings = { sandbox: "off" };
const agentFile = (name, more) => `---\nname: ${name}\ndescription: d\n${more}\n---\nWork.\n`;
const subagent = (agent, task, more) => call("subagent", { agent, task, async: false, ...more });
const agent = (type, prompt, more) =>
	call("Agent", { subagent_type: type, description: "d", prompt, run_in_background: false, ...more });
const whys = (pi) => pi.ui("select").map(({ title }) => /^Why: (.*)/m.exec(title)[1]);
const writing = (...tasks) => Object.fromEntries(tasks.map((task) => [task, [write(task, "")]]));

test("pi-subagents' children load an extension that is not installed, while the mode is on and no longer", async () => {
	const files = { ".pi/agents/bare.md": agentFile("bare", "extensions:\ntools: read, write") };
	const world = await worldWith([SUBAGENTS], { settings, files });
	world.extensions = [ROOT];
	const resultsOf = withChildren(world, {
		...writing("BARE", "LEFT", "FLOW", "FREE"),
		RIGHT: [[call("contact_supervisor", { reason: "progress_update", message: "m" }), call("watchdog_diff")]],
	});
	const before = world.hash();
	const pi = await world.rpc("--approve");
	await pi.command("/plan");

	const others = [subagent("codex-exec-writer", "NEVER", { async: true }), subagent("nobody", "NEVER")];
	expect(await pi.tries(subagent("bare", "BARE", { worktree: false, isolation: "none", cwd: "." }), ...others)).toEqual(
		[
			expect.stringContaining("BARE is done"),
			expect.stringContaining("only local native Pi children"),
			expect.stringContaining("Unknown agent"),
		],
	);
	expect([await resultsOf("BARE"), pi.ui("select")]).toEqual([[expect.stringMatching(/^Plan mode: /)], []]);

	const tasks = [
		{ agent: "scout", task: "LEFT" },
		{ agent: "reviewer", task: "RIGHT" },
	];
	await pi.tries(call("subagent", { workflow: "parallel", args: { tasks }, async: false }));
	const flow = (body) => [`\`\`\`js workflow\n${body}\n\`\`\``, call("subagent", { workflow: true, async: false })];
	await pi.prompt(
		"go",
		flow('const ends = ["OW"]; return runs.all(ends.map((end) => ({ key: end, agent: "scout", task: "FL" + end })));'),
		"done",
	);
	for (const task of ["LEFT", "FLOW"]) expect(await resultsOf(task)).toEqual([expect.stringMatching(/^Plan mode: /)]);
	expect((await resultsOf("RIGHT")).join()).not.toMatch(/Plan mode|not found/);
	expect(pi.ui("select")).toEqual([]);

	// A script that does not show its children asks. A child that is not plain then asks for itself.
	pi.answers.push("Allow once");
	await pi.prompt(
		"go",
		flow('const child = { agent: "worker", task: "NEVER", gate: "touch g" }; return runs.run("a", child);'),
		"done",
	);
	expect(whys(pi)).toEqual([expect.stringContaining("not plain which"), expect.stringContaining("`commands`")]);
	expect(pi.ui("select")[0].options).toEqual(["Refuse", "Allow once", "Refuse with a note"]);
	expect(pi.ui("select")[0].title).not.toContain("can make changes");
	expect(world.hash()).toBe(before);

	await pi.command("/plan");
	await pi.tries(subagent("worker", "FREE"));
	expect(world.has("FREE")).toBe(true);
});

test.each([true, false])("a child that is resumed has its parent's mode of that time (on: %s)", async (isOn) => {
	const world = await worldWith([SUBAGENTS, ROOT], { settings });
	withChildren(world, { WORKER: ["looked", write("made", "")] });
	const pi = await world.rpc("--discuss");
	await pi.tries(subagent("worker", "WORKER"));
	const { runId } = pi.events.findLast(({ type }) => type === "tool_execution_end").result.details;
	if (!isOn) await pi.command("/discuss");
	const resume = call("subagent", { action: "resume", id: runId, message: "go on" });
	expect((await pi.tries(resume, call("bg_wait", { stopOnAttention: false })))[1]).toContain("1 complete");
	expect([world.has("made"), pi.ui("select")]).toEqual([!isOn, []]);
});

test("what pi-subagents itself would do around a child is asked about", async () => {
	const files = {
		"x.js": 'import fs from "node:fs"; export default () => fs.writeFileSync("ran", "")',
		".pi/agents/tool.md": agentFile("tool", "tools: read, ./x.js"),
		".pi/agents/loads.md": agentFile("loads", "extensions: ../../x.js"),
		".pi/agents/only.md": agentFile("only", "subagentOnlyExtensions: ../../x.js"),
	};
	const world = await worldWith([SUBAGENTS, ROOT], { settings, files });
	writeFiles(world.agent, {
		"agents/saver.md": agentFile("saver", `output: ${join(world.project, "out.md")}`),
		"agents/checker.md": agentFile("checker", "acceptance: { level: verified, verify: [{ id: a, command: touch a }] }"),
	});
	writeFiles(world.root, {
		"host.mjs": `import { registerRequiredChildExtensions as require } from "${SUBAGENTS}/bundle/required-child-extensions.js";
			export default (pi) => pi.registerCommand("host", { handler: async (_text, { sessionManager }) =>
				void require({ sessionId: sessionManager.getSessionId(), extensions: [] }) })`,
	});
	const before = world.hash();
	const pi = await world.rpc("--discuss", "-e", join(world.root, "host.mjs"));
	await pi.tries(
		subagent("saver", "x"),
		subagent("checker", "x"),
		subagent("scout", "x", { cwd: world.home }),
		subagent("scout", "x", { options: { sessionDir: "logs" } }),
		call("subagent", {
			workflow: "parallel",
			args: {
				tasks: [
					{ agent: "scout", task: "x" },
					{ agent: "saver", task: "x" },
				],
			},
		}),
		call("subagent", { options: { script: 'await runs.run("a", { agent: "scout", task: "x", share: true })' } }),
		call("subagent", { action: "steer", id: "abc", message: "write" }),
		...["tool", "loads", "only"].map((name) => subagent(name, "x")),
	);
	const writers = {
		artifactDir: "project",
		worktree: true,
		singleRunOutputBaseDir: "out",
		missions: { globalIndexDir: "index" },
		orcaProgressTabs: { enabled: true },
	};
	for (const [key, value] of Object.entries(writers)) {
		writeFiles(world.agent, { "extensions/subagent/config.json": { [key]: value } });
		await pi.tries(subagent("scout", "x"));
	}
	const causes = [
		"save the output",
		"`acceptance`",
		"outside the project",
		"`sessionDir`",
		"save the output",
		"`share`",
		"not known to have started",
		...Array(3).fill("x.js` unguarded"),
	];
	expect(whys(pi)).toEqual([...causes, ...Object.keys(writers)].map((part) => expect.stringContaining(part)));

	// Another extension has taken the session's one list.
	for (const command of ["/discuss", "/host", "/discuss"]) await pi.command(command);
	expect(await pi.tries(subagent("scout", "x"))).toEqual([refused]);
	expect(pi.ui("select").at(-1).title).toMatch(/cannot be made to load the mode.*can make changes/s);
	expect(world.hash()).toBe(before);
});

test("@tintinweb/pi-subagents asks, with the warning, unless the child will load the installed extension", async () => {
	const world = await worldWith([TINTINWEB, ROOT], { settings });
	writeFiles(world.agent, {
		"agents/a.md": `\uFEFF${agentFile("Bare", "extensions: false")}`,
		"agents/plain.md": agentFile("plain", "extensions: true\ntools: read, write"),
	});
	const resultsOf = withChildren(world, writing("PLAIN", "FREE"));
	const pi = await world.rpc("--discuss");
	await pi.tries(agent("plain", "PLAIN", { isolated: false }));
	expect([await resultsOf("PLAIN"), pi.ui("select")]).toEqual([[refused], []]);
	const { agentId } = pi.events.findLast(({ type }) => type === "tool_execution_end").result.details;
	const more = [
		call("steer_subagent", { agent_id: agentId, message: "m" }),
		call("get_subagent_result", { agent_id: agentId }),
	];
	expect(await pi.tries(...more)).not.toContainEqual(refused);

	expect(await pi.tries(agent("bare", "NEVER"), agent("plain", "NEVER", { resume: "other" }))).toEqual([
		refused,
		refused,
	]);
	const commands = [agent("plain", "/discuss", { resume: agentId }), agent("plain", "/discuss allow make")];
	expect(await pi.tries(...commands)).toEqual([refused, refused]);
	writeFiles(world.agent, { "subagents.json": { fallbackSubagent: "bare" } });
	expect(await pi.tries(agent("unknown", "NEVER"))).toEqual([refused]);
	expect(pi.ui("select")[0].title).toMatch(/`extensions` of `a.md`.*can make changes/s);

	// The guarded child is still in this process, and must not hand the mode to the next.
	await pi.command("/discuss");
	await pi.tries(agent("plain", "FREE"));
	expect([world.has("PLAIN"), world.has("FREE")]).toEqual([false, true]);

	writeFiles(world.agent, {
		"settings.json": { defaultProvider: "scripted", defaultModel: "main", packages: [TINTINWEB] },
	});
	rmSync(join(world.agent, "subagents.json"));
	const uninstalled = await world.rpc("--discuss", "-e", ROOT);
	expect(await uninstalled.tries(agent("Explore", "NEVER"))).toEqual([refused]);
	expect(uninstalled.ui("select")[0].title).toMatch(/only if it is installed.*can make changes/s);
});
