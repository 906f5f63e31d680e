import { code, type Span } from "../verdict.ts";
import type { Context } from "./context.ts";
import { type Arg, PIPE, TEMPORARY, type Value } from "./value.ts";

/**
 * Opening `/dev/stdout` reopens whatever descriptor 1 points at. That is harmless only because shell/redirects.ts
 * never lets descriptors 1 and 2 point at a file.
 */
const SINKS = new Set(["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"]);

const TEMPORARY_FOLDER = /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders|dev\/shm)(?:\/|$)/;

/** Whether writing to the path keeps nothing. */
export function isSink(path: string): boolean {
	return SINKS.has(path);
}

/** Bash opens these paths as network connections. */
export function namesSocket(text: string): boolean {
	return /\/dev\/(?:tcp|udp)/.test(text);
}

export function isTemporary(path: Value, cx: Context, inTemporaryFolder = cx.inTemporaryFolder): boolean {
	const { text } = path;
	// Another machine's temp folder is not private.
	if (cx.options.guessesChanges && cx.findings.isElsewhere) return false;
	if (path.traits & TEMPORARY) return true;
	if (/(?:^|\/)\.\.(?:\/|$)/.test(text)) return false;
	if (text[0] !== "/") return inTemporaryFolder;
	const { project } = cx.options;
	return TEMPORARY_FOLDER.test(text) && !(project && `${text}/`.startsWith(`${project}/`));
}

/** Judges a file that `subject` writes to. */
export function judgeOutput(subject: string, path: Arg, cx: Context, at: Span = path): void {
	if (path.exact ? isSink(path.text) : path.traits & PIPE) return;
	if (isTemporary(path, cx)) cx.findings.unproven(`${code(subject)} writes a temporary file`, at);
	else cx.findings.write(`${code(subject)} writes a file`, at);
}
