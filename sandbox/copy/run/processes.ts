// Finds and ends a sandbox's processes. Linux has them in /proc. On macOS each look takes a run of `ps` or `lsof`.
import { readdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { real } from "../../../lib/paths.ts";
import { isRunning, type Mark, readProc, until } from "../../process/mark.ts";
import { IS_MAC } from "../../process/programs.ts";
import { runProgram } from "../../process/run.ts";
import { kill } from "../../process/spawn.ts";
import { inspect } from "../files.ts";

const PAUSE_MS = IS_MAC ? 50 : 5;
/** How long the confiner gets to end by itself. On Linux, landstrip hangs for good in a command's open of a FIFO. */
const PATIENCE_MS = 300;

/** The living processes below one, on Linux. The confiner must adopt every orphan of its sandbox, so none is missed. */
export function descendants(pid: number): number[] {
	return below(pid, childrenByProc).filter(isRunning);
}

/** Ends the confiner last of all, since its orphans could not be found without it. */
export async function endSandbox(pid: number, isAlive: () => boolean): Promise<void> {
	for (let quietSince = performance.now(); isAlive(); await setTimeout(PAUSE_MS)) {
		const members = IS_MAC ? below(pid, await childrenByPs()) : descendants(pid);
		members.forEach(kill);
		if (members.length > 0) quietSince = performance.now();
		else if (performance.now() - quietSince > PATIENCE_MS && isAlive()) kill(pid);
	}
}

/** Ends one job's processes in a sandbox that goes on. On macOS, those that got away are known by its output file. */
export async function endJob(sandbox: number, job: { mark: Mark; pid: number; output: string }): Promise<void> {
	await until(async () => {
		const [childrenOf, writers] = IS_MAC
			? await Promise.all([childrenByPs(), writersOf(job.output)])
			: [childrenByProc, []];
		const isOwn = (pid: number): boolean => (pid === job.pid || job.mark.isOn(pid)) && (IS_MAC || isRunning(pid));
		const own = [...below(sandbox, childrenOf).filter(isOwn), ...writers];
		own.flatMap((pid) => [pid, ...below(pid, childrenOf)]).forEach(kill);
		return own.length === 0;
	});
}

/** Returns an empty string if the process is gone, and on macOS, where a sandbox ends itself when its Pi dies. */
export function argumentsOf(pid: number): string {
	return readProc(pid, "cmdline");
}

function below(pid: number, childrenOf: (pid: number) => number[]): number[] {
	const found = childrenOf(pid);
	for (const member of found) found.push(...childrenOf(member));
	return found;
}

function childrenByProc(pid: number): number[] {
	try {
		const lists = readdirSync(`/proc/${pid}/task`).map((task) => readProc(pid, `task/${task}/children`));
		return lists.join(" ").match(/\d+/g)?.map(Number) ?? [];
	} catch {
		return [];
	}
}

async function childrenByPs(): Promise<(pid: number) => number[]> {
	const table = await output("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "state=");
	const rows = [...table.matchAll(/(\d+) +(\d+) +[^Z ]/g)];
	return (pid) => rows.filter((row) => Number(row[2]) === pid).map((row) => Number(row[1]));
}

async function writersOf(file: string): Promise<number[]> {
	// A command could have made it a link to what the user's own processes have open.
	if (inspect(file)?.nlink !== 1 || real(file) !== file) return [];
	const processes = (await output("/usr/sbin/lsof", "-F", "pa", "--", file)).split(/^p/m);
	return processes.filter((fields) => /^aw$/m.test(fields)).map((fields) => Number.parseInt(fields, 10));
}

function output(...argv: string[]): Promise<string> {
	return runProgram(argv, { cwd: "/" }).then(
		({ stdout }) => String(stdout),
		() => "",
	);
}
