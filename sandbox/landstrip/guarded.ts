import { join } from "node:path";
import type { GuardedRead } from "../backend.ts";
import { Box, type Site } from "./box.ts";
import { inspect } from "./files.ts";
import { exporting, type Setting } from "./script.ts";
import { allStorage } from "./storage.ts";

/** Starts a sandbox in the real project that keeps the host's network, and cannot read what contained code wrote. */
export async function startGuarded(spec: GuardedRead, site: Site): Promise<{ box: Box; setting: Setting }> {
	const { writes, hide, seesTemp } = spec;
	const { storage } = site;
	const folder = storage.newName(storage.guarded);
	const hostile = [storage.copies, storage.home, storage.confined, ...(seesTemp ? [] : [storage.temp])];
	const foreign = allStorage().filter((root) => root !== storage.root);
	const box = await Box.start(
		folder,
		{
			writable: writes === "kept" ? "all" : seesTemp ? [storage.temp] : [],
			denied: [...hide.paths.filter(inspect), ...hostile, storage.relays, ...foreign],
			watched: [],
			hiddenVariables: hide.variables,
			network: "host",
		},
		site,
	);
	// Here-documents and `sort` need somewhere to write.
	const scratch = writes === "refused" ? join(folder, "io") : undefined;
	const overrides = exporting({
		TMPDIR: seesTemp ? storage.temp : scratch,
		xcrun_db: scratch && join(scratch, "xcrun_db"),
	});
	return { box, setting: { mapping: undefined, hiddenVariables: hide.variables, overrides, maxFileBytes: undefined } };
}
