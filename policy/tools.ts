import { isReadingName } from "./tool-names.ts";
import { code, READ, type Verdict } from "./verdict.ts";

export { READING_VERBS } from "./tool-names.ts";

export const PI_READING_TOOLS: readonly string[] = ["read", "grep", "find", "ls", "tool_search"];

/** They read the web or ask the user, and keep their downloads in the temporary folder or a cache of their own. */
export const EXTENSION_READING_TOOLS: Readonly<Record<string, readonly string[]>> = {
	"pi-web-access": ["web_search", "fetch_content", "get_search_content", "source_check", "web_enable"],
	"@juicesharp/rpiv-web-tools, @ollama/pi-web-search": ["web_search", "web_fetch"],
	"@juicesharp/rpiv-ask-user-question": ["ask_user_question"],
	"Pi's example extensions": ["question", "questionnaire"],
};

/** They keep only notes of their own, in the session. Other tools of these names write files, so the package counts. */
export const NOTE_TOOLS = [
	{ tool: "todo", name: "@juicesharp/rpiv-todo", since: "2.11.0" },
	// Its example extension.
	{ tool: "todo", name: "@earendil-works/pi-coding-agent", since: "1.6.0" },
] as const;

const READING_TOOLS = new Set([...PI_READING_TOOLS, ...Object.values(EXTENSION_READING_TOOLS).flat()]);
const WRITING_TOOLS = new Set(["edit", "write"]);

/** What Pi knows of a registered tool. */
export interface ToolFacts {
	/** `builtin:codemode`, `builtin:mcp`, or the path of the extension that registered it. */
	readonly origin: string;
	/** The `mcp__server` part of an MCP tool's name. */
	readonly namespace?: string | undefined;
	readonly readOnlyHint?: boolean | undefined;
	readonly destructiveHint?: boolean | undefined;
}

export interface ToolOptions {
	/** Patterns in which `*` stands for any text. Letter case does not count. */
	readonly allow?: readonly string[];
	readonly deny?: readonly string[];
	/** Whether to believe what a tool says of itself, in its hints or its name. The default is true. */
	readonly trustHints?: boolean;
	/** Asked only when the name does not decide. */
	readonly facts?: () => ToolFacts | undefined;
}

export function isReadingTool(name: string): boolean {
	return READING_TOOLS.has(name);
}

/** The verdict for every call of a tool. `bash` is unknown here: its commands are judged one by one. */
export function classifyTool(name: string, options: ToolOptions = {}): Verdict {
	if (matchesAny(options.deny, name))
		return { kind: "refused", reason: `the user's settings deny the ${code(name)} tool` };
	if (WRITING_TOOLS.has(name)) return { kind: "write", reason: `the ${code(name)} tool changes files` };
	if (name !== "bash" && (isReadingTool(name) || matchesAny(options.allow, name) || showsItReads(name, options)))
		return READ;
	return { kind: "unknown", reason: `the ${code(name)} tool is not known to only read` };
}

function showsItReads(name: string, { facts, trustHints = true }: ToolOptions): boolean {
	const tool = facts?.();
	if (!tool) return false;
	// Only Pi's own codemode is known to send each nested call through the gate.
	if (tool.origin === "builtin:codemode") return true;
	if (!trustHints || tool.destructiveHint) return false;
	if (tool.readOnlyHint !== undefined) return tool.readOnlyHint === true;
	return tool.origin === "builtin:mcp" && tool.namespace !== undefined && isReadingName(name, tool.namespace);
}

export function matchesAny(patterns: readonly string[] | undefined, name: string): boolean {
	return patterns?.some((pattern) => matches(pattern.toLowerCase(), name.toLowerCase())) ?? false;
}

function matches(pattern: string, name: string): boolean {
	const [first = "", ...pieces] = pattern.split("*");
	const last = pieces.pop();
	if (last === undefined) return name === first;
	let index = name.startsWith(first) ? first.length : -1;
	for (const piece of pieces) {
		const found = index < 0 ? -1 : name.indexOf(piece, index);
		index = found < 0 ? -1 : found + piece.length;
	}
	return index >= 0 && name.length - index >= last.length && name.endsWith(last);
}
