import { guessFailure, guessRefusedPorts } from "../guesses.ts";
import { listeningPorts } from "./socket-table.ts";

/** Explains failures that never reached the gateway, from a command's text and its output, and the ports that it called. */
export function hintsFor(text: string, openPorts: readonly number[], calledPorts: readonly number[] = []): string[] {
	const hints: string[] = [];
	const named = new Set([...calledPorts, ...guessRefusedPorts(text)]);
	if (named.size > 0) {
		const listening = listeningPorts();
		for (const port of [...named].filter((one) => listening.has(one) && !openPorts.includes(one)).slice(0, 3))
			hints.push(
				`Network: a server listens on the user's port ${port}, which is closed to contained commands. ` +
					`The user can add "localhost:${port}" to \`network.allow\` for GET and HEAD, or ${port} to \`network.localPorts\` for everything.`,
			);
	}
	if (guessFailure(text, "proxy bypassed"))
		hints.push("Network: only HTTP and HTTPS through $https_proxy leave the sandbox. DNS, SSH and raw TCP do not.");
	if (guessFailure(text, "untrusted CA"))
		hints.push("Network: HTTPS passes the sandbox's proxy, so a program must trust the authority in $SSL_CERT_FILE.");
	return hints;
}

/** The address of the user's server that one of those hints is about. */
export function closedPortIn(hint: string): string | undefined {
	return /^Network: a server listens on .* add "(localhost:\d+)"/.exec(hint)?.[1];
}
