import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { BranchFold } from "./branch-fold.ts";
import type { ModeController } from "./controller.ts";
import type { Gate } from "./gate.ts";
import type { Lazy } from "./lazy.ts";
import { store, stored } from "./log.ts";

/**
 * The `hideTools` setting. Tools are hidden only while a run lasts, which is when the model sees the list. Pi restores
 * a branch's tools from its last run, so what that run hid is logged and given back.
 */
export function registerToolHiding(controller: ModeController, gate: Lazy<Gate>): void {
	const { pi, settings } = controller;
	const logged = new BranchFold<readonly string[]>([], (names, entry) => {
		const tools = stored(entry, "hidden-tools")?.tools;
		return Array.isArray(tools) ? tools.map(String) : names;
	});
	let taken: readonly string[] = [];
	let order: readonly string[] = [];

	function giveBack(names: readonly string[] = taken): void {
		taken = [];
		if (names.length === 0) return;
		const active = new Set([...pi.getActiveTools(), ...names]);
		pi.setActiveTools([...new Set([...order.filter((name) => active.has(name)), ...active])]);
	}

	async function take(ctx: ExtensionContext): Promise<void> {
		if (controller.mode === "off" || !settings.current.hideTools) return;
		const { judge } = await gate.get();
		giveBack();
		const canAsk = controller.canAsk(ctx);
		order = pi.getActiveTools();
		taken = order.filter((name) => {
			const { kind } = judge.tool(name);
			return kind === "unknown" ? !canAsk && name !== "bash" : kind !== "read";
		});
		if (taken.length > 0) pi.setActiveTools(order.filter((name) => !taken.includes(name)));
	}

	function log(ctx: ExtensionContext): void {
		if (logged.read(ctx).join() !== taken.join()) store(pi, "hidden-tools", { tools: taken });
	}

	pi.on("before_agent_start", async (_event, ctx) => {
		await take(ctx);
		log(ctx);
	});
	pi.on("agent_settled", () => giveBack());
	controller.onStart((ctx, reason) => (reason === "reload" ? undefined : giveBack(logged.read(ctx))));
	pi.on("session_tree", (_event, ctx) => giveBack(logged.read(ctx)));
	controller.onSwitch(async (ctx) => {
		// Nothing is logged on giving back: the run may end before Pi records the longer list.
		if (controller.mode === "off") return giveBack();
		if (ctx.isIdle()) return;
		await take(ctx);
		if (ctx.isIdle()) giveBack();
		else log(ctx);
	});
}
