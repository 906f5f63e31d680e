import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { quote } from "shell-quote";
import { ROOT } from "../../scripts/paths.ts";
import { shareCaches } from "./world.ts";

const NOBODY = "65534";

/** Root can also test as an ordinary user. Anyone else can only test as themselves. */
export const USERS = process.getuid?.() === 0 ? ["root", "an ordinary user"] : ["the current user"];

/** Call it last: it hands the world's files to the user that Pi will run as. */
export function runAs(user, world, options = {}) {
	if (user !== "an ordinary user") return;
	world.env.TMPDIR = world.temp;
	shareCaches(world.temp, Number(NOBODY));
	execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, world.root]);
	world.env.PATH = world.env.PATH.split(":").map(mover(unreachable())).join(":");
	world.launch = (argv) => commandAs(user, argv, options).argv;
}

/** A command of the checkout's that runs as this user, and the PATH that it needs. */
export function commandAs(user, argv, options = {}) {
	const { PATH } = process.env;
	if (user !== "an ordinary user") return { argv, PATH };
	const moves = unreachable();
	const moved = mover(moves);
	const mounts = moves.flatMap((move) => [quote(["mkdir", move[1]]), quote(["mount", "--bind", ...move])]);
	const steps = moves.length > 0 ? ["mount -t tmpfs tmpfs /mnt", ...mounts] : [];
	return { argv: asNobody(steps, argv.map(moved), options), PATH: PATH.split(":").map(moved).join(":") };
}

/**
 * The checkout and Node may lie where only root can reach. Each such folder is paired with a place to mount it, which is
 * the same in every test, since Pi's compiler caches by path.
 */
function unreachable() {
	const isOpen = (path) => (statSync(path).mode & 0o001) !== 0 && (path === "/" || isOpen(dirname(path)));
	return [
		[ROOT, "/mnt/checkout"],
		[dirname(dirname(process.execPath)), "/mnt/node"],
	].filter(([from]) => !isOpen(from));
}

function mover(moves) {
	return (path) => {
		const [from, to] = moves.find(([folder]) => `${path}/`.startsWith(`${folder}/`)) ?? ["", ""];
		return to + path.slice(from.length);
	};
}

/** The kernel refuses a new user namespace to a process whose root has been changed, even to a copy of itself. */
function asNobody(steps, argv, { withoutUserNamespaces = false, groups }) {
	const setpriv = `setpriv --reuid ${NOBODY} --regid ${NOBODY} ${groups ? `--groups ${groups}` : "--clear-groups"} "$@"`;
	const start = withoutUserNamespaces
		? `mount --rbind / /media && exec unshare --root /media --wd "$PWD" ${setpriv}`
		: `exec ${setpriv}`;
	return ["unshare", "-m", "sh", "-c", [...steps, start].join(" && "), "sh", ...argv];
}
