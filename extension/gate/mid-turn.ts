// The mode can be switched while a turn is under way, whose calls the model wrote without knowing that.
import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/text.ts";
import type { Neighbours } from "../neighbours/index.ts";
import { notify } from "../ui/notify.ts";
import type { Decider } from "./decider.ts";
import { type Call, commandOf, isShell, type Judge } from "./judge.ts";
import { EXPERIMENT_GONE, MODE_GONE } from "./messages/refusal.ts";
import type { ExperimentsPort } from "./ports.ts";

/** Keeps a turn's calls from acting on the real project, when they were meant for a sandbox or an experiment. */
export class MidTurn {
	/** True once the gate has checked one of this turn's calls. Pi checks each only when the one before it has run. */
	hasBegunGated = false;
	private ended: { isForExperiment: boolean } | undefined;
	private readonly judge: Judge;
	private readonly experiments: ExperimentsPort;

	constructor(judge: Judge, experiments: ExperimentsPort) {
		this.judge = judge;
		this.experiments = experiments;
	}

	/** True for the rest of a turn in which the mode has ended. */
	get hasEnded(): boolean {
		return this.ended !== undefined;
	}

	onModeEnd(ctx: ExtensionContext): void {
		if (!ctx.isIdle()) this.ended ??= { isForExperiment: false };
		if (this.ended && !this.experiments.isIdle) this.ended.isForExperiment = true;
	}

	onTurnEnd(): void {
		this.ended = undefined;
		this.hasBegunGated = false;
	}

	/** Returns the refusal of a call that comes while the mode is off, or undefined if it may run. */
	async check(call: Call, ctx: ExtensionContext): Promise<string | undefined> {
		const { ended } = this;
		if (!ended) return undefined;
		if (call.toolName === "bash" && this.experiments.wordsIn(commandOf(call))) ended.isForExperiment = true;
		if (ended.isForExperiment) return EXPERIMENT_GONE;
		return this.hasBegunGated && (await this.judge.call(call, ctx)).kind !== "read" ? MODE_GONE : undefined;
	}
}

/** Tells the user of calls that were let through just before the mode came on. */
export async function warnOfRunning(
	running: readonly ToolCallEvent[],
	decider: Decider,
	neighbours: Neighbours,
	ctx: ExtensionContext,
): Promise<void> {
	const names: string[] = [];
	for (const call of running) {
		// What such a tool has already set going, an MCP call or a subagent, has not passed the gate.
		const hasDispatched = neighbours.tool(call.toolName)?.mayReadFiles?.(call.input);
		const decision = hasDispatched ? undefined : await decider.about(call, ctx);
		if (!decision || "reason" in decision.action || decision.verdict.kind !== "read")
			names.push(oneLine(isShell(call.toolName) ? commandOf(call) : call.toolName, 60));
	}
	const text = `Already under way, and not stopped by the mode: ${names.join(", ")}. Interrupt the run to stop it.`;
	if (names.length > 0) notify(ctx, text, "warning");
}
