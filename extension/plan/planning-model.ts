import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Modes } from "../mode/modes.ts";
import { lastStored, store } from "../pi/log.ts";
import { findModel, modelName, type ThinkingLevel, withoutLevel } from "../pi/models.ts";
import type { SettingsStore } from "../settings/store.ts";
import { notify } from "../ui/notify.ts";

interface Needs {
	readonly pi: ExtensionAPI;
	readonly modes: Pick<Modes, "current">;
	readonly settings: Pick<SettingsStore, "current">;
}

/**
 * Switches to `plan.model` and its thinking level while plan mode is on, and back afterwards. What to go back to is in the
 * session log, so that it outlives a restart. Pi's setters leave the user's saved defaults alone.
 */
export async function syncPlanningModel({ pi, modes, settings }: Needs, ctx: ExtensionContext): Promise<void> {
	const { planner, previous, thinking } = lastStored(ctx, "model") ?? {};
	const active = ctx.model && modelName(ctx.model);
	const wanted = settings.current.plan.model;

	if (modes.current === "plan") {
		if (!wanted || previous !== undefined || !active) return;
		const before = pi.getThinkingLevel();
		const { name, level } = withoutLevel(wanted, ctx);
		if (active === name && (level ?? before) === before) return;
		if (!(await useModel(pi, name, ctx))) return;
		store(pi, "model", { planner: name, previous: active, thinking: before });
		if (level) pi.setThinkingLevel(level);
	} else if (typeof previous === "string") {
		store(pi, "model", {});
		// A model that the user chose in the meantime stays.
		if (active === planner && (await useModel(pi, previous, ctx)) && typeof thinking === "string")
			pi.setThinkingLevel(thinking as ThinkingLevel);
	}
}

async function useModel(pi: ExtensionAPI, name: string, ctx: ExtensionContext): Promise<boolean> {
	const model = findModel(name, ctx);
	if (model && (await pi.setModel(model))) return true;
	const unknown = `Pi knows no such model${name.includes(":") ? " or thinking level" : ""}`;
	notify(
		ctx,
		`Cannot switch to ${name}: ${model ? "its provider has no credentials" : unknown}. The active model stays.`,
		"warning",
	);
	return false;
}
