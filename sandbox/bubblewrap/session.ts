import type {
	Abilities,
	Contained,
	FreshWorkspace,
	Guarantee,
	Io,
	Outcome,
	Session,
	SessionOptions,
	Spec,
	Work,
	Workspace,
} from "../backend.ts";
import { Running } from "../process/running.ts";
import type { NamespaceHolder } from "./holder.ts";
import { launch, type WorkSandbox } from "./launch.ts";
import type { Layout } from "./layout.ts";
import type { Programs } from "./programs.ts";

/** What was found out and started when the session was opened. */
export interface BubblewrapContext {
	readonly options: SessionOptions;
	readonly layout: Layout;
	readonly programs: Programs;
	readonly holder: NamespaceHolder;
}

/** Runs work in sandboxes. What those look like is up to a subclass. */
export abstract class BubblewrapSession implements Session {
	abstract readonly abilities: Abilities;
	guarantees: readonly Guarantee[] = [];
	readonly project: string;
	protected readonly context: BubblewrapContext;
	private readonly running = new Running();

	constructor(context: BubblewrapContext) {
		this.context = context;
		this.project = context.layout.project;
	}

	abstract hasPrivateTemp(): boolean;
	abstract workspace(name: string, settings: Pick<Contained, "network" | "hide">): Promise<Workspace>;
	abstract freshWorkspace(settings: Pick<Contained, "network" | "hide">, from?: Workspace): Promise<FreshWorkspace>;
	abstract refresh(): Promise<void>;
	protected abstract sandboxFor(spec: Spec): Promise<WorkSandbox>;

	async setUp(): Promise<void> {}

	async warm(): Promise<void> {}

	exec(work: Work, spec: Spec, io: Io): Promise<Outcome> {
		return this.running.add(io, async (own) => launch(work, spec, await this.sandboxFor(spec), this.context, own));
	}

	pathInside(path: string): string {
		return path;
	}

	async close(): Promise<void> {
		await this.running.close();
		await this.context.holder.close();
	}
}
