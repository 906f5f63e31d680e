import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../ui/text.ts";
import type { ModeController } from "./controller.ts";
import type { Gate } from "./gate.ts";

/** Sends every tool call through the gate while the mode is on. This is the one place where a failure becomes a refusal. */
export function registerGate(controller: ModeController, gate: () => Promise<Gate>): void {
	const { pi } = controller;
	// Pi checks sibling calls first and runs them later, so these still run if the mode comes on now.
	const unchecked = new Map<string, ToolCallEvent>();

	pi.on("tool_call", async (call, ctx) => {
		if (controller.mode === "off") {
			unchecked.set(call.toolCallId, call);
			return undefined;
		}
		try {
			const reason = await (await gate()).check(call, ctx);
			return reason === undefined ? undefined : { block: true, reason };
		} catch (error) {
			return { block: true, reason: `Discuss mode could not check this call, so it did not run: ${messageOf(error)}` };
		}
	});
	pi.on("tool_execution_end", ({ toolCallId }) => {
		unchecked.delete(toolCallId);
	});
	pi.on("agent_settled", () => unchecked.clear());
	controller.onSwitch(async (ctx: ExtensionContext) => {
		if (controller.mode !== "off" && unchecked.size > 0) (await gate()).warnOfRunning([...unchecked.values()], ctx);
	});
}
