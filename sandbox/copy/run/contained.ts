import { once } from "node:events";
import { type AddressInfo, createServer, type Server, type Socket } from "node:net";
import { attempt } from "../../../lib/attempt.ts";
import type { Gateway, Obstacle, Work, WorkspaceSettings } from "../../backend.ts";
import { guessFailure } from "../../guesses.ts";
import { IS_MAC } from "../../process/programs.ts";
import { environmentWithout, quote } from "../../process/shell-text.ts";
import { kill } from "../../process/spawn.ts";
import type { Rules } from "../confiner.ts";
import type { CopyContext } from "../context.ts";
import type { Copy } from "../copy.ts";
import { inspect } from "../files.ts";
import { homeVariables } from "../home.ts";
import type { Mapping } from "../mapping.ts";
import { mapArguments, mapCommand } from "../path-words.ts";
import type { Writer } from "../quota.ts";
import { allStorage } from "../roots.ts";
import type { Ended, Task, TaskIo } from "./jobs.ts";
import { obstaclesOf } from "./obstacles.ts";
import { exporting, scriptFor } from "./script.ts";
import { Supervisor } from "./supervisor.ts";

/** How much of the end of the output is looked at for guesses. */
const TAIL_LENGTH = 64 * 1024;

export type Limits = Omit<WorkspaceSettings, "signal">;

/** Limits with the same key can share a sandbox. */
export function keyOf({ network, hide, mayListen = false }: Limits): string {
	return JSON.stringify([
		network !== "none" && network.directPorts,
		hide.paths.toSorted(),
		hide.variables.toSorted(),
		mayListen,
	]);
}

/** A sandbox for code that nothing is known of: in a copy, or with none in the project, which is read-only. */
export class ContainedSandbox implements Writer {
	private readonly context: CopyContext;
	private readonly copy: Copy | undefined;
	private readonly ownHome: string | undefined;
	private readonly connections = new Set<Socket>();
	private supervisor: Supervisor | undefined;
	private proxy: Server | undefined;
	private gateway: Gateway | undefined;
	/** True if the sandbox was stopped for writing too much. */
	isOverLimit = false;

	/** `ownHome` takes the place of the session's home folder, but for the caches. */
	constructor(context: CopyContext, copy: Copy | undefined, ownHome?: string) {
		this.ownHome = ownHome;
		this.context = context;
		this.copy = copy;
	}

	get isRunning(): boolean {
		return this.supervisor?.isRunning === true && !this.isOverLimit;
	}

	/** After `end`, true if no process is left that could write in the copy. */
	get isEmpty(): boolean {
		return this.supervisor?.isEmpty ?? true;
	}

	hasBackgroundProcess(): boolean {
		return this.supervisor?.hasBackgroundProcess() ?? false;
	}

	ports(): number[] {
		return [...new Set(this.supervisor?.listeners().map(({ port }) => port))];
	}

	/** Ends the processes that listen on every address, and gives their ports. No confiner sees a `listen` without a `bind`. */
	endOpenServers(): number[] {
		const open = this.supervisor?.listeners().filter(({ isOnAnyAddress }) => isOnAnyAddress) ?? [];
		for (const { pid } of open) kill(pid);
		return open.map(({ port }) => port);
	}

	async start(limits: Limits, isWorkspace: boolean): Promise<void> {
		const { storage, live, quota } = this.context;
		live.add(this);
		if (limits.network !== "none") {
			this.proxy = createServer({ allowHalfOpen: true }, (connection) => this.accept(connection));
			await once(this.proxy.listen(0, "127.0.0.1").unref(), "listening");
		}
		const folder = storage.newName(storage.contained);
		this.supervisor = await Supervisor.start(folder, this.rules(limits, isWorkspace), this.context, isWorkspace);
		await quota.add(this);
	}

	async run(work: Work, limits: Limits, io: TaskIo): Promise<Ended> {
		const { quota, maxBytes } = this.context;
		if (!this.supervisor) throw new Error("the sandbox has ended");
		if (limits.network !== "none") this.gateway = limits.network;
		const mapping = this.copy?.mapping;
		const { mapped, hasPathAsText } = inCopy(work, mapping);
		const script = scriptFor(
			mapped,
			{
				mapping,
				hiddenVariables: limits.hide.variables,
				overrides: this.overrides(limits, "argv" in work ? process.env : work.env),
				maxFileBytes: maxBytes,
			},
			this.context,
		);
		const seen: Obstacle[] = [];
		let tail = "";
		const stdout: Task["stdout"] = (chunk) => {
			if ("command" in work) tail = (tail + chunk).slice(-TAIL_LENGTH);
			// Seatbelt reports no denials.
			if (IS_MAC && !limits.mayListen && guessFailure(String(chunk), "listen refused")) seen[0] = { kind: "listen" };
			return io.stdout(chunk);
		};
		const ended = await this.supervisor.run({ ...io, stdout, script });
		const obstacles = obstaclesOf("command" in work ? work.command : "", tail, ended, this.context.confiner);
		await quota.check();
		if (this.isOverLimit) seen.push({ kind: "size-limit" });
		return { status: ended.status, obstacles: [...obstacles, ...seen], ...(hasPathAsText && { hasPathAsText }) };
	}

