import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT } from "../paths.ts";
import { median, printTable, sample } from "./measure.ts";
import { ScriptedPi } from "./scripted-pi.ts";

const ROUNDS = 200;
/** Lets one call's clean-up end before the next call is timed, as a model's thinking does. */
const PAUSE_MS = 50;
const COMMANDS = { "A proven read": "echo x", "A contained command": 'eval "echo x > written$?"' };

/** Calls that use no network, timed from outside Pi so that any two releases can be compared. */
export async function benchCalls(
	project: string,
	env: NodeJS.ProcessEnv,
	extensions: Readonly<Record<string, string>>,
): Promise<void> {
	const offline = `${env.PI_CODING_AGENT_DIR}-offline`;
	mkdirSync(offline);
	writeFileSync(join(offline, "discuss-mode.json"), JSON.stringify({ network: false, hide: { credentials: false } }));
	const sessions = [
		[
			"with no network and nothing hidden",
			new ScriptedPi(ROOT, project, { ...env, PI_CODING_AGENT_DIR: offline }),
		] as const,
		...Object.entries(extensions).map(([name, path]) => [name, new ScriptedPi(path, project, env)] as const),
		["on landstrip", new ScriptedPi(ROOT, project, ScriptedPi.on("landstrip", String(env.TMPDIR), env))] as const,
	];
	try {
		const rows: string[][] = [];
		for (const [kind, command] of Object.entries(COMMANDS)) {
			const time = async (pi: ScriptedPi): Promise<number> => {
				await setTimeout(PAUSE_MS);
				const { during, result } = await pi.call(command);
				if (command.includes("written") && !result.includes("written"))
					throw new Error(`The write was not reported: ${result}`);
				return during;
			};
			const times = await sample(ROUNDS, Object.fromEntries(sessions.map(([name, pi]) => [name, () => time(pi)])));
			rows.push([kind, ...Object.values(times).map((all) => median(all).toFixed(1))]);
		}
		printTable("Milliseconds from a bash call to its result", ["", ...sessions.map(([name]) => name)], rows);
	} finally {
		await Promise.all(sessions.map(([, pi]) => pi.close()));
	}
}
