// Asks the user whether text was meant as a subcommand or as a question for the model.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { oneLine } from "../../lib/text.ts";
import type { Taken } from "./dispatch.ts";

const AS_QUESTION = "Ask the model, in discuss mode";

/** Asks whether `typed` is a question or a subcommand, which `action` describes. Enter alone changes no rule. */
export function askWhatIsMeant(ctx: ExtensionContext, typed: string, action: string): Taken {
	const answer = ctx.ui.select(`What do you mean by "${oneLine(typed, 60)}"?`, [AS_QUESTION, action]);
	return { later: answer.then((choice) => (choice === undefined ? "neither" : choice === action)) };
}
