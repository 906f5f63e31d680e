import { type ExtensionAPI, type ExtensionContext, parseArgs } from "@earendil-works/pi-coding-agent";
import { sendPrompt } from "./prompt.ts";
import { type ActiveMode, type Mode, processState } from "./state.ts";

const FLAGS: Readonly<Record<ActiveMode, string>> = { discuss: "discuss", plan: "discuss-plan" };

interface Flag {
	readonly mode: Mode;
	readonly question: string | undefined;
}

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
	if (question) keepQuestion(pi, question, args.fileArgs.length > 0 || args.messages.length > 0, args.mode === "rpc");

	return () => {
		state.hasStarted = true;
		// A program that embeds Pi sets flags without a command line.
		const modes = (["plan", "discuss"] as const)
			.filter((mode) => pi.getFlag(FLAGS[mode]))
			.map((mode) => flags.get(mode)?.mode ?? mode);
		return modes.find((mode) => mode !== "off") ?? modes[0];
	};
}

function readFlag(mode: ActiveMode, value: string | boolean, argv: readonly string[]): Flag {
	if (typeof value !== "string") return { mode, question: undefined };
	if (argv.includes(`--${FLAGS[mode]}=${value}`)) {
		if (/^(?:false|off|no|0)$/i.test(value)) return { mode: "off", question: undefined };
		if (/^(?:true|on|yes|1|)$/i.test(value)) return { mode, question: undefined };
	}
	return { mode, question: value };
}

/** Adds the question to the first prompt that Pi builds from files, words and standard input, or else asks it alone. */
function keepQuestion(pi: ExtensionAPI, question: string, hasArguments: boolean, isRpc: boolean): void {
	let hasOwnPrompt = hasArguments && !isRpc;
	let isPending = true;
	const watchInput = (chunk: unknown): void => {
		hasOwnPrompt ||= String(chunk).trim() !== "";
	};
	// Unlike `on`, `prependListener` does not start the stream, so Pi still gets all of it.
	if (!isRpc && !process.stdin.isTTY) process.stdin.prependListener("data", watchInput);

	pi.on("input", ({ text }) => {
		if (!isPending || !hasOwnPrompt) return undefined;
		isPending = false;
		return { action: "transform", text: `${question}\n\n${text}` };
	});
	// This hook comes after every extension's `session_start`, so their gates and tools are in place.
	pi.on("resources_discover", async (_event, ctx: ExtensionContext) => {
		if (!isRpc) process.stdin.off("data", watchInput);
		if (!isPending || hasOwnPrompt) return;
		isPending = false;
		const send = (): Promise<void> => sendPrompt(pi, ctx, question, { expand: true });
		// The TUI draws the session so far once this hook returns, and would draw the question twice.
		if (ctx.hasUI) setImmediate(send);
		else await send();
	});
}
