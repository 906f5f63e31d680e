import { join } from "node:path";
import { ROOT } from "../paths.ts";
import { median, printTable, run } from "./measure.ts";
import { makeProject } from "./project.ts";
import { ScriptedPi } from "./scripted-pi.ts";

const ROUNDS = 9;
const FILE = "p0/d0/f0.txt";
/** It takes a millisecond or so, which leaves a check's whole time as its cost. */
const CHECK = `experiment check grep -q fixed ${FILE}`;
/** A model never sends its next command at once. */
const PAUSE = "sleep 1";
const INSTALLED_FILES = 10_000;
const INSTALL = `mkdir -p node_modules/p && (cd node_modules/p && seq ${INSTALLED_FILES} | xargs touch)`;

/** A whole `experiment check` of two runs, in a real Pi. */
export async function benchCheck(scratch: string, env: NodeJS.ProcessEnv): Promise<void> {
	const rows: string[][] = [];
	// Pi compiles the extension on first use, which the start-up benchmark measures.
	const tiny = join(scratch, "check1");
	await makeProject(tiny, 1);
	const warming = new ScriptedPi(ROOT, tiny, env);
	await warming.call("experiment start && experiment check true").finally(() => warming.close());
	for (const size of [1000, 100_000]) {
		const project = join(scratch, `check${size}`);
		await makeProject(project, size);
		for (const backend of ["bubblewrap", "landstrip"]) {
			const pi = new ScriptedPi(ROOT, project, ScriptedPi.on(backend, scratch, env));
			const times = async (before: string, rounds: number): Promise<number[]> => {
				const calls = await pi.calls([`experiment start && ${before}`, ...Array(rounds).fill([PAUSE, CHECK]).flat()]);
				const checks = calls.filter((_call, index) => index > 0 && index % 2 === 0);
				const odd = checks.find(({ result }) => !result.includes("fails without"));
				if (odd) throw new Error(`The check did not go as it should: ${odd.result}`);
				return checks.map(({ during }) => during);
			};
			try {
				const [first = 0, ...later] = await times(`echo fixed > ${FILE}`, ROUNDS + 1);
				const all = [first, median(later), median(await times(INSTALL, 3))];
				rows.push([String(size), backend, ...all.map((time) => time.toFixed(0))]);
			} finally {
				await pi.close();
			}
		}
		await run("/", "rm", "-rf", project);
	}
	printTable(
		"Milliseconds for a check",
		["files", "", "the first", "later", `with ${INSTALLED_FILES} installed files`],
		rows,
	);
}
