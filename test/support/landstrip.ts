// Shorthands for the tests of the private copy alone, which lay their folders out before they open a session.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { LANDSTRIP } from "../../sandbox/landstrip/index.ts";
import { SEATBELT } from "../../sandbox/seatbelt/index.ts";
import { writeFiles } from "./files.ts";
import { Driver, Fixture } from "./fixture.ts";

export const IS_LINUX = process.platform === "linux";
const BACKEND = IS_LINUX ? LANDSTRIP : SEATBELT;

export function git(cwd, ...args) {
	return execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
		cwd,
		encoding: "utf8",
		stdio: "pipe",
	});
}

/** A project with just these files, a home folder and a temp folder, which last for one test. */
export function folders(files = {}, name = "project") {
	const fixture = new Fixture(BACKEND);
	onTestFinished(() => fixture.end());
	const project = join(fixture.root, name);
	mkdirSync(project, { recursive: true });
	writeFiles(project, files);
	return { ...fixture, project };
}

export async function open(cwd, options) {
	const driver = new Driver(BACKEND);
	const session = await driver.connect(cwd, options);
	onTestFinished(() => session.close());
	return { session, bash: driver.sh.bind(driver), start: driver.workspace.bind(driver) };
}
