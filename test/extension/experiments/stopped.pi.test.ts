import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onEachBackend } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, opaque } from "../../support/model.ts";
import { createWorld } from "../../support/world.ts";

const FILES = { ".gitignore": "node_modules/\n" };
const install = (name, mib) =>
	`experiment start ${name} && mkdir -p node_modules && head -c ${mib * 2 ** 20} /dev/zero > node_modules/p && echo installed`;
const look = (name) => `experiment start ${name} && ls node_modules`;

onEachBackend((start, backend) => {
	test("only so many stopped experiments keep their files, and the model is told of one that has not", async () => {
		const { world, pi } = await start({ files: FILES });
		const names = Array.from({ length: 12 }, (_, index) => `e${index}`);
		const results = await pi.tries(...names.map((name) => install(name, 0)), look("e4"), look("e0"));
		expect(results.at(-2)).toMatch(/^p\n/);
		expect(results.at(-1)).toMatch(/No such file.*dropped, to make room/s);
		const [root] = readdirSync(world.temp).filter((name) => name.startsWith("pidm-"));
		if (backend === "landstrip") expect(readdirSync(join(world.temp, root, "c")).length).toBeLessThanOrEqual(9);
	});

	test("stopped experiments count against the size limit, and give way to a running one", async () => {
		const { pi } = await start({ files: FILES, settings: { sizeLimitMiB: 40 } });
		const [, full, again] = await pi.tries(install("old", 30), install("new", 30), install("new", 30));
		expect(full).toMatch(/limit of 40 MiB.*stopped experiments had installed or built is now dropped/s);
		expect(again).toMatch(/^installed\n/);
	});
});

test("Esc and quitting wait neither for a copy nor for its removal, and a killed Pi's copy goes with the mode off", async () => {
	const world = await createWorld({ settings: { backend: "landstrip" } });
	world.useOwnTemp();
	// Stands in for a large project: `cp` and `rm` of the copy go on only once the file `go` is there.
	const go = join(world.root, "go");
	const waits = (program) =>
		`#!/bin/sh\ncase "$*" in *project\\ /*|*/pidm-??????) until [ -e ${go} ] || [ ! -e ${world.root} ]; do sleep 0.05; done;; esac\nexec ${program} "$@"\n`;
	for (const name of ["cp", "rm"]) writeFileSync(join(world.root, name), waits(`/bin/${name}`), { mode: 0o755 });
	writeFiles(world.root, {
		"slow.mjs": `import child from "node:child_process"; import { syncBuiltinESMExports } from "node:module";
			const { spawn } = child, slow = (word) => word.replace(/^\\/bin\\/(cp|rm)$/, "${world.root}/$1");
			child.spawn = (program, args, options) => spawn(slow(program), args.map(slow), options);
			syncBuiltinESMExports();`,
	});
	world.launch = ([node, ...rest]) => [node, "--import", join(world.root, "slow.mjs"), ...rest];
	const copies = () => readdirSync(world.temp).filter((name) => name.startsWith("pidm-"));

	const pi = await world.rpc("--discuss");
	for (const command of [opaque("true"), "experiment start"]) {
		const { runs } = pi;
		pi.model.will(bash(command));
		await pi.command("go");
		await expect.poll(() => pi.events.filter(({ type }) => type === "tool_execution_start").length).toBe(runs + 1);
		await expect.poll(() => pi.footer("discuss-mode-progress")).toMatch(/^Making a private copy/);
		await pi.send("abort");
		await pi.settles(runs + 1);
	}
	await pi.stop();
	expect(copies()).toHaveLength(1);
	writeFileSync(go, "");
	await expect.poll(copies).toEqual([]);

	const killed = await world.rpc("--discuss");
	await killed.tries(opaque("true"));
	killed.child.kill("SIGKILL");
	await killed.exited;
	expect(copies()).toHaveLength(1);
	await world.rpc();
	await expect.poll(copies).toEqual([]);
});
