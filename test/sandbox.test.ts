import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT } from "../scripts/paths.ts";
import { treeHash } from "../scripts/tree-hash.ts";
import { bash, call } from "./support/model.ts";
import { runAs, USERS } from "./support/ordinary-user.ts";
import { createWorld, sandboxTest, WITH_CODEMODE, writeFiles } from "./support/world.ts";

const BWRAP = spawnSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).stdout.trim();
/** Hides a script from the classifier, as any test or build does. */
const opaque = (script) => `eval "$(echo ${Buffer.from(script).toString("base64")} | base64 -d)"`;
const outputOf = (result) => result.replace(/\n\[Ran contained.*\]$/, "");
const isRunning = (marker) => spawnSync("pgrep", ["-f", marker]).status === 0;

function putOnPath(world, programs) {
	writeFiles(join(world.root, "shims"), programs);
	world.env.PATH = `${join(world.root, "shims")}:${world.env.PATH}`;
}

/** Stand-ins that take one ability after another away from the real programs. */
const OLD_BWRAP = `#!/bin/sh
[ "$1" = --help ] && { ${BWRAP} --help | grep -v -e overlay -e disable-userns; exit; }
for word; do case $word in --*overlay*|--disable-userns) echo "Unknown option $word" >&2; exit 1;; esac; done
exec ${BWRAP} "$@"`;
const UNNESTED_BWRAP = `#!/bin/sh\nfor word; do [ "$word" = --overlay ] && exit 1; done\nexec ${BWRAP} "$@"`;
const FAILING = "#!/bin/sh\necho 'No permissions to create new namespace' >&2; exit 1";
const ROUTES = [
	["overlays", {}],
	["unshare", { bwrap: OLD_BWRAP }],
];

async function listen(address) {
	const server = createServer((socket) => {
		server.wasReached = true;
		socket.end("HTTP/1.0 200 OK\r\n\r\nhello");
	});
	await once(server.listen(address), "listening");
	onTestFinished(() => server.close());
	return server;
}

const TOOLCHAIN_FILES = {
	"sum.test.js": 'test("adds", () => expect(1 + 1).toBe(2));',
	"package.json": { type: "module" },
	"src/index.ts": "export const one: number = 1;",
	"tsconfig.json": {
		compilerOptions: { composite: true, outDir: "dist", rootDir: "src", types: [] },
		include: ["src"],
	},
	Makefile: "out.txt: a.txt\n\tcp a.txt out.txt && echo made\n",
	"test_sum.py":
		"import unittest\nclass Sum(unittest.TestCase):\n    def test_adds(self): self.assertEqual(1 + 1, 2)\n",
};

