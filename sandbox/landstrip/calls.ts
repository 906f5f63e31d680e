import { isUtf8 } from "node:buffer";
import { messageOf } from "../../lib/text.ts";
import type { Finished, LostFiles, Outcome, Prepared, RunOptions } from "../backend.ts";
import type { Streams } from "./confined.ts";
import type { Ended } from "./jobs.ts";
import type { Relay, ShellState } from "./relay.ts";

const MAX_STDERR_BYTES = 64 * 1024;
const NOT_RUN = 126;

export interface Result extends Ended {
	/** Settles once the sandbox is gone, where it was the command's own. */
	readonly lost?: Promise<LostFiles | undefined>;
}

type Translate = (text: string) => string;

/** Runs a command when Pi's shell calls for it. */
export function serve(
	relay: Relay,
	closing: AbortSignal,
	translate: Translate,
	execute: (state: ShellState, streams: Streams) => Promise<Result>,
): Prepared {
	const interrupt = new AbortController();
	const signal = AbortSignal.any([interrupt.signal, closing]);
	const stdout = (chunk: Buffer) => relay.print(translated(chunk, translate), signal);
	let outcome: Promise<Outcome> | undefined;
	void relay.called.then((state) => {
		outcome = execute(state, { stdout, signal }).then(
			async ({ status, obstacles, lost }) => {
				relay.exit(status);
				const files = await lost;
				const named = obstacles.map((each) => ("target" in each ? { ...each, target: translate(each.target) } : each));
				return { ran: true, obstacles: named, ...(files && { lost: files }) };
			},
			(error) => {
				relay.exit(NOT_RUN);
				return { ran: false, why: messageOf(error) };
			},
		);
	});
	// Where Pi has killed its shell, the command is still running.
	const settle = async (): Promise<Outcome> => {
		interrupt.abort(new Error("it was interrupted before it started"));
		return (await outcome) ?? { ran: false, why: "the shell ended before it got to the command" };
	};
	return {
		commandLine: relay.commandLine,
		outcome: settle,
		translate,
		close: () => settle().then(() => relay.close()),
	};
}

/** Runs a program, and gathers what it prints. */
export async function collect(
	options: RunOptions,
	translate: Translate,
	execute: (streams: Streams) => Promise<Result>,
): Promise<Finished> {
	const cut = new AbortController();
	const signal = AbortSignal.any([cut.signal, ...(options.signal ? [options.signal] : [])]);
	const out = collector(options.maxOutputBytes ?? Number.POSITIVE_INFINITY, () => cut.abort());
	const err = collector(MAX_STDERR_BYTES, () => {});
	const { status, lost } = await execute({ stdout: out.add, stderr: err.add, signal });
	await lost;
	options.signal?.throwIfAborted();
	return {
		status: cut.signal.aborted ? null : status,
		stdout: translated(out.bytes(), translate),
		stderr: translate(String(err.bytes())),
		isCut: cut.signal.aborted,
	};
}

function translated(bytes: Buffer, translate: Translate): Buffer {
	return isUtf8(bytes) ? Buffer.from(translate(bytes.toString())) : bytes;
}

function collector(maxBytes: number, onTooMuch: () => void) {
	const chunks: Buffer[] = [];
	let length = 0;
	return {
		add(chunk: Buffer): boolean {
			chunks.push(Buffer.from(chunk));
			length += chunk.length;
			if (length > maxBytes) onTooMuch();
			return length <= maxBytes;
		},
		bytes: (): Buffer => Buffer.concat(chunks, Math.min(length, maxBytes)),
	};
}
