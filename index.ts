import { type ExtensionAPI, VERSION } from "@earendil-works/pi-coding-agent";
import { ModeController } from "./mode/controller.ts";
import { registerControls } from "./mode/controls.ts";
import { registerGate } from "./mode/gate-hook.ts";
import { lazy, load } from "./mode/lazy.ts";
import { registerPermissionEvents } from "./mode/permission-events.ts";
import { SettingsStore } from "./mode/settings/store.ts";
import { registerFlags } from "./mode/startup.ts";
import { requirePiVersion } from "./mode/version.ts";
import { withCheckboxes } from "./ui/checkboxes.ts";

/** Every Pi pays for what is imported here, so it is only what must work with the mode off. */
export default async function discussMode(pi: ExtensionAPI): Promise<void> {
	requirePiVersion(VERSION);
	const features = lazy(async () => (await load(() => import("./features.ts"))).registerFeatures(controller));
	const controller: ModeController = new ModeController(pi, await SettingsStore.open(), features.get);

	const flaggedMode = await registerFlags(pi);
	pi.on("session_start", (event, ctx) => controller.start(event, ctx, flaggedMode()));
	pi.on("session_shutdown", (event) => controller.stop(event));
	// A prompt sent right after the first toggle waits for the hooks that tell the model.
	pi.on("input", async () => {
		if (controller.mode !== "off") await features.get();
	});

	registerGate(controller, async () => (await features.get()).gate.get());
	registerControls(controller, async () => (await features.get()).commands);
	registerPermissionEvents(controller);
	pi.registerMarkdownTransformer(withCheckboxes);
}
