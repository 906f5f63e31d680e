import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { BranchFold } from "../pi/branch-fold.ts";
import { hiddenMessage, type Message, store, stored } from "../pi/log.ts";

interface Latest {
	readonly name: string;
	readonly isRunning: boolean;
	/** What the model has yet to be told of its end. */
	readonly untold?: string | undefined;
}

function follow(latest: Latest | undefined, entry: SessionEntry): Latest | undefined {
	const { name, isRunning, untold } = stored(entry, "experiment") ?? {};
	if (typeof name === "string")
		return { name, isRunning: isRunning === true, untold: typeof untold === "string" ? untold : undefined };
	return latest && stored(entry, "experiment-ended") ? { name: latest.name, isRunning: false } : latest;
}

/** The latest experiment on the branch. It is in the session log, so that the model is told of its end after a restart too. */
export class ExperimentLog {
	private readonly pi: ExtensionAPI;
	private readonly latest = new BranchFold<Latest | undefined>(undefined, follow);

	constructor(pi: ExtensionAPI) {
		this.pi = pi;
	}

	latestName(ctx: ExtensionContext): string | undefined {
		return this.latest.read(ctx)?.name;
	}

	record(latest: Latest): void {
		store(this.pi, "experiment", latest);
	}

	/** Sends the notice now, and not with the next prompt. */
	tell(ctx: ExtensionContext): void {
		const message = this.notice(ctx);
		if (message) this.pi.sendMessage(message, { triggerTurn: false });
	}

	/** Call it only while no experiment runs. */
	notice(ctx: ExtensionContext): Message | undefined {
		const { name, isRunning, untold } = this.latest.read(ctx) ?? {};
		const text = isRunning
			? `Experiment "${name}" was cut off. Its changes since it last started are not in this conversation's proposals.`
			: untold;
		return text === undefined ? undefined : hiddenMessage("experiment-ended", `[EXPERIMENT ENDED]\n${text}`);
	}
}
