import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ignoredIn } from "../../../sandbox/changes/ignored.ts";

function makeProject(files, script = "") {
	const project = realpathSync(mkdtempSync(join(tmpdir(), "pi-test-")));
	onTestFinished(() => rmSync(project, { recursive: true }));
	for (const [name, text] of Object.entries(files)) {
		mkdirSync(dirname(join(project, name)), { recursive: true });
		writeFileSync(join(project, name), text);
	}
	execFileSync("sh", ["-c", script], { cwd: project });
	return project;
}

test("it agrees with git on nested files, negations, excludes and tracked files", () => {
	const project = makeProject(
		{
			".gitignore": "# note\nbuild/\n*.log\n!keep.log\n/top\r\n",
			"a/.gitignore": "!build/\n/here\nx/y\n*.tmp\n",
			"[b]/.gitignore": "odd\n",
			"build/tracked": "",
			excludes: "*.swp\n",
		},
		"git init -q && git add -f build && echo local >> .git/info/exclude && git config core.excludesFile excludes",
	);
	const paths =
		`build/new build/tracked a/build/out x.log a/keep.log top a/top a/here a/c/here a/x/y a/c/x/y a/c/d.tmp d.tmp
		[b]/odd b/odd local a/f.swp node_modules/x X.LOG`.split(/\s+/);
	for (const path of paths) mkdirSync(dirname(join(project, path)), { recursive: true });
	const { stdout } = spawnSync("git", ["check-ignore", ...paths], {
		cwd: project,
		encoding: "utf8",
	});
	const ignored = ignoredIn(project);
	expect(paths.filter((path) => ignored.has(path, false))).toEqual(stdout.trim().split("\n"));
	expect([ignored.has("build", true), ignored.has("c/build", true), ignored.has(".git/config", false)]).toEqual([
		false,
		true,
		true,
	]);
});

test("case is ignored where the repository says so, as on macOS", () => {
	for (const isSet of [true, false]) {
		const files = { ".gitignore": "*.log\n", "a/.gitignore": "out\n" };
		const ignored = ignoredIn(makeProject(files, `git init -q && git config core.ignorecase ${isSet}`));
		expect(["X.LOG", "a/X.LOG", "a/Out"].map((path) => ignored.has(path, false))).toEqual([isSet, isSet, isSet]);
	}
});

test("a repository inside the project goes by its own rules, and no hook runs", () => {
	const project = makeProject(
		{ ".gitignore": "*.log\nran\n", "inner/.gitignore": "*.tmp\n" },
		"git init -q && git init -q inner && git add .gitignore && git config core.fsmonitor 'touch ran; :'",
	);
	const ignored = ignoredIn(project);
	expect(["a.log", "inner/a.log", "inner/a.tmp"].map((path) => ignored.has(path, false))).toEqual([true, false, true]);
	expect(spawnSync("ls", [project], { encoding: "utf8" }).stdout).toBe("inner\n");
});

test("without a repository, caches and the ignore file count", () => {
	const ignored = ignoredIn(makeProject({ ".gitignore": "out\n" }));
	const paths = ["node_modules/x/y.js", "src/__pycache__/a.pyc", "out", "src/a.py"];
	expect(paths.map((path) => ignored.has(path, false))).toEqual([true, true, true, false]);
});
