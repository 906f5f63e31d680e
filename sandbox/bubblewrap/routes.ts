// The two ways to mount overlays: by bubblewrap itself, or through `unshare`.
import { mkdirSync } from "node:fs";
import { stepShell } from "./launch.ts";
import type { ProgramName } from "./programs.ts";
import type { BubblewrapContext } from "./session.ts";
import { mountCommand, type Overlay } from "./store.ts";

/** A way to give one sandbox overlays of its own. */
export interface Route {
	readonly name: string;
	readonly summary: string;
	readonly programs: readonly ProgramName[];
	/** Bubblewrap's options that it depends on. */
	readonly options: readonly string[];
	/** What runs in front of bubblewrap, if anything. It must start a mount namespace that no later mount reaches. */
	front(overlays: readonly Overlay[], context: BubblewrapContext): string[];
	args(overlay: Overlay): string[];
}

const COMMON: readonly ProgramName[] = ["cp", "du", "rm", "mount", "nsenter", "setpriv", "unshare"];

export const OVERLAY: Route = {
	name: "bubblewrap with overlays",
	summary: "bubblewrap with overlays; writes are thrown away",
	programs: COMMON,
	options: ["--overlay"],
	front: () => [],
	args: ({ lower, middle, folder }) => [
		...[lower, ...(middle ? [middle] : [])].flatMap((layer) => ["--overlay-src", layer]),
		...["--overlay", `${folder}/upper`, `${folder}/work`, lower],
	],
};

/** For a bubblewrap before 0.11. */
export const UNSHARE: Route = {
	name: "bubblewrap with overlays through unshare",
	summary: "bubblewrap with overlays through unshare; writes are thrown away",
	programs: COMMON,
	options: [],
	front(overlays, context) {
		const { programs, holder } = context;
		for (const { folder } of overlays) mkdirSync(holder.outside(`${folder}/merged`));
		const script = [...overlays.map((overlay) => mountCommand(programs, overlay)), 'exec "$@"'].join(" && ");
		return [programs.unshare, "--mount", stepShell(context), "-c", script, "sh"];
	},
	args: ({ lower, folder }) => ["--bind", `${folder}/merged`, lower],
};
