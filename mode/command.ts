import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import type { ModeController } from "./controller.ts";
import { sendPrompt } from "./prompt.ts";
import type { ActiveMode } from "./state.ts";

export interface Subcommand {
	readonly description: string;
	/** Which text after the word still makes it this subcommand. Without this, any makes it a question. */
	readonly takes?: RegExp;
	readonly run: (text: string, ctx: ExtensionCommandContext) => Promise<unknown>;
	readonly subcommands?: Subcommands;
}

export type Subcommands = Readonly<Record<string, Subcommand>>;

export const ANY_TEXT = /(?:)/;

/** Runs `/discuss …` or `/plan …`: nothing toggles, a subcommand runs, and any other text is asked in the mode. */
export async function dispatch(
	controller: ModeController,
	mode: ActiveMode,
	subcommands: Subcommands,
	args: string,
	ctx: ExtensionCommandContext,
): Promise<void> {
	const text = args.trim();
	if (!text) return controller.toggle(mode, ctx);
	const [word = ""] = text.split(/\s/, 1);
	const rest = text.slice(word.length).trim();
	const subcommand = Object.hasOwn(subcommands, word.toLowerCase()) ? subcommands[word.toLowerCase()] : undefined;
	if (subcommand && (rest === "" || subcommand.takes?.test(rest))) await subcommand.run(rest, ctx);
	else {
		await controller.set(mode, ctx);
		// Pi queues a prompt during a run, but drops one that is sent during a compaction.
		if (!ctx.signal) await ctx.waitForIdle();
		await sendPrompt(controller.pi, ctx, text);
	}
}

export function complete(subcommands: Subcommands, typed: string, before = ""): AutocompleteItem[] | null {
	const items: AutocompleteItem[] = [];
	for (const [name, { description, subcommands: below }] of Object.entries(subcommands)) {
		if (below && typed.startsWith(`${name} `)) return complete(below, typed.slice(name.length + 1), `${name} `);
		// With a list still open on a finished word, Enter would only accept it.
		if (name === typed) return null;
		if (name.startsWith(typed)) items.push({ value: before + name, label: name, description });
	}
	return items.length > 0 ? items : null;
}
