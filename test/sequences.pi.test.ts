import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";
import { Random } from "../scripts/fuzz/random.ts";
import { ROOT } from "../scripts/paths.ts";
import { BACKENDS } from "./support/backends.ts";
import { treeOf } from "./support/changes.ts";
import { writeFiles } from "./support/files.ts";
import { textOf } from "./support/model.ts";
import { FILES, HISTORY, MANIFEST, randomSequence } from "./support/sequences.ts";
import { createWorld, sandboxTest, shareCaches } from "./support/world.ts";

// A long round: SEQUENCES=5000 SEED=2 npm test -- sequences
const COUNT = Number(process.env.SEQUENCES ?? 15);
const SEED = Number(process.env.SEED ?? 1);
const RUNS_PER_SESSION = 100;

/** Pi and the backend under test run in a jail with no network. It shares the process list, so that leaks show. */
function jail(world) {
	const mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp"];
	// The checkout or Node may lie in the /tmp that is covered.
	const tools = [ROOT, process.execPath].flatMap((path) => ["--ro-bind", path, path]);
	const caches = shareCaches(world.temp, process.getuid());
	const own = [...[...caches, world.root].flatMap((folder) => ["--bind", folder, folder]), "--chdir", world.project];
	world.launch = (argv) => [
		"bwrap",
		"--unshare-user",
		"--unshare-net",
		"--uid",
		"1000",
		...mounts,
		...tools,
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

/** The file that holds each piece of the user's uncommitted work. */
function workIn(world) {
	const pieces = Object.entries(treeOf(world.project)).flatMap(([name, text]) =>
		(text.match(/WORK[A-J]{8}/g) ?? []).map((word) => [word, name]),
	);
	return new Map(pieces);
}

/** Applies all that can be applied, first at once and then in the dialog, and gives how many applies that took. */
async function applyEverything(pi, world, about, seen) {
	const lostSince = (work) => [...work].flatMap(([word, name]) => (workIn(world).has(word) ? [] : name));
	const work = workIn(world);
	const said = await pi.says("/discuss proposals apply");
	expect(lostSince(work), `${about}\n${said}`).toEqual([]);
	let applies = Number(/^Applied/m.test(said));

	for (let more = true; more; ) {
		const before = workIn(world);
		let shown = "";
		const answer = ({ title, options }) => {
			if (title === "Proposals") pi.answers.push(answer);
			else shown = title;
			return title === "Proposals" ? options.find((option) => !/\[(?:overtaken|blocked)\]/.test(option)) : "Apply";
		};
		pi.answers = [answer];
		more = /^Applied/m.test(await pi.says("/discuss proposals"));
		applies += Number(more);
		const marked = shown.split("\n").filter((line) => /! .*takes away your uncommitted work/.test(line));
		for (const name of lostSince(before)) expect(marked.join("\n"), `${about}\n${shown}`).toContain(` ${name} `);
		if (marked.length > 0 && more) seen.marked++;
	}
	return applies;
}

sandboxTest.each(BACKENDS)(
	"on %s, random calls, toggles, aborts and kills change nothing and leave nothing, what is applied was tried, lost work is announced, and undo is exact",
	async (backend) => {
		const random = new Random(SEED);
		const world = await createWorld({ files: FILES, settings: { backend } });
		world.useOwnTemp();
		writeFiles(world.home, { "outside.txt": "one\n" });
		const marker = `leftover-${process.pid}-${backend}`;
		const place = { marker, outside: join(world.home, "outside.txt"), project: world.project };
		jail(world);
		const sh = (script) => {
			const [program, ...args] = world.launch(["sh", "-c", script]);
			return execFileSync(program, args, { env: world.env, encoding: "utf8" });
		};
		sh(HISTORY);
		// The first runs take these in turn, so that even a short round has each.
		const endings = ["apply", "abort", "kill", "reply"];
		const seen = { apply: 0, abort: 0, kill: 0, reply: 0, undone: 0, marked: 0, compared: 0 };
		let pi = await start(world);
		for (let run = 1; run <= COUNT; run++) {
			const sequence = randomSequence(random, place, endings[run - 1]);
			const about = `sequence ${run}: ${JSON.stringify(sequence)}`;
			sh(`git reset -q --hard; git clean -ffdxq; ${sequence.work}`);
			const before = world.hash();
			const last = await play(pi, sequence).catch((error) => {
				throw new Error(about, { cause: error });
			});
			seen[sequence.ending]++;
			const leftovers = () => spawnSync("pgrep", ["-af", marker], { encoding: "utf8" }).stdout;
			// A killed Pi cannot wait for its processes to go.
			if (sequence.ending === "kill") await expect.poll(leftovers, { message: about }).toBe("");
			expect([leftovers(), world.hash(), readFileSync(place.outside, "utf8")], about).toEqual(["", before, "one\n"]);
			if (sequence.ending === "kill") {
				pi = await start(world);
				continue;
			}

			const ended = pi.notifications.findLast((text) => text.startsWith("Ended"));
			const applies = await applyEverything(pi, world, about, seen);
			// The files are those that the model saw last, unless it was told otherwise.
			if (sequence.hasManifest && !/gone to look|checked out again|put back|deleting /.test(ended)) {
				expect(sh(MANIFEST), `${about}\n${pi.notifications.join("\n")}`).toBe(last.replace(/\[.*In copy.*\]$/, ""));
				seen.compared++;
			}
			for (let left = applies; left > 0; left--)
				expect(await pi.says("/discuss proposals undo"), about).toMatch(/^Undid/);
			expect([world.hash(), readFileSync(place.outside, "utf8")], about).toEqual([before, "one\n"]);
			seen.undone += applies;

			if (!sequence.keepsProposals) await pi.command("/discuss proposals discard");
			if (run % RUNS_PER_SESSION === 0) await pi.send("new_session");
			if (run % 250 === 0) console.log(backend, run, JSON.stringify(seen));
		}
		expect(seen.undone).toBeGreaterThan(0);
	},
	120_000 + COUNT * 5000,
);
