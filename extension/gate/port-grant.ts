interface Grant {
	readonly command: string;
	/** Stands for the agent run in which it was given. */
	readonly signal: AbortSignal | undefined;
	/** Set in an experiment, whose servers would end with any command that lacks the grant. */
	readonly isExperimentRunning: (() => boolean) | undefined;
}

/** The user's "Allow once" to opening local ports: for the next run of one command, or for the rest of an experiment. */
export class PortGrant {
	private grant: Grant | undefined;

	give(grant: Grant): void {
		this.grant = grant;
	}

	covers(command: string | undefined, signal: AbortSignal | undefined): boolean {
		const { grant } = this;
		if (!grant) return false;
		return grant.isExperimentRunning?.() ?? (grant.command === command && grant.signal === signal);
	}

	/** A check does not call this, since it runs its command more than once. */
	spend(command: string): void {
		if (this.grant?.command === command && !this.grant.isExperimentRunning) this.grant = undefined;
	}
}
