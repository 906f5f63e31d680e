// With `node --import`, this sends the code down its macOS branch on Linux, and puts stand-ins in the place of macOS's own
// programs.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { basename, join } from "node:path";

const O_NOFOLLOW_ANY = 0x20000000;
const STAND_IN = [
	process.execPath,
	"--disable-warning=ExperimentalWarning",
	join(import.meta.dirname, "sandbox-exec.ts"),
];

function onLinux([program, ...args]) {
	if (program === "/usr/bin/sandbox-exec") return [...STAND_IN, ...args];
	if (program === "/usr/sbin/lsof") return ["lsof", ...args];
	if (program === "/usr/bin/chflags" || (basename(program) === "chmod" && args.includes("-N"))) return ["true"];
	if (basename(program) === "cp" && args.includes("-c")) return [program, ...args.filter((word) => word !== "-c")];
	return undefined;
}

const { spawn } = childProcess;
childProcess.spawn = (program, args, options) => {
	const argv = Array.isArray(args) && onLinux([program, ...args]);
	if (!argv) return spawn(program, args, options);
	return spawn(argv[0], argv.slice(1), options);
};
const { openSync } = fs;
fs.openSync = (path, flags, mode) =>
	openSync(path, flags & O_NOFOLLOW_ANY ? flags ^ O_NOFOLLOW_ANY ^ fs.constants.O_NOFOLLOW : flags, mode);
syncBuiltinESMExports();
Object.defineProperty(process, "platform", { value: "darwin" });
