import { rmSync } from "node:fs";
import { join } from "node:path";
import { median, printTable, sample } from "./measure.ts";
import { ScriptedPi } from "./scripted-pi.ts";

/** Milliseconds from spawning Pi to its readiness, from the prompt to the call, and from the call to its result. */
type Spans = readonly [start: number, prompt: number, call: number];

async function firstCall(extension: string, project: string, env: NodeJS.ProcessEnv): Promise<Spans> {
	const spawned = performance.now();
	const pi = new ScriptedPi(extension, project, env);
	try {
		await pi.ready();
		const start = performance.now() - spawned;
		const { before, during } = await pi.call("ls");
		return [start, before, during];
	} finally {
		await pi.close();
	}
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
