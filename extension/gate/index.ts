import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { CommandName } from "../mode/command-names.ts";
import type { Modes } from "../mode/modes.ts";
import { Neighbours } from "../neighbours/index.ts";
import type { PiShell } from "../pi/shell.ts";
import type { Tools } from "../pi/tools.ts";
import type { SettingsStore } from "../settings/store.ts";
import { Asker, canAsk } from "./ask/calls.ts";
import { LocalPortsQuestion } from "./ask/local-ports.ts";
import { Decider } from "./decider.ts";
import { Fallback } from "./fallback.ts";
import { Gate } from "./gate.ts";
import { type Checker, refusalFor } from "./hook.ts";
import { Judge } from "./judge.ts";
import { McpCalls } from "./mcp-calls.ts";
import { limitsText } from "./messages/limits.ts";
import { MidTurn, warnOfRunning } from "./mid-turn.ts";
import { registerOriginalsNote } from "./originals.ts";
import type { ExperimentsPort, ProposalsPort, WithShell } from "./ports.ts";
import { Renewal } from "./renewal.ts";
import { Reruns } from "./reruns.ts";
import { type Sandbox, whyNoExperiments } from "./sandbox.ts";
import { BashCall } from "./tools/bash.ts";
import { createDetour } from "./tools/detour.ts";
import { registerToolHiding } from "./tools/hiding.ts";
import { Takeover } from "./tools/takeover.ts";
import { type UserBash, userBashOf } from "./tools/user-bash.ts";

interface Needs {
	readonly pi: ExtensionAPI;
	readonly modes: Pick<Modes, "current" | "active" | "isChild" | "onStart" | "onSwitch">;
	readonly settings: SettingsStore;
	readonly commandName: CommandName;
	readonly tools: Tools;
	readonly shell: PiShell;
	readonly sandbox: Sandbox;
	readonly proposals: { get(): Promise<ProposalsPort> };
	readonly experiments: ExperimentsPort;
}

export interface GateParts {
	readonly checker: Checker;
	readonly gate: Gate;
	readonly judge: Judge;
	readonly decider: Decider;
	readonly renewal: Renewal;
	readonly withShell: WithShell;
	readonly userBash: UserBash;
	/** What the mode notice says that the model can and cannot do. */
	limits(ctx: ExtensionContext): Promise<string>;
}

/** Puts the gate together, and ties it to Pi's runs. */
export function createGate(needs: Needs): GateParts {
	const { pi, modes, settings, tools, shell, sandbox, experiments } = needs;
	const neighbours = new Neighbours(pi, modes, tools);
	const judge = new Judge(settings, tools, shell, neighbours);
	const decider = new Decider({ settings, judge, sandbox, tools });
	const renewal = new Renewal(sandbox, experiments);
	const asker = new Asker(pi, modes, settings, neighbours);
	const reruns = new Reruns(settings, judge);
	const midTurn = new MidTurn(judge, experiments);
	const fallback = new Fallback(sandbox, settings);
	const gate = new Gate({
		...needs,
		decider,
		renewal,
		asker,
		fallback,
		reruns,
		hasDetour: (): boolean => takeover.hasDetour,
	});
	const localPorts = new LocalPortsQuestion(needs);
	const bashNeeds = { ...needs, decider, renewal, localPorts, reruns };
	const takeover = new Takeover(pi, tools, shell, createDetour({ ...bashNeeds, gate }));
	const mcpCalls = new McpCalls({
		pi,
		neighbours,
		judge,
		isGating: () => modes.current !== "off" || midTurn.hasEnded,
		check: (call, ctx) =>
			(modes.current === "off" ? midTurn.check(call, ctx) : gate.check(call, ctx)).catch(refusalFor),
	});

	/** Before the user's own work in the sandbox. It throws a clause if there can be no workspace. */
	async function getReady(ctx: ExtensionContext): Promise<void> {
		await settings.load(ctx);
		await renewal.ifStale(ctx);
		const why = whyNoExperiments(settings, (await sandbox.get(ctx)).session);
		if (why) throw new Error(why);
		await sandbox.refresh();
	}

	function endTurn(ctx: ExtensionContext): void {
		midTurn.onTurnEnd();
		gate.endTurn();
		takeover.setDetour(modes.current !== "off", ctx.cwd);
	}

	pi.on("before_agent_start", async (_event, ctx) => {
		takeover.setDetour(modes.current !== "off", ctx.cwd);
		if (modes.current === "off") return;
		await renewal.ifStale(ctx);
		await sandbox.refresh();
		await fallback.onPrompt(ctx);
	});
	pi.on("turn_end", (_event, ctx) => endTurn(ctx));
	pi.on("agent_settled", (_event, ctx) => {
		endTurn(ctx);
		tools.forget();
		asker.endRun();
	});
	pi.on("session_shutdown", async () => {
		await sandbox.close();
		await sandbox.network.loaded?.close();
	});
	modes.onSwitch((ctx) => modes.current === "off" && midTurn.onModeEnd(ctx));
	registerToolHiding({ pi, modes, settings, decider });
	registerOriginalsNote(pi, judge, experiments);

	return {
		gate,
		judge,
		decider,
		renewal,
		withShell: (ctx, work) =>
			gate.inTurn(async () => {
				await getReady(ctx);
				return work(new BashCall(bashNeeds, ctx));
			}),
		userBash: userBashOf(bashNeeds, getReady),
		checker: {
			check(call, ctx) {
				midTurn.hasBegunGated = true;
				mcpCalls.note(call);
				return gate.check(call, ctx);
			},
			checkWhileOff(call, ctx) {
				if (midTurn.hasEnded) mcpCalls.note(call);
				return midTurn.check(call, ctx);
			},
			claimMcpCall: (...request) => mcpCalls.claim(...request),
			warnOfRunning: (calls, ctx) => warnOfRunning(calls, decider, neighbours, ctx),
		},
		limits: async (ctx) =>
			limitsText(settings, (await sandbox.get(ctx)).session, { canAsk: canAsk(settings, ctx), isChild: modes.isChild }),
	};
}
