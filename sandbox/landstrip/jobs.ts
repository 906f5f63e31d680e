import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Writable } from "node:stream";
import type { Obstacle } from "../backend.ts";
import { follow, type Sink } from "./output.ts";
import { endJob, markJob } from "./processes.ts";

const START_TIMEOUT_MS = 20_000;
const REPORT_TIMEOUT_MS = 1000;
const MAX_OBSTACLES = 20;
const KILLED = 137;

export interface Task {
	/** Bash that ends by becoming the command, and may write in `scratch`. `file` stores something for it to read. */
	script(file: (name: string, content: string | Buffer) => string, scratch: string): string;
	readonly stdout: Sink;
	readonly stderr?: Sink;
	/** Ends the processes of this task alone. */
	readonly signal: AbortSignal;
}

export interface Ended {
	readonly status: number;
	readonly obstacles: readonly Obstacle[];
}

interface Job {
	readonly obstacles: Map<string, Obstacle>;
	onStart(pid: number): void;
	/** With nothing, it never started. */
	onEnd(status: number | undefined): void;
}

/** The commands that one sandbox's shell has been handed. */
export class Jobs {
	private readonly folder: string;
	private readonly sandbox: number;
	private readonly orders: Writable;
	private readonly readErrors: () => Buffer;
	private readonly onStuck: () => void;
	private readonly jobs = new Map<string, Job>();
	private count = 0;

	/** `sandbox` is landstrip's process, and `orders` the shell's input. `readErrors` gives what went to /dev/stderr. */
	constructor(folder: string, sandbox: number, orders: Writable, readErrors: () => Buffer, onStuck: () => void) {
		this.folder = folder;
		this.sandbox = sandbox;
		this.orders = orders;
		this.readErrors = readErrors;
		this.onStuck = onStuck;
	}

	/** Rejects, with a clause, if the task did not start. */
	async run(task: Task): Promise<Ended> {
		const id = String(++this.count);
		const file = (name: string, content: string | Buffer): string => {
			writeFileSync(join(this.folder, `${id}.${name}`), content);
			return join(this.folder, `${id}.${name}`);
		};
		const script = markJob(id) + task.script(file, join(this.folder, "io"));
		if (script.includes("\0")) throw new Error("an argument holds a NUL character");
		const obstacles = new Map<string, Obstacle>();
		const [started, ended] = [deferred<number | undefined>(), deferred<number | undefined>()];
		const onEnd = (status: number | undefined): void => {
			started.resolve(undefined);
			ended.resolve(status);
		};
		this.jobs.set(id, { obstacles, onStart: started.resolve, onEnd });
		this.orders.write(`${task.stderr ? "run-with-stderr" : "run"} ${id}\n${script}\0`);
		// An earlier command may have left landstrip hanging.
		const timer = setTimeout(this.onStuck, START_TIMEOUT_MS);
		const pid = await started.promise.finally(() => clearTimeout(timer));
		let interrupted: Promise<void> | undefined;
		const interrupt = (): void => {
			interrupted = this.interrupt(id, pid as number);
		};
		try {
			if (pid === undefined) throw new Error("the sandbox's shell could not start the command");
			if (task.signal.aborted) interrupt();
			task.signal.addEventListener("abort", interrupt);
			const output = join(this.folder, "io", id);
			// All jobs share /dev/stderr. A program of ours leaves it alone, or it could take a command's output.
			await Promise.all([
				follow(`${output}.out`, ended.promise, task.stdout, task.stderr ? undefined : this.readErrors),
				task.stderr && follow(`${output}.err`, ended.promise, task.stderr),
			]);
			const status = (await ended.promise) ?? KILLED;
			await interrupted;
			return { status, obstacles: [...obstacles.values()] };
		} finally {
			task.signal.removeEventListener("abort", interrupt);
			this.jobs.delete(id);
		}
	}

	onReport(line: string): void {
		const [verb, id = "", number] = line.split(" ");
		if (verb === "started") this.jobs.get(id)?.onStart(Number(number));
		else if (verb === "ended") this.jobs.get(id)?.onEnd(number === undefined ? undefined : Number(number));
	}

	/** It counts for all that are running, since the process that met it may be gone by now. */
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

	private async interrupt(id: string, pid: number): Promise<void> {
		if (this.orders.destroyed) return;
		await endJob(this.sandbox, { id, pid, output: join(this.folder, "io", `${id}.out`) });
		this.orders.write(`kill ${pid}\n`);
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