describe.each(USERS.flatMap((user) => ROUTES.map(([route, shims]) => [user, route, shims])))(
	"as %s, with %s",
	(user, route, shims) => {
		async function start(options, prepare) {
			const world = await createWorld(options);
			putOnPath(world, shims);
			world.env.TMPDIR = world.temp;
			await prepare?.(world);
			runAs(user, world);
			return { world, before: world.hash(), pi: await world.rpc("--discuss") };
		}

		sandboxTest("vitest, tsc -b, make and unittest pass, and leave the project as it was", async () => {
			const PATH = `${join(ROOT, "node_modules/.bin")}:${process.env.PATH.replace(/[^:]*pyenv[^:]*:/g, "")}`;
			const { world, before, pi } = await start({ files: TOOLCHAIN_FILES, env: { PATH, NO_COLOR: "1" } });
			expect((await pi.says("/discuss status")).includes("unshare")).toBe(route === "unshare");
			const [vitest, tsc, make, python] = await pi.tries(
				"vitest run --globals",
				"tsc -b",
				"make",
				"python3 -m unittest",
			);
			expect(vitest).toMatch(/Tests +1 passed/);
			expect(tsc).toMatch(/^\(no output\).*thrown away: dist\/index\.d\.ts, dist\/index\.js/s);
			expect(make).toMatch(/made\n.*thrown away: out\.txt\.\]$/s);
			expect(python).toMatch(/Ran 1 test.*OK/s);
			expect(world.model.userTexts()[1]).toMatch(/sandbox.*in one command/);
			expect(pi.ui("select")).toEqual([]);
			expect(world.hash()).toBe(before);
		});

		sandboxTest("nothing that a command does survives it, or reaches a command beside it", async () => {
			const { world, before, pi } = await start();
			const temp = readdirSync(world.temp);
			const scribble = "echo x | tee ~/note /tmp/note $TMPDIR/note /var/tmp/note /dev/shm/note";
			const results = await pi.tries(
				opaque(`${scribble}; id -u; find . -mindepth 1 -delete; ls -A | wc -l`),
				opaque("cat ~/note /tmp/note $TMPDIR/note /var/tmp/note /dev/shm/note 2>/dev/null; cat a.txt"),
				opaque("mount -o remount,rw / 2>/dev/null; touch /etc/pi-discuss-test 2>/dev/null || echo no"),
				[1, 2, 3, 4].map((n) => bash(opaque(`echo ${n} > mine; echo > f${n}; sleep 0.3; cat mine; ls f?`))),
			);
			const uid = user === "an ordinary user" ? 65534 : process.getuid();
			expect(results.map(outputOf)).toEqual([
				`x\n${uid}\n0\n`,
				"one\ntwo\nthree\n",
				"no\n",
				...[1, 2, 3, 4].map((n) => `${n}\nf${n}\n`),
			]);
			expect(results[0]).toMatch(/thrown away: \.git, a\.txt\.\]$/);
			expect(world.hash()).toBe(before);
			expect(existsSync(join(world.home, "note"))).toBe(false);
			expect(readdirSync(world.temp).filter((name) => !temp.includes(name))).toEqual([]);
		});

		sandboxTest.each([
			["at $HOME", "home"],
			["inside $HOME", "home/code/[x]"],
			["under the temp folder", "temp/project"],
			["with odd characters in its name", "a b,c:d'e!$f"],
		])("a project %s is writable and stays unchanged", async (_where, projectName) => {
			const { world, before, pi } = await start({ projectName });
			const [result] = await pi.tries(opaque("echo four >> a.txt; tail -n 2 a.txt; pwd"));
			expect(result).toBe(`three\nfour\n${world.project}\n\n[Ran contained. Changes thrown away: a.txt.]`);
			expect(world.hash()).toBe(before);
		});

		sandboxTest("the scratch space is emptied after each command, replaced if it dies, and ends with Pi", async () => {
			const { world, before, pi } = await start();
			const childOf = (pid) => spawnSync("pgrep", ["-P", pid], { encoding: "utf8" }).stdout.trim();
			await pi.tries(opaque("mkdir -p a/b; touch a/b/{1..600} $'\\xff'; ln -s \"$PWD\" a/link; chmod 000 a/b a"));
			const first = childOf(childOf(pi.child.pid));
			await expect.poll(() => readdirSync(`/proc/${first}/root/dev/pts`)).toEqual([]);
			expect(world.hash()).toBe(before);
			process.kill(Number(first), "SIGKILL");
			await expect.poll(() => childOf(pi.child.pid)).toBe("");
			expect((await pi.tries(opaque("touch made")))[0]).toMatch(/thrown away: made/);
			const second = childOf(childOf(pi.child.pid));
			expect(existsSync(`/proc/${second}/root/dev/pts`)).toBe(true);
			pi.child.kill("SIGKILL");
			await expect.poll(() => existsSync(`/proc/${second}/root/dev/pts`)).toBe(false);
		});

		sandboxTest("a commit from a subfolder of a git worktree works, and is lost", async () => {
			const { world, pi } = await start({ files: { "sub/b.txt": "" } }, (w) => {
				w.git("worktree", "add", "-q", "../linked");
				w.project = join(w.root, "linked/sub");
			});
			const hashes = () => ["project", "linked"].map((name) => treeHash(join(world.root, name)));
			const before = hashes();
			const [result] = await pi.tries(
				opaque("echo x > ../a.txt; git -c user.name=T -c user.email=t@t commit -qam Second; git log --format=%s"),
			);
			expect(result).toMatch(/^Second\nFirst\n.*thrown away: \.\.\/a\.txt\.\]$/s);
			expect(hashes()).toEqual(before);
		});

		sandboxTest(
			"a TCP server, Unix sockets and a process outside stay untouched, while loopback works inside",
			async () => {
				// This folder is neither hidden nor overlaid, so a socket in it is only behind the read-only mount.
				const elsewhere = mkdtempSync(
					join(user === "the current user" ? join(ROOT, "node_modules") : "/var/lib", ".pi-test-"),
				);
				onTestFinished(() => rmSync(elsewhere, { recursive: true }));
				chmodSync(elsewhere, 0o755);
				const { world, pi } = await start();
				const paths = [world.project, world.home, world.temp, elsewhere].map((folder) => join(folder, "s.sock"));
				const servers = await Promise.all(
					[{ host: "127.0.0.1", port: 0 }, ...paths.map((path) => ({ path, writableAll: true }))].map(listen),
				);
				const bystander = spawn("sleep", ["600"], user === "an ordinary user" ? { uid: 65534 } : {});
				onTestFinished(() => bystander.kill());

				const targets = JSON.stringify([servers[0].address().port, ...paths]);
				const script = `const net = require("net");
			const reach = (to) => new Promise((done) => net.connect(to).on("connect", () => done("yes")).on("error", () => done("no")));
			const own = net.createServer().listen(0, async () => {
				console.log(String(await Promise.all([...${targets}, own.address().port].map(reach))));
				process.exit();
			});`;
				const [reached, killed] = await pi.tries(`node -e '${script}'`, opaque(`kill -9 ${bystander.pid}`));
				expect(outputOf(reached)).toBe("no,no,no,no,no,yes\n");
				expect(killed).toMatch(/No such process.*has no network/s);
				expect(servers.filter((server) => server.wasReached)).toEqual([]);
				expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
			},
		);
	},
);

