// The user's own run of an experiment, in which their `!` commands go to its copy.
import { setTimeout } from "node:timers/promises";
import type { BashOperations, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../lib/text.ts";
import type { RunningExperiment } from "../gate/ports.ts";
import { notify } from "../ui/notify.ts";
import type { HandoverNeeds } from "./register.ts";

const POLL_MS = 250;
const BUSY = "the model is working. Wait for its reply to end";

export class Trial {
	private readonly needs: HandoverNeeds;
	private readonly showWanted: (ctx: ExtensionContext) => Promise<void>;
	/** The ports that the user has been told of, and whether each had a fault. */
	private readonly told = new Map<number, boolean>();

	constructor(needs: HandoverNeeds, showWanted: Trial["showWanted"]) {
		this.needs = needs;
		this.showWanted = showWanted;
		needs.experiments.onUsersStart = (experiment, ctx) => void this.watch(experiment, ctx);
	}

	/** For a `!` command that has `experiment` words, or comes while the user's experiment runs. */
	operations(command: string, isForCopy: boolean, ctx: ExtensionContext): BashOperations {
		const { experiments, userBash } = this.needs;
		// Pi's own text has the user's prefix in it.
		return {
			exec: (_text, _cwd, options) =>
				userBash(ctx, options, async (shell, own) => {
					if (!ctx.isIdle()) throw new Error(BUSY);
					const words = experiments.wordsIn(command);
					if (words && "misuse" in words) throw new Error(words.misuse);
					if (!words && !isForCopy) throw new Error("it is not valid bash");
					const status = words
						? await words.run(shell, own)
						: (await shell.run({ command, end: 1, mayExit: false }, undefined, true)).status;
					if (experiments.current) await this.publish(experiments.current, ctx);
					await this.showWanted(ctx);
					return status;
				}),
		};
	}

	/** "Try it" */
	async start(name: string, prepare: () => void, ctx: ExtensionContext): Promise<void> {
		const { experiments, userBash } = this.needs;
		let said = "";
		const onData = (chunk: Buffer): void => {
			said += chunk;
		};
		const { exitCode } = await userBash(ctx, { onData }, async (shell) => {
			if (!ctx.isIdle()) throw new Error(BUSY);
			prepare();
			shell.note(await shell.withSession((session) => experiments.start(name, session, ctx, true)));
			return 0;
		});
		notify(ctx, said.trim().slice(1, -1), exitCode === 0 ? "info" : "warning");
	}

	/** A server can start at any time, also in the background. */
	private async watch(experiment: RunningExperiment, ctx: ExtensionContext): Promise<void> {
		this.told.clear();
		while (this.needs.experiments.current === experiment && (await this.publish(experiment, ctx)))
			await setTimeout(POLL_MS, undefined, { ref: false });
	}

	/** Returns false if it cannot be done. */
	private async publish(experiment: RunningExperiment, ctx: ExtensionContext): Promise<boolean> {
		const { workspace, name } = experiment;
		const isRunning = (): boolean => this.needs.experiments.current === experiment;
		try {
			const [ports, faults] = [workspace.ports(), await workspace.publish()];
			for (const port of this.told.keys()) if (!ports.includes(port)) this.told.delete(port);
			const changed = isRunning() ? ports.filter((port) => this.told.get(port) !== faults.has(port)) : [];
			for (const port of changed) {
				this.told.set(port, faults.has(port));
				if (faults.has(port)) notify(ctx, `"${name}" does not answer on port ${port}: ${faults.get(port)}.`, "warning");
			}
			const addresses = ports.flatMap((port) => (faults.has(port) ? [] : `http://localhost:${port}`));
			if (changed.some((port) => !faults.has(port))) notify(ctx, `"${name}" answers at ${addresses.join(" and ")}`);
			return true;
		} catch (error) {
			if (isRunning()) notify(ctx, `The servers of "${name}" cannot be reached: ${messageOf(error)}.`, "warning");
			return false;
		}
	}
}
