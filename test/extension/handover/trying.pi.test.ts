import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, test } from "vitest";
import { counted, during, onEachBackend, onScreen } from "../../support/experiments.ts";
import { writeFiles } from "../../support/files.ts";
import { bash, edit } from "../../support/model.ts";
import { createWorld, tuiTest } from "../../support/world.ts";

const FIX = "experiment start fix; sed -i s/two/2/ a.txt; experiment stop";
const SERVER = `require("http").createServer((_, response) => response.end(require("fs").readFileSync("a.txt"))).listen(process.argv[2]);`;

const user = async (pi, command) => (await pi.send("bash", { command })).output;
const place = (pi) => pi.footer("discuss-mode-experiment");
const get = (port) =>
	fetch(`http://127.0.0.1:${port}/a.txt`, { headers: { connection: "close" } }).then(
		(response) => response.text(),
		() => "no answer",
	);

async function listening() {
	const server = createServer((_request, response) => response.end("mine"));
	await once(server.listen(0, "127.0.0.1"), "listening");
	return { server, port: server.address().port };
}

/** Below the range that the system hands out, so that nothing takes it in between. */
let lastPort = 20_000 + (process.pid % 500) * 20;
async function freePort() {
	while ((await get(++lastPort)) !== "no answer");
	return lastPort;
}

/** The addresses, as the kernel prints them, at which this machine listens on the port. */
function addresses(port) {
	const rows = ["tcp", "tcp6"].flatMap((name) => readFileSync(`/proc/net/${name}`, "utf8").split("\n"));
	const ends = rows.map((row) => row.trim().split(/\s+/)).filter((row) => row[3] === "0A");
	return ends.flatMap(([, end]) => (Number.parseInt(end.slice(-4), 16) === port ? end.slice(0, -5) : []));
}

