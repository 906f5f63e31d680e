import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PI_CLI } from "../paths.ts";
import { median, printTable, sample } from "./measure.ts";
import { serveModel } from "./model-server.ts";
import { ScriptedPi } from "./scripted-pi.ts";

/** A read, and a command that is contained. */
const COMMANDS = ["ls", "sh -c '$0 -c :' sh"];

const ROUNDS = 15;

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
	const temp = (): string => mkdtempSync(join(scratch, "temp-"));
	const [bare, empty] = [agentFolder(scratch, config), join(scratch, "empty.ts")];
	writeFileSync(empty, "export default function empty(): void {}");
	const startIn = (folder: string, agent: string, args: readonly string[]): Promise<Start> =>
		start(project, { ...env, PI_CODING_AGENT_DIR: agent, TMPDIR: folder }, args);
	const leftBy = async (agent: string, args: readonly string[]): Promise<string> => {
		const folder = temp();
		await startIn(folder, agent, args);
		return folder;
	};
	const setups: [name: string, agent: string, args: string[]][] = [
		["Pi alone", bare, []],
		["an empty extension", bare, ["-e", empty]],
		...Object.entries(extensions).flatMap(([name, checkout]): typeof setups => {
			const agent = agentFolder(scratch, config, checkout);
			return [
				[`${name}, mode off`, agent, []],
				[`${name}, mode on`, agent, ["--discuss"]],
			];
		}),
	];
	const ofPi = await leftBy(bare, []);
	/** What the temp folder holds, given what an earlier start left: Node's cache of compiled code, and jiti's. */
	const states: Record<string, (left: string) => [from: string, part: string][]> = {
		warm: (left) => [[left, "."]],
		"after a reboot": () => [],
		"after an update of all that Pi does not compile": (left) => [
			[ofPi, "."],
			[left, "jiti"],
		],
		"as Pi's first extension": () => [[ofPi, "."]],
	};
	for (const [when, partsOf] of Object.entries(states)) {
		const runs: Record<string, () => Promise<Start>> = {};
		for (const [name, agent, args] of setups) {
			const parts = partsOf(await leftBy(agent, args)).filter((part) => existsSync(join(...part)));
			runs[name] = () => {
				const folder = temp();
				for (const [from, part] of parts) cpSync(join(from, part), join(folder, part), { recursive: true });
				return startIn(folder, agent, args).finally(() => rmSync(folder, { recursive: true }));
			};
		}
		report(when, await sample(ROUNDS, runs));
	}
}

function report(when: string, starts: Readonly<Record<string, Start[]>>): void {
	const of = (all: readonly Start[], key: keyof Start): number => median(all.map((one) => one[key]));
	const alone = starts["Pi alone"] ?? [];
	printTable(
		`From Pi's start to the results of a read and a contained command, ${when}`,
		["", "ms", "× Pi alone", "MB", "MB added"],
		Object.entries(starts).map(([name, all]) => [
			name,
			of(all, "milliseconds").toFixed(0),
			(of(all, "milliseconds") / of(alone, "milliseconds")).toFixed(2),
			of(all, "megabytes").toFixed(1),
			(of(all, "megabytes") - of(alone, "megabytes")).toFixed(1),
		]),
	);
}
