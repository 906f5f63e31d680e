import { execFile } from "node:child_process";
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { parse } from "jsonc-parser";
import { Value } from "typebox/value";
import { expect, test } from "vitest";
import { OLDEST_PI, requirePiVersion } from "../mode/version.ts";
import { GENERATED } from "../scripts/generated.ts";
import { ROOT } from "../scripts/paths.ts";
import { call } from "./support/model.ts";
import { createWorld, sandboxTest } from "./support/world.ts";

const run = async (cwd, program, ...args) => (await promisify(execFile)(program, args, { cwd })).stdout;
const read = (path) => readFileSync(join(ROOT, path), "utf8");

async function tarball(world) {
	const [{ filename, files }] = JSON.parse(await run(ROOT, "npm", "pack", "--json", "--pack-destination", world.root));
	const shipped =
		/^(?:(?:mode|plan|policy|sandbox|ui)\/.*\.ts|index\.ts|features\.ts|utils\.ts|package\.json|settings\.schema\.json|README\.md|LICENSE)$/;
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

test.each([
	["the packed tarball", tarball],
	["the repository", repository],
])(
	"installed from %s, a read runs and a write is refused",
	async (_name, source) => {
		const world = await createWorld();
		const isolated = world.env;
		world.extensions = [];
		// npm needs this machine's own settings to reach its registry.
		world.env = { ...process.env, PI_CODING_AGENT_DIR: world.agent };
		expect(await world.run(["install", await source(world)])).toMatchObject({ status: 0 });

		world.env = isolated;
		const pi = await world.rpc("--discuss");
		expect(await pi.tries("head -n 1 a.txt", "rm a.txt", call("write", { path: "a.txt", content: "" }))).toEqual([
			"one\n",
			expect.stringMatching(/^Discuss mode: `rm`/),
			expect.stringMatching(/kept as a proposal, which/),
		]);
		expect(await pi.says("/discuss allow make check")).toMatch(/^Allowed/);
		expect([pi.stderr, pi.ui("notify").length, world.read("a.txt")]).toEqual(["", 1, "one\ntwo\nthree\n"]);
	},
	300_000,
);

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

sandboxTest("without a terminal the demo prints its run and exits", async () => {
	expect(await run(ROOT, "npm", "run", "demo")).toMatch(
		/scripted model.*return sum.*FAIL.*thrown away: report\.txt.*`sed -i`.*The project is unchanged/s,
	);
});

sandboxTest("on a terminal the demo stays open for the user's own commands", async () => {
	const world = await createWorld();
	world.launch = () => ["sh", "-c", '"$0" "$1"; sleep 60', process.execPath, join(ROOT, "scripts/demo/run.ts")];
	const pi = await world.tui([], { ready: "not-an-ai" });
	await pi.sees("I am a script");
	await pi.submit("rm cart.js");
	await pi.sees(/Discuss mode: `rm`.*Type another command/);
	pi.press("C-d");
	await pi.sees("The project is unchanged");
});
