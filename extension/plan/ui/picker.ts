import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { sendPrompt } from "../../mode/prompt.ts";
import { untilTyping } from "../../ui/unasked.ts";
import type { Question } from "../parse/questions.ts";

const OTHER = "Type another answer…";
const LOOK = "Look at the proposals first";
const AS_STEPS = "These are steps of the plan";

/** What is offered beside a question's own options. */
interface Extras {
	/** To take its boxes for steps. */
	readonly mayBeSteps: boolean;
	/** To open the proposals. It returns true if the user has acted there, which answers the question. */
	readonly look: (() => Promise<boolean>) | undefined;
}

/** Asks the model's questions one by one, and sends the answers as one message. Says whether it did, or else "steps". */
export async function pickAnswers(
	pi: ExtensionAPI,
	questions: readonly Question[],
	{ mayBeSteps, look }: Extras,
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
			[...question.options, OTHER, ...(look ? [LOOK] : []), ...(mayBeSteps && question.hasBoxes ? [AS_STEPS] : [])],
			look,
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
	look: Extras["look"],
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<string | undefined> {
	while (!signal.aborted) {
		const choice = await untilTyping(ctx, signal, (closes) => ctx.ui.select(title, choices, { signal: closes }));
		if (choice === LOOK && look && !(await look())) continue;
		if (choice !== OTHER) return choice === LOOK ? undefined : choice;
		const typed = (await ctx.ui.input(title, undefined, { signal }))?.trim();
		if (typed) return typed;
	}
	return undefined;
}
