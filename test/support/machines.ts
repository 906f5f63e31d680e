// Starts a test's Pi on a simulation of another machine.
import { join } from "node:path";
import { test } from "vitest";

const RESTRICTED = join(import.meta.dirname, "restricted.py");
export const PRETEND_MAC = ["--import", join(import.meta.dirname, "mac/pretend.ts")];

/** The filters name system calls by their numbers on x64. */
export const restrictedTest = test.runIf(process.platform === "linux" && process.arch === "x64");

/** `kind` is what restricted.py takes before the program. */
export function restrict(world, ...kind) {
	const { launch } = world;
	world.launch = (argv) => ["python3", RESTRICTED, ...kind, ...launch(argv)];
}

/** On a real Mac this changes nothing. */
export function pretendMac(world) {
	const { launch } = world;
	if (process.platform !== "darwin") world.launch = ([node, ...args]) => launch([node, ...PRETEND_MAC, ...args]);
}
