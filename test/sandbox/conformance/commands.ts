import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runInSandbox } from "../../../sandbox/process/run.ts";
import { treeHash } from "../../../scripts/tree-hash.ts";
import { writeFiles } from "../../support/files.ts";
import { CONTAINED, GUARDED } from "../../support/fixture.ts";
import { isRunning, until } from "../../support/processes.ts";

const PLACES = [
	["at the home folder", "home"],
	["inside the home folder", "home/code/[x]"],
	["under the temp folder", "temp/project"],
	["with odd characters in its name", "a b,c:d'e!$f"],
];
const PREFIX = "hey() { echo function; }; mine='a b'; echo prefix; cd sub";
const SHELLS = [
	["no prefix", {}],
	["a prefix", { prefix: `shopt -s expand_aliases\nalias hi='echo alias'; ${PREFIX}; IFS=,; set -Co pipefail` }],
	["another shell and a prefix", { path: "/bin/sh", isBash: false, prefix: PREFIX }],
];

export const COMMANDS = [
	[
		"the self-test passes, and a watcher of the project sees nothing of it",
		[],
		async (it) => {
			const seen = [];
			const prepare = () => {
				const watcher = watch(it.project, { recursive: true }, (_event, name) => seen.push(name));
				it.cleanUps.push(() => watcher.close());
			};
			const session = await it.open({ prepare: () => sleep(process.platform === "darwin" ? 500 : 0).then(prepare) });
			assert.deepEqual(
				session.guarantees.map(({ holds }) => holds),
				// A backend with no gateway has no proxy to reach.
				Array(session.abilities.isWritable ? 17 : 16).fill(true),
			);
			assert.deepEqual([seen, session.project, session.hasPrivateTemp()], [[], it.project, false]);
		},
	],
	[
		"a project that its user cannot write is served",
		[],
		async (it) => {
			it.cleanUps.push(() => it.edit(() => execFileSync("chmod", ["-R", "u+w", it.project])));
			await it.open({ prepare: () => execFileSync("chmod", ["-R", "a-w", it.project]) });
			assert.equal(await it.says("cat a.txt"), "one");
		},
	],
	[
		"output and status arrive however far the prefix's shell lags behind the sandbox",
		[],
		async (it) => {
			const { abilities } = await it.open({
				shell: {
					prefix: `set -T; trap '[[ $seen == *"$BASH_COMMAND"* ]] || { seen+=$BASH_COMMAND; sleep 0.05; }' DEBUG`,
				},
			});
			const specs = [CONTAINED, ...(abilities.isWritable ? [(await it.workspace()).spec] : [])];
			for (const { status, output } of await Promise.all(specs.map((spec) => it.sh("cat a.txt; exit 3", spec))))
				assert.deepEqual([status, output], [3, "one\n"]);
		},
	],
	...SHELLS.map(([name, shell]) => [
		`with ${name}, output and status are as they are outside`,
		[],
		async (it) => {
			const { abilities } = await it.open({ shell });
			if (shell.prefix) delete process.env.LC_ALL;
			process.env["BASH_FUNC_exported%%"] = "() { echo exported; }";
			const specs = [CONTAINED, GUARDED, ...(abilities.isWritable ? [(await it.workspace()).spec] : [])];
			for (const command of [
				`printf '%s|' "it's!" 'a\\b' '$HOME' "é\n" '' \\# a=b '~'; exit 7`,
				'{ hi; hey; exported; no-such-program; } 2>&1; echo "$mine $0 $# $PWD ${LC_ALL-none}"; false | true; echo $? # a comment',
				"cat; cat <<END\n$((1 + 1))\nEND",
			]) {
				const bare = spawnSync(it.shell.path, ["-c", shell.prefix ? `${shell.prefix}\n${command}` : command], {
					cwd: it.cwd,
					stdio: ["ignore", "pipe", "pipe"],
				});
				for (const spec of specs) {
					const { status, output } = await it.sh(command, spec);
					assert.deepEqual([status, output], [bare.status, `${bare.stdout}${bare.stderr}`]);
				}
			}
		},
	]),
	[
		"a prefix runs once and outside, and its redirects, limits, trap and exit count",
		[],
		async (it) => {
			const log = join(it.root, "log");
			const prefix = `echo run >> ${log}; [ ! -e ${log}.stop ] || exit 9; umask 027; ulimit -S -n 99; export SET='a=b\n'
				unset GONE; trap 'echo "status $?" >> ${log}' EXIT; exec >> ${log}`;
			await it.open({ shell: { prefix } });
			process.env.GONE = "here";
			const { status, output } = await it.sh(
				'umask; ulimit -n; printf %s "${GONE-}"; printenv SET | tr -d "\\n"; echo; exit 4',
			);
			assert.deepEqual([status, output, readFileSync(log, "utf8")], [4, "", "run\n0027\n99\na=b\nstatus 4\n"]);
			writeFiles(it.root, { "log.stop": "" });
			assert.deepEqual(await it.sh("echo ran"), { ran: false, status: 9, output: "" });
		},
	],
	...SHELLS.slice(1).map(([name, shell]) => [
		`${name} that takes descriptors and exports all leaves a command its own output and variables`,
		[],
		async (it) => {
			await it.open({ shell: { ...shell, prefix: "exec 3>&1 8>/dev/null 9>/dev/null; set -a; X=set" } });
			const { output } = await it.sh("env | grep -e ^X= -e ^__; seq 200000 | tail -n +2");
			assert.deepEqual([output.slice(0, 8), output.length], ["X=set\n2\n", 1_288_899]);
		},
	]),
	[
		"the file that BASH_ENV names counts once, and cannot bring a hidden variable back",
		[],
		async (it) => {
			await it.open();
			writeFiles(it.home, { env: "export X=$X. SECRET=shown" });
			process.env.BASH_ENV = join(it.home, "env");
			assert.equal(await it.says("echo $X ${SECRET-none}", { hide: { paths: [], variables: ["SECRET"] } }), ". none");
		},
	],
	[
		"a syntax error or status 126 is the command's failure, and a long script runs",
		[],
		async (it) => {
			await it.open();
			for (const command of ["exit 126", "if then"]) assert.equal((await it.sh(command)).ran, true);
			assert.equal(await it.says(`wc -c <<'END'\n${"'x\n".repeat(40_000)}END`), "120000");
			if (process.platform === "linux") await assert.rejects(it.sh("x".repeat(140_000)), RangeError);
		},
	],
	[
		"a program gets its input, and stops at too much output or an abort",
		[],
		async (it) => {
			const session = await it.open();
			const input = Buffer.from([0, 255, 10]);
			const { status, stdout, stderr } = await runInSandbox(
				session,
				["sh", "-c", "cat; echo no >&2; exit 3"],
				CONTAINED,
				{
					input,
				},
			);
			assert.deepEqual([status, stdout, stderr], [3, input, "no\n"]);
			const cut = await runInSandbox(session, ["yes"], CONTAINED, { maxOutputBytes: 4 });
			assert.deepEqual([String(cut.stdout), cut.isCut], ["y\ny\n", true]);
			await assert.rejects(
				runInSandbox(session, ["sleep", `601.${process.pid}`], CONTAINED, { signal: AbortSignal.timeout(100) }),
			);
			assert(!isRunning(`sleep 601.${process.pid}`));
		},
	],
	[
		"no process outlives its command, in 100 interrupts at any moment",
		[],
		async (it) => {
			await it.open();
			const marker = `sleep 602.${process.pid}`;
			const daemon = `(perl -MPOSIX -e 'setsid; exec qw(${marker})' &)`;
			for (const spec of [CONTAINED, GUARDED]) await it.says(`${daemon}; sleep 0.05`, spec);
			for (let round = 0; round < 20; round++) {
				await Promise.all(
					[0, 1, 2, 3, 4].map(async (index) => {
						const running = await it.start(`${daemon}; ${marker}`);
						await sleep(round * 3 + index);
						running.interrupt();
						await running.done;
					}),
				);
				assert(!isRunning(marker));
			}
		},
	],
	[
		"writes to the project reach neither the next command nor one beside it",
		["writes"],
		async (it) => {
			await it.open();
			const wipe = await it.sh("id -u; find . -mindepth 1 -delete; ls -A | wc -l");
			assert.deepEqual(wipe.output.split(/\s+/, 2), [String(process.getuid()), "0"]);
			assert(wipe.lost.paths.includes("a.txt"));
			const parallel = [1, 2, 3].map((n) =>
				it.says(`echo ${n} > mine; echo > f${n}; sleep 0.2; cat mine a.txt; ls f?`),
			);
			assert.deepEqual(
				await Promise.all(parallel),
				[1, 2, 3].map((n) => `${n}\none\nf${n}`),
			);
		},
	],
	...PLACES.map(([where, name]) => [
		`writes to a project ${where} are thrown away`,
		[name === "home" ? "mounts" : "writes"],
		async (it) => {
			await it.open({ name });
			const { output, lost } = await it.sh("echo more >> a.txt; cat a.txt; pwd");
			assert.deepEqual([output, lost], [`one\nmore\n${it.project}\n`, { paths: ["a.txt"], isComplete: true }]);
			assert.equal(await it.says("cat a.txt"), "one");
		},
	]),
	[
		"a commit from a subfolder of a linked worktree works, and is lost",
		["writes"],
		async (it) => {
			const linked = join(it.root, "linked");
			await it.open({
				prepare: () => {
					execFileSync("git", ["worktree", "add", "-q", linked], { cwd: it.project });
					it.cwd = join(linked, "sub");
				},
			});
			const before = treeHash(linked);
			const { output, lost } = await it.sh("echo x > ../a.txt; git commit -qam Second; git log --format=%s");
			assert.deepEqual([output, lost.paths, treeHash(linked)], ["Second\nFirst\n", ["../.git/", "../a.txt"], before]);
			const { says, changes } = await it.workspace();
			await says("echo x > b.txt; git commit -qam Third");
			assert.equal(await says("git log --format=%s"), "Third\nFirst");
			assert.deepEqual(await changes(), { "../linked/sub/b.txt": ["two\n", "x\n"] });
		},
	],
	[
		"a user who signs can commit and tag inside, also in a new repository, and a read still sees their setting",
		["writes"],
		async (it) => {
			Object.assign(process.env, { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "own.key", GIT_CONFIG_VALUE_0: "kept" });
			const signs = "git config --global tag.gpgSign true; git config --global commit.gpgSign true";
			const prepare = () => execFileSync("sh", ["-c", `${signs}; git config commit.gpgSign true`], { cwd: it.project });
			await it.open({ prepare, shell: { prefix: ":" } });
			const commit = "git commit -q --allow-empty -m Inside && git tag -m One v1 && git describe";
			const command = `${commit}; git init -q new && cd new && ${commit}; git config own.key`;
			for (const spec of [{}, (await it.workspace()).spec]) assert.equal(await it.says(command, spec), "v1\nv1\nkept");
			assert.equal(await it.says("git config commit.gpgSign", GUARDED), "true");
		},
	],
	[
		"a commit that changes no file is named as lost",
		["writes"],
		async (it) => {
			await it.open();
			assert.deepEqual((await it.sh("git commit -q --allow-empty -m Second")).lost.paths, [".git/"]);
		},
	],
	[
		"the lost files leave out what git ignores, and are never wrongly said to be none",
		["writes"],
		async (it) => {
			await it.open({ files: { "kept.log": "" } });
			const { lost } = await it.sh(
				"mkdir build; touch build/x new.log; echo x > kept.log; echo '*' > sub/.gitignore; touch sub/c",
			);
			assert.deepEqual(lost.paths.toSorted(), ["kept.log", "sub/.gitignore", "sub/c"]);
			const deep = `for n in $(seq 60); do mkdir ${"d".repeat(100)}; cd -P d*; done; touch x`;
			for (const command of [
				deep,
				"rm -r sub; mkdir sub",
				"mkdir -p a/b; touch a/b/c; chmod 000 a/b a",
				...(process.platform === "linux" ? ["mkdir $'\\xff'; touch $'\\xff/x'"] : []),
			]) {
				const { lost } = await it.sh(command);
				assert(lost.paths.length > 0 || !lost.isComplete, command);
			}
		},
	],
	[
		"temp files last the session, and only a read that asks for them sees them",
		["writes"],
		async (it) => {
			const session = await it.open();
			const file = join(session.abilities.tempFolders[0], "probe.txt");
			await it.says(`echo private > '${file}'`);
			await session.refresh();
			assert(session.hasPrivateTemp());
			assert.equal(
				String((await runInSandbox(session, ["cat", session.pathInside(file, CONTAINED)], CONTAINED)).stdout),
				"private\n",
			);
			assert.equal(await it.says(`cat '${file}'`, { ...GUARDED, seesTemp: true }), "private");
			assert.equal((await it.sh(`cat '${file}'`, GUARDED)).status, 1);
			assert(!existsSync(join(it.temp, "probe.txt")));
		},
	],
	[
		"the temp and home folders are layers over the user's, which stay as they are",
		["mounts"],
		async (it) => {
			const session = await it.open();
			const note = `/tmp/pi-test-note-${process.pid}`;
			const before = treeHash(it.home);
			assert.equal(
				await it.says(`cat $TMPDIR/users.txt; rm $TMPDIR/users.txt; mkdir ~/.cache; echo x | tee ~/.cache/go ${note}`),
				"user's\nx",
			);
			assert.equal(
				await it.says(`cat ~/.cache/go ${note}; ls $TMPDIR; cat $TMPDIR/late.log ~/late 2>/dev/null`),
				"x\nx",
			);
			assert.equal(await it.says(`cat ${note}; ls -A ~`, { ...GUARDED, seesTemp: true }), "x\n.gitconfig");
			assert.deepEqual([treeHash(it.home), readdirSync(it.temp), existsSync(note)], [before, ["users.txt"], false]);

			writeFiles(it.temp, { "late.log": "late" });
			assert.equal(await it.says("cat $TMPDIR/late.log; grep -c user ~/.gitconfig"), "late1");
			writeFiles(it.home, { late: "home ", saved: "saved " });
			renameSync(join(it.home, "saved"), join(it.home, ".gitconfig"));
			await session.refresh();
			assert.equal(await it.says("cat ~/late ~/.gitconfig ~/.cache/go"), "home saved x");
		},
	],
	[
		"a runaway writer hits the limit, and the session stays usable",
		["mounts"],
		async (it) => {
			await it.open({ maxBytes: 4 * 2 ** 20 });
			const flood = (file) => `head -c 20000000 /dev/zero > ${file}`;
			const files = "mkdir many; for n in $(seq 20000); do echo -n > many/$n || exit; done";
			for (const command of [flood("big"), flood("/dev/shm/big"), flood("/run/big"), files, flood("$TMPDIR/big")]) {
				const { status, obstacles } = await it.sh(command);
				assert.deepEqual([status, obstacles], [1, [{ kind: "size-limit" }]], command);
				assert.deepEqual((await it.sh("echo x > small")).obstacles, []);
			}
			assert.match(await it.says(flood("/dev/big")), /Read-only/);
			await it.says("rm $TMPDIR/big");
			const { spec, says } = await it.workspace();
			assert.deepEqual((await it.sh(files, spec)).obstacles, [{ kind: "size-limit" }]);
			assert.equal(await says("rm -r many; head -c 2000000 /dev/zero > fits && echo fits"), "fits");
		},
	],
	[
		"closing the session ends what is still running",
		[],
		async (it) => {
			const session = await it.open();
			const marker = `sleep 603.${process.pid}`;
			const running = await it.start(`echo up; ${marker}`);
			await until(() => running.output);
			await session.close();
			await running.done;
			assert(!isRunning(marker));
		},
	],
];
