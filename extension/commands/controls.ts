// Registers the two slash commands and their shortcuts. What they do is loaded on first use.
import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem, KeyId } from "@earendil-works/pi-tui";
import { messageOf } from "../../lib/text.ts";
import type { Modes } from "../mode/modes.ts";
import { type ActiveMode, DESCRIPTIONS, processState } from "../mode/state.ts";
import { onceShortcutsAreBound } from "../pi/shortcuts.ts";
import type { SettingsStore } from "../settings/store.ts";
import { notify } from "../ui/notify.ts";

const MODES = ["discuss", "plan"] as const;

/** What can follow a mode's slash command. */
export interface Commands {
	run(mode: ActiveMode, text: string, ctx: ExtensionCommandContext): Promise<void>;
	complete(mode: ActiveMode, typed: string): AutocompleteItem[] | null;
}

/** Registers each mode's slash command and shortcut. A plain toggle takes effect at once, before anything is loaded. */
export function registerControls(
	pi: ExtensionAPI,
	modes: Pick<Modes, "toggle">,
	{ registered, userFile }: Pick<SettingsStore, "registered" | "userFile">,
	commands: () => Promise<Commands>,
): void {
	for (const mode of MODES) {
		const { command, shortcut } = registered[mode];
		pi.registerCommand(command, {
			description: DESCRIPTIONS[mode],
			getArgumentCompletions: async (typed) => (await commands()).complete(mode, typed.trimStart()),
			async handler(text, ctx) {
				try {
					if (text.trim() || processState().pipedWord) await (await commands()).run(mode, text, ctx);
					else await modes.toggle(mode, ctx);
				} catch (error) {
					notify(ctx, messageOf(error), "error");
				}
			},
		});
		pi.registerShortcut(shortcut as KeyId, {
			description: `Toggle ${mode} mode`,
			handler: (ctx) => modes.toggle(mode, ctx),
		});
	}
	pi.on("session_start", (_event, ctx) => {
		if (ctx.mode !== "tui") return;
		onceShortcutsAreBound((conflicts) => {
			for (const mode of MODES) {
				const { shortcut } = registered[mode];
				const warning = `Another extension has ${shortcut} too, so the key works for only one of the two. Set "${mode}": { "shortcut": … } in ${userFile} to give ${mode} mode another.`;
				const { warned } = processState();
				if (!conflicts.includes(shortcut.toLowerCase()) || warned.has(warning)) continue;
				warned.add(warning);
				notify(ctx, warning, "warning");
			}
		});
	});
}
