import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Verdict } from "../policy/index.ts";
import type { Probe } from "../sandbox/probe.ts";
import type { Route } from "../sandbox/wrap.ts";
import { count, oneLine } from "../ui/text.ts";
import type { ModeController } from "./controller.ts";
import { listRules } from "./rules.ts";
import { TITLES } from "./state.ts";

const ROUTES: Readonly<Record<Route, string>> = {
	overlay: "bubblewrap with overlays; writes are thrown away",
	unshare: "bubblewrap with overlays through unshare; writes are thrown away",
	"blind-overlay": "bubblewrap with overlays; writes are thrown away, but cannot be listed",
	"read-only": "bubblewrap with a read-only mount, as overlays do not work here; commands that write will fail",
};

/** `/discuss status` */
export function statusText(controller: ModeController, { sandbox, why, remedy }: Probe, ctx: ExtensionContext): string {
	const { mode, settings } = controller;
	const fallback = controller.canAsk(ctx) ? "you are asked" : "refused";
	const reads = sandbox && settings.current.sandbox === "all" ? "run under a read-only mount" : "run as typed";
	return [
		mode === "off" ? "Discuss mode is off. When it is on:" : `${TITLES[mode]} is on.`,
		`Sandbox: ${sandbox ? ROUTES[sandbox.route] : `none, as ${why}`}.${remedy ? ` ${remedy}` : ""}`,
		`Reads: ${reads}. Writes: refused.`,
		`Unproven commands: ${sandbox ? "run contained" : fallback}. Unproven tools: ${fallback}.`,
		`Settings: ${settings.userFile} (${count(listRules(controller).length, "rule")})`,
	].join("\n");
}

/** `/discuss check` */
export async function checkText(
	controller: ModeController,
	command: string,
	verdict: Verdict,
	protection: () => Promise<Probe>,
	ctx: ExtensionContext,
): Promise<string> {
	if (verdict.kind === "read")
		return "read: it is proven to change nothing, or one of your rules allows it. In the mode it runs.";
	const unproven = async (): Promise<string> => {
		if ((await protection()).sandbox) return "it runs contained";
		return controller.canAsk(ctx) ? "you are asked" : "it is refused";
	};
	return [
		`${verdict.kind}: ${verdict.reason}.`,
		...(verdict.span ? [`The part: ${oneLine(command.slice(verdict.span.pos, verdict.span.end), 200)}`] : []),
		`In the mode ${verdict.kind === "unknown" ? await unproven() : "it is refused"}.`,
	].join("\n");
}
