import { sendPrompt } from "../mode/prompt.ts";
import { type ActiveMode, processState } from "../mode/state.ts";
import { notify } from "../ui/notify.ts";
import type { Commands } from "./controls.ts";
import { type DiscussNeeds, discussSubcommands } from "./discuss.ts";
import { complete, type DispatchNeeds, dispatch, type Subcommands } from "./dispatch.ts";
import { helpText } from "./help.ts";
import { type PlanNeeds, planSubcommands } from "./plan.ts";
import { type ProposalsNeeds, proposalsSubcommand } from "./proposals.ts";
import { taskOrSentence } from "./sentences.ts";
import { askWhatIsMeant } from "./unclear.ts";

/** All that can follow `/discuss` and `/plan`. */
export function createCommands(needs: DiscussNeeds & PlanNeeds & ProposalsNeeds & DispatchNeeds): Commands {
	const { pi, modes, settings, commandName } = needs;
	const plan = planSubcommands(needs);
	const subcommands: Record<ActiveMode, Subcommands> = {
		plan,
		discuss: {
			...discussSubcommands(needs),
			proposals: proposalsSubcommand(needs),
			plan: {
				description: "The same as /plan, even if another extension has that name",
				takes(text, ctx) {
					const meaning = taskOrSentence(text, ctx.hasUI);
					if (meaning === "unclear" && ctx.hasUI) return askWhatIsMeant(ctx, `plan ${text}`, "Plan it, in plan mode");
					return meaning === "argument";
				},
				subcommands: plan,
				run: (text, ctx) => commands.run("plan", text, ctx),
			},
			help: {
				description: "List these commands",
				run: async (_text, ctx) => notify(ctx, helpText("discuss", commandName("discuss"), subcommands.discuss)),
			},
		},
	};
	const commands: Commands = {
		async run(mode, text, ctx) {
			const piped = takePipedName(settings.registered[mode].command);
			if (!piped) return dispatch({ pi, modes }, mode, subcommands[mode], text, ctx);
			// Whoever pipes in `/discuss why…` counts on the guard, and turning that on can do no harm.
			if (modes.current === "off") await modes.switchTo(mode, ctx);
			await sendPrompt(pi, ctx, `${piped} ${text}`.trimEnd());
		},
		complete: (mode, typed) => complete(subcommands[mode], typed),
	};
	return commands;
}

/** The command's name as it was piped in, if it was. A file must not end the mode or add a rule. */
function takePipedName(command: string): string | undefined {
	const state = processState();
	const word = state.pipedWord;
	state.pipedWord = undefined;
	const name = `/${command}`;
	// Pi numbers a name that two extensions register, and a pipe can deliver a word in pieces.
	if (word?.startsWith(`${name}:`)) return word;
	return word !== undefined && name.startsWith(word) ? name : undefined;
}
