import { type ExtensionAPI, VERSION } from "@earendil-works/pi-coding-agent";
import { lazy, load } from "../lib/lazy.ts";
import { abandonedStorage } from "../sandbox/copy/roots.ts";
import { registerControls } from "./commands/controls.ts";
import { registerGate } from "./gate/hook.ts";
import { Modes } from "./mode/modes.ts";
import { registerFlags } from "./mode/startup.ts";
import { isSecondCopy } from "./mode/state.ts";
import { registerPermissionEvents } from "./neighbours/permission-events.ts";
import { requirePiVersion } from "./pi/version.ts";
import { withCheckboxes } from "./plan/parse/checkboxes.ts";
import { hasJournal } from "./proposals/apply/journal-folder.ts";
import { SettingsStore } from "./settings/store.ts";

/** Every Pi pays for what is imported here, so it is only what must work with the mode off. */
export async function register(pi: ExtensionAPI): Promise<void> {
	if (isSecondCopy()) return;
	requirePiVersion(VERSION);
	const settings = await SettingsStore.open();
	const sandbox = lazy(async () => new (await load(() => import("./gate/sandbox.ts"))).Sandbox(pi, settings));
	const features = lazy(async () =>
		(await load(() => import("./features.ts"))).registerFeatures(pi, modes, settings, await sandbox.get()),
	);
	const modes: Modes = new Modes(pi, settings, features.get, async (ctx) => (await sandbox.get()).prepare(ctx));

	registerGate(pi, modes, features);
	const flaggedMode = registerFlags(pi);
	pi.on("session_start", (event, ctx) => modes.start(event, ctx, flaggedMode()));
	// An apply that was killed half-way is undone, whatever the mode.
	pi.on("session_start", async (_event, ctx) => {
		if (hasJournal()) await (await (await features.get()).proposals.get()).recover(ctx);
	});
	// The copies that a killed Pi has left go too.
	pi.on("session_start", async (_event, ctx) => {
		const roots = abandonedStorage();
		if (roots.length > 0) await (await load(() => import("../sandbox/copy/abandoned.ts"))).clearAway(roots, ctx.cwd);
	});
	pi.on("session_shutdown", (event) => modes.stop(event));
	// A prompt sent right after the first toggle waits for the hooks that tell the model.
	pi.on("input", async () => {
		if (modes.current !== "off") await features.get();
	});

	registerControls(pi, modes, settings, async () => (await features.get()).commands.get());
	registerPermissionEvents(pi, settings);
	pi.registerMarkdownTransformer(withCheckboxes);
}
