import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findPrograms } from "../../../sandbox/copy/programs.ts";
import { CopySession } from "../../../sandbox/copy/session.ts";
import { Storage } from "../../../sandbox/copy/storage.ts";
import { landstripAt } from "../../../sandbox/landstrip/confiner.ts";
import { findLandstrip } from "../../../sandbox/landstrip/index.ts";
import { policyFor } from "../../../sandbox/landstrip/policy.ts";
import { runInSandbox } from "../../../sandbox/process/run.ts";
import { treeHash } from "../../../scripts/tree-hash.ts";
import { writeFiles } from "../../support/files.ts";
import { BASH, CONTAINED, LIMITS } from "../../support/fixture.ts";
import { folders, IS_LINUX, open } from "../../support/landstrip.ts";

const PROGRAM = findLandstrip(`${process.platform}-${process.arch}`);
const SHELL = { path: BASH, isBash: true, prefix: "" };

test.runIf(IS_LINUX)("nothing outside the copy changes once landstrip has nobody to ask", async () => {
	const { project, root } = folders({ f: "" });
	symlinkSync("temp", join(root, "tem"));
	const programs = findPrograms(project, SHELL);
	const storage = await Storage.create(project, programs, {});
	onTestFinished(() => storage.remove());
	const [copy, output] = [join(storage.copies, "0/r/.ü b/p"), join(storage.contained, "1/io")];
	for (const folder of [copy, output]) mkdirSync(folder, { recursive: true });
	const network = { proxyPort: undefined, ports: [], mayListen: false };
	const rules = { writable: [copy], denied: [storage.sealed], watched: [], hiddenVariables: [], network };
	writeFileSync(
		join(root, "policy.json"),
		JSON.stringify(policyFor(rules, output, join(storage.errors, "1"), storage)),
	);
	const outside = ["project", "a[1]", "ü", "te", "temp2", "temp/pidm-", "temp/other"].map((name) => join(root, name));
	const targets = [...outside, root, storage.root, storage.shims, dirname(output), join(storage.copies, "0")];
	for (const folder of targets) writeFiles(folder, { f: "mine" });
	const attempts = 'rm "$d/f"; mkdir "$d/new"; ln -s x "$d/link"; ln "$d/f" hard; mv "$d/f" moved; mv "$d" folder';
	const script = `mkdir own && mv own kept && rmdir kept && echo ran; for d; do ${attempts}; done; mv ../../.ü* ../../x`;
	const state = () => [treeHash(project), execFileSync("find", [root], { encoding: "utf8" })];
	const before = state();
	// With no --trap, it is in the state that Pi's death leaves it in.
	const argv = ["run", "-p", join(root, "policy.json"), "--", "sh", "-c", script, "sh", ...targets];
	expect(spawnSync(PROGRAM, argv, { cwd: copy, encoding: "utf8" }).stdout).toBe("ran\n");
	expect(state()).toEqual(before);
});

test.runIf(spawnSync("java", ["-version"]).status === 0)(
	"Java gets the private temp folder and keeps the user's options",
	async () => {
		const { bash, session } = await open(folders().project);
		vi.stubEnv("JAVA_TOOL_OPTIONS", "-Dmine=kept");
		const { output, obstacles } = await bash("java -XshowSettings:properties -version");
		expect(output).toContain(`java.io.tmpdir = ${session.abilities.tempFolders[0]}\n`);
		expect([output.includes("mine = kept"), obstacles]).toEqual([true, []]);
	},
);

test("a command can write to /dev/stderr", async () => {
	const { bash } = await open(folders().project);
	for (const spec of [CONTAINED, { ...LIMITS, writes: "refused", network: "host", seesTemp: false }]) {
		expect(await bash("echo a | tee /dev/stderr >/dev/null; echo b >/dev/stderr", spec)).toMatchObject({
			output: "a\nb\n",
			status: 0,
		});
	}
});

test("`mv` and `ln -sf` act on a link, and not on its target", async () => {
	const files = { a: "a", b: "b", c: "c", "d/x": "x", "e/y": "y" };
	const steps = `ln -s a l; mv l m; ln -sf b m; ln -s d k; ln -sfn e k; ln -sf ../a k; ln -sf ../b k/a; ln -s ../b d/a
		ln -fs ../a ../b d; ln -s b n; mv -f c n; ln -s a o; mv o m d; ln -s a y; ln -sf e/y; mv d f
		ln -s e now; ln -s f next; mv -T next now
		{ ln -sf a a; ln -sf "$PWD/b" .; mv k k; } 2>/dev/null
		find . | sort | while read -r f; do echo "$f $(readlink "$f" || cat "$f" 2>/dev/null)"; done`;
	const { project, root } = folders(files);
	writeFiles(join(root, "plain"), files);
	const { bash } = await open(project);
	expect((await bash(steps)).output).toBe(
		String(execFileSync(BASH, ["--norc", "-c", steps], { cwd: join(root, "plain") })),
	);
});

test.runIf(IS_LINUX)("a slow copy shows its progress, and a project that is too large stays read-only", async () => {
	const { project, root } = folders({ f: "mine" });
	writeFiles(root, { cp: "#!/bin/sh\nexec sleep 60", du: "#!/bin/sh\nsleep 0.2; echo 31457280 ." });
	const programs = { ...findPrograms(project, SHELL), cp: join(root, "cp"), du: join(root, "du") };
	const storage = await Storage.create(project, programs, {});
	const progress = [];
	const options = {
		cwd: project,
		shell: SHELL,
		maxBytes: 2 ** 40,
		onProgress: (text) => progress.push(text),
	};
	const session = new CopySession(
		options,
		{ origins: [project], aliases: [] },
		{ confiner: landstripAt(PROGRAM), storage, programs },
		undefined,
	);
	session.guarantees = [{ name: "taken for granted", holds: true }];
	onTestFinished(() => session.close());
	const { stdout, stderr } = await runInSandbox(session, ["sh", "-c", "cat f; echo x > f"], CONTAINED);
	expect(stdout + stderr).toMatch(/^mine.*(denied|not permitted)/);
	expect([progress[0], progress.at(-1)]).toEqual(["Making a private copy of the project (1 s)", undefined]);
	expect(session.abilities).toMatchObject({
		isWritable: false,
		summary: expect.stringContaining("large to copy (30.0 GiB"),
	});
	await expect(session.workspace("a", LIMITS)).rejects.toThrow("too large");
	expect(readdirSync(storage.copies)).toEqual([]);
});
