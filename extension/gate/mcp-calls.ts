import type { ExtensionAPI, ExtensionContext, ToolCallEvent, ToolResultEvent } from "@earendil-works/pi-coding-agent";
import { code } from "../../policy/verdict.ts";
import type { Neighbours } from "../neighbours/index.ts";
import { type ApprovalHandler, type ApprovalRequest, realTool, SCRIPT_TOOL } from "../neighbours/mcp-adapter.ts";
import type { ToolLists } from "../neighbours/mcp-hints.ts";
import type { Fields } from "../neighbours/neighbour.ts";
import { notify } from "../ui/notify.ts";
import type { Call, Judge } from "./judge.ts";
import { type ToolResult, withNotes } from "./messages/results.ts";

interface Needs {
	readonly pi: ExtensionAPI;
	readonly neighbours: Neighbours;
	readonly judge: Judge;
	/** Whether the gate has a say in calls now. */
	isGating(): boolean;
	/** Returns the refusal, or undefined if the call may run. It does not throw. */
	check(call: Call, ctx: ExtensionContext): Promise<string | undefined>;
}

/** Sends the real calls that pi-mcp-adapter makes through the gate, and tells the model of those that are refused. */
export class McpCalls {
	private readonly needs: Needs;
	/** The adapter's own tools that are running, by the id of the call. */
	private readonly running = new Map<string, string>();
	private refused: { readonly request: ApprovalRequest; readonly text: string }[] = [];

	constructor(needs: Needs) {
		this.needs = needs;
		const { pi } = needs;
		pi.on("tool_execution_end", ({ toolCallId }) => void this.running.delete(toolCallId));
		pi.on("tool_result", (event) => (this.running.has(event.toolCallId) ? this.explain(event) : undefined));
		pi.on("agent_settled", () => {
			this.running.clear();
			this.refused = [];
		});
	}

	/** For every call that the model makes. */
	note({ toolName, toolCallId }: ToolCallEvent): void {
		if (this.needs.neighbours.isAdapterTool(toolName)) this.running.set(toolCallId, toolName);
	}

	claim(request: ApprovalRequest, lists: ToolLists | undefined, ctx: ExtensionContext): void {
		if (!this.needs.isGating() || !this.needs.neighbours.hasAdapter) return;
		const tool = realTool(request, lists?.get(request.serverName));
		const call = { toolName: tool.name, input: request.args, mcp: { ...tool, carriers: this.carriers(request) } };
		// Another permission extension must keep its say, so its claim is taken here, and heard once the gate has agreed.
		let next: ApprovalHandler | undefined;
		const isOurs = request.claim(async () => {
			// A script's deadline withdraws the question.
			const text = await this.needs.check(
				call,
				Object.create(ctx, { signal: { value: request.signal ?? ctx.signal } }),
			);
			if (text === undefined) return next?.() ?? "abstain";
			this.refused.push({ request, text });
			return "deny";
		});
		if (isOurs) {
			request.claim = (handler) => {
				next ??= handler;
				return next === handler;
			};
		} else if (this.needs.judge.tool(tool.name, call).kind !== "read") {
			// Stopping the run is the only way left to keep the call from being made.
			ctx.abort();
			const remedy = "Load pi-discuss-mode before that one, and it will ask you.";
			notify(
				ctx,
				`The run was stopped at ${code(tool.name)}: another extension approves MCP calls. ${remedy}`,
				"warning",
			);
		}
	}

	/** The adapter's tools through which this call may have come. */
	private carriers({ origin }: ApprovalRequest): string[] {
		const names = [...this.running.values()];
		if (origin === "script") return [SCRIPT_TOOL];
		return origin === "proxy" || origin === "resource" ? names.filter((name) => name !== SCRIPT_TOOL) : [];
	}

	/** The adapter says of every denial that the user has declined. */
	private explain(event: ToolResultEvent): Partial<ToolResult> | undefined {
		const { error, server, tool } = (event.details ?? {}) as Fields;
		const isScript = event.toolName === SCRIPT_TOOL;
		const own = this.refused.filter(({ request: { origin, serverName, originalToolName } }) =>
			isScript
				? origin === "script"
				: error === "approval_denied" && server === serverName && tool === originalToolName,
		);
		const texts = [...new Set(own.map(({ text }) => text))];
		if (texts.length === 0) return undefined;
		this.refused = this.refused.filter((one) => (isScript ? !own.includes(one) : one !== own[0]));
		if (isScript) return { content: withNotes({ content: event.content, details: {} }, texts).content };
		return { content: [{ type: "text", text: texts[0] ?? "" }], isError: true };
	}
}
