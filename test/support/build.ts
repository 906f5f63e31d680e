import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../../scripts/paths.ts";

/** The Pi of a test runs the build, as a user's does. */
export function setup() {
	execFileSync(process.execPath, ["--no-warnings", join(ROOT, "loader/build.js")], { stdio: "inherit" });
}
