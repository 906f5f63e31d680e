import type { Session } from "../../../sandbox/backend.ts";
import type { SettingsStore } from "../../settings/store.ts";
import { whyNoExperiments } from "../sandbox.ts";
import { listed, scratchHint } from "./notes.ts";

const LIMITS =
	"You can read and search, with your tools and with read-only shell commands. Calls that would change anything " +
	"are refused. Only the user can end this mode.";

const EXPERIMENTS =
	"To try a change, run `experiment start [name]` in bash. Bash and the file tools then use a private copy, where you can " +
	"edit, install, use git and run servers. `experiment diff [--stat]` shows your changes; `experiment discard [name]` drops them. " +
	"After your last edit, always run `experiment check <test command>`, which tests with and without them. " +
	"`experiment stop`, or your reply's end, makes them a proposal; the project stays unchanged. " +
	"`experiment apply [name]` asks the user, after your reply, to apply it.";

/** What the model can and cannot do, for the mode notice. Every word is paid for on each later request. */
export function limitsText(
	settings: Pick<SettingsStore, "current">,
	session: Session | undefined,
	{ canAsk, isChild }: { readonly canAsk: boolean; readonly isChild: boolean },
): string {
	const { paths, variables } = settings.current.hide;
	const hidden = [...paths.filter((path) => !path.startsWith("!")), ...variables.map((name) => `$${name}`)];
	return [
		LIMITS,
		sandboxText(settings.current, session, canAsk),
		...(!isChild && whyNoExperiments(settings, session) === undefined ? [EXPERIMENTS] : []),
		...(hidden.length > 0 ? [`Hidden from you on purpose: ${listed(hidden)}.`] : []),
	].join("\n");
}

function sandboxText({ network }: SettingsStore["current"], session: Session | undefined, canAsk: boolean): string {
	if (!session) {
		const fate = canAsk ? "interrupts the user for approval" : "is refused";
		return `There is no sandbox here, so any other command ${fate}. Prefer reads.`;
	}
	const { isWritable } = session.abilities;
	return [
		`Tests, builds and scripts run in a sandbox ${network && isWritable ? "whose network only downloads" : "with no network"}.`,
		isWritable ? "What they write in the project is thrown away." : "The project is read-only there.",
		scratchHint(session, "the folder that `echo $TMPDIR` prints"),
	]
		.join(" ")
		.trim();
}
