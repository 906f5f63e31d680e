// Works out whether a call reaches the private temp files, a sandbox's own files or /proc.
import { readlinkSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, parse, resolve } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../lib/attempt.ts";
import { followLinks, isInside, real } from "../../lib/paths.ts";
import type { Session } from "../../sandbox/backend.ts";
import type { Circumstances } from "./decide.ts";

/** The folders that a command gives to programs such as git. One that is known only at run time is `undefined`. */
export type Folders = readonly (string | undefined)[];

/** The project, the home folder and Pi's own can lie under the temp folder, and are no part of it then. */
export function isTemp(path: string, { abilities, project }: Session): boolean {
	const place = followLinks(path);
	const temp = abilities.tempFolders.find((folder) => isInside(place, folder));
	if (temp === undefined || isInside(path, project) || isInside(place, project)) return false;
	const others = [homedir(), getAgentDir()].map((folder) => followLinks(folder));
	return !others.some((folder) => isInside(place, folder) && !isInside(temp, folder));
}

/** Only a guess, and no guard rests on it: a read that is missed here sees the real temp folder alone. */
export function mayTouchTemp(command: string, isTrusted: boolean, session: Session): boolean {
	const usesVariable = /\bTMPDIR\b|^\s*(?:env|printenv)\s*(?:$|\|)/.test(command);
	// Where the private folder has a path of its own, the variable must give that even while it is empty.
	if (!session.hasPrivateTemp()) return isTrusted && usesVariable && hasOwnTempPath(session);
	const text = command.replaceAll(session.project, ".");
	const names = (folder: string): boolean =>
		text
			.split(folder)
			.some((after, at, parts) => at > 0 && !/^[\w.-]/.test(after) && !/[\w.]$/.test(parts[at - 1] ?? ""));
	if (usesVariable || session.abilities.tempFolders.some(names)) return true;
	return isTrusted && /[$`]|\.\.|(?<![\w.:/~*-])\/(?!dev\/)/.test(text);
}

function hasOwnTempPath({ abilities: { tempFolders } }: Session): boolean {
	return tempFolders.length > 0 && !tempFolders.includes("/tmp");
}

const MAX_LINKS = 40;

/**
 * Where a path leads. One that does not exist is judged by the part that does. A link in /proc leads into another
 * process's view of the files, whatever it says, so the walk ends there.
 */
function locate(path: string, from: string, budget = { links: MAX_LINKS }): string {
	let place = isAbsolute(path) ? parse(path).root : from;
	for (const name of path.slice(parse(path).root.length).split("/")) {
		const next = join(place, name);
		const target = attempt(() => readlinkSync(next));
		place = target === undefined ? next : budget.links-- > 0 ? locate(target, place, budget) : "/proc";
		if (isInside(place, "/proc")) break;
	}
	return place;
}

export function leadsIntoProc(path: string): boolean {
	return isInside(locate(path, "/"), "/proc");
}

/** The shell's `cd` takes `..` by its spelling, and git's `-C` follows links. */
export function placesOf(folders: Folders, cwd: string): Folders {
	const start = real(cwd) ?? cwd;
	return folders.flatMap((folder) =>
		folder === undefined ? [undefined] : [locate(folder, start), locate(resolve(cwd, folder), start)],
	);
}

/** Whether a program could find a configuration that contained code has planted. */
export function visitsOf(folders: Folders, cwd: string, session: Session): Circumstances["visits"] {
	const { project, abilities } = session;
	const away = placesOf(folders, cwd).filter((place) => place === undefined || !isInside(place, project));
	const mayEnter = (roots: readonly string[]): boolean =>
		away.some((place) => place === undefined || roots.some((root) => isInside(place, root)));
	if (session.hasPrivateTemp() && mayEnter(abilities.tempFolders)) return "temp";
	return mayEnter(abilities.privateFolders) ? "sandbox" : "host";
}
