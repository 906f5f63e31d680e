import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { BranchFold } from "../pi/branch-fold.ts";
import type { MessageSource } from "../pi/hidden-messages.ts";
import { hiddenMessage, stored } from "../pi/log.ts";
import type { SettingsStore } from "../settings/store.ts";
import type { CommandName } from "./command-names.ts";
import type { Modes } from "./modes.ts";
import { CHILD_ROLE, roleText } from "./roles.ts";
import { type Mode, toMode } from "./state.ts";

interface Needs {
	readonly modes: Pick<Modes, "current" | "isChild">;
	readonly settings: Pick<SettingsStore, "current">;
	readonly commandName: CommandName;
	/** What the model can and cannot do here. */
	limits(ctx: ExtensionContext): Promise<string>;
	/** Sentences to add when the mode has ended. */
	stillOpen(ctx: ExtensionContext): Promise<string>;
}

/** The last notice on the branch. */
interface LastNotice {
	readonly mode: Mode;
	/** Absent once a compaction may have taken it out of the model's context. */
	readonly text?: unknown;
	readonly id?: string;
}

/** Gives the model a notice whenever the last one that it can see no longer holds. */
export function modeNotices({ modes, settings, commandName, limits, stillOpen }: Needs): MessageSource {
	const lastNotice = new BranchFold<LastNotice>({ mode: "off" }, follow);
	return async (ctx) => {
		const limitsText = modes.current === "off" ? "" : await limits(ctx);
		const mode = modes.current;
		const last = lastNotice.read(ctx);
		if (mode === "off") {
			// Even a notice that was compacted away lives on in the summary.
			if (last.mode === "off") return undefined;
			const text = `[${last.mode.toUpperCase()} MODE ENDED]\nThe user has ended the mode. You may make changes again.`;
			return hiddenMessage("notice", text + (await stillOpen(ctx)), { mode });
		}
		const role = modes.isChild ? CHILD_ROLE : roleText(mode, settings.current[mode].prompt, commandName);
		const text = `[${mode.toUpperCase()} MODE]\n${role}\n${limitsText}`;
		return text === last.text ? undefined : hiddenMessage("notice", text, { mode });
	};
}

function follow(last: LastNotice, entry: SessionEntry): LastNotice {
	const notice = stored(entry, "notice");
	if (notice) return { mode: toMode(notice.mode) ?? "off", text: "content" in entry && entry.content, id: entry.id };
	const hides = entry.type === "compaction" || (entry.type === "context_edit" && entry.targetId === last.id);
	return hides ? { mode: last.mode } : last;
}
