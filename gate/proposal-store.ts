import type { ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";
import type { Change } from "../lib/change.ts";

interface Tried {
	readonly name: string;
	readonly changes: readonly Change[];
	readonly lastCommand?: { readonly text: string; readonly status: number | undefined } | undefined;
}

/** What the gate needs of changes/, which lies above it. */
export interface ProposalStore {
	/** Keeps a refused edit, and gives a sentence for the model on what became of it. */
	keep(call: ToolCallEvent, ctx: ExtensionContext): Promise<string>;
	keepExperiment(
		tried: Tried,
		ctx: ExtensionContext,
	): Promise<{ kept: true; summary: string } | { kept: false; why: string } | undefined>;
	resumeExperiment(
		name: string,
		ctx: ExtensionContext,
	): Promise<{ changes: readonly Change[]; conflicts: readonly string[] } | undefined>;
	discardExperiment(name: string, ctx: ExtensionContext): unknown;
	unifiedDiff(changes: readonly Change[], cwd: string): string;
	onClosed(listener: (experimentName: string) => void): void;
}
