import { type Lazy, lazy, load } from "../../lib/lazy.ts";
import type { Modes } from "../mode/modes.ts";
import { lastStored } from "../pi/log.ts";
import type { ProposalNeeds } from "./actions.ts";
import type { Proposals } from "./proposals.ts";

/** Hooks proposals into Pi. Their code is loaded with the first one. */
export function registerProposals(needs: ProposalNeeds & { readonly modes: Pick<Modes, "onStart"> }): Lazy<Proposals> {
	const proposals = lazy(async () => new (await load(() => import("./proposals.ts"))).Proposals(needs));
	needs.modes.onStart(async (ctx) => {
		if (lastStored(ctx, "proposal")) await (await proposals.get()).refresh(ctx);
	});
	needs.pi.on("session_tree", async (_event, ctx) => void (await proposals.loaded?.refresh(ctx)));
	return proposals;
}
