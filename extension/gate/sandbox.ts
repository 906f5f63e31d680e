import { join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { lazy, load } from "../../lib/lazy.ts";
import { real } from "../../lib/paths.ts";
import { messageOf, oneLine } from "../../lib/text.ts";
import type { Contained, Failure, Hidden, Session, Shell } from "../../sandbox/backend.ts";
import { Secrets } from "../../sandbox/hidden/index.ts";
import { type Opened, openSandbox } from "../../sandbox/index.ts";
import { findProject } from "../../sandbox/project/root.ts";
import type { Tools } from "../pi/tools.ts";
import type { SettingsStore } from "../settings/store.ts";
import { PortGrant } from "./port-grant.ts";

interface Needs {
	readonly settings: SettingsStore;
	readonly tools: Tools;
	readonly shell: Shell;
}

/** What confined code may reach, and what it ran into on the network. */
export interface Limits extends Omit<Contained, "writes"> {
	networkNotes(output: string, calledPorts?: readonly number[]): string[];
}

/** `isChosen` says that the user has chosen to do without a sandbox. */
type Found = Opened & { readonly isChosen?: boolean };

const without = (failure: Failure, isChosen = false): Found => ({ session: undefined, failures: [failure], isChosen });

/** This Pi session's sandbox: opens the best backend that the settings and the bash tool permit, and sets its limits. */
export class Sandbox {
	readonly network;
	readonly portGrant = new PortGrant();
	private readonly needs: Needs;
	private open: { readonly settings: string; readonly opened: Promise<Opened> } | undefined;
	private breakage: string | undefined;
	private hiding: Secrets | undefined;

	constructor(needs: Needs) {
		this.needs = needs;
		this.network = lazy(async () => new (await load(() => import("./network.ts"))).Network(needs));
	}

	/** The first call runs the self-test. */
	async get(ctx: ExtensionContext): Promise<Found> {
		const { settings, tools, shell } = this.needs;
		const { sandbox, backend, sizeLimitMiB, sharedSignals } = settings.current;
		if (sandbox === "off") return without({ why: 'the "sandbox" setting is "off"' }, true);
		const owner = tools.owner("bash");
		if (owner === undefined) return without({ why: "this Pi has no bash tool" }, true);
		// Its commands may run on another machine, or not through a shell at all.
		if (tools.provider("bash") === "another") {
			const why = `another extension provides the bash tool (${owner})`;
			return without({ why, remedy: "Disable that extension to get it." });
		}
		if (this.open) return this.open.opened;
		this.open = {
			settings: this.fingerprint,
			opened: openSandbox(backend, {
				cwd: real(ctx.cwd) ?? ctx.cwd,
				shell,
				programFolders: [join(getAgentDir(), "bin")],
				maxBytes: sizeLimitMiB * 2 ** 20,
				sharedSignals,
				onProgress: (text) => this.open && ctx.ui.setStatus("discuss-mode-progress", text),
			}),
		};
		// Pi has nothing else to do during the self-test. A failure is met again by the command that needs it.
		if (settings.current.network)
			this.network
				.get()
				.then(({ authority }) => authority.get())
				.catch(() => {});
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
		return this.secrets(ctx).resolve(this.needs.settings.current.hide, { withCredentials });
	}

	async limits(
		ctx: ExtensionContext,
		{ isOnline, command }: { isOnline: boolean; command?: string | undefined },
	): Promise<Limits> {
		const { network, sharedLocalPorts } = this.needs.settings.current;
		const hide = await this.hidden(ctx, { withCredentials: true });
		const use = network === false || !isOnline ? undefined : await (await this.network.get()).begin(ctx);
		return {
			hide,
			mayListen: sharedLocalPorts || this.portGrant.covers(command, ctx.signal),
			network: use?.gateway ?? "none",
			networkNotes: (output, calledPorts) => use?.end(output, calledPorts) ?? [],
		};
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
	}

	private get fingerprint(): string {
		const { backend, sizeLimitMiB, sharedSignals } = this.needs.settings.current;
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
