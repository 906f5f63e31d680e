// `/discuss status` and `/discuss check`.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { count, oneLine } from "../../lib/text.ts";
import type { Opened } from "../../sandbox/index.ts";
import { describeBroken } from "../../sandbox/self-test/broken.ts";
import { canAsk } from "../gate/ask/calls.ts";
import type { Action } from "../gate/decide.ts";
import type { Decider } from "../gate/decider.ts";
import type { Renewal } from "../gate/renewal.ts";
import { describeFailures, isHiding, type Sandbox, whyNoExperiments } from "../gate/sandbox.ts";
import type { Modes } from "../mode/modes.ts";
import { TITLES } from "../mode/state.ts";
import { listRules } from "../settings/grants.ts";
import type { SettingsStore } from "../settings/store.ts";

export interface InspectNeeds {
	readonly modes: Pick<Modes, "current">;
	readonly settings: SettingsStore;
	readonly decider: Decider;
	readonly sandbox: Sandbox;
	readonly renewal: Renewal;
}

const FATES: Readonly<Record<Action["do"], string>> = {
	run: "it runs",
	guard: "it runs",
	contain: "it runs contained",
	ask: "you are asked",
	propose: "it is refused",
	refuse: "it is refused",
};

/** `/discuss status` */
export async function statusText(needs: InspectNeeds, ctx: ExtensionContext): Promise<string> {
	const { modes, settings, sandbox } = needs;
	if (ctx.isIdle()) await needs.renewal.ifStale(ctx);
	const opened = await sandbox.get(ctx);
	const { session } = opened;
	const { hide, network, sharedLocalPorts } = settings.current;
	const fallback = canAsk(settings, ctx) ? "you are asked" : "refused";
	const guarded =
		settings.current.sandbox === "all"
			? "run guarded and read-only"
			: isHiding(settings)
				? "run guarded"
				: "run as typed";
	const reads = session
		? guarded
		: isHiding(settings)
			? `${fallback}, as nothing can hide files from them`
			: "run as typed";
	const hidden = [
		...(hide.credentials && session ? ["credentials, from contained commands"] : []),
		...hide.paths,
		...hide.variables,
	];
	const why = whyNoExperiments(settings, session);
	return [
		modes.current === "off" ? "Discuss mode is off. When it is on:" : `${TITLES[modes.current]} is on.`,
		...sandboxLines(opened),
		`Reads: ${reads}. Writes: refused.`,
		`Unproven commands: ${session ? "run contained" : fallback}. Unproven tools: ${fallback}.`,
		`Experiments: ${why === undefined ? "available" : `none, as ${why}`}.`,
		...(session
			? network && session.abilities.isWritable
				? (await sandbox.network.get()).describe()
				: ["Network: none in the sandbox."]
			: []),
		...(session?.abilities.localPorts === "shared" && sharedLocalPorts
			? ["Warning: contained commands can reach all of this machine's local ports."]
			: []),
		...(hidden.length > 0 ? [`Hidden: ${oneLine(hidden.join("; "), 300)}.`] : []),
		`Settings: ${settings.userFile} (${count(listRules(settings).length, "rule")})`,
		...(settings.problem ? [settings.problem] : []),
	].join("\n");
}

function sandboxLines({ session, failures }: Opened): string[] {
	if (!session) return [`Sandbox: none, as ${describeFailures(failures)}`];
	const broken = describeBroken(session.guarantees);
	return [
		`Sandbox: ${session.abilities.summary}.`,
		...(failures.length > 0 ? [`Not used, as ${describeFailures(failures)}`] : []),
		broken ? `Self-test passed, except that ${broken}, which you have accepted.` : "Self-test passed.",
	];
}

/** `/discuss check` */
export async function checkText({ decider }: InspectNeeds, command: string, ctx: ExtensionContext): Promise<string> {
	const { verdict, action } = await decider.about({ toolName: "bash", input: { command } }, ctx);
	const fate = `In the mode ${FATES[action.do]}.`;
	if (verdict.kind === "read")
		return `read: ${verdict.isAllowedByRule ? "one of your rules allows it" : "it is proven to change nothing"}. ${fate}`;
	return [
		// The public name of this verdict, which `classifyCommand` gives too.
		`${verdict.kind === "unproven" ? "unknown" : verdict.kind}: ${verdict.reason}.`,
		...(verdict.span ? [`The part: ${oneLine(command.slice(verdict.span.pos, verdict.span.end), 200)}`] : []),
		verdict.kind === "unproven" ? `It is unproven. ${fate}` : fate,
	].join("\n");
}
