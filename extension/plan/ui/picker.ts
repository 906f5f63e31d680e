import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { sendPrompt } from "../../mode/prompt.ts";
import { untilTyping } from "../../ui/unasked.ts";
import type { Question } from "../parse/questions.ts";

const OTHER = "Type another answer…";
const AS_STEPS = "These are steps of the plan";

/**
 * Asks the model's questions one by one, and sends the answers as one message. Says whether it did, or else whether the
 * user took a question's boxes for steps, which `mayBeSteps` offers.
 */
export async function pickAnswers(
	pi: ExtensionAPI,
	questions: readonly Question[],
	mayBeSteps: boolean,
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<boolean | "steps"> {
	// The user is already writing an answer, and the next Enter belongs to that.
	if (ctx.ui.getEditorText().trim()) return false;
	const answers: string[] = [];
	for (const [index, question] of questions.entries()) {
		const title = questions.length > 1 ? `${index + 1}/${questions.length} ${question.text}` : question.text;
		const answer = await pick(
			title,
			[...question.options, OTHER, ...(mayBeSteps && question.hasBoxes ? [AS_STEPS] : [])],
			ctx,
			signal,
		);
		if (signal.aborted) return false;
		if (answer === AS_STEPS) return "steps";
		if (answer === undefined) {
			// The answers so far are handed to the editor, for the user to finish.
			if (answers.length > 0)
				ctx.ui.setEditorText([...answers, `${question.text} ${ctx.ui.getEditorText()}`].join("\n"));
			return false;
		}
		answers.push(`${question.text} ${answer}`);
	}
	await sendPrompt(pi, ctx, answers.join("\n"));
	return true;
}

async function pick(
	title: string,
	choices: string[],
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<string | undefined> {
	while (!signal.aborted) {
		const choice = await untilTyping(ctx, signal, (closes) => ctx.ui.select(title, choices, { signal: closes }));
		if (choice !== OTHER) return choice;
		const typed = (await ctx.ui.input(title, undefined, { signal }))?.trim();
		if (typed) return typed;
	}
	return undefined;
}
