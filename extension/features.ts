import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { type Lazy, lazy, load } from "../lib/lazy.ts";
import type { Commands } from "./commands/controls.ts";
import { registerExperiments } from "./experiments/register.ts";
import type { Checker } from "./gate/hook.ts";
import { createGate } from "./gate/index.ts";
import type { Sandbox } from "./gate/sandbox.ts";
import { registerHandover } from "./handover/register.ts";
import { commandNames } from "./mode/command-names.ts";
import type { Modes } from "./mode/modes.ts";
import { modeNotices } from "./mode/notices.ts";
import { registerMode } from "./mode/register.ts";
import { registerHiddenMessages } from "./pi/hidden-messages.ts";
import { registerPlanning } from "./plan/register.ts";
import type { Proposals } from "./proposals/proposals.ts";
import { registerProposals } from "./proposals/register.ts";
import type { SettingsStore } from "./settings/store.ts";

/** The wiring of all that a session needs only once it uses a mode. */
export function registerFeatures(
	pi: ExtensionAPI,
	modes: Modes,
	settings: SettingsStore,
	sandbox: Sandbox,
): { checker: Checker; commands: Lazy<Commands>; proposals: Lazy<Proposals> } {
	pi.on("before_agent_start", (_event, ctx) => (modes.current === "off" ? undefined : settings.load(ctx)));
	registerMode(pi, modes);
	const commandName = commandNames(pi, settings.registered);

	const proposals = registerProposals({
		pi,
		modes,
		commandName,
		tellUntold: (ctx): void => experiments.tellUntold(ctx),
	});
	const { tools, shell } = sandbox;
	const needs = { pi, modes, settings, commandName, proposals, sandbox };
	const { experiments, experimentNotice, checksIn } = registerExperiments(needs);
	const { checker, limits, withShell, userBash, ...gate } = createGate({ ...needs, tools, shell, experiments });
	const handover = registerHandover({ ...needs, experiments, userBash, runCheck: checksIn(withShell) });
	const { workflow, reminder } = registerPlanning({ ...needs, handover });

	const modeNotice = modeNotices({ modes, settings, commandName, limits, stillOpen: handover.stillOpen });
	modes.onSwitch(registerHiddenMessages(pi, [experimentNotice, modeNotice, reminder]));
	return {
		checker,
		proposals,
		commands: lazy(async () =>
			(await load(() => import("./commands/index.ts"))).createCommands({ ...needs, workflow, ...gate, handover }),
		),
	};
}
