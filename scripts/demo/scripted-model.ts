import {
	type AssistantMessage,
	type FauxResponseFactory,
	fauxAssistantMessage,
	fauxProvider,
	fauxToolCall,
	type Message,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export const OPENING = "Would starting the loop at 0 fix the test?";

type Call = readonly [tool: string, input: Parameters<typeof fauxToolCall>[1]];

const TOUR: readonly Call[] = [
	["bash", { command: "experiment start fix" }],
	["edit", { path: "cart.js", edits: [{ oldText: "i = 1", newText: "i = 0" }] }],
	["bash", { command: "experiment check node cart.test.js" }],
];
const INVITATION = "I am a script, not an AI. See `/discuss proposals`, or type a shell command and I will try it.";

/** Even a script says only what it saw. */
function conclusion(results: readonly Message[]): string {
	return results.some((result) => textOf(result).startsWith("Check passes, and fails without"))
		? "Yes. I tried it on a private copy: the test passes with that change, and fails without it."
		: "I could not try it here. `/discuss status` says why.";
}

function textOf({ content }: Message): string {
	return typeof content === "string"
		? content
		: content.map((block) => (block.type === "text" ? block.text : "")).join("");
}

function reply(messages: readonly Message[]): AssistantMessage {
	// The extension's notices reach a model as user messages too.
	const start = messages.findLastIndex((message) => message.role === "user" && !/^\[[A-Z ]+\]\n/.test(textOf(message)));
	const prompt = messages[start] ? textOf(messages[start]) : "";
	if (prompt.startsWith("Tool: ")) return fauxAssistantMessage("A real model would describe the action here.");
	const calls: readonly Call[] = prompt === OPENING ? TOUR : prompt.split("\n").map((command) => ["bash", { command }]);
	const results = messages.slice(start).filter(({ role }) => role === "toolResult");
	const next = calls[results.length];
	if (next) return fauxAssistantMessage(fauxToolCall(...next), { stopReason: "toolUse" });
	return fauxAssistantMessage(
		prompt === OPENING ? `${conclusion(results)}\n\n${INVITATION}` : "Type another command, or press Ctrl+D to quit.",
	);
}

/** A Pi extension that provides the model `scripted/not-an-ai`. */
export default function scriptedModel(pi: ExtensionAPI): void {
	const faux = fauxProvider({ provider: "scripted", models: [{ id: "not-an-ai" }] });
	const respond: FauxResponseFactory = ({ messages }) => {
		faux.appendResponses([respond]);
		return reply(messages);
	};
	faux.setResponses([respond]);
	pi.registerProvider(faux.provider);
}
