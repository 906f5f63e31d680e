// Our entries in Pi's session log: their names, their version, and storing them.
import { closeSync, existsSync, openSync, statSync, unlinkSync, writeSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

/** The version of what this release stores in Pi's session log. docs/internals/formats.md lists the entries. */
export const FORMAT_VERSION = 1;

export type Stored = Readonly<Record<string, unknown>>;

export function customType(name: string): string {
	return `discuss-mode:${name}`;
}

export function isOurs(entry: SessionEntry): boolean {
	return "customType" in entry && entry.customType.startsWith(customType(""));
}

export function store(pi: ExtensionAPI, name: string, data: object): void {
	pi.appendEntry(customType(name), { v: FORMAT_VERSION, ...data });
}

/** Pi makes a session's file only once it has a conversation. */
export function savedFile(log: ExtensionContext["sessionManager"]): string | undefined {
	const file = log.getSessionFile();
	return file && existsSync(file) ? file : undefined;
}

/** Room for Pi's own part of an entry, and for the small ones that follow it. */
const SPARE_BYTES = 8192;

/**
 * Throws if the session file cannot take an entry with this data. Pi would write half of it, and the next entry on the same
 * line, and then lose all that came before at its next start. Only a trial shows a quota, or a limit on a file's size.
 */
export function requireRoom({ sessionManager }: ExtensionContext, data: object): void {
	const log = savedFile(sessionManager);
	if (!log) return;
	const bytes = Buffer.from(JSON.stringify(data) + " ".repeat(SPARE_BYTES));
	const [path, offset] = [`${log}.${process.pid}.tmp`, statSync(log).size];
	const trial = openSync(path, "w", 0o600);
	try {
		for (let done = 0; done < bytes.length; ) done += writeSync(trial, bytes, done, bytes.length - done, offset + done);
	} finally {
		closeSync(trial);
		unlinkSync(path);
	}
}

export interface Message {
	readonly customType: string;
	readonly content: string;
	readonly display: boolean;
	readonly details: Stored;
}

/** A message for the model that the user does not see. */
export function hiddenMessage(name: string, content: string, details: object = {}): Message {
	return { customType: customType(name), content, display: false, details: { v: FORMAT_VERSION, ...details } };
}

/** The data of one of our entries or messages. A log can be edited, so each field must be checked before use. */
export function stored(entry: SessionEntry, name: string): Stored | undefined {
	if ((entry.type !== "custom" && entry.type !== "custom_message") || entry.customType !== customType(name))
		return undefined;
	const data = entry.type === "custom" ? entry.data : entry.details;
	return typeof data === "object" && data !== null ? (data as Stored) : {};
}

/** The newest entry of this name in the whole session, whatever its branch. */
export function lastStored(ctx: ExtensionContext, name: string): Stored | undefined {
	const entry = ctx.sessionManager.getEntries().findLast((candidate) => stored(candidate, name));
	return entry && stored(entry, name);
}
