import type { CommandRule } from "../policy/context.ts";

export type Mode = "off" | "discuss" | "plan";
export type ActiveMode = Exclude<Mode, "off">;

export const MODE_VARIABLE = "PI_DISCUSS_MODE";

export const TITLES: Readonly<Record<ActiveMode, string>> = { discuss: "Discuss mode", plan: "Plan mode" };

/** A value that names no mode comes from a later release or a typo. Either way it was meant to guard, so it does. */
export function toMode(value: unknown): Mode | undefined {
	if (value === undefined || value === "") return undefined;
	if (value === "plan") return "plan";
	return ["off", "0", "false"].includes(String(value)) ? "off" : "discuss";
}

export interface SessionRules {
	commands: CommandRule[];
	tools: string[];
}

/** What one instance of the extension leaves for the next, when Pi reloads or replaces the session. */
export interface Handover {
	readonly mode: Mode;
	readonly sessionRules: SessionRules;
}

interface ProcessState {
	handover?: Handover | undefined;
	/** Whether the command line has been acted on. A subagent's session in this process must not do so again. */
	hasStarted?: true;
	/** Whether the prompt that Pi is about to send begins with text piped into `pi --discuss`. */
	isPromptPiped?: boolean;
	/** The sessions of this process that have the mode on, and the environment from before the first of them. */
	readonly holders: Map<object, ActiveMode>;
	originalEnvironment?: Readonly<Record<string, string | undefined>> | undefined;
	/** The warnings that are given once. */
	readonly warned: Set<string>;
}

const KEY = Symbol.for("pi-discuss-mode");

/** Pi evaluates an extension's modules anew on `/reload`, so what must outlive that is kept on the global object. */
export function processState(): ProcessState {
	const global = globalThis as { [KEY]?: ProcessState };
	global[KEY] ??= { holders: new Map(), warned: new Set() };
	return global[KEY];
}
