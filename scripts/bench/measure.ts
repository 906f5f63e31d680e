import { spawn } from "node:child_process";
import { once } from "node:events";

/** Gives the program no input, as Pi does. With a socket there, bash may take itself for a remote shell and read ~/.bashrc. */
export async function run(cwd: string, program: string, ...args: readonly string[]): Promise<void> {
	const child = spawn(program, args, { cwd, stdio: ["ignore", "pipe", "pipe"] });
	let output = "";
	for (const stream of [child.stdout, child.stderr])
		stream.on("data", (chunk: Buffer) => {
			output += chunk;
		});
	const [status] = await once(child, "close");
	if (status !== 0) throw new Error(`${program} failed: ${output}`);
}

export function median(values: readonly number[]): number {
	return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export async function milliseconds(task: () => unknown): Promise<number> {
	const start = performance.now();
	await task();
	return performance.now() - start;
}

/** Takes turns among the tasks, so that a busy moment slows them alike. The first tenth of the rounds only warms up. */
export async function sample<Name extends string, Result>(
	rounds: number,
	tasks: Record<Name, () => Promise<Result>>,
): Promise<Record<Name, Result[]>> {
	const results = Object.fromEntries(Object.keys(tasks).map((name) => [name, [] as Result[]])) as Record<
		Name,
		Result[]
	>;
	for (let round = -Math.ceil(rounds / 10); round < rounds; round++) {
		for (const name of Object.keys(tasks) as Name[]) {
			const result = await tasks[name]();
			if (round >= 0) results[name].push(result);
		}
	}
	return results;
}

export function printTable(title: string, head: readonly string[], rows: readonly (readonly string[])[]): void {
	const widths = head.map((_cell, column) => Math.max(...[head, ...rows].map((row) => row[column]?.length ?? 0)));
	const line = (row: readonly string[]): string =>
		`| ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`;
	console.log(
		[`\n${title}\n`, line(head), line(widths.map((width) => "-".repeat(width))), ...rows.map(line)].join("\n"),
	);
}
