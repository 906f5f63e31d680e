import assert from "node:assert/strict";
import { renameSync, rmSync, utimesSync } from "node:fs";
import { join, relative } from "node:path";
import { runInSandbox } from "../../../sandbox/process/run.ts";
import { writeFiles } from "../../support/files.ts";
import { LIMITS } from "../../support/fixture.ts";
import { isRunning, until } from "../../support/processes.ts";

export const WORKSPACES = [
	[
		"a fresh workspace has another's packages and nothing else of it, and leaves no trace",
		["writes"],
		async (it) => {
			const files = { ".gitignore": "build/\nenv/\nnode_modules/\n" };
			const mine = { "node_modules/kept/i.js": "kept\n", "node_modules/old/i.js": "", "node_modules/new/stale": "" };
			await it.open({ files, prepare: () => writeFiles(it.project, { ...mine, "sub/node_modules/x/i.js": "" }) });
			const { workspace, says, changes } = await it.workspace();
			const site = "~/.local/lib/python3/site-packages";
			await says(`echo changed > a.txt; mkdir -p build env/bin sub/node_modules/.vite ${site} ~/.local/bin
				touch build/out env/pyvenv.cfg sub/node_modules/.vite/cache ${site}/p.py ~/.local/bin/tool ~/.apprc
				printf '#!/bin/sh\ncat %s/a.txt\n' "$PWD" > env/bin/tool; chmod +x env/bin/tool; ln -s "$PWD/sub" env/link
				cd node_modules; rm -r old new; mkdir new; echo new > new/i.js`);
			const look = `cat a.txt node_modules/*/*; env/bin/tool; ls env/link/b.txt node_modules
				for f in build ~/.apprc ~/trace trace ~/.local/bin/tool ${site}/p.py; do [ ! -e $f ] || basename $f; done`;
			for (const _round of [1, 2]) {
				const fresh = await it.session.freshWorkspace(LIMITS, workspace);
				const spec = { ...LIMITS, writes: fresh };
				assert.equal(
					(await it.says(look, spec)).replace(/\s+/g, " "),
					"one kept new one env/link/b.txt node_modules: kept new tool p.py",
				);
				assert.deepEqual(fresh.packages.map((path) => relative(it.root, path)).sort(), [
					"home/.local/bin",
					"home/.local/lib/python3/site-packages",
					"project/env",
					"project/node_modules",
				]);
				await it.says("echo spoilt >> node_modules/new/i.js; touch trace ~/trace", spec);
				await fresh.discard();
			}
			assert.equal(await says("cat node_modules/new/i.js; ls trace ~/trace 2>/dev/null"), "new");
			assert.deepEqual(await changes(), { "a.txt": ["one\n", "changed\n"] });
			assert.equal(await it.says("ls node_modules | xargs"), "kept new old");
		},
	],
	[
		"a workspace keeps its files from call to call, and parallel calls lose none",
		["writes"],
		async (it) => {
			const session = await it.open();
			const [one, other] = [await it.workspace("one"), await it.workspace("other")];
			await Promise.all([1, 2, 3, 4].map((n) => one.says(`echo ${n} >> a.txt; echo ${n} > f${n}`)));
			await runInSandbox(
				session,
				["sh", "-c", 'cat > "$0"', session.pathInside(join(it.project, "f5"), one.spec)],
				one.spec,
				{
					input: Buffer.from("5\n"),
				},
			);
			assert.equal(await one.says("sort a.txt | xargs; cat f? | xargs; pwd"), `1 2 3 4 one\n1 2 3 4 5\n${it.project}`);
			assert.deepEqual(
				[await other.says("cat a.txt"), await it.says("cat a.txt"), await other.changes()],
				["one", "one", {}],
			);
		},
	],
	[
		"git can stash, check out and bisect, and folders can be renamed",
		["writes"],
		async (it) => {
			await it.open();
			const { says, changes } = await it.workspace();
			assert.equal(
				await says("echo x > a.txt; git stash -q; cat a.txt; git stash pop -q; cat a.txt; git checkout -q a.txt"),
				"one\nx",
			);
			await says(
				"for n in 1 2 3 4 5; do echo $n > n; git add n; git commit -qm c$n; done; git bisect start HEAD HEAD~4",
			);
			assert.match(
				await says("git bisect run sh -c '[ $(cat n) -lt 4 ]'; git bisect reset"),
				/is the first bad commit.*c4/s,
			);
			await says("git reset -q --hard HEAD~5; mv sub moved");
			assert.deepEqual(await changes(), { "moved/b.txt": [undefined, "two\n"], "sub/b.txt": ["two\n", undefined] });
		},
	],
	[
		"output streams live, and a background process that prints neither holds the call nor dies",
		["writes"],
		async (it) => {
			await it.open();
			const { says, spec, workspace } = await it.workspace();
			const waiting = await it.start("printf early; until [ -e go ]; do sleep 0.02; done; seq 200000", spec);
			await until(() => waiting.output === "early");
			await says("touch go");
			assert.match((await waiting.done).output, /^early1\n.*\n200000\n$/s);

			const marker = `chatter.${process.pid}`;
			await says(`sh -c 'while seq 20000; do echo >> beats; sleep 0.01; done' ${marker} & echo $! > pid`);
			assert.equal(
				await says(
					"rm -f beats; until [ -e beats ] && [ $(wc -l < beats) -gt 3 ]; do sleep 0.02; done; kill $(cat pid) && echo killed",
				),
				"killed",
			);
			await says(`sh -c 'sleep 600; :' ${marker} &`);
			await workspace.stop();
			assert(!isRunning(marker));
		},
	],
	[
		"a server answers the next call, and killing everything leaves the workspace usable",
		["mounts"],
		async (it) => {
			await it.open();
			const { says } = await it.workspace();
			await says(`node -e 'require("net").createServer((socket) => socket.end("mine")).listen(8123)' &`);
			assert.equal(await says("until cat < /dev/tcp/127.0.0.1/8123; do sleep 0.05; done 2>/dev/null"), "mine");
			assert.match(await says("grep -E 'CapEff|NoNewPrivs' /proc/self/status"), /^CapEff:\s0+\nNoNewPrivs:\s1$/);
			// Only in a process list of its own does this stop at the sandbox's edge.
			await says(`[ -e /proc/${process.pid} ] || kill -9 -1`);
			assert.equal(
				await says("trap 'kill 0' EXIT; while pgrep -x node >/dev/null; do sleep 0.02; done; echo gone"),
				"gone",
			);
			assert.equal(await says("cat a.txt"), "one");
		},
	],
	[
		"an interrupt ends that command's processes, and no others",
		["writes"],
		async (it) => {
			await it.open();
			const { says, spec } = await it.workspace();
			const [server, hung] = [605, 606].map((seconds) => `sleep ${seconds}.${process.pid}`);
			await says(`${server} &`);
			const running = await it.start(`(perl -MPOSIX -e 'setsid; %ENV = (); exec qw(/bin/${hung})' &); ${hung}`, spec);
			await until(() => isRunning(`^/bin/${hung}`));
			running.interrupt();
			await running.done;
			assert.deepEqual([isRunning(hung), isRunning(server)], [false, true]);
		},
	],
	[
		"changes are exact, whatever a command has left",
		["writes"],
		async (it) => {
			const files = {
				same: "same",
				"kept.log": "",
				"again/old": "old",
				"again/stays": "stays",
				"dir/in": "in",
				file: "file",
				"run.sh": "",
			};
			await it.open({ files });
			const { says, workspace, changes } = await it.workspace();
			await says(`touch same; echo x > kept.log; echo x > new.log; mkdir build; echo x > build/out; chmod +x run.sh
			rm -r again; mkdir again; printf stays > again/stays; rm -r dir file; printf now > dir; mkdir file; printf deep > file/in
			rm -r sub; ln -s ${it.home} sub; mkfifo fifo; printf secret > closed; mkdir shut; printf in > shut/in; chmod 000 closed shut
			echo '*' > file/.gitignore; dd if=/dev/null of=sparse bs=1 seek=200000000; git tag v1`);
			// That file could hold what was deleted. What `dir/in` held is in `shut/in`.
			const held = (await workspace.changes()).leftOut.filter(({ reason }) => reason.to?.endsWith("sparse"));
			assert.deepEqual(
				held.map(({ path }) => relative(it.project, path)),
				["again/old", "file", "sub/b.txt"],
			);
			await says("rm sparse");
			const expected = {
				"again/old": ["old", undefined],
				closed: [undefined, "secret"],
				dir: [undefined, "now"],
				"dir/in": ["in", undefined],
				file: ["file", undefined],
				"file/.gitignore": [undefined, "*\n"],
				"file/in": [undefined, "deep"],
				"kept.log": ["", "x\n"],
				"run.sh": ["", ""],
				"shut/in": [undefined, "in"],
				sub: [undefined, `-> ${it.home}`],
				"sub/b.txt": ["two\n", undefined],
			};
			assert.deepEqual(await changes(), expected);
			await workspace.stop();
			assert.deepEqual(await changes(), expected);
			const { changes: all, leftOut } = await workspace.changes();
			assert.deepEqual(
				leftOut.map(({ path }) => relative(it.project, path)),
				["build/out", "fifo", "new.log"],
			);
			assert.equal(all.find(({ path }) => path.endsWith("run.sh")).after.mode & 0o100, 0o100);
		},
	],
	[
		"a change starts from the file as the workspace found it, while the user goes on editing",
		["writes"],
		async (it) => {
			await it.open({ files: { "late.txt": "old\n" } });
			const { says, workspace, changes } = await it.workspace();
			await says("echo mine >> a.txt; cat late.txt; rm -r sub");
			it.edit(() => {
				writeFiles(it.project, { "a.txt": "user's\n", saved: "saved\n", "sub/added": "" });
				renameSync(join(it.project, "saved"), join(it.project, "late.txt"));
			});
			await says("echo mine >> late.txt");
			await workspace.stop();
			const { "late.txt": late, ...rest } = await changes();
			assert.deepEqual(rest, { "a.txt": ["one\n", "one\nmine\n"], "sub/b.txt": ["two\n", undefined] });
			assert(late[0] === "unknown" || `${late[0]}mine\n` === late[1], String(late));
		},
	],
	[
		"a workspace starts again as the user's current files, plus what git ignores",
		["writes"],
		async (it) => {
			const session = await it.open({ files: { "gone.txt": "" } });
			const first = await it.workspace();
			await first.says(
				"echo x > a.txt; git commit -qam Second; rm -r sub; mkdir -p sub/build; echo built > sub/build/out; touch new",
			);
			await first.workspace.stop();
			it.edit(() => {
				writeFiles(it.project, { "a.txt": "edited\n" });
				rmSync(join(it.project, "gone.txt"));
			});
			await session.refresh();
			const second = await it.workspace();
			assert.equal(
				await second.says("cat a.txt sub/b.txt sub/build/out; ls; git log --format=%s"),
				"edited\ntwo\nbuilt\na.txt\nsub\nFirst",
			);
			assert.deepEqual(await second.changes(), {});
			await second.workspace.discard();
			assert.equal(await (await it.workspace()).says("ls sub"), "b.txt");
		},
	],
	[
		"what a workspace built before the user's edit is built again, and the rest is not",
		["writes"],
		async (it) => {
			const Makefile = "build/all: build/a build/b\n\t@cat $^ | tee $@\nbuild/a: a.txt\nbuild/b: sub/b.txt\n";
			const session = await it.open({
				files: { Makefile: `${Makefile}build/a build/b:\n\t@mkdir -p build; cp $< $@; echo $@\n` },
				prepare: () => utimesSync(join(it.project, "sub/b.txt"), 1e9, 1e9),
			});
			const first = await it.workspace();
			await first.says("cat a.txt");
			it.edit(() => {
				writeFiles(it.project, { saved: "edited\n" });
				renameSync(join(it.project, "saved"), join(it.project, "a.txt"));
			});
			await first.says("sleep 0.02; make");
			await first.workspace.stop();
			await session.refresh();
			assert.equal(await (await it.workspace()).says("make"), "build/a\nedited\ntwo");
		},
	],
	[
		"a cache folder that git does not ignore is neither named nor handed over, and lasts",
		["writes"],
		async (it) => {
			await it.open({ prepare: () => writeFiles(it.project, { "sub/.tox/mine": "" }) });
			const first = await it.workspace();
			await first.says("mkdir -p .venv/lib; echo 1 > .venv/lib/a; echo 2 > sub/.tox/b; touch sub/.tox/c new");
			await first.workspace.stop();
			assert.deepEqual(await first.changes(), { new: [undefined, ""] });
			assert.deepEqual((await first.workspace.changes()).leftOut, []);
			assert.equal(await (await it.workspace()).says("cat .venv/lib/a sub/.tox/b"), "1\n2");
		},
	],
	[
		"a hidden file that is moved with its folder is not handed over",
		["writes"],
		async (it) => {
			await it.open({ files: { "sub/.env": "secret" } });
			const hide = { paths: [join(it.project, "sub/.env")], variables: [] };
			const moving = await it.workspace("try", { hide });
			// An overlay copies the folder, which fails at the hidden file. The stand-in of a private copy moves along.
			await moving.says("mv sub moved; test -f moved/b.txt || cp -R sub moved; rm -f sub/b.txt");
			assert.deepEqual(await moving.changes(), {
				"moved/b.txt": [undefined, "two\n"],
				"sub/b.txt": ["two\n", undefined],
			});
		},
	],
];
