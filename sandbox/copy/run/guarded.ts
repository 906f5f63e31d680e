import { join } from "node:path";
import type { GuardedRead, Work } from "../../backend.ts";
import type { CopyContext } from "../context.ts";
import { inspect } from "../files.ts";
import { allStorage } from "../roots.ts";
import type { Ended, TaskIo } from "./jobs.ts";
import { exporting, scriptFor } from "./script.ts";
import { Supervisor } from "./supervisor.ts";

/** Runs work in the real project, with the host's network, where it cannot read what contained code wrote. */
export async function runGuarded(work: Work, spec: GuardedRead, context: CopyContext, io: TaskIo): Promise<Ended> {
	const { writes, hide, seesTemp } = spec;
	const { storage } = context;
	const folder = storage.newName(storage.guarded);
	const hostile = [storage.copies, storage.home, storage.contained, ...(seesTemp ? [] : [storage.temp])];
	const foreign = allStorage().filter((root) => root !== storage.root);
	// Here-documents and `sort` need somewhere to write.
	const scratch = writes === "refused" ? join(folder, "io") : undefined;
	const variables = exporting({
		TMPDIR: seesTemp ? storage.temp : scratch,
		xcrun_db: scratch && join(scratch, "xcrun_db"),
	});
	const overrides = variables + (context.confiner.setUp?.guarded ?? "");
	const differences = { mapping: undefined, hiddenVariables: hide.variables, overrides, maxFileBytes: undefined };
	const script = scriptFor(work, differences, context);
	const supervisor = await Supervisor.start(
		folder,
		{
			writable: writes === "kept" ? "all" : seesTemp ? [storage.temp] : [],
			denied: [...hide.paths.filter(inspect), ...hostile, storage.sealed, ...foreign],
			watched: [],
			hiddenVariables: hide.variables,
			network: "host",
		},
		context,
	);
	return supervisor.run({ ...io, script }).finally(() => supervisor.remove());
}
