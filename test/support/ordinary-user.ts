import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "shell-quote";
import { ROOT } from "../../scripts/paths.ts";

const NOBODY = "65534";

/** Root can also test as an ordinary user. Anyone else can only test as themselves. */
export const USERS = process.getuid?.() === 0 ? ["root", "an ordinary user"] : ["the current user"];

/** Call it last: it hands the world's files to the user that Pi will run as. */
export function runAs(user, world) {
	if (user !== "an ordinary user") return;
	// The checkout and Node may lie where only root can reach, so Pi gets them mounted inside the world.
	const moves = [
		[ROOT, join(world.root, "checkout")],
		[dirname(dirname(process.execPath)), join(world.root, "node")],
	].filter(([from]) => !from.startsWith("/usr"));
	const moved = (path) => {
		const [from, to] = moves.find(([folder]) => `${path}/`.startsWith(`${folder}/`)) ?? ["", ""];
		return to + path.slice(from.length);
	};
	for (const [, to] of moves) mkdirSync(to);
	execFileSync("chown", ["-R", `${NOBODY}:${NOBODY}`, world.root]);
	const mounts = moves.map((move) => quote(["mount", "--bind", ...move])).join(" && ");
	const script = `${mounts} && exec setpriv --reuid ${NOBODY} --regid ${NOBODY} --clear-groups "$@"`;
	world.env.PATH = world.env.PATH.split(":").map(moved).join(":");
	world.launch = (argv) => ["unshare", "-m", "sh", "-c", script, "sh", ...argv.map(moved)];
}
