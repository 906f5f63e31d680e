// For a dialog that the user did not ask for, which must give way when they type.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { decodeKittyPrintable, isKeyRelease } from "@earendil-works/pi-tui";
import { messageOf } from "../../lib/text.ts";
import { notify } from "./notify.ts";

const PASTE = "\u001b[200~";

/** Shows a dialog that the user did not ask for. Typing closes it, through the signal, and goes to the editor. */
export async function untilTyping<Answer>(
	ctx: ExtensionContext,
	signal: AbortSignal,
	show: (signal: AbortSignal) => Promise<Answer>,
): Promise<Answer> {
	const typing = new AbortController();
	const stopListening = ctx.ui.onTerminalInput((data) => {
		if (/^\P{Cc}/u.test(data) || data.startsWith(PASTE) || (decodeKittyPrintable(data) && !isKeyRelease(data)))
			typing.abort();
		return undefined;
	});
	try {
		return await show(AbortSignal.any([signal, typing.signal]));
	} finally {
		stopListening();
	}
}

/** Opens a dialog, with the signal that closes it if it has to give way. */
export type Show = <Answer>(open: (signal: AbortSignal | undefined) => Promise<Answer>) => Promise<Answer>;

/** For a dialog that the user has asked for. */
export const ASKED: Show = (open) => open(undefined);

/** One series of dialogs at a time, for which nothing waits: Pi holds back prompts until a hook or a command returns. */
export class UnaskedDialogs {
	private current: AbortController | undefined;

	/**
	 * Once one dialog has given way, the later ones do not open. Returns false if none can: there is no UI, or the user is
	 * writing, and the next arrow keys and Enter belong to their text.
	 */
	start(ctx: ExtensionContext, work: (show: Show) => Promise<unknown>): boolean {
		this.withdraw();
		if (!ctx.hasUI || ctx.ui.getEditorText().trim()) return false;
		const series = new AbortController();
		this.current = series;
		const show: Show = (open) =>
			untilTyping(ctx, series.signal, (closes) => open(closes).finally(() => closes.aborted && series.abort()));
		work(show).catch((error: unknown) => series.signal.aborted || notify(ctx, messageOf(error), "error"));
		return true;
	}

	withdraw(): void {
		this.current?.abort();
	}
}
