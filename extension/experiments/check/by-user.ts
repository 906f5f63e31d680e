// A check of a stored proposal, which the user asks for.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { matchesKey } from "@earendil-works/pi-tui";
import { some } from "../../../lib/text.ts";
import type { WithShell } from "../../gate/ports.ts";
import { rebase } from "../../proposals/apply/rebase.ts";
import type { Check } from "../../proposals/checks/evidence.ts";
import { Project } from "../../proposals/project.ts";
import type { Proposal } from "../../proposals/store/entries.ts";
import { notify } from "../../ui/notify.ts";
import { withProgress } from "./progress.ts";
import { makeCheck, type Surroundings } from "./runs.ts";

/** Only the TUI has a key to stop a check. */
const LIMIT_WITHOUT_KEYS_MS = 30 * 60_000;

export interface UserCheck {
	readonly proposal: Proposal;
	readonly command: string;
	readonly withShell: WithShell;
	surroundings(): Surroundings;
	readonly signal: AbortSignal;
}

export async function checkProposal(order: UserCheck, ctx: ExtensionContext): Promise<Check> {
	const { proposal, command } = order;
	const hasKeys = ctx.mode === "tui";
	const esc = new AbortController();
	const stopListening = ctx.ui.onTerminalInput((data) => {
		if (matchesKey(data, "escape")) esc.abort();
		return undefined;
	});
	const signal = AbortSignal.any([order.signal, hasKeys ? esc.signal : AbortSignal.timeout(LIMIT_WITHOUT_KEYS_MS)]);
	const progress = {
		hint: hasKeys ? ", esc stops" : "",
		onText: (text: string) => ctx.hasUI || notify(ctx, `${text}…`),
	};
	try {
		return await order.withShell(ctx, async (shell) => {
			const project = new Project(ctx.cwd);
			const given = {
				command,
				project,
				signal,
				files: await rebase(proposal, project),
				...order.surroundings(),
			};
			const { check } = await withProgress(ctx, (onRun) => makeCheck({ ...given, onRun }, shell), progress);
			return given.packagesOf ? check : lacking(await check, proposal.check?.packages ?? []);
		});
	} finally {
		stopListening();
	}
}

/** A failure says nothing of the code if the last check had packages that this one has not. */
function lacking(check: Check, packages: readonly string[]): Check {
	const [first] = check.runs;
	if (packages.length === 0 || !first?.status || first.doubt) return check;
	const doubt = `What the experiment had installed in ${some(packages)} is gone. Install it in the command.`;
	return { ...check, runs: [{ ...first, doubt }] };
}
