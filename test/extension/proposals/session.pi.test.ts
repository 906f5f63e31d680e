import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { treeOf } from "../../support/changes.ts";
import { counted, during, onEachBackend, tried } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { write } from "../../support/model.ts";
import { project } from "../../support/proposals.ts";
import { createWorld } from "../../support/world.ts";

function rename(world, name) {
	const old = world.project;
	world.project = join(world.root, name);
	fs.renameSync(old, world.project);
	return old;
}

onEachBackend((start) => {
	test("proposals and their undo follow a project that is renamed, while Pi runs and between runs", async () => {
		const { world, pi, before } = await start();
		await pi.tries(write("new/b.txt", "b\n"));
		await tried(pi, "sed -i s/two/2/ a.txt");
		const first = rename(world, "second");
		await pi.tries(write("later.txt", "l\n"));
		expect(await pi.says("/discuss proposals apply")).toMatch(
			/^Applied 3 proposals to new\/b\.txt, a\.txt, later\.txt\./,
		);
		const { sessionFile } = await pi.state();
		await pi.stop();

		const second = rename(world, "third");
		const next = await world.rpc("--fork", sessionFile);
		await next.command("/discuss proposals undo");
		expect([world.hash(), counted(next)]).toEqual([before, "📝 3 proposals"]);
		await next.command("/discuss proposals apply");
		expect(["a.txt", "new/b.txt", "later.txt"].map((name) => world.read(name))).toEqual([
			"one\n2\nthree\n",
			"b\n",
			"l\n",
		]);
		expect([first, second].filter(fs.existsSync)).toEqual([]);
	});

	test("a clone that is made during an experiment gets its work, and the model is told no lie", async () => {
		const { world, pi } = await start();
		await during(pi, "experiment start e; echo x > b.txt; WAIT", () => pi.send("clone"));
		expect(counted(pi)).toBe("📝 1 proposal");
		await pi.prompt("and now?");
		expect(world.model.userTexts().filter((text) => text.startsWith("[EXPERIMENT"))).toEqual([
			expect.stringMatching(/Proposed, not applied: b\.txt/),
		]);
		await pi.command("/discuss proposals apply");
		expect(world.read("b.txt")).toBe("x\n");
	});
});

test("proposals in format 2 follow a renamed project too", async () => {
	const world = await createWorld({ files: { "b.txt": "b\n", "old/gone.txt": "gone\n" } });
	const fixture = fs.readFileSync(join(import.meta.dirname, "../../fixtures/proposals-v2.jsonl"), "utf8");
	writeFiles(world.root, { "stored.jsonl": fixture.replaceAll("/project", world.project) });
	const old = rename(world, "renamed");
	await world.run(["--fork", join(world.root, "stored.jsonl"), "-p", "/discuss proposals apply"]);
	expect([world.read("b.txt"), world.has("bin/run"), fs.existsSync(old)]).toEqual(["B\n", true, false]);
});

test("a project that is gone is not made again", async () => {
	const p = project();
	await p.write("a", "a\n");
	fs.rmSync(p.at(), { recursive: true });
	expect([await p.apply(), fs.existsSync(p.at())]).toEqual([expect.stringMatching(/has been moved or deleted/), false]);
});

test("a proposal that the disk has no room for leaves the log whole, and comes back once there is", async ({
	skip,
}) => {
	skip(process.platform !== "linux" || process.getuid() !== 0, "needs to mount a tmpfs");
	const world = await createWorld({ files: { blob: randomBytes(400_000) } });
	const sessions = join(world.root, "sessions");
	fs.mkdirSync(sessions);
	world.launch = (argv) => [
		"unshare",
		"-m",
		"sh",
		"-c",
		'mount -t tmpfs -o size=300k none "$0" && exec "$@"',
		sessions,
		...argv,
	];
	const pi = await world.rpc("--discuss", "--session-dir", sessions);
	const inside = (...argv) => execFileSync("nsenter", ["-t", pi.child.pid, "-m", ...argv], { encoding: "utf8" });
	expect(await tried(pi, "cp blob copy; echo x > b.txt")).toMatch(/could not be stored.*no space left/);
	const lines = inside("cat", (await pi.state()).sessionFile)
		.trim()
		.split("\n");
	expect(lines.map((line) => JSON.parse(line).type).at(-1)).toBe("message");

	inside("mount", "-o", "remount,size=9m", sessions);
	expect(await tried(pi, "true")).toMatch(/: b\.txt, copy \(/);
});

test("two processes that apply at the same instant make the changes once, and leave nothing", async () => {
	const names = Array.from({ length: 40 }, (_name, n) => `f${n}`);
	const p = project(Object.fromEntries(names.map((name) => [name, "old"])));
	const script = `
		const { applyInTurn } = await import(${JSON.stringify(join(import.meta.dirname, "../../../extension/proposals/apply/transaction.ts"))});
		const file = (text) => ({ kind: "file", bytes: Buffer.from(text), mode: 0o644 });
		process.on("message", async ({ paths, old, fresh, at, options }) => {
			const changes = paths.map((path) => ({ path, before: file(old), after: file(fresh) }));
			while (Date.now() < at);
			process.send((await applyInTurn(changes, options))?.why ?? "applied");
		});
		process.send("ready");`;
	const start = () =>
		spawn(process.execPath, ["--input-type=module", "-e", script], { stdio: ["ignore", "ignore", "ignore", "ipc"] });
	const children = [start(), start()];
	const answers = async () =>
		(await Promise.all(children.map((child) => once(child, "message")))).map(([text]) => text).sort();
	try {
		await answers();
		for (let round = 0, old = "old"; round < 10; old = String(round++)) {
			const options = { cwd: p.at(), journalFolder: p.root("journal") };
			const order = { old, fresh: String(round), at: Date.now() + 20, options };
			// From opposite ends, each would get half way.
			for (const [index, child] of children.entries())
				child.send({ ...order, paths: (index ? names.toReversed() : names).map((name) => p.at(name)) });
			expect(await answers()).toEqual(["applied", "it has changed since it was shown"]);
			expect(treeOf(p.at())).toEqual(Object.fromEntries(names.map((name) => [name, `644 ${round}`])));
		}
	} finally {
		for (const child of children) child.kill();
	}
});
