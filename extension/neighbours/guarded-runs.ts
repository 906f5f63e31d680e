import type { Fields } from "./neighbour.ts";

/** The subagents that were started with the mode on and no doubt, so that more instructions for one are harmless too. */
export class GuardedRuns {
	private readonly ids = new Set<string>();
	private readonly launches = new WeakSet<Fields>();

	/** `input` is that of a call that is about to start one. */
	expect(input: Fields): void {
		this.launches.add(input);
	}

	/** For the result of any call. */
	note(input: Fields, details: unknown): void {
		const { runId, agentId } = (details ?? {}) as Fields;
		if (this.launches.has(input) && (runId ?? agentId)) this.ids.add(String(runId ?? agentId));
	}

	/** Models shorten an id to its first group of digits. */
	doubtAbout(id: unknown): string | undefined {
		return [...this.ids].some((known) => known === id || known.startsWith(`${id}-`))
			? undefined
			: "that subagent is not known to have started in the mode";
	}
}
