// The dialogs of planning that open unasked.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, oneLine } from "../../../lib/text.ts";
import { type PanelOptions, showPanel } from "../../ui/panel.ts";
import { untilTyping } from "../../ui/unasked.ts";
import { readChecklist } from "../parse/checklist.ts";
import type { Reading, Readings } from "../parse/readings.ts";

/** A panel in the TUI, and a selector over RPC, that gives way to typing. Gives the choice. */
export function showChoices(
	ctx: ExtensionContext,
	panel: Pick<PanelOptions, "title" | "body" | "reveal"> & {
		readonly choices: string[];
		readonly lines?: readonly string[];
	},
	signal: AbortSignal,
): Promise<string | undefined> {
	const { title, choices, lines = [] } = panel;
	return untilTyping(ctx, signal, async (closes) => {
		if (ctx.mode !== "tui") return ctx.ui.select([title, ...lines].join("\n"), choices, { signal: closes });
		return choices[(await showPanel(ctx, { ...panel, kind: "question", signal: closes })) ?? -1];
	});
}

/** Asks which reading is the plan. Gives nothing if the question is dismissed or withdrawn. */
export async function askWhich(
	{ all }: Readings,
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<Reading | undefined> {
	const choices = all.map(({ title, text }, at) => {
		const steps = readChecklist(text);
		const name = oneLine(title.replace(/[:：]$/, ""), 45);
		return `${at + 1}. ${name} (${count(steps.length, "step")}): ${oneLine(steps[0]?.text ?? "", 40)}`;
	});
	const choice = await showChoices(ctx, { title: "Which is the plan?", choices }, signal);
	return signal.aborted ? undefined : all[choices.indexOf(choice ?? "")];
}
