import type { ExtensionAPI, ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Lazy } from "../../lib/lazy.ts";
import { messageOf } from "../../lib/text.ts";
import type { Modes } from "../mode/modes.ts";
import { type ApprovalListener, registerMcpEvents } from "../neighbours/mcp-events.ts";

/** A check gives the refusal, or nothing if the call may run. */
export interface Checker {
	check(call: ToolCallEvent, ctx: ExtensionContext): Promise<string | undefined>;
	checkWhileOff(call: ToolCallEvent, ctx: ExtensionContext): Promise<string | undefined>;
	readonly claimMcpCall: ApprovalListener;
	warnOfRunning(calls: readonly ToolCallEvent[], ctx: ExtensionContext): Promise<void>;
}

/** Any failure of a check is a refusal. */
export function refusalFor(error: unknown): string {
	return `Discuss mode could not check this call, so it did not run: ${messageOf(error)}`;
}

/** Sends every tool call through the gate while the mode is on. */
export function registerGate(
	pi: ExtensionAPI,
	modes: Pick<Modes, "current" | "onSwitch">,
	features: Lazy<{ readonly checker: Checker }>,
): void {
	// With the mode off, Pi checks all the calls of a reply before it runs any, so these still run if the mode comes on now.
	const unchecked = new Map<string, ToolCallEvent>();

	async function check(call: ToolCallEvent, ctx: ExtensionContext): Promise<string | undefined> {
		if (modes.current !== "off") return (await features.get()).checker.check(call, ctx);
		unchecked.set(call.toolCallId, call);
		return features.loaded?.checker.checkWhileOff(call, ctx);
	}

	pi.on("tool_call", async (call, ctx) => {
		const reason = await check(call, ctx).catch(refusalFor);
		return reason === undefined ? undefined : { block: true, reason };
	});
	registerMcpEvents(pi, (...request) => features.loaded?.checker.claimMcpCall(...request));
	pi.on("tool_execution_end", ({ toolCallId }) => {
		unchecked.delete(toolCallId);
	});
	pi.on("agent_settled", () => unchecked.clear());
	modes.onSwitch(async (ctx: ExtensionContext) => {
		if (modes.current !== "off" && unchecked.size > 0)
			await (await features.get()).checker.warnOfRunning([...unchecked.values()], ctx);
	});
}
