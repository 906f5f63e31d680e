import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../lib/text.ts";
import type { Judgement } from "../../../policy/verdict.ts";
import { subagentWarning } from "../../mode/children.ts";
import type { Modes } from "../../mode/modes.ts";
import { TITLES } from "../../mode/state.ts";
import type { Neighbours } from "../../neighbours/index.ts";
import { allowForSession, allowInProject, commandGrant, describeGrant, type Grant } from "../../settings/grants.ts";
import type { SettingsStore } from "../../settings/store.ts";
import { notify } from "../../ui/notify.ts";
import { type Call, commandOf, isShell } from "../judge.ts";
import { askAbout } from "./call-dialog.ts";

/** Whether there is a UI, and the settings let the gate open a dialog. */
export function canAsk({ current }: Pick<SettingsStore, "current">, ctx: ExtensionContext): boolean {
	return ctx.hasUI && current.onUnknown === "ask";
}

/** Asks the user about calls that nothing can guard, and remembers the answers. */
export class Asker {
	private readonly pi: ExtensionAPI;
	private readonly modes: Pick<Modes, "active">;
	private readonly settings: SettingsStore;
	private readonly neighbours: Neighbours;
	/** The calls refused in this run, with what the model was told. */
	private readonly refused = new Map<string, string>();

	constructor(pi: ExtensionAPI, modes: Asker["modes"], settings: SettingsStore, neighbours: Neighbours) {
		this.neighbours = neighbours;
		this.pi = pi;
		this.modes = modes;
		this.settings = settings;
	}

	/** Returns what to tell the model of a refusal, or nothing if the call may run. */
	async ask(
		call: Call,
		verdict: Judgement,
		reason: string,
		ctx: ExtensionContext,
		warning = this.warningFor(call),
	): Promise<string | undefined> {
		const { toolName } = call;
		const text = isShell(toolName) ? commandOf(call) : JSON.stringify(call.input, null, 2);
		const key = `${toolName}\n${text}`;
		const earlier = this.refused.get(key);
		if (earlier !== undefined) return `${earlier} It was not asked about again.`;

		// A read is asked about only because of what the user hides, and no rule lifts that.
		const unproven = verdict.kind === "unproven" ? verdict : undefined;
		const grant = unproven && (isShell(toolName) ? commandGrant(text, unproven) : toolGrant(toolName, unproven));
		const rule = grant && (grant.rules.some(isExact) ? "only this exact command" : describeGrant(grant));
		const question = { title: TITLES[this.modes.active], toolName, text, span: unproven?.span, reason, rule, warning };
		const answer = await askAbout(question, this.settings.current.explain, ctx);
		if (ctx.signal?.aborted) return "The user had not answered.";
		if (answer.choice === "refuse") {
			const refusal = `The user refused it.${answer.note ? ` Their note: "${answer.note}"` : ""}`;
			this.refused.set(key, refusal);
			return refusal;
		}
		if (grant && answer.choice === "session") allowForSession(this.settings, grant);
		if (grant && answer.choice === "project") await this.save(grant, ctx);
		return undefined;
	}

	endRun(): void {
		this.refused.clear();
	}

	private warningFor({ toolName }: Call): string | undefined {
		return this.neighbours.tool(toolName)?.guardsChildren ? undefined : subagentWarning(this.pi, toolName);
	}

	private async save(grant: Grant, ctx: ExtensionContext): Promise<void> {
		try {
			await allowInProject(this.settings, grant, ctx);
		} catch (error) {
			allowForSession(this.settings, grant);
			notify(ctx, `${messageOf(error)}. The rule holds for this session only.`, "warning");
		}
	}
}

function toolGrant(toolName: string, { dispatches }: { readonly dispatches?: boolean }): Grant | undefined {
	return dispatches ? undefined : { subject: "tools", rules: [toolName] };
}

function isExact(rule: Grant["rules"][number]): boolean {
	return typeof rule === "object" && "exact" in rule;
}
