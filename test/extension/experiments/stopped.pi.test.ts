import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onEachBackend } from "../../support/experiments.ts";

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
