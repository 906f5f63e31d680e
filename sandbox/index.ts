import { load } from "../lib/lazy.ts";
import type { Backend, Failure, Session, SessionOptions } from "./backend.ts";
import { IS_MAC } from "./process/programs.ts";

export type BackendChoice = "auto" | "bubblewrap" | "landstrip" | "seatbelt";

export interface Opened {
	/** From the best backend that passed its self-test, if one did. */
	readonly session: Session | undefined;
	/** Why the better ones were passed over. */
	readonly failures: readonly Failure[];
}

/** The backends to try, best first. One is loaded only once those before it have failed. */
async function* candidates(choice: BackendChoice): AsyncGenerator<Backend> {
	const usesBubblewrap = choice === "bubblewrap" || (choice === "auto" && process.platform === "linux");
	const bubblewrap = usesBubblewrap ? await load(() => import("./bubblewrap/index.ts")) : undefined;
	if (bubblewrap) yield bubblewrap.OVERLAYS;
	if (choice !== "bubblewrap") {
		// On macOS "landstrip" means the private copy too.
		yield choice === "seatbelt" || IS_MAC
			? (await load(() => import("./seatbelt/index.ts"))).SEATBELT
			: (await load(() => import("./landstrip/index.ts"))).LANDSTRIP;
	}
	if (bubblewrap) yield bubblewrap.READ_ONLY_BACKEND;
}

export async function openSandbox(choice: BackendChoice, options: SessionOptions): Promise<Opened> {
	const failures: Failure[] = [];
	for await (const backend of candidates(choice)) {
		const opened = await backend.open(options);
		if (!("why" in opened)) return { session: opened, failures };
		if (!failures.some(({ why }) => why === opened.why)) failures.push(opened);
	}
	return { session: undefined, failures };
}
