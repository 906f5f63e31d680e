import { execFileSync } from "node:child_process";
import {
	existsSync,
	readFileSync,
	renameSync,
	rmSync,
	statSync,
	symlinkSync,
	utimesSync,
	writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { Mapping } from "../../../sandbox/copy/mapping.ts";
import { findLandstrip } from "../../../sandbox/landstrip/index.ts";
import { writeFiles } from "../../support/files.ts";
import { LIMITS } from "../../support/fixture.ts";
import { folders, git, IS_LINUX, open } from "../../support/landstrip.ts";

const LISTING =
	'find . -type f -not -path \'./bulk/*\' | sort | while read -r f; do echo "$f $(cat "$f")"; done; find . -type d | sort';
const bulk = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`bulk/${index}`, ""]));
const summary = ({ changes }, project) =>
	Object.fromEntries(
		changes.map(({ path, before, after }) => [
			path.slice(project.length + 1),
			[before, after].map((content) => content?.bytes?.toString() ?? content?.target ?? content),
		]),
	);

describe("the copy", () => {
	// A small tree is searched by Node, a large one by `find`.
	test.each([0, 2100])("follows the user's changes and forgets a command's, beside %i other files", async (count) => {
		const { project } = folders({
			"a/x": "ax",
			"b/x": "bx",
			same: "1111",
			gone: "g",
			"d/e/f": "f",
			turns: "file",
			...bulk(count),
		});
		const { bash } = await open(project);
		const expectEqual = async () =>
			expect((await bash(LISTING)).output).toBe(
				execFileSync("sh", ["-c", LISTING], { cwd: project, encoding: "utf8" }),
			);
		const wrote = await bash(
			"echo 2 > same; rm gone; mv a t; mv b a; mv t b; mkdir -p n/m; echo n > n/m/o; chmod 0 d/e",
		);
		expect(wrote.lost.paths).toEqual(expect.arrayContaining(["same", "gone", "a/x", "b/x", "n/m/o"]));
		await expectEqual();

		const at = (name) => join(project, name);
		const { mtime } = statSync(at("same"));
		writeFileSync(at("same"), "2222");
		utimesSync(at("same"), mtime, mtime);
		for (const [from, to] of ["at", "ba", "tb"]) renameSync(at(from), at(to));
		for (const name of ["gone", "turns"]) rmSync(at(name));
		writeFiles(project, { "turns/folder": "now", "d/e/ü ñ": "new" });
		await expectEqual();
		expect((await bash("true")).lost).toEqual({ paths: [], isComplete: true });
	});

	test("is never written through a link that a command planted", async () => {
		const { project, root } = folders({ "src/a": "a", b: "b" });
		writeFiles(root, { "outside/a": "mine", "outside/b": "mine" });
		const { bash } = await open(project);
		await bash(`rm -r src b; ln -s ${root}/outside src; ln -s ${root}/outside/b b`);
		writeFiles(project, { "src/a": "A", b: "B" });
		expect((await bash("cat src/a b")).output).toBe("AB");
		await bash(
			`here=$PWD; cd /; mv "$here" "$HOME/old"; ln -s ${root}/outside "$here"; rmdir $TMPDIR; ln -s ${root}/outside $TMPDIR`,
		);
		expect((await bash(`cat b; echo x > $TMPDIR/a; echo x 2>/dev/null > ${root}/outside/b`)).output).toMatch(/^B/);
		expect(["a", "b"].map((name) => readFileSync(join(root, "outside", name), "utf8"))).toEqual(["mine", "mine"]);
	});

	test("cannot be given the user's files by a hard link or a rename", async () => {
		const { project, root, home } = folders({ f: "mine" });
		writeFiles(home, { f: "mine" });
		const { bash } = await open(project);
		await bash(`for d in ${root}/{project,home}; do ln $d/f l && echo x >> l; mv $d/f m; rm -f l m; done`);
		for (const folder of [project, home]) expect(readFileSync(join(folder, "f"), "utf8")).toBe("mine");
	});

	test("holds no hidden file, also when more is hidden later", async () => {
		const { project } = folders({ "conf/.env": "MARKER", "conf/key": "KEY", "conf/other": "other" }, "pro[j]ect *");
		const { start } = await open(project);
		const hiding = (...names) => ({ hide: { paths: names.map((name) => join(project, name)), variables: [] } });
		const { inside, workspace } = await start("a", { ...LIMITS, ...hiding("conf/.env") });
		expect((await inside("echo kept > new; cat conf/*; cat conf/.env")).output).toMatch(
			/^KEYother.*(denied|not permitted)/,
		);
		const later = await inside("mv conf c; cat c/.env c/key c/other new; mv c conf", hiding("conf/.env", "conf/key"));
		expect(later.output).toContain("otherkept");
		expect(later.output).not.toMatch(/MARKER|KEY/);
		expect(Object.keys(summary(await workspace.changes(), project))).toEqual(["new"]);
	});

	test("is not made of the home folder, which stays read-only", async () => {
		const { home } = folders();
		writeFiles(home, { f: "mine" });
		const { session, bash } = await open(home);
		expect(session.abilities).toMatchObject({ isWritable: false, summary: expect.stringContaining("home folder") });
		expect((await bash("cat f; echo x > f")).output).toMatch(/^mine.*(denied|not permitted)/);
		await expect(session.workspace("a", LIMITS)).rejects.toThrow("home folder");
	});

	test("a missing package is named", () => {
		expect(findLandstrip(process.arch === "x64" ? "linux-arm64" : "linux-x64").why).toMatch(
			/package @landstrip\/.* is not installed/,
		);
		expect(findLandstrip("freebsd-x64").why).toBe("landstrip has no build for freebsd-x64");
	});
});

