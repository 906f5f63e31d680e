// `experiment check`
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Changes } from "../../../sandbox/backend.ts";
import type { CallShell } from "../../gate/ports.ts";
import { rebase } from "../../proposals/apply/rebase.ts";
import { isPass, resultOf, summary } from "../../proposals/checks/result.ts";
import { Project } from "../../proposals/project.ts";
import { fit } from "../../proposals/store/fitting.ts";
import { omissionsOf } from "../../proposals/store/omissions.ts";
import { MAX_ENTRY_BYTES } from "../../proposals/store/packing.ts";
import { withProgress } from "./progress.ts";
import { reportOf } from "./report.ts";
import { type Made, makeCheck, type Surroundings } from "./runs.ts";

export interface Checked extends Made {
	readonly report: string;
	readonly summary: string;
	readonly isPass: boolean;
}

/** Checks the proposal that a running experiment would give if it ended now. */
export async function checkExperiment(
	command: string,
	{ changes, leftOut, isTyped, ...rest }: Changes & Surroundings & { signal: AbortSignal; isTyped: boolean },
	shell: CallShell,
	ctx: ExtensionContext,
): Promise<Checked> {
	const project = new Project(ctx.cwd);
	const fitted = fit(changes, project, MAX_ENTRY_BYTES);
	const files = await rebase({ id: "", experiment: "", files: fitted.files }, project);
	const made = await withProgress(ctx, (onRun) => makeCheck({ ...rest, command, files, project, onRun }, shell));
	const result = resultOf(made.findings);
	const report = reportOf(made, isTyped, files.length > 0, omissionsOf([...leftOut, ...fitted.omitted], project));
	return { ...made, report, summary: summary(result), isPass: isPass(result) };
}
