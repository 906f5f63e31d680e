import { existsSync, readFileSync } from "node:fs";
import {
	type ExtensionAPI,
	type ExtensionContext,
	parseArgs,
	type SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { announce } from "../pi/events.ts";
import { isOurs, store } from "../pi/log.ts";
import type { SettingsStore } from "../settings/store.ts";
import { notify } from "../ui/notify.ts";
import type { ModeParts } from "./register.ts";
import { type ActiveMode, MODE_VARIABLE, type Mode, PARENT_VARIABLE, processState, TITLES, toMode } from "./state.ts";

const FOOTERS: Readonly<Record<Mode, string | undefined>> = { off: undefined, discuss: "💬 discuss", plan: "📋 plan" };

type Listener = (ctx: ExtensionContext) => unknown;
type StartListener = (ctx: ExtensionContext, reason: SessionStartEvent["reason"]) => unknown;

/** Owns the mode. The gate, the footer and the notices all derive from `current`, and only the user's acts call `set`. */
export class Modes {
	private readonly pi: ExtensionAPI;
	private readonly settings: SettingsStore;
	/** The mode for the session that is about to replace this one, if it is not the current mode. */
	nextSessionMode: Mode | undefined;
	/** Whether another session, with the mode on, has started this one, and no user sits in front of it. */
	isChild = parentProcess() !== undefined;
	// A host that never starts the session still gets the guard of its parent.
	private mode: Mode = toMode(process.env[MODE_VARIABLE]) ?? "off";
	/** The mode of the environment, which is off before the session starts and after it ends. */
	private held: Mode = "off";
	private parts: ModeParts | undefined;
	private loading: Promise<unknown> | undefined;
	private hasStopped = false;
	private readonly activate: () => Promise<unknown>;
	private readonly prepare: Listener;
	private readonly switchListeners: Listener[] = [];
	private readonly leaveListeners: Listener[] = [];
	private readonly startListeners: StartListener[] = [];

	/**
	 * `activate` loads the features, which then add their listeners. It is called once the session has a use for them.
	 * `prepare` begins what the first prompt in a mode would have to wait for.
	 */
	constructor(pi: ExtensionAPI, settings: SettingsStore, activate: () => Promise<unknown>, prepare: Listener) {
		this.pi = pi;
		this.settings = settings;
		this.activate = activate;
		this.prepare = prepare;
		// With the mode off nothing else reads the settings, and the footer would go on naming a fault that is mended.
		pi.on("agent_start", (_event, ctx) => (settings.problem ? settings.load(ctx) : undefined));
	}

	get current(): Mode {
		return this.mode;
	}

	/** The mode to name in a message. A call that is being judged can outlast the mode. */
	get active(): ActiveMode {
		return this.mode === "off" ? "discuss" : this.mode;
	}

	/** Called after the user switches the mode. */
	onSwitch(listener: Listener): void {
		this.switchListeners.push(listener);
	}

	/** Called after the user has turned the mode off, and nothing else: not after the approval of a plan. */
	onLeave(listener: Listener): void {
		this.leaveListeners.push(listener);
	}

	attach(parts: ModeParts): void {
		this.parts = parts;
		if (!this.isChild) parts.hold(this.held);
	}

	/** Called when a session starts that has the mode on, or has entries of ours. */
	onStart(listener: StartListener): void {
		this.startListeners.push(listener);
	}

	/** Sets the mode as the table in docs/commands.md says. `flagged` is the mode that the command line asks for. */
	async start({ reason }: SessionStartEvent, ctx: ExtensionContext, flagged: Mode | undefined): Promise<void> {
		this.hasStopped = false;
		const state = processState();
		const handover = reason === "startup" ? undefined : state.handover;
		this.isChild = flagged === undefined && hasParent(ctx);
		// The later sessions of this Pi are the user's too.
		if (!this.isChild && state.holders.size === 0) delete process.env[PARENT_VARIABLE];
		if (handover) state.handover = undefined;
		if (handover && reason === "reload") this.settings.sessionRules = handover.sessionRules;
		if (handover) this.settings.lastGood = new Map([...(handover.lastGood ?? []), ...this.settings.lastGood]);

		const given = reason === "resume" ? undefined : (handover?.mode ?? flagged ?? toMode(process.env[MODE_VARIABLE]));
		const hasHistory = hasUsedModes(ctx);
		let stored: ReturnType<ModeParts["savedMode"]>;
		// Pi goes on after a throw in this hook, so the gate closes before anything that can fail.
		this.mode = given ?? (hasHistory ? "discuss" : this.settings.current.startIn);
		try {
			await Promise.all([this.settings.load(ctx), hasHistory && this.activate()]);
			stored = this.parts?.savedMode(ctx);
			this.mode = given ?? (stored === "damaged" ? "discuss" : stored) ?? this.settings.current.startIn;
		} finally {
			this.show(ctx);
		}
		const needsNoEntry = stored === undefined && this.mode === "off" && this.settings.current.startIn === "off";
		// A child only borrows its parent's mode. One that is resumed after that has ended is there to make changes.
		const own = this.isChild ? "off" : this.mode;
		if (stored !== own && !needsNoEntry) store(this.pi, "mode", { mode: own });
		if (stored === "damaged" && given === undefined) {
			notify(ctx, "Discuss mode is on, because the entry that holds this session's mode is damaged.", "warning");
		} else if (reason === "resume" && handover && handover.mode !== this.mode) {
			const title = TITLES[this.mode === "off" ? (handover.mode as ActiveMode) : this.mode];
			notify(ctx, `${title} is ${this.mode === "off" ? "off" : "on"} in this session.`, "warning");
		}
		if (needsNoEntry && !hasHistory) return;
		if (this.mode !== "off") await this.prepare(ctx);
		await this.activate();
		for (const listener of this.startListeners) await listener(ctx, reason);
	}

	async stop({ reason }: { readonly reason: string }): Promise<void> {
		const { sessionRules, lastGood } = this.settings;
		const handover = { mode: this.nextSessionMode ?? this.mode, sessionRules, lastGood };
		if (reason !== "quit") processState().handover = handover;
		this.hold("off");
		this.hasStopped = true;
		// Once this returns, Pi throws at whatever a switch still does with the session.
		await this.loading?.catch(() => {});
	}

	async set(mode: Mode, ctx: ExtensionContext): Promise<void> {
		if (mode === this.mode) return;
		this.mode = mode;
		this.show(ctx);
		store(this.pi, "mode", { mode });
		this.loading = Promise.all([this.settings.load(ctx), this.activate()]);
		await this.loading;
		if (this.hasStopped) return;
		if (this.mode !== "off") void this.prepare(ctx);
		await Promise.all(this.switchListeners.map((listener) => listener(ctx)));
	}

	/** Switches the mode, and says so. */
	async switchTo(mode: Mode, ctx: ExtensionContext): Promise<void> {
		if (mode === "off") {
			notify(ctx, `${TITLES[this.active]} is off. The model can make changes.`);
		} else notify(ctx, `${TITLES[mode]} is on. The model can look at everything and change nothing.`);
		const leaves = mode === "off" && this.mode !== "off";
		await this.set(mode, ctx);
		for (const listener of this.leaveListeners) if (leaves && this.mode === "off") await listener(ctx);
	}

	toggle(mode: ActiveMode, ctx: ExtensionContext): Promise<void> {
		return this.switchTo(this.mode === mode ? "off" : mode, ctx);
	}

	private hold(mode: Mode): void {
		this.held = mode;
		// A child has its parent's environment, which it may share with that parent or with the children that follow it.
		if (this.isChild) return;
		if (mode === "off" && processState().holders.size === 0) delete process.env[MODE_VARIABLE];
		this.parts?.hold(mode);
	}

	private show(ctx: ExtensionContext): void {
		const { mode, held: previous } = this;
		this.hold(mode);
		ctx.ui.setStatus("discuss-mode", FOOTERS[mode]);
		if (mode !== previous) announce(this.pi, "changed", { mode, previous });
	}
}

function parentProcess(): string | undefined {
	return (toMode(process.env[MODE_VARIABLE]) ?? "off") === "off" ? undefined : process.env[PARENT_VARIABLE];
}

function hasParent({ hasUI, mode, sessionManager }: ExtensionContext): boolean {
	const parent = parentProcess();
	if (parent === undefined) return false;
	// A program that embeds Pi can have several sessions in one process, each with a user of its own.
	if (parent === String(process.pid)) return !hasUI;
	// The user's own `pi -p`, from a `!` command or a script, leaves a session that they can open.
	const isPlainRun = mode === "print" && parseArgs(process.argv.slice(2)).print && sessionManager.getSessionFile();
	return mode !== "tui" && !isPlainRun;
}

/** The file also shows an entry of ours that Pi could not parse. */
function hasUsedModes({ sessionManager }: ExtensionContext): boolean {
	const file = sessionManager.getSessionFile() ?? "";
	return sessionManager.getEntries().some(isOurs) || (existsSync(file) && readFileSync(file).includes('"discuss-m'));
}