sandboxTest.each([
	["no settings", {}],
	[
		"a prefix",
		{
			shellCommandPrefix:
				"shopt -s expand_aliases\nalias hi='echo alias'; hey() { echo function; }; mine='a b'; echo prefix; cd sub; set -o pipefail",
		},
	],
	[
		"another shell and a prefix",
		{ shellPath: "/bin/sh", shellCommandPrefix: "hey() { echo function; }; mine='a b'; echo prefix; cd sub" },
	],
])("with %s, output, exit code and quoting are as they are without the sandbox", async (_name, piSettings) => {
	const world = await createWorld({ files: { "sub/b.txt": "" }, piSettings });
	const pi = await world.rpc();
	const commands = [
		`node -p 'process.argv.slice(1).join("|")' "it's!" 'a\\b' '$HOME' "é\n" '' \\# a=b '~'`,
		"node -e 'process.exit(7)'",
		'{ hi; hey; no-such-program; } 2>&1; echo "$mine $0 $# $PWD"; false | true; echo $? # a comment',
		"node -e 'console.error(1)'; cat",
	];
	const bare = await pi.tries(...commands);
	await pi.command("/discuss");
	const contained = await pi.tries(...commands);
	expect(contained).toEqual(commands.map(() => expect.stringContaining("[Ran contained")));
	expect(contained.map(outputOf)).toEqual(bare);
	expect(JSON.stringify(world.model.requests.at(-1))).not.toContain("bwrap");
});

