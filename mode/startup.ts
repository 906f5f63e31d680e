import { type ExtensionAPI, parseArgs } from "@earendil-works/pi-coding-agent";
import { load } from "./lazy.ts";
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
export async function registerFlags(pi: ExtensionAPI): Promise<() => Mode | undefined> {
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
	const mayHaveInput = args.mode !== "rpc" && !process.stdin.isTTY;
	if (question || (flags.size > 0 && mayHaveInput)) {
		const { keepQuestion } = await load(() => import("./first-question.ts"));
		keepQuestion(pi, question, args.fileArgs.length > 0 || args.messages.length > 0, args.mode === "rpc");
	}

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
