import type { Obstacle } from "../../backend.ts";
import { guessFailure } from "../../guesses.ts";
import type { Confiner } from "../confiner.ts";
import type { Ended } from "./jobs.ts";

const NOT_EXECUTABLE = 126;

/** What the confiner has reported of a command, with what only its text and the end of its output can tell. */
export function obstaclesOf(
	command: string,
	output: string,
	{ status, obstacles }: Ended,
	{ guessLimits }: Confiner,
): Obstacle[] {
	const showsDenial = guessFailure(output, "denied");
	const all = obstacles.flatMap((one): Obstacle[] => {
		if (one.kind !== "listen") return [one];
		return one.mayBeProbe && !showsDenial ? [] : [{ kind: "listen" }];
	});
	if (guessLimits) {
		for (const limit of guessLimits(command, output, status !== 0)) all.push({ kind: "limit", limit });
		if (all.length === 0 && status !== 0 && status !== NOT_EXECUTABLE && showsDenial)
			all.push({ kind: "limit", limit: "unreported denial" });
	}
	return [...new Map(all.map((one) => [JSON.stringify(one), one])).values()];
}
