import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Modes } from "../mode/modes.ts";
import { processState } from "../mode/state.ts";
import { customType } from "../pi/log.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { Experiments } from "./experiments.ts";

/**
 * `/clone` copies the session first, and ends its run afterwards. So the entries of an experiment that was still running
 * go to the old session alone, and are carried over here. Call this after the hook that ends the experiment.
 */
export function registerCloning(
	pi: ExtensionAPI,
	modes: Pick<Modes, "onStart">,
	experiments: Experiments,
	proposals: { get(): Promise<Proposals> },
): void {
	let clonedAt: string | undefined;
	pi.on("session_before_fork", ({ entryId, position }, ctx) => {
		const isClone = position === "at" && entryId === ctx.sessionManager.getLeafId();
		clonedAt = isClone && !experiments.isIdle ? entryId : undefined;
	});
	pi.on("session_shutdown", ({ reason }, ctx) => {
		if (reason !== "fork" || clonedAt === undefined) return;
		const branch = ctx.sessionManager.getBranch();
		const types = ["experiment", "proposal", "proposal-outcome", "proposal-run"].map(customType);
		processState().clonedEntries = branch
			.slice(branch.findIndex(({ id }) => id === clonedAt) + 1)
			.flatMap((entry) => (entry.type === "custom" && types.includes(entry.customType) ? entry : []));
	});
	modes.onStart(async (ctx, reason) => {
		const entries = processState().clonedEntries?.splice(0) ?? [];
		if (reason !== "fork" || entries.length === 0) return;
		for (const entry of entries) pi.appendEntry(entry.customType, entry.data);
		await (await proposals.get()).refresh(ctx);
	});
}
