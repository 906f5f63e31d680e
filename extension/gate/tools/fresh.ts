// One run of a check: a command in a fresh workspace, under the limits of an experiment.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../lib/text.ts";
import type { Io, Outcome, Session } from "../../../sandbox/backend.ts";
import { SandboxFiles } from "../../../sandbox/files.ts";
import { guessFailure } from "../../../sandbox/guesses.ts";
import type { EndedByPrefix } from "../../../sandbox/process/command.ts";
import { hindranceNotes } from "../messages/command-notes.ts";
import type { FreshOrder, FreshRun } from "../ports.ts";
import type { BashNeeds, Timed } from "./bash.ts";
import type { Target } from "./target.ts";

const TAIL_BYTES = 64 * 1024;
const KILLED = 137;
const BROKEN_PIPE = 141;
const INTERRUPTED = "It was interrupted.";
const SHARED_PORTS = "It may not open a local port while the experiment has a background process. End that first.";

type Exec = (command: string, target: Target, io: Io) => Promise<Timed<Outcome | EndedByPrefix>>;

/** Throws only if the command is refused. */
export async function runFresh(
	order: FreshOrder,
	exec: Exec,
	needs: BashNeeds,
	ctx: ExtensionContext,
): Promise<FreshRun> {
	const call = { toolName: "bash", input: { command: order.command } } as const;
	const { action } = await needs.decider.about(call, ctx, { isInExperiment: true });
	if ("reason" in action) throw new Error(action.reason);
	return needs.renewal
		.withSession(ctx, (session) => runIn(session, order, exec, needs, ctx))
		.catch((error: unknown) => {
			const { aborted } = order.signal;
			const doubt = aborted ? INTERRUPTED : `It could not be set up: ${messageOf(error)}.`;
			return { output: "", packages: [], doubt, stop: aborted ? new Error("aborted") : undefined };
		});
}

async function runIn(
	session: Session,
	{ command, files, touched, packagesOf, signal }: FreshOrder,
	exec: Exec,
	needs: BashNeeds,
	ctx: ExtensionContext,
): Promise<FreshRun> {
	const { networkNotes, ...limits } = await needs.sandbox.limits(ctx, { isOnline: true, command });
	const workspace = await session.freshWorkspace({ ...limits, signal }, packagesOf).catch((error: unknown) => {
		networkNotes("");
		throw error;
	});
	try {
		const target = { session, spec: { ...limits, writes: workspace }, experiment: undefined, networkNotes };
		const inside = new SandboxFiles(session, target.spec);
		await inside.put(files);
		await inside.touch(touched);
		let tail = Buffer.alloc(0);
		const stdout = (chunk: Buffer): void => {
			tail = Buffer.concat([tail, chunk]).subarray(-TAIL_BYTES);
		};
		// On the command's first line, so that the shell's messages give the line numbers that were typed.
		const { result: outcome, stop } = await exec(`set -o pipefail; ${command}`, target, { stdout, signal });
		const run = { output: String(tail), packages: workspace.packages };
		if (stop) {
			const isLate = stop.message !== "aborted" || signal.reason?.name === "TimeoutError";
			return { ...run, stop, doubt: isLate ? "It timed out." : INTERRUPTED };
		}
		if (!outcome.ran)
			return {
				...run,
				doubt: `It did not run: ${"why" in outcome ? outcome.why : "shellCommandPrefix ended the shell"}.`,
			};
		if (outcome.status === 0) return { ...run, status: 0 };
		const doubts = [
			...(await hindranceNotes(command, run.output, outcome, target, needs, ctx)),
			limits.mayListen && outcome.obstacles.some(({ kind }) => kind === "listen") && SHARED_PORTS,
			guessFailure(run.output, "read-only") && "The sandbox refused a write outside the project.",
			outcome.status === KILLED && "It was killed.",
			outcome.status === BROKEN_PIPE && "A pipe was closed early, as `head` and `grep -q` do.",
		];
		return { ...run, status: outcome.status, doubt: doubts.filter(Boolean).join(" ") || undefined };
	} finally {
		networkNotes("");
		await workspace.discard();
	}
}
