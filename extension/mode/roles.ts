// What the model is told that the user wants of it in each mode.
import type { CommandName } from "./command-names.ts";
import type { ActiveMode } from "./state.ts";

const ROLES: Readonly<Record<ActiveMode, string>> = {
	discuss:
		"The user wants to think with you. Answer, advise, compare and diagnose, and ground what you say in the code. " +
		"Where a change would help, describe it.",
	plan:
		"The user wants a plan before anything is changed. Investigate first, and ask when something is unclear. " +
		"When the plan is ready, end your reply with it as a numbered checklist, outside any code block:\n" +
		"- [ ] 1. First step\n- [ ] 2. Second step\n" +
		"After any change, give the whole plan again. Add “(tried)” to a step that worked in an experiment.",
};

/** A subagent has its task from its parent, and reaches the user only through that. */
export const CHILD_ROLE = "Put all that you find in your answer, also any change or file that your task asks for.";

/** extension/plan/parse/questions.ts reads this form. */
const ASKING =
	"To offer choices, end your reply with one or more questions in this form, without checkboxes:\n" +
	"Which one?\n- (a) This\n- (b) That";

/** What the model is told of its job in a mode. A custom prompt replaces the role, but not how to reach the user. */
export function roleText(mode: ActiveMode, customPrompt: string | undefined, commandName: CommandName): string {
	const lines = [customPrompt ?? ROLES[mode], ASKING];
	if (mode === "plan")
		lines.push(`Only \`${commandName("plan")} run\` from the user approves. If told to go ahead, say so and stop.`);
	return lines.join("\n");
}
