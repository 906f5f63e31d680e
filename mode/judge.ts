import type { ExtensionContext, ToolCallEvent, ToolInfo } from "@earendil-works/pi-coding-agent";
import type { CommandRule } from "../policy/context.ts";
import { classifyCommand, classifyTool, type Verdict } from "../policy/index.ts";
import type { ToolFacts } from "../policy/tools.ts";
import { type Shell, shellOf } from "../sandbox/shell.ts";
import type { ModeController } from "./controller.ts";

export function isShell(toolName: string): boolean {
	return toolName === "bash" || toolName === "powershell";
}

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
		const tool = this.tool(toolName);
		if (!isShell(toolName) || tool.kind !== "unknown") return tool;
		const { command } = input as { command: string };
		if (toolName === "bash") return this.command(command, ctx);
		// PowerShell's language is not followed, so only a rule for the whole command can allow one.
		return this.allowed.some((rule) => "exact" in rule && rule.exact === command) ? { kind: "read" } : tool;
	}

	command(command: string, ctx: ExtensionContext): Verdict {
		const { commands } = this.controller.settings.current;
		return classifyCommand(command, {
			allow: this.allowed,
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

	private get allowed(): CommandRule[] {
		return [...this.controller.settings.current.commands.allow, ...this.controller.sessionRules.commands];
	}

	private facts(name: string): ToolFacts | undefined {
		if (!this.tools.has(name)) for (const tool of this.controller.pi.getAllTools()) this.tools.set(tool.name, tool);
		const tool = this.tools.get(name);
		return tool && { ...tool.annotations, origin: tool.sourceInfo.path, namespace: tool.namespace?.name };
	}
}
