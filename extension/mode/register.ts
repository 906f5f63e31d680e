import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { holdEnvironment, isInstalledForUser } from "./environment.ts";
import type { Modes } from "./modes.ts";
import { sendPrompt } from "./prompt.ts";
import { savedMode } from "./saved.ts";
import { type Mode, processState } from "./state.ts";

/** The parts of `Modes` that a Pi which never turns a mode on can do without. */
export interface ModeParts {
	/** Called in the same tick as each change of the mode. */
	hold(mode: Mode): void;
	readonly savedMode: typeof savedMode;
}

export function registerMode(pi: ExtensionAPI, modes: Pick<Modes, "attach">): void {
	const hold = (mode: Mode): void => holdEnvironment(modes, mode, mode !== "off" && !isInstalledForUser(pi));
	modes.attach({ hold, savedMode });
	const state = processState();
	if (state.question) keepQuestion(pi, state.question.text, state.question.firstArgument);
	state.question = undefined;
}

/**
 * Adds the question to the first prompt that Pi builds from files, words and standard input, or else asks it alone. An
 * extension's command makes no prompt, and comes after the answer.
 */
function keepQuestion(pi: ExtensionAPI, question: string, firstArgument: string | undefined): void {
	let state: "undecided" | "joining" | "asked" = "undecided";
	let command: string | undefined;
	pi.on("input", ({ text }) => {
		if (state !== "joining") return undefined;
		state = "asked";
		// Pi has joined the command to the piped text.
		const later = command !== undefined && text.endsWith(command) ? command : "";
		const unsubscribe = pi.on("agent_settled", () => {
			unsubscribe();
			if (later) pi.sendUserMessage(later, { expandPromptTemplates: true });
		});
		return { action: "transform", text: `${question}\n\n${text.slice(0, text.length - later.length)}` };
	});
	// This hook comes after every extension's `session_start`, so their gates and tools are in place.
	pi.on("resources_discover", async (_event, ctx) => {
		if (state !== "undecided") return;
		const word = firstArgument?.split(" ", 1)[0];
		const isCommand = pi.getCommands().some(({ name, source }) => source === "extension" && word === `/${name}`);
		if (isCommand) command = firstArgument;
		state = processState().pipedWord === undefined && (word === undefined || isCommand) ? "asked" : "joining";
		if (state === "joining") return;
		const send = (): Promise<void> => sendPrompt(pi, ctx, question, { expand: true });
		// The TUI draws the session so far once this hook returns, and would draw the question twice.
		if (ctx.hasUI) setImmediate(send);
		else await send();
	});
}
