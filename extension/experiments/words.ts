// Runs a command that has `experiment` words in it, from left to right, as a shell would.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../lib/text.ts";
import {
	checkCommandAt,
	type Item,
	type Misuse,
	type Step,
	segmentAt,
	splitExperiment,
} from "../../policy/experiment.ts";
import { experimentNote } from "../gate/messages/notes.ts";
import type { CallShell, ExperimentWords } from "../gate/ports.ts";
import type { Modes } from "../mode/modes.ts";
import type { Experiments } from "./experiments.ts";

interface Needs {
	readonly experiments: Experiments;
	readonly modes: Pick<Modes, "current">;
}

const NONE_RUNNING = "No experiment is running. Type `experiment start [name]` first.";

export function wordsIn(command: string, needs: Needs): ExperimentWords | Misuse | undefined {
	const items = splitExperiment(command);
	if (!items || "misuse" in items) return items;
	const isRunning = needs.experiments.current !== undefined;
	if (!isRunning && !items.some(({ step }) => step?.verb === "start" || step?.verb === "apply" || discarded(step)))
		return { misuse: NONE_RUNNING };
	return { segments: segmentsOf(items, isRunning), run: (shell, ctx) => run(items, shell, needs, ctx) };
}

function segmentsOf(items: readonly Item[], isRunning: boolean): ExperimentWords["segments"] {
	let [before, after] = [isRunning, isRunning];
	return items.flatMap(({ step, filter, joiner }, index) => {
		if (step) [before, after] = [after, isInsideAfter(step, after)];
		const startsSegment = step ? filter !== undefined : index === 0 || items[index - 1]?.step !== undefined;
		// What follows a word with `||` runs only if the word was not acted on.
		const isInside = !step && joiner === "||" ? before : after;
		const checked = checkCommandAt(items, index);
		return [
			...(checked === undefined ? [] : [{ command: checked, isInside: true }]),
			...(startsSegment ? [{ command: segmentAt(items, index).command, isInside }] : []),
		];
	});
}

function discarded(step: Step | undefined): string | undefined {
	return step?.verb === "discard" ? step.name : undefined;
}

/** Only the run can tell whether a name is the running experiment's. It judges each segment again. */
function isInsideAfter(step: Step, isInside: boolean, running?: string): boolean {
	const ends = step.verb === "stop" || (step.verb === "discard" && (step.name ?? running) === running);
	return step.verb === "start" || (isInside && !ends);
}

/** The status is that of the last segment or check, so that `npm test; experiment stop` still shows a failure. */
async function run(items: readonly Item[], shell: CallShell, needs: Needs, ctx: ExtensionContext): Promise<number> {
	let [status, shown, hasExited] = [0, 0, false];
	let isInside = needs.experiments.current !== undefined;
	for (let index = 0; index < items.length; index++) {
		const item = items[index] as Item;
		if (item.joiner === (status === 0 ? "||" : "&&")) continue;
		if (ctx.signal?.aborted) throw new Error("aborted");
		if (needs.modes.current === "off") throw new Error("the user has ended the mode");
		let input: Buffer | undefined;
		const running = needs.experiments.current?.name;
		if (item.step?.verb === "check" && needs.experiments.current) {
			({ input, status } = await check(checkCommandAt(items, index), item, shell, needs.experiments, ctx));
			shown = status;
		} else if (item.step) {
			input = await take(item, shell, needs.experiments, ctx);
			status = input ? 0 : 1;
			shown ||= status;
			const now = needs.experiments.current?.name;
			if (now !== running) shell.divide(now === undefined ? "Below: the project" : `Below: copy "${now}"`);
		}
		if (item.step) isInside = isInsideAfter(item.step, isInside, running);
		if (item.step && (!input || item.filter === undefined)) continue;
		const segment = segmentAt(items, index);
		index = segment.end - 1;
		if (hasExited) shell.note("The rest of the shell commands did not run, because of `exit` or `set -e`.");
		else {
			({ status, hasExited } = await shell.run(segment, input, isInside));
			shown = status;
		}
	}
	return shown;
}

/** Returns the report, as the input for the item's filter. */
async function check(
	command: string | undefined,
	{ filter }: Item,
	shell: CallShell,
	experiments: Experiments,
	ctx: ExtensionContext,
): Promise<{ input: Buffer; status: number }> {
	const { report, summary, isPass, stop } = await experiments.check(command, shell, ctx);
	const input = Buffer.from(report);
	// A filter can cut the first line off, and hides the status.
	if (filter && !stop) shell.note(`${summary}.`);
	else shell.print(input);
	if (stop) throw stop;
	return { input, status: isPass ? 0 : 1 };
}

/** Returns the input for the item's filter, or undefined if the step failed. A failed start throws, which ends the call. */
async function take(
	{ step, filter }: Item,
	shell: CallShell,
	experiments: Experiments,
	ctx: ExtensionContext,
): Promise<Buffer | undefined> {
	const nothing = Buffer.alloc(0);
	const end = async (how: "stop" | "discard"): Promise<void> => {
		const earlier = experimentNote(experiments.current?.name ?? "");
		shell.note(await experiments.end(how, ctx), earlier);
	};
	if (step?.verb === "start") {
		const name = experiments.nameFor(step.name, ctx);
		if (experiments.current && experiments.current.name !== name) await end("stop");
		if (experiments.current) shell.note(`Experiment "${name}" is already running.`);
		else shell.note(await shell.withSession((session) => experiments.start(name, session, ctx, shell.isUsers)));
		return nothing;
	}
	if (step?.verb === "apply") {
		const name = step.name ?? experiments.current?.name;
		// The user's review opens at once, and must have what they have changed.
		if (experiments.current?.isUsers) await end("stop");
		const { text, isWanted } = await experiments.want(name, ctx);
		if (!(isWanted && shell.isUsers)) shell.note(text);
		return isWanted ? nothing : undefined;
	}
	const other = discarded(step);
	if (other !== undefined && other !== experiments.current?.name) {
		const { text, isDone } = await experiments.discardStopped(other, shell.isUsers === true, ctx);
		shell.note(text);
		return isDone ? nothing : undefined;
	}
	if (!step || step.verb === "check" || !experiments.current) return void shell.note(NONE_RUNNING);
	try {
		if (step.verb !== "diff") {
			await end(step.verb);
			return nothing;
		}
		const { diff, note } = await experiments.diff(step.isStat ? "stat" : filter ? "exact" : "bounded", ctx);
		shell.note(note);
		if (!filter) shell.print(diff);
		return diff;
	} catch (error) {
		return void shell.note(`The experiment step failed: ${messageOf(error)}.`);
	}
}
