import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, constants, mkdirSync, openSync, renameSync, unlink, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { oneLine } from "../../../lib/text.ts";
import { type Listener, listenersAmong } from "../../network/socket-table.ts";
import type { Rules } from "../confiner.ts";
import type { CopyContext } from "../context.ts";
import { guardFolders, removeSandboxFolder } from "../files.ts";
import type { Programs } from "../programs.ts";
import { type Ended, Jobs, type Task } from "./jobs.ts";
import { drain } from "./output.ts";
import { descendants, endSandbox } from "./processes.ts";
import { supervisorArguments, supervisorEnvironment } from "./supervisor-script.ts";

const START_TIMEOUT_MS = 20_000;
const SWEEP_TIMEOUT_MS = 1000;
const DEADLOCK_POLL_MS = 250;

/** One running confiner, with a shell in it that is handed commands. */
export class Supervisor {
	readonly folder: string;
	isRunning = true;
	/** True once the sandbox has ended and is known to have left no process behind. */
	isEmpty = false;
	private readonly programs: Programs;
	/** True if the shell inside must end the other processes. */
	private readonly sweeps: boolean;
	private readonly child: ChildProcess;
	private readonly ready: Promise<void>;
	private readonly closed: Promise<void>;
	private readonly jobs: Jobs;
	private ending: Promise<void> | undefined;
	/** The processes of a long-lived sandbox before its first command. */
	private own: readonly number[] = [];

	private constructor(
		folder: string,
		rules: Rules,
		{ confiner, programs, storage }: CopyContext,
		fifo: string,
		isLongLived: boolean,
	) {
		this.folder = folder;
		this.programs = programs;
		this.sweeps = !confiner.endsProcesses;
		// On Linux, a command that opens /dev/stderr may get the confiner's own, so that must be a path that it may write.
		const errors = storage.newName(storage.errors);
		const [program = "", ...args] = confiner.confine(rules, { folder, output: join(folder, "io"), errors }, storage);
		const shell = supervisorArguments(programs.bash, folder, { isLongLived, sweeps: this.sweeps });
		const [reader, writer] = [openSync(fifo, constants.O_RDWR | constants.O_NONBLOCK), openSync(fifo, "w")];
		renameSync(fifo, errors);
		const readErrors = (): Buffer => (this.isRunning ? drain(reader) : Buffer.alloc(0));
		const decoy = openSync(storage.sealed, "r");
		this.child = spawn(program, [...args, ...shell], {
			cwd: "/",
			env: supervisorEnvironment(rules.hiddenVariables),
			detached: true,
			stdio: ["pipe", "pipe", writer, "pipe", ...Array<number>(confiner.decoys ?? 0).fill(decoy)],
		});
		closeSync(writer);
		closeSync(decoy);
		const [orders, reports, , traps] = this.child.stdio as unknown as [Socket, Socket, null, Socket];
		const pipes = [orders, reports, traps];
		this.jobs = new Jobs({
			folder,
			confiner,
			pid: this.child.pid ?? 0,
			orders,
			readErrors,
			onStuck: () => void this.end(),
		});
		for (const pipe of pipes) pipe.on("error", () => {});
		writeFileSync(join(folder, "pid"), String(this.child.pid));
		let complaint = "";
		onLines(traps, (line) => {
			const { answer, obstacle } = confiner.onReport(line, rules);
			if (answer) traps.write(`${answer}\n`);
			if (obstacle) this.jobs.onObstacle(obstacle);
		});
		const watch = setInterval(() => {
			const obstacle = this.isAlive() && confiner.endDeadlock?.(this.child.pid ?? 0, rules);
			if (obstacle) this.jobs.onObstacle(obstacle);
		}, DEADLOCK_POLL_MS).unref();
		this.closed = new Promise<void>((resolve) => {
			this.child.on("error", (error) => {
				complaint = error.message;
				resolve();
			});
			this.child.on("close", (_status, signal) => {
				this.isEmpty ||= !this.sweeps && (signal === null || this.ending !== undefined);
				resolve();
			});
			// A process that has got away could hold the pipes open.
			this.child.on("exit", () => setTimeout(resolve, SWEEP_TIMEOUT_MS).unref());
		}).then(() => {
			complaint ||= String(readErrors());
			this.isRunning = false;
			clearInterval(watch);
			closeSync(reader);
			unlink(errors, () => {});
			for (const pipe of pipes) pipe.destroy();
			this.jobs.endAll();
		});
		this.ready = new Promise((resolve, reject) => {
			onLines(reports, (line) => {
				if (line === "ready") resolve();
				else if (line === "swept") this.isEmpty = true;
				else this.jobs.onReport(line);
			});
			void this.closed.then(() => {
				const cause = oneLine(confiner.causeIn(complaint.trim().split("\n")[0] ?? ""), 200) || "it ended at once";
				reject(new Error(`${confiner.name} did not start (${cause})`));
			});
		});
	}

	/** Rejects, with a clause, if the sandbox cannot be set up. `isLongLived` says that processes outlive their commands. */
	static async start(folder: string, rules: Rules, context: CopyContext, isLongLived = false): Promise<Supervisor> {
		mkdirSync(join(folder, "io"), { recursive: true, mode: 0o700 });
		const fifo = await context.storage.newFifo();
		const isIntact = guardFolders(rules.writable === "all" ? [] : rules.writable);
		const supervisor = new Supervisor(folder, rules, context, fifo, isLongLived);
		const timer = setTimeout(() => void supervisor.end(), START_TIMEOUT_MS);
		try {
			await supervisor.ready;
			if (!isIntact()) throw new Error("a running command replaced one of the private folders");
			if (isLongLived) supervisor.own = supervisor.processes();
			return supervisor;
		} catch (error) {
			await supervisor.remove();
			throw error;
		} finally {
			clearTimeout(timer);
		}
	}

	/** Rejects, with a clause, if the task did not start. */
	async run(task: Task): Promise<Ended> {
		task.signal.throwIfAborted();
		if (!this.isRunning || this.ending) throw new Error("the sandbox has ended");
		return this.jobs.run(task);
	}

	/** Returns true if a command of a long-lived sandbox has left a process running. */
	hasBackgroundProcess(): boolean {
		// Where nothing adopts orphans, they are known only by their process groups.
		return this.sweeps ? this.jobs.hasLivingGroup() : this.processes().some((pid) => !this.own.includes(pid));
	}

	listeners(): Listener[] {
		return listenersAmong(this.processes().filter((pid) => !this.own.includes(pid)));
	}

	/** Ends every process in it, and waits until they are gone. */
	end(): Promise<void> {
		this.ending ??= (async () => {
			this.child.stdin?.end();
			if (this.sweeps)
				await Promise.race([this.closed, new Promise((end) => setTimeout(end, SWEEP_TIMEOUT_MS).unref())]);
			if (this.child.pid) void endSandbox(this.child.pid, () => this.isAlive());
			await this.closed;
		})();
		return this.ending;
	}

	async remove(): Promise<void> {
		await this.end();
		if (this.isEmpty) await removeSandboxFolder(this.programs, this.folder).catch(() => {});
	}

	private processes(): number[] {
		return this.child.pid && this.isAlive() ? descendants(this.child.pid) : [];
	}

	/** Returns true while the confiner itself runs. Its pipes may outlast it. */
	private isAlive(): boolean {
		return this.isRunning && this.child.exitCode === null && this.child.signalCode === null;
	}
}

function onLines(input: Socket, listener: (line: string) => void): void {
	createInterface({ input })
		.on("line", listener)
		.on("error", () => {});
}
