import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { Random } from "../scripts/fuzz/random.ts";
import { BACKENDS } from "./support/backends.ts";
import { textOf } from "./support/model.ts";
import { FILES, MANIFEST, randomSequence } from "./support/sequences.ts";
import { createWorld, hasBubblewrap, shareCaches, writeFiles } from "./support/world.ts";

// A long round: SEQUENCES=5000 SEED=2 npm test -- sequences
const COUNT = Number(process.env.SEQUENCES ?? 15);
const SEED = Number(process.env.SEED ?? 1);
const RUNS_PER_SESSION = 100;

/** Pi and the backend under test run in a jail with no network. It shares the process list, so that leaks show. */
function jail(world) {
	const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp"];
	const caches = shareCaches(world.temp, process.getuid());
	const own = [...[...caches, world.root].flatMap((folder) => ["--bind", folder, folder]), "--chdir", world.project];
	world.launch = (argv) => [
		"bwrap",
		"--unshare-user",
		"--unshare-net",
		"--uid",
		"1000",
		...mounts,
		...own,
		"--",
		...argv,
	];
}

async function start(world) {
	const model = ["-e", join(import.meta.dirname, "support/asking-model.ts"), "--model", "asking/model"];
	return world.rpc("--discuss", "--no-session", "--tools", "read,bash,edit,write,grep,find,ls,codemode", ...model);
}

/** Plays one sequence, and gives the last result that the model got. */
async function play(pi, { turns, ending, delay }) {
	const left = [...turns];
	pi.events.length = 0;
	const { promise: lastTurn, resolve } = Promise.withResolvers();
	async function answer({ title }) {
		pi.answers.push(answer);
		const [word, pid] = title.split(" ");
		const turn = word === "reply" ? left.shift() : undefined;
		if (!turn) return undefined;
		for (const toggle of turn.toggles) await pi.command(toggle);
		if (left.length === 0) resolve(Number(pid));
		return JSON.stringify(turn.calls);
	}
	pi.answers = [answer];
	await pi.command("go");
	const pid = await lastTurn;
	if (ending === "kill" || ending === "abort") await setTimeout(delay);
	if (ending === "kill") return void process.kill(pid, "SIGKILL");
	if (ending === "abort") await pi.send("abort");
	await pi.settles(1);
	expect(pi.events.filter(({ type }) => type === "extension_error")).toEqual([]);
	const ends = pi.events.filter(({ type }) => type === "tool_execution_end");
	const results = ends.map(({ result }) => textOf(result));
	if (ending !== "abort")
		expect(results.filter((text) => /could not check|not be set up|step failed/.test(text))).toEqual([]);
	return results.at(-1);
}

test.runIf(hasBubblewrap).each(BACKENDS)(
	"on %s, random calls, toggles, aborts and kills change nothing and leave nothing, and what is applied was tried",
	async (backend) => {
		const random = new Random(SEED);
		const world = await createWorld({ files: FILES, settings: { backend } });
		world.useOwnTemp();
		writeFiles(world.home, { "outside.txt": "one\n" });
		const marker = `leftover-${process.pid}-${backend}`;
		const place = { marker, outside: join(world.home, "outside.txt"), project: world.project };
		jail(world);
		// The first runs take these in turn, so that even a short round has each.
		const seen = { apply: 0, abort: 0, kill: 0, reply: 0 };
		let pi = await start(world);
		for (let run = 1; run <= COUNT; run++) {
			const sequence = randomSequence(random, place, Object.keys(seen)[run - 1]);
			const about = `sequence ${run}: ${JSON.stringify(sequence)}`;
			const before = world.hash();
			const last = await play(pi, sequence).catch((error) => {
				throw new Error(about, { cause: error });
			});
			seen[sequence.ending]++;
			const leftovers = () => spawnSync("pgrep", ["-af", marker], { encoding: "utf8" }).stdout;
			// A killed Pi cannot wait for its processes to go.
			if (sequence.ending === "kill") await expect.poll(leftovers, { message: about }).toBe("");
			expect([leftovers(), world.hash(), readFileSync(place.outside, "utf8")], about).toEqual(["", before, "one\n"]);

			if (sequence.ending === "apply") {
				const tried = last.replace(/\[.*In experiment.*\]$/, "");
				const said = await pi.says("/discuss proposals apply");
				expect(
					execFileSync("sh", ["-c", MANIFEST], { cwd: world.project, encoding: "utf8" }),
					`${about}\n${said}`,
				).toBe(tried);
				world.git("checkout", "-qf");
				world.git("clean", "-ffdxq");
			}
			if (sequence.ending === "kill") pi = await start(world);
			else if (run % RUNS_PER_SESSION === 0) await pi.send("new_session");
			if (run % 500 === 0) console.log(backend, run, JSON.stringify(seen));
		}
	},
	120_000 + COUNT * 5000,
);
