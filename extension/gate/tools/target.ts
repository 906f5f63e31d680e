import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Session, Spec } from "../../../sandbox/backend.ts";
import type { SandboxAction } from "../decide.ts";
import type { ExperimentsPort, RunningExperiment } from "../ports.ts";
import type { Limits, Sandbox } from "../sandbox.ts";

/** Where one call runs, and what it may do there. */
export interface Target {
	readonly session: Session;
	readonly spec: Spec;
	readonly experiment: RunningExperiment | undefined;
	/** Must be called when the call is over, whatever became of it. */
	readonly networkNotes: Limits["networkNotes"];
}

export async function targetOf(
	toolName: string,
	action: SandboxAction,
	session: Session,
	{ sandbox, experiments }: { readonly sandbox: Sandbox; readonly experiments: ExperimentsPort },
	ctx: ExtensionContext,
	command?: string,
): Promise<Target> {
	if (action.do === "guard") {
		const hide = await sandbox.hidden(ctx, { withCredentials: false });
		const spec = { writes: action.writes, seesTemp: action.seesTemp, network: "host", hide } as const;
		return { session, spec, experiment: undefined, networkNotes: () => [] };
	}
	const experiment = action.in === "experiment" ? experiments.current : undefined;
	if (action.in === "experiment" && !experiment) throw new Error("the experiment has ended");
	const isOnline = session.abilities.isWritable && (toolName === "bash" || experiment !== undefined);
	const { networkNotes, ...limits } = await sandbox.limits(ctx, { isOnline, command });
	return { session, spec: { ...limits, writes: experiment?.workspace ?? "discarded" }, experiment, networkNotes };
}
