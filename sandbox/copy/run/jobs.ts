import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { attempt } from "../../../lib/attempt.ts";
import type { Io, Obstacle } from "../../backend.ts";
import { Mark } from "../../process/mark.ts";
import type { Confiner } from "../confiner.ts";
import { follow } from "./output.ts";
import { endJob } from "./processes.ts";

const START_TIMEOUT_MS = 20_000;
const REPORT_TIMEOUT_MS = 1000;
const MAX_OBSTACLES = 20;
const KILLED = 137;

/** The signal ends the processes of one task alone. */
export type TaskIo = Io & { readonly signal: AbortSignal };

export interface Task extends TaskIo {
	/** Bash that ends by becoming the command, and may write in `scratch`. `file` stores something for it to read. */
	script(file: (name: string, content: string | Buffer) => string, scratch: string): string;
}

export interface Ended {
	readonly status: number;
	readonly obstacles: readonly Obstacle[];
	readonly hasPathAsText?: boolean;
}

interface Job {
	readonly obstacles: Map<string, Obstacle>;
	onStart(pid: number): void;
	/** The status is undefined if the job never started. */
	onEnd(status: number | undefined): void;
}

/** The running sandbox that jobs are handed to. */
interface RunningSandbox {
	readonly folder: string;
	readonly confiner: Confiner;
	/** The confiner's process. */
	readonly pid: number;
	/** The input of the shell inside. */
	readonly orders: Writable;
	/** Returns what has gone to /dev/stderr. */
	readErrors(): Buffer;
	onStuck(): void;
}

/** The commands that one sandbox's shell has been handed. */
export class Jobs {
	private readonly sandbox: RunningSandbox;
	private readonly jobs = new Map<string, Job>();
	/** The process group of each job that has started. */
	private readonly groups: number[] = [];
	private count = 0;

	constructor(sandbox: RunningSandbox) {
		this.sandbox = sandbox;
	}

	/** Rejects, with a clause, if the task did not start. */
	async run(task: Task): Promise<Ended> {
		const { folder, orders, readErrors, onStuck } = this.sandbox;
		const id = String(++this.count);
		const file = (name: string, content: string | Buffer): string => {
			writeFileSync(join(folder, `${id}.${name}`), content);
			return join(folder, `${id}.${name}`);
		};
		const mark = new Mark();
		const input = task.input ? `exec <${file("in", task.input)}\n` : "";
		const script = `${mark.script}\n${input}${task.script(file, join(folder, "io"))}`;
		const obstacles = new Map<string, Obstacle>();
		const [started, ended] = [deferred<number | undefined>(), deferred<number | undefined>()];
		const onEnd = (status: number | undefined): void => {
			started.resolve(undefined);
			ended.resolve(status);
		};
		this.jobs.set(id, { obstacles, onStart: started.resolve, onEnd });
		orders.write(`${task.stderr ? "run-with-stderr" : "run"} ${id}\n${script}\0`);
		// An earlier command may have left the confiner hanging.
		const timer = setTimeout(onStuck, START_TIMEOUT_MS);
		const pid = await started.promise.finally(() => clearTimeout(timer));
		let interrupted: Promise<void> | undefined;
		const interrupt = (): void => {
			interrupted = this.interrupt(id, pid as number, mark);
		};
		try {
			if (pid === undefined) throw new Error("the sandbox's shell could not start the command");
			this.groups.push(pid);
			// A deadlock that has kept it from starting was an earlier command's.
			for (const [key, one] of obstacles) if (one.kind === "limit" && one.limit === "fifo") obstacles.delete(key);
			if (task.signal.aborted) interrupt();
			task.signal.addEventListener("abort", interrupt);
			const output = join(folder, "io", id);
			// All jobs share /dev/stderr. A program of ours leaves it alone, or it could take a command's output.
			await Promise.all([
				follow(`${output}.out`, ended.promise, task.signal, task.stdout, task.stderr ? undefined : readErrors),
				task.stderr && follow(`${output}.err`, ended.promise, task.signal, task.stderr),
			]);
			const status = (await ended.promise) ?? KILLED;
			await interrupted;
			return { status, obstacles: [...obstacles.values()] };
		} finally {
			task.signal.removeEventListener("abort", interrupt);
			this.jobs.delete(id);
		}
	}

	hasLivingGroup(): boolean {
		return this.groups.some((group) => attempt(() => process.kill(-group, 0)));
	}

	onReport(line: string): void {
		const [verb, id = "", number] = line.split(" ");
		if (verb === "started") this.jobs.get(id)?.onStart(Number(number));
		else if (verb === "ended") this.jobs.get(id)?.onEnd(number === undefined ? undefined : Number(number));
	}

	/** An obstacle counts for all jobs that are running, since the process that met it may be gone by now. */
	onObstacle(obstacle: Obstacle): void {
		for (const { obstacles } of this.jobs.values()) {
			if (obstacles.size < MAX_OBSTACLES || obstacle.kind === "listen")
				obstacles.set(JSON.stringify(obstacle), obstacle);
		}
	}

	/** For when the sandbox has gone. */
	endAll(): void {
		for (const job of this.jobs.values()) job.onEnd(KILLED);
	}

	private async interrupt(id: string, pid: number, mark: Mark): Promise<void> {
		const { folder, confiner, orders } = this.sandbox;
		if (orders.destroyed) return;
		await endJob(this.sandbox.pid, { mark, pid, output: join(folder, "io", `${id}.out`) });
		confiner.afterInterrupt(this.sandbox.pid);
		orders.write(`kill ${pid}\n`);
		// The command may have killed or stopped the shell that waits for it.
		setTimeout(() => this.jobs.get(id)?.onEnd(KILLED), REPORT_TIMEOUT_MS).unref();
	}
}

function deferred<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
	let resolve = (_value: Value): void => {};
	const promise = new Promise<Value>((settle) => {
		resolve = settle;
	});
	return { promise, resolve };
}
