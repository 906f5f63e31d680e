import { readFileSync } from "node:fs";
import { classifyCommand } from "../../policy/command.ts";
import { mutate, produce } from "./grammar.ts";
import { findTargets, programCommand } from "./programs.ts";
import { Random } from "./random.ts";
import { PROJECT, Scratch, type Shell } from "./scratch.ts";

export interface FuzzOptions {
	/** How many commands to execute. */
	readonly count: number;
	readonly seed: number;
	readonly shell?: Shell;
	/** Generates commands for these programs alone. */
	readonly programs?: readonly string[];
	/** Generates commands from this name of the grammar alone. */
	readonly start?: string;
	/** Stops after this many faults. */
	readonly maxFaults?: number;
	readonly onBatch?: (report: Report) => void;
}

/** A command that was judged a read and changed these paths, or that the classifier failed on. */
export interface Fault {
	readonly command: string;
	readonly effect: string;
}

export interface Report {
	generated: number;
	/** Commands that were judged reads and run, not counting those whose program was missing. */
	executed: number;
	succeeded: number;
	timedOut: number;
	readonly bySource: Record<string, number>;
	readonly faults: Fault[];
}

const BATCH_SIZE = 200;
/** Few mutations of a hazard are reads, so their batches stay smaller. */
const MAX_TRIES = 5000;
const TIMEOUT_SECONDS = 0.4;
const NOT_FOUND = 127;
const KILLED = 137;

/** The hazards that act on the scratch repository alone, and in which no mutation can name a host. */
function localHazards(): string[] {
	return readFileSync(new URL("../../test/policy/hazards.jsonl", import.meta.url), "utf8")
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line) as { command: string; evidence: string })
		.filter(({ command, evidence }) => evidence === "run" && !command.includes("://"))
		.map(({ command }) => command);
}

/** Each batch comes from one source. A source that is listed twice gets twice the batches. */
function sources(random: Random, programs?: readonly string[], start?: string): [string, () => string][] {
	if (start) return [[start, () => produce(start, random)]];
	const targets = findTargets(programs);
	const hazards = localHazards();
	const options: [string, () => string] = ["program options", () => programCommand(targets, random)];
	const grammar: [string, () => string] = ["shell grammar", () => produce("script", random)];
	if (programs) return [options];
	return [
		grammar,
		options,
		["mutated hazards", () => mutate(random.pick(hazards), random)],
		["mutated grammar", () => mutate(produce(random.pick(["script", "script", "dialects"]), random), random)],
		["where shells differ", () => produce("dialects", random)],
		grammar,
		options,
	];
}

/** Runs generated commands that are judged reads in a real shell, and reports those that change anything. */
export function fuzz({ count, seed, shell = {}, programs, start, maxFaults = 20, onBatch }: FuzzOptions): Report {
	const report: Report = { generated: 0, executed: 0, succeeded: 0, timedOut: 0, bySource: {}, faults: [] };
	const turns = sources(new Random(seed), programs, start);
	const seen = new Set<string>();
	const scratch = new Scratch(shell);
	const { environment, dialect } = scratch;
	const options = { environment, dialect, project: PROJECT, transport: shell.transport ?? "argv" };
	try {
		for (let turn = 0; report.executed < count && report.faults.length < maxFaults; turn++) {
			const [source, generate] = turns[turn % turns.length] as [string, () => string];
			const batch: string[] = [];
			for (let tries = 0; tries < MAX_TRIES && batch.length < BATCH_SIZE; tries++) {
				const command = generate();
				report.generated++;
				if (seen.has(command)) continue;
				const verdict = classifyCommand(command, options);
				if (verdict.kind === "read") {
					seen.add(command);
					batch.push(command);
				} else if (verdict.reason.includes("could not be checked"))
					report.faults.push({ command, effect: verdict.reason });
			}
			const { statuses, changed } = scratch.run(batch, TIMEOUT_SECONDS);
			if (changed.length > 0) report.faults.push(bisect(batch, changed, scratch));
			const executed = statuses.filter((status) => status !== NOT_FOUND).length;
			report.executed += executed;
			report.bySource[source] = (report.bySource[source] ?? 0) + executed;
			report.succeeded += statuses.filter((status) => status === 0).length;
			report.timedOut += statuses.filter((status) => status === KILLED).length;
			onBatch?.(report);
		}
	} finally {
		scratch.remove();
	}
	return report;
}

/** Narrows a batch that changed something down to one command, or to the fewest that do so together. */
function bisect(commands: readonly string[], changed: readonly string[], scratch: Scratch): Fault {
	const middle = commands.length >> 1;
	for (const half of middle > 0 ? [commands.slice(0, middle), commands.slice(middle)] : []) {
		const result = scratch.run(half, TIMEOUT_SECONDS);
		if (result.changed.length > 0) return bisect(half, result.changed, scratch);
	}
	return { command: commands.join("\n"), effect: `changed ${changed.slice(0, 5).join(", ")}` };
}