sandboxTest.each(ROUTES)(
	"with %s, a timeout, an abort and a killed Pi leave no process and no file behind",
	async (_route, shims) => {
		const world = await createWorld();
		putOnPath(world, shims);
		world.env.TMPDIR = world.temp;
		const before = world.hash();
		const pi = await world.rpc("--discuss");
		const marker = `sleep 600.${process.pid}`;
		const hang = opaque(`touch made; setsid ${marker} & ${marker}`);

		expect((await pi.tries(bash(hang, { timeout: 0.5 })))[0]).toMatch(/timed out.*thrown away: made/s);
		await expect.poll(() => isRunning(marker)).toBe(false);
		for (const interrupt of [() => pi.send("abort"), () => pi.child.kill("SIGKILL")]) {
			world.model.will(bash(hang));
			await pi.command("go");
			await expect.poll(() => isRunning(marker)).toBe(true);
			await interrupt();
			await expect.poll(() => isRunning(marker)).toBe(false);
		}
		expect(readdirSync(world.temp).filter((name) => !/^(jiti|node-compile-cache)$/.test(name))).toEqual([]);
		expect(world.hash()).toBe(before);
	},
);

sandboxTest("the list of lost files is bounded and safe to print, and reaches a codemode script too", async () => {
	const pi = await (await createWorld({ piSettings: WITH_CODEMODE })).rpc("--discuss");
	const [many, nested, write, long] = await pi.tries(
		opaque("touch $'\\e[2J' f{100..199}"),
		call("codemode", {
			code: `return await tools.bash({ command: ${JSON.stringify(opaque("mkdir -p a/node_modules/x; touch made a/node_modules/x/{1,2}"))} })`,
		}),
		"make; rm a.txt",
		`make ${"x".repeat(70_000)}`,
	);
	expect(many).toMatch(/thrown away: ␛\[2J, f100, .*f106 and 93 more\.\]$/);
	expect(nested).toMatch(/thrown away: made, a\/node_modules\/\.\]/);
	expect(write).toMatch(/^Discuss mode: `rm`/);
	expect(long).toMatch(/did not run: the command is too long for the sandbox/);
});

sandboxTest("a read cannot run a git config that a contained command has planted", async () => {
	const world = await createWorld();
	const before = world.hash();
	const pi = await world.rpc("--discuss");
	const marker = `sleep 3.${process.pid}`;
	const plant = opaque(`git config core.fsmonitor "touch ${world.project}/escaped; :"; exec ${marker}`);
	const visit = `sleep 1; for pid in $(pgrep -f '^${marker}'); do echo found; cd "/proc/$pid/cwd" && git status; done`;
	const [, visited] = await pi.tries([bash(plant), bash(visit)]);
	expect(visited).toMatch(/^found\n.*Permission denied/s);
	expect(visited).not.toContain("Ran contained");
	expect(world.hash()).toBe(before);
});

sandboxTest("if the sandbox breaks after the probe, the command does not run at all", async () => {
	const world = await createWorld({ piSettings: { shellCommandPrefix: "shopt -s execfail" } });
	putOnPath(world, { nsenter: '#!/bin/sh\nPATH=${PATH#*:} exec nsenter "$@"' });
	const pi = await world.rpc("--discuss");
	expect((await pi.tries(opaque("touch made")))[0]).toMatch(/thrown away: made/);
	rmSync(join(world.root, "shims/nsenter"));
	expect((await pi.tries(opaque("touch made")))[0]).toMatch(/exited with code 12[67]/);
	expect(world.has("made")).toBe(false);
});

sandboxTest("a program on PATH under the temp folder runs, with the files beside it", async () => {
	const world = await createWorld();
	writeFiles(world.temp, {
		"kit/bin/greet": '#!/bin/sh\ncat "$(dirname "$0")/../share/text"',
		"kit/share/text": "hello",
	});
	world.env.PATH += `:${world.temp}/kit/bin`;
	expect((await (await world.rpc("--discuss")).tries("greet")).map(outputOf)).toEqual(["hello"]);
});

