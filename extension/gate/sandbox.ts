import { join } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { lazy, load } from "../../lib/lazy.ts";
import { real } from "../../lib/paths.ts";
import { messageOf, oneLine } from "../../lib/text.ts";
import type { Contained, Failure, Hidden, Session } from "../../sandbox/backend.ts";
import { Secrets } from "../../sandbox/hidden/index.ts";
import { type Opened, openSandbox } from "../../sandbox/index.ts";
import { createAuthority } from "../../sandbox/network/authority.ts";
import { findProject } from "../../sandbox/project/root.ts";
import { type PiShell, shellOf } from "../pi/shell.ts";
import { Tools } from "../pi/tools.ts";
import type { SettingsStore } from "../settings/store.ts";
import { PortGrant } from "./port-grant.ts";

/** What confined code may reach, and what it ran into on the network. */
export interface Limits extends Omit<Contained, "writes"> {
	networkNotes(output: string, calledPorts?: readonly number[]): string[];
}

/** `isChosen` says that the user has chosen to do without a sandbox. */
type Found = Opened & { readonly isChosen?: boolean };

const MAX_HEAD_START_MS = 200;

const without = (failure: Failure, isChosen = false): Found => ({ session: undefined, failures: [failure], isChosen });

/** This Pi session's sandbox: opens the best backend that the settings and the bash tool permit, and sets its limits. */
export class Sandbox {
	readonly network;
	readonly portGrant = new PortGrant();
	readonly tools: Tools;
	readonly shell: PiShell;
	private readonly settings: SettingsStore;
	/** Its key takes long to make, but on another thread. */
	private readonly authority = lazy(createAuthority);
	private open: { readonly settings: string; readonly opened: Promise<Opened> } | undefined;
	private breakage: string | undefined;
	private hiding: Secrets | undefined;
	/** The limits are slow to work out the first time, so that is done during the self-test. */
	private rehearsal: Promise<unknown> | undefined;

	constructor(pi: ExtensionAPI, settings: SettingsStore) {
		this.settings = settings;
		this.tools = new Tools(pi);
		// Pi, too, reads its shell settings once, when it loads extensions.
		this.shell = shellOf(pi.getSettings());
		this.network = lazy(async () => new (await load(() => import("./network.ts"))).Network(settings, this.authority));
	}

	/**
	 * Opens it ahead of the first prompt, which meets any failure again. Returns once the self-test has begun: its
	 * processes can then run while Pi loads code, which would have held up each step before it.
	 */
	prepare(ctx: ExtensionContext): Promise<unknown> {
		return new Promise((resolve) => {
			setTimeout(resolve, MAX_HEAD_START_MS).unref();
			const onSelfTest = (): void => {
				resolve(undefined);
				this.rehearsal ??= this.ownLimits(ctx).catch(() => {});
			};
			this.get(ctx, onSelfTest).then(resolve, resolve);
		});
	}

	/** The first call runs the self-test. */
	async get(ctx: ExtensionContext, onSelfTest?: () => void): Promise<Found> {
		const { settings, tools, shell } = this;
		const { sandbox, backend, sizeLimitMiB, sharedSignals } = settings.current;
		if (sandbox === "off") return without({ why: 'the "sandbox" setting is "off"' }, true);
		// Between runs, another extension may have brought a bash tool.
		if (ctx.isIdle()) tools.forget();
		const owner = tools.owner("bash");
		if (owner === undefined) return without({ why: "this Pi has no bash tool" }, true);
		// Its commands may run on another machine, or not through a shell at all.
		if (tools.provider("bash") === "another") {
			const why = `another extension provides the bash tool (${owner})`;
			return without({ why, remedy: "Disable that extension to get it." });
		}
		if (this.open) return this.open.opened;
		if (settings.current.network) this.authority.get().catch(() => {});
		this.open = {
			settings: this.fingerprint,
			opened: openSandbox(backend, {
				cwd: real(ctx.cwd) ?? ctx.cwd,
				shell,
				programFolders: [join(getAgentDir(), "bin")],
				maxBytes: sizeLimitMiB * 2 ** 20,
				sharedSignals,
				onProgress: (text) => this.open && ctx.ui.setStatus("discuss-mode-progress", text),
				onSelfTest,
			}),
		};
		return this.open.opened;
	}

	/** Why it must be closed and opened anew, if it must. */
	get staleCause(): string | undefined {
		return this.open && (this.open.settings === this.fingerprint ? this.breakage : "its settings changed");
	}

	markBroken(cause: unknown): void {
		this.breakage = oneLine(messageOf(cause), 200);
	}

	secrets({ cwd }: ExtensionContext): Secrets {
		if (this.hiding) return this.hiding;
		const folder = real(cwd) ?? cwd;
		const project = findProject(folder).top;
		this.hiding = new Secrets({ project, cwd: folder, agentFolder: getAgentDir() });
		return this.hiding;
	}

	hidden(ctx: ExtensionContext, { withCredentials }: { withCredentials: boolean }): Promise<Hidden> {
		return this.secrets(ctx).resolve(this.settings.current.hide, { withCredentials });
	}

	async limits(
		ctx: ExtensionContext,
		{ isOnline, command }: { isOnline: boolean; command?: string | undefined },
	): Promise<Limits> {
		const { network, sharedLocalPorts } = this.settings.current;
		const hide = await this.hidden(ctx, { withCredentials: true });
		const use = network === false || !isOnline ? undefined : await (await this.network.get()).begin(ctx);
		return {
			hide,
			mayListen: sharedLocalPorts || this.portGrant.covers(command, ctx.signal),
			network: use?.gateway ?? "none",
			networkNotes: (output, calledPorts) => use?.end(output, calledPorts) ?? [],
		};
	}

	/** For the extension's own work, which has no result to put notes on the network into. */
	async ownLimits(ctx: ExtensionContext): Promise<Omit<Limits, "networkNotes">> {
		const { networkNotes, ...limits } = await this.limits(ctx, { isOnline: true });
		networkNotes("");
		return limits;
	}

	/** Makes the user's latest files visible. */
	async refresh(): Promise<void> {
		await (await this.open?.opened)?.session?.refresh().catch((error: unknown) => this.markBroken(error));
	}

	async close(): Promise<void> {
		const { open } = this;
		this.open = undefined;
		this.breakage = undefined;
		await (await open?.opened.catch(() => undefined))?.session?.close();
		await this.rehearsal;
	}

	private get fingerprint(): string {
		const { backend, sizeLimitMiB, sharedSignals } = this.settings.current;
		return `${backend} ${sizeLimitMiB} ${sharedSignals === true}`;
	}
}

export function isHiding({ current: { hide } }: Pick<SettingsStore, "current">): boolean {
	return hide.paths.length > 0 || hide.variables.length > 0;
}

/** Their causes as one sentence, and then what the user can do. */
export function describeFailures(failures: readonly Failure[]): string {
	const remedies = new Set(failures.flatMap(({ remedy }) => remedy ?? []));
	return [`${failures.map(({ why }) => why).join(", and ")}.`, ...remedies].join(" ");
}

/** A clause, or nothing if experiments are available. */
export function whyNoExperiments(
	settings: Pick<SettingsStore, "current">,
	session: Session | undefined,
): string | undefined {
	if (!settings.current.experiments) return "the settings turn experiments off";
	return session?.abilities.isWritable
		? undefined
		: "experiments need a sandbox with a private copy, and there is none here";
}
