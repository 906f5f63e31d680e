import { type ExtensionContext, renderDiff } from "@earendil-works/pi-coding-agent";
import { count, oneLine } from "../../../lib/text.ts";
import { chooseSeveral } from "../../ui/choose-several.ts";
import { review } from "../../ui/panel.ts";
import { commandFor } from "../checks/requests.ts";
import { diffText, type FileView, listed, proposalText, type View } from "./view.ts";

const CHOICES = ["Keep for later", "Apply", "Discard"];
const FILE_CHOICES = ["Show one file", "Choose files to apply"];

/** Shows one proposal. Gives the files to apply, or what else to do. Dismissing the dialog keeps the proposal. */
export async function reviewProposal(
	view: View,
	ctx: ExtensionContext,
): Promise<"keep" | "discard" | { readonly check: string } | readonly FileView[]> {
	const { files, proposal, result } = view;
	const command = commandFor(proposal);
	const isAgain = command !== undefined && result.state !== "unchecked";
	const check = isAgain ? "Check again" : `Check with ${command ? oneLine(command, 60) : "a command"}…`;
	const choices = [...CHOICES, ...(files.length > 1 ? FILE_CHOICES : []), check];
	const colour =
		result.state === "fails" ? "error" : result.state === "proven" && !result.hasMovedOn ? "success" : "warning";
	const text = proposalText(view);
	const paint = (plain: string): string =>
		renderDiff(plain)
			.split("\n")
			.map((painted, index) =>
				index === 0 ? ctx.ui.theme.fg(colour, lines[0] ?? "") : (highlighted(lines[index] ?? "", ctx) ?? painted),
			)
			.join("\n");
	const lines = text.split("\n");
	for (;;) {
		switch (choices[await review(ctx, `Proposal: ${view.label}`, text, choices, paint)]) {
			case "Apply":
				return files;
			case "Discard":
				return "discard";
			case "Show one file":
				await showFile(files, ctx);
				break;
			case "Choose files to apply": {
				const labels = files.map((file) => listed(file).trimStart());
				const ticked = await chooseSeveral(ctx, "Files to apply", labels, (amount) => `Apply ${count(amount, "file")}`);
				if (ticked?.length) return ticked.flatMap((index) => files[index] ?? []);
				break;
			}
			case check: {
				const chosen = isAgain ? command : (await ctx.ui.editor("The command to check it with", command))?.trim();
				if (chosen) return { check: chosen };
				break;
			}
			default:
				return "keep";
		}
	}
}

async function showFile(files: readonly FileView[], ctx: ExtensionContext): Promise<void> {
	const labels = files.map((file, index) => `${index + 1}. ${listed(file).trimStart()}`);
	const file = files[(await review(ctx, "Show one file", "", ["Back", ...labels])) - 1];
	if (file) await review(ctx, file.label, diffText([file], false), ["Back"], renderDiff);
}

/** Pi's renderer dims every line that is not a change, and some of those matter most. */
function highlighted(line: string, { ui: { theme } }: ExtensionContext): string | undefined {
	if (line.startsWith("! ")) return theme.fg("warning", line);
	if (line.startsWith("── ")) return theme.bold(line);
	return /^(?:\$ |With|Used| {2}[a-z])/.test(line) ? line : undefined;
}
