// landstrip opens each file on a command's behalf, one at a time. So while it waits for a FIFO's other end, no process in
// the sandbox can open that end, or anything else.
import { closeSync, constants, openSync, readdirSync, readlinkSync } from "node:fs";
import { attempt } from "../../lib/attempt.ts";
import { isInside, statOf } from "../../lib/paths.ts";
import type { Obstacle } from "../backend.ts";
import type { Rules } from "../copy/confiner.ts";
import { readProc } from "../process/mark.ts";

/** Lets the landstrip with this id go on, whichever FIFO it waits for, by being the other end for a moment. */
export function releaseFifos(pid: number): void {
	fifosOf(pid).forEach(release);
}

/** The same, if it waits for one of the sandbox's own, which would be for ever. */
export function endDeadlock(pid: number, { writable }: Rules): Obstacle | undefined {
	if (writable === "all") return undefined;
	const isOwn = (link: string): boolean =>
		writable.some((folder) => isInside(attempt(() => readlinkSync(link)) ?? "", folder));
	// An open that need not wait is over before landstrip next sleeps.
	const stuck = fifosOf(pid).find((link) => isOwn(link) && /\) S /.test(readProc(pid, "stat")) && isOwn(link));
	if (!stuck) return undefined;
	release(stuck);
	return { kind: "limit", limit: "fifo" };
}

function fifosOf(pid: number): string[] {
	const names = attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
	return names.map((name) => `/proc/${pid}/fd/${name}`).filter((link) => statOf(link)?.isFIFO());
}

function release(link: string): void {
	attempt(() => closeSync(openSync(link, constants.O_RDWR | constants.O_NONBLOCK)));
}
