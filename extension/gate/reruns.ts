import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { SettingsStore } from "../settings/store.ts";
import { canAsk } from "./ask/calls.ts";
import type { Judge } from "./judge.ts";

/**
 * The contained commands that lacked a login, a socket or a POST, as the user's own clients do. Repeating one asks the
 * user whether it may run outside. What stopped it is mostly a guess, so it leads to a question and to nothing more.
 */
export class Reruns {
	private readonly settings: Pick<SettingsStore, "current">;
	private readonly judge: Judge;
	/** What stopped each, or undefined once the user has refused it. */
	private readonly offers = new Map<string, string | undefined>();
	/** The whole command that the gate has last contained. A segment between `experiment` words is never one. */
	contained: string | undefined;

	constructor(settings: Reruns["settings"], judge: Judge) {
		this.settings = settings;
		this.judge = judge;
	}

	/** `stop` is a clause on what it was kept from. Returns a sentence for the model, if a repeat will ask. */
	async offer(command: string, stop: string, ctx: ExtensionContext): Promise<string[]> {
		const key = this.keyOf(command);
		const isRefused = this.offers.has(key) && this.offers.get(key) === undefined;
		if (isRefused || command !== this.contained || !canAsk(this.settings, ctx)) return [];
		if ((await this.judge.command(command, ctx, { guessesChanges: true })).kind !== "unproven") return [];
		this.offers.set(key, stop);
		return [
			`If it only reads and you need it, repeat the same command: that asks the user to run it outside the sandbox.`,
		];
	}

	/** What stopped this command, if it is a repeat to ask about. */
	stopOf(command: string, ctx: ExtensionContext): string | undefined {
		return canAsk(this.settings, ctx) ? this.offers.get(this.keyOf(command)) : undefined;
	}

	/** From now on it runs contained again, and is not offered. */
	refuse(command: string): void {
		this.offers.set(this.keyOf(command), undefined);
	}

	/** Once the user has changed what the sandbox lets through, the command gets a new try in it. */
	private keyOf(command: string): string {
		const { network, hide, sharedLocalPorts } = this.settings.current;
		return JSON.stringify([command.trim(), network, hide, sharedLocalPorts]);
	}
}