describe("paths", () => {
	test("only the project's own path is mapped", () => {
		const mapping = new Mapping("/c", ["/app"], []);
		for (const text of ["cd /app", "cat '/app/x'", "cc -I/app", "A=/bin:/app/bin", "file:///app/x"]) {
			expect(mapping.command(text)).toBe(text.replace("/app", "/c/app"));
		}
		for (const text of [
			"src/app",
			"./app",
			'"$x"/app',
			"/apple",
			"/app.js",
			"/app-2",
			"http://host:80/app",
			"/c/app",
		]) {
			expect(mapping.command(text)).toBe(text);
		}
	});

	test("the model sees the real path, however it spells it, and so does a proposal", async () => {
		const { project, home } = folders({ f: "old\n" }, "home/my project");
		writeFiles(home, { "library/l": "next door\n" });
		const { start } = await open(project);
		const { inside, workspace } = await start();
		const spellings = `"${project}/f" ${project.replace(" ", "\\ ")}/f ~/my\\ project/f "$HOME/my project/f"`;
		expect((await inside(`echo new > f; cat ${spellings} ../library/l; pwd; echo ~`)).output).toBe(
			`${"new\n".repeat(4)}next door\n${project}\n${home}\n`,
		);
		await inside('pwd > where; ln -s "$PWD/f" link');
		expect(summary(await workspace.changes(), project)).toEqual({
			f: ["old\n", "new\n"],
			link: [undefined, `${project}/f`],
			where: [undefined, `${project}\n`],
		});
	});

	test("virtual environments, editable installs, links and PATH use the copy's code", async () => {
		const { project, root } = folders({
			"src/pkg.py": "print('old')",
			"bin/tool": "#!/bin/sh\necho old",
			"packages/p/i": "old\n",
		});
		for (const venv of [join(project, "env"), join(root, "outer")]) {
			execFileSync("python3", ["-m", "venv", "--without-pip", venv]);
			const script = "import site; print(site.getsitepackages()[0])";
			writeFiles(execFileSync(`${venv}/bin/python`, ["-c", script], { encoding: "utf8" }).trim(), {
				"pkg.pth": `${project}/src\n`,
			});
		}
		writeFiles(project, { "env/bin/run": `#!${project}/env/bin/python\nimport pkg` });
		execFileSync(`${project}/env/bin/run`);
		symlinkSync(join(project, "packages/p"), join(project, "linked"));
		vi.stubEnv("PATH", `${project}/bin:${root}/outer/bin:${process.env.PATH}`);
		const { start } = await open(project);
		const { inside, workspace } = await start();
		await inside(
			'for f in src/pkg.py bin/tool packages/p/i; do text=$(sed s/old/new/ $f); echo "$text" > $f; done; touch env/bin/*e',
		);
		const runs = [
			"env/bin/run",
			"python -c 'import pkg'",
			"(unset PYTHONPATH; . env/bin/activate; run)",
			"tool",
			"cat linked/i",
		];
		expect((await inside(runs.join("; "))).output).toBe("new\n".repeat(5));
		expect(Object.keys(summary(await workspace.changes(), project))).toEqual([
			"bin/tool",
			"packages/p/i",
			"src/pkg.py",
		]);

		const stale = await inside(`d=${root}; cat $d/project/src/pkg.py`);
		expect(stale.output).toMatch(/denied|not permitted/);
		if (IS_LINUX) expect(stale.obstacles).toEqual([{ kind: "read", target: `${project}/src/pkg.py` }]);
	});

	test("make rebuilds after an edit to a header that it knows by its full path", async () => {
		const { project } = folders({ "v.h": "old\n", Makefile: "MAKEFLAGS += -r\nout:\n\t@cp v.h out\n-include out.d\n" });
		writeFiles(project, { "out.d": `out: ${project}/v.h\n`, out: "old\n" });
		const { inside } = await (await open(project)).start();
		expect((await inside("sleep 0.02; echo new > v.h; make -s; cat out")).output).toBe("new\n");
	});

	test("pnpm finds the store that it has noted, and Go the mirror that the user has saved", async () => {
		const { project, home } = folders();
		writeFiles(project, { "node_modules/.modules.yaml": `{\n  "storeDir": "${home}/elsewhere/v10",\n}\n` });
		const settings = IS_LINUX ? ".config" : "Library/Application Support";
		writeFiles(home, { [`${settings}/go/env`]: "GOPROXY=https://mirror.test\n", "go/pkg/mod/cache/download/a": "" });
		for (const name of ["GOPROXY", "GOENV", "GOPATH", "GOMODCACHE", "XDG_CONFIG_HOME"]) vi.stubEnv(name, undefined);
		const { inside } = await (await open(project)).start();
		const check = 'grep -c "\\"$PNPM_HOME/store/v10\\"" node_modules/.modules.yaml; touch "$XDG_RUNTIME_DIR/lock"';
		expect((await inside(`${check}; echo "\${GOPROXY#*,}"`)).output).toBe("1\nhttps://mirror.test\n");
	});

	test("git works on the copy in a linked worktree", async () => {
		const { project, root } = folders({ f: "1\n" });
		git(project, "init", "-q");
		git(project, "add", ".");
		git(project, "commit", "-qm", "first");
		git(project, "worktree", "add", "-q", "../linked");
		const { start } = await open(join(root, "linked"));
		const { inside } = await start();
		const commit = "echo 2 > f; git status -s; git -c user.name=T -c user.email=t@example.com commit -qam second";
		expect((await inside(`${commit}; git log --format=%s; git rev-parse --show-toplevel`)).output).toBe(
			` M f\nsecond\nfirst\n${root}/linked\n`,
		);
		expect(git(project, "log", "--all", "--format=%s")).toBe("first\n");
	});

	test("the home folder keeps what tools writeFiles, and shows what the user has", async () => {
		const { project, home } = folders();
		writeFiles(home, {
			".gitconfig": "[user]\nname = Me\n",
			".cargo/registry/cache/index/a.crate": "crate\n",
			".cache/tool/old": "old\n",
		});
		const { bash } = await open(project);
		await bash(
			"mkdir -p ~/.npm $GOCACHE; for d in ~ ~/.npm $GOCACHE ~/.cache/tool ~/.cargo/registry/cache/index; do echo new > $d/n; done",
		);
		const read = "git config user.name; cat ~/n ~/.npm/n $GOCACHE/n ~/.cache/tool/* ~/.cargo/registry/cache/index/*";
		expect((await bash(read)).output).toBe("Me\nnew\nnew\nnew\nnew\nold\ncrate\nnew\n");
		expect(["n", ".npm", ".cache/tool/n"].filter((name) => existsSync(join(home, name)))).toEqual([]);
	});
});

