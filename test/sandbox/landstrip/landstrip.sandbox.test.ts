import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { clearAway } from "../../../sandbox/copy/abandoned.ts";
import { abandonedStorage } from "../../../sandbox/copy/roots.ts";
import { BASH, CONTAINED, GUARDED, LIMITS } from "../../support/fixture.ts";
import { folders, IS_LINUX, open } from "../../support/landstrip.ts";
import { isAlive } from "../../support/processes.ts";

const ask = (port) => `cat < /dev/tcp/127.0.0.1/${port}`;
const rootOf = (session) => dirname(session.abilities.tempFolders[0]);

async function serve(answer) {
	const server = createServer((socket) => socket.on("error", () => {}).end(answer));
	await once(server.listen(0, "127.0.0.1"), "listening");
	onTestFinished(() => void server.close());
	return server.address().port;
}

test("a server needs the user's consent, which a running workspace picks up", async () => {
	const { project } = folders({
		"server.js": `const server = require("net").createServer((socket) => socket.end("mine\\n"));
			server.listen(0, () => require("fs").writeFileSync("port", String(server.address().port)));`,
	});
	const { inside } = await (await open(project)).start();
	const refused = await inside("echo kept > file; node server.js");
	expect(refused.obstacles).toEqual([{ kind: "listen" }]);
	expect(refused.output).not.toContain('"kind"');
	const probe = await inside(`python3 -c 'import socket; socket.socket(socket.AF_INET6).bind(("::1", 0))' 2>/dev/null`);
	expect(probe.obstacles).toEqual([]);
	const consent = { mayListen: true };
	await inside("node server.js & echo $! > pid; until [ -s port ]; do sleep 0.02; done", consent);
	expect(
		(
			await inside(
				`${ask("$(cat port)")}; kill $(cat pid); while kill -0 $(cat pid) 2>/dev/null; do sleep 0.02; done; cat file`,
				consent,
			)
		).output,
	).toBe("mine\nkept\n");
});

test("only the proxy and the unfiltered ports can be reached", async () => {
	const { bash } = await open(folders().project);
	const [direct, filtered] = [await serve("direct\n"), await serve("filtered\n")];
	const network = {
		ports: [direct, filtered],
		directPorts: [direct],
		files: [],
		variables: (port, localhost) => ({ PROXY: String(port), MODE: localhost }),
		accept: (connection, port) => connection.end(`${port}\n`),
	};
	const command = `echo $MODE; ${ask("$PROXY")}; ${ask(direct)}; { ${ask(filtered)}; } 2>/dev/null`;
	const { output, obstacles } = await bash(command, { ...CONTAINED, network });
	expect(output).toBe("proxied\nshared proxy\ndirect\n");
	if (IS_LINUX) expect(obstacles).toEqual([{ kind: "connect", target: `127.0.0.1:${filtered}` }]);
});

test("a command's own Unix sockets work in the temp folder and the copy", async () => {
	const script = `const net = require("net"), path = process.argv[2];
		net.createServer((socket) => socket.end("own ")).listen(path, () => net.connect(path).on("data", (data) => { process.stdout.write(data); process.exit(); }));`;
	const { bash } = await open(folders({ "own.js": script }).project);
	expect((await bash("node own.js $TMPDIR/s; node own.js s")).output).toBe("own own ");
});

test("a command can read from a process substitution", async () => {
	const { bash } = await open(folders().project);
	const command = `set -e; diff <(echo a; false) <(cat <(echo a)); while read -r n; do echo $n; done < <(seq 2); echo '<(x)'`;
	for (const spec of [CONTAINED, GUARDED]) expect((await bash(command, spec)).output).toBe("1\n2\n<(x)\n");
});

test("a guarded read cannot read what contained code wrote, but for the temp folder when it asks", async () => {
	const { session, bash, start } = await open(folders().project);
	const { inside, spec } = await start();
	await inside("echo copy > f; echo home > ~/f; echo temp > $TMPDIR/f");
	const root = rootOf(session);
	const read = `cat ${session.pathInside(join(session.project, "f"), spec)} ${root}/h/home/f ${root}/t/f 2>/dev/null`;
	for (const writes of ["refused", "kept"]) {
		expect((await bash(read, { ...GUARDED, writes })).output).toBe("");
		expect((await bash(read, { ...GUARDED, writes, seesTemp: true })).output).toBe("temp\n");
	}
	expect(statSync(root).mode & 0o777).toBe(0o700);
	expect(session.abilities.privateFolders).toContain(root);
});

