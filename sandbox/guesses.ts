// Every guess from a command's text or output. Each leads only to a sentence for the model or a question to the user,
// so a wrong guess loosens no guard.
import { basename, resolve } from "node:path";
import { expandHome, isInside } from "../lib/paths.ts";
import type { Limit } from "./backend.ts";

/** How common programs word each failure. */
const FAILURES = {
	"disk full": /: (?:No space left on device|Disk quota exceeded)|ENOSPC: /i,
	"folder rename": /renam.*(?:cross-device|EXDEV)|EXDEV.*renam/i,
	"read-only": /(?::|\]) read-only file system/i,
	"no network":
		/ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|(?:not|n't) (?:resolve|connect)|name resolution|no such host|network is unreachable|connection refused|fetch failed|UnknownHost/i,
	"proxy bypassed":
		/getaddrinfo EAI_AGAIN|connect ENETUNREACH|Temporary failure in name resolution|Could not resolve host|Network is unreachable/,
	"untrusted CA":
		/self.signed certificate in certificate chain|PKIX path building failed|signed by unknown authority|UnknownIssuer/,
	denied: /[:\]] Permission denied|: permission denied|\bEACCES[:'"]|PermissionDenied/,
	"listen refused": /listen EPERM|\b(?:bind|listen)\b[^\n]*\n?[^\n]*\n?[^\n]*[Oo]peration not permitted/,
} as const;

const REFUSED = /ECONNREFUSED|[Cc]onnection refused|CONNECTION_REFUSED|(Couldn't|Could not|Failed to|Can't) connect/;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1|0\.0\.0\.0)[\]"')]*(?::|\/|,? (?:port[ =])?)(\d{2,5})\b/g;
const CLIENT = /\b(?:curl|wget|nc|xh|fetch|urlopen|requests\.|httpx|axios|https?\.(?:get|request))\b/;
const DENIED = /permission denied|not permitted|EACCES|EPERM/i;
/** Node, for one, reports a file that it may not read as missing. */
const MISSING = /not found|no such file|not exist|ENOENT/i;

export function guessFailure(output: string, failure: keyof typeof FAILURES): boolean {
	return FAILURES[failure].test(output);
}

/** The local ports that a command connects to. */
export function guessCalledPorts(command: string): number[] {
	return CLIENT.test(command) ? portsIn(command) : [];
}

/** The local ports that refused a connection. `text` is the command and its output. */
export function guessRefusedPorts(text: string): number[] {
	return REFUSED.test(text) ? portsIn(text) : [];
}

function portsIn(text: string): number[] {
	return [...text.matchAll(LOCAL_PORT)].map(([, port]) => Number(port));
}

