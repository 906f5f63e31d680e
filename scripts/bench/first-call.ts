import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PI_CLI } from "../paths.ts";
import { median, printTable, sample } from "./measure.ts";

/** Milliseconds from spawning Pi to its readiness, from the prompt to the call, and from the call to its result. */
type Spans = readonly [start: number, prompt: number, call: number];

async function firstCall(extension: string, project: string, env: NodeJS.ProcessEnv): Promise<Spans> {
	const model = ["-e", join(import.meta.dirname, "../demo/scripted-model.ts"), "--model", "scripted/not-an-ai"];
	const args = [PI_CLI, "--mode", "rpc", "--no-session", "-e", extension, ...model, "--discuss"];
	const marks = [performance.now()];
	const pi = spawn(process.execPath, args, { cwd: project, env, stdio: ["pipe", "pipe", "ignore"] });
	const closed = once(pi, "close");
	pi.stdin.write('{"type":"get_state"}\n');
	for await (const line of createInterface({ input: pi.stdout })) {
		const { type, command, isError } = JSON.parse(line);
		if (command === "get_state" || /^tool_execution_(?:start|end)$/.test(type)) marks.push(performance.now());
		if (command === "get_state") pi.stdin.write('{"type":"prompt","message":"ls"}\n');
		if (type === "tool_execution_end" && isError) marks.length = 0;
		if (type === "agent_settled") pi.stdin.end();
	}
	await closed;
	const [spawned = 0, ready = 0, called = 0, ended] = marks;
	if (ended === undefined) throw new Error("The call did not run.");
	return [ready - spawned, called - ready, ended - called];
}

/** `pi --discuss`, a prompt at once, and a model that answers at once with `ls`. */
export async function benchFirstCall(
	project: string,
	env: NodeJS.ProcessEnv,
	extensions: Readonly<Record<string, string>>,
): Promise<void> {
	const tasks = Object.entries(extensions).flatMap(([name, path]) => {
		const run = (): Promise<Spans> => firstCall(path, project, env);
		const cold = (): Promise<Spans> => {
			rmSync(join(String(env.TMPDIR), "jiti"), { recursive: true, force: true });
			return run();
		};
		return [[`${name}, cold jiti cache`, cold] as const, [`${name}, warm`, run] as const];
	});
	const results = await sample(5, Object.fromEntries(tasks));
	printTable(
		"Milliseconds to the first gated call",
		["", "Start with the mode on", "Prompt to call", "The call"],
		Object.entries(results).map(([name, all]) => [
			name,
			...[0, 1, 2].map((span) => median(all.map((spans) => spans[span] ?? 0)).toFixed(0)),
		]),
	);
}
