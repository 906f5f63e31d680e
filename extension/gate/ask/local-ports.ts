import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { createQueue } from "../../../lib/queue.ts";
import { messageOf, spelledOut } from "../../../lib/text.ts";
import { acceptSharedLocalPorts } from "../../settings/grants.ts";
import type { SettingsStore } from "../../settings/store.ts";
import { notify } from "../../ui/notify.ts";
import { showPanel } from "../../ui/panel.ts";
import type { PortGrant } from "../port-grant.ts";
import type { ExperimentsPort } from "../ports.ts";
import { canAsk } from "./calls.ts";

const TITLE = "Let this command open a local port?";
const NOTE =
	"It can then also reach your other local ports, such as a database's, and change things there. Your network may reach its servers.";
const [REFUSE, ONCE, FOR_EXPERIMENT, ALWAYS] = [
	"Refuse",
	"Allow once",
	"Allow once, for this experiment",
	"Always allow in this project",
];

interface Needs {
	readonly settings: SettingsStore;
	readonly sandbox: { readonly portGrant: PortGrant };
	readonly experiments: ExperimentsPort;
}

/** Asks whether commands may open local ports, where the backend cannot keep them from the machine's own. */
export class LocalPortsQuestion {
	private readonly needs: Needs;
	private readonly inTurn = createQueue();
	private isRefused = false;

	constructor(needs: Needs) {
		this.needs = needs;
	}

	/** Returns a sentence for the model. A refusal holds for the session. */
	ask(command: string, ctx: ExtensionContext): Promise<string> {
		const { settings, sandbox } = this.needs;
		const isAllowed = (): boolean => settings.current.sharedLocalPorts || sandbox.portGrant.covers(command, ctx.signal);
		// An answer given while this question waited may cover it.
		return this.inTurn(async () => {
			if (!isAllowed() && !this.isRefused && canAsk(settings, ctx)) await this.askNow(command, ctx);
			return isAllowed()
				? "It could not open a local port, but the user has now allowed that: run the same command again."
				: 'It could not open a local port. The user can allow that with "sharedLocalPorts".';
		});
	}

	private async askNow(command: string, ctx: ExtensionContext): Promise<void> {
		const { settings, sandbox, experiments } = this.needs;
		const { signal } = ctx;
		const experiment = experiments.current;
		const choice = await show(command, [REFUSE, experiment ? FOR_EXPERIMENT : ONCE, ALWAYS], ctx);
		if (choice === ALWAYS)
			await acceptSharedLocalPorts(settings, ctx).catch((error) => notify(ctx, messageOf(error), "warning"));
		else if (choice === ONCE || choice === FOR_EXPERIMENT) {
			const isExperimentRunning = experiment && (() => experiments.current === experiment);
			sandbox.portGrant.give({ command, signal, isExperimentRunning });
		}
		// An interrupted question had no answer.
		else this.isRefused = !signal?.aborted;
	}
}

async function show(command: string, choices: string[], ctx: ExtensionContext): Promise<string | undefined> {
	const { signal } = ctx;
	const text = spelledOut(command);
	if (ctx.mode !== "tui")
		return ctx.ui.select([TITLE, text, NOTE].join("\n"), choices, { signal, blockedKind: "permission" });
	const index = await showPanel(ctx, {
		title: TITLE,
		body: () => text.split("\n"),
		notes: (theme) => [theme.fg("muted", NOTE)],
		choices,
		signal,
	});
	return index === undefined ? undefined : choices[index];
}
