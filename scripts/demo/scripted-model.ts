import {
	type AssistantMessage,
	type FauxResponseFactory,
	fauxAssistantMessage,
	fauxProvider,
	fauxToolCall,
	type Message,
} from "@earendil-works/pi-ai";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export const OPENING = "Why does the test fail?";

type Call = readonly [tool: string, input: Parameters<typeof fauxToolCall>[1]];

const TOUR: readonly Call[] = [
	["bash", { command: "grep -n 'return' cart.js" }],
	["bash", { command: "node cart.test.js" }],
	["bash", { command: "sed -i 's/i = 1/i = 0/' cart.js" }],
	["edit", { path: "cart.js", edits: [{ oldText: "i = 1", newText: "i = 0" }] }],
];
const CONCLUSION = "The loop in cart.js starts at 1, so it skips the first item.";
const INVITATION = "I am a script, not an AI. Type a shell command and I will try it, or see `/discuss proposals`.";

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
	const calls: readonly Call[] = prompt === OPENING ? TOUR : [["bash", { command: prompt }]];
	const next = calls[messages.slice(start).filter(({ role }) => role === "toolResult").length];
	if (next) return fauxAssistantMessage(fauxToolCall(...next), { stopReason: "toolUse" });
	return fauxAssistantMessage(
		prompt === OPENING ? `${CONCLUSION}\n\n${INVITATION}` : "Type another command, or press Ctrl+D to quit.",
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
