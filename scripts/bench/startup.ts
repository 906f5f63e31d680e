import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PI_CLI } from "../paths.ts";
import { median, printTable, sample } from "./measure.ts";
import { serveModel } from "./model-server.ts";
import { ScriptedPi } from "./scripted-pi.ts";

/** A read, and a command that is contained. */
const COMMANDS = ["ls", "sh -c '$0 -c :' sh"];

interface Start {
	readonly milliseconds: number;
	readonly megabytes: number;
}

/** From spawning Pi to the second result, and its resident memory at the end of that run. */
async function start(project: string, env: NodeJS.ProcessEnv, args: readonly string[]): Promise<Start> {
	const began = performance.now();
	const pi = new ScriptedPi(["--model", "scripted/model", ...args], project, env);
	try {
		const prompted = performance.now();
		const { before = 0, during = 0, result = "" } = (await pi.calls(COMMANDS))[1] ?? {};
		if (result.includes("Ran contained") !== args.includes("--discuss")) throw new Error(`Not as meant: ${result}`);
		return { milliseconds: prompted - began + before + during, megabytes: pi.megabytes };
	} finally {
		await pi.close();
	}
}

/** An agent folder of its own, with the tarball of this checkout installed in it. */
function agentFolder(scratch: string, config: string, checkout?: string): string {
	const agent = mkdtempSync(join(scratch, "agent-"));
	writeFileSync(join(agent, "models.json"), config);
	if (checkout === undefined) return agent;
	execFileSync("npm", ["pack", "--pack-destination", agent], { cwd: checkout, stdio: "pipe" });
	const source = `npm:pi-discuss-mode@file:${join(agent, readdirSync(agent).find((name) => name.endsWith(".tgz")) ?? "")}`;
	const env = { ...process.env, PI_CODING_AGENT_DIR: agent };
	execFileSync(process.execPath, [PI_CLI, "install", source], { cwd: agent, env, stdio: "pipe" });
	return agent;
}

export async function benchStartup(
	project: string,
	env: NodeJS.ProcessEnv,
	extensions: Readonly<Record<string, string>>,
): Promise<void> {
	const scratch = String(env.TMPDIR);
	const { server, config } = await serveModel(COMMANDS);
	server.unref();
	const [own, warm, cold] = ["own", "warm", "cold"].map((name) => join(scratch, name)) as [string, string, string];
	for (const folder of [own, warm]) mkdirSync(folder);
	const run =
		(agent: string, temp: string, ...args: string[]) =>
		(): Promise<Start> => {
			// As after an update: Pi's own code is in Node's cache, and nothing of any extension is.
			if (temp === cold) {
				rmSync(cold, { recursive: true, force: true });
				cpSync(own, cold, { recursive: true });
			}
			return start(project, { ...env, PI_CODING_AGENT_DIR: agent, TMPDIR: temp }, args);
		};
	const [bare, empty] = [agentFolder(scratch, config), join(scratch, "empty.ts")];
	writeFileSync(empty, "export default function empty(): void {}");
	const starts = await sample(10, {
		"Pi alone": run(bare, own),
		"an empty extension, cold": run(bare, cold, "-e", empty),
		...Object.fromEntries(
			Object.entries(extensions).flatMap(([name, checkout]) => {
				const agent = agentFolder(scratch, config, checkout);
				return [
					[`${name}, mode off, cold`, run(agent, cold)],
					[`${name}, mode off, warm`, run(agent, warm)],
					[`${name}, mode on, cold`, run(agent, cold, "--discuss")],
					[`${name}, mode on, warm`, run(agent, warm, "--discuss")],
				];
			}),
		),
	});
	const of = (all: readonly Start[], key: keyof Start): number => median(all.map((one) => one[key]));
	const alone = starts["Pi alone"];
	printTable(
		"From Pi's start to the results of a read and a contained command",
		["", "ms", "× Pi alone", "MB", "MB added"],
		Object.entries<Start[]>(starts).map(([name, all]) => [
			name,
			of(all, "milliseconds").toFixed(0),
			(of(all, "milliseconds") / of(alone, "milliseconds")).toFixed(2),
			of(all, "megabytes").toFixed(1),
			(of(all, "megabytes") - of(alone, "megabytes")).toFixed(1),
		]),
	);
}
