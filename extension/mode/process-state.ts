import type { SettingsStore } from "../settings/store.ts";
import type { ActiveMode, Mode } from "./state.ts";

/** What all instances of the extension in one process share. */
export interface ProcessState {
	/** What one instance leaves for the next, when Pi reloads or replaces the session. */
	handover?: (Pick<SettingsStore, "sessionRules" | "lastGood"> & { readonly mode: Mode }) | undefined;
	/** What the old session has stored since `/clone` copied it, for the new one. */
	clonedEntries?: { readonly customType: string; readonly data?: unknown }[];
	/** Whether the command line has been acted on. A subagent's session in this process must not do so again. */
	hasStarted?: true;
	/** The question that followed a flag, until a session takes it, and the first file or word after it. */
	question?: { readonly text: string; readonly firstArgument: string | undefined } | undefined;
	/** The first word of the text that was piped into Pi, until Pi has acted on that text. */
	pipedWord?: string | undefined;
	/** The sessions of this process that have the mode on, and the environment from before the first of them. */
	readonly holders: Map<object, ActiveMode>;
	originalEnvironment?: Readonly<Record<string, string | undefined>> | undefined;
	/** The warnings that are given once. */
	readonly warned: Set<string>;
}
