// The review of one proposal, up to the user's decision.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, oneLine } from "../../../lib/text.ts";
import { choose } from "../../ui/choose.ts";
import { chooseSeveral } from "../../ui/choose-several.ts";
import { review } from "../../ui/panel.ts";
import type { Show } from "../../ui/unasked.ts";
import { changesOf } from "../apply/rebase.ts";
import { commandFor } from "../checks/requests.ts";
import { bytesOf, type KnownChange } from "../content.ts";
import { forEditor, isEditable, withEdits } from "./editing.ts";
import { showPage } from "./screen.ts";
import { diffText, type FileView, listed, proposalText, type View } from "./view.ts";

export const KEEP = "Keep for later";

export type Decision =
	| { readonly do: "keep" | "discard" | "try" }
	| { readonly do: "apply"; readonly files: readonly FileView[] }
	| { readonly do: "check"; readonly command: string }
	| { readonly do: "edit"; readonly change: KnownChange }
	| { readonly do: "ask"; readonly note: string };

/** What follows a choice. With no decision, the proposal is shown again. */
type Step = () => Decision | undefined | Promise<Decision | undefined>;

/** Dismissing the dialog keeps the proposal. */
export async function reviewProposal(
	view: View,
	canTry: boolean,
	show: Show,
	ctx: ExtensionContext,
): Promise<Decision> {
	const { files, proposal, result } = view;
	const command = commandFor(proposal);
	const isAgain = command !== undefined && result.state !== "unchecked";
	const hasSeveral = files.length > 1;
	// A running experiment would replace the edit when it ends.
	const editable = ctx.isIdle() ? files.filter((file) => textOf(file) !== undefined) : [];
	const steps: Record<string, Step | false> = {
		[KEEP]: () => ({ do: "keep" }),
		Apply: () => ({ do: "apply", files }),
		Discard: () => ({ do: "discard" }),
		"Show one file": hasSeveral && (() => showFile(files, ctx)),
		"Choose files to apply": hasSeveral && (() => chooseFiles(files, ctx)),
		"Try it": canTry && (() => ({ do: "try" })),
		"Edit a file": editable.length > 0 && (() => editFile(editable, hasSeveral, ctx)),
		async "Ask for changes"() {
			const note = (await ctx.ui.editor("What should the model change?"))?.trim();
			return note ? { do: "ask", note } : undefined;
		},
		async [isAgain ? "Check again" : `Check with ${command ? oneLine(command, 60) : "a command"}…`]() {
			const chosen = isAgain ? command : (await ctx.ui.editor("The command to check it with", command))?.trim();
			return chosen ? { do: "check", command: chosen } : undefined;
		},
	};
	const page = {
		title: `Proposal: ${view.label}`,
		text: proposalText(view),
		colour:
			result.state === "fails" ? "error" : result.state === "proven" && !result.hasMovedOn ? "success" : "warning",
		choices: Object.keys(steps).filter((choice) => steps[choice]),
	} as const;
	for (;;) {
		const choice = await show((signal) => showPage(page, ctx, signal));
		const step = page.choices.includes(choice ?? "") && steps[choice ?? ""];
		const decision = step ? await step() : ({ do: "keep" } as const);
		if (decision) return decision;
	}
}

async function showFile(files: readonly FileView[], ctx: ExtensionContext): Promise<undefined> {
	const labels = files.map((file, index) => `${index + 1}. ${listed(file).trimStart()}`);
	const file = files[(await review(ctx, "Show one file", "", ["Back", ...labels])) - 1];
	if (file) await showPage({ title: file.label, text: diffText([file]), choices: ["Back"] }, ctx);
}

async function chooseFiles(files: readonly FileView[], ctx: ExtensionContext): Promise<Decision | undefined> {
	const labels = files.map((file) => listed(file).trimStart());
	const ticked = await chooseSeveral(ctx, "Files to apply", labels, (amount) => `Apply ${count(amount, "file")}`);
	return ticked?.length ? { do: "apply", files: ticked.flatMap((index) => files[index] ?? []) } : undefined;
}

/** What applying would write, if that is text. */
function textOf({ rebased }: FileView): string | undefined {
	const bytes = bytesOf(changesOf([rebased])[0]?.after);
	return bytes && isEditable(bytes) ? bytes.toString() : undefined;
}

async function editFile(
	files: readonly FileView[],
	asks: boolean,
	ctx: ExtensionContext,
): Promise<Decision | undefined> {
	const file = asks ? await choose(ctx, "Edit which file?", files, ({ label }) => label) : files[0];
	const [change] = changesOf(file ? [file.rebased] : []);
	if (!file || change?.after?.kind !== "file") return undefined;
	const text = change.after.bytes.toString();
	const typed = await ctx.ui.editor(`Edit the proposal's ${file.name}`, forEditor(text));
	if (typed === undefined || forEditor(typed) === forEditor(text)) return undefined;
	return {
		do: "edit",
		change: { ...change, after: { ...change.after, bytes: Buffer.from(withEdits(text, typed, file.name)) } },
	};
}
