import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { classifyCommand, classifyTool, type Verdict } from "../policy/index.ts";
import type { ToolFacts } from "../policy/tools.ts";
import { type Shell, shellOf } from "../sandbox/shell.ts";
import type { ModeController } from "./controller.ts";

/** Gives the pure policy what it needs to know of this Pi: the user's rules, the shell and the registered tools. */
export class Judge {
	readonly shell: Shell;
	private readonly controller: ModeController;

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

	tool(name: string, facts = (): ToolFacts | undefined => this.facts(name)): Verdict {
		const { tools } = this.controller.settings.current;
		return classifyTool(name, { ...tools, allow: [...tools.allow, ...this.controller.sessionRules.tools], facts });
	}

	/** Looked up on each use, as an extension can register or replace a tool at any time. */
	facts(name: string, tools = this.controller.pi.getAllTools()): ToolFacts | undefined {
		const tool = tools.find((candidate) => candidate.name === name);
		return tool && { ...tool.annotations, origin: tool.sourceInfo.path, namespace: tool.namespace?.name };
	}
}
