// The types of the settings in force.
import type { CommandRule } from "../../policy/analysis/context.ts";
import type { Complete } from "./schema.ts";

/** The settings in force: the defaults, the user's file, its entries for this project, and the project's own files. */
export type Settings = Omit<Complete, "$schema" | "projects" | "commands" | "network"> & {
	readonly commands: Readonly<Record<keyof Complete["commands"], readonly CommandRule[]>>;
	readonly network: Exclude<Complete["network"], true>;
};

export type NetworkSettings = Exclude<Settings["network"], false>;
export type HideSettings = Settings["hide"];

/** A rule as it is written in a file: a prefix or a pattern, or an object that says how its text is meant. */
export type WrittenRule = Complete["commands"]["allow"][number];

/** What `/discuss rules` shows. */
export type ListedRule = {
	readonly effect: "allow" | "deny";
	readonly origin: "session" | "everywhere" | "this project" | "project file";
	/** The file that holds it, and the keys that lead to it there. A session's rule has neither. */
	readonly place?: { readonly file: string; readonly keys: readonly string[] };
} & (
	| { readonly subject: "commands" | "tools" | "hosts"; readonly rule: WrittenRule }
	| { readonly subject: "localPorts"; readonly rule: number }
	| { readonly subject: "sharedLocalPorts" | "sharedSignals"; readonly rule: true }
);

/** What the user has allowed for this session. */
export interface SessionRules {
	commands: CommandRule[];
	tools: string[];
}
