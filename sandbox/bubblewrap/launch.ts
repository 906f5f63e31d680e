// Spawns one piece of work in its sandbox, and follows it until its processes have gone.
import { closeSync } from "node:fs";
import type { Duplex } from "node:stream";
import { attempt } from "../../lib/attempt.ts";
import { messageOf, oneLine } from "../../lib/text.ts";
import type { Io, Outcome, Ran, Spec, Work } from "../backend.ts";
import type { Mark } from "../process/mark.ts";
import { environmentWithout, oddVariables, quote, requirePassable, shellArgv } from "../process/shell-text.ts";
import { spawnProgram } from "../process/spawn.ts";
import { endSandbox, readInit } from "./init.ts";
import type { BubblewrapContext } from "./session.ts";

/** The sandbox for one piece of work. */
export interface WorkSandbox {
	/** Runs the program that is put after it. */
	readonly argv: readonly string[];
	readonly variables?: Readonly<Record<string, string>> | undefined;
	/** For work that has no process namespace of its own. */
	readonly mark?: Mark;
	/** Where to run if the working folder has been removed. Without it, that is a failed set-up. */
	readonly spareFolder?: string;
	/** Called once the work has ended. */
	report?(): Omit<Ran, "ran" | "status">;
	/** `isEmpty` is false if a process of the work's own namespace is stuck. */
	close?(ending: { readonly wasInterrupted: boolean; readonly isEmpty: boolean }): Promise<void>;
}

/** The prelude comes as an open file, since a sandbox cannot see where it is kept. */
const PRELUDE_FD = 4;
const GO_AHEAD_FD = 5;

export async function launch(
	work: Work,
	spec: Spec,
	sandbox: WorkSandbox,
	context: BubblewrapContext,
	io: Io,
): Promise<Outcome> {
	const opened: number[] = [];
	const open = (content: string): number => {
		opened.push(context.holder.openTempFile(content));
		return opened.at(-1) as number;
	};
	let isEmpty = true;
	try {
		const visible = environmentWithout("argv" in work ? process.env : work.env, spec.hide.variables);
		const argv = [...sandbox.argv, ...arrival(work, sandbox, context, visible.LC_ALL, !io.stderr)];
		requirePassable(argv);
		// Only bubblewrap may hold it: a process that could write there would choose which process Pi kills.
		const info = sandbox.argv.includes("--info-fd") ? open("") : "ignore";
		const prelude = "argv" in work || !work.prelude ? "ignore" : open(`exec ${PRELUDE_FD}<&-\n${work.prelude}`);
		// Loading a locale would take each program on the way in a third of its time.
		const env = { ...visible, ...sandbox.variables, LC_ALL: "C" };
		const errors = new SetUpErrors(io, () => goAhead?.end("\n"));
		const { child, ended } = spawnProgram(
			argv,
			{ cwd: "/", env, descriptors: [info, prelude, "pipe"] },
			{ ...io, stderr: errors.add },
		);
		const goAhead = child.stdio?.at(GO_AHEAD_FD) as Duplex | undefined;
		goAhead?.on("error", () => {}).resume();
		const status = await ended.catch((error: unknown) => errors.add(Buffer.from(messageOf(error))));
		const init = info === "ignore" ? undefined : readInit(info);
		if (init) isEmpty = await endSandbox(init);
		if (status === undefined || !errors.hasStarted) return { ran: false, why: errors.why };
		return { ran: true, status, obstacles: [], ...attempt(() => sandbox.report?.()) };
	} finally {
		for (const descriptor of opened) closeSync(descriptor);
		// What cannot be cleared away now goes with the holder.
		await sandbox.close?.({ wasInterrupted: io.signal?.aborted === true, isEmpty }).catch(() => {});
	}
}

/**
 * The first program inside. It enters the working folder, writes a NUL to standard error, and becomes the work once Pi has
 * answered. A sandbox that was still being set up when Pi was killed does not die with it, and so must start nothing.
 */
function arrival(
	work: Work,
	{ mark, spareFolder }: WorkSandbox,
	context: BubblewrapContext,
	locale: string | undefined,
	mergesErrors: boolean,
): string[] {
	const { layout, options } = context;
	const spare = spareFolder && ` || { cd ${quote([spareFolder])} && __gone=1; }`;
	const script = [
		mark?.script ?? "",
		`cd -P "$1"${spare ?? ""} && printf '\\0' >&2 && read -r __go <&${GO_AHEAD_FD} || exit 126`,
		'[ -z "$__gone" ] || echo "The working folder is gone, so this ran in $PWD." >&2',
		'LC_ALL=$2; [ "$2" ] || unset LC_ALL; unset OLDPWD; shift 2',
		`exec "$@" ${GO_AHEAD_FD}<&-${mergesErrors ? " 2>&1" : ""}`,
	].join("\n");
	const [cwd, argv] =
		"argv" in work
			? [layout.cwd, work.argv]
			: [work.cwd, shellArgv(options.shell, work.command, work.prelude && `. /dev/fd/${PRELUDE_FD}`)];
	return [stepShell(context), "-c", script, "sh", cwd, locale ?? "", ...argv];
}

/** The shell for our own steps on the way in. Dash is quicker, but drops variables with odd names. */
export function stepShell({ options: { shell }, programs }: BubblewrapContext): string {
	return shell.isBash && Object.keys(oddVariables(process.env)).length > 0 ? shell.path : programs.sh;
}

/** Standard error is the set-up's up to the NUL that `arrival` writes, and the work's own after it. */
class SetUpErrors {
	hasStarted = false;
	private said = "";
	private readonly passOn: (chunk: Buffer) => void;
	private readonly onStart: () => void;

	constructor({ stdout, stderr = stdout }: Io, onStart: () => void) {
		this.onStart = onStart;
		this.passOn = stderr;
	}

	readonly add = (chunk: Buffer): undefined => {
		const start = this.hasStarted ? 0 : chunk.indexOf(0) + 1;
		if (start > 0) this.onStart();
		this.hasStarted ||= start > 0;
		if (!this.hasStarted) this.said += chunk;
		else if (start < chunk.length) this.passOn(chunk.subarray(start));
	};

	get why(): string {
		return oneLine(this.said.trim(), 300) || "it ended before the command could start";
	}
}
