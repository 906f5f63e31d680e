import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Lazy } from "../../lib/lazy.ts";
import type { Handover } from "../handover/register.ts";
import type { Proposals } from "../proposals/proposals.ts";
import { notify } from "../ui/notify.ts";
import type { Subcommand, Subcommands } from "./dispatch.ts";

export interface ProposalsNeeds {
	readonly proposals: Lazy<Proposals>;
	readonly handover: Handover;
}

interface Action {
	readonly description: string;
	/** What may follow the word, besides a proposal's name. Anything else makes the whole a question. */
	readonly takes: RegExp;
	/** Returns false if it could not do what was asked. */
	run(proposals: Proposals, text: string, ctx: ExtensionContext): Promise<boolean>;
}

/** One word may be a name with a slip in it. */
const WORD = /^[^\s?]*$/;

/** `/discuss proposals` */
export function proposalsSubcommand({ proposals, handover }: ProposalsNeeds): Subcommand {
	const { bench, unasked } = handover;
	const names = (): readonly string[] => proposals.loaded?.ledger.names ?? [];
	const orAll = (text: string): string => (/^all$/i.test(text) && !names().includes(text) ? "" : text);
	const actions: Readonly<Record<string, Action>> = {
		apply: {
			description: "Apply one proposal, or all",
			takes: WORD,
			run: ({ requests, reviews }, text, ctx) =>
				requests.apply(orAll(text), ctx, (applied) => {
					if (orAll(text)) unasked.start(ctx, (show) => reviews.offerRivals(applied, ctx, show));
				}),
		},
		check: {
			description: "Run a command with and without a proposal",
			takes: /^/,
			run: ({ checks }, text, ctx) => checks.command(text, bench.runCheck, ctx),
		},
		discard: {
			description: "Discard one proposal, or all",
			takes: WORD,
			run: ({ requests }, text, ctx) => requests.discard(orAll(text), ctx),
		},
		export: {
			description: "Write a patch for git apply",
			takes: /^/,
			run: ({ requests }, text, ctx) => requests.export(text, ctx),
		},
		undo: {
			description: "Take back the last apply",
			takes: /^$/,
			run: ({ requests }, _text, ctx) => requests.undo(ctx),
		},
	};
	const review: Action = {
		description: "Review, check, apply, export or discard proposed changes",
		takes: WORD,
		run: ({ requests }, name, ctx) => requests.review(name, bench, ctx),
	};

	function parse(text: string): { action: Action; rest: string } {
		const [word = ""] = text.split(/\s/, 1);
		const action = Object.hasOwn(actions, word.toLowerCase()) && actions[word.toLowerCase()];
		return action ? { action, rest: text.slice(word.length).trim() } : { action: review, rest: text };
	}

	async function run(text: string, ctx: ExtensionContext): Promise<void> {
		const { action, rest } = parse(text);
		unasked.withdraw();
		await bench.endTrial(ctx);
		// A script would take half of the work for the whole.
		const error = !ctx.hasUI && (action === actions.apply || action === actions.export) && handover.runError();
		if (error) notify(ctx, `Nothing was done, since the model's run failed: ${error}`, "error");
		if ((error || !(await action.run(await proposals.get(), rest, ctx))) && !ctx.hasUI) process.exitCode = 1;
	}

	return {
		description: review.description,
		takes(text) {
			const { action, rest } = parse(text);
			return action.takes.test(rest) || (action !== actions.undo && names().includes(rest));
		},
		get subcommands(): Subcommands {
			const ofNames = Object.fromEntries(names().map((name) => [name, { description: "Proposal", run }]));
			const words = Object.entries(actions).map(([word, { description }]) => [
				word,
				{ description, run, ...(word !== "undo" && { subcommands: ofNames }) },
			]);
			return { ...ofNames, ...Object.fromEntries(words) };
		},
		run,
	};
}
