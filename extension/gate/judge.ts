import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { load } from "../../lib/lazy.ts";
import type { CommandOptions } from "../../policy/analysis/context.ts";
import { parametersIn, seemsToDispatch } from "../../policy/dispatchers.ts";
import { judgeCommand } from "../../policy/judge.ts";
import { classifyTool, isReadingTool, matchesAny, type ToolFacts } from "../../policy/tools.ts";
import type { Judgement } from "../../policy/verdict.ts";
import type { Neighbours } from "../neighbours/index.ts";
import type { McpTool } from "../neighbours/mcp-adapter.ts";
import type { PiShell } from "../pi/shell.ts";
import { isFileTool, type Tools } from "../pi/tools.ts";
import type { SettingsStore } from "../settings/store.ts";
import { doubtInFolders } from "./folder-doubts.ts";

export interface Call {
	readonly toolName: string;
	readonly input: Record<string, unknown>;
	/** For a real call of pi-mcp-adapter's. `carriers` are the adapter's tools through which it may have come. */
	readonly mcp?: McpTool & { readonly carriers: readonly string[] };
}

const READ = { kind: "read", isAllowedByRule: false, needsHost: false, folders: [] } as const;

export function isShell(toolName: string): boolean {
	return toolName === "bash" || toolName === "powershell";
}

export function commandOf({ input }: Call): string {
	return (input as { command: string }).command;
}

/** Gives the pure policy what it needs to know of this Pi: the user's rules, the shell and the registered tools. */
export class Judge {
	private readonly settings: Pick<SettingsStore, "current" | "sessionRules">;
	private readonly tools: Tools;
	private readonly shell: PiShell;
	private readonly neighbours: Neighbours;

	constructor(settings: Judge["settings"], tools: Tools, shell: PiShell, neighbours: Neighbours) {
		this.neighbours = neighbours;
		this.settings = settings;
		this.tools = tools;
		this.shell = shell;
	}

	async call(call: Call, ctx: ExtensionContext): Promise<Judgement> {
		const doubt = call.mcp ? undefined : await this.neighbours.tool(call.toolName)?.doubt?.(call.input, ctx);
		const tool = this.tool(call.toolName, call, doubt);
		if (!isShell(call.toolName) || tool.kind === "refused") return tool;
		if (call.toolName === "bash") return this.command(commandOf(call), ctx);
		const { judgePowerShell } = await load(() => import("../../policy/powershell/judge.ts"));
		const verdict = await this.inFolders(
			commandOf(call),
			await judgePowerShell(commandOf(call), this.options(ctx)),
			ctx,
		);
		// A rule that allows the whole tool lifts all but a denial.
		return tool.kind === "read" && verdict.kind !== "refused" ? tool : verdict;
	}

	async command(command: string, ctx: ExtensionContext, more: CommandOptions = {}): Promise<Judgement> {
		const { dialect, transport } = this.shell;
		const options = { ...this.options(ctx), dialect, transport, ...more };
		return this.inFolders(command, await judgeCommand(command, options), ctx);
	}

	/** The verdict for a tool. `doubt` is what its neighbour's contract says against this call. */
	tool(name: string, { input, mcp }: Partial<Call> = {}, doubt?: string): Judgement {
		const { allow, deny, trustHints } = this.settings.current.tools;
		const names = mcp ? [name, mcp.alias] : [name];
		const denied = names.find((one) => matchesAny(deny, one));
		const verdict = classifyTool(denied ?? name, {
			deny,
			trustHints,
			facts: () => (mcp ? mcp.facts : this.facts(name)),
		});
		if (verdict.kind === "refused") return verdict;
		if (verdict.kind === "write") return { ...verdict, reach: "local", isTempOnly: false };
		const isKnown = !mcp && this.neighbours.tool(name) !== undefined;
		const reason = isKnown || verdict.kind === "read" ? doubt : verdict.reason;
		if (reason === undefined) return READ;

		const parameters = [
			...Object.keys(input ?? {}),
			...(mcp?.parameters ?? parametersIn(this.tools.get(name)?.parameters)),
		];
		const ownName = mcp?.facts?.namespace ? name.slice(mcp.facts.namespace.length) : name;
		const dispatches = isKnown || (!isShell(name) && seemsToDispatch(ownName, parameters));
		const isWritten = (one: string): boolean => one !== "bash" && matchesAny(allow, one);
		const carriers = mcp?.carriers ?? [];
		const isAllowed =
			names.some(isWritten) ||
			(carriers.length > 0 && carriers.every(isWritten)) ||
			(!dispatches && matchesAny(this.settings.sessionRules.tools, name));
		return isAllowed ? { ...READ, isAllowedByRule: true } : { kind: "unproven", reason, needsHost: false, dispatches };
	}

	/** Whether a call that works on the real project, even in an experiment, may read its files. */
	mayReadOriginals({ toolName, input }: Call): boolean {
		const known = this.neighbours.tool(toolName);
		if (known) return known.mayReadFiles?.(input) ?? false;
		if (isShell(toolName) || isFileTool(toolName) || this.tools.owner(toolName) === "builtin:codemode") return false;
		// pi-web-access also fetches local files.
		return !isReadingTool(toolName) || (toolName === "fetch_content" && !/^https?:/.test(String(input.url)));
	}

	private options({ cwd }: ExtensionContext): CommandOptions {
		const { allow, deny } = this.settings.current.commands;
		return { allow: [...allow, ...this.settings.sessionRules.commands], deny, environment: process.env, project: cwd };
	}

	private async inFolders(command: string, verdict: Judgement, { cwd }: ExtensionContext): Promise<Judgement> {
		if (verdict.kind !== "read" || verdict.isAllowedByRule) return verdict;
		const reason = await doubtInFolders(command, verdict.folders, cwd);
		return reason === undefined ? verdict : { kind: "unproven", reason, needsHost: verdict.needsHost };
	}

	private facts(name: string): ToolFacts | undefined {
		const tool = this.tools.get(name);
		return tool && { ...tool.annotations, origin: tool.sourceInfo.path, namespace: tool.namespace?.name };
	}
}
