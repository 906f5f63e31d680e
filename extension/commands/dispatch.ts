import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { attempt } from "../../lib/attempt.ts";
import { messageOf } from "../../lib/text.ts";
import type { Modes } from "../mode/modes.ts";
import { sendPrompt } from "../mode/prompt.ts";
import type { ActiveMode } from "../mode/state.ts";
import { notify } from "../ui/notify.ts";

/** Whether the text is the subcommand's. With "neither" it has been dealt with, as when the user dismissed a question. */
type Answer = boolean | "neither";
/** An answer that the user has yet to give comes `later`, and the command does not wait for it. */
export type Taken = Answer | { readonly later: Promise<Answer> };

export interface Subcommand {
	readonly description: string;
	/** Which text after the word still makes it this subcommand. Without this, any makes it a question. */
	readonly takes?: RegExp | ((text: string, ctx: ExtensionCommandContext) => Taken | Promise<Taken>);
	readonly run: (text: string, ctx: ExtensionCommandContext) => Promise<unknown>;
	readonly subcommands?: Subcommands;
}

export type Subcommands = Readonly<Record<string, Subcommand>>;

export interface DispatchNeeds {
	readonly pi: ExtensionAPI;
	readonly modes: Pick<Modes, "set" | "toggle">;
}

const POLITE = "(?: (?:the )?(?:(?:discuss|plan) )?mode)?(?:,? (?:now|please))*[.!]?";
/** Other ways to say a subcommand. Each must be all of the text, since "exit codes in bash" is a question. */
const SYNONYMS: Readonly<Record<string, RegExp>> = {
	off: new RegExp(`^(?:off|turn off|exit|quit|stop|end|leave|done|close|cancel|disable)${POLITE}$`, "i"),
	on: new RegExp(`^(?:on|turn on|start|enable)${POLITE}$`, "i"),
	help: /^(?:help[?!.]?|\?|-h|--help|usage|commands)$/i,
	status: /^(?:status[?.]|--status)$/i,
};

/** Runs `/discuss …` or `/plan …`: nothing toggles, a subcommand runs, and any other text is asked in the mode. */
export async function dispatch(
	{ pi, modes }: DispatchNeeds,
	mode: ActiveMode,
	subcommands: Subcommands,
	args: string,
	ctx: ExtensionCommandContext,
): Promise<void> {
	const text = args.trim();
	if (!text) return modes.toggle(mode, ctx);
	const meant = Object.keys(SYNONYMS).find((name) => SYNONYMS[name]?.test(text) && name in subcommands) ?? text;
	const [word = ""] = meant.split(/\s/, 1);
	const rest = meant.slice(word.length).trim();
	const subcommand = Object.hasOwn(subcommands, word.toLowerCase()) ? subcommands[word.toLowerCase()] : undefined;
	const taken = subcommand !== undefined && (rest === "" || (await takes(subcommand, rest, ctx)));
	const carryOut = async (answer: Answer): Promise<void> => {
		if (answer === true) await subcommand?.run(rest, ctx);
		if (answer !== false) return;
		await modes.set(mode, ctx);
		// Pi queues a prompt during a run, but drops one that is sent during a compaction.
		if (!ctx.signal) await ctx.waitForIdle();
		await sendPrompt(pi, ctx, text);
	};
	if (typeof taken !== "object") return carryOut(taken);
	// After a change of session `ctx` throws, and there is nobody left to tell.
	taken.later.then(carryOut).catch((error: unknown) => attempt(() => notify(ctx, messageOf(error), "error")));
}

async function takes({ takes }: Subcommand, text: string, ctx: ExtensionCommandContext): Promise<Taken> {
	return takes instanceof RegExp ? takes.test(text) : (takes?.(text, ctx) ?? false);
}

export function complete(subcommands: Subcommands, typed: string, before = ""): AutocompleteItem[] | null {
	const items: AutocompleteItem[] = [];
	for (const [name, { description, subcommands: below }] of Object.entries(subcommands)) {
		if (below && typed.startsWith(`${name} `))
			return complete(below, typed.slice(name.length + 1), `${before}${name} `);
		// With a list still open on a finished word, Enter would only accept it.
		if (name === typed) return null;
		if (name.startsWith(typed)) items.push({ value: before + name, label: name, description });
	}
	return items.length > 0 ? items : null;
}
