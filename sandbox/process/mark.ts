// Finds and ends the processes of one command, on Linux.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { attempt } from "../../lib/attempt.ts";
import { kill } from "./spawn.ts";

/** A process can hang in the kernel, and one whose parent never collects it holds up the end of its namespace. */
const PATIENCE_MS = 3000;
/** In KiB, more than any machine has. */
const FIRST_MARK = 2 ** 40;

/**
 * Tells one command's processes from others in the same sandbox. The mark is a limit on resident memory, which Linux does
 * not enforce. Unlike a process group, a parent or a variable, it stays with a program that turns itself into a daemon.
 */
export class Mark {
	private readonly value = FIRST_MARK + Math.floor(Math.random() * FIRST_MARK);
	/** Marks the shell that runs it, and all that it starts. */
	readonly script = process.platform === "linux" ? `ulimit -m ${this.value} 2>&- || :` : ":";

	isOn(pid: number): boolean {
		return readProc(pid, "limits").includes(` ${this.value * 1024} `);
	}

	async endAll(): Promise<void> {
		await until(() => {
			const pids = readdirSync("/proc")
				.map(Number)
				.filter((pid) => pid > 0 && this.isOn(pid) && isRunning(pid));
			pids.forEach(kill);
			return pids.length === 0;
		});
	}
}

/** Polls `isDone`. Returns false if it has not come true within a few seconds. */
export async function until(isDone: () => boolean | Promise<boolean>): Promise<boolean> {
	const start = performance.now();
	while (!(await isDone())) {
		const waited = performance.now() - start;
		if (waited > PATIENCE_MS) return false;
		await setTimeout(waited / 4);
	}
	return true;
}

/** A zombie does not count. */
export function isRunning(pid: number): boolean {
	return /\) [^ZX][^)]*$/.test(readProc(pid, "stat"));
}

/** Returns an empty string if the process is gone. */
export function readProc(pid: number, name: string): string {
	return attempt(() => readFileSync(`/proc/${pid}/${name}`, "utf8")) ?? "";
}
