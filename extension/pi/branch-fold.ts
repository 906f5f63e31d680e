import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

/** A value derived from the current branch of the session. Reading it costs only the entries added since the last read. */
export class BranchFold<State> {
	private readonly initial: State;
	private readonly step: (state: State, entry: SessionEntry) => State;
	private state: State;
	private leaf: string | null = null;

	constructor(initial: State, step: (state: State, entry: SessionEntry) => State) {
		this.initial = initial;
		this.step = step;
		this.state = initial;
	}

	read({ sessionManager }: Pick<ExtensionContext, "sessionManager">): State {
		const added: SessionEntry[] = [];
		let entry = sessionManager.getLeafEntry();
		while (entry && entry.id !== this.leaf) {
			added.push(entry);
			entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
		}
		// Reaching the root without meeting the old leaf means that this is another branch.
		this.state = added.reduceRight((state, next) => this.step(state, next), entry ? this.state : this.initial);
		this.leaf = sessionManager.getLeafId();
		return this.state;
	}
}
