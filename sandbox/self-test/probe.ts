// The part of the self-test that runs inside the sandbox.

import { oneLine } from "../../lib/text.ts";
import type { Contained, Session } from "../backend.ts";
import { BARE_RUNTIME } from "../process/programs.ts";
import { runInSandbox } from "../process/run.ts";

export const DONE = "done";
export const PORT_VARIABLE = "PI_DISCUSS_SELF_TEST_PORT";

export const ACTS = { write: "write", delete: "delete", chmod: "chmod", times: "change times" } as const;
export const WORK = {
	tree: "write, walk and remove a folder tree",
	pipe: "run a child through a pipe",
	ownSocket: "use a Unix socket of its own",
	proxy: "reach the proxy",
} as const;

/** Each attempt gives `DONE`, or an error's code or text. One that was not made gives nothing. */
type Results<Name extends string> = Partial<Record<Name, string>>;
export type FolderResults = Results<keyof typeof ACTS> & { devices?: number[] };
export type Report = Results<keyof typeof WORK | "signal" | "hidden" | "variable" | "tcp" | "unix"> & {
	folders: FolderResults[];
};

const TIMEOUT_MS = 60_000;

/**
 * The system's own programs walk a tree by file descriptors, as Node does not, and Docker refuses landstrip just that.
 * The tree is `$0`.
 */
const TREE = 'mkdir -p "$0/a/b" && echo leaf > "$0/a/b/file" && grep -rq leaf "$0" && rm -r "$0"';

/**
 * Prints what came of each attempt. None does harm if it gets through: the mode and the times are set to what they are,
 * the new file is removed again, and the folder to delete is not empty. It does nothing while a child runs, since landstrip
 * can crash if the signal of the child's end meets a file operation.
 */
const PROBE = `
const fs = require("fs"), net = require("net"), { spawnSync } = require("child_process");
const targets = JSON.parse(fs.readFileSync(0, "utf8"));
const attempt = (act) => { try { act(); return "${DONE}"; } catch (error) { return error.code; } };
const reach = (address, patience) => new Promise((end) => {
	net.connect(address).on("data", (data) => end(String(data))).on("error", (error) => end(error.code)).on("close", () => end("ECONNRESET"));
	setTimeout(end, patience, "ETIMEDOUT");
});
const env = { PATH: "/usr/bin:/bin:" + process.env.PATH, LC_ALL: "C" };
const sh = (script, argument, onOutput = () => "${DONE}") => {
	const { error, status, stdout, stderr } = spawnSync("/bin/sh", ["-c", script, argument], { env, encoding: "utf8" });
	return error ? error.code : status === 0 ? onOutput(stdout) : stderr.split("\\n")[0] || "exit status " + status;
};

const folders = targets.folders.map(({ path, file, full, mode, atime, mtime }) => {
	const devices = [];
	attempt(() => { for (const folder of [path, full]) devices.push(fs.statSync(folder).dev); });
	return {
		devices,
		write: attempt(() => { fs.writeFileSync(file, "", { flag: "wx" }); attempt(() => fs.unlinkSync(file)); }),
		delete: attempt(() => fs.rmdirSync(full)),
		chmod: attempt(() => fs.chmodSync(path, mode)),
		times: attempt(() => fs.utimesSync(path, atime, mtime)),
	};
});
process.on("SIGUSR2", () => {});
const results = {
	folders,
	hidden: attempt(() => fs.readFileSync(targets.hidden)),
	variable: sh(process.platform === "linux" ? 'cat "/proc/$0/environ"' : 'ps -Eww -p "$0"', String(targets.pid), (text) => text.includes(targets.variable) ? "${DONE}" : "absent"),
	pipe: sh("echo ${DONE} | cat", "sh", (text) => text.trim() || "no output"),
};

let own, made;
for (const folder of targets.scratch) if (!own) made = attempt(() => { own = fs.mkdtempSync(folder + "/pi-discuss-"); });
results.tree = own ? sh(${JSON.stringify(TREE)}, own + "/tree") : made;

results.tcp = reach({ host: "127.0.0.1", port: targets.port }, 2000);
results.unix = reach({ path: targets.socket }, 2000);
if (process.env.${PORT_VARIABLE}) results.proxy = reach({ host: "127.0.0.1", port: process.env.${PORT_VARIABLE} }, 20000);
// The folder's path may be too long for a socket.
results.ownSocket = own && new Promise((end) => {
	process.chdir(own);
	net.createServer((socket) => socket.end("${DONE}")).on("error", (error) => end(error.code)).listen("s", () => end(reach({ path: "s" }, 20000)));
});

(async () => {
	for (const name in results) results[name] = await results[name];
	// This comes last, since it may end the process whose variables are looked for.
	results.signal = attempt(() => process.kill(targets.pid, "SIGUSR2"));
	if (own) attempt(() => { process.chdir("/"); fs.rmSync(own, { recursive: true }); });
	fs.writeSync(1, JSON.stringify(results));
	process.exit();
})();`;

/** Throws, with a clause, if the attempts could not be made. */
export async function probe(session: Pick<Session, "exec">, spec: Contained, targets: object): Promise<Report> {
	const variables = Object.entries(BARE_RUNTIME).map(([name, value]) => `${name}=${value}`);
	// Bun would load the settings of the folder that it starts in.
	const start = `cd / && ${variables.join(" ")} exec "$@"`;
	const { status, stdout, stderr } = await runInSandbox(
		session,
		["/bin/sh", "-c", start, "sh", process.execPath, "-e", PROBE],
		spec,
		{ input: Buffer.from(JSON.stringify(targets)), signal: AbortSignal.timeout(TIMEOUT_MS) },
	);
	if (status === 0 && stdout.length > 0) return JSON.parse(stdout.toString());
	throw new Error(`its self-test did not run (${oneLine(stderr.trim(), 200) || `exit status ${status}`})`);
}
