// Reads Linux's table of TCP sockets.
import { readFileSync, readlinkSync } from "node:fs";
import type { Socket } from "node:net";
import { attempt } from "../../lib/attempt.ts";
import { entriesIn } from "../../lib/read.ts";

interface Row {
	readonly local: string;
	readonly remote: string;
	readonly state: string;
	readonly uid: number;
	readonly inode: string;
}

const [ESTABLISHED, LISTENING] = ["01", "0A"];
/** 127.0.0.1, and the same within IPv6, as a little-endian kernel prints them. */
const LOOPBACK = ["0100007F", "0000000000000000FFFF00000100007F"];

/** Linux's table of the TCP sockets in a process's network. Empty on other systems. */
function sockets(pid: number | "self" = "self"): Row[] {
	const lines = [`/proc/${pid}/net/tcp`, `/proc/${pid}/net/tcp6`].flatMap((path) => {
		try {
			return readFileSync(path, "latin1").trim().split("\n").slice(1);
		} catch {
			return [];
		}
	});
	return lines.map((line) => {
		const [, local = "", remote = "", state = "", , , , uid, , inode = ""] = line.trim().split(/\s+/);
		return { local, remote, state, uid: Number(uid), inode };
	});
}

/** A trial connection would tell too, but would show up in the user's server. */
export function listeningPorts(pid?: number): Set<number> {
	return new Set(sockets(pid).flatMap((row) => (row.state === LISTENING ? portOf(row.local) : [])));
}

export interface Listener {
	readonly pid: number;
	readonly port: number;
	readonly isOnAnyAddress: boolean;
}

/** Where these processes listen, in a network that they share with Pi. */
export function listenersAmong(pids: readonly number[]): Listener[] {
	const rows = pids.length > 0 ? sockets().filter(({ state }) => state === LISTENING) : [];
	return pids.flatMap((pid) => {
		const held = entriesIn(`/proc/${pid}/fd`).map(({ name }) => attempt(() => readlinkSync(`/proc/${pid}/fd/${name}`)));
		const own = rows.filter(({ inode }) => held.includes(`socket:[${inode}]`));
		return own.map(({ local }) => ({ pid, port: portOf(local), isOnAnyAddress: /^0+:/.test(local) }));
	});
}

function portOf(end: string): number {
	return Number(`0x${end.slice(-4)}`);
}

/** Whether the other end of a connection on 127.0.0.1 is proven to be this user's. */
export function isOwnConnection({ remoteAddress, remotePort = 0, localPort = 0 }: Socket): boolean {
	const isAt = (end: string, port: number): boolean => LOOPBACK.includes(end.slice(0, -5)) && portOf(end) === port;
	const peer = sockets().find(
		({ local, remote, state }) => state === ESTABLISHED && isAt(local, remotePort) && isAt(remote, localPort),
	);
	return remoteAddress === "127.0.0.1" && peer !== undefined && peer.uid === process.getuid?.();
}
