import { writeFileSync } from "node:fs";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { Ledger } from "../../changes/ledger.ts";
import { Project } from "../../changes/project.ts";
import { Proposals } from "../../changes/proposals.ts";
import { proposalText, viewsOf } from "../../changes/view.ts";
import { changesTo } from "./changes.ts";

/** Proposals on one of Pi's session logs, with no Pi running: for what needs no lifecycle, and to write session files. */
export function offline(cwd) {
	const log = SessionManager.inMemory(cwd);
	const told = [];
	const said = [];
	const pi = {
		appendEntry: (type, data) => log.appendCustomEntry(type, JSON.parse(JSON.stringify(data))),
		sendMessage: ({ content }) => told.push(content),
	};
	const ctx = { cwd, sessionManager: log, hasUI: true, ui: { setStatus() {}, notify: (text) => said.push(text) } };
	const proposals = new Proposals(pi, (name) => `/${name}`);
	const views = () => viewsOf(new Ledger(pi).open(ctx), new Project(cwd));
	return {
		log,
		ctx,
		told,
		proposals,
		edit: (path, oldText, newText) =>
			proposals.keep({ toolName: "edit", input: { path, edits: [{ oldText, newText }] } }, ctx),
		write: (path, content) => proposals.keep({ toolName: "write", input: { path, content } }, ctx),
		experiment: (name, wanted, lastCommand) =>
			proposals.keepExperiment(
				{ name, lastCommand, changes: Array.isArray(wanted) ? wanted : changesTo(cwd, wanted) },
				ctx,
			),
		/** Gives what the user is told. */
		async apply() {
			await proposals.applyAll(ctx);
			return said.at(-1);
		},
		labels: async () => (await views()).map(({ label }) => label),
		texts: async () => (await views()).map(proposalText),
		lastSize: () => JSON.stringify(log.getEntries().at(-1)).length,
		save: (path) =>
			writeFileSync(path, [log.getHeader(), ...log.getEntries()].map((entry) => `${JSON.stringify(entry)}\n`).join("")),
	};
}
