import { some } from "../../lib/text.ts";
import type { Guarantee } from "../backend.ts";

/** A clause on the guarantees that do not hold, or nothing if all do: "a command could signal a process". */
export function describeBroken(guarantees: readonly Guarantee[]): string | undefined {
	const broken = guarantees.filter(({ holds }) => !holds);
	const harm = broken.flatMap(({ name }) => /^cannot (.*)/.exec(name)?.[1] ?? []);
	const [work] = broken.filter(({ name }) => name.startsWith("can "));
	if (harm.length > 0) return `a command could ${some(harm, 2)}`;
	return work && `a command could not ${work.name.slice("can ".length)}: ${work.error}`;
}
