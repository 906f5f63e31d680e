import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "jsonc-parser";
import { Value } from "typebox/value";
import { expect, test } from "vitest";
import { OLDEST_PI, requirePiVersion } from "../extension/pi/version.ts";
import { GENERATED } from "../scripts/generated.ts";
import { ROOT } from "../scripts/paths.ts";
import { writeFiles } from "./support/files.ts";
import { call } from "./support/model.ts";
import { variantIf } from "./support/speed.ts";
import { createWorld, hasBubblewrap, removeFromPath, tuiTest } from "./support/world.ts";

const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd })).stdout;
const read = (path) => readFileSync(join(ROOT, path), "utf8");

async function tarball(world) {
	const [{ filename, files }] = JSON.parse(await run(ROOT, "npm", "pack", "--json", "--pack-destination", world.root));
	const shipped =
		/^(?:(?!test\/|scripts\/|vitest).*\.(?:ts|cjs)|(?:dist|loader)\/.*\.(?:m?js|json)|package\.json|settings\.schema\.json|README\.md|LICENSE)$/;
	expect(files.map(({ path }) => path).filter((path) => !shipped.test(path))).toEqual([]);
	return `npm:pi-discuss-mode@file:${join(world.root, filename)}`;
}

/** A repository of the files as they are now, committed or not. */
async function repository(world) {
	const copy = join(world.root, "repository");
	const files = (await run(ROOT, "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split("\0");
	for (const file of files) if (file && existsSync(join(ROOT, file))) cpSync(join(ROOT, file), join(copy, file));
	for (const args of [
		["init", "-q"],
		["add", "."],
		["commit", "-qm", "Copy"],
	])
		world.git("-C", copy, ...args);
	return `npm:pi-discuss-mode@git+file://${copy}`;
}

const INSTALLS = [tarball, repository].flatMap((source) => [true, false].map((optional) => ({ source, optional })));

// These need the registry, and `npm test` works offline.
for (const { source, optional } of INSTALLS)
	test(`installed from the ${source.name}, ${optional ? "with" : "without"} optional packages, a read runs, a write is refused and an experiment runs`, {
		...variantIf(true),
		timeout: 300_000,
	}, async () => {
		const world = await createWorld({ settings: { backend: optional ? "landstrip" : "auto" } });
		const isolated = world.env;
		world.extensions = [];
		// npm needs this machine's own settings to reach its registry.
		world.env = { ...process.env, PI_CODING_AGENT_DIR: world.agent };
		if (!optional) writeFiles(world.agent, { "npm/.npmrc": "omit=optional" });
		expect(await world.run(["install", await source(world)])).toMatchObject({ status: 0 });

		const built = 'import("./loader/built.js").then(({ builtFile }) => console.log(builtFile("utils")))';
		const installed = join(world.agent, "npm/node_modules/pi-discuss-mode");
		expect(await run(installed, process.execPath, "-e", built)).toMatch(/dist\/utils\.mjs\n$/);

		world.env = isolated;
		const pi = await world.rpc("--discuss");
		expect(await pi.tries("head -n 1 a.txt", "rm a.txt", call("write", { path: "a.txt", content: "" }))).toEqual([
			"one\n",
			expect.stringMatching(/^Discuss mode: `rm`/),
			expect.stringMatching(/kept as a proposal, which/),
		]);
		expect(await pi.says("/discuss allow make check")).toMatch(/^Allowed/);
		const hasSandbox = optional || hasBubblewrap || process.platform === "darwin";
		expect([pi.stderr, pi.ui("notify").length, world.read("a.txt")]).toEqual([
			"",
			hasSandbox ? 1 : 2,
			"one\ntwo\nthree\n",
		]);

		expect(
			existsSync(join(world.agent, `npm/node_modules/@landstrip/landstrip-${process.platform}-${process.arch}`)),
		).toBe(optional && process.platform === "linux");
		const [tried] = await pi.tries("experiment start && echo tried > a.txt && experiment stop");
		expect(tried).toMatch(hasSandbox ? /Proposed, not applied: a\.txt/ : /experiments need a sandbox/);
		expect(world.read("a.txt")).toBe("one\ntwo\nthree\n");
	});

test("an older Pi gets a message that names the version needed, as the README does", () => {
	expect(() => requirePiVersion("0.87.1")).toThrow(`needs Pi ${OLDEST_PI} or later, and this is Pi 0.87.1`);
	for (const version of [OLDEST_PI, "1.10.0", "1.100.0", "2.0.0-beta.1"])
		expect(() => requirePiVersion(version)).not.toThrow();
	expect(read("README.md")).toContain(`Pi ${OLDEST_PI}`);
});

test.each(Object.keys(GENERATED))("%s is up to date (npm run generate)", (path) => {
	expect(read(path)).toBe(GENERATED[path]);
});

test("an ordinary validator accepts every setting by the schema, and rejects a misspelt one", () => {
	const schema = JSON.parse(read("settings.schema.json"));
	expect(Value.Check(schema, parse(read("test/fixtures/settings-v1.jsonc")))).toBe(true);
	expect(Value.Check(schema, { plan: { modle: "a/b" } })).toBe(false);
});

test("without a terminal, and with no bubblewrap, the demo shows an experiment and exits", async () => {
	const world = await createWorld();
	removeFromPath(world, "bwrap");
	const demo = [process.execPath, [join(ROOT, "scripts/demo/run.ts")], { env: world.env }];
	expect((await promisify(execFile)(...demo)).stdout).toMatch(
		/scripted model.*\+3 .*i = 0.*Check passes, and fails without.*PASS.*FAIL.*I tried it.*The project is unchanged/s,
	);
});

tuiTest("on a terminal the demo stays open for the user's own commands", async () => {
	const world = await createWorld();
	world.launch = () => ["sh", "-c", '"$0" "$1"; sleep 60', process.execPath, join(ROOT, "scripts/demo/run.ts")];
	const pi = await world.tui([], { ready: "not-an-ai" });
	await pi.sees("I am a script");
	await pi.submit("rm cart.js");
	await pi.sees(/Discuss mode: `rm`.*Type another command/);
	pi.press("C-d");
	await pi.sees("The project is unchanged");
});
