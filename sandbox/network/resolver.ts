import { ADDRCONFIG, promises as dns, type LookupAddress } from "node:dns";
import { isIP, type LookupFunction } from "node:net";
import { networkInterfaces } from "node:os";
import { setTimeout } from "node:timers/promises";
import { type Access, type Destination, isLocalName, mayConnect, nameOf } from "./hosts.ts";
import type { Refusal } from "./refusal.ts";

const LIFETIME_MS = 30_000;
/** Behind a proxy, this machine may have no DNS for public names. */
const PATIENCE_MS = 1000;
const LOOPBACK: LookupAddress[] = [
	{ address: "127.0.0.1", family: 4 },
	{ address: "::1", family: 6 },
];

/** Judges allowed hosts by their addresses, and has the proxy dial the very addresses that it judged. */
export class Resolver {
	private readonly lookups = new Map<string, { readonly at: number; readonly addresses: Promise<LookupAddress[]> }>();
	private readonly viaProxy = new Map<string, Promise<LookupAddress[]>>();
	/** By `host:port`. */
	private readonly checked = new Map<string, LookupAddress[]>();

	async check(destination: Destination, access: Access): Promise<Refusal | undefined> {
		const { host, port } = destination;
		let addresses: LookupAddress[];
		try {
			addresses = await this.resolve(host);
		} catch (error) {
			this.lookups.delete(host);
			const why = `its name was not found: ${(error as NodeJS.ErrnoException).code}`;
			return { kind: "unreachable", name: nameOf(destination), why };
		}
		const closed = closedAmong(addresses, destination, access);
		const usable = addresses.filter((address) => !closed.includes(address));
		this.checked.set(`${host}:${port}`, usable);
		return usable.length > 0 ? undefined : refusalFor(destination, closed[0]?.address ?? host);
	}

	/** The user's proxy makes its own lookup and may pick any address, so all that this machine finds must be open. */
	async checkForProxy(destination: Destination, access: Access): Promise<Refusal | undefined> {
		const { host } = destination;
		const addresses =
			this.viaProxy.get(host) ??
			Promise.race([this.resolve(host).catch(() => []), setTimeout(PATIENCE_MS, [], { ref: false })]);
		this.viaProxy.set(host, addresses);
		const [closed] = closedAmong(await addresses, destination, access);
		return closed && refusalFor(destination, closed.address);
	}

	/** For the dial: gives the addresses that were checked, and never looks a name up again. */
	lookupFor(port: number): LookupFunction {
		return (host, { all }, done) => {
			const addresses = this.checked.get(`${host}:${port}`) ?? [];
			const [first] = addresses;
			// Node expects the answer after `connect` has returned.
			setImmediate(() => {
				if (!first) done(new Error(`no address of ${host} was checked`), []);
				else if (all) done(null, addresses);
				else done(null, first.address, first.family);
			});
		};
	}

	private async resolve(host: string): Promise<LookupAddress[]> {
		if (isIP(host)) return [{ address: host, family: isIP(host) }];
		if (isLocalName(host)) return LOOPBACK;
		const earlier = this.lookups.get(host);
		if (earlier && Date.now() - earlier.at < LIFETIME_MS) return earlier.addresses;
		const addresses = dns.lookup(host, { all: true, hints: ADDRCONFIG });
		this.lookups.set(host, { at: Date.now(), addresses });
		return addresses;
	}
}

function closedAmong(addresses: LookupAddress[], destination: Destination, access: Access): LookupAddress[] {
	const own = ownAddresses();
	return addresses.filter(({ address }) => !mayConnect(destination, address, access, own));
}

function refusalFor(destination: Destination, host: string): Refusal {
	return { kind: "private", name: nameOf(destination), address: nameOf({ ...destination, host }, true) };
}

function ownAddresses(): string[] {
	try {
		return Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
	} catch {
		// Android and some containers do not let a process list them.
		return [];
	}
}
