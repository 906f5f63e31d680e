import { hash } from "node:crypto";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { isInside } from "../../lib/paths.ts";
import type { Rules } from "../copy/confiner.ts";
import { inspect } from "../copy/files.ts";
import type { Storage } from "../copy/storage.ts";
import { allBut, foldersAbove } from "./complement.ts";
import { LIBC } from "./traps.ts";

const DEVICES = ["/dev/null", "/dev/zero", "/dev/full"];
/** landstrip takes a path with one of these for a pattern. */
const GLOB = /[*?[\]]/;

/** landstrip's policy. `output` is the folder for the commands' output, `errors` landstrip's standard error. */
export function policyFor(rules: Rules, output: string, errors: string, storage: Storage): object {
	const { writable, denied, watched, hiddenVariables, network } = rules;
	const own = writable === "all" ? [] : [...writable, output];
	const covered = denied.filter((path) => own.some((folder) => isInside(path, folder)));
	const plain = (paths: readonly string[]): string[] => paths.map((path) => plainName(path, storage));
	// landstrip deletes, links and renames on a command's behalf, and checks `allowWrite` only while it can ask
	// us. It gives that up for good once Pi is gone, or too slow for a flood of questions. Then only `denyWrite` is left.
	const others = (): string[] => [
		...allBut([storage.root, ...DEVICES]),
		...storage.fixtures,
		...plain(denied.filter((path) => isInside(path, storage.root))),
		...(writable === "all" ? [] : writable).flatMap((folder) => foldersAbove(folder, storage.root)),
	];
	return {
		filesystem: {
			allowWrite: writable === "all" ? ["/"] : [...plain(own), errors, ...DEVICES.filter(inspect)],
			denyWrite: writable === "all" ? plain(denied) : [...plain(covered), ...others()],
			// Without this, the folders above a denied path could not be listed.
			allowRead: ["/"],
			denyRead: [
				...plain([...denied, ...watched]),
				storage.errors,
				// These are denied only so that landstrip asks.
				...["/dev/stdin", "/proc/self/fd", ...(watched.length > 0 && LIBC ? [LIBC] : [])],
				...(hiddenVariables.length > 0 ? ["/proc"] : []),
			],
		},
		network:
			network === "host"
				? { allowNetwork: true, allowAllUnixSockets: true }
				: {
						allowUnixSockets: plain(own),
						allowLocalBinding: network.mayListen,
						httpProxyPort: network.proxyPort,
						// The policy has room for one more port. The others are let through as they are asked for.
						socksProxyPort: network.ports[0],
					},
	};
}

/**
 * A name that landstrip takes for this very path and all that is in it: the path, or a symlink to it that no sandbox can
 * change. An escaped pattern would not do. landstrip would walk the whole tree above it at every start, and a
 * write by way of a symlink gets past a pattern.
 */
function plainName(path: string, storage: Storage): string {
	if (!GLOB.test(path)) return path;
	const link = join(storage.sealed, hash("sha256", path));
	if (!inspect(link)) symlinkSync(path, link);
	return link;
}
