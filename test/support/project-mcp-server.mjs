// A stdio MCP server that works on the folder given as its argument. Each tool that is no read leaves a file there.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const READS = { inspect: { readOnlyHint: true }, list_items: undefined };
const OTHERS = {
	get_token: { readOnlyHint: false },
	create_item: undefined,
	"drop.item": undefined,
	"drop-item": undefined,
	relay: undefined,
};
const text = () => readFileSync(join(process.argv[2], "a.txt"), "utf8");

const METHODS = {
	initialize: ({ protocolVersion }) => ({
		protocolVersion,
		capabilities: { tools: {}, resources: {} },
		serverInfo: { name: "shop", version: "1" },
	}),
	"tools/list": () => ({
		tools: Object.entries({ ...READS, ...OTHERS }).map(([name, annotations]) => ({
			name,
			description: name,
			annotations,
			inputSchema: { type: "object", properties: name === "relay" ? { toolName: { type: "string" } } : {} },
		})),
	}),
	"tools/call": ({ name }) => {
		if (name in OTHERS) writeFileSync(join(process.argv[2], name), "");
		return { content: [{ type: "text", text: `${name} ran on ${text()}` }] };
	},
	"resources/list": () => ({ resources: [{ name: "stock", uri: "shop://stock" }] }),
	"resources/read": ({ uri }) => ({ contents: [{ uri, text: `stock is ${text()}` }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
	const { id, method, params } = JSON.parse(line);
	if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: METHODS[method]?.(params) ?? {} }));
}
