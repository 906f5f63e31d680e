import { fauxAssistantMessage, fauxProvider, fauxToolCall } from "@earendil-works/pi-ai";

/** A model for a Pi that has no network. It asks the RPC client for each reply, in a dialog. */
export default function askingModel(pi) {
	const faux = fauxProvider({ provider: "asking", models: [{ id: "model", contextWindow: 1e9 }] });
	let ui = null;
	pi.on("session_start", (_event, ctx) => {
		ui = ctx.ui;
	});
	async function respond() {
		faux.appendResponses([respond]);
		const calls = JSON.parse((await ui.input(`reply ${process.pid}`)) ?? "[]");
		if (calls.length === 0) return fauxAssistantMessage("Done.");
		const toolCalls = calls.map(({ name, input }) => fauxToolCall(name, input));
		return fauxAssistantMessage(toolCalls, { stopReason: "toolUse" });
	}
	faux.setResponses([respond]);
	pi.registerProvider(faux.provider);
}
