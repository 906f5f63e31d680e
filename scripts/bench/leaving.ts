import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { ROOT } from "../paths.ts";
import { milliseconds, printTable, run } from "./measure.ts";
import { makeProject } from "./project.ts";
import { ScriptedPi } from "./scripted-pi.ts";

const FILES = 100_000;
const CONTAINED = 'eval "sleep 600$?"';

/** Esc and quitting in a real Pi on the private copy, once each. */
export async function benchLeaving(scratch: string, env: NodeJS.ProcessEnv): Promise<void> {
	const project = join(scratch, "leaving");
	await makeProject(project, FILES);
	const rows: string[][] = [];
	const time = async (name: string, task: () => Promise<void>): Promise<void> =>
		void rows.push([name, (await milliseconds(task)).toFixed(0)]);
	const quit = async (pi: ScriptedPi, when: string): Promise<void> => {
		await time(`Quit ${when}`, () => pi.close());
		await time("  until its files are gone", async () => {
			while (readdirSync(scratch).some((name) => name.startsWith("pidm-"))) await setTimeout(100);
		});
	};

	let pi = new ScriptedPi(ROOT, project, ScriptedPi.on("landstrip", scratch, env));
	for (const command of [CONTAINED, "experiment start"]) {
		await pi.begin(command, 1000);
		await time(`Esc while \`${command}\` waits for the first copy`, () => pi.interrupt());
	}
	await quit(pi, "during the first copy");

	pi = new ScriptedPi(ROOT, project, ScriptedPi.on("landstrip", scratch, env));
	await pi.call("experiment start && echo fixed > p0/d0/f0.txt");
	await pi.begin(`experiment start && ${CONTAINED}`, 5000);
	await time("Esc in an experiment, which keeps its proposal", () => pi.interrupt());
	await pi.call('eval "true$nothing"');
	await quit(pi, "with two copies");
	await run("/", "rm", "-rf", project);
	printTable(`Leaving the private copy of ${FILES} files`, ["", "ms"], rows);
}
