// A stdio MCP server. Each tool appends its name to the file given as the argument.
import { appendFileSync } from "node:fs";
import { createInterface } from "node:readline";

const TOOLS = {
	inspect: { readOnlyHint: true },
	get_token: { readOnlyHint: false },
	list_items: undefined,
	getAndDeleteItem: undefined,
	create_item: undefined,
};

const METHODS = {
	initialize: ({ protocolVersion }) => ({
		protocolVersion,
		capabilities: { tools: {} },
		serverInfo: { name: "shop", version: "1" },
	}),
	"tools/list": () => ({
		tools: Object.entries(TOOLS).map(([name, annotations]) => ({
			name,
			description: name,
			annotations,
			inputSchema: { type: "object" },
		})),
	}),
	"tools/call": ({ name }) => {
		appendFileSync(process.argv[2], `${name}\n`);
		return { content: [{ type: "text", text: `${name} ran` }] };
	},
};

for await (const line of createInterface({ input: process.stdin })) {
	const { id, method, params } = JSON.parse(line);
	if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: METHODS[method]?.(params) ?? {} }));
}
