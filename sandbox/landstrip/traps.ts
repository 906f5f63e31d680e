// Answers landstrip's questions about the system calls that its policy denies.
import { readlinkSync } from "node:fs";
import { attempt } from "../../lib/attempt.ts";
import { isInside } from "../../lib/paths.ts";
import type { Limit, Obstacle } from "../backend.ts";
import type { LocalNetwork, Rules } from "../copy/confiner.ts";
import { readProc } from "../process/mark.ts";

/** One of landstrip's reports. A denied call waits for our answer to it. */
export interface Trap {
	readonly kind: string;
	readonly code?: string;
	readonly query_id?: string;
	readonly state?: string;
	readonly operation?: string;
	readonly syscall?: string;
	/** With its symlinks resolved. */
	readonly path?: string;
	readonly requested_path?: string;
	readonly target?: string;
	readonly message?: string;
	readonly process?: { readonly pid: number; readonly exe?: string | null };
}

export interface Verdict {
	/** "kill" is for the process that made the call. */
	readonly action: "allow" | "deny" | "kill";
	/** Absent if the call is not worth a mention. */
	readonly obstacle?: Obstacle;
}

/** landstrip does not see a program start. It does see the loader open Pi's glibc, before any of the program's code runs. */
export const LIBC = /\/.*\/libc(?:\.so\.6|-[\d.]+\.so)$/m.exec(readProc(process.pid, "maps"))?.[0];

const ALLOW: Verdict = { action: "allow" };
const DENY: Verdict = { action: "deny" };

/** What leads to another process's variables or files. */
const PRIVATE_TO_PROCESS = /^\/proc\/(\d+)\/(?:task\/\d+\/)?(?:environ|mem|(root|cwd|map_files\/|fd\/))/;
/** Programs try these in passing, and do as well without. Go marks what it has used of the user's build cache. */
const NOISE =
	/^\/(?:proc|sys|dev)(?:\/|$)|\/(?:__pycache__|go\/telemetry)(?:\/|$)|\/[0-9a-f]{2}\/[0-9a-f]{64}-[ad](?:\/|$)/;
/** landstrip takes these for its own descriptors. */
const DESCRIPTOR = /^\/dev\/(?:stdin|stdout|fd\/\d+)(?:\/|$)|^\/proc\/self\/fd\/\d+$/;
/**
 * glibc sets a mode by way of /proc/self/fd, and landstrip tries its patterns on that path too. Of a call on two paths it
 * reports only one, so none of those can be allowed.
 */
const ON_ONE_FILE = /^(?:f?chmod|f?chown|utimensat|open)/;
const STANDARD_ERROR = ["/dev/stderr", "/dev/fd/2"];
/** A command's own output, or nowhere. */
const UNREAD = /\/io\/\d+\.(?:out|err)$|^\/dev\/null$/;
/** urllib3 and Go bind these to learn whether there is IPv6. A server on `::1` binds the first too. */
const IPV6_PROBES = ["[::1]:0", "[::ffff:127.0.0.1]:0"];
const LOOPBACK = /^(?:127\.0\.0\.1|\[::1\]|\[::ffff:127\.0\.0\.1\])$/;
/** Where bash 3.2 writes a here-document, whatever TMPDIR says. */
const HERE_DOCUMENT = /^\/tmp\/sh-thd-\d+$/;

