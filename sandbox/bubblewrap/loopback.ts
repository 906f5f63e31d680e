import { createQueue } from "../../lib/queue.ts";
import type { Gateway } from "../backend.ts";
import { Listeners } from "./listeners.ts";
import type { BubblewrapContext } from "./session.ts";

/** With Bun each keeps a process. */
const MAX_IDLE = process.versions.bun ? 2 : 8;

/** A network namespace with nothing but a loopback, on which a gateway listens. One sandbox uses it at a time. */
export class Loopback {
	gateway: Gateway;
	proxyPort = 0;
	private readonly listeners: Listeners;
	private readonly ports = new Set<number>();
	private readonly inTurn = createQueue();

	constructor(context: BubblewrapContext, gateway: Gateway) {
		this.gateway = gateway;
		this.listeners = new Listeners(context, (connection, port) => this.gateway.accept(connection, port));
	}

	/** The option with which `nsenter` joins it. */
	get option(): string {
		return this.listeners.option;
	}

	/** Returns true if it is the gateway that listens on this port. */
	holds(port: number): boolean {
		return port === this.proxyPort || this.ports.has(port);
	}

	/** Returns true if this loopback holds no port that this gateway would leave to commands. */
	suits({ ports }: Gateway): boolean {
		return [...this.ports].every((port) => ports.includes(port));
	}

	/** Hands connections to this gateway from now on, and listens on those of its ports that are new. */
	use(gateway: Gateway): Promise<void> {
		this.gateway = gateway;
		return this.inTurn(async () => {
			const ports = [...new Set(gateway.ports)].filter((port) => !this.ports.has(port));
			if (!this.proxyPort) this.proxyPort = await this.listeners.add([...ports, "proxy"]);
			else if (ports.length > 0) await this.listeners.add(ports);
			for (const port of ports) this.ports.add(port);
		});
	}

	close(): void {
		this.listeners.close();
	}
}

/** Making a loopback takes a start of Pi's runtime, so they are used again. */
export class Loopbacks {
	private readonly context: BubblewrapContext;
	private readonly idle: Loopback[] = [];
	private preparing: Promise<void> | undefined;
	private isClosed = false;

	constructor(context: BubblewrapContext) {
		this.context = context;
	}

	async take(gateway: Gateway): Promise<Loopback> {
		await this.preparing;
		const index = this.idle.findLastIndex((loopback) => loopback.suits(gateway));
		const loopback = (index >= 0 && this.idle.splice(index, 1)[0]) || new Loopback(this.context, gateway);
		try {
			await loopback.use(gateway);
			return loopback;
		} catch (error) {
			loopback.close();
			throw error;
		}
	}

	/** Sees to it that the next to ask for one need not wait. */
	prepare(gateway: Gateway): void {
		this.preparing = this.take(gateway).then(
			(loopback) => this.giveBack(loopback, !this.isClosed),
			() => {},
		);
	}

	/** `isEmpty` says that no process is left in it. */
	giveBack(loopback: Loopback, isEmpty: boolean): void {
		if (isEmpty) this.idle.push(loopback);
		else loopback.close();
		if (this.idle.length > MAX_IDLE) this.idle.shift()?.close();
	}

	close(): void {
		this.isClosed = true;
		for (const loopback of this.idle.splice(0)) loopback.close();
	}
}
