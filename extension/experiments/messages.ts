// What the model and the user are told of an experiment's start and end.
import { relative } from "node:path";
import { oneLine } from "../../lib/text.ts";
import { listed } from "../gate/messages/notes.ts";
import type { Resumed } from "../proposals/experiments.ts";

export const IGNORED_HINT = "An ignored file is handed over only if `write` or `edit` made it.";
export const UNCHECKED_HINT = "Do not call it tested unless `experiment check <command>` passes in it.";
export const USERS_END = "Your ! commands run in the project again.";

export interface Ended {
	/** For both the model and the user. */
	readonly text: string;
	/** Missing if the user need not be told. */
	readonly level?: "info" | "warning" | undefined;
	/** For the model alone. */
	readonly hints?: readonly string[];
	/** For the user alone. */
	readonly server?: string | undefined;
	/** What became of the proposal, if this run has changed its files. */
	readonly change?: string | undefined;
}

export function startText(name: string, earlier: Resumed | undefined, cwd: string): string {
	if (!earlier) return `Started "${name}".`;
	const { changes, conflicts, missing } = earlier;
	const taken =
		changes.length > 0 ? ` with its changes to ${listed(changes.map(({ path }) => relative(cwd, path)))}` : "";
	const lost = conflicts.length > 0 ? ` These are the user's newer versions, without yours: ${listed(conflicts)}.` : "";
	return `Resumed "${name}"${taken}.${lost}${goneText(missing)}`;
}

export function usersStartText(name: string, earlier: Resumed | undefined, isSaved: boolean): string {
	const { conflicts = [], missing = [] } = earlier ?? {};
	const place = earlier ? `a copy with proposal "${name}"` : `a plain copy, since no proposal is named "${name}"`;
	const lost = conflicts.length > 0 ? ` These conflict with it, and are as you have them: ${listed(conflicts)}.` : "";
	const until = "What you change there is proposed. End it with !experiment stop, or your next prompt.";
	const unsaved = isSaved ? "" : " Pi has not saved this session, so apply or export your changes before you leave it.";
	return `Your ! commands now run in ${place}. ${until}${unsaved}${lost}${goneText(missing)}`;
}

/** For the model. A run in which the user only looked is no news. */
export function usersChange(name: string, { change }: Ended): string | undefined {
	return change && `The user worked on experiment "${name}" themselves. ${change}`;
}

export function serverText(name: string, ports: readonly number[], command: string | undefined): string | undefined {
	if (ports.length === 0) return undefined;
	const again = command ? `!${oneLine(command, 300)}` : "start it with !";
	return `The model's server on port ${ports.join(", ")} has ended. To run it yourself: !experiment start ${name}, then ${again}`;
}

function goneText(missing: readonly string[]): string {
	return missing.length > 0 ? ` What was left out is gone: ${missing.join("; ")}.` : "";
}
