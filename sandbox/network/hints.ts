import { listeningPorts } from "./socket-table.ts";

const REFUSED = /ECONNREFUSED|[Cc]onnection refused|CONNECTION_REFUSED|(Couldn't|Could not|Failed to|Can't) connect/;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1|0\.0\.0\.0)[\]"')]*(?::|\/|,? (?:port[ =])?)(\d{2,5})\b/g;
const CLIENT = /\b(?:curl|wget|nc|xh|fetch|urlopen|requests\.|httpx|axios|https?\.(?:get|request))\b/;
const NO_ROUTE =
	/getaddrinfo EAI_AGAIN|connect ENETUNREACH|Temporary failure in name resolution|Could not resolve host|Network is unreachable/;

const DISTRUST =
	/self.signed certificate in certificate chain|PKIX path building failed|signed by unknown authority|UnknownIssuer/;

/** The local ports that a command evidently connects to. */
export function portsCalledBy(command: string): number[] {
	return CLIENT.test(command) ? portsIn(command) : [];
}

function portsIn(text: string): number[] {
	return [...text.matchAll(LOCAL_PORT)].map(([, port]) => Number(port));
}

/** Explains failures that never reached the gateway, from a command's text and its output, and the ports that it called. */
export function hintsFor(text: string, openPorts: readonly number[], calledPorts: readonly number[] = []): string[] {
	const hints: string[] = [];
	const named = new Set([...calledPorts, ...(REFUSED.test(text) ? portsIn(text) : [])]);
	if (named.size > 0) {
		const listening = listeningPorts();
		for (const port of [...named].filter((one) => listening.has(one) && !openPorts.includes(one)).slice(0, 3))
			hints.push(
				`Network: a server listens on the user's port ${port}, which is closed to contained commands. ` +
					`The user can add "localhost:${port}" to \`network.allow\` for GET and HEAD, or ${port} to \`network.localPorts\` for everything.`,
			);
	}
	if (NO_ROUTE.test(text))
		hints.push("Network: only HTTP and HTTPS through $https_proxy leave the sandbox. DNS, SSH and raw TCP do not.");
	if (DISTRUST.test(text))
		hints.push("Network: HTTPS passes the sandbox's proxy, so a program must trust the authority in $SSL_CERT_FILE.");
	return hints;
}
