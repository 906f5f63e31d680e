import { connect } from "node:net";
import { type Duplex, pipeline } from "node:stream";
import type { Refusal } from "./refusal.ts";

/** Joins a connection to a port of this machine, unfiltered. */
export function forward(connection: Duplex, port: number, report: (refusal: Refusal) => void): void {
	const server = connect({ host: "localhost", port, allowHalfOpen: true, noDelay: true });
	server.once("error", ({ code }: NodeJS.ErrnoException) => {
		if (code === "ECONNREFUSED") report({ kind: "unreachable", name: `localhost:${port}`, why: code });
	});
	connection.allowHalfOpen = true;
	pipeline(connection, server, connection, () => {});
}
