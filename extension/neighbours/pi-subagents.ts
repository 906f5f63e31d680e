// pi-subagents can be told to load an extension into every child. What it does around a child, it does itself and
// unguarded: it saves the output, runs a `gate` command, makes a worktree. So only a plain launch is harmless.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { isAbsolute, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { load } from "../../lib/lazy.ts";
import { expandHome, followLinks, isInside, lineage, real } from "../../lib/paths.ts";
import { readText } from "../../lib/read.ts";
import { messageOf, oneLine } from "../../lib/text.ts";
import { words } from "../../policy/rules/rule.ts";
import { code } from "../../policy/verdict.ts";
import { findProject } from "../../sandbox/project/root.ts";
import type { GuardedRuns } from "./guarded-runs.ts";
import { type Fields, type KnownTool, readFields, strangeKey } from "./neighbour.ts";

/** Its tools that only wait, show something or pass a message. */
const OWN_TOOLS = ["subagents_enable", "bg_wait", "subagent_supervisor", "contact_supervisor"];
const HARMLESS_ACTIONS = words(`list get models children.list guide validate status doctor interrupt stop command.status
	lane.status mission.list mission.show refine.show schedule.list schedule.show schedule.history watchdog.status
	watchdog.check watchdog.recommend-model debug.run inspector.command`);
const MESSAGE_KEYS = "action id message mode index async";
const LAUNCH_KEYS = `agent task async model cwd output outputMode outputSchema context skill fast timeoutMs maxRuntimeMs
	toolTimeoutMs toolBudget usageBudget maxOutput includeProgress artifacts agentScope chatProgress control
	workflowRunId key label phase as globalConcurrencyLimit maxSubagentSpawnsPerRun checkpointBeforeDeadlineMs thinking
	preflight`;
/** The levels of `acceptance` that run no command. */
const PLAIN_ACCEPTANCE = /^\s*(?:auto|attested|checked|false)\s*$/;
const NOT_YET = "that is not set up yet";

interface Registry {
	registerRequiredChildExtensions(order: object): { dispose(): void };
}

interface Preflight {
	resolveSubagentLaunchContract(launch: object): Promise<
		| { readonly ok: false; readonly code: string; readonly message: string }
		| {
				readonly ok: true;
				readonly contract: {
					readonly agent: { readonly filePath: string };
					readonly roots: { readonly artifactsDir: string; readonly outputPath?: string };
					readonly tools: Readonly<Record<"toolExtensionPaths" | "configuredExtensions", readonly string[]>>;
				};
		  }
	>;
}

export class PiSubagents {
	private readonly path: string;
	private readonly runs: GuardedRuns;
	/** Or why there is none. */
	private requirement: { dispose(): void } | string = NOT_YET;

	/** `path` is that of its extension. */
	constructor(path: string, runs: GuardedRuns) {
		this.path = path;
		this.runs = runs;
	}

	/** Has every child of this session load the extension. One that cannot, such as another agent's CLI, does not start. */
	async require(ctx: ExtensionContext): Promise<void> {
		try {
			const registry = await this.import<Registry>("required-child-extensions");
			if (typeof this.requirement !== "string") return;
			this.requirement = registry.registerRequiredChildExtensions({
				sessionId: ctx.sessionManager.getSessionId(),
				extensions: [{ id: "pi-discuss-mode", path: join(import.meta.dirname, "../../index.ts") }],
				requireForAllRunners: true,
			});
		} catch (error) {
			this.requirement = oneLine(messageOf(error), 200);
		}
	}

	release(): void {
		if (typeof this.requirement !== "string") this.requirement.dispose();
		this.requirement = NOT_YET;
	}

	tool(name: string): KnownTool | undefined {
		if (OWN_TOOLS.includes(name)) return {};
		// `subagent_launch` is how it announces each child of a workflow.
		if (name !== "subagent" && name !== "subagent_launch") return undefined;
		return {
			doubt: (input, ctx) => this.doubt(input, ctx),
			mayReadFiles: ({ action }) => !HARMLESS_ACTIONS.includes(String(action)),
			guardsChildren: typeof this.requirement !== "string",
		};
	}

	private async doubt(input: Fields, ctx: ExtensionContext): Promise<string | undefined> {
		const { options, ...top } = input;
		const call: Fields = { ...(options as Fields), ...top };
		const { action } = top;
		if (HARMLESS_ACTIONS.includes(String(action))) return undefined;
		if (typeof this.requirement === "string")
			return `its subagents cannot be made to load the mode (${this.requirement})`;
		if (action && action !== "steer" && action !== "resume") return `${code(`subagent ${action}`)} may change files`;
		const doubt = action
			? (keyDoubt(call, MESSAGE_KEYS) ?? this.runs.doubtAbout(call.id))
			: await this.launchDoubt(call, ctx);
		if (!doubt) this.runs.expect(input);
		return doubt;
	}

	private async launchDoubt(call: Fields, ctx: ExtensionContext): Promise<string | undefined> {
		const { workflow: _workflow, script: _script, args: _args, tasks: _tasks, chain: _chain, ...shared } = call;
		const children = await childrenOf(call, ctx);
		if (!children?.length) return "it is not plain which subagents this workflow starts, and how";
		for (const child of children) {
			// A child's folder is relative to the workflow's. The rest of the workflow's fields also count for itself.
			const cwd = resolve(ctx.cwd, ...[shared.cwd, child.cwd].map((path) => expandHome(String(path ?? ""))));
			for (const launch of [
				{ ...shared, ...child },
				{ ...child, ...shared },
			]) {
				const doubt =
					keyDoubt(launch, LAUNCH_KEYS) ?? settingsDoubt(launch, ctx) ?? (await this.agentDoubt(launch, cwd, ctx));
				if (doubt) return doubt;
			}
		}
		return undefined;
	}

