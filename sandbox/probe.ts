import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { accessSync, constants, existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { quote } from "shell-quote";
import { messageOf, oneLine } from "../ui/text.ts";
import { isInside, pathFolders, planLayout, real } from "./layout.ts";
import { prepareRun } from "./run.ts";
import { Scratch } from "./scratch.ts";
import type { Shell } from "./shell.ts";
import { PROGRAMS, type Route, type Sandbox } from "./wrap.ts";

export type Probe =
	| { readonly sandbox: Sandbox; readonly why?: undefined; readonly remedy?: undefined }
	/** `why` is a clause, and `remedy` a sentence. There is no remedy where the user chose to do without. */
	| { readonly sandbox?: undefined; readonly why: string; readonly remedy?: string };

const TIMEOUT_MS = 10_000;
const INSTALL = "Install bubblewrap (for example `apt install bubblewrap`) and run /reload.";
const PERMIT =
	"Bubblewrap needs user namespaces: on Ubuntu give it an AppArmor profile, and in a container allow them. " +
	"Then run /reload.";

/** Finds the best route that really works here, by running a command through each and checking that its write is lost. */
export async function probe(cwd: string, shell: Shell): Promise<Probe> {
	if (process.platform !== "linux") {
		return { why: "bubblewrap runs only on Linux", remedy: "Run Pi on Linux, in WSL or in a Linux VM to get one." };
	}
	try {
		return await probeRoutes(real(cwd) ?? cwd, shell);
	} catch (error) {
		return { why: `it could not be set up (${oneLine(messageOf(error), 200)})`, remedy: PERMIT };
	}
}

async function probeRoutes(cwd: string, shell: Shell): Promise<Probe> {
	const layout = planLayout(cwd, [dirname(shell.path), join(getAgentDir(), "bin")]);
	// A route that needs a missing program fails its trial.
	const paths = PROGRAMS.map((name) => [name, findProgram(name, layout.project) ?? `/nonexistent/${name}`]);
	const programs: Sandbox["programs"] = Object.fromEntries(paths);
	if (!existsSync(programs.bwrap)) return { why: "there is no `bwrap` on PATH outside the project", remedy: INSTALL };

	const help = (await run(programs.bwrap, ["--help"], "/")).output;
	const canOverlay = layout.overlaid.some((folder) => isInside(layout.project, folder));
	const overlays: Route[] = help.includes("--tmp-overlay") ? ["overlay", "unshare", "blind-overlay"] : ["unshare"];
	const common = {
		cwd,
		layout,
		shell,
		programs,
		scratch: new Scratch(programs),
		canDisableUserns: help.includes("--disable-userns"),
	};
	let failure = "";
	for (const route of [...(canOverlay ? overlays : []), "read-only" as const]) {
		failure = await tryOut({ ...common, route, shell: { ...shell, prefix: "" } }).catch(messageOf);
		if (!failure) return { sandbox: { ...common, route } };
		common.scratch.close();
	}
	return { why: `bubblewrap does not work (${oneLine(failure, 200)})`, remedy: PERMIT };
}

/** Returns what went wrong, or an empty string. */
async function tryOut(sandbox: Sandbox): Promise<string> {
	const name = `.pi-discuss-probe-${randomUUID()}`;
	const path = join(sandbox.cwd, name);
	const trial = await prepareRun(sandbox, `echo started; echo x > ${quote([path])} && echo written; exit 0`);
	try {
		const { ok, output } = await run(sandbox.shell.path, ["-c", trial.commandLine], sandbox.cwd);
		if (existsSync(path)) {
			rmSync(path);
			return "a write inside it reached the project";
		}
		if (!ok || !output.includes("started")) return output.trim() || "it printed nothing";
		if (sandbox.route !== "read-only" && !output.includes("written")) return "the overlay is not writable";
		return trial.lostFiles()?.includes(name) === false ? "its writes cannot be listed" : "";
	} finally {
		await trial.close();
	}
}

function run(program: string, args: readonly string[], cwd: string): Promise<{ ok: boolean; output: string }> {
	return new Promise((resolve) => {
		const child = execFile(
			program,
			args,
			{ cwd, timeout: TIMEOUT_MS, killSignal: "SIGKILL" },
			(error, stdout, stderr) => resolve({ ok: !error, output: stdout + stderr }),
		);
		child.stdin?.end();
	});
}

/** These programs run unguarded, so one that the project supplies is never taken. */
function findProgram(name: string, project: string): string | undefined {
	const isTrusted = (path: string): boolean => {
		const places = [real(dirname(path)), real(path)];
		if (places.some((place) => place === undefined || isInside(place, project))) return false;
		try {
			accessSync(path, constants.X_OK);
			return true;
		} catch {
			return false;
		}
	};
	return pathFolders()
		.map((folder) => join(folder, name))
		.find(isTrusted);
}
