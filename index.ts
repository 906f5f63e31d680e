import { type ExtensionAPI, VERSION } from "@earendil-works/pi-coding-agent";
import { ANY_TEXT, dispatch, registerMode } from "./mode/command.ts";
import { ModeController } from "./mode/controller.ts";
import { registerCourier } from "./mode/courier.ts";
import { registerToolHiding } from "./mode/hide-tools.ts";
import { registerGate } from "./mode/hooks.ts";
import { lazy, load } from "./mode/lazy.ts";
import { modeNotices } from "./mode/notices.ts";
import { registerPermissionEvents } from "./mode/permission-events.ts";
import { SettingsStore } from "./mode/settings/store.ts";
import { registerFlags } from "./mode/startup.ts";
import { discussSubcommands } from "./mode/subcommands.ts";
import { requirePiVersion } from "./mode/version.ts";
import { registerPlanning } from "./plan/register.ts";
import { registerProposals } from "./plan/register-proposals.ts";
import { withCheckboxes } from "./ui/checkboxes.ts";

export default async function discussMode(pi: ExtensionAPI): Promise<void> {
	requirePiVersion(VERSION);
	const controller = new ModeController(pi, await SettingsStore.open());
	const flaggedMode = registerFlags(pi);
	// Hooks run in the order of registration, and all the others need the mode.
	pi.on("session_start", (event, ctx) => controller.start(event, ctx, flaggedMode()));
	pi.on("session_shutdown", (event) => controller.stop(event));
	pi.on("before_agent_start", (_event, ctx) => (controller.mode === "off" ? undefined : controller.settings.load(ctx)));

	const planning = registerPlanning(controller);
	const proposals = registerProposals(controller);
	const containment = lazy(async () => new (await load(() => import("./mode/containment.ts"))).Containment(controller));
	const gate = lazy(
		async () =>
			new (await load(() => import("./mode/gate.ts"))).Gate(controller, await containment.get(), proposals.keep),
	);
	registerGate(controller, gate);
	registerToolHiding(controller, gate);
	registerPermissionEvents(controller);

	const notices = modeNotices(controller, async (ctx) => (await containment.get()).experiments(ctx));
	controller.onSwitch(registerCourier(pi, [notices, planning.reminder]));
	pi.registerMarkdownTransformer(withCheckboxes);

	registerMode(controller, "plan", planning.subcommands);
	registerMode(controller, "discuss", {
		...discussSubcommands(controller, gate, containment),
		proposals: proposals.subcommand,
		plan: {
			description: "The same as /plan, even if another extension has that name",
			takes: ANY_TEXT,
			subcommands: planning.subcommands,
			run: (text, ctx) => dispatch(controller, "plan", planning.subcommands, text, ctx),
		},
	});
}
