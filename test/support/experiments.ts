import { spawnSync } from "node:child_process";
import { describe, expect } from "vitest";
import { BACKENDS, startOn } from "./backends.ts";
import { writeFiles } from "./files.ts";
import { bash } from "./model.ts";
import { variantIf } from "./speed.ts";
import { createWorld } from "./world.ts";

/** Defines the same tests on each backend. `start` gives a Pi in discuss mode, whose git has an identity. */
export function onEachBackend(define) {
	for (const [index, backend] of BACKENDS.entries()) {
		const start = ({ prepare, ...options } = {}) =>
			startOn([backend, "the current user"], {
				...options,
				prepare(world) {
					writeFiles(world.home, { ".gitconfig": "[user]\nname = T\nemail = t@t\n" });
					return prepare?.(world);
				},
			});
		describe(`on ${backend}`, variantIf(index > 0), () => define(start, backend));
	}
}

/** A Pi in discuss mode on a terminal of 24 rows. With `stays`, its last screen can be read after it has quit. */
export async function onScreen(backend, { columns = 80, stays = false, ...options } = {}) {
	const world = await createWorld({ ...options, settings: { backend } });
	world.useOwnTemp();
	if (stays) world.launch = (argv) => ["sh", "-c", '"$@"; read -r _', "sh", ...argv];
	return { world, pi: await world.tui(["--discuss"], { columns, rows: 24, ready: "💬 discuss" }) };
}

/** Runs the commands as one experiment, and gives what the model is told of its end, apart from the lack of a check. */
export async function tried(pi, ...commands) {
	return (await pi.tries("experiment start e", ...commands, "experiment stop"))
		.at(-1)
		.replace(/ Not checked\.| See \/discuss proposals\.| Do not call it tested[^.]*\./g, "");
}

/** The text of the dialog for the only open proposal. */
export async function reviewed(pi) {
	await pi.command("/discuss proposals");
	return pi.ui("select").at(-1).title;
}

export const counted = (pi) => pi.footer("discuss-mode-proposals");

let markers = 0;

/** Has the model run a command with a `WAIT` in it, and calls `act` while it waits there. */
export async function during(pi, command, act) {
	const marker = `sleep 600.${process.pid}${++markers}`;
	const { runs } = pi;
	pi.model.will(bash(command.replace("WAIT", marker)));
	await pi.command("go");
	await expect.poll(() => spawnSync("pgrep", ["-f", `^[a-z/]*${marker}`]).status).toBe(0);
	await act();
	await pi.settles(runs + 1);
}

export const interrupted = (pi, command) => during(pi, command, () => pi.send("abort"));
