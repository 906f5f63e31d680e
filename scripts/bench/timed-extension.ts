import { writeFileSync } from "node:fs";
import { type FauxResponseFactory, fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import discussMode from "../../index.ts";

/** The milliseconds spent in our hooks during one prompt. */
export type Costs = Record<"bash" | "firstTool" | "laterTool" | "prompt", number>;

const noCosts = (): Costs => ({ bash: 0, firstTool: 0, laterTool: 0, prompt: 0 });
const CALLS: Readonly<Record<string, keyof Costs>> = { bash: "bash", look1: "firstTool", look2: "laterTool" };

type Hook = (event: { toolName?: string }, ctx: unknown) => unknown;

/** Loads the real extension with a clock round each of its hooks, beside a scripted model and BENCH_TOOLS tools. */
export default async function timedExtension(pi: ExtensionAPI): Promise<void> {
	const runs: Costs[] = [];
	let costs = noCosts();
	const on = (name: string, hook: Hook): unknown =>
		(pi.on as (name: string, hook: Hook) => unknown)(name, async (event, ctx) => {
			const began = performance.now();
			const result = await hook(event, ctx);
			costs[CALLS[event.toolName ?? ""] ?? "prompt"] += performance.now() - began;
			return result;
		});
	await discussMode({ ...pi, on } as ExtensionAPI);
	pi.on("agent_settled", () => {
		runs.push(costs);
		costs = noCosts();
	});
	pi.on("session_shutdown", () => writeFileSync(String(process.env.BENCH_RESULT), JSON.stringify(runs)));

	const tools = Number(process.env.BENCH_TOOLS);
	for (let n = 1; n <= tools; n++) {
		const tool = { name: `look${n}`, label: "look", description: "Looks.", parameters: Type.Object({}) };
		pi.registerTool({
			...tool,
			annotations: { readOnlyHint: true },
			execute: async () => ({ content: [], details: {} }),
		});
	}
	const faux = fauxProvider({ provider: "scripted", models: [{ id: "bench", contextWindow: 1e9 }] });
	const respond: FauxResponseFactory = ({ messages }) => {
		faux.appendResponses([respond]);
		const calls = [
			fauxToolCall("bash", { command: "true | wc -l" }),
			fauxToolCall("look1", {}),
			fauxToolCall("look2", {}),
		];
		return messages.at(-1)?.role === "toolResult"
			? fauxAssistantMessage("Done.")
			: fauxAssistantMessage(calls, { stopReason: "toolUse" });
	};
	faux.setResponses([respond]);
	pi.registerProvider(faux.provider);
}
