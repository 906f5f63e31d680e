// Things that test suites do. Each gives its result under landstrip, or the outcome names the limit that it has met.
import { mkdirSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { allStorage } from "../../../sandbox/copy/roots.ts";
import { treeHash } from "../../../scripts/tree-hash.ts";
import { writeFiles } from "../../support/files.ts";
import { folders, IS_LINUX, open } from "../../support/landstrip.ts";

const python = (code) => `python3 -c '${code}'`;
const socket = (code) => python(`from socket import *; ${code}`);

/** These are run from a file with their errors thrown away, so only landstrip's reports can tell. */
const REPORTED = [
	["descriptor", "cat <(echo a)"],
	["descriptor", "echo a | tee >(cat)"],
	["descriptor", "echo a | cat /dev/stdin"],
	["descriptor", "cat /dev/fd/3 3</dev/null"],
	["descriptor", "x=$(echo a >/dev/stdout)"],
	["standard error", "x=$( { echo a >/dev/stderr; } 2>&1)"],
	["fifo", "mkfifo pipe; echo a >pipe & cat pipe; wait"],
	["shared memory", python("import multiprocessing; multiprocessing.Lock()")],
];

const GUESSED = [
	["descriptor", "echo a | cat /proc/self/fd/0"],
	["symlink", `touch t; ln -s t a; ${python('import os; os.rename("a", "b")')}`],
	["symlink", "ln -s missing a; echo a > a"],
	["umask", "umask 077; touch f"],
	["umask", "echo not ok: respects the UMASK; false"],
	["socket kind", socket("socket(AF_INET, 2)")],
	["socket kind", "node -p 'os.networkInterfaces()'"],
	["socket path", socket('socket(AF_UNIX).bind("x" * 200)')],
	["terminal", python("import pty; pty.openpty()")],
	["unreported denial", socket('socket(AF_UNIX).bind("\\0name")')],
];

const HARMLESS = [
	"echo a >/dev/stderr; { echo b >/dev/stderr; } 2>/dev/null",
	"ls /dev/fd /proc/self/fd",
	"mkfifo pipe; exec 3<>pipe; echo a >&3; sleep 0.3; read -r a <&3",
	"MAKEFLAGS=--jobserver-auth=5,6 cat /dev/fd/5 2>/dev/null 5</dev/null; true",
	"cat passed.txt",
	"cat passed.txt; echo not ok: adds; false",
	"./passed.txt",
	"grep -c 'symlink\\|rename' passed.txt; grep -c SOCK_DGRAM passed.txt",
	"echo 'expected 1, got 2'; false",
];

test.runIf(IS_LINUX)("each of landstrip's limits is named, and nothing else is", async () => {
	const scripts = Object.fromEntries(REPORTED.map(([, script], index) => [index, script]));
	const { bash } = await open(
		folders({ ...scripts, "passed.txt": "ok: renames a symlink, and respects the umask" }).project,
	);
	const met = async (command) => (await bash(command)).obstacles.map(({ kind, limit }) => limit ?? kind);
	for (const [index, [limit, script]] of REPORTED.entries())
		expect(await met(`bash ${index} >/dev/null 2>&1; true`), script).toEqual([limit]);
	for (const [limit, command] of GUESSED) expect(await met(command), command).toEqual([limit]);
	for (const command of HARMLESS) expect(await met(command), command).toEqual([]);
});

test("tar sets modes in the temp folder and in the copy, and its way leads nowhere else", async () => {
	const { project, root } = folders({ "a/b/f": "" });
	const { bash } = await open(project);
	const unpack = 'mkdir $to/out; tar xf a.tar -C $to/out; find $to/out -perm 750 | sed "s/.*out//"';
	const outcome = await bash(`chmod 750 a/b; tar cf a.tar a; for to in $TMPDIR .; do ${unpack}; done`);
	expect(outcome).toMatchObject({ output: "/a/b\n/a/b\n", obstacles: [] });
	const before = treeHash(project);
	const at = `d=${root}; exec 7<$d/project/a/b/f 8<.`;
	await bash(`${at}; chmod 755 /proc/self/fd/7; echo x >/proc/self/fd/7; mv /proc/self/fd/8/a $d/project/new`);
	expect(treeHash(project)).toBe(before);
});

test("the temp folder's path is short, and the storage of earlier releases is still known", async () => {
	const { project, temp } = folders();
	const { session } = await open(project);
	expect(session.abilities.tempFolders[0].length - temp.length).toBe(14);
	for (const name of ["pi-copies-a1B2c3", "pidm-notes"]) mkdirSync(join(temp, name), 0o700);
	const known = allStorage().filter((root) => dirname(root) === temp);
	expect(known.map((root) => basename(root).slice(0, -6)).sort()).toEqual(["pi-copies-", "pidm-"]);
});

test.runIf(IS_LINUX)("a server on ::1 needs consent like any other", async () => {
	const { bash } = await open(folders().project);
	const { obstacles } = await bash(`node -e 'net.createServer().listen(0, "::1")'`);
	expect(obstacles).toEqual([{ kind: "listen" }]);
});

test("Go has the user's build cache and telemetry of its own, and neither raises an alarm", async () => {
	const { project, home } = folders({ "server/go.mod": "" });
	const entry = `ab/${"ab".repeat(32)}-d`;
	const settings = IS_LINUX ? ".config" : "Library/Application Support";
	writeFiles(home, { [`cache/${entry}`]: "built\n", "cache/trim.txt": "1", [`${settings}/go/telemetry/local/a`]: "" });
	vi.stubEnv("GOCACHE", join(home, "cache"));
	vi.stubEnv("XDG_CONFIG_HOME", undefined);
	const { bash } = await open(project);
	const build = `cd $GOCACHE; cat ${entry}; touch ${entry} 2>/dev/null; echo 2 > trim.txt; echo new > ab/new`;
	const outcome = await bash(`${build}; cd ~/'${settings}/go'; mkdir -p telemetry/local; echo 1 > telemetry/local/a`);
	expect(outcome).toMatchObject({ output: "built\n", obstacles: [] });
	expect(readdirSync(join(home, "cache/ab"))).toHaveLength(1);
});
