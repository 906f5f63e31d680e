import { ANY_TEXT, complete, dispatch, type Subcommands } from "./mode/command.ts";
import type { ModeController } from "./mode/controller.ts";
import type { Commands } from "./mode/controls.ts";
import { registerCourier } from "./mode/courier.ts";
import type { Gate } from "./mode/gate.ts";
import { registerToolHiding } from "./mode/hide-tools.ts";
import { type Lazy, lazy, load } from "./mode/lazy.ts";
import { modeNotices } from "./mode/notices.ts";
import { sendPrompt } from "./mode/prompt.ts";
import type { ActiveMode } from "./mode/state.ts";
import { discussSubcommands } from "./mode/subcommands.ts";
import { registerPlanning } from "./plan/register.ts";
import { registerProposals } from "./plan/register-proposals.ts";

/** The wiring of all that a session needs only once it uses a mode. */
export function registerFeatures(controller: ModeController): { gate: Lazy<Gate>; commands: Commands } {
	const { pi } = controller;
	pi.on("before_agent_start", (_event, ctx) => (controller.mode === "off" ? undefined : controller.settings.load(ctx)));

	const planning = registerPlanning(controller);
	const proposals = registerProposals(controller);
	const containment = lazy(async () => new (await load(() => import("./mode/containment.ts"))).Containment(controller));
	const gate = lazy(async () => {
		const { Gate } = await load(() => import("./mode/gate.ts"));
		return new Gate(controller, await containment.get(), proposals.keep);
	});
	pi.on("tool_result", (result) => containment.loaded?.report(result));
	pi.on("tool_execution_end", ({ toolCallId }) => containment.loaded?.release(toolCallId));
	pi.on("session_shutdown", () => containment.loaded?.close());
	pi.on("agent_settled", () => gate.loaded?.endRun());
	registerToolHiding(controller, gate);

	const notices = modeNotices(controller, async (ctx) => (await containment.get()).experiments(ctx));
	controller.onSwitch(registerCourier(pi, [notices, planning.reminder]));

	const subcommands: Record<ActiveMode, Subcommands> = {
		plan: planning.subcommands,
		discuss: {
			...discussSubcommands(controller, gate, containment),
			proposals: proposals.subcommand,
			plan: {
				description: "The same as /plan, even if another extension has that name",
				takes: ANY_TEXT,
				subcommands: planning.subcommands,
				run: (text, ctx) => commands.run("plan", text, ctx),
			},
		},
	};
	const commands: Commands = {
		run: (mode, text, ctx) => dispatch(controller, mode, subcommands[mode], text, ctx),
		ask: (text, ctx) => sendPrompt(pi, ctx, text),
		complete: (mode, typed) => complete(subcommands[mode], typed),
	};
	return { gate, commands };
}