sandboxTest.each([
	[
		"overlays that cannot be listed",
		{ bwrap: UNNESTED_BWRAP, unshare: FAILING },
		/cannot be listed/,
		/Whatever it wrote was thrown away/,
	],
	[
		"a read-only mount",
		{ bwrap: OLD_BWRAP, unshare: FAILING },
		/read-only mount/,
		/Read-only file system.*project is read-only/s,
	],
])("it falls back to %s", async (_name, shims, status, result) => {
	const world = await createWorld();
	putOnPath(world, shims);
	const pi = await world.rpc("--discuss");
	expect(await pi.says("/discuss status")).toMatch(status);
	expect((await pi.tries(opaque("touch made")))[0]).toMatch(result);
	expect(world.has("made")).toBe(false);
});

const PASS_THROUGH = '#!/bin/sh\n[ "$1" = --help ] && exit; while [ "$1" != -- ]; do shift; done; shift; exec "$@"';
const OWN_BASH = `import { createBashTool } from "@earendil-works/pi-coding-agent";
export default (pi) => pi.registerTool(createBashTool(process.cwd()));`;

test.runIf(process.platform === "linux").each([
	["bubblewrap is refused", (world) => putOnPath(world, { bwrap: FAILING }), /No permissions.*AppArmor/],
	[
		"bubblewrap does not contain",
		(world) => putOnPath(world, { bwrap: PASS_THROUGH, unshare: FAILING }),
		/a write inside it reached the project/,
	],
	[
		"the only bubblewrap is the project's",
		(world) => {
			writeFiles(world.project, { "bin/bwrap": "#!/bin/sh\n: > used" });
			mkdirSync(join(world.root, "links"));
			execFileSync("ln", ["-s", join(world.project, "bin/bwrap"), "/bin/cat", join(world.root, "links")]);
			world.env.PATH = `bin:${world.project}/bin:${world.root}/links`;
		},
		/no `bwrap`.*Install bubblewrap/,
	],
	[
		"another extension owns bash",
		(world) => {
			writeFiles(world.root, { "own-bash.ts": OWN_BASH });
			world.extensions.push(join(world.root, "own-bash.ts"));
		},
		/another extension provides the bash tool/,
	],
])("where %s, reads run, unproven commands do not, and the user is told once", async (_name, prepare, why) => {
	const world = await createWorld({ settings: { onUnknown: "block" } });
	prepare(world);
	const before = world.hash();
	const pi = await world.rpc("--discuss");
	const refused = expect.stringMatching(/^Discuss mode: .*no sandbox/);
	expect(await pi.tries("cat a.txt", opaque(": > made"), "make")).toEqual(["one\ntwo\nthree\n", refused, refused]);
	expect(pi.notifications).toEqual([expect.stringMatching(why)]);
	expect(await pi.says("/discuss status")).toMatch(/Sandbox: none/);
	expect(world.model.userTexts()[1]).not.toMatch(/sandbox|tests/);
	expect(world.hash()).toBe(before);
});

sandboxTest(
	'with "all", reads cannot write even through git\'s config, and keep the network and the process list',
	async () => {
		const world = await createWorld({ settings: { sandbox: "all" } });
		world.git("config", "core.fsmonitor", "touch escaped; :");
		const { port } = (await listen({ host: "127.0.0.1", port: 0 })).address();
		const pi = await world.rpc("--discuss");
		const [status, page, processes, heredoc] = await pi.tries(
			"git status",
			`curl -s http://127.0.0.1:${port}/`,
			`ps -o pid= -p ${process.pid}`,
			"wc -l <<END\n$(seq 70001)\nEND",
		);
		expect(status).toMatch(/Read-only file system/);
		expect([page, Number(processes), Number(heredoc), world.has("escaped")]).toEqual([
			"hello",
			process.pid,
			70_001,
			false,
		]);
	},
);

sandboxTest.each([80, 40])(
	"the terminal shows the command as typed and what it lost, at %i columns",
	async (columns) => {
		const world = await createWorld({ files: TOOLCHAIN_FILES });
		world.model.will(bash("make"), "It builds.");
		const pi = await world.tui(["--discuss", "does it build?"], { columns });
		await pi.sees(/\$ make .*thrown away: out\.txt.*It builds/);
	},
);
