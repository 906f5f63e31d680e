// While a mode is on, each call of bash or a file tool comes here to be run: by Pi's own tool, or in the sandbox.
import { stat } from "node:fs/promises";
import type { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../lib/text.ts";
import { guessFailure } from "../../../sandbox/guesses.ts";
import { runProgram } from "../../../sandbox/process/run.ts";
import type { FileTool } from "../../pi/tools.ts";
import type { SandboxAction } from "../decide.ts";
import type { Admission, Gate } from "../gate.ts";
import type { Call } from "../judge.ts";
import { experimentNote, sizeLimitNote } from "../messages/notes.ts";
import { failure, outputOf, type ToolResult, withNotes } from "../messages/results.ts";
import { BashCall, type BashNeeds } from "./bash.ts";
import { containedTool } from "./files.ts";
import { type Searcher, searchTool } from "./search.ts";
import { type Detour, readOptions } from "./takeover.ts";
import { targetOf } from "./target.ts";

interface Needs extends BashNeeds {
	readonly pi: ExtensionAPI;
	readonly gate: Gate;
}

/** Runs the call with this tool. It does not throw. */
export type RunWith = (tool: ToolDefinition) => Promise<ToolResult>;

export function createDetour(needs: Needs): Detour {
	const { gate, renewal } = needs;
	return (name, own) => (id, input, signal, onUpdate, ctx) =>
		gate.inTurn(async () => {
			const admission = await gate.confirm(id, { toolName: name, input } as Call, ctx);
			if (!admission) return own.execute(id, input, signal, onUpdate, ctx);
			const runWith: RunWith = (tool) => tool.execute(id, input, signal, onUpdate, ctx).catch(failure);
			const result = await run(name, own, admission, runWith, needs, ctx).catch((error: unknown) =>
				failure(`It did not run: ${messageOf(error)}`),
			);
			return withNotes(result, renewal.notes.splice(0));
		});
}

async function run(
	name: FileTool | "bash",
	own: ToolDefinition,
	admission: Admission,
	runWith: RunWith,
	needs: Needs,
	ctx: ExtensionContext,
): Promise<ToolResult> {
	if (!("action" in admission)) return BashCall.run(runWith, needs, ctx, (call) => admission.run(call, ctx));
	const { action } = admission;
	if (action.do === "contain" || action.do === "guard") {
		if (name === "bash")
			return BashCall.run(runWith, needs, ctx, (call, command) => call.runInSandbox(command, action));
		return runFileTool(name, action, runWith, needs, ctx);
	}
	if (!isSearch(name) || needs.settings.current.hide.paths.length === 0) return runWith(own);
	return runWith(
		searchTool(name, {
			...(await searchOptions(name, needs, ctx)),
			kind: (path) =>
				stat(path).then(
					(stats) => (stats.isDirectory() ? "folder" : "file"),
					() => undefined,
				),
			run: (argv, cwd, options) => runProgram(argv, { cwd, signal: ctx.signal, ...options }),
		}),
	);
}

function runFileTool(
	name: FileTool,
	action: SandboxAction,
	runWith: RunWith,
	needs: Needs,
	ctx: ExtensionContext,
): Promise<ToolResult> {
	return needs.renewal.withSession(ctx, async (session) => {
		const options = { ...(await searchOptions(name, needs, ctx)), ...readOptions(needs.pi), signal: ctx.signal };
		const target = await targetOf(name, action, session, needs, ctx);
		const result = await runWith(containedTool(name, target, options)).finally(() => target.networkNotes(""));
		const { experiment } = target;
		if (!experiment && name !== "edit" && name !== "write") return result;
		const isFull = result.isError && guessFailure(outputOf(result), "disk full");
		return withNotes(result, [
			experiment ? experimentNote(experiment.name) : "This temp file is private: only your own calls see it.",
			...(isFull ? [sizeLimitNote(needs.settings.current.sizeLimitMiB)] : []),
		]);
	});
}

function isSearch(name: string): name is "grep" | "find" {
	return name === "grep" || name === "find";
}

/** A search leaves out what the user hides, also on the host. */
async function searchOptions(
	name: FileTool,
	{ sandbox, settings }: Needs,
	ctx: ExtensionContext,
): Promise<Pick<Searcher, "cwd" | "hiddenPaths" | "isHidden">> {
	if (!isSearch(name)) return { cwd: ctx.cwd, hiddenPaths: [], isHidden: () => false };
	const { paths } = await sandbox.hidden(ctx, { withCredentials: false });
	return { cwd: ctx.cwd, hiddenPaths: paths, isHidden: sandbox.secrets(ctx).matcher(settings.current.hide) };
}
