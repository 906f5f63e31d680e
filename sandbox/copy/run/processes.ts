import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { real } from "../../../lib/paths.ts";
import { isRunning, type Mark, readProc, until } from "../../process/mark.ts";
import { IS_MAC } from "../../process/programs.ts";
import { kill } from "../../process/spawn.ts";
import { inspect } from "../files.ts";

const PAUSE_MS = 5;
/** How long the confiner gets to end by itself. On Linux, landstrip hangs for good in a command's open of a FIFO. */
const PATIENCE_MS = 300;

/** The living processes below one. On Linux, the confiner must adopt every orphan of its sandbox, so none is missed. */
export function descendants(pid: number): number[] {
	const childrenOf = IS_MAC ? childrenByPs() : childrenByProc;
	const found = childrenOf(pid);
	for (const member of found) found.push(...childrenOf(member));
	return IS_MAC ? found : found.filter(isRunning);
}

/** Ends the confiner last of all, since its orphans could not be found without it. */
export async function endSandbox(pid: number, isAlive: () => boolean): Promise<void> {
	for (let quietSince = performance.now(); isAlive(); await setTimeout(PAUSE_MS)) {
		const members = descendants(pid);
		members.forEach(kill);
		if (members.length > 0) quietSince = performance.now();
		else if (performance.now() - quietSince > PATIENCE_MS) kill(pid);
	}
}

/** Ends one job's processes in a sandbox that goes on. On macOS, those that got away are known by its output file. */
export async function endJob(sandbox: number, job: { mark: Mark; pid: number; output: string }): Promise<void> {
	await until(() => {
		const isOwn = (pid: number): boolean => pid === job.pid || job.mark.isOn(pid);
		const own = [...descendants(sandbox).filter(isOwn), ...(IS_MAC ? writersOf(job.output) : [])];
		own.flatMap((pid) => [pid, ...descendants(pid)]).forEach(kill);
		return own.length === 0;
	});
}

function writersOf(file: string): number[] {
	// A command could have made it a link to what the user's own processes have open.
	if (inspect(file)?.nlink !== 1 || real(file) !== file) return [];
	const processes = output("/usr/sbin/lsof", "-F", "pa", "--", file).split(/^p/m);
	return processes.filter((fields) => /^aw$/m.test(fields)).map((fields) => Number.parseInt(fields, 10));
}

/** Returns an empty string if the process is gone. */
export function argumentsOf(pid: number): string {
	return IS_MAC ? output("/bin/ps", "-ww", "-o", "args=", "-p", String(pid)) : readProc(pid, "cmdline");
}

function childrenByProc(pid: number): number[] {
	try {
		const lists = readdirSync(`/proc/${pid}/task`).map((task) => readProc(pid, `task/${task}/children`));
		return lists.join(" ").match(/\d+/g)?.map(Number) ?? [];
	} catch {
		return [];
	}
}

function childrenByPs(): (pid: number) => number[] {
	const rows = [
		...output("/bin/ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "state=").matchAll(/(\d+) +(\d+) +[^Z ]/g),
	];
	return (pid) => rows.filter((row) => Number(row[2]) === pid).map((row) => Number(row[1]));
}

function output(program: string, ...args: string[]): string {
	try {
		return execFileSync(program, args, { encoding: "utf8", stdio: ["ignore", "pipe", "ignore"] });
	} catch {
		return "";
	}
}
