import type { Lazy } from "../../lib/lazy.ts";
import type { CommandName } from "../mode/command-names.ts";
import type { Modes } from "../mode/modes.ts";
import type { PlanCommand } from "../plan/commands.ts";
import type { Workflow } from "../plan/workflow.ts";
import { notify } from "../ui/notify.ts";
import type { Subcommand, Subcommands } from "./dispatch.ts";
import { helpText } from "./help.ts";

export interface PlanNeeds {
	readonly modes: Pick<Modes, "current" | "switchTo">;
	readonly commandName: CommandName;
	readonly workflow: Lazy<Pick<Workflow, "commands" | "hasPlan">>;
}

/** One word, a quoted name or a Markdown file. "export the report as CSV" is a task. */
const PATH = /^(?:\S+|@?".*"|'.*'|.*\.(?:md|markdown|txt))$/i;
const NUMBERS = /^(?:\S+|(?:(?:\p{L}+ )?#?(?:[a-z]+-?)?\p{Nd}+[a-z]?(?![\p{L}\p{Nd}])[\s.,–-]*)+)$/iu;

/** What can follow `/plan`. */
export function planSubcommands({ modes, commandName, workflow }: PlanNeeds): Subcommands {
	const command = (name: PlanCommand, description: string, takes?: Subcommand["takes"]): Subcommand => ({
		description,
		takes,
		run: async (text, ctx) => (await workflow.get()).commands[name](text, ctx),
	});

	const subcommands: Subcommands = {
		on: { description: "Turn plan mode on", run: (_text, ctx) => modes.switchTo("plan", ctx) },
		off: {
			description: "Leave plan mode",
			run: async (_text, ctx) =>
				modes.current === "plan" ? modes.switchTo("off", ctx) : notify(ctx, "Plan mode is not on."),
		},
		run: command(
			"run",
			"Approve the plan and run it: --fresh, --note <text>",
			// With no plan, "run the migration" is a task.
			async (text, ctx) => /^-\S/.test(text) || (await workflow.get()).hasPlan(ctx),
		),
		edit: command("edit", "Edit the plan"),
		show: command("show", "Show the whole plan"),
		review: command("review", "Comment on, drop or move steps"),
		tick: command("tick", "Mark steps as done", NUMBERS),
		untick: command("untick", "Mark steps as open", NUMBERS),
		export: command("export", "Save the plan to a file", PATH),
		load: command("load", "Make a Markdown file the draft", PATH),
		status: command("status", "Show the mode and the open steps"),
		clear: command("clear", "Forget the plan"),
		help: {
			description: "List these commands",
			run: async (_text, ctx) => notify(ctx, helpText("plan", commandName("plan"), subcommands)),
		},
	};
	return subcommands;
}
