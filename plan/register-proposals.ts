import type { Subcommand } from "../mode/command.ts";
import type { ModeController } from "../mode/controller.ts";
import type { Keeper } from "../mode/gate.ts";
import { lazy, load } from "../mode/lazy.ts";
import { lastStored } from "../mode/log.ts";

/** Hooks proposals into Pi. Their code is loaded with the first one. */
export function registerProposals(controller: ModeController): { keep: Keeper; subcommand: Subcommand } {
	const proposals = lazy(async () => new (await load(() => import("./proposals.ts"))).Proposals(controller));
	controller.onStart(async (ctx) => {
		if (lastStored(ctx, "proposal")) (await proposals.get()).refresh(ctx);
	});
	controller.pi.on("session_tree", (_event, ctx) => proposals.loaded?.refresh(ctx));
	return {
		keep: async (call, ctx) => (call.toolName === "bash" ? undefined : (await proposals.get()).keep(call, ctx)),
		subcommand: {
			description: "Review, apply or discard refused edits",
			run: async (_text, ctx) => (await proposals.get()).review(ctx),
		},
	};
}
