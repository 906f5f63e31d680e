// What becomes of open proposals when the user ends the mode, or quits.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, some, spelledOut } from "../../lib/text.ts";
import type { CommandName } from "../mode/command-names.ts";
import { Project } from "../proposals/project.ts";
import type { Proposals } from "../proposals/proposals.ts";
import { KEEP } from "../proposals/review/dialog.ts";
import type { Workbench } from "../proposals/review/reviews.ts";
import { listedProposal } from "../proposals/review/view.ts";
import { areRivals, type Standing } from "../proposals/standing.ts";
import { proposalNames } from "../proposals/store/entries.ts";
import { resumeCommand } from "../proposals/way-back.ts";
import { notify } from "../ui/notify.ts";
import type { UnaskedDialogs } from "../ui/unasked.ts";

interface Needs {
	readonly commandName: CommandName;
}

const REVIEW = "Review";
const MAX_LISTED = 3;

/** Returns once the offer is shown. */
export async function offerToApply(
	proposals: Proposals,
	{ commandName, bench, unasked }: Needs & { readonly bench: Workbench; readonly unasked: UnaskedDialogs },
	ctx: ExtensionContext,
): Promise<void> {
	const { reviews } = proposals;
	const { views } = await reviews.prepare([], ctx);
	if (views.length === 0) return;
	const offered = views.map(({ proposal }) => proposal);
	const hasRivals = offered.some((one) => offered.some((other) => areRivals(one, other)));
	const apply = views.length === 1 ? "Apply" : "Apply all";
	const lines = [
		hasRivals
			? `Apply one of ${count(views.length, "open proposal")}?`
			: `Apply ${count(views.length, "open proposal")}?`,
		...views.slice(0, MAX_LISTED).map(listedProposal),
		...(views.length > MAX_LISTED ? [`and ${views.length - MAX_LISTED} more`] : []),
	];
	const isShown = unasked.start(ctx, async (show) => {
		const choices = [KEEP, ...(hasRivals ? [] : [apply]), REVIEW];
		const choice = await show((signal) => ctx.ui.select(lines.join("\n"), choices, { signal }));
		if (choice !== apply && choice !== REVIEW) return;
		// What has come or changed behind the dialog has not been agreed to.
		const isAsOffered = (await proposals.refresh(ctx)).every(({ proposal }) => offered.includes(proposal));
		if (choice === apply && isAsOffered) await proposals.applyAll(ctx);
		else await reviews.show(await reviews.prepare([], ctx), bench, ctx, show);
	});
	if (!isShown) notify(ctx, `${notApplied(views, ctx)} See ${commandName("discuss")} proposals.`, "warning");
}

export async function stillOpen(proposals: Proposals, { commandName }: Needs, ctx: ExtensionContext): Promise<string> {
	const waiting = await proposals.refresh(ctx);
	if (waiting.length === 0) return "";
	return ` ${notApplied(waiting, ctx)} The user can apply one with ${commandName("discuss")} proposals, which saves you making it again.`;
}

/** The TUI has stopped by now, and a notification would not be seen. */
export async function sayWayBack(proposals: Proposals, { commandName }: Needs, ctx: ExtensionContext): Promise<void> {
	const waiting = ctx.mode === "rpc" ? [] : await proposals.refresh(ctx);
	const resume = resumeCommand(ctx.sessionManager);
	if (waiting.length === 0 || !(resume || ctx.hasUI)) return;
	const review = `${commandName("discuss")} proposals`;
	// The TUI goes on to print the command that resumes the session.
	const way = ctx.mode === "tui" ? `Resume this session, and type ${review}.` : `To review: ${resume} "${review}"`;
	const wayBack = resume ? way : "This session was not saved, so there is no way back.";
	process.stderr.write(`${spelledOut(`${notApplied(waiting, ctx)}\n${wayBack}`)}\n`);
}

function notApplied(waiting: readonly Pick<Standing, "proposal">[], ctx: ExtensionContext): string {
	const project = new Project(ctx.cwd);
	const names = some(
		proposalNames(
			waiting.map(({ proposal }) => proposal),
			project,
		),
	);
	return `${count(waiting.length, "proposal")} ${waiting.length === 1 ? "is" : "are"} not applied: ${names}.`;
}