onEachBackend((start, backend) => {
	test("the user's commands run in the copy until it ends, and what they change joins the proposal", async () => {
		const { world, pi, before } = await start({ piSettings: { shellCommandPrefix: "export WHO=me" } });
		await pi.tries("experiment start fix; sed -i s/two/2/ a.txt; experiment check grep 2 a.txt");
		expect(await user(pi, "cat a.txt")).toBe("one\ntwo\nthree\n");
		expect(await user(pi, "experiment start fix")).toMatch(/^\[Your ! commands now run in a copy with proposal "fix"/);
		expect(place(pi)).toBe("🧪 ! runs in fix");
		expect(await user(pi, "printf $WHO | tee mine.txt; cat a.txt")).toBe(
			'meone\n2\nthree\n[In copy "fix", not the project.]\n',
		);
		expect((await pi.send("bash", { command: "exit 7" })).exitCode).toBe(7);
		expect(world.hash()).toBe(before);

		await pi.prompt("what do you think?");
		expect(world.model.userTexts()).toContainEqual(expect.stringMatching(/^\[EXPERIMENT ENDED\]\nEnded "fix"/));
		expect(world.model.userTexts().at(-1)).toMatch(/The user worked on .*a\.txt, mine\.txt.*Changed since its check/);
		expect([place(pi), await user(pi, "ls")]).toEqual([undefined, "a.txt\n"]);

		expect(await user(pi, "experiment start && cat mine.txt && experiment stop && echo real > real.txt")).toMatch(
			/^me\n.*project again/s,
		);
		await pi.prompt("and now?");
		expect([world.model.userTexts().at(-1), world.read("real.txt")]).toEqual(["and now?", "real\n"]);

		await user(pi, "experiment start fix; echo late > mine.txt");
		await pi.command("/discuss proposals apply");
		expect([world.read("a.txt"), world.read("mine.txt"), place(pi)]).toEqual(["one\n2\nthree\n", "late\n", undefined]);
	});

	test("what was typed for the copy never reaches the project, and the model's experiment is not the user's", async () => {
		const { world, pi, before } = await start();
		await user(pi, "experiment start mine");
		const running = pi.send("bash", { command: "echo waiting; sleep 600; experiment diff; rm a.txt" });
		await expect.poll(() => JSON.stringify(pi.events)).toContain('"waiting');
		await pi.prompt("next");
		expect((await running).exitCode).not.toBe(0);
		expect(await user(pi, "experiment stop; rm a.txt")).toMatch(/It did not run: No experiment is running/);
		expect(await user(pi, "experiment start mine; rm a.txt\nif")).toMatch(/not valid bash/);
		await during(pi, "experiment start its; echo its > a.txt; WAIT", async () => {
			expect(await user(pi, "cat a.txt")).toBe("one\ntwo\nthree\n");
			expect(await user(pi, "experiment discard; rm a.txt")).toMatch(/the model is working/);
			await pi.send("abort");
		});
		await user(pi, "experiment start its");
		await pi.command("/discuss off");
		expect([place(pi), counted(pi), world.hash()]).toEqual([undefined, "📝 1 proposal", before]);
		expect(await user(pi, "experiment start its")).toMatch(/not found/);
	});

	test("the user's server answers on the loopback and nowhere else, and reaches none of their own", async () => {
		const { pi } = await start({ files: { "server.js": SERVER } });
		const [node, python, mine] = [await freePort(), await freePort(), await listening()];
		await pi.tries(FIX);
		await user(pi, `experiment start fix; python3 -m http.server ${python} >/dev/null 2>&1 &`);
		const foreground = pi.send("bash", { command: `node server.js ${node}` });
		for (const port of [node, python]) {
			await expect.poll(() => get(port)).toBe("one\n2\nthree\n");
			await expect.poll(() => pi.notifications.at(-1)).toContain(`http://localhost:${port}`);
			expect(addresses(port).filter((address) => !/0100007F$|^0{24}01000000$/.test(address))).toEqual([]);
		}
		expect(await user(pi, `curl -s 127.0.0.1:${node}`)).toMatch(/^one\n2\n/);
		expect(await user(pi, `curl -s 127.0.0.1:${mine.port}`)).not.toMatch(/^mine/);
		await pi.send("abort_bash");
		await foreground;
		await expect.poll(() => addresses(node)).toEqual([]);

		// Without our start-up file, Python asks for every address.
		const anywhere = await user(pi, `python3 -I -c 'import socket; socket.create_server(("", 0))'`);
		expect(anywhere.includes("localhost alone")).toBe(backend === "landstrip");
		if (backend === "landstrip") {
			await user(pi, "python3 -c 'import socket, time; s = socket.socket(); s.listen(); time.sleep(600)'");
			await expect.poll(() => pi.notifications.join()).toMatch(/listened on every address, so it was ended/);
		}
		const clash = await user(pi, `node server.js ${mine.port} & sleep 1`);
		await expect.poll(() => clash + pi.notifications.at(-1)).toMatch(/is taken on your machine|EADDRINUSE/);
		await user(pi, "experiment stop");
		expect([addresses(python), await get(mine.port), pi.ui("select")]).toEqual([[], "mine", []]);
		mine.server.close();
	});

	test("when the model's server ends with its reply, the user is told how to start it again", async () => {
		const { pi } = await start({ files: { "server.js": SERVER }, settings: { sharedLocalPorts: true } });
		const port = await freePort();
		const serve = `node server.js ${port} >/dev/null 2>&1 &`;
		await pi.tries(
			"experiment start web",
			serve,
			`curl -s --retry 20 --retry-delay 1 --retry-connrefused 127.0.0.1:${port}`,
		);
		expect(pi.notifications).toEqual([
			`The model's server on port ${port} has ended. To run it yourself: !experiment start web, then !${serve}`,
		]);
	});

	tuiTest("two alternatives are compared, and one is run, edited, applied and undone", async () => {
		const { world, pi } = await onScreen(backend, { files: { "server.js": SERVER, "a.txt": "one\n\ttwo\n" } });
		const [before, port] = [world.hash(), await freePort()];
		const tries = ["left", "right"].map((name) => bash(`experiment start ${name}; sed -i s/two/${name}/ a.txt`));
		world.model.will(...tries, "Both work.");
		await pi.submit("try both");
		await pi.sees(/Both work\..*2 proposals/);
		await pi.submit("/discuss proposals");
		await pi.sees(/1\. experiment left.*2\. experiment right/);
		pi.press("Enter");
		await pi.sees(/\+2 left.*Keep for later/);
		pi.press("Escape");
		await pi.sees("→ 1. experiment left");
		pi.press("Down", "Enter");
		await pi.sees(/\+2 right.*Try it/);
		pi.press("Down", "Down", "Down", "Enter");
		await pi.sees(/now run in a copy with proposal "right".*🧪 ! runs in right/);
		await pi.submit(`!node server.js ${port}`);
		await pi.sees(`"right" answers at http://localhost:${port}`);
		expect(await get(port)).toBe("one\n\tright\n");
		pi.press("Escape");
		await pi.sees("cancelled");

		await pi.submit("/discuss proposals right");
		await pi.sees("→ Keep for later");
		pi.press("Down", "Down", "Down", "Down", "Enter");
		await pi.sees(/Edit the proposal's a\.txt.*external editor/);
		await pi.submit(" and mine");
		await pi.sees(/\+2 right and mine.*→ Keep for later/);
		expect(world.hash()).toBe(before);
		pi.press("Down", "Enter");
		await pi.sees("left changes the same files. Discard?");
		expect(world.read("a.txt")).toBe("one\n\tright and mine\n");
		pi.press("Down", "Enter");
		await pi.sees("Discarded 1 proposal");
		await pi.submit("/discuss proposals undo");
		await pi.sees(/Undid the apply.*1 proposal/);
		expect(world.hash()).toBe(before);
	});
});

test("a refused edit can be tried, and a review that is opened with the mode off turns it on to try or ask", async () => {
	const world = await createWorld();
	const pi = await world.rpc("--discuss");
	await pi.tries(edit("a.txt", "two", "2"));
	await pi.command("/discuss off");
	pi.answers.push("Try it");
	await pi.command("/discuss proposals");
	expect([pi.footer(), await user(pi, "cat a.txt")]).toEqual(["💬 discuss", expect.stringMatching(/^one\n2\n/)]);

	await pi.command("/discuss off");
	const { runs } = pi;
	pi.answers.push("Ask for changes", "Spell it out");
	world.model.will(bash("experiment start a.txt; sed -i s/2/TWO/ a.txt"), "Done.");
	await pi.command("/discuss proposals");
	await pi.settles(runs + 1);
	expect(world.model.userTexts()).toContain(
		"Take up your proposal with `experiment start a.txt`, and change this:\n\nSpell it out",
	);
	expect([counted(pi), world.read("a.txt")]).toEqual(["📝 1 proposal", "one\ntwo\nthree\n"]);
	await pi.command("/discuss proposals apply");
	expect(world.read("a.txt")).toBe("one\nTWO\nthree\n");
});

test("a command that comes before the copy is ready waits for it, and a clone or a switch keeps the user's changes", async () => {
	const world = await createWorld();
	const pi = await world.rpc("--discuss");
	expect(await user(pi, "experiment start mine; experiment stop")).toMatch(/Pi has not saved this session/);
	await pi.tries(FIX);
	await pi.command("/discuss off");
	pi.answers.push("Try it");
	const reviewing = pi.command("/discuss proposals");
	await expect.poll(() => pi.footer(), { interval: 1 }).toBeDefined();
	await Promise.all([user(pi, "echo 1 > first"), reviewing]);
	await pi.send("clone");
	await user(pi, "experiment start fix; echo 2 > second");
	await pi.send("switch_session", { sessionPath: (await pi.state()).sessionFile });
	expect([world.has("first"), pi.ui("notify").at(-1)]).toMatchObject([false, { notifyType: "warning" }]);
	expect(await pi.says("/discuss proposals apply")).toMatch(/^Applied the proposal to a\.txt, first, second\./);
});

test("an edit in the review outdates the check and is told to the model, and one that cannot be kept is saved", async () => {
	const world = await createWorld();
	world.useOwnTemp();
	const pi = await world.rpc("--discuss");
	await pi.tries("experiment start fix; sed -i s/two/2/ a.txt; experiment check grep 2 a.txt");
	pi.answers.push("Edit a file", ({ prefill }) => prefill.replace("2", "II"));
	await pi.command("/discuss proposals");
	expect(pi.ui("select").at(-1).title).toMatch(/\nChanged since its check\n.*\+2 II/s);
	await pi.prompt("see?");
	expect(world.model.notices().slice(1)).toEqual(["[EXPERIMENT ENDED]", "[PROPOSAL EDITED]"]);
	expect(world.model.userTexts().at(-2)).toMatch(
		/^\[PROPOSAL EDITED\]\nThe user edited a\.txt in experiment fix.*not applied/,
	);

	const discardMeanwhile = async () => {
		await pi.command("/discuss proposals discard");
		return "my work";
	};
	pi.answers.push("Edit a file", discardMeanwhile);
	const [, saved] = /has changed since it was shown\. It is saved as (.*)\.$/.exec(await pi.says("/discuss proposals"));
	expect(readFileSync(saved, "utf8")).toBe("my work\n");
});

tuiTest("a file is edited in the user's own editor", async () => {
	const world = await createWorld({ files: { "a.txt": "one\r\n\ttwo\r\n" } });
	writeFiles(world.root, { editor: "sed -i s/one/mine/ $1" });
	world.env.VISUAL = `sh ${world.root}/editor`;
	world.model.will(edit("a.txt", "two", "2"), "Proposed.");
	const pi = await world.tui(["--discuss", "change it"], { columns: 40, rows: 24 });
	await pi.sees(/Proposed\..*1 proposal/);
	await pi.submit("/discuss proposals");
	await pi.sees("Edit a file");
	pi.press("Down", "Down", "Down", "Down", "Enter");
	await pi.sees("Edit the proposal's a.txt");
	pi.press("C-g");
	await pi.sees(/Edit the proposal's a\.txt ─+ mine/);
	pi.press("Enter");
	await pi.sees("+1 mine");
	pi.press("Down", "Enter");
	await pi.sees("Applied");
	expect(world.read("a.txt")).toBe("mine\r\n\t2\r\n");
});
