import { existsSync } from "node:fs";
import { parseArgs } from "node:util";
import { messageOf } from "../lib/text.ts";
import { type FuzzOptions, fuzz } from "./fuzz/run.ts";
import { whyNoSandbox } from "./fuzz/scratch.ts";

const USAGE = "usage: npm run fuzz -- [count] [seed] [--shell PATH] [--stdin]";
const PROGRESS_STEP = 10_000;

function stop(why: string): never {
	console.error(why);
	process.exit(2);
}

function readArguments(): Pick<Required<FuzzOptions>, "count" | "seed" | "shell"> {
	try {
		const options = { shell: { type: "string" }, stdin: { type: "boolean" } } as const;
		const { values, positionals } = parseArgs({ options, allowPositionals: true });
		const [count = 100_000, seed = Date.now() % 2 ** 31, extra] = positionals.map(Number);
		if (!Number.isInteger(count) || count < 1 || !Number.isInteger(seed) || extra !== undefined) stop(USAGE);
		if (values.shell !== undefined && !existsSync(values.shell)) stop(`there is no shell at ${values.shell}`);
		return { count, seed, shell: { path: values.shell, transport: values.stdin ? "stdin" : "argv" } };
	} catch (error) {
		return stop(`${messageOf(error)}\n${USAGE}`);
	}
}

const { count, seed, shell } = readArguments();
const obstacle = whyNoSandbox();
if (obstacle) stop(obstacle);

console.log(`Running ${count} commands that are judged reads in ${shell.path ?? "bash"}, with seed ${seed}.`);
const start = performance.now();
const seconds = (): string => `${Math.round((performance.now() - start) / 1000)} s`;
let shownFaults = 0;
let shownSteps = 0;
const report = fuzz({
	count,
	seed,
	shell,
	onBatch({ executed, timedOut, faults }) {
		for (const { command, effect } of faults.slice(shownFaults))
			console.log(`FAULT ${JSON.stringify(command)}: ${effect}`);
		shownFaults = faults.length;
		const steps = Math.floor(executed / PROGRESS_STEP);
		if (steps > shownSteps)
			console.log(`${executed} executed after ${seconds()}, ${timedOut} of them stopped at the time limit`);
		shownSteps = steps;
	},
});

console.log(`Generated ${report.generated} commands and executed ${report.executed} distinct reads in ${seconds()}:`);
for (const [source, executed] of Object.entries(report.bySource)) console.log(`  ${source}: ${executed}`);
console.log(`${report.succeeded} ended with status 0, and ${report.timedOut} were stopped at the time limit.`);
console.log(`Faults: ${report.faults.length}`);
process.exitCode = report.faults.length > 0 ? 1 : 0;
