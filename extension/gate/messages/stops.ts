import { statOf } from "../../../lib/paths.ts";
import { oneLine } from "../../../lib/text.ts";
import type { Contained, Obstacle } from "../../../sandbox/backend.ts";
import { guessLack, guessPathsMet, guessSockets } from "../../../sandbox/guesses.ts";
import { closedPortIn } from "../../../sandbox/network/hints.ts";
import { hostOnlyRequestIn } from "../../../sandbox/network/refusal.ts";

/** What is known of a contained command that has ended. */
export interface Ending {
	readonly command: string;
	readonly output: string;
	readonly status: number;
	readonly obstacles: readonly Obstacle[];
	/** The sentences that the model gets of it. */
	readonly notes: readonly string[];
	/** What was hidden from it that the user's own commands see. */
	readonly logins: Contained["hide"];
	readonly cwd: string;
}

/** A clause on the login, socket or request that a command was kept from, if it seems to have failed for want of one. */
export function stopOf({ command, output, status, obstacles, notes, logins, cwd }: Ending): string | undefined {
	// A pipe or a later command hides the status.
	if (status === 0 && !/[|;\n]/.test(command.trim())) return undefined;
	// It called a server of its own that could not start, which has a question of its own.
	if (obstacles.some(({ kind }) => kind === "listen")) return undefined;
	const request = notes.flatMap((note) => hostOnlyRequestIn(note) ?? [])[0];
	const address = [
		...obstacles.flatMap((one) => (one.kind === "connect" ? one.target : [])),
		...notes.flatMap((note) => closedPortIn(note) ?? []),
		...guessSockets(`${command}\n${output}`).filter((path) => statOf(path)?.isSocket()),
	][0];
	const [login] = [
		...guessPathsMet(logins.paths, command, output, cwd),
		...logins.variables.filter((name) => `${command}\n${output}`.includes(name)).map((name) => `$${name}`),
	];
	const hasLogins = logins.paths.length + logins.variables.length > 0;
	if (request) return oneLine(`the sandbox stopped ${request}`, 200);
	if (address) return oneLine(`the sandbox kept it from connecting to ${address}`, 200);
	if (login) return oneLine(`the sandbox hid the login in ${login} from it`, 200);
	if (guessLack(output, "socket"))
		return "it seems to need a socket or a direct connection, which the sandbox keeps from it";
	return hasLogins && guessLack(output, "login") ? "it seems to need a login, and the sandbox hides those" : undefined;
}
