import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Message } from "./log.ts";

/** Says what the model has yet to be told, judging by the session log. It gives nothing once its message is in the log. */
export type MessageSource = (ctx: ExtensionContext) => Promise<Message | undefined>;

/**
 * Delivers what the sources have to tell the model: with each prompt, and during a run once the returned function has been
 * called. Messages are only ever appended, and never cause a turn of their own.
 */
export function registerHiddenMessages(
	pi: ExtensionAPI,
	sources: readonly MessageSource[],
): (ctx: ExtensionContext) => void {
	for (const source of sources) {
		pi.on("before_agent_start", async (_event, ctx) => {
			const message = await source(ctx);
			return message && { message };
		});
	}

	const pending = async (ctx: ExtensionContext): Promise<Message[]> =>
		(await Promise.all(sources.map((source) => source(ctx)))).filter((message) => message !== undefined);

	// Pi copies the whole context for these two hooks, so they are attached only while something may be pending.
	let detach: (() => void) | undefined;
	const attach = (ctx: ExtensionContext): void => {
		if (detach || ctx.isIdle()) return;
		const hooks = [
			// Mid-run, the end of a turn is the one place where Pi lets a message into the log.
			pi.on("turn_end", async (_event, turn) => {
				detach?.();
				for (const message of await pending(turn)) pi.sendMessage(message, { triggerTurn: false });
			}),
			// A request that starts before then, as after a compaction, carries a copy. After a change by a `context` hook,
			// Pi would fold the later system messages into the first, which loses the prompt cache.
			pi.on("context_with_system", async ({ messages }, request) => {
				const copies = (await pending(request)).map((message) => ({
					...message,
					role: "custom" as const,
					timestamp: Date.now(),
				}));
				return copies.length > 0 ? { messages: [...messages, ...copies] } : undefined;
			}),
		];
		detach = () => {
			for (const unsubscribe of hooks) unsubscribe();
			detach = undefined;
		};
	};
	pi.on("session_compact", (_event, ctx) => attach(ctx));
	pi.on("agent_settled", () => detach?.());
	return attach;
}
