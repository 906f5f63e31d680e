import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { BranchFold } from "./branch-fold.ts";
import type { ModeController } from "./controller.ts";
import type { Source } from "./courier.ts";
import { hiddenMessage, stored } from "./log.ts";
import { type ActiveMode, type Mode, toMode } from "./state.ts";

/** What the sandbox lets the model do with a command that is not proven to read. */
export type Experiments = "none" | "read-only" | "writable";

/** The last notice on the branch. */
interface Told {
	readonly mode: Mode;
	readonly experiments: unknown;
	/** False once a compaction may have taken it out of the model's context. */
	readonly isVisible: boolean;
	readonly id?: string;
}

const ROLES: Readonly<Record<ActiveMode, string>> = {
	discuss:
		"The user wants to think with you. Answer, advise, compare and diagnose, and ground what you say in the code. " +
		"Where a change would help, describe it.",
	plan:
		"The user wants a plan before anything is changed. Investigate first, and ask when something is unclear. " +
		"When the plan is ready, end your reply with it as a numbered checklist, outside any code block:\n" +
		"- [ ] 1. First step\n- [ ] 2. Second step\n" +
		"Then stop: only the user can approve it.",
};

const LIMITS =
	"You can read and search everything, with your tools and with read-only shell commands. Calls that would change " +
	"anything are refused. Only the user can end this mode.";

const CONTAINED = "You can run tests, builds and scripts: they run in a sandbox with no network";
const NOTHING_CARRIES =
	"Nothing carries over between commands, so write a script under /tmp and run it in one command.";
const EXPERIMENTS: Readonly<Record<Experiments, string>> = {
	none: "",
	"read-only": `${CONTAINED}, where the project is read-only. ${NOTHING_CARRIES}`,
	writable: `${CONTAINED}, and all that they write is thrown away. ${NOTHING_CARRIES}`,
};

/** Owes the model a notice whenever the last one that it can see differs from the mode. */
export function modeNotices(
	controller: ModeController,
	experimentsOf: (ctx: ExtensionContext) => Promise<Experiments>,
): Source {
	const told = new BranchFold<Told>({ mode: "off", experiments: undefined, isVisible: true }, follow);
	return async (ctx) => {
		const experiments = controller.mode === "off" ? "none" : await experimentsOf(ctx);
		const { mode } = controller;
		const last = told.read(ctx);
		if (mode === "off") {
			// Even a notice that was compacted away lives on in the summary.
			if (last.mode === "off") return undefined;
			const text = `[${last.mode.toUpperCase()} MODE ENDED]\nThe user has ended the mode. You may make changes again.`;
			return hiddenMessage("notice", text, { mode });
		}
		if (last.mode === mode && last.experiments === experiments && last.isVisible) return undefined;
		const role = controller.settings.current[mode].prompt ?? ROLES[mode];
		const text = [`[${mode.toUpperCase()} MODE]`, role, LIMITS, EXPERIMENTS[experiments]].join("\n").trimEnd();
		return hiddenMessage("notice", text, { mode, experiments });
	};
}

function follow(told: Told, entry: SessionEntry): Told {
	const notice = stored(entry, "notice");
	if (notice)
		return { mode: toMode(notice.mode) ?? "off", experiments: notice.experiments, isVisible: true, id: entry.id };
	const hides = entry.type === "compaction" || (entry.type === "context_edit" && entry.targetId === told.id);
	return hides ? { ...told, isVisible: false } : told;
}
