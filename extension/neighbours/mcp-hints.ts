// pi-mcp-adapter drops the hints of the tools that a server lists, so they are read off its MCP client as it lists them.
// That only watches: where it fails, a tool is unproven.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { load } from "../../lib/lazy.ts";
import { real } from "../../lib/paths.ts";

export interface ListedTool {
	readonly name: string;
	readonly inputSchema?: unknown;
	readonly annotations?: { readonly readOnlyHint?: boolean; readonly destructiveHint?: boolean };
}

interface Client {
	readonly _clientInfo?: { readonly name?: string };
	listTools(page?: { readonly cursor?: string }, ...rest: unknown[]): Promise<{ readonly tools: ListedTool[] }>;
}

const LISTS = Symbol.for("pi-discuss-mode:mcp-tools");
const CLIENT_PREFIX = "pi-mcp-";

/** Each server's tools as it last listed them. */
export type ToolLists = ReadonlyMap<string, readonly ListedTool[]>;

/** `adapter` is the path of its extension. Its client outlasts `/reload`, so the lists are kept on that. */
export async function watchToolLists(adapter: string): Promise<ToolLists> {
	// The adapter imports the ES module, which lies beside the one that `require` finds.
	const path = createRequire(real(adapter) ?? adapter).resolve("@modelcontextprotocol/client");
	const sdk = await load(() => import(pathToFileURL(path.replace(/\.cjs$/, ".mjs")).href));
	const client: Client & { [LISTS]?: ToolLists } = sdk.Client.prototype;
	if (client[LISTS]) return client[LISTS];
	const lists = new Map<string, readonly ListedTool[]>();
	const { listTools } = client;
	client[LISTS] = lists;
	client.listTools = async function (this: Client, page, ...rest) {
		const result = await listTools.call(this, page, ...rest);
		const name = this._clientInfo?.name;
		if (name?.startsWith(CLIENT_PREFIX)) {
			const server = name.slice(CLIENT_PREFIX.length);
			lists.set(server, [...((page?.cursor && lists.get(server)) || []), ...result.tools]);
		}
		return result;
	};
	return lists;
}
