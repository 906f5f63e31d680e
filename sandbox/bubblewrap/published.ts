// Makes the servers on a sandbox's loopback answer at the same ports of the host's.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";
import { lazy } from "../../lib/lazy.ts";
import { createQueue } from "../../lib/queue.ts";
import { BARE_RUNTIME } from "../process/programs.ts";
import { holdOpen } from "../process/spawn.ts";
import type { NamespaceHolder } from "./holder.ts";

/** Runs in the sandbox's network namespace. A connection to its Unix socket starts with two bytes that give the port. */
const RELAY = `
const net = require("net");
const dial = (outer, port, [host, ...others]) => {
	const retry = () => (others.length > 0 ? dial(outer, port, others) : outer.destroy());
	const inner = net.connect({ host, port, allowHalfOpen: true }, () => {
		inner.off("error", retry);
		for (const [from, to] of [[inner, outer], [outer, inner]]) from.on("error", () => to.destroy()).pipe(to);
	}).on("error", retry);
};
net.createServer({ allowHalfOpen: true }, (outer) => outer.on("error", () => {}).once("data", (start) => {
	outer.pause().unshift(start.subarray(2));
	dial(outer, start.readUInt16BE(), ["127.0.0.1", "::1"]);
})).listen(process.env.SOCKET, () => console.log());
process.stdin.on("end", () => process.exit()).resume();`;

export class PublishedPorts {
	private readonly holder: NamespaceHolder;
	private readonly pid: number;
	private readonly servers = new Map<number, Server[]>();
	private readonly inTurn = createQueue();
	/** Gives the path of its socket. */
	private readonly relay = lazy(() => this.startRelay());
	private child: ChildProcess | undefined;

	/** `pid` is a process in the sandbox. */
	constructor(holder: NamespaceHolder, pid: number) {
		this.holder = holder;
		this.pid = pid;
	}

	/** Listens on exactly these ports. Returns those that it cannot have. */
	set(ports: readonly number[]): Promise<number[]> {
		return this.inTurn(async () => {
			for (const port of this.servers.keys()) if (!ports.includes(port)) this.release(port);
			for (const port of ports) if (!this.servers.has(port)) await this.take(port);
			return ports.filter((port) => !this.servers.has(port));
		});
	}

	async close(): Promise<void> {
		await this.set([]);
		this.child?.kill("SIGKILL");
	}

	/** With only one of the two addresses, `localhost` could lead to the user's own server on the other. */
	private async take(port: number): Promise<void> {
		const path = await this.relay.get();
		const servers: Server[] = [];
		this.servers.set(port, servers);
		for (const host of ["127.0.0.1", "::1"]) {
			const server = createServer({ allowHalfOpen: true }, (outer) => forward(outer, port, path));
			servers.push(server.on("error", () => {}));
			try {
				await once(server.listen(port, host).unref(), "listening");
			} catch (error) {
				const lacksIpv6 = host === "::1" && (error as NodeJS.ErrnoException).code !== "EADDRINUSE";
				if (!lacksIpv6) return this.release(port);
			}
		}
	}

	private release(port: number): void {
		for (const server of this.servers.get(port) ?? []) server.close();
		this.servers.delete(port);
	}

	private async startRelay(): Promise<string> {
		const { holder } = this;
		const path = holder.outside(holder.newName());
		const [program = "", ...args] = [...holder.enter(`--net=/proc/${this.pid}/ns/net`), "--", process.execPath];
		const env = { ...BARE_RUNTIME, SOCKET: path };
		const child = spawn(program, [...args, "-e", RELAY], { cwd: "/", env, detached: true });
		this.child = child;
		await new Promise((resolve, reject) => {
			child.stdout.once("data", resolve);
			child.on("error", reject).on("close", () => reject(new Error("its relay did not start")));
		});
		holdOpen(child, false);
		return path;
	}
}

function forward(outer: Socket, port: number, path: string): void {
	const inner = connect({ path, allowHalfOpen: true });
	inner.write(Buffer.of(port >> 8, port & 0xff));
	inner.on("error", () => outer.destroy()).pipe(outer);
	outer.on("error", () => inner.destroy()).pipe(inner);
}
