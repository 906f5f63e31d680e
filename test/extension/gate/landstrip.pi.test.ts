import { expect, test } from "vitest";
import { IS_LINUX } from "../../support/landstrip.ts";
import { bash, write } from "../../support/model.ts";
import { createWorld, removeFromPath, tuiTest } from "../../support/world.ts";

const SERVER = `const server = require("http").createServer((_, to) => to.end("mine"));
	server.listen(0, process.argv[2], () => {
		console.log("listening");
		if (process.argv[3]) require("fs").writeFileSync("port", String(server.address().port));
		else server.close();
	});`;

const worldWith = (settings = { backend: "landstrip" }, files = {}) =>
	createWorld({ settings, files: { "server.js": SERVER, ...files } });

test("the port question names the command, and once is one run or one experiment", async () => {
	const pi = await (await worldWith()).rpc("--discuss");
	const listen = "node server.js 127.0.0.1";
	pi.answers.push("Allow once", "Allow once, for this experiment", "Refuse");
	const [first, second, third, , , , , , served, , later, last] = await pi.tries(
		listen,
		listen,
		"experiment start",
		listen,
		`${listen} stay >/dev/null & until [ -s port ]; do sleep 0.02; done`,
		"experiment diff",
		"experiment check true",
		"cat port",
		"curl -s 127.0.0.1:$(cat port)",
		"experiment discard",
		`${listen}; curl -sS localhost:9`,
		listen,
	);
	expect(first).toMatch(/EACCES.*the user has now allowed that: run the same command again/s);
	expect([second, third, served]).toEqual([
		expect.stringMatching(/^listening/),
		expect.not.stringContaining("port"),
		expect.stringMatching(/^mine/),
	]);
	for (const refused of [later, last]) expect(refused).toContain('can allow that with "sharedLocalPorts"');
	expect(later.slice(later.indexOf("Ran contained"))).not.toContain("network.allow");
	const asked = pi.ui("select").map(({ title }) => title.split("\n")[1]);
	expect(asked).toEqual([listen, listen, `${listen}; curl -sS localhost:9`]);
});

test.runIf(IS_LINUX)("a limit is named each time, and the way to bubblewrap is shown once", async () => {
	const world = await worldWith({}, { "t.sh": "cat <(echo a)" });
	removeFromPath(world, "bwrap");
	const pi = await world.rpc("--discuss");
	for (const result of await pi.tries("bash t.sh", "bash t.sh"))
		expect(result).toMatch(/This sandbox cannot open .*\/dev\/fd\/N.* no fault of the project/);
	expect(pi.notifications.filter((text) => text.includes("landstrip's limits"))).toEqual([
		expect.stringContaining("`/discuss status` says how to get it"),
	]);
	expect(await pi.says("/discuss status")).toContain("Install bubblewrap");
});

test("$TMPDIR is one folder for reads and scripts, and the notice outlasts its path", async () => {
	const world = await worldWith();
	const pi = await world.rpc("--discuss");
	const results = await pi.tries("echo $TMPDIR", "printenv TMPDIR", "node -p 'os.tmpdir()'");
	const [folder, ...others] = results.map((result) => result.split("\n")[0]);
	expect(others).toEqual([folder, folder]);
	const { messages } = await pi.send("get_messages");
	const notices = JSON.stringify(messages.filter(({ role }) => role === "custom"));
	expect([notices.includes("that `echo $TMPDIR` prints"), notices.includes(folder)]).toEqual([true, false]);
});

test("a search finds the project's path in a file, and the result says that the path is mapped", async () => {
	const world = await worldWith();
	const pi = await world.rpc("--discuss");
	const [, , count, plain] = await pi.tries(
		"experiment start",
		write("paths", `${world.project}/x\n`),
		`grep -c '${world.project}/x' ${world.project}/paths`,
		`cd ${world.project} && wc -l <${world.project}/paths`,
	);
	expect(count).toMatch(/^1\n.*was mapped to a private copy's longer path/s);
	expect(plain).not.toContain("mapped");
});

tuiTest.eachWidth("the port question fits %i columns", async (columns) => {
	const world = await worldWith();
	const pi = await world.tui(["--discuss"], { columns, rows: 24 });
	const listen = bash("node server.js 127.0.0.1");
	world.model.will(listen, listen, "That was all.");
	await pi.submit("go");
	await pi.sees(
		/open a local port\? node server.js 127.0.0.1 It can then .* Refuse Allow once Always allow in this project/,
	);
	pi.press("Down", "Enter");
	await pi.sees("That was all.");
	expect(world.model.results()[1]).toMatch(/^listening/);
});