test("a runaway writer is stopped, and can be cleared up after", async () => {
	const { bash, start } = await open(folders().project, { maxBytes: 4 * 2 ** 20 });
	const limit = [{ kind: "size-limit" }];
	const flood = (folder) => `while :; do n=x$n; head -c 1000000 /dev/zero > ${folder}/$n; sleep 0.01; done`;
	for (const command of ["cat /dev/zero > big", flood("."), flood("$TMPDIR")]) {
		expect((await bash(command)).obstacles, command).toEqual(limit);
		expect((await bash("echo x > small")).obstacles, command).toEqual([]);
	}
	await bash("rm $TMPDIR/*");
	const { inside } = await start();
	expect((await inside(`mkdir many; ${flood("many")}`)).obstacles).toEqual(limit);
	expect(await inside("rm -r many; head -c 2000000 /dev/zero > fits")).toMatchObject({ status: 0, obstacles: [] });
});

test("a workspace outlasts a command that blocks on a FIFO or kills its shell", async () => {
	const { inside } = await (await open(folders().project)).start();
	await inside("echo kept > f; mkfifo pipe; echo up; cat pipe", {}, (_output, interrupt) => setTimeout(interrupt, 200));
	expect((await inside("cat f")).output).toBe("kept\n");
	await inside("kill -9 $(ps -o ppid= -p $PPID) $PPID");
	expect((await inside("cat f")).output).toBe("kept\n");
});

test.runIf(IS_LINUX)("landstrip's crash under a flood of signals is named, and the workspace outlasts it", async () => {
	const flood = `import os, signal
signal.signal(signal.SIGALRM, lambda *_: None)
signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
while True: os.close(os.open("f", os.O_RDONLY))`;
	const { inside } = await (await open(folders({ "flood.py": flood }).project)).start();
	const outcome = await inside("echo kept > f; python3 flood.py");
	expect(outcome).toMatchObject({ status: 137, obstacles: [{ kind: "limit", limit: "signal" }] });
	expect((await inside("cat f")).output).toBe("kept\n");
});

test("a command whose sandbox cannot start did not run", async () => {
	const { bash } = await open(folders().project);
	const network = { ports: [0], directPorts: [0], files: [], variables: () => ({}), accept: () => {} };
	expect(await bash("echo ran", { ...CONTAINED, network })).toEqual({
		ran: false,
		why: expect.stringMatching(/^landstrip did not start \(.*port/i),
		output: "",
	});
});

test("a temp folder that is removed between two commands is made again", async () => {
	const { bash, session } = await open(folders().project);
	await bash("true");
	rmSync(session.abilities.tempFolders[0], { recursive: true });
	expect((await bash("echo kept > $TMPDIR/f && cat $TMPDIR/f")).output).toBe("kept\n");
});

test("a killed Pi's processes end, and its copies go at the next start", async () => {
	const { project } = folders({ f: "" });
	const script = `const { LANDSTRIP } = await import(${JSON.stringify(join(import.meta.dirname, "../../../sandbox/landstrip/index.ts"))});
		const session = await LANDSTRIP.open({ cwd: process.cwd(), shell: { path: "${BASH}", isBash: true, prefix: "" }, maxBytes: 2 ** 30 });
		const limits = ${JSON.stringify(LIMITS)};
		const spec = { ...limits, writes: await session.workspace("a", limits) };
		const daemon = "perl -MPOSIX -e 'setsid; sleep 600' & echo $!";
		await session.exec({ argv: ["sh", "-c", daemon] }, spec, { stdout: (pid) => console.log(session.abilities.tempFolders[0], String(pid)) });`;
	const pi = spawn(process.execPath, ["--input-type=module", "-e", script], { cwd: project });
	onTestFinished(() => void pi.kill("SIGKILL"));
	const [temp, daemon] = String(await once(pi.stdout, "data"))
		.trim()
		.split(" ");
	await clearAway(abandonedStorage(), project);
	expect([existsSync(temp), isAlive(daemon)]).toEqual([true, true]);
	pi.kill("SIGKILL");
	await vi.waitFor(() => expect(isAlive(daemon)).toBe(false), 10_000);
	await clearAway(abandonedStorage(), project);
	await expect.poll(() => readdirSync(process.env.TMPDIR)).toEqual(["users.txt"]);
});
