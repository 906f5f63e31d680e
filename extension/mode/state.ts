import { realpathSync } from "node:fs";
import type { ProcessState } from "./process-state.ts";

export type Mode = "off" | "discuss" | "plan";
export type ActiveMode = Exclude<Mode, "off">;

export const MODE_VARIABLE = "PI_DISCUSS_MODE";
/** Set only by a session that has the mode on, so that one which starts with it is that session's subagent. */
export const PARENT_VARIABLE = "PI_DISCUSS_MODE_PARENT";

export const TITLES: Readonly<Record<ActiveMode, string>> = { discuss: "Discuss mode", plan: "Plan mode" };

export const DESCRIPTIONS: Readonly<Record<ActiveMode, string>> = {
	discuss: "Discuss mode: the model can look at everything and change nothing",
	plan: "Plan mode: agree on a checklist before anything is changed",
};

/** A value that names no mode comes from a later release or a typo. Either way it was meant to guard, so it does. */
export function toMode(value: unknown): Mode | undefined {
	const word = value === undefined ? "" : String(value).trim().toLowerCase();
	if (!word) return undefined;
	if (word === "plan") return "plan";
	return ["off", "0", "false"].includes(word) ? "off" : "discuss";
}

const KEY = Symbol.for("pi-discuss-mode");

/** Pi evaluates an extension's modules anew on `/reload`, so what must outlive that is kept on the global object. */
export function processState(): ProcessState {
	const global = globalThis as { [KEY]?: ProcessState };
	global[KEY] ??= { holders: new Map(), warned: new Set() };
	return global[KEY];
}

/** Whether this is a child Pi that `child.cjs` gave its parent's copy of the extension, and this copy is another. */
export function isSecondCopy(): boolean {
	const first = (globalThis as Record<symbol, string>)[Symbol.for("pi-discuss-mode:preloaded-from")];
	return first !== undefined && realpathSync(first) !== realpathSync(import.meta.dirname);
}
