import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../lib/attempt.ts";

// pnpm notes where its store was, and adds no package while it would now use another one.

export const PNPM_RECORD = "node_modules/.modules.yaml";
/** The record is YAML, or from pnpm 10 on JSON. The store has a folder for each version of its format. */
const STORE = /^(\s*"?storeDir"?: ["']?)(\/.*)(?=\/v\d+["']?,?$)/m;

/** The store that the project's packages were installed from. */
export function recordedStore(project: string): string | undefined {
	const path = join(project, PNPM_RECORD);
	return attempt(() => (statSync(path).isFile() ? STORE.exec(readFileSync(path, "utf8"))?.[2] : undefined));
}

export function withStore(record: string, store: string): string {
	return record.replace(STORE, (_line, key: string) => key + store);
}
