// One of the user's own `!` commands, while they work in an experiment. It is never judged.
import type { BashOperations, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Action } from "../decide.ts";
import type { CallShell } from "../ports.ts";
import { BashCall, type BashNeeds, type ExecOptions } from "./bash.ts";

/** `body` returns the exit status. Its context has the signal that stops the command. */
export type UserBash = (
	ctx: ExtensionContext,
	options: ExecOptions,
	body: (shell: CallShell, ctx: ExtensionContext) => Promise<number>,
) => ReturnType<BashOperations["exec"]>;

class UserCall extends BashCall {
	override readonly isUsers = true;

	/** What was typed for the copy fails if the experiment has ended meanwhile, and never reaches the project. */
	protected override async actionFor(_command: string, isInside: boolean): Promise<Action> {
		return isInside ? { do: "contain", in: "experiment" } : { do: "run" };
	}
}

/** It takes no turn at the gate, since a server can run for hours. The model's calls come only after the experiment's end. */
export function userBashOf(needs: BashNeeds, getReady: (ctx: ExtensionContext) => Promise<void>): UserBash {
	return async (given, options, body) => {
		const ctx: ExtensionContext = Object.create(given, { signal: { value: options.signal } });
		const notes = new Set<string>();
		let isAtLineStart = true;
		const onData = (chunk: Buffer): void => {
			if (chunk.length > 0) isAtLineStart = chunk.at(-1) === 0x0a;
			options.onData(chunk);
		};
		const call = new UserCall(needs, ctx, { ...options, onData }, notes);
		const exitCode = await call.attempt(async () => {
			if (needs.experiments.isIdle && ctx.isIdle()) await getReady(ctx);
			return body(call, ctx);
		});
		if (notes.size > 0) options.onData(Buffer.from(`${isAtLineStart ? "" : "\n"}[${[...notes].join(" ")}]\n`));
		return { exitCode };
	};
}
