import { writeFileSync } from "node:fs";

/** A second extension: tools for the gate to judge, and commands for what RPC cannot ask of Pi directly. */
export default function helper(pi) {
	const tool = (name, annotations) =>
		pi.registerTool({
			name,
			label: name,
			description: name,
			annotations,
			parameters: { type: "object", properties: { note: { type: "string" } } },
			async execute() {
				if (name === "deploy") writeFileSync("deployed", "");
				return { content: [{ type: "text", text: `${name} ran` }], details: {} };
			},
		});
	tool("deploy");
	tool("get_things");
	tool("web_search");
	tool("peek", { readOnlyHint: true });

	const command = (name, handler) => pi.registerCommand(name, { handler });
	command("add-tool", async (name) => tool(name));
	command("drop-tool", async (name) => pi.setActiveTools(pi.getActiveTools().filter((other) => other !== name)));
	command("do-reload", (_text, ctx) => ctx.reload());
	command("go-to", (id, ctx) => ctx.navigateTree(id));
	command("emit", async (json) => pi.events.emit(...JSON.parse(json)));
}