	async bytesWritten(): Promise<number> {
		return (await this.copy?.bytesWritten()) ?? 0;
	}

	stop(): void {
		this.isOverLimit = true;
		void this.supervisor?.end();
	}

	async end(): Promise<void> {
		this.context.quota.delete(this);
		this.proxy?.close();
		await this.supervisor?.end();
		const { live, waiting } = this.context;
		if (this.isEmpty) live.delete(this);
		if (live.size === 0) for (const work of waiting.splice(0)) attempt(work);
		for (const connection of this.connections) connection.destroy();
		setImmediate(() => void this.supervisor?.remove());
	}

	private accept(connection: Socket): void {
		this.connections.add(connection.on("error", () => {}).on("close", () => this.connections.delete(connection)));
		if (this.gateway) this.gateway.accept(connection, "shared proxy");
		else connection.destroy();
	}

	private get proxyPort(): number | undefined {
		return (this.proxy?.address() as AddressInfo | null | undefined)?.port;
	}

	private rules({ network, hide, mayListen = false, isPublished }: Limits, isWorkspace: boolean): Rules {
		const { storage, pool } = this.context;
		const { copy } = this;
		const hidden = hide.paths.flatMap((path) => [path, copy?.mapping.path(path) ?? path]).filter(inspect);
		const foreign = allStorage().filter((root) => root !== storage.root);
		const homes = [storage.home, ...(this.ownHome ? [this.ownHome] : [])];
		return {
			writable: [storage.temp, ...homes, ...(copy?.mirrors.map((mirror) => mirror.copy) ?? [])],
			denied: [...new Set(hidden), storage.guarded, storage.sealed, ...pool.others(copy), ...foreign],
			// What still finds its way to the original must fail, rather than run the old code. Seatbelt cannot ask about each
			// file, so there the original stays readable for a single command, which starts out equal to it.
			watched: copy && (isWorkspace || !IS_MAC) ? copy.mirrors.map((mirror) => mirror.original) : [],
			// Python would take the compiled file on the strength of the source's time alone.
			mayRead: (path) => !path.endsWith(".pyc") && copy?.isUntouched(path) === true,
			hiddenVariables: hide.variables,
			network: {
				proxyPort: this.proxyPort,
				ports: network === "none" ? [] : network.directPorts,
				mayListen,
				ownPorts: isPublished ? () => this.ports() : undefined,
			},
		};
	}

	private overrides({ network, hide, mayListen, isPublished }: Limits, all: NodeJS.ProcessEnv): string {
		const { temp, home, shims } = this.context.storage;
		const mapping = this.copy?.mapping;
		const port = this.proxyPort;
		const env = environmentWithout(all, hide.variables);
		// The host's ports cannot be taken over, so the proxy is the only way to those that are filtered.
		const gateway =
			network !== "none" && port ? network.variables(port, mayListen || isPublished ? "direct" : "proxied") : undefined;
		const own = { ...homeVariables(home, { ...env, ...gateway }, mapping), HOME: this.ownHome ?? home };
		const lines = [exporting({ ...gateway, ...own, TMPDIR: temp, TMP: temp, TEMP: temp, TMPPREFIX: `${temp}/zsh` })];
		// pnpm 12 keeps its locks there, or else in /tmp.
		lines.push(exporting({ XDG_RUNTIME_DIR: temp }));
		lines.push(`export PATH=${shims}:$PATH\n`);
		// Java ignores TMPDIR, and keeps its performance counters in /tmp.
		lines.push(`export JAVA_TOOL_OPTIONS="\${JAVA_TOOL_OPTIONS-} -Djava.io.tmpdir=${temp} -XX:-UsePerfData"\n`);
		lines.push(this.context.confiner.setUp?.contained ?? "");
		if (isPublished) lines.push(this.context.confiner.loopbackOnly?.(shims) ?? "");
		if (!mapping) return lines.join("");
		const imported = this.context.editableFolders().map((folder) => mapping.path(folder));
		if (imported.length > 0)
			lines.push(`export PYTHONPATH=\${PYTHONPATH:+$PYTHONPATH:}${quote([imported.join(":")])}\n`);
		// Every file of a copy has another inode and ctime than the index says, and git would read them all again.
		return [...lines, gitSetting("core.checkStat", "minimal"), gitSetting("core.trustctime", "false")].join("");
	}
}

function inCopy(work: Work, mapping: Mapping | undefined): { mapped: Work; hasPathAsText?: boolean } {
	if (!mapping) return { mapped: work };
	if ("argv" in work) return { mapped: { argv: mapArguments(work.argv, mapping) } };
	const { text, hasPathAsText } = mapCommand(work.command, mapping);
	return { mapped: { ...work, command: text }, hasPathAsText };
}

function gitSetting(key: string, value: string): string {
	const index = "$((GIT_CONFIG_COUNT + 0))";
	return `export "GIT_CONFIG_KEY_${index}=${key}" "GIT_CONFIG_VALUE_${index}=${value}" "GIT_CONFIG_COUNT=$((GIT_CONFIG_COUNT + 1))"\n`;
}
