import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { type Lazy, lazy, load } from "../../lib/lazy.ts";
import { messageOf } from "../../lib/text.ts";
import type { ExperimentsPort, WithShell } from "../gate/ports.ts";
import type { Sandbox } from "../gate/sandbox.ts";
import type { CommandName } from "../mode/command-names.ts";
import type { Modes } from "../mode/modes.ts";
import type { MessageSource } from "../pi/hidden-messages.ts";
import type { RunCheck } from "../proposals/checks/requests.ts";
import type { Proposals } from "../proposals/proposals.ts";
import type { SettingsStore } from "../settings/store.ts";
import { notify } from "../ui/notify.ts";
import { registerCloning } from "./cloning.ts";
import { Experiments } from "./experiments.ts";
import { ExperimentLog } from "./log.ts";
import { wordsIn } from "./words.ts";

interface Needs {
	readonly pi: ExtensionAPI;
	readonly modes: Pick<Modes, "current" | "onStart" | "onSwitch">;
	readonly settings: Pick<SettingsStore, "current">;
	readonly sandbox: Sandbox;
	readonly commandName: CommandName;
	readonly proposals: Lazy<Proposals>;
}

/** Ends an experiment with the run, the mode and the session. Call it before the gate is made, which closes the sandbox. */
export function registerExperiments({ pi, modes, settings, sandbox, commandName, ...needs }: Needs): {
	experiments: Experiments & ExperimentsPort;
	experimentNotice: MessageSource;
	/** How the user's checks are run. */
	checksIn(withShell: WithShell): RunCheck;
} {
	const proposals = lazy(async () => {
		const loaded = await needs.proposals.get();
		loaded.onClosed((name) => void experiments.forget(name));
		return loaded;
	});
	const experiments: Experiments = new Experiments({
		sandbox,
		log: new ExperimentLog(pi),
		proposals,
		settings,
		commandName,
	});
	/** True if the model has ended the last turn by itself, and not an interrupt or an error. */
	let hasReplied = false;

	pi.on("turn_end", ({ message }, ctx) => {
		hasReplied = message.role === "assistant" && message.stopReason === "stop" && !ctx.signal?.aborted;
	});
	// The user's own experiment. A run that another extension starts has no `before_agent_start`.
	pi.on("before_agent_start", (_event, ctx) => experiments.endNow(ctx));
	pi.on("agent_start", (_event, ctx) => experiments.endUsers(ctx));
	pi.on("session_before_tree", (_event, ctx) => experiments.endUsers(ctx));
	pi.on("session_before_switch", (_event, ctx) => experiments.endUsers(ctx));
	pi.on("agent_settled", (_event, ctx) => experiments.endNow(ctx, hasReplied));
	pi.on("session_shutdown", (_event, ctx) => experiments.endNow(ctx));
	modes.onSwitch(async (ctx) => {
		if (modes.current !== "off") return;
		const ended = experiments.endNow(ctx).catch((error: unknown) => notify(ctx, messageOf(error), "error"));
		// One that is still starting may be copying a large project, and the toggle should not wait for that.
		if (experiments.current) await ended;
	});
	const closing = new AbortController();
	let checking: Promise<unknown> = Promise.resolve();
	pi.on("session_shutdown", async () => {
		closing.abort();
		await checking;
	});
	registerCloning(pi, modes, experiments, proposals);

	return {
		experiments: Object.assign(experiments, { wordsIn: (command: string) => wordsIn(command, { experiments, modes }) }),
		experimentNotice: (ctx) => experiments.notice(ctx),
		checksIn: (withShell) => async (proposal, command, ctx) => {
			const { checkProposal } = await load(() => import("./check/by-user.ts"));
			const surroundings = () => experiments.surroundingsOf(proposal.experiment ?? "");
			const check = checkProposal({ proposal, command, withShell, surroundings, signal: closing.signal }, ctx);
			checking = Promise.allSettled([checking, check]);
			return check;
		},
	};
}
