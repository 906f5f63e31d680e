// The environment variables that are set while a mode is on.
import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { DESCRIPTIONS, MODE_VARIABLE, type Mode, PARENT_VARIABLE, processState } from "./state.ts";

/** Pi takes no extension from the environment, but Node takes this, which adds ours to a child Pi's command line. */
export const PRELOAD = ` --require "${join(import.meta.dirname, "child.cjs").replace(/["\\]/g, "\\$&")}"`;

/** If so, a child Pi loads the extension by itself. */
export function isInstalledForUser(pi: ExtensionAPI): boolean {
	return pi.getCommands().some((it) => it.description === DESCRIPTIONS.discuss && it.sourceInfo.scope === "user");
}

/**
 * Sets the environment that commands and child processes inherit while `holder`'s mode is on, and puts back what was
 * there once no session of this process has it on. `isForChildren` also has a child Pi load the extension.
 */
export function holdEnvironment(holder: object, mode: Mode, isForChildren = false): void {
	const state = processState();
	if (mode === "off") state.holders.delete(holder);
	else state.holders.set(holder, mode);
	const [current] = state.holders.values();

	if (current && !state.originalEnvironment) {
		const guards = { [PARENT_VARIABLE]: String(process.pid), ...gitGuards(), ...(isForChildren && childGuards()) };
		state.originalEnvironment = Object.fromEntries(Object.keys(guards).map((name) => [name, process.env[name]]));
		setVariables(guards);
	} else if (!current && state.originalEnvironment) {
		setVariables(state.originalEnvironment);
		state.originalEnvironment = undefined;
	}
	setVariables({ [MODE_VARIABLE]: current });
}

/**
 * `git status` rewrites the index unless optional locks are off.
 * A bare repository can be committed inside another, config and all, so git must not pick one up by itself.
 */
function gitGuards(): Record<string, string> {
	const given = Number(process.env.GIT_CONFIG_COUNT ?? 0);
	const next = Number.isInteger(given) && given > 0 ? given : 0;
	return {
		GIT_OPTIONAL_LOCKS: "0",
		GIT_CONFIG_COUNT: String(next + 1),
		[`GIT_CONFIG_KEY_${next}`]: "safe.bareRepository",
		[`GIT_CONFIG_VALUE_${next}`]: "explicit",
	};
}

function childGuards(): Record<string, string> {
	const options = process.env.NODE_OPTIONS ?? "";
	const isNeeded = !process.versions.bun && !options.includes(PRELOAD);
	return isNeeded ? { NODE_OPTIONS: options + PRELOAD } : {};
}

function setVariables(values: Readonly<Record<string, string | undefined>>): void {
	for (const [name, value] of Object.entries(values)) {
		if (value === undefined) delete process.env[name];
		else process.env[name] = value;
	}
}
