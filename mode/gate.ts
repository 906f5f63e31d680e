import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Proven, Unproven } from "../policy/verdict.ts";
import { notify } from "../ui/notify.ts";
import { oneLine } from "../ui/text.ts";
import type { Containment } from "./containment.ts";
import type { ModeController } from "./controller.ts";
import { Judge } from "./judge.ts";
import { lazy, load } from "./lazy.ts";
import { refusalText } from "./refusal.ts";

/** Keeps a refused call for the user, if it can, and returns a sentence for the model on what became of it. */
export type Keeper = (call: ToolCallEvent, ctx: ExtensionContext) => Promise<string | undefined>;

const RECENT_COMMANDS = 20;

/** Turns a verdict into what happens: the call runs, is contained, is asked about, or is refused. */
export class Gate {
	readonly judge: Judge;
	/** The unproven commands that were refused or contained lately, newest first. */
	recent: string[] = [];
	private readonly controller: ModeController;
	private readonly containment: Containment;
	private readonly keep: Keeper;
	private readonly asker = lazy(
		async () => new (await load(() => import("./ask.ts"))).Asker(this.controller, this.judge),
	);

	constructor(controller: ModeController, containment: Containment, keep: Keeper) {
		this.controller = controller;
		this.containment = containment;
		this.keep = keep;
		this.judge = new Judge(controller);
	}

	/** Returns the refusal, or nothing if the call may run. It may rewrite a bash command to run in the sandbox. */
	async check(call: ToolCallEvent, ctx: ExtensionContext): Promise<string | undefined> {
		const verdict = this.judge.call(call, ctx);
		switch (verdict.kind) {
			case "read":
				return this.passRead(call, verdict, ctx);
			case "unknown":
				return this.guard(call, verdict, ctx);
			case "write":
				return this.refuse(call, verdict.reason, await this.keep(call, ctx));
			case "refused":
				return this.refuse(call, verdict.reason);
		}
	}

	endRun(): void {
		this.judge.forgetTools();
		this.asker.loaded?.endRun();
	}

	warnOfRunning(calls: readonly ToolCallEvent[], ctx: ExtensionContext): void {
		const names = calls
			.filter((call) => this.judge.call(call, ctx).kind !== "read")
			.map((call) => oneLine(commandOf(call)?.command ?? call.toolName, 60));
		if (names.length === 0) return;
		notify(
			ctx,
			`Already under way, and not stopped by the mode: ${names.join(", ")}. Interrupt the run to stop it.`,
			"warning",
		);
	}

	private async passRead(call: ToolCallEvent, verdict: Proven, ctx: ExtensionContext): Promise<undefined> {
		const input = commandOf(call);
		if (input) await this.containment.guardRead(input, verdict, ctx);
		return undefined;
	}

	private async guard(call: ToolCallEvent, verdict: Unproven, ctx: ExtensionContext): Promise<string | undefined> {
		const input = commandOf(call);
		if (input) {
			const { command } = input;
			this.recent = [command, ...this.recent.filter((other) => other !== command)].slice(0, RECENT_COMMANDS);
			if (await this.containment.contain(call.toolCallId, input, ctx)) return undefined;
		}
		if (!this.controller.canAsk(ctx)) {
			return this.refuse(call, verdict.reason, input && "There is no sandbox here to run it in.");
		}
		const refusal = await (await this.asker.get()).ask(call, ctx);
		return refusal === undefined ? undefined : this.refuse(call, verdict.reason, refusal);
	}

	private refuse({ toolName }: ToolCallEvent, reason: string, detail?: string): string {
		const mode = this.controller.activeMode;
		return refusalText({ mode, toolName, reason, detail, command: this.controller.commandName(mode) });
	}
}

function commandOf(call: ToolCallEvent): { command: string } | undefined {
	return call.toolName === "bash" ? (call.input as { command: string }) : undefined;
}
