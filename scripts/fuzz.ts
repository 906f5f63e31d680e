// Usage: node scripts/fuzz.ts [count] [seed]
import { fuzz } from "./fuzz/run.ts";
import { whyNoSandbox } from "./fuzz/scratch.ts";

const PROGRESS_STEP = 10_000;

const [count = 100_000, seed = Date.now() % 2 ** 31] = process.argv.slice(2).map(Number);
const obstacle =
	Number.isInteger(count) && count > 0 && Number.isInteger(seed)
		? whyNoSandbox()
		: "usage: node scripts/fuzz.ts [count] [seed]";
if (obstacle) {
	console.error(obstacle);
	process.exit(2);
}

console.log(`Running ${count} commands that are judged reads, with seed ${seed}.`);
const start = performance.now();
const seconds = (): string => `${Math.round((performance.now() - start) / 1000)} s`;
let shownFaults = 0;
let shownSteps = 0;
const report = fuzz({
	count,
	seed,
	onBatch({ executed, faults }) {
		for (const { command, effect } of faults.slice(shownFaults))
			console.log(`FAULT ${JSON.stringify(command)}: ${effect}`);
		shownFaults = faults.length;
		const steps = Math.floor(executed / PROGRESS_STEP);
		if (steps > shownSteps) console.log(`${executed} executed after ${seconds()}`);
		shownSteps = steps;
	},
});

console.log(`Generated ${report.generated} commands and executed ${report.executed} distinct reads in ${seconds()}:`);
for (const [source, executed] of Object.entries(report.bySource)) console.log(`  ${source}: ${executed}`);
console.log(`${report.succeeded} ended with status 0, and ${report.timedOut} were stopped at the time limit.`);
console.log(`Faults: ${report.faults.length}`);
process.exitCode = report.faults.length > 0 ? 1 : 0;
