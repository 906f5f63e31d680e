// pi-mcp-adapter puts every MCP tool behind tools of its own, and announces each real call with an event.
import { createHash } from "node:crypto";
import { load } from "../../lib/lazy.ts";
import { parametersIn } from "../../policy/dispatchers.ts";
import type { ToolFacts } from "../../policy/tools.ts";
import { code } from "../../policy/verdict.ts";
import type { ListedTool } from "./mcp-hints.ts";
import { type Fields, type KnownTool, strangeKey } from "./neighbour.ts";

type Decision = "allow_once" | "allow_for_session" | "deny" | "abstain";
export type ApprovalHandler = () => Decision | Promise<Decision>;

export interface ApprovalRequest {
	readonly serverName: string;
	readonly originalToolName: string;
	readonly prefixedToolName: string;
	readonly args: Record<string, unknown>;
	readonly origin: "proxy" | "direct" | "script" | "resource" | "iframe";
	readonly signal?: AbortSignal;
	/** Only the first claim counts, and only while the event is being sent. */
	claim(handler: ApprovalHandler): boolean;
}

/** A real MCP tool, which Pi does not list. */
export interface McpTool {
	/** The name that Pi's own MCP support would give it. */
	readonly name: string;
	/** The name that the adapter gives it. */
	readonly alias: string;
	/** Missing if the server's list of tools was not seen. */
	readonly facts: ToolFacts | undefined;
	readonly parameters: readonly string[];
}

export const ADAPTER = { name: "pi-mcp-adapter", since: "2.36.0" };
export const SCRIPT_TOOL = "mcpScript";
const GATEWAY_KEYS = `tool args connect describe instructions search searchMode regex includeSchemas limit offset server
	action url target`;

/** The adapter's own tools pass, since what they call is judged by itself. */
export function adapterTool(name: string): KnownTool {
	if (name === "mcp") return { doubt: gatewayDoubt, mayReadFiles: ({ tool }) => Boolean(tool) };
	return { doubt: name === SCRIPT_TOOL ? scriptDoubt : undefined, mayReadFiles: () => true };
}

function gatewayDoubt(input: Fields): string | undefined {
	const { action } = input;
	const part = action && action !== "ui-messages" ? String(action) : strangeKey(input, GATEWAY_KEYS);
	return part && `${code(`mcp ${part}`)} may change the user's MCP servers or logins`;
}

async function scriptDoubt(input: Fields): Promise<string | undefined> {
	const { doubtInScript } = await load(() => import("../../policy/sublanguages/javascript.ts"));
	return doubtInScript(String(input.code));
}

export function realTool(request: ApprovalRequest, listed: readonly ListedTool[] | undefined): McpTool {
	const { serverName, originalToolName, prefixedToolName, origin } = request;
	const namespace = `mcp__${sanitized(serverName)}`;
	const tool = listed?.find(({ name }) => name === originalToolName);
	// A rule for one tool must not cover another whose name differs only in what is replaced, or in case.
	const isTwin = ({ name }: ListedTool): boolean =>
		name !== originalToolName && sanitized(name).toLowerCase() === sanitized(originalToolName).toLowerCase();
	const suffix = listed?.some(isTwin)
		? `_${createHash("sha256").update(originalToolName).digest("hex").slice(0, 8)}`
		: "";
	const { readOnlyHint, destructiveHint } = origin === "resource" ? { readOnlyHint: true } : (tool?.annotations ?? {});
	const isKnown = listed !== undefined || origin === "resource";
	return {
		name: `${namespace}__${sanitized(originalToolName)}${suffix}`,
		alias: prefixedToolName,
		facts: isKnown ? { origin: "builtin:mcp", namespace, readOnlyHint, destructiveHint } : undefined,
		parameters: parametersIn(tool?.inputSchema),
	};
}

function sanitized(name: string): string {
	return name.replace(/\W/g, "_");
}
