// The way from a proposal to the user: its review when the model asks for that or the mode ends, and their own try of it.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Lazy, lazy, load } from "../../lib/lazy.ts";
import { mayHaveWords } from "../../policy/experiment.ts";
import type { Experiments } from "../experiments/experiments.ts";
import type { ExperimentsPort } from "../gate/ports.ts";
import type { UserBash } from "../gate/tools/user-bash.ts";
import type { CommandName } from "../mode/command-names.ts";
import type { Modes } from "../mode/modes.ts";
import type { RunCheck } from "../proposals/checks/requests.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { Workbench } from "../proposals/review/reviews.ts";
import { notify } from "../ui/notify.ts";
import { UnaskedDialogs } from "../ui/unasked.ts";

export interface HandoverNeeds {
	readonly pi: ExtensionAPI;
	readonly modes: Pick<Modes, "current" | "switchTo" | "onSwitch" | "onLeave">;
	readonly commandName: CommandName;
	readonly proposals: Lazy<Proposals>;
	readonly experiments: Experiments & ExperimentsPort;
	readonly runCheck: RunCheck;
	readonly userBash: UserBash;
}

export interface Handover {
	readonly bench: Workbench;
	readonly unasked: UnaskedDialogs;
	/** The error that has cut the model's last run short, if one has. */
	runError(): string | undefined;
	/** For the notice that the mode has ended: sentences on what is still open. */
	stillOpen(ctx: ExtensionContext): Promise<string>;
	/** Shows the proposals that wait. Returns true if the user has applied one, or gone on to something else. */
	review(ctx: ExtensionContext, signal: AbortSignal): Promise<boolean>;
}

/** Call it after `registerExperiments`, whose hooks make the proposals that these show. */
export function registerHandover(needs: HandoverNeeds): Handover {
	const { pi, modes, proposals, experiments } = needs;
	const unasked = new UnaskedDialogs();
	const trial = lazy(async () => new (await load(() => import("./trial.ts"))).Trial(needs, showWanted));
	const leaving = lazy(() => load(() => import("./leaving.ts")));
	/** "Try it" closes the review before the copy is ready. A command that is typed meanwhile is meant for that. */
	let trying: Promise<void> | undefined;
	let runError: string | undefined;
	const bench: Workbench = {
		runCheck: needs.runCheck,
		ensureMode: async (ctx) => (modes.current === "off" ? modes.switchTo("discuss", ctx) : undefined),
		endTrial: (ctx) => experiments.endUsers(ctx),
		tryOut(name, prepare, ctx) {
			trying = bench
				.ensureMode(ctx)
				.then(async () => (await trial.get()).start(name, prepare, ctx))
				.finally(() => {
					trying = undefined;
				});
			return trying;
		},
	};

	/** Opens the review that `experiment apply` has asked for. */
	async function showWanted(ctx: ExtensionContext): Promise<void> {
		const names = experiments.takeWanted();
		const { reviews } = proposals.loaded ?? {};
		if (!names || !reviews || !ctx.hasUI) return;
		const shown = await reviews.prepare(names, ctx);
		if (!unasked.start(ctx, (show) => reviews.show(shown, bench, ctx, show)))
			notify(ctx, `The model asks you to apply its proposal. Type ${needs.commandName("discuss")} proposals.`);
	}

	pi.on("user_bash", async ({ command }, ctx) => {
		const isForCopy = trying !== undefined || experiments.current?.isUsers === true;
		if (!isForCopy && (modes.current === "off" || !mayHaveWords(command))) return undefined;
		await trying?.catch(() => {});
		return { operations: (await trial.get()).operations(command, isForCopy, ctx) };
	});
	pi.on("turn_end", ({ message }) => {
		if (message.role === "assistant") runError = message.errorMessage;
	});
	pi.on("agent_start", () => unasked.withdraw());
	pi.on("agent_settled", async ({ aborted }, ctx) => {
		// Whoever interrupts wants the editor, and the end of the mode has made its own offer.
		if (aborted || modes.current === "off") experiments.takeWanted();
		await proposals.loaded?.refresh(ctx);
		await showWanted(ctx);
	});
	pi.on("session_tree", () => unasked.withdraw());
	pi.on("session_shutdown", async ({ reason }, ctx) => {
		unasked.withdraw();
		if (reason === "quit" && proposals.loaded) await (await leaving.get()).sayWayBack(proposals.loaded, needs, ctx);
	});
	modes.onSwitch(() => unasked.withdraw());
	modes.onLeave(async (ctx) => {
		if (proposals.loaded) await (await leaving.get()).offerToApply(proposals.loaded, { ...needs, bench, unasked }, ctx);
	});

	return {
		bench,
		unasked,
		runError: () => runError,
		stillOpen: async (ctx) => (proposals.loaded ? (await leaving.get()).stillOpen(proposals.loaded, needs, ctx) : ""),
		async review(ctx, signal) {
			const { reviews } = await proposals.get();
			return reviews.show(await reviews.prepare([], ctx), bench, ctx, (open) => open(signal));
		},
	};
}
