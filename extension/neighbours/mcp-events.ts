import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { load } from "../../lib/lazy.ts";
import type { ApprovalRequest } from "./mcp-adapter.ts";
import type { ToolLists } from "./mcp-hints.ts";

export type ApprovalListener = (request: ApprovalRequest, lists: ToolLists | undefined, ctx: ExtensionContext) => void;

/**
 * Passes pi-mcp-adapter's requests on. A server lists its tools when it connects, which may be long before a mode comes
 * on, so the watching starts before the adapter's session does. Without the adapter nothing more is loaded.
 */
export function registerMcpEvents(pi: ExtensionAPI, listener: ApprovalListener): void {
	let lists: ToolLists | undefined;
	let session: ExtensionContext | undefined;
	const watch = async (adapter: string | undefined): Promise<void> => {
		if (!adapter) return;
		lists = await load(() => import("./mcp-hints.ts"))
			.then(({ watchToolLists }) => watchToolLists(adapter))
			.catch(() => undefined);
	};

	const early = watch(earlierAdapter(pi));
	pi.on("session_start", async (_event, ctx) => {
		session = ctx;
		await early;
		if (!lists) await watch(pi.getCommands().find(({ name }) => /^mcp-auth(?::\d+)?$/.test(name))?.sourceInfo.path);
	});
	pi.events.on("pi-mcp-adapter:tool-approval-request", (request) => {
		if (session) listener(request as ApprovalRequest, lists, session);
	});
}

/** Pi names no extension while they load. One that is loaded already shows its path in the error for an empty query. */
function earlierAdapter(pi: ExtensionAPI): string | undefined {
	const query: { result?: { error?: Error } } = {};
	pi.events.emit("pi-mcp-adapter:runtime-snapshot:v1", query);
	return /^\s+at (?:.*? \()?(.+?):\d+:\d+\)?$/m.exec(query.result?.error?.stack ?? "")?.[1];
}
