import type { CommandRule } from "../../policy/context.ts";
import type { Mode } from "../state.ts";

export interface ModeSettings {
	readonly command: string;
	readonly shortcut: string;
	readonly prompt?: string;
}

/** The settings in force: the defaults, the user's file, its entry for this project, and the project's own file. */
export interface Settings {
	readonly startIn: Mode;
	readonly sandbox: "auto" | "off" | "all";
	readonly onUnknown: "ask" | "block";
	readonly hideTools: boolean;
	readonly commands: { readonly allow: readonly CommandRule[]; readonly deny: readonly CommandRule[] };
	readonly tools: { readonly allow: readonly string[]; readonly deny: readonly string[]; readonly trustHints: boolean };
	readonly discuss: ModeSettings;
	readonly plan: ModeSettings & { readonly model?: string };
	readonly explain: { readonly key: string; readonly model?: string; readonly permissionSystem: boolean };
}

export const DEFAULTS: Settings = {
	startIn: "off",
	sandbox: "auto",
	onUnknown: "ask",
	hideTools: false,
	commands: { allow: [], deny: [] },
	tools: { allow: [], deny: [], trustHints: true },
	discuss: { command: "discuss", shortcut: "ctrl+alt+d" },
	plan: { command: "plan", shortcut: "ctrl+alt+p" },
	explain: { key: "ctrl+e", permissionSystem: true },
};

/** A rule as it is written in a file: a prefix or a tool pattern, or the text of a whole command. */
export type WrittenRule = string | { readonly exact: string };

export interface ListedRule {
	readonly subject: "commands" | "tools";
	readonly effect: "allow" | "deny";
	readonly rule: WrittenRule;
	readonly origin: "session" | "everywhere" | "this project" | "project file";
	/** The keys that lead to the object holding `commands` and `tools` in the user's file. */
	readonly section: readonly string[];
}
