import { BlockList, isIP } from "node:net";

export interface Destination {
	/** In its one spelling: see `canonicalHost`. */
	readonly host: string;
	readonly port: number;
}

/** What the user has opened. Entries are `host` or `host:port`, with `*`. */
export interface Access {
	readonly allow: readonly string[];
	/** Entries for the public registries. */
	readonly registries: readonly string[];
	/** The registries in the user's own configuration. These may be on a private network. */
	readonly mirrors: readonly Destination[];
	/** Ports of this machine that pass unfiltered. */
	readonly localPorts: readonly number[];
}

const PRIVATE = new BlockList();
for (const range of [
	..."0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24".split(" "),
	..."192.168.0.0/16 224.0.0.0/3 fc00::/7 fe80::/9 ff00::/8".split(" "),
	// Azure's service for its machines.
	"168.63.129.16/32",
	// `::`, `::1`, and the forms that carry an IPv4 address which no public server uses.
	..."::/96 ::ffff:0:0:0/96 64:ff9b:1::/48 2001::/32 2002::/16".split(" "),
]) {
	const [address = "", bits] = range.split("/");
	PRIVATE.addSubnet(address, Number(bits), isIP(address) === 6 ? "ipv6" : "ipv4");
}

/** The names under which a program inside reaches the sandbox's own loopback, and so passes the proxy by. */
export const LOCAL_HOSTS: readonly string[] = ["localhost", "127.0.0.1", "::1"];

/** The one spelling of a host: `0x7f.1` and `[::ffff:7f00:1]` are 127.0.0.1. Nothing, if it is no host. */
export function canonicalHost(text: string): string | undefined {
	const bare = text.replace(/^\[(.*)\]$/, "$1");
	if (!/^[\w.:-]{1,254}$/.test(bare)) return undefined;
	const host = URL.parse(`http://${bare.includes(":") ? `[${bare}]` : bare}/`)?.hostname.replace(/^\[|\]$|\.+$/g, "");
	return host ? (carriedAfter("::ffff:", host) ?? host) : undefined;
}

/** The IPv4 address in the last 32 bits of a canonical IPv6 address with this prefix. */
function carriedAfter(prefix: string, address: string): string | undefined {
	const groups = address.slice(prefix.length).split(":");
	if (!address.startsWith(prefix) || groups.length !== 2) return undefined;
	return groups.flatMap((group) => [Number(`0x${group}`) >> 8, Number(`0x${group}`) & 255]).join(".");
}

export function destinationOf(url: URL): Destination | undefined {
	const host = canonicalHost(url.hostname);
	return host === undefined ? undefined : { host, port: Number(url.port) || (url.protocol === "https:" ? 443 : 80) };
}

/** `host:port`, or the host alone on the web's own ports. It is also the entry that allows the destination. */
export function nameOf({ host, port }: Destination, withPort = port !== 80 && port !== 443): string {
	return `${isIP(host) === 6 ? `[${host}]` : host}${withPort ? `:${port}` : ""}`;
}

export function isPrivate(address: string): boolean {
	const host = canonicalHost(address);
	if (host === undefined || !isIP(host)) return true;
	// On a network with only IPv6, every IPv4 server has an address under the NAT64 prefix.
	const reached = carriedAfter("64:ff9b::", host) ?? host;
	return reached.startsWith("64:ff9b::") || PRIVATE.check(reached, isIP(reached) === 6 ? "ipv6" : "ipv4");
}

export function isLocalName(host: string): boolean {
	return host === "localhost" || host.endsWith(".localhost");
}

function parseEntry(entry: string): { readonly host: string; readonly port: string } {
	const [, host = entry, port = "*"] = /^(\[.*\]|[^:]*):([\d*]+)$/.exec(entry) ?? [];
	return { host: canonicalHost(host) ?? host.toLowerCase(), port };
}

function fits(pattern: string, text: string): boolean {
	const parts = pattern.split("*").map((part) => part.replace(/\W/g, "\\$&"));
	return new RegExp(`^${parts.join(".*")}$`).test(text);
}

/** `*` stands for public hosts only, and a pattern such as `10.0.*` for addresses only. */
function matches(entry: string, { host, port }: Destination): boolean {
	const pattern = parseEntry(entry);
	if (!fits(pattern.port, String(port))) return false;
	if (LOCAL_HOSTS.includes(pattern.host)) return LOCAL_HOSTS.includes(host);
	if (pattern.host === host) return true;
	if (isLocalName(host) && !isLocalName(pattern.host)) return false;
	if (pattern.host === "*") return !isIP(host) || !isPrivate(host);
	return /^\d[\d.*]*$/.test(pattern.host) === (isIP(host) !== 0) && fits(pattern.host, host);
}

function isMirror({ host, port }: Destination, { mirrors }: Access): boolean {
	return mirrors.some((mirror) => matches(nameOf(mirror, true), { host, port }));
}

/** A public registry, or one of the user's mirrors. */
export function isRegistry(destination: Destination, access: Access): boolean {
	return isMirror(destination, access) || access.registries.some((entry) => matches(entry, destination));
}

export function isUnfiltered({ host, port }: Destination, { localPorts }: Access): boolean {
	return LOCAL_HOSTS.includes(host) && localPorts.includes(port);
}

/** Judges a destination by its name alone, before any lookup. The user is asked only about an "unknown" one. */
export function judgeHost(destination: Destination, access: Access): "allowed" | "private" | "unknown" {
	if (isRegistry(destination, access)) return "allowed";
	if (access.allow.some((entry) => matches(entry, destination))) return "allowed";
	const { host } = destination;
	return (isIP(host) ? isPrivate(host) : isLocalName(host)) ? "private" : "unknown";
}

/** Whether an allowed destination may be reached at an address that its name resolved to. */
export function mayConnect(destination: Destination, address: string, access: Access, own: readonly string[]): boolean {
	const host = canonicalHost(address);
	if (host === undefined) return false;
	if (isMirror(destination, access) || (isLocalName(destination.host) && LOCAL_HOSTS.includes(host))) return true;
	const named = access.allow.filter((entry) => parseEntry(entry).host !== "*");
	// A server that listens on every interface answers at this machine's public address as it does on loopback.
	if (!isPrivate(host) && !own.includes(host)) return true;
	return named.some((entry) => matches(entry, { host, port: destination.port }));
}

/** The ports of this machine's loopback that are named one by one, each with the name that it was given. */
export function localServers({ allow, mirrors }: Access): Map<number, Destination> {
	const named = [...mirrors, ...allow.map(parseEntry).map(({ host, port }) => ({ host, port: Number(port) }))];
	const local = named.filter(({ host, port }) => LOCAL_HOSTS.includes(host) && port > 0 && port < 65536);
	return new Map(local.map((destination) => [destination.port, destination]));
}
