import { spelledOut } from "../ui/text.ts";
import { type ActiveMode, TITLES } from "./state.ts";

export interface Refusal {
	readonly mode: ActiveMode;
	readonly toolName: string;
	/** A clause that names the cause. */
	readonly reason: string;
	/** Further sentences: why it was not asked about, the user's note, what became of a proposal. */
	readonly detail?: string | undefined;
	/** How the user ends the mode. */
	readonly command: string;
}

/** Tells the model what stopped the call, what still works, and not to look for a way round. */
export function refusalText({ mode, toolName, reason, detail, command }: Refusal): string {
	const outcome = toolName === "bash" ? "nothing in this command ran" : "this call did not run";
	const instead = mode === "plan" ? "Put any change in the plan" : "Describe any change";
	return spelledOut(
		[
			`${TITLES[mode]}: ${reason}, so ${outcome}.${detail ? ` ${detail}` : ""}`,
			`Reading and searching still work. ${instead} instead of making it another way; the user can end the mode with ${command}.`,
		].join("\n"),
	);
}
