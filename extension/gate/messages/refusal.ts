import { spelledOut } from "../../../lib/text.ts";
import { type ActiveMode, TITLES } from "../../mode/state.ts";

export const EXPERIMENT_GONE =
	"This call did not run: the user has ended the mode, so there is no experiment. Calls now act on the real project.";

export const MODE_GONE =
	"This call did not run: the user ended the mode after you had written it. Calls now act on the real project.";

export interface Refusal {
	readonly mode: ActiveMode;
	readonly toolName: string;
	/** A clause that names the cause. */
	readonly reason: string;
	/** Further sentences: why it was not asked about, the user's note, what became of a proposal. */
	readonly detail?: string | undefined;
	/** True if the call would pass in an experiment. */
	readonly canExperiment?: boolean;
	/** How the user ends the mode. */
	readonly command: string;
}

/** Tells the model what stopped the call, what still works, and not to look for a way round. */
export function refusalText({ mode, toolName, reason, detail, canExperiment, command }: Refusal): string {
	const outcome = toolName === "bash" ? "nothing in this command ran" : "this call did not run";
	const instead = canExperiment
		? "Changes can only be tried on a copy, with `experiment start` in bash"
		: `${mode === "plan" ? "Put any change in the plan" : "Describe any change"} instead of making it another way`;
	return spelledOut(
		[
			`${TITLES[mode]}: ${reason}, so ${outcome}.${detail ? ` ${detail}` : ""}`,
			`Reading and searching still work. ${instead}; the user can end the mode with ${command}.`,
		].join("\n"),
	);
}
