import { spawnSync } from "node:child_process";
import { PI_CLI, ROOT } from "./paths.ts";

// npm runs a script in the package's folder, and names the one it was called from in INIT_CWD.
const cwd = process.env.INIT_CWD ?? process.cwd();
const args = [PI_CLI, "--extension", ROOT, ...process.argv.slice(2), "--discuss"];
process.exit(spawnSync(process.execPath, args, { cwd, stdio: "inherit" }).status ?? 1);
