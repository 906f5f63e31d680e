import type {
	ExtensionAPI,
	ExtensionContext,
	SessionShutdownEvent,
	SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { notify } from "../ui/notify.ts";
import { holdEnvironment } from "./environment.ts";
import { isOurs, lastStored, store } from "./log.ts";
import type { SettingsStore } from "./settings/store.ts";
import { type ActiveMode, MODE_VARIABLE, type Mode, processState, type SessionRules, TITLES, toMode } from "./state.ts";

const FOOTERS: Readonly<Record<Mode, string | undefined>> = { off: undefined, discuss: "💬 discuss", plan: "📋 plan" };

type Listener = (ctx: ExtensionContext) => unknown;
type StartListener = (ctx: ExtensionContext, reason: SessionStartEvent["reason"]) => unknown;

/** Owns the mode. The gate, the footer and the notices all derive from `mode`, and only the user's acts call `set`. */
export class ModeController {
	readonly pi: ExtensionAPI;
	readonly settings: SettingsStore;
	/** What the user has allowed for this session. */
	sessionRules: SessionRules = { commands: [], tools: [] };
	/** The mode for the session that is about to replace this one, if it is not the current mode. */
	nextSessionMode: Mode | undefined;
	// A host that never starts the session still gets the guard of its parent.
	private current: Mode = toMode(process.env[MODE_VARIABLE]) ?? "off";
	private readonly activate: () => Promise<unknown>;
	private readonly switchListeners: Listener[] = [];
	private readonly startListeners: StartListener[] = [];

	/** `activate` loads the features, which then add their listeners. It is called once the session has a use for them. */
	constructor(pi: ExtensionAPI, settings: SettingsStore, activate: () => Promise<unknown>) {
		this.pi = pi;
		this.settings = settings;
		this.activate = activate;
	}

	get mode(): Mode {
		return this.current;
	}

	/** The mode to name in a message. A call that is being judged can outlast the mode. */
	get activeMode(): ActiveMode {
		return this.current === "off" ? "discuss" : this.current;
	}

	/** Whether an unproven call that cannot be contained is asked about, rather than refused. */
	canAsk(ctx: ExtensionContext): boolean {
		return ctx.hasUI && this.settings.current.onUnknown === "ask";
	}

	/** Called after the user switches the mode. */
	onSwitch(listener: Listener): void {
		this.switchListeners.push(listener);
	}

	/** Called when a session starts that has the mode on, or has entries of ours. */
	onStart(listener: StartListener): void {
		this.startListeners.push(listener);
	}

	/** Sets the mode as the table in docs/commands.md says. `flagged` is the mode that the command line asks for. */
	async start({ reason }: SessionStartEvent, ctx: ExtensionContext, flagged: Mode | undefined): Promise<void> {
		const state = processState();
		const handover = reason === "startup" ? undefined : state.handover;
		if (handover) state.handover = undefined;
		if (handover && reason === "reload") this.sessionRules = handover.sessionRules;

		const saved = toMode(lastStored(ctx, "mode")?.mode);
		const given = reason === "resume" ? undefined : (handover?.mode ?? flagged ?? toMode(process.env[MODE_VARIABLE]));
		// Pi goes on after a throw in this hook, so the gate closes before anything that can fail.
		this.current = given ?? saved ?? this.settings.current.startIn;
		try {
			await this.settings.load(ctx);
			this.current = given ?? saved ?? this.settings.current.startIn;
		} finally {
			this.show(ctx);
		}
		const needsNoEntry = saved === undefined && this.current === "off" && this.settings.current.startIn === "off";
		if (saved !== this.current && !needsNoEntry) store(this.pi, "mode", { mode: this.current });
		if (reason === "resume" && handover && handover.mode !== this.current) {
			const title = TITLES[this.current === "off" ? (handover.mode as ActiveMode) : this.current];
			notify(ctx, `${title} is ${this.current === "off" ? "off" : "on"} in this session.`, "warning");
		}
		if (this.current === "off" && !ctx.sessionManager.getEntries().some(isOurs)) return;
		await this.activate();
		for (const listener of this.startListeners) await listener(ctx, reason);
	}

	stop({ reason }: SessionShutdownEvent): void {
		const handover = { mode: this.nextSessionMode ?? this.current, sessionRules: this.sessionRules };
		if (reason !== "quit") processState().handover = handover;
		holdEnvironment(this, "off");
	}

	async set(mode: Mode, ctx: ExtensionContext): Promise<void> {
		if (mode === this.current) return;
		this.current = mode;
		this.show(ctx);
		store(this.pi, "mode", { mode });
		await this.activate();
		await Promise.all(this.switchListeners.map((listener) => listener(ctx)));
	}

	/** Switches the mode, and says so. */
	async switchTo(mode: Mode, ctx: ExtensionContext): Promise<void> {
		if (mode === "off") {
			notify(ctx, `${TITLES[this.activeMode]} is off. The model can make changes.`);
		} else notify(ctx, `${TITLES[mode]} is on. The model can look at everything and change nothing.`);
		await this.set(mode, ctx);
	}

	toggle(mode: ActiveMode, ctx: ExtensionContext): Promise<void> {
		return this.switchTo(this.current === mode ? "off" : mode, ctx);
	}

	/** How the user types one of our commands. Pi numbers a command that two extensions register. */
	commandName(mode: ActiveMode): string {
		const wanted = this.settings.registered[mode].command;
		const isWanted = ({ name, description }: { name: string; description?: string | undefined }): boolean =>
			name.replace(/:\d+$/, "") === wanted && description === DESCRIPTIONS[mode];
		return `/${this.pi.getCommands().find(isWanted)?.name ?? wanted}`;
	}

	private show(ctx: ExtensionContext): void {
		holdEnvironment(this, this.current);
		ctx.ui.setStatus("discuss-mode", FOOTERS[this.current]);
	}
}

export const DESCRIPTIONS: Readonly<Record<ActiveMode, string>> = {
	discuss: "Discuss mode: the model can look at everything and change nothing",
	plan: "Plan mode: agree on a checklist before anything is changed",
};
