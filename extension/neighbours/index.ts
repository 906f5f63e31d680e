import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { load } from "../../lib/lazy.ts";
import { NOTE_TOOLS } from "../../policy/tools.ts";
import type { Modes } from "../mode/modes.ts";
import type { Tools } from "../pi/tools.ts";
import { GuardedRuns } from "./guarded-runs.ts";
import { ADAPTER, adapterTool } from "./mcp-adapter.ts";
import { belongsTo, type KnownTool, type Package } from "./neighbour.ts";
import type { PiSubagents } from "./pi-subagents.ts";
import { TINTINWEB_SUBAGENTS, tintinwebTool } from "./tintinweb-subagents.ts";

const PI_SUBAGENTS = { name: "pi-subagents", since: "0.88.1" };
/** What pi-subagents gives a child to answer with, or to see a diff. Pi knows them by no package. */
const CHILD_TOOLS = ["contact_supervisor", "structured_output", "watchdog_diff"];

type NeighbourModes = Pick<Modes, "current" | "isChild" | "onStart" | "onSwitch">;

/** What is known of the tools of other extensions. None of them is a dependency. */
export class Neighbours {
	private readonly pi: ExtensionAPI;
	private readonly modes: NeighbourModes;
	private readonly tools: Tools;
	private readonly runs = new GuardedRuns();
	private readonly memberships = new Map<string, boolean>();
	private subagents: PiSubagents | undefined;

	constructor(pi: ExtensionAPI, modes: NeighbourModes, tools: Tools) {
		this.pi = pi;
		this.modes = modes;
		this.tools = tools;
		modes.onStart((ctx) => this.guardChildren(ctx));
		modes.onSwitch((ctx) => this.guardChildren(ctx));
		pi.on("session_shutdown", () => this.subagents?.release());
		pi.on("tool_result", ({ input, details }) => this.runs.note(input, details));
	}

	tool(name: string): KnownTool | undefined {
		if (this.isAdapterTool(name)) return adapterTool(name);
		if (this.modes.isChild && CHILD_TOOLS.includes(name)) return {};
		if (this.provides(PI_SUBAGENTS, name)) return this.subagents?.tool(name);
		// Its children take the mode from the environment.
		if (this.modes.current !== "off" && this.provides(TINTINWEB_SUBAGENTS, name))
			return tintinwebTool(name, this.pi, this.runs);
		return NOTE_TOOLS.some((source) => source.tool === name && this.provides(source, name)) ? {} : undefined;
	}

	/** False for a version that is not known. Its tools are then judged as any stranger's, and not their calls again. */
	get hasAdapter(): boolean {
		return this.pi.getAllTools().some(({ name }) => this.isAdapterTool(name));
	}

	isAdapterTool(name: string): boolean {
		return this.provides(ADAPTER, name);
	}

	private provides(source: Package, toolName: string): boolean {
		const owner = this.tools.owner(toolName);
		const key = `${source.name} ${owner}`;
		if (!this.memberships.has(key)) this.memberships.set(key, belongsTo(owner, source));
		return this.memberships.get(key) === true;
	}

	private async guardChildren(ctx: ExtensionContext): Promise<void> {
		const path = this.provides(PI_SUBAGENTS, "subagent") && this.tools.owner("subagent");
		if (!path) return;
		const { PiSubagents } = await load(() => import("./pi-subagents.ts"));
		this.subagents ??= new PiSubagents(path, this.runs);
		if (this.modes.current !== "off") await this.subagents.require(ctx);
		// The mode may have ended meanwhile.
		if (this.modes.current === "off") this.subagents.release();
	}
}
