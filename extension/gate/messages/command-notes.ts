import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Ran } from "../../../sandbox/backend.ts";
import { guessCalledPorts, guessFailure } from "../../../sandbox/guesses.ts";
import { mayTouchTemp } from "../places.ts";
import type { BashNeeds } from "../tools/bash.ts";
import type { Target } from "../tools/target.ts";
import { experimentNote, hiddenNote, lostNote, obstacleNotes, pathAsTextNote, sizeLimitNote } from "./notes.ts";
import { stopOf } from "./stops.ts";
import { showWayToBubblewrap } from "./way-to-bubblewrap.ts";

const LOCALHOST = /localhost|127\.0\.0\.1|\[::1\]/;

/** What the model is told of a command that has run in the sandbox. It may ask the user about local ports. */
export async function commandNotes(
	command: string,
	output: string,
	ran: Ran,
	target: Target,
	needs: Pick<BashNeeds, "settings" | "sandbox" | "localPorts" | "reruns">,
	ctx: ExtensionContext,
): Promise<string[]> {
	const { session, spec, experiment } = target;
	needs.sandbox.portGrant.spend(command);
	const hindrances = await hindranceNotes(command, output, ran, target, needs, ctx);
	if (spec.network === "host") return hindrances;
	const fate = session.abilities.isWritable ? lostNote(ran.lost) : "The project is read-only there.";
	const mapping = ran.hasPathAsText ? [pathAsTextNote(session)] : [];
	if (experiment) return [experimentNote(experiment.name), ...hindrances, ...mapping];
	const notes = [`Ran contained. ${fate}`, ...hindrances, ...mapping];
	// It has shown that it would change the project. A folder stands for a cache.
	if (ran.lost?.paths.some((path) => !path.endsWith("/"))) return notes;
	// What the user hides stays hidden outside the sandbox too.
	const own = await needs.sandbox.hidden(ctx, { withCredentials: false });
	const logins = {
		paths: spec.hide.paths.filter((path) => !own.paths.includes(path)),
		variables: spec.hide.variables.filter((name) => !own.variables.includes(name)),
	};
	const stop = stopOf({ ...ran, command, output, notes: hindrances, logins, cwd: ctx.cwd });
	return stop ? [...notes, ...(await needs.reruns.offer(command, stop, ctx))] : notes;
}

/** What the sandbox kept a command from doing. A check does not count a failure that comes with any of these. */
export async function hindranceNotes(
	command: string,
	output: string,
	{ obstacles, ownPorts }: Ran,
	{ session, spec, networkNotes }: Target,
	{ settings, sandbox, localPorts }: Pick<BashNeeds, "settings" | "sandbox" | "localPorts">,
	ctx: ExtensionContext,
): Promise<string[]> {
	const hidden = hiddenNote(spec.hide.paths, command, output, ctx.cwd);
	const limits = obstacles.filter(({ kind }) => kind === "limit");
	if (limits.length > 0) await showWayToBubblewrap(sandbox, ctx);
	if (spec.network === "host") {
		const missesTemp = !spec.seesTemp && mayTouchTemp(command, false, session);
		const temp = missesTemp ? ["It ran with the user's logins, so your private temp files were not there."] : [];
		return [...hidden, ...temp, ...obstacleNotes(limits, session, [])];
	}
	const { abilities } = session;
	// On a loopback of its own, nothing sees a connection fail, and `curl -s` does not say so.
	const called = abilities.localPorts === "private" ? guessCalledPorts(command) : [];
	const unserved = called.filter((port) => !ownPorts?.().has(port));
	const met = (kind: string): boolean => obstacles.some((obstacle) => obstacle.kind === kind);
	const lacksPort = met("listen") && !spec.mayListen;
	const network =
		spec.network === "none"
			? [!lacksPort && guessFailure(output, "no network") && "The sandbox has no network."]
			: networkNotes(`${command}\n${output}`, unserved);
	const notes = [
		// Its requests to localhost were for its own server, which `network.allow` would not bring up.
		...network.filter((note) => !(lacksPort && note && LOCALHOST.test(note))),
		...hidden,
		// An overlay cannot rename a folder that it did not make.
		guessFailure(output, "folder rename") && "Move folders with plain `mv` here.",
		...obstacleNotes(obstacles, session, spec.hide.paths),
		(met("size-limit") || guessFailure(output, "disk full")) && sizeLimitNote(settings.current.sizeLimitMiB),
		lacksPort && (await localPorts.ask(command, ctx)),
	];
	return notes.filter((note) => note !== false);
}
