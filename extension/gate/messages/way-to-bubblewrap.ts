import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { processState } from "../../mode/state.ts";
import { notify } from "../../ui/notify.ts";
import type { Sandbox } from "../sandbox.ts";

const OPENING = "A command may have met one of landstrip's limits, which bubblewrap does not have.";

/** Tells the user, once, how to get the backend that has none of those limits. */
export async function showWayToBubblewrap(sandbox: Sandbox, ctx: ExtensionContext): Promise<void> {
	const { warned } = processState();
	if (warned.has(OPENING)) return;
	warned.add(OPENING);
	const { failures } = await sandbox.get(ctx);
	// The remedy for a failure was given with the first contained command.
	const way = failures.length > 0 ? "`/discuss status` says how to get it." : 'Set "backend" to "auto" to try it.';
	notify(ctx, `${OPENING} ${way}`, "warning");
}
