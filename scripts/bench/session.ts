import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fauxAssistantMessage } from "@earendil-works/pi-ai";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { PI_CLI } from "../paths.ts";
import { median, printTable } from "./measure.ts";
import type { Costs } from "./timed-extension.ts";

const PROMPTS = 60;
const CASES = [
	[1000, 2],
	[10_000, 2],
	[1000, 500],
] as const;

/** The time inside our own hooks, in a real Pi in plan mode, which has the most of them. */
export function benchSession(project: string, env: NodeJS.ProcessEnv): void {
	const result = join(String(env.TMPDIR), "costs.json");
	const rows = CASES.map(([entries, tools]) => {
		const session = SessionManager.create(project, String(env.TMPDIR));
		for (let n = 0; n < entries / 2; n++) {
			session.appendMessage({ role: "user", content: `Question ${n}`, timestamp: n });
			session.appendMessage(fauxAssistantMessage(`Answer ${n}`));
		}
		const args = [
			"-e",
			join(import.meta.dirname, "timed-extension.ts"),
			"--model",
			"scripted/bench",
			"--session",
			String(session.getSessionFile()),
		];
		execFileSync(process.execPath, [PI_CLI, ...args, "--discuss-plan", "-p", ...Array<string>(PROMPTS).fill("go")], {
			cwd: project,
			env: { ...env, BENCH_TOOLS: String(tools), BENCH_RESULT: result },
			stdio: ["ignore", "ignore", "inherit"],
		});
		const runs: Costs[] = JSON.parse(readFileSync(result, "utf8"));
		const cost = (key: keyof Costs): string => (median(runs.map((run) => run[key])) * 1000).toFixed(0);
		return [String(entries), String(tools), cost("bash"), cost("firstTool"), cost("laterTool"), cost("prompt")];
	});
	printTable(
		"Microseconds in the extension's hooks",
		["Session entries", "Extra tools", "A bash call", "A run's first hinted tool", "Each later one", "A prompt"],
		rows,
	);
}
