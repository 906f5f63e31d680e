// What the user is told, and asked, where the best backend cannot be used.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../lib/text.ts";
import type { Failure } from "../../sandbox/backend.ts";
import { processState } from "../mode/state.ts";
import { acceptSharedSignals } from "../settings/grants.ts";
import type { SettingsStore } from "../settings/store.ts";
import { notify } from "../ui/notify.ts";
import { canAsk } from "./ask/calls.ts";
import { isHiding, type Sandbox } from "./sandbox.ts";

const QUESTION =
	"Run tests and scripts in a sandbox with one gap? Your files and the network stay protected, but this kernel lets " +
	"a command signal your other processes: `pkill node` could end your dev server, or Pi.";
const ACCEPT = "Accept, in every project";

export class Fallback {
	private readonly sandbox: Sandbox;
	private readonly settings: SettingsStore;
	private isDeclined = false;

	constructor(sandbox: Sandbox, settings: SettingsStore) {
		this.sandbox = sandbox;
		this.settings = settings;
	}

	/** That there is no sandbox is said at once. A lesser one matters only when it is used. */
	async onPrompt(ctx: ExtensionContext): Promise<void> {
		if (!(await this.sandbox.get(ctx)).session) await this.tell(ctx);
	}

	/** For a call that needs a sandbox. Returns true if the user has accepted one, so that the call must be judged anew. */
	async onNeed(ctx: ExtensionContext): Promise<boolean> {
		const { settings } = this;
		await this.tell(ctx);
		const { session, failures } = await this.sandbox.get(ctx);
		const isOpen = settings.current.sharedSignals === undefined && !this.isDeclined && canAsk(settings, ctx);
		if (session || !isOpen || !failures.some(({ lacksOnlySignals }) => lacksOnlySignals)) return false;
		const { signal } = ctx;
		const choice = await ctx.ui.select(QUESTION, ["Not now", ACCEPT], { signal, blockedKind: "permission" });
		if (choice === ACCEPT)
			await acceptSharedSignals(settings, ctx).catch((error) => notify(ctx, messageOf(error), "warning"));
		// An interrupted question had no answer.
		this.isDeclined = !signal?.aborted;
		return settings.current.sharedSignals === true;
	}

	/** Once for each cause, while Pi runs. */
	private async tell(ctx: ExtensionContext): Promise<void> {
		const { session, failures, isChosen } = await this.sandbox.get(ctx);
		const hides = !session && isHiding(this.settings);
		const { warned } = processState();
		const cause = failures[0]?.why;
		if (cause === undefined || warned.has(cause) || (isChosen && !hides)) return;
		warned.add(cause);
		const causes = failures.map(({ why }) => why).join(", and ");
		const sentences = [
			session
				? `The best sandbox cannot be used, as ${causes}. In its place: ${session.abilities.summary}.`
				: `Tests and scripts cannot run in a sandbox here: ${causes}.`,
			hides && "Commands are asked about, as they could read what you hide.",
			bestRemedy(failures),
		];
		notify(ctx, sentences.filter(Boolean).join(" "), "warning");
	}
}

/** `/discuss status` lists the others. */
function bestRemedy(failures: readonly Failure[]): string | undefined {
	return (failures.find(({ isEasiest }) => isEasiest) ?? failures.find(({ remedy }) => remedy))?.remedy;
}
