import { type ExtensionContext, renderDiff } from "@earendil-works/pi-coding-agent";
import { showPanel } from "./panel.ts";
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
	const title = `Proposal: ${label}`;
	const text = spelledOut(diff);
	const choices: string[] = CHOICES.map(([, choice]) => choice);
	const index =
		ctx.mode === "tui"
			? await showPanel(ctx, { title, body: () => renderDiff(text).split("\n"), choices })
			: choices.indexOf((await ctx.ui.select(`${title}\n${text}`, choices)) ?? "");
	return CHOICES[index ?? 0]?.[0] ?? "keep";
}
