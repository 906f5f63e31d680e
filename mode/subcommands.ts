import { notify } from "../ui/notify.ts";
import { ANY_TEXT, type Subcommands } from "./command.ts";
import type { Containment } from "./containment.ts";
import type { ModeController } from "./controller.ts";
import type { Gate } from "./gate.ts";
import { type Lazy, load } from "./lazy.ts";

/** What can follow `/discuss`, apart from plans and proposals. */
export function discussSubcommands(
	controller: ModeController,
	gate: Lazy<Gate>,
	containment: Lazy<Containment>,
): Subcommands {
	return {
		on: { description: "Turn discuss mode on", run: (_text, ctx) => controller.switchTo("discuss", ctx) },
		off: { description: "Turn the mode off", run: (_text, ctx) => controller.switchTo("off", ctx) },
		status: {
			description: "Show the mode and the protection in force",
			async run(_text, ctx) {
				const { statusText } = await load(() => import("./inspect.ts"));
				await controller.settings.load(ctx);
				notify(ctx, statusText(controller, await (await containment.get()).protection(ctx), ctx));
			},
		},
		check: {
			description: "Show a command's verdict without running it",
			takes: ANY_TEXT,
			async run(command, ctx) {
				if (!command)
					return notify(ctx, `Name the command, as in: ${controller.commandName("discuss")} check sort -o a.txt`);
				const { checkText } = await load(() => import("./inspect.ts"));
				await controller.settings.load(ctx);
				const verdict = (await gate.get()).judge.command(command, ctx);
				notify(
					ctx,
					await checkText(controller, command, verdict, async () => (await containment.get()).protection(ctx), ctx),
				);
			},
		},
		allow: {
			description: "Let an unproven command run outside the sandbox",
			takes: ANY_TEXT,
			run: async (text, ctx) =>
				(await load(() => import("./rule-commands.ts"))).allowCommand(controller, await gate.get(), text, ctx),
		},
		rules: {
			description: "List and remove rules",
			run: async (_text, ctx) => (await load(() => import("./rule-commands.ts"))).showRules(controller, ctx),
		},
	};
}