/** Those of `paths` that a command named, or was denied. */
export function guessPathsMet(paths: readonly string[], command: string, output: string, cwd: string): string[] {
	if (paths.length === 0) return [];
	const lines = output.split("\n");
	const denials = lines.filter((line) => DENIED.test(line));
	const words = new Set(
		[command, ...lines.filter((line) => MISSING.test(line))].join(" ").match(/[^\s'"`=:;,|&<>()]+/g),
	);
	const named = [...words].map((word) => resolve(cwd, expandHome(word)));
	return paths.filter(
		(path) =>
			denials.some((line) => line.includes(basename(path))) ||
			named.some((one) => isInside(one, path)) ||
			// The command may have changed folder.
			(isInside(path, cwd) && words.has(basename(path))),
	);
}

const LOOP = "too many (?:levels of )?symbolic links";
const DESCRIPTOR = String.raw`/(?:dev|proc/\w+)/(?:std(?:in|out)|fd/\d)`;
const SYMLINK = String.raw`(?:sym(?:bolic )?link|\bln -\w*s)`;
const RENAME = String.raw`(?:renam|\bmov(?:e|ing)|os\.replace|(?:git |/)mv |sed -i)`;

/** The errors that come of the limits which landstrip does not report. */
const LIMIT_ERRORS: readonly (readonly [Limit, RegExp])[] = [
	["descriptor", new RegExp(`${DESCRIPTOR}.{0,80}${LOOP}|${LOOP}.{0,80}${DESCRIPTOR}`, "i")],
	["symlink", new RegExp(`^(?!.*${DESCRIPTOR}).*${LOOP}`, "im")],
	["socket kind", /address family not supported|EAFNOSUPPORT|system error 97|No network interfaces configured/i],
	["socket path", /(?:AF_UNIX|socket).{0,80}too long|too long.{0,20}socket|shorter than SUN_LEN|listen EINVAL.* \//i],
	[
		"terminal",
		/out of pty|\/dev\/ptmx: |(?:pseudo-?terminal|openpty|forkpty|openpt).{0,40}(?:denied|fail)|no more ptys/i,
	],
];

/** Some of those limits give no error, so all that shows is a use of them. */
const LIMIT_USES: readonly (readonly [Limit, RegExp])[] = [
	["symlink", new RegExp(`${SYMLINK}[^]{0,400}${RENAME}|${RENAME}[^]{0,400}${SYMLINK}`, "i")],
	["umask", /umask(?: +(?:0?[0-7]{1,3}\b|[ugoa]+=)|\([^)])/i],
	["socket kind", /["':]dgram["']|SOCK_DGRAM|\/dev\/udp\//],
];

/** How test runners announce a test, or report that it has passed. */
const NO_FAILURE = /^\s*(?:ok\b|[✓✔√]|--- PASS|=== RUN|# Subtest)|\bPASSED\b|(?:\.\.\. ok|\bPassed +[\d.]+ sec)$/;
const SEARCH = /\b(?:[ef]?grep|rg)(?: +(?:'[^']*'|"[^"]*"|[^\s;&|'"]+))+/g;

/** How clients say that they lack what only the host has. */
const LACKS = {
	socket: [
		/(?:not|n't|failed to|unable to|trying to) connect to .{0,40}(?:daemon|docker|socket|service|bus\b|agent\b|local \w+d\b)/i,
		/\bdial unix |connect E[A-Z]+ \/|\.connect\(.*\n(?:.*\n)?(?:Permission|ConnectionRefused|FileNotFound)Error/,
		// curl names this port for a Unix socket.
		/Failed to connect to \S+ port 80\b/,
		// Testcontainers, and Docker's library for Python.
		/valid Docker environment|container runtime strategy|fetching server API version/,
		/^ssh: (?:connect to host|Could not resolve)|socket\.gaierror|UnknownHostException/m,
		FAILURES["proxy bypassed"],
	],
	login: [
		/not (?:logged|signed) in|(?:log|sign) ?in (?:first|required)|(?:please|run|use) .{0,30}\b(?:log|sign) ?in\b/i,
		/not authenticated|unauthenticated|authentication (?:is )?(?:required|failed)|Permission denied \(publickey/i,
		/401:? \(?unauthorized|(?:HTTP\S*|error|status):? 401\b|^(?:\w+: )?unauthorized\b/im,
		/(?:no|missing|unable to (?:locate|find|load)) (?:\w+ ){0,2}(?:credentials|(?:api|auth|access)[ _-]?(?:key|token))/i,
		/(?:token|api[ _-]?key|credentials) (?:is |are |was )?(?:not (?:set|found)|missing|required)|freedesktop\.secrets/i,
	],
} as const;
const CONNECTING = /connect|dial|sock|unix|daemon/i;

/** The name of a test that has passed does not count. */
export function guessLack(output: string, lack: keyof typeof LACKS): boolean {
	const text = failuresIn(output).join("\n");
	return LACKS[lack].some((words) => words.test(text));
}

/** The paths in the lines that speak of connecting, which may be those of Unix sockets. */
export function guessSockets(text: string): string[] {
	return failuresIn(text).flatMap((line) => (CONNECTING.test(line) && line.match(/\/[\w@+.-][\w@+./-]*\w/g)) || []);
}

function failuresIn(output: string): string[] {
	return output.split("\n").filter((line) => !NO_FAILURE.test(line));
}

/** Which of landstrip's limits a command may have met. If it failed, the name of a test that did not pass counts as a use. */
export function guessLimits(command: string, output: string, hasFailed: boolean): Limit[] {
	const lines = hasFailed ? failuresIn(output) : [];
	const text = [command.replace(SEARCH, ""), ...lines.map((line) => line.replace(/umask/gi, "umask 0"))].join("\n");
	const errors = LIMIT_ERRORS.filter(([, error]) => error.test(output));
	return [...errors, ...LIMIT_USES.filter(([, use]) => use.test(text))].map(([limit]) => limit);
}
