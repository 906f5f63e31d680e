import { ExtensionRunner } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../lib/attempt.ts";

/**
 * Reports the keys that two extensions have registered. Pi tells no extension of another's shortcuts, but it gathers them
 * right after `session_start`, so this looks at the result of that one call.
 */
export function onceShortcutsAreBound(report: (keys: string[]) => void): void {
	const { prototype } = ExtensionRunner;
	const { getShortcuts } = prototype;
	prototype.getShortcuts = function (keybindings) {
		prototype.getShortcuts = getShortcuts;
		const shortcuts = getShortcuts.call(this, keybindings);
		const keys = this.getShortcutDiagnostics().flatMap(
			({ message }) => /'(.+)' registered by both /.exec(message)?.[1]?.toLowerCase() ?? [],
		);
		// Pi is still drawing the session, which would wipe out a notification. By then the session may have ended.
		setImmediate(() => attempt(() => report(keys)));
		return shortcuts;
	};
}