	private async agentDoubt(
		{ agent, output, agentScope }: Fields,
		cwd: string,
		ctx: ExtensionContext,
	): Promise<string | undefined> {
		if (!isInProject(cwd, ctx)) return "a subagent outside the project would not have its rules";
		const own = lineage(cwd).find((folder) => !isInside(ctx.cwd, folder) && existsSync(join(folder, ".pi")));
		if (own) return `a subagent there may load the extensions in ${code(join(own, ".pi"))}`;
		const { resolveSubagentLaunchContract } = await this.import<Preflight>("preflight");
		const result = await resolveSubagentLaunchContract({
			agent: String(agent),
			cwd,
			output,
			agentScope,
			runId: "run",
			projectTrusted: ctx.isProjectTrusted(),
			parentSessionId: ctx.sessionManager.getSessionId(),
			parentSessionFile: ctx.sessionManager.getSessionFile(),
		});
		// With these two it refuses the launch itself, and says why.
		if (!result.ok)
			return /^(?:missing_agent|unsupported_mode)$/.test(result.code) ? undefined : oneLine(result.message);
		const { toolExtensionPaths, configuredExtensions } = result.contract.tools;
		const extension = [...toolExtensionPaths, ...configuredExtensions].find((path) =>
			isInProject(resolve(cwd, expandHome(path)), ctx),
		);
		if (extension) return `the subagent would run the project's ${code(extension)} unguarded, as an extension`;
		const { artifactsDir, outputPath } = result.contract.roots;
		// The child of a workflow is announced with the whole path, which has the id of its run.
		const ownFolder = join(artifactsDir, "outputs", isAbsolute(String(output)) ? "" : "run");
		if (outputPath && !isInside(resolve(outputPath), ownFolder))
			return `pi-subagents would save the output as ${code(outputPath)}`;
		// It reads these files line by line, and takes some that are no valid YAML.
		const [, frontmatter = ""] = readText(result.contract.agent.filePath).split(/^\uFEFF?---/m);
		const lines = [...frontmatter.matchAll(/^\W*(acceptance|launcher)\W*?:(.*)/gm)];
		const [, key] = lines.find(([, name, value = ""]) => name !== "acceptance" || !PLAIN_ACCEPTANCE.test(value)) ?? [];
		return key && `the agent's ${code(key)} may make pi-subagents itself run commands`;
	}

	/** One of the package's public modules. */
	private import<Module>(name: string): Promise<Module> {
		const file = createRequire(real(this.path) ?? this.path).resolve(`pi-subagents/${name}`);
		return load(() => import(pathToFileURL(file).href));
	}
}

/** What the call says of each child that it starts, or nothing if that cannot be told. */
async function childrenOf(call: Fields, ctx: ExtensionContext): Promise<readonly Fields[] | undefined> {
	const { workflow, script, args, tasks, chain } = call;
	const steps = (list: unknown): Fields[] =>
		(Array.isArray(list) ? list : []).flatMap((step) => (step?.parallel ? steps(step.parallel) : { ...step }));
	if (workflow === "review" && !script) return [{ agent: "reviewer" }];
	if (workflow === "parallel" && !script) return steps((args as Fields | undefined)?.tasks);
	if (!workflow && !script) return tasks || chain ? [...steps(tasks), ...steps(chain)] : [{}];
	const { childrenInScript, scriptInReply } = await load(() => import("./subagent-workflows.ts"));
	const text = workflow ? String(workflow) === "true" && scriptInReply(ctx) : script;
	return typeof text === "string" ? childrenInScript(text) : undefined;
}

function keyDoubt(fields: Fields, known: string): string | undefined {
	const acceptance = PLAIN_ACCEPTANCE.test(String(fields.acceptance)) ? undefined : fields.acceptance;
	const isolation = fields.isolation === "none" ? undefined : fields.isolation;
	const key = strangeKey({ ...fields, acceptance, isolation }, known);
	return key && `with ${code(key)}, pi-subagents itself may change files or run commands`;
}

function settingsDoubt({ worktree }: Fields, ctx: ExtensionContext): string | undefined {
	const config = readFields(join(getAgentDir(), "extensions/subagent/config.json"));
	const leadsIntoProject = (path: unknown): boolean =>
		typeof path === "string" && isInProject(resolve(ctx.cwd, expandHome(path)), ctx);
	const missions = (config.missions ?? {}) as Fields;
	const writers = {
		worktree: worktree ?? config.worktree,
		artifactDir: config.artifactDir === "project",
		defaultSessionDir: leadsIntoProject(config.defaultSessionDir),
		singleRunOutputBaseDir: leadsIntoProject(config.singleRunOutputBaseDir),
		missions: [missions.directory, missions.globalIndexDir].some(leadsIntoProject),
		orcaProgressTabs: (config.orcaProgressTabs as Fields | undefined)?.enabled,
	};
	const key = strangeKey(writers, "");
	return key && `its setting ${code(key)} makes pi-subagents write in the project`;
}

function isInProject(path: string, { cwd }: ExtensionContext): boolean {
	return isInside(followLinks(path), findProject(real(cwd) ?? cwd).top);
}
