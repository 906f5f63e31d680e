import { once } from "node:events";
import { expect } from "vitest";
import { bash } from "./model.ts";

const DIALOGS = ["select", "confirm", "input", "editor"];

/** A real Pi in RPC mode. */
export class RpcPi {
	events = [];
	/** Answers for the coming dialogs: a text, a pattern for an option, true, or a function. Then they are dismissed. */
	answers = [];
	stderr = "";
	#waiting = new Map();
	#ids = 0;

	constructor(child, model) {
		this.child = child;
		this.model = model;
		this.exited = once(child, "close");
		child.stderr.on("data", (chunk) => {
			this.stderr += chunk;
		});
		let rest = "";
		child.stdout.setEncoding("utf8").on("data", (chunk) => {
			const lines = (rest + chunk).split("\n");
			rest = lines.pop();
			for (const line of lines) this.#receive(JSON.parse(line));
		});
	}

	async #receive(event) {
		this.events.push(event);
		if (event.type === "response") this.#waiting.get(event.id)?.(event);
		if (event.type !== "extension_ui_request" || !DIALOGS.includes(event.method)) return;
		const next = this.answers.shift();
		const answer = typeof next === "function" ? await next(event) : next;
		const value = answer instanceof RegExp ? event.options.find((option) => answer.test(option)) : answer;
		const reply = value === undefined ? { cancelled: true } : value === true ? { confirmed: true } : { value };
		if (this.child.stdin.writable)
			this.child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id: event.id, ...reply })}\n`);
	}

	async send(type, fields) {
		const id = String(++this.#ids);
		const answered = new Promise((resolve) => this.#waiting.set(id, resolve));
		this.child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
		const response = await Promise.race([answered, this.exited.then(() => ({ error: `Pi exited: ${this.stderr}` }))]);
		if (!response.success) throw new Error(response.error);
		return response.data;
	}

	state() {
		return this.send("get_state");
	}

	/** Sends a slash command, or a prompt without waiting for its run. */
	command(message) {
		return this.send("prompt", { message });
	}

	get runs() {
		return this.events.filter(({ type }) => type === "agent_settled").length;
	}

	async settles(runs) {
		await expect.poll(() => this.runs, { timeout: 90_000, interval: 10 }).toBeGreaterThanOrEqual(runs);
	}

	/** Sends a prompt, to which the model gives these replies, and waits for the run. */
	async prompt(message, ...replies) {
		const { runs } = this;
		this.model.will(...replies);
		await this.command(message);
		await this.settles(runs + 1);
	}

	/** Has the model make these calls, one a turn, and gives the results that it got. A string is a bash command. */
	async tries(...calls) {
		const replies = calls.map((reply) => (typeof reply === "string" ? bash(reply) : reply));
		await this.prompt("go", ...replies, "done");
		return this.model.results().slice(-replies.flat().length);
	}

	ui(method) {
		return this.events.filter((event) => event.type === "extension_ui_request" && event.method === method);
	}

	footer(key = "discuss-mode") {
		return this.ui("setStatus").findLast(({ statusKey }) => statusKey === key)?.statusText;
	}

	get widget() {
		return this.ui("setWidget").at(-1)?.widgetLines;
	}

	get notifications() {
		return this.ui("notify").map(({ message }) => message);
	}

	/** Runs a slash command, and gives what it told the user. */
	async says(command) {
		const { length } = this.notifications;
		await this.command(command);
		return this.notifications.slice(length).join("\n");
	}

	async stop() {
		this.child.stdin.end();
		this.child.kill();
		await this.exited;
		expect(this.events.filter(({ type }) => type === "extension_error")).toEqual([]);
	}
}
