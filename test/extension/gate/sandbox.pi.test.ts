import { execFileSync, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../../scripts/paths.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, call, opaque } from "../../support/model.ts";
import { runAs, USERS } from "../../support/ordinary-user.ts";
import { isRunning } from "../../support/processes.ts";
import { variantIf } from "../../support/speed.ts";
import { createWorld, sandboxTest, WITH_CODEMODE } from "../../support/world.ts";

// What needs no Pi is in the conformance test.

const BUBBLEWRAP = { backend: "bubblewrap" };
const BWRAP = spawnSync("sh", ["-c", "command -v bwrap"], { encoding: "utf8" }).stdout.trim();
const outputOf = (result) => result.replace(/\n\[Ran contained.*\]$/, "");

function descendants(pid) {
	const children = spawnSync("pgrep", ["-P", String(pid)], { encoding: "utf8" }).stdout.match(/\d+/g) ?? [];
	return children.map(Number).flatMap((child) => [child, ...descendants(child)]);
}

function putOnPath(world, programs) {
	writeFiles(join(world.root, "shims"), programs);
	world.env.PATH = `${join(world.root, "shims")}:${world.env.PATH}`;
}

/** Stand-ins that take one ability after another away from the real programs. */
const OLD_BWRAP = `#!/bin/sh
[ "$1" = --help ] && { ${BWRAP} --help | grep -v -e overlay -e disable-userns; exit; }
for word; do case $word in --*overlay*|--disable-userns) echo "Unknown option $word" >&2; exit 1;; esac; done
exec ${BWRAP} "$@"`;
const UNNESTED_BWRAP = `#!/bin/sh\nfor word; do [ "$word" = --cap-add ] && exit 1; done\nexec ${BWRAP} "$@"`;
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

for (const [user, route, shims] of ROUTES.map((route, index) => [USERS.at(index - 1), ...route]))
	describe(`as ${user}, with ${route}`, variantIf(user === "root"), () => {
		sandboxTest("vitest, tsc -b, make and unittest pass, and nothing that they do survives them", async () => {
			const PATH = `${join(ROOT, "node_modules/.bin")}:${process.env.PATH.replace(/[^:]*pyenv[^:]*:/g, "")}`;
			const world = await createWorld({ files: TOOLCHAIN_FILES, env: { PATH, NO_COLOR: "1" } });
			putOnPath(world, shims);
			world.useOwnTemp();
			runAs(user, world);
			const before = world.hash();
			const pi = await world.rpc("--discuss");
			expect(/Sandbox: .*unshare/.test(await pi.says("/discuss status"))).toBe(route === "unshare");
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
			expect(world.model.userTexts()[1]).toMatch(/sandbox/);

			const notes = ["~", "$TMPDIR", "/dev/shm"].map((folder) => `${folder}/note`).join(" ");
			const results = await pi.tries(
				opaque(`echo x | tee ${notes}; id -u; find . -mindepth 1 -delete; ls -A | wc -l`),
				opaque(`cat ${notes} 2>/dev/null; cat a.txt`),
				opaque("mount -o remount,rw / 2>/dev/null; test -w /etc || echo no"),
			);
			const uid = user === "an ordinary user" ? 65534 : process.getuid();
			expect(results.map(outputOf)).toEqual([`x\n${uid}\n0\n`, "x\nx\none\ntwo\nthree\n", "no\n"]);
			expect(results[0]).toMatch(/thrown away: .*a\.txt/);
			expect([world.home, world.temp].filter((folder) => existsSync(join(folder, "note")))).toEqual([]);
			expect(pi.ui("select")).toEqual([]);
			expect(world.hash()).toBe(before);
		});
	});

sandboxTest("the scratch space is emptied after each command, replaced if it dies, and ends with Pi", async () => {
	const world = await createWorld();
	const pi = await world.rpc("--discuss");
	const hasStore = (pid) => existsSync(`/proc/${pid}/root/dev/pts/store`);
	const holders = () => descendants(pi.child.pid).filter(hasStore);
	const fill = "mkdir -p a/b; touch a/b/{1..600} $'\\xff'; ln -s \"$PWD\" a/link; chmod 000 a/b a";
	await pi.tries(opaque(fill));
	const [first] = holders();
	// What is left is the folder of the layers that last the session.
	await expect.poll(() => readdirSync(`/proc/${first}/root/dev/pts/store`)).toHaveLength(1);
	process.kill(first, "SIGKILL");
	await expect.poll(holders).toEqual([]);
	expect((await pi.tries(opaque("touch made")))[0]).toMatch(/thrown away: made/);
	const [second] = holders();
	expect(hasStore(second)).toBe(true);
	pi.child.kill("SIGKILL");
	await expect.poll(() => hasStore(second)).toBe(false);
});

sandboxTest.each([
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
	expect(JSON.stringify(world.model.requests.at(-1))).not.toMatch(/bwrap|dev\/pts/);
});

sandboxTest.each(ROUTES)(
	"with %s, a timeout, an abort and a killed Pi leave no process and no file behind",
	async (_route, shims) => {
		const world = await createWorld();
		putOnPath(world, shims);
		world.useOwnTemp();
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
		await expect
			.poll(() => readdirSync(world.temp).filter((name) => !/^(jiti|node-compile-cache)$/.test(name)))
			.toEqual([]);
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
		`make ${"x".repeat(140_000)}`,
	);
	expect(many).toMatch(/thrown away: ␛\[2J, f100, .*f106 and 93 more\.\]$/);
	expect(nested).toMatch(/thrown away: made, a\/node_modules\/\.\]/);
	expect(write).toMatch(/^Discuss mode: `rm`/);
	expect(long).toMatch(/did not run: the command is too long/);
});

