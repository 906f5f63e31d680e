import type { ExtensionContext, ToolCallEvent, ToolInfo } from "@earendil-works/pi-coding-agent";
import { classifyCommand, classifyTool, type Verdict } from "../policy/index.ts";
import type { ToolFacts } from "../policy/tools.ts";
import { type Shell, shellOf } from "../sandbox/shell.ts";
import type { ModeController } from "./controller.ts";

/** Gives the pure policy what it needs to know of this Pi: the user's rules, the shell and the registered tools. */
export class Judge {
	readonly shell: Shell;
	private readonly controller: ModeController;
	private readonly tools = new Map<string, ToolInfo>();

	constructor(controller: ModeController) {
		this.controller = controller;
		// Pi, too, reads its shell settings once, when it loads extensions.
		this.shell = shellOf(controller.pi.getSettings());
	}

	call({ toolName, input }: Pick<ToolCallEvent, "toolName" | "input">, ctx: ExtensionContext): Verdict {
		if (toolName !== "bash") return this.tool(toolName);
		const tool = this.tool(toolName);
		return tool.kind === "refused" ? tool : this.command((input as { command: string }).command, ctx);
	}

	command(command: string, ctx: ExtensionContext): Verdict {
		const { commands } = this.controller.settings.current;
		return classifyCommand(command, {
			allow: [...commands.allow, ...this.controller.sessionRules.commands],
			deny: commands.deny,
			environment: process.env,
			project: ctx.cwd,
			dialect: this.shell.dialect,
		});
	}

	tool(name: string): Verdict {
		const { tools } = this.controller.settings.current;
		const allow = [...tools.allow, ...this.controller.sessionRules.tools];
		return classifyTool(name, { ...tools, allow, facts: () => this.facts(name) });
	}

	/** Pi announces no change to its tools, so they are listed anew in each run, and for a name not seen before. */
	forgetTools(): void {
		this.tools.clear();
	}

	private facts(name: string): ToolFacts | undefined {
		if (!this.tools.has(name)) for (const tool of this.controller.pi.getAllTools()) this.tools.set(tool.name, tool);
		const tool = this.tools.get(name);
		return tool && { ...tool.annotations, origin: tool.sourceInfo.path, namespace: tool.namespace?.name };
	}
}
