import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PI_CLI, ROOT } from "../paths.ts";
import { median, printTable, sample } from "./measure.ts";

interface Start {
	readonly milliseconds: number;
	readonly megabytes: number;
}

/** From spawning Pi in RPC mode to its first answer, and its resident memory at that moment. */
async function start(project: string, env: NodeJS.ProcessEnv, args: readonly string[]): Promise<Start> {
	const began = performance.now();
	const pi = spawn(process.execPath, [PI_CLI, "--mode", "rpc", "--no-session", ...args], {
		cwd: project,
		env,
		stdio: ["pipe", "pipe", "ignore"],
	});
	const closed = once(pi, "close");
	pi.stdin.write('{"type":"get_state"}\n');
	await new Promise<void>((resolve, reject) => {
		pi.stdout.on("data", (chunk: Buffer) => chunk.includes('"response"') && resolve());
		closed.then(() => reject(new Error("Pi did not start.")));
	});
	const milliseconds = performance.now() - began;
	const megabytes = (Number(execFileSync("ps", ["-o", "rss=", "-p", String(pi.pid)])) * 1024) / 1e6;
	pi.stdin.end();
	await closed;
	return { milliseconds, megabytes };
}

export async function benchStartup(
	project: string,
	env: NodeJS.ProcessEnv,
	extensions: Readonly<Record<string, string>>,
): Promise<void> {
	const cache = join(String(env.TMPDIR), "jiti");
	await start(project, env, ["-e", ROOT]);
	if (!existsSync(cache)) throw new Error(`jiti's cache is not at ${cache}, so a cold start cannot be measured.`);
	const empty = join(project, "empty.ts");
	writeFileSync(empty, "export default function empty(): void {}");
	const cold = (extension: string) => () => {
		rmSync(cache, { recursive: true });
		return start(project, env, ["-e", extension]);
	};
	const starts = await sample(20, {
		"Pi alone": () => start(project, env, []),
		"with an empty extension, cold jiti cache": cold(empty),
		...Object.fromEntries(
			Object.entries(extensions).flatMap(([name, path]) => [
				[`with ${name}, cold jiti cache`, cold(path)] as const,
				[`with ${name}, warm`, () => start(project, env, ["-e", path])] as const,
			]),
		),
	});
	const of = (all: readonly Start[], key: keyof Start): number => median(all.map((one) => one[key]));
	const alone = starts["Pi alone"];
	printTable(
		"Start-up with the mode off",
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
