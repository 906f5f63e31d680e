import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem, KeyId } from "@earendil-works/pi-tui";
import { notify } from "../ui/notify.ts";
import { messageOf } from "../ui/text.ts";
import { DESCRIPTIONS, type ModeController } from "./controller.ts";
import { type ActiveMode, processState } from "./state.ts";

/** What can follow a mode's slash command. */
export interface Commands {
	run(mode: ActiveMode, text: string, ctx: ExtensionCommandContext): Promise<void>;
	/** Sends text to the model as it is. */
	ask(text: string, ctx: ExtensionCommandContext): Promise<void>;
	complete(mode: ActiveMode, typed: string): AutocompleteItem[] | null;
}

/** Registers each mode's slash command and shortcut. A plain toggle takes effect at once, before anything is loaded. */
export function registerControls(controller: ModeController, commands: () => Promise<Commands>): void {
	const { pi, settings } = controller;
	for (const mode of ["discuss", "plan"] as const) {
		const { command, shortcut } = settings.registered[mode];
		pi.registerCommand(command, {
			description: DESCRIPTIONS[mode],
			getArgumentCompletions: async (typed) => (await commands()).complete(mode, typed.trimStart()),
			async handler(text, ctx) {
				try {
					// Pi takes piped text that starts with a slash for a command, but a file must not end the mode.
					if (processState().isPromptPiped) await (await commands()).ask(`/${command} ${text}`, ctx);
					else if (text.trim()) await (await commands()).run(mode, text, ctx);
					else await controller.toggle(mode, ctx);
				} catch (error) {
					notify(ctx, messageOf(error), "error");
				}
			},
		});
		pi.registerShortcut(shortcut as KeyId, {
			description: `Toggle ${mode} mode`,
			handler: (ctx) => controller.toggle(mode, ctx),
		});
	}
}
