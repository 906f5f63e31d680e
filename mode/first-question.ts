import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { sendPrompt } from "./prompt.ts";
import { processState } from "./state.ts";

/** Adds the question to the first prompt that Pi builds from files, words and standard input, or else asks it alone. */
export function keepQuestion(pi: ExtensionAPI, question: string, hasArguments: boolean, isRpc: boolean): void {
	let hasOwnPrompt = hasArguments && !isRpc;
	let isPending = question !== "";
	const state = processState();
	const watchInput = (chunk: unknown): void => {
		state.isPromptPiped ||= String(chunk).trim() !== "";
		hasOwnPrompt ||= state.isPromptPiped;
	};
	// Unlike `on`, `prependListener` does not start the stream, so Pi still gets all of it.
	if (!isRpc && !process.stdin.isTTY) process.stdin.prependListener("data", watchInput);

	pi.on("input", ({ text }) => {
		state.isPromptPiped = false;
		if (!isPending || !hasOwnPrompt) return undefined;
		isPending = false;
		return { action: "transform", text: `${question}\n\n${text}` };
	});
	// This hook comes after every extension's `session_start`, so their gates and tools are in place.
	pi.on("resources_discover", async (_event, ctx: ExtensionContext) => {
		if (!isRpc) process.stdin.off("data", watchInput);
		if (!isPending || hasOwnPrompt) return;
		isPending = false;
		const send = (): Promise<void> => sendPrompt(pi, ctx, question, { expand: true });
		// The TUI draws the session so far once this hook returns, and would draw the question twice.
		if (ctx.hasUI) setImmediate(send);
		else await send();
	});
}
