import type { Lazy } from "../../lib/lazy.ts";
import type { RunCheck } from "../proposals/checks/requests.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { Subcommand } from "./dispatch.ts";

export interface ProposalsNeeds {
	readonly proposals: Lazy<Proposals>;
	readonly runCheck: RunCheck;
}

const ACTION = /^(?:(?:apply|discard)(?:\s+all)?|undo|check(?:\s.*)?)$/is;

/** `/discuss proposals` */
export function proposalsSubcommand({ proposals, runCheck }: ProposalsNeeds): Subcommand {
	const subcommands = {
		apply: {
			description: "Apply all open proposals",
			run: async (_text, ctx) => (await proposals.get()).applyAll(ctx),
		},
		check: {
			description: "Run a command with and without a proposal",
			run: async (text, ctx) => (await proposals.get()).checks.command(text, runCheck, ctx),
		},
		discard: {
			description: "Discard all open proposals",
			run: async (_text, ctx) => (await proposals.get()).discardAll(ctx),
		},
		undo: {
			description: "Take back the last apply",
			run: async (_text, ctx) => (await proposals.get()).undo(ctx),
		},
	} satisfies Record<string, Subcommand>;
	return {
		description: "Review, check, apply, discard or undo proposed changes",
		takes: ACTION,
		subcommands,
		async run(text, ctx) {
			if (!text) return (await proposals.get()).review(ctx, runCheck);
			const [word = ""] = text.toLowerCase().split(/\s/);
			return subcommands[word as keyof typeof subcommands].run(text.slice(word.length).trim(), ctx);
		},
	};
}
