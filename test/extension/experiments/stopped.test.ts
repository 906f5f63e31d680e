import { expect, test } from "vitest";
import { StoppedWorkspaces } from "../../../extension/experiments/stopped.ts";

test("past half the size limit the oldest stopped workspaces go, but never the newest", async () => {
	const gone = [];
	const stopped = new StoppedWorkspaces({ current: { sizeLimitMiB: 20 } }, expect.unreachable);
	const add = (name, mib) => {
		stopped.add(name, { bytes: async () => mib * 2 ** 20, discard: async () => gone.push(name) });
		return new Promise(setImmediate);
	};
	for (const name of ["a", "b", "c"]) await add(name, 4);
	expect(gone).toEqual(["a"]);
	await add("large", 15);
	expect([gone, await stopped.release("b"), await stopped.release("large")]).toEqual([["a", "b", "c"], true, false]);
});
