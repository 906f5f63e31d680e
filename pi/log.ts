import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";

/** The version of what this release stores in Pi's session log. docs/architecture.md lists the entries. */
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
