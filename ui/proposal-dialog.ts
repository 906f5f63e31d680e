import { type ExtensionContext, renderDiff } from "@earendil-works/pi-coding-agent";
import { review } from "./panel.ts";
import { spelledOut } from "./text.ts";

const CHOICES = [
	["keep", "Keep for later"],
	["apply", "Apply"],
	["discard", "Discard"],
] as const;

/** Shows one proposal's diff. Dismissing the dialog keeps the proposal. */
export async function reviewProposal(
	label: string,
	diff: string,
	ctx: ExtensionContext,
): Promise<"keep" | "apply" | "discard"> {
	const choices = CHOICES.map(([, choice]) => choice);
	return CHOICES[await review(ctx, `Proposal: ${label}`, spelledOut(diff), choices, renderDiff)]?.[0] ?? "keep";
}
