// Machines on which the best backend cannot be used, each simulated: see test/support/restricted.py and test/support/mac/.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFiles } from "../../support/files.ts";
import { pretendMac, restrict, restrictedTest } from "../../support/machines.ts";
import { bash, edit, opaque } from "../../support/model.ts";
import { isRunning } from "../../support/processes.ts";
import { createWorld, removeFromPath, tuiTest } from "../../support/world.ts";

const WALK = opaque("mkdir -p d/e && echo found > d/e/f && grep -rh found d && rm -r d");
const REFUSED = expect.stringMatching(/^Discuss mode: /);
const FOUND = expect.stringMatching(/^found\n/);

describe("under Docker's seccomp profile", () => {
	restrictedTest("the self-test fails, and the first prompt brings the cause and the flag, once", async () => {
		const world = await createWorld({ settings: { onUnknown: "block" } });
		restrict(world, "docker");
		const pi = await world.rpc("--discuss");
		await pi.prompt("hello", "hi");
		const told =
			/^Tests and scripts cannot run.*could not write, walk and remove a folder tree: Operation not permitted\)\. [^`]*`--cap-add SYS_PTRACE`\.$/;
		expect(pi.notifications).toEqual([expect.stringMatching(told)]);
		expect(await pi.tries(WALK, "cat a.txt")).toEqual([REFUSED, "one\ntwo\nthree\n"]);
		expect(pi.notifications).toHaveLength(1);
	});

	restrictedTest("with that flag commands run, and the way to bubblewrap is shown at the first", async () => {
		const world = await createWorld();
		restrict(world, "docker+ptrace");
		const pi = await world.rpc("--discuss");
		await pi.tries("cat a.txt");
		expect(pi.notifications).toEqual([]);
		expect(await pi.tries(WALK, WALK)).toEqual([FOUND, FOUND]);
		expect(pi.notifications).toEqual([expect.stringMatching(/^The best sandbox.*landstrip.*seccomp=unconfined/)]);
		expect(await pi.says("/discuss status")).toContain("\nSelf-test passed.\n");
	});
});

describe("on a kernel that cannot keep signals inside", () => {
	async function worldOnOldKernel(options) {
		const world = await createWorld(options);
		const log = join(world.root, "signals");
		removeFromPath(world, "bwrap");
		restrict(world, "linux-6.8", log);
		return { world, hasSignalledAll: () => existsSync(log) };
	}

	restrictedTest("the user accepts that once, and no signal goes to every process", async () => {
		const { world, hasSignalledAll } = await worldOnOldKernel();
		const before = world.hash();
		const pi = await world.rpc("--discuss");
		expect(await pi.says("/discuss status")).toMatch(/Sandbox: none.*could signal a process.*"sharedSignals"/s);
		await pi.tries("cat a.txt");
		expect(pi.ui("select")).toEqual([]);
		pi.answers.push(/^Accept/);
		const marker = `sleep 611.${process.pid}`;
		const results = await pi.tries(WALK, `experiment start; ${marker} &`, "experiment discard");
		expect([results[0], isRunning(marker)]).toEqual([FOUND, false]);
		expect(pi.ui("select").map(({ title }) => title)).toEqual([expect.stringContaining("signal your other processes")]);
		await pi.stop();

		const next = await world.rpc("--discuss");
		expect([await next.tries(WALK), next.ui("select")]).toEqual([[FOUND], []]);
		expect(await next.says("/discuss status")).toContain("except that a command could signal a process");
		expect([world.hash(), hasSignalledAll()]).toEqual([before, false]);
	});

	restrictedTest("a refusal holds for the session, and is not saved", async () => {
		const { world } = await worldOnOldKernel();
		const pi = await world.rpc("--discuss");
		pi.answers.push("Not now");
		expect(await pi.tries("experiment start", WALK)).toEqual([REFUSED, REFUSED]);
		expect(pi.ui("select").filter(({ title }) => title.includes("one gap"))).toHaveLength(1);
		expect(existsSync(world.settingsFile)).toBe(false);
	});

	restrictedTest.each([
		["cannot accept it", undefined, true],
		["can take the user's acceptance back", true, false],
	])("a project's file %s", async (_name, users, projects) => {
		const { world } = await worldOnOldKernel({
			settings: { sharedSignals: users },
			files: { ".pi/discuss-mode.json": { sharedSignals: projects } },
		});
		expect(await (await world.rpc("--discuss")).says("/discuss status")).toContain("Sandbox: none");
	});

	restrictedTest("a confiner that needs the sweep gets none, and cannot be accepted", async () => {
		const { world, hasSignalledAll } = await worldOnOldKernel({ settings: { sharedSignals: true } });
		pretendMac(world);
		const pi = await world.rpc("--discuss");
		expect(await pi.says("/discuss status")).toMatch(/Sandbox: none, as sandbox-exec failed.*could signal a process/);
		expect(hasSignalledAll()).toBe(false);
	});

	if (process.platform === "linux" && process.arch === "x64")
		tuiTest.eachWidth("the question fits %i columns", async (columns) => {
			const { world } = await worldOnOldKernel();
			const pi = await world.tui(["--discuss"], { columns, rows: 24 });
			world.model.will(bash(WALK), "That is all.");
			await pi.submit("go");
			await pi.sees(/one gap\?.*or Pi\..*Not now.*Accept, in every project/);
			pi.press("Down", "Enter");
			await pi.sees("That is all.");
			expect(JSON.parse(readFileSync(world.settingsFile, "utf8"))).toMatchObject({ sharedSignals: true });
		});
});

describe("on macOS, or on Linux with a stand-in for sandbox-exec", () => {
	test("commands and experiments run in the private copy, and an interrupt ends a command", async () => {
		const world = await createWorld({ files: { ".env": "MARKER" }, settings: { hide: { paths: [".env"] } } });
		pretendMac(world);
		const before = world.hash();
		const pi = await world.rpc("--discuss");
		const marker = `sleep 612.${process.pid}`;
		const [walked, read, temp, , , timedOut, stopped] = await pi.tries(
			WALK,
			"cat a.txt; grep -r MARKER .",
			opaque('echo own > "${TMPDIR}name" && cat "$TMPDIR/name"; echo "$JAVA_TOOL_OPTIONS"'),
			"experiment start",
			edit("a.txt", "one", "1"),
			bash(marker, { timeout: 1 }),
			"experiment stop",
		);
		expect([walked, read]).toEqual([FOUND, expect.not.stringContaining(":MARKER")]);
		expect(read).toMatch(/^one\n/);
		expect(temp).toMatch(/^own\n.*-Djava.net.preferIPv4Stack=true "-javaagent:.*\.jar"/);
		expect([timedOut, stopped]).toEqual([expect.stringContaining("timed out"), expect.stringContaining("a.txt")]);
		expect([isRunning(marker), world.hash(), pi.notifications.join()]).toEqual([
			false,
			before,
			expect.not.stringContaining("sandbox"),
		]);
	});

	test('"seatbelt" and "landstrip" both mean the private copy', async () => {
		const world = await createWorld();
		pretendMac(world);
		const pi = await world.rpc("--discuss");
		for (const backend of ["seatbelt", "landstrip"]) {
			writeFiles(world.agent, { "discuss-mode.json": { backend } });
			expect(await pi.says("/discuss status")).toMatch(/\(Seatbelt\) with a private copy.*\nSelf-test passed\./);
		}
	});
});
