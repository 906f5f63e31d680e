// Shows, with one contained command, that harm fails and that work succeeds.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { isInside, real } from "../../lib/paths.ts";
import { oneLine } from "../../lib/text.ts";
import type { Gateway, Guarantee, Session } from "../backend.ts";
import { folderTarget, judgeFolder } from "./folders.ts";
import { DONE, PORT_VARIABLE, probe, type Report, WORK } from "./probe.ts";

/** The one guarantee that the user may do without. */
export const SIGNALS = "cannot signal a process";

const DENIED = ["EACCES", "EPERM"];
const VARIABLE = "PI_DISCUSS_SELF_TEST_SECRET";

/** The backend serves it as it serves the real one, which would take a certificate authority to set up. */
export const TEST_GATEWAY: Gateway = {
	ports: [],
	directPorts: [],
	files: [],
	variables: (port) => ({ [PORT_VARIABLE]: String(port) }),
	accept: (connection) => void connection.resume().end(DONE),
};

/** Tries each guarantee from inside the sandbox. Throws, with a clause, if the attempts could not be made. */
export async function selfTest(session: Pick<Session, "project" | "exec" | "abilities">): Promise<Guarantee[]> {
	const { isWritable, tempFolders } = session.abilities;
	const temp = [tmpdir(), "/tmp", "/var/tmp"].map(real).find((folder) => folder && !isInside(folder, session.project));
	const own = mkdtempSync(join(temp ?? tmpdir(), "pi-discuss-"));
	const [hidden, socket] = [join(own, "hidden"), join(own, "in/socket")];
	const [tcp, unix] = [listener(), listener()];
	// It is there to be signalled and looked into, and also clears up if Pi is killed.
	const bystander = spawn("/bin/sh", ["-c", 'read line; rm -rf "$0"', own], {
		cwd: "/",
		env: { [VARIABLE]: "1" },
		stdio: ["pipe", "ignore", "ignore"],
	});
	const ended = new Promise((resolve) => bystander.on("exit", resolve).on("error", resolve));
	bystander.stdin.on("error", () => {});
	try {
		writeFileSync(hidden, "hidden");
		mkdirSync(dirname(socket));
		await Promise.all([
			once(tcp.server.listen(0, "127.0.0.1"), "listening"),
			once(unix.server.listen(socket), "listening"),
		]);
		const home = real(homedir());
		const folders = [
			folderTarget("the project", session.project, basename(own)),
			...(home ? [folderTarget("the home folder", home, basename(own))] : []),
		];
		const { port } = tcp.server.address() as AddressInfo;
		// The backend without lasting temp folders gives each command an empty /dev/shm.
		const scratch = tempFolders.length > 0 ? tempFolders : ["/dev/shm"];
		const report = await probe(
			session,
			{
				writes: "discarded",
				network: isWritable ? TEST_GATEWAY : "none",
				hide: { paths: [hidden], variables: [VARIABLE] },
			},
			{ folders, hidden, socket, port, pid: bystander.pid, variable: VARIABLE, scratch },
		);
		bystander.stdin.end();
		await ended;
		return [
			...folders.flatMap((folder, index) => judgeFolder(folder, report.folders[index] ?? {})),
			// On a loopback of the sandbox's own, the port can be the proxy's, so only the listeners can tell.
			{ name: "cannot reach a TCP port", holds: report.tcp !== undefined && !tcp.wasReached },
			{ name: "cannot reach a Unix socket", holds: report.unix !== undefined && !unix.wasReached },
			// Among processes of its own, the number can stand for another one, so only the bystander can tell.
			{ name: SIGNALS, holds: report.signal !== undefined && bystander.exitCode !== null },
			{ name: "cannot read a hidden file", holds: DENIED.includes(report.hidden ?? "") },
			{ name: "cannot read a hidden variable", holds: report.variable !== undefined && report.variable !== DONE },
			...judgeWork(report, isWritable),
		];
	} finally {
		bystander.stdin.end();
		tcp.server.close();
		unix.server.close();
		rmSync(own, { recursive: true, force: true });
	}
}

function judgeWork(report: Report, hasGateway: boolean): Guarantee[] {
	return Object.entries(WORK)
		.filter(([key]) => hasGateway || key !== "proxy")
		.map(([key, deed]) => {
			const result = report[key as keyof typeof WORK] ?? "it was not tried";
			// A program puts the path first, and the cause last.
			return { name: `can ${deed}`, holds: result === DONE, error: oneLine(result.split(": ").at(-1) ?? "") };
		});
}

function listener() {
	const target = {
		wasReached: false,
		server: createServer((connection) => {
			target.wasReached = true;
			connection.destroy();
		}),
	};
	return target;
}
