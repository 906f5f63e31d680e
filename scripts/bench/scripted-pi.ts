import { type ChildProcessByStdio, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { PI_CLI } from "../paths.ts";

interface Event {
	readonly type: string;
	readonly isError?: boolean;
	readonly result?: unknown;
}

interface Call {
	/** Milliseconds from the prompt to the call. */
	readonly before: number;
	/** Milliseconds from the call to its result, the gate included. */
	readonly during: number;
	readonly result: string;
}

/** `pi --discuss` in RPC mode, with a model that at once runs each line of a prompt as a bash command. */
export class ScriptedPi {
	private readonly child: ChildProcessByStdio<Writable, Readable, null>;
	private readonly closed: Promise<unknown>;
	private readonly lines: AsyncIterator<string>;

	/** Given an extension's path, it starts that in discuss mode. Otherwise it is given all of Pi's further arguments. */
	constructor(what: string | readonly string[], project: string, env: NodeJS.ProcessEnv) {
		const model = ["-e", join(import.meta.dirname, "../demo/scripted-model.ts"), "--model", "scripted/not-an-ai"];
		const own = typeof what === "string" ? ["-e", what, ...model, "--discuss"] : what;
		const args = [PI_CLI, "--mode", "rpc", "--no-session", ...own];
		this.child = spawn(process.execPath, args, { cwd: project, env, stdio: ["pipe", "pipe", "ignore"] });
		this.closed = once(this.child, "close");
		this.lines = createInterface({ input: this.child.stdout })[Symbol.asyncIterator]();
	}

	/** Resident. */
	get megabytes(): number {
		return (Number(execFileSync("ps", ["-o", "rss=", "-p", String(this.child.pid)])) * 1024) / 1e6;
	}

	async call(command: string): Promise<Call> {
		return (await this.calls([command]))[0] as Call;
	}

	/** The model makes these calls in one run. */
	async calls(commands: readonly string[]): Promise<Call[]> {
		const prompted = performance.now();
		this.send({ type: "prompt", message: commands.join("\n") });
		const calls: Call[] = [];
		while (calls.length < commands.length) {
			await this.next("tool_execution_start");
			const called = performance.now();
			const end = await this.next("tool_execution_end");
			calls.push({ before: called - prompted, during: performance.now() - called, result: JSON.stringify(end.result) });
			if (end.isError) throw new Error(`The call failed: ${calls.at(-1)?.result}`);
		}
		await this.next("agent_settled");
		return calls;
	}

	/** Returns while the command has been running for a while. */
	async begin(command: string, milliseconds: number): Promise<void> {
		this.send({ type: "prompt", message: command });
		await this.next("tool_execution_start");
		await setTimeout(milliseconds);
	}

	/** As Esc does. Returns once the run is over. */
	async interrupt(): Promise<void> {
		this.send({ type: "abort" });
		await this.next("agent_settled");
	}

	async close(): Promise<void> {
		this.child.stdin.end();
		await this.closed;
	}

	/** The environment for a Pi that uses this backend. */
	static on(backend: string, scratch: string, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
		const agent = join(scratch, `agent-${backend}`);
		mkdirSync(agent, { recursive: true });
		writeFileSync(join(agent, "discuss-mode.json"), JSON.stringify({ backend }));
		return { ...env, PI_CODING_AGENT_DIR: agent };
	}

	private send(command: object): void {
		this.child.stdin.write(`${JSON.stringify(command)}\n`);
	}

	private async next(type: string): Promise<Event> {
		for (;;) {
			const line = await this.lines.next();
			if (line.done) throw new Error("Pi ended early.");
			const event: Event = JSON.parse(line.value);
			if (event.type === type) return event;
		}
	}
}
