import { type ExtensionAPI, parseArgs } from "@earendil-works/pi-coding-agent";
import { type ActiveMode, type Mode, processState } from "./state.ts";

const FLAGS: Readonly<Record<ActiveMode, string>> = { discuss: "discuss", plan: "discuss-plan" };

type Flag = { readonly mode: Mode; readonly question?: string };

/**
 * Registers `--discuss` and `--discuss-plan`, and returns a function that gives the mode they ask for.
 *
 * Pi takes the word after an extension's flag for its value and then drops it, so both that word and `=false` are
 * recovered from the command line.
 */
export function registerFlags(pi: ExtensionAPI): () => Mode | undefined {
	pi.registerFlag(FLAGS.discuss, {
		type: "boolean",
		description: "Start in discuss mode: look at everything, change nothing",
	});
	pi.registerFlag(FLAGS.plan, { type: "boolean", description: "Start in plan mode" });
	const state = processState();
	if (state.hasStarted) return () => undefined;

	const argv = process.argv.slice(2);
	const args = parseArgs(argv);
	const flags = new Map<ActiveMode, Flag>();
	for (const mode of ["plan", "discuss"] as const) {
		const value = args.unknownFlags.get(FLAGS[mode]);
		if (value !== undefined) flags.set(mode, readFlag(mode, value, argv));
	}
	const question = [...flags.values()].flatMap((flag) => flag.question ?? []).join("\n\n");
	const isRpc = args.mode === "rpc";
	if (!isRpc && !process.stdin.isTTY) watchPipe(pi);
	const [firstArgument] = isRpc ? [] : [...args.fileArgs.map((file) => `@${file}`), ...args.messages];
	if (question) state.question = { text: question, firstArgument };

	return () => {
		state.hasStarted = true;
		// A program that embeds Pi sets flags without a command line.
		const modes = (["plan", "discuss"] as const)
			.filter((mode) => pi.getFlag(FLAGS[mode]))
			.map((mode) => flags.get(mode)?.mode ?? mode);
		return modes.find((mode) => mode !== "off") ?? modes[0];
	};
}

/** Pi reads standard input after loading extensions, and takes text that starts with a slash for a command. */
function watchPipe(pi: ExtensionAPI): void {
	const state = processState();
	const watch = (chunk: unknown): void => {
		state.pipedWord ??= /\S{1,200}/.exec(String(chunk))?.[0];
	};
	// Unlike `on`, `prependListener` does not start the stream, so Pi still gets all of it.
	process.stdin.prependListener("data", watch);
	pi.on("session_start", () => void process.stdin.off("data", watch));
	pi.on("input", () => {
		state.pipedWord = undefined;
	});
}

function readFlag(mode: ActiveMode, value: string | boolean, argv: readonly string[]): Flag {
	if (typeof value !== "string") return { mode };
	if (argv.includes(`--${FLAGS[mode]}=${value}`)) {
		if (/^(?:false|off|no|0)$/i.test(value)) return { mode: "off" };
		if (/^(?:true|on|yes|1|)$/i.test(value)) return { mode };
	}
	return { mode, question: value };
}
