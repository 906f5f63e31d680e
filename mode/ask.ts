import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Unproven } from "../policy/verdict.ts";
import { askAbout, type Question } from "../ui/ask-dialog.ts";
import { notify } from "../ui/notify.ts";
import { messageOf } from "../ui/text.ts";
import type { ModeController } from "./controller.ts";
import { isShell, type Judge } from "./judge.ts";
import { allowForSession, allowInProject, commandGrant, describeGrant, type Grant } from "./rules.ts";
import { TITLES } from "./state.ts";

/** Asks the user about unproven calls, one at a time, and remembers the answers. */
export class Asker {
	private readonly controller: ModeController;
	private readonly judge: Judge;
	/** The calls refused in this run, with what the model was told. */
	private readonly refused = new Map<string, string>();
	/** A codemode script can make several calls at once. */
	private queue: Promise<unknown> = Promise.resolve();

	constructor(controller: ModeController, judge: Judge) {
		this.controller = controller;
		this.judge = judge;
	}

	/** Returns what to tell the model of a refusal, or nothing if the call may run. */
	ask(call: ToolCallEvent, ctx: ExtensionContext): Promise<string | undefined> {
		const answer = this.queue.then(() => this.askNow(call, ctx));
		this.queue = answer.catch(() => undefined);
		return answer;
	}

	endRun(): void {
		this.refused.clear();
	}

	private async askNow(call: ToolCallEvent, ctx: ExtensionContext): Promise<string | undefined> {
		// An answer given while this call waited may cover it.
		const verdict = this.judge.call(call, ctx);
		if (verdict.kind !== "unknown") return verdict.kind === "read" ? undefined : "The rules changed while it waited.";

		const { toolName } = call;
		const text = isShell(toolName) ? (call.input as { command: string }).command : JSON.stringify(call.input, null, 2);
		const key = `${toolName}\n${text}`;
		const earlier = this.refused.get(key);
		if (earlier !== undefined) return `${earlier} It was not asked about again.`;

		const grant: Grant = isShell(toolName) ? commandGrant(text, verdict) : { subject: "tools", rules: [toolName] };
		const answer = await askAbout(
			this.question(toolName, text, verdict, grant),
			this.controller.settings.current.explain,
			ctx,
		);
		if (answer.choice === "refuse") {
			const refusal = `The user refused it.${answer.note ? ` Their note: "${answer.note}"` : ""}`;
			this.refused.set(key, refusal);
			return refusal;
		}
		if (answer.choice === "session") allowForSession(this.controller, grant);
		if (answer.choice === "project") await this.save(grant, ctx);
		return undefined;
	}

	private question(toolName: string, text: string, { reason, span }: Unproven, grant: Grant): Question {
		const rule = typeof grant.rules[0] === "string" ? describeGrant(grant) : "only this exact command";
		return { title: TITLES[this.controller.activeMode], toolName, text, span, reason, rule };
	}

	private async save(grant: Grant, ctx: ExtensionContext): Promise<void> {
		try {
			await allowInProject(this.controller, grant, ctx);
		} catch (error) {
			allowForSession(this.controller, grant);
			notify(ctx, `${messageOf(error)}. The rule holds for this session only.`, "warning");
		}
	}
}
