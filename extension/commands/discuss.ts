import { oneLine, withoutBackticks } from "../../lib/text.ts";
import type { Modes } from "../mode/modes.ts";
import { tidyPrefix } from "../settings/rule-text.ts";
import { notify } from "../ui/notify.ts";
import type { Subcommand, Subcommands } from "./dispatch.ts";
import { checkText, type InspectNeeds, statusText } from "./inspect.ts";
import { allowCommand, type RulesNeeds, showRules } from "./rules.ts";
import { commandOrSentence } from "./sentences.ts";
import { askWhatIsMeant } from "./unclear.ts";

export type DiscussNeeds = InspectNeeds & RulesNeeds & { readonly modes: Pick<Modes, "switchTo"> };

/** What can follow `/discuss`, apart from plans and proposals. */
export function discussSubcommands(needs: DiscussNeeds): Subcommands {
	const { modes, settings, commandName } = needs;
	/** Text that is unclear is asked about. With no UI it is only ever checked, which saves nothing. */
	const takesCommand =
		(word: "check" | "allow", action: string): Subcommand["takes"] =>
		(text, ctx) => {
			const meaning = commandOrSentence(text, ctx.cwd, ctx.hasUI);
			if (meaning !== "unclear") return meaning === "argument";
			if (ctx.hasUI) return askWhatIsMeant(ctx, `${word} ${text}`, action);
			const doubt = `"${oneLine(text)}" may be a command or part of a question`;
			const remedy = `Put a command in backticks, and do not start a question with "${word}".`;
			notify(ctx, `${word === "allow" ? "No rule was added" : "Taken as a command"}: ${doubt}. ${remedy}`, "warning");
			return word === "check" || "neither";
		};

	return {
		on: { description: "Turn discuss mode on", run: (_text, ctx) => modes.switchTo("discuss", ctx) },
		off: { description: "Turn the mode off", run: (_text, ctx) => modes.switchTo("off", ctx) },
		status: {
			description: "Show the mode and the protection in force",
			async run(_text, ctx) {
				await settings.load(ctx);
				notify(ctx, await statusText(needs, ctx));
			},
		},
		check: {
			description: "Show a command's verdict without running it",
			takes: takesCommand("check", "Check it as a command"),
			async run(command, ctx) {
				if (!command) return notify(ctx, `Name the command, as in: ${commandName("discuss")} check sort -o a.txt`);
				await settings.load(ctx);
				notify(ctx, await checkText(needs, withoutBackticks(command), ctx));
			},
		},
		allow: {
			description: "Let an unproven command run outside the sandbox",
			takes: takesCommand("allow", "Allow it as a command"),
			run: (text, ctx) => allowCommand(needs, tidyPrefix(withoutBackticks(text)), ctx),
		},
		rules: { description: "List and remove rules", run: (_text, ctx) => showRules(needs, ctx) },
	};
}