sandboxTest("a read cannot run a git config that a contained command has planted", async () => {
	const world = await createWorld();
	const before = world.hash();
	const pi = await world.rpc("--discuss");
	const other = await world.rpc("--discuss");
	const marker = `sleep 605.${process.pid}`;
	const plant = opaque(`git config core.fsmonitor "touch ${world.project}/escaped; :"; exec ${marker}`);
	const visit = `for pid in $(pgrep -f '^${marker}'); do echo found; cd "/proc/$pid/cwd" && git status; done`;
	world.model.will(bash(plant));
	await other.command("go");
	await expect.poll(() => isRunning(`^${marker}`)).toBe(true);
	const [visited] = await pi.tries(visit);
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
	expect((await pi.tries(opaque("touch made")))[0]).toMatch(/did not run: the sandbox could not be set up.*nsenter/s);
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
	["bubblewrap may not run inside itself", { bwrap: UNNESTED_BWRAP }, /bubblewrap does not work/],
	["an old bubblewrap has no unshare", { bwrap: OLD_BWRAP, unshare: FAILING }, /No permissions to create/],
])("where %s, it falls back to a read-only mount and says why", async (_name, shims, why) => {
	const world = await createWorld({ settings: BUBBLEWRAP });
	putOnPath(world, shims);
	const pi = await world.rpc("--discuss");
	const status = await pi.says("/discuss status");
	expect(status).toMatch(/read-only mount/);
	expect(status).toMatch(why);
	expect((await pi.tries(opaque("touch made")))[0]).toMatch(/Read-only file system.*project is read-only/s);
	expect(world.has("made")).toBe(false);
});

describe.runIf(USERS.includes("root"))("with what only root can arrange", () => {
	sandboxTest("mounts that appear in the home folder and the temp folder are seen, and caches still last", async () => {
		const world = await createWorld({ settings: BUBBLEWRAP });
		world.useOwnTemp();
		writeFiles(world.root, {
			"home/.cache/old": "",
			"home/drive/below": "",
			"temp/app/below": "",
			"temp/mine": "user's\n",
		});
		// With a mount below it, /tmp would show the newest folders of other tests, whose sockets come and go.
		const [home, temp] = ["/media/home", "/media/temp"];
		Object.assign(world.env, { HOME: home, TMPDIR: temp });
		world.launch = (argv) => [
			"unshare",
			"-m",
			"sh",
			"-c",
			'mount --bind "$0" /media && exec "$@"',
			world.root,
			...argv,
		];
		const pi = await world.rpc("--discuss");
		await pi.tries(opaque("true"));
		const mount = 'for folder; do mount -t tmpfs tmpfs "$folder" && echo mounted > "$folder/file"; done';
		execFileSync("nsenter", ["-t", pi.child.pid, "-m", "sh", "-c", mount, "sh", `${home}/drive`, `${temp}/app`]);
		const results = await pi.tries(
			opaque("cat ~/drive/file $TMPDIR/app/file $TMPDIR/mine; echo kept | tee ~/.cache/new > $TMPDIR/new"),
			opaque("cat ~/.cache/new $TMPDIR/new"),
		);
		expect(results.map(outputOf)).toEqual(["mounted\nmounted\nuser's\n", "kept\nkept\n"]);
	});

	sandboxTest(
		"a project that is writable through a supplementary group is not overlaid, and the cause is named",
		async () => {
			const world = await createWorld({ settings: BUBBLEWRAP });
			runAs("an ordinary user", world, { groups: "4242" });
			execFileSync("sh", ["-c", "chown -R 4141:4242 . && chmod -R g+rwX,o= ."], { cwd: world.project });
			const pi = await world.rpc("--discuss");
			expect(await pi.says("/discuss status")).toMatch(/read-only mount.*their owner or group/s);
			expect(outputOf((await pi.tries(opaque("cat a.txt")))[0])).toBe("one\ntwo\nthree\n");
		},
	);
});

const PASS_THROUGH = '#!/bin/sh\n[ "$1" = --help ] && exit; while [ "$1" != -- ]; do shift; done; shift; exec "$@"';
const OWN_BASH = `import { createBashTool } from "@earendil-works/pi-coding-agent";
export default (pi) => pi.registerTool(createBashTool(process.cwd()));`;

test.runIf(process.platform === "linux").each([
	["bubblewrap is refused", (world) => putOnPath(world, { bwrap: FAILING }), /does not work \(No permissions/],
	[
		"bubblewrap does not contain",
		(world) => putOnPath(world, { bwrap: PASS_THROUGH, unshare: FAILING }),
		/bubblewrap does not work/,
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
	const world = await createWorld({ settings: { ...BUBBLEWRAP, onUnknown: "block" } });
	prepare(world);
	const before = world.hash();
	const pi = await world.rpc("--discuss");
	const refused = expect.stringMatching(/^Discuss mode: .*no sandbox/);
	expect(await pi.tries("cat a.txt", opaque(": > made"), "make")).toEqual(["one\ntwo\nthree\n", refused, refused]);
	expect(pi.notifications).toEqual([expect.stringMatching(why)]);
	expect(await pi.says("/discuss status")).toMatch(/Sandbox: none/);
	expect(world.model.userTexts()[1]).toMatch(/no sandbox/i);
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

sandboxTest.eachWidth("the terminal shows the command as typed and what it lost, at %i columns", async (columns) => {
	const world = await createWorld({ files: TOOLCHAIN_FILES });
	world.model.will(bash("make"), "It builds.");
	const pi = await world.tui(["--discuss", "does it build?"], { columns });
	await pi.sees(/\$ make .*thrown away: out\.txt.*It builds/);
});
