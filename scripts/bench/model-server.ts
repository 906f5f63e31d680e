// A scripted model behind HTTP. One that is an extension would have Pi load its compiler, even where Pi is to run alone.
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

/** It answers a prompt with these bash commands, one a turn. `config` is the content of Pi's models.json. */
export async function serveModel(commands: readonly string[]): Promise<{ server: Server; config: string }> {
	const calls = commands.map((command, index) => ({
		index: 0,
		id: `call${index}`,
		type: "function",
		function: { name: "bash", arguments: JSON.stringify({ command }) },
	}));
	const server = createServer(async (request, response) => {
		const { messages } = (await json(request)) as { messages: { role: string }[] };
		const call = calls[messages.filter(({ role }) => role === "tool").length];
		const choice = {
			index: 0,
			delta: call ? { tool_calls: [call] } : { content: "Done." },
			finish_reason: call ? "tool_calls" : "stop",
		};
		response.writeHead(200, { "content-type": "text/event-stream" });
		response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
	const scripted = { baseUrl, api: "openai-completions", apiKey: "none", models: [{ id: "model" }] };
	return { server, config: JSON.stringify({ providers: { scripted } }) };
}
