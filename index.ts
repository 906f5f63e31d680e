// Pi compiles this file at every cold start, and each kind of syntax in it costs time. The extension is in extension/index.ts.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { start } from "./loader/start.js";

/** A file that Pi compiles gets jiti as its `require`. */
declare const require: { readonly import?: (id: string) => Promise<unknown> } | undefined;

export default function discussMode(pi: ExtensionAPI): Promise<void> {
	return start(pi, typeof require === "undefined" ? undefined : require.import);
}