export function judge(trap: Trap, rules: Rules): Verdict {
	if (trap.kind === "network" && rules.network !== "host") return judgeNetwork(trap, rules.network);
	// A signal can withdraw a call just as landstrip takes it up, and landstrip ends the whole sandbox at that.
	if (trap.code === "SUPERVISE_FAILED") return { action: "deny", obstacle: limit("signal") };
	if (trap.kind !== "filesystem") return DENY;
	const { operation, path = "", requested_path: requested = "", syscall = "" } = trap;
	const isOpen = syscall.startsWith("open");
	const isRead = operation === "read";
	if (isOpen && !isRead && STANDARD_ERROR.includes(requested)) return judgeStandardError(trap);
	if (isOpen && DESCRIPTOR.test(requested) && (isInside(requested, "/dev") || NOISE.test(path)))
		return isJobserver(requested, trap) ? DENY : { action: "deny", obstacle: limit("descriptor") };
	if (!rules.denied.some((denied) => isInside(path, denied))) {
		if (isOpen && isRead && path === LIBC) return judgeProgram(trap.process?.exe ?? "", rules);
		if (isOpen && isRead && mayRead(path, trap, rules)) return ALLOW;
		if (ON_ONE_FILE.test(syscall) && isInside(requested, "/proc/self/fd") && isWritable(path, rules)) return ALLOW;
		if (HERE_DOCUMENT.test(path) && (isOpen || syscall.startsWith("unlink"))) return ALLOW;
	}
	if (!isRead && isInside(path, "/dev/shm")) return { action: "deny", obstacle: limit("shared memory") };
	return NOISE.test(path) ? DENY : { action: "deny", obstacle: { kind: isRead ? "read" : "write", target: path } };
}

function judgeNetwork({ operation, target = "" }: Trap, { mayListen, ports, ownPorts }: LocalNetwork): Verdict {
	const [, host = "", port] = /^(.*):(\d+)$/.exec(target) ?? [];
	// Most servers listen on every address, which landstrip's own rule does not cover.
	const isAny = host === "0.0.0.0" || host === "[::]";
	if (operation === "bind") {
		if (ownPorts) return LOOPBACK.test(host) ? ALLOW : { action: "deny", obstacle: limit("any address") };
		if (mayListen) return isAny ? ALLOW : DENY;
		return { action: "deny", obstacle: { kind: "listen", ...(IPV6_PROBES.includes(target) && { mayBeProbe: true }) } };
	}
	const isLocal = isAny || host === "127.0.0.1" || host === "[::1]";
	if (isLocal && (mayListen || ports.includes(Number(port)))) return ALLOW;
	if ((isAny || LOOPBACK.test(host)) && ownPorts?.().includes(Number(port))) return ALLOW;
	return { action: "deny", obstacle: { kind: "connect", target } };
}

/** A program may run if it could be read. Denying the loader would not stop it. */
function judgeProgram(program: string, { denied, watched, mayRead }: Rules): Verdict {
	const liesIn = (folders: readonly string[]): boolean => folders.some((folder) => isInside(program, folder));
	const isStale = liesIn(denied) || (liesIn(watched) && !mayRead?.(program));
	return isStale ? { action: "kill", obstacle: { kind: "run", target: program } } : ALLOW;
}

/** What is written there goes to the command's result, and not where the process has redirected it. */
function judgeStandardError({ process }: Trap): Verdict {
	const target = attempt(() => readlinkSync(`/proc/${process?.pid}/fd/2`));
	return target === undefined || UNREAD.test(target) ? ALLOW : { action: "allow", obstacle: limit("standard error") };
}

/** Rust's tools try to open the pipe anew by which they share the cores, and else use the descriptor that they have. */
function isJobserver(path: string, { process }: Trap): boolean {
	const [, ...descriptors] = /--jobserver-auth=(\d+),(\d+)/.exec(readProc(process?.pid ?? 0, "environ")) ?? [];
	return descriptors.some((descriptor) => path === `/dev/fd/${descriptor}`);
}

function mayRead(path: string, { process }: Trap, rules: Rules): boolean {
	if (!isInside(path, "/proc")) return rules.mayRead?.(path) ?? false;
	const [, pid, link] = PRIVATE_TO_PROCESS.exec(path) ?? [];
	return path !== "/proc/kcore" && (pid === undefined || (!link && Number(pid) === process?.pid));
}

function isWritable(path: string, { writable }: Rules): boolean {
	return writable !== "all" && writable.some((folder) => isInside(path, folder));
}

function limit(name: Limit): Obstacle {
	return { kind: "limit", limit: name };
}
