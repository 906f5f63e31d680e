import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { ROOT } from "../../scripts/paths.ts";
import { writeFiles } from "./files.ts";
import { call, textOf } from "./model.ts";
import { createWorld } from "./world.ts";

const installed = (name) => join(ROOT, "node_modules", name);

export const ADAPTER = installed("pi-mcp-adapter");
export const SUBAGENTS = installed("pi-subagents");
export const TINTINWEB = installed("@tintinweb/pi-subagents");
export const TODO = installed("@juicesharp/rpiv-todo");
export const ALL = [
	ADAPTER,
	SUBAGENTS,
	TINTINWEB,
	TODO,
	installed("@juicesharp/rpiv-ask-user-question"),
	installed("pi-web-access"),
];

export const mcp = (tool, args = {}) => call("mcp", { tool, args });
export const script = (code) => call("mcpScript", { code });
export const refused = expect.stringMatching(/^Discuss mode: /);

/**
 * A world in which the user has installed these packages, in this order. pi-mcp-adapter has the server `shop`, and
 * `direct` with tools of its own. The test fails if any Node process of Pi's reaches for another machine.
 */
export async function worldWith(packages, { piSettings, ...options } = {}) {
	const world = await createWorld({ ...options, piSettings: { packages, ...piSettings } });
	world.extensions = [];
	world.useOwnTemp();
	const server = {
		command: process.execPath,
		args: [join(import.meta.dirname, "project-mcp-server.mjs"), world.project],
	};
	const mcpServers = { shop: server, direct: { ...server, directTools: true } };
	writeFiles(world.root, { "hosts.log": "", ...(packages.includes(ADAPTER) && { "agent/mcp.json": { mcpServers } }) });
	world.env.TEST_HOSTS_LOG = join(world.root, "hosts.log");
	world.env.NODE_OPTIONS = `--require "${join(import.meta.dirname, "loopback-only.cjs")}"`;
	onTestFinished(() => expect(readFileSync(world.env.TEST_HOSTS_LOG, "utf8")).toBe(""));
	return world;
}

/**
 * Scripts a parent and its subagents at once, whose requests come in any order. `children` has the replies for each task.
 * Returns a function that gives the results which the child with a task has got, once it has ended.
 */
export function withChildren({ model, temp }, children) {
	// A background child has a process of its own, which still writes in the temp folder after it has answered.
	onTestFinished(() => expect.poll(() => spawnSync("pgrep", ["-f", `${temp}/pi-subagents`]).status).toBe(1));
	const taskOf = ({ messages }) =>
		Object.keys(children).find((task) => textOf(messages.find(({ role }) => role === "user")).includes(task));
	const last = (task) => model.requests.findLast((request) => taskOf(request) === task);
	const parent = [];
	const { will } = model;
	const route = (request) => {
		will(route);
		const task = taskOf(request);
		const turn = request.messages.filter(({ role }) => role === "assistant").length;
		const reply = task ? (children[task][turn] ?? `${task} is done`) : (parent.shift() ?? "ok");
		return typeof reply === "function" ? reply(request) : reply;
	};
	will(route);
	model.will = (...replies) => parent.push(...replies);
	const { results } = model;
	model.results = (request = last(undefined)) => results(request);
	return async (task) => {
		const count = () => last(task) && results(last(task)).length;
		await expect.poll(count, { timeout: 90_000 }).toBe(children[task].flat().length);
		return results(last(task));
	};
}