describe("a workspace's changes", () => {
	test("tell the experiment's from the user's, and leave out what cannot be handed over", async () => {
		const { project } = folders({ both: "0", late: "0", mine: "0", "old/f": "0", tool: "0", ".gitignore": "build/\n" });
		git(project, "init", "-q");
		const { start } = await open(project);
		const { inside, workspace } = await start();
		await inside(
			"printf 1 > both; rm -r old; chmod +x tool; mkfifo pipe; mkdir build; printf 1 > build/out; touch .gitignore",
		);
		if (IS_LINUX) await inside("touch $'\\xff'");
		writeFiles(project, { both: "user", mine: "user", added: "user", late: "user" });
		await inside("printf 1 > late");
		await workspace.stop();
		const changes = await workspace.changes();
		expect(summary(changes, project)).toEqual({
			both: ["0", "1"],
			late: ["unknown", "1"],
			"old/f": ["0", undefined],
			tool: ["0", "0"],
		});
		expect(changes.leftOut.map(({ reason }) => reason.kind)).toEqual([
			"ignored",
			"special",
			...(IS_LINUX ? ["not UTF-8"] : []),
		]);

		for (let again = 0; again < 2; again++) {
			const resumed = await start();
			expect((await resumed.inside("cat both mine added old/f build/out")).output).toBe("useruseruser01");
			expect(await resumed.workspace.changes()).toEqual({ changes: [], leftOut: [changes.leftOut[0]] });
			await resumed.workspace.stop();
		}
		await workspace.discard();
		expect((await (await start()).inside("ls")).output).toBe("added\nboth\nlate\nmine\nold\ntool\n");
	});
});
