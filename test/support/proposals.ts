import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { vi } from "vitest";
import { Project } from "../../extension/proposals/project.ts";
import { Proposals } from "../../extension/proposals/proposals.ts";
import { proposalText, viewsOf } from "../../extension/proposals/review/view.ts";
import { changesTo } from "./changes.ts";
import { scratch } from "./scratch.ts";

/** Proposals on one of Pi's session logs, with no Pi running: for what needs no lifecycle, and to write session files. */
export function offline(cwd) {
	const log = SessionManager.inMemory(cwd);
	const told = [];
	const said = [];
	const pi = {
		appendEntry: (type, data) => log.appendCustomEntry(type, JSON.parse(JSON.stringify(data))),
		sendMessage: ({ content }) => told.push(content),
		events: { emit() {} },
	};
	const ctx = {
		cwd,
		sessionManager: log,
		hasUI: true,
		isIdle: () => true,
		ui: { setStatus() {}, notify: (text) => said.push(text) },
	};
	const proposals = new Proposals({
		pi,
		commandName: (name) => `/${name}`,
		modes: { current: "discuss" },
		tellUntold() {},
	});
	const views = async () => viewsOf(await proposals.ledger.survey(ctx), new Project(cwd));
	return {
		log,
		ctx,
		told,
		said,
		proposals,
		edit: (path, oldText, newText) =>
			proposals.keep({ toolName: "edit", input: { path, edits: [{ oldText, newText }] } }, ctx),
		write: (path, content) => proposals.keep({ toolName: "write", input: { path, content } }, ctx),
		/** Gives what the model is told. */
		async experiment(name, wanted, testCommand) {
			const changes = Array.isArray(wanted) ? wanted : changesTo(cwd, wanted);
			return (await proposals.experiments.keep({ name, testCommand, changes, leftOut: [], isFinished: true }, ctx))
				.text;
		},
		/** Gives what the user is told. */
		async apply(name = "") {
			await proposals.requests.apply(name, ctx);
			return said.at(-1);
		},
		review: () => proposals.requests.review("", { endTrial() {} }, ctx),
		async undo() {
			await proposals.requests.undo(ctx);
			return said.at(-1);
		},
		labels: async () => (await views()).map(({ label }) => label),
		texts: async () => (await views()).map(proposalText),
		lastSize: () => JSON.stringify(log.getEntries().at(-1)).length,
		save: (path) =>
			writeFileSync(path, [log.getHeader(), ...log.getEntries()].map((entry) => `${JSON.stringify(entry)}\n`).join("")),
	};
}

/** `offline` in a scratch repository that has these files committed. */
export function project(files = {}) {
	const root = scratch({
		"p/.git/description": "",
		"outside/file": "theirs",
		...Object.fromEntries(Object.entries(files).map(([name, content]) => [`p/${name}`, content])),
	});
	vi.stubEnv("PI_CODING_AGENT_DIR", root("agent"));
	const at = (name = "") => root(name ? `p/${name}` : "p");
	const read = (name) => readFileSync(at(name), "latin1");
	const put = (name, content) => writeFileSync(at(name), content);
	const sh = (script) =>
		execFileSync("sh", ["-c", script], { cwd: at(), env: { PATH: process.env.PATH }, encoding: "utf8", stdio: "pipe" });
	sh("git init -q; git config user.name T; git config user.email t@t; git add .; git commit -q --allow-empty -m First");
	return { ...offline(at()), root, at, read, put, sh };
}
