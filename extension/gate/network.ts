import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Lazy, lazy } from "../../lib/lazy.ts";
import { count, messageOf, oneLine } from "../../lib/text.ts";
import type { Gateway } from "../../sandbox/backend.ts";
import type { Authority } from "../../sandbox/network/authority.ts";
import type { Client } from "../../sandbox/network/filter.ts";
import { NetworkGateway, type Rules } from "../../sandbox/network/gateway.ts";
import { hintsFor } from "../../sandbox/network/hints.ts";
import { destinationOf, judgeHost, nameOf } from "../../sandbox/network/hosts.ts";
import { sentenceFor } from "../../sandbox/network/refusal.ts";
import { findProject } from "../../sandbox/project/root.ts";
import { withoutPreload } from "../mode/children.ts";
import type { SettingsStore } from "../settings/store.ts";
import { HostAsker } from "./ask/hosts.ts";

export interface NetworkUse {
	readonly gateway: Gateway | "none";
	/** Sentences on what the command ran into. `text` is the command and its output, from which hints are drawn. */
	end(text?: string, calledPorts?: readonly number[]): string[];
}

/** A contained command that is running. */
interface Command {
	readonly ctx: ExtensionContext;
	/** Aborted when the command ends or the run is interrupted. */
	readonly signal: AbortSignal;
	readonly sentences: Set<string>;
	/** The hosts that it waits for the user to decide. */
	readonly waiting: Set<string>;
}

const MAX_SENTENCES = 5;
const MAX_KEPT = 100;

/** Gives each contained command its way out to the network, and tells it afterwards what was refused. */
export class Network {
	private readonly settings: SettingsStore;
	private readonly asker: HostAsker;
	private readonly running = new Map<string, Command>();
	/** What processes ran into that outlived their commands. The next result says it. */
	private readonly unreported = new Set<string>();
	private readonly authority: Lazy<Authority>;
	private readonly network = lazy(() =>
		NetworkGateway.open(this.project, withoutPreload(process.env), () => this.rules(), this.authority.get()),
	);
	private project = "";
	private commands = 0;

	constructor(settings: SettingsStore, authority: Lazy<Authority>) {
		this.authority = authority;
		this.settings = settings;
		this.asker = new HostAsker(settings);
	}

	/** Called before each contained command, and never throws. `end` must follow, whatever becomes of the command. */
	async begin(ctx: ExtensionContext): Promise<NetworkUse> {
		if (!this.settings.current.network) return { gateway: "none", end: () => [] };
		this.project ||= findProject(ctx.cwd).top;
		const tag = `command${++this.commands}`;
		let gateway: Gateway;
		try {
			const network = await this.network.get();
			gateway = network.gateway(tag, (given = "") =>
				/^command\d+$/.test(given) ? this.client(network, given, true) : this.client(network, tag, false),
			);
		} catch (error) {
			return { gateway: "none", end: () => [`Network: it is off, as it could not be set up (${messageOf(error)}).`] };
		}
		const ended = new AbortController();
		const signal = ctx.signal ? AbortSignal.any([ctx.signal, ended.signal]) : ended.signal;
		const command: Command = { ctx, signal, sentences: new Set(), waiting: new Set() };
		this.running.set(tag, command);
		return {
			gateway,
			end: (text = "", calledPorts = []) => {
				if (!this.running.delete(tag)) return [];
				ended.abort();
				return this.report(command, hintsFor(text, gateway.ports, calledPorts));
			},
		};
	}

	/** Lines for the status. */
	describe(): string[] {
		const rules = this.rules();
		if (!rules) return ["Network: off for contained commands."];
		const mirrors = this.network.loaded?.access().mirrors.map((mirror) => nameOf(mirror)) ?? [];
		const hosts = [...(rules.registries ? ["package registries"] : []), ...mirrors, ...rules.allow];
		const others = this.settings.current.onUnknown === "block" ? "are refused" : "ask";
		const lines = [`Network: GET and HEAD only, to ${hosts.join(", ") || "no host"}. Other hosts ${others}.`];
		if (rules.localPorts.length > 0)
			lines.push(
				`Warning: unfiltered local ports ${rules.localPorts.join(", ")}. Commands can change whatever listens there.`,
			);
		return lines;
	}

	async close(): Promise<void> {
		if (this.commands > 0) (await this.network.get().catch(() => undefined))?.close();
	}

	private rules(): Rules | false {
		const { network } = this.settings.current;
		return network && { ...network, allow: [...network.allow, ...this.asker.allowedForSession] };
	}

	/** `isSigned`: the request itself named the command. Otherwise it only came through that command's gateway. */
	private client(network: NetworkGateway, tag: string, isSigned: boolean): Client {
		return {
			access: () => network.access(),
			ask: async (name, url) => {
				const isAllowed = (): boolean => {
					const destination = destinationOf(new URL(url));
					return destination !== undefined && judgeHost(destination, network.access()) === "allowed";
				};
				// Between commands there may be no run, and a dialog would land in whatever the user is typing.
				const during = this.running.get(tag) ?? [...this.running.values()].at(-1);
				during?.waiting.add(name);
				return this.asker.ask(name, url, during, isAllowed).finally(() => during?.waiting.delete(name));
			},
			report: (refusal) => {
				const owner = this.running.get(tag);
				// The command that was waiting has said so.
				if (!owner && refusal.kind === "host" && refusal.answer === "unanswered") return;
				const isEarlier = isSigned && !owner;
				const sentence = oneLine(sentenceFor(refusal), 700);
				const sentences = owner?.sentences ?? this.unreported;
				if (sentences.size < MAX_KEPT)
					sentences.add(isEarlier ? sentence.replace(":", " (a background process):") : sentence);
			},
		};
	}

	private report({ sentences, waiting }: Command, hints: readonly string[]): string[] {
		const unanswered = [...waiting].map((name) => sentenceFor({ kind: "host", name, answer: "unanswered" }));
		const all = [...new Set([...sentences, ...unanswered, ...hints, ...this.unreported])];
		this.unreported.clear();
		const more = all.length - MAX_SENTENCES;
		return more > 1 ? [...all.slice(0, MAX_SENTENCES), `Network: at least ${count(more, "more refusal")}.`] : all;
	}
}
