// Pi compiles this file at every cold start, so all else is in extension/index.ts, or in its build if that is up to date.
import * as agent from "@earendil-works/pi-coding-agent";
import * as tui from "@earendil-works/pi-tui";
import { builtFile, PI_MODULES } from "./loader/built.js";

export default async function discussMode(pi: agent.ExtensionAPI): Promise<void> {
	// Only a file that Pi compiles can import these, or a file of another extension's that does.
	const importAsPi = (url: string): Promise<unknown> => import(url);
	Object.assign(globalThis, { [PI_MODULES]: { "pi-coding-agent": agent, "pi-tui": tui, importAsPi } });
	const { register }: typeof import("./extension/index.ts") = await import(
		builtFile("extension/index") ?? "./extension/index.ts"
	);
	await register(pi);
}
