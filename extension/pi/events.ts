// What other extensions can listen for with `pi.events.on`. docs/extensions.md describes it, and it must stay compatible.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { customType } from "./log.ts";

interface Events {
	readonly changed: { readonly mode: string; readonly previous: string };
	readonly "proposal-applied": { readonly paths: readonly string[]; readonly experiment: string | undefined };
}

export function announce<Name extends keyof Events>(pi: ExtensionAPI, name: Name, data: Events[Name]): void {
	pi.events.emit(customType(name), structuredClone(data));
}
