import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { onEachBackend } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { bash } from "../../support/model.ts";
import { startServer } from "../../support/servers.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

const OFFER = "repeat the same command";
const offered = expect.stringContaining(OFFER);
const contained = expect.stringMatching(new RegExp(`^(?!.*${OFFER}).*Ran contained`, "s"));

/** The user's own clients. Each wants something of the test's making that only the host has. */
async function addClients(world, tracker) {
	const socket = join(world.root, "docker.sock");
	const daemon = createServer((_request, response) => response.end("containers\n")).listen(socket);
	onTestFinished(() => daemon.close());
	const script = (text) => `#!/bin/sh\n${text}\n`;
	const docker = `curl -sf --unix-socket ${socket} http://localhost/ || { echo "dial ${socket}: no way" >&2; exit 1; }`;
	writeFiles(world.root, {
		"home/.ssh/id_test": "key\n",
		"home/.netrc": "login\n",
		"bin/ssh": script(
			'cat ~/.ssh/id_test >/dev/null 2>&1 || { echo "Permission denied (publickey)." >&2; exit 255; }; echo "$1 is up"',
		),
		"bin/tracker": script(`curl -sSf -d "q=$*" ${tracker?.url}/graphql`),
		"bin/wiki": script("cat ~/.netrc ~/private 2>&1 || exit 1"),
		"bin/notes": script("cat ~/private"),
		"bin/fails": script('echo "✓ says not logged in"; echo "1 failed"; exit 1'),
		"bin/generate": script("echo new > a.txt; wiki show"),
		"project/tests.sh": script(docker),
		"home/private": "secret\n",
	});
	world.env.PATH = `${join(world.root, "bin")}:${world.env.PATH}`;
}

onEachBackend((start) => {
	test("the repeat of a command that lacked a POST, a login or a socket asks, and a narrow rule is remembered", async () => {
		const tracker = await startServer();
		const settings = { network: { allow: [tracker.name] } };
		const { world, pi, before } = await start({ settings, prepare: (world) => addClients(world, tracker) });
		const dialog = () => pi.ui("select").at(-1).title;

		expect([await pi.tries("tracker issue 12 2>&1 | tail"), pi.ui("select"), tracker.requests]).toEqual([
			[offered],
			[],
			[],
		]);
		pi.answers.push("Allow for this session");
		expect(await pi.tries("tracker issue 12 2>&1 | tail", "tracker issue 13")).toEqual([
			expect.stringMatching(/hello$/),
			expect.stringMatching(/hello$/),
		]);
		expect(dialog().split("\n")).toEqual([
			"Discuss mode: run this command unguarded?",
			"»tracker issue 12« 2>&1 | tail",
			`Why: the sandbox stopped its POST to ${tracker.name}.`,
			expect.stringContaining("outside the sandbox"),
			"Rule to remember: commands that start with `tracker issue`.",
		]);
		expect(await pi.tries("tracker issue delete 12", "tracker issue delete 12")).toEqual([contained, contained]);
		expect(tracker.requests).toHaveLength(2);

		pi.answers.push("Allow once");
		expect(await pi.tries("ssh box uptime", "ssh box uptime")).toEqual([offered, "box is up\n"]);
		expect(dialog()).toMatch(/Why: it seems to need a login.*only this exact command/s);
		pi.answers.push("Allow once");
		expect(await pi.tries("./tests.sh", "./tests.sh")).toEqual([offered, "containers\n"]);
		expect(dialog()).toContain(`kept it from connecting to ${join(world.root, "docker.sock")}`);

		// A refusal holds, and the command runs contained again.
		expect(await pi.tries("./tests.sh", "./tests.sh")).toEqual([
			expect.stringContaining("The user refused it"),
			contained,
		]);
		const never = [
			"fails",
			"generate",
			"ssh -p 22 box 'cd /srv && rm -rf app'",
			"ssh box git push",
			"wiki show > out.txt",
		];
		expect(await pi.tries(...never.flatMap((command) => [command, command]))).not.toContainEqual(offered);
		const inside = await pi.tries(
			"experiment start",
			"ssh box uptime",
			"ssh box df",
			"ssh box df",
			"experiment discard",
		);
		expect(inside.join()).not.toMatch(/is up|repeat the same/);
		expect([pi.ui("select").length, world.hash()]).toEqual([4, before]);
	});

	test("what the user hides is no login, and stays hidden outside; with no question to ask there is no offer", async () => {
		const settings = { hide: { paths: ["~/private"] } };
		const { world, pi } = await start({ settings, prepare: addClients });
		pi.answers.push("Allow once");
		const [hidden, first, second] = await pi.tries("notes", "wiki show", "wiki show");
		expect([hidden, first, second]).toEqual([contained, offered, expect.stringMatching(/^login\n(?!.*secret)/s)]);
		expect(pi.ui("select")[0].title).toContain(`hid the login in ${join(world.home, ".netrc")}`);

		world.model.will(bash("ssh box uptime"), bash("ssh box uptime"));
		await world.run(["--discuss", "-p", "go"]);
		expect(world.model.results()).toEqual([contained, contained]);

		writeFiles(world.agent, {
			"discuss-mode.json": { ...JSON.parse(world.read("../agent/discuss-mode.json")), onUnknown: "block" },
		});
		expect(await pi.tries("wiki show", "ssh box uptime", "ssh box uptime")).toEqual([contained, contained, contained]);
	});
});

tuiTest.eachWidth("the dialog of a repeat fits %i columns", async (columns) => {
	const world = await createWorld();
	await addClients(world);
	world.model.will(bash("wiki show page"), bash("wiki show page"));
	const pi = await world.tui(["--discuss"], { columns, rows: 24 });
	await pi.submit("go");
	await pi.sees(/Why: the sandbox hid the login.*outside the sandbox.*Always allow/);
});
