import type { ExtensionContext, ToolResultEvent, ToolResultEventResult } from "@earendil-works/pi-coding-agent";
import type { Proven } from "../policy/verdict.ts";
import { type Probe, probe } from "../sandbox/probe.ts";
import { type ContainedRun, prepareRun } from "../sandbox/run.ts";
import { shellOf } from "../sandbox/shell.ts";
import { wrapRead } from "../sandbox/wrap.ts";
import { notify } from "../ui/notify.ts";
import type { ModeController } from "./controller.ts";
import type { Experiments } from "./notices.ts";
import { processState } from "./state.ts";

/** Decides whether the sandbox can serve in this session, and follows the commands that run in it. */
export class Containment {
	private readonly controller: ModeController;
	private probed: Promise<Probe> | undefined;
	/** Where the bash tool came from when that was last looked up. */
	private owner: string | undefined;
	private readonly runs = new Map<string, ContainedRun>();

	constructor(controller: ModeController) {
		this.controller = controller;
	}

	/** The sandbox, or why there is none. The first call tries it out. */
	async protection(ctx: ExtensionContext, owner = this.findOwner()): Promise<Probe> {
		const { pi, settings } = this.controller;
		if (settings.current.sandbox === "off") return { why: 'the "sandbox" setting is "off"' };
		if (owner === "") return { why: "this Pi has no bash tool" };
		// Its commands may run on another machine, or not through a shell at all.
		if (owner !== "builtin:bash")
			return {
				why: `another extension provides the bash tool (${owner})`,
				remedy: "Disable that extension to get it.",
			};
		this.probed ??= probe(ctx.cwd, shellOf(pi.getSettings()));
		return this.probed;
	}

	async experiments(ctx: ExtensionContext): Promise<Experiments> {
		// Listing every tool for each prompt is not worth it: a command is checked anew before it is contained.
		const { sandbox } = await this.protection(ctx, this.owner);
		if (!sandbox) return "none";
		return sandbox.route === "read-only" ? "read-only" : "writable";
	}

	/** Rewrites the command to run in the sandbox. False if there is none. */
	async contain(toolCallId: string, input: { command: string }, ctx: ExtensionContext): Promise<boolean> {
		const found = await this.protection(ctx);
		if (!found.sandbox) {
			this.warnOnce(found, ctx);
			return false;
		}
		const run = await prepareRun(found.sandbox, input.command);
		this.runs.set(toolCallId, run);
		input.command = run.commandLine;
		return true;
	}

	/**
	 * A read that roams could enter a contained command's private files through /proc, and run a git config planted
	 * there. A user namespace of its own shuts that door.
	 */
	async guardRead(input: { command: string }, verdict: Proven, ctx: ExtensionContext): Promise<void> {
		const readOnly = this.controller.settings.current.sandbox === "all";
		if (!readOnly && !verdict.roams) return;
		const found = await this.protection(ctx);
		if (found.sandbox) input.command = wrapRead(found.sandbox, input.command, readOnly);
		else if (readOnly) this.warnOnce(found, ctx);
	}

	report({ toolCallId, content, structuredContent, isError }: ToolResultEvent): ToolResultEventResult | undefined {
		const text = this.runs.get(toolCallId)?.report(isError);
		if (text === undefined) return undefined;
		// A codemode script gets the structured result instead of the text.
		const isObject =
			typeof structuredContent === "object" && structuredContent !== null && !Array.isArray(structuredContent);
		return {
			content: [...content, { type: "text", text }],
			...(isObject && { structuredContent: { ...structuredContent, sandbox: text } }),
		};
	}

	release(toolCallId: string): void {
		this.runs.get(toolCallId)?.close();
		this.runs.delete(toolCallId);
	}

	async close(): Promise<void> {
		(await this.probed)?.sandbox?.scratch.close();
	}

	private findOwner(): string {
		this.owner = this.controller.pi.getAllTools().find(({ name }) => name === "bash")?.sourceInfo.path ?? "";
		return this.owner;
	}

	private warnOnce({ why, remedy }: Probe, ctx: ExtensionContext): void {
		const { warned } = processState();
		if (remedy === undefined || warned.has(remedy)) return;
		warned.add(remedy);
		notify(ctx, `Tests and scripts cannot run in a sandbox here: ${why}. ${remedy}`, "warning");
	}
}
