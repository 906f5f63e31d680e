// The private copy under Seatbelt, the sandbox of macOS.
import type { Backend } from "../backend.ts";
import { openCopy } from "../copy/open.ts";
import { IS_MAC } from "../process/programs.ts";
import { CONFINER } from "./confiner.ts";

export const SEATBELT: Backend = {
	name: "seatbelt",
	async open(options) {
		if (!IS_MAC) return { why: "Seatbelt exists only on macOS", remedy: 'Set "backend" to "auto".' };
		return openCopy(CONFINER, options, {
			accepts: () => false,
			explain: (why) => ({
				why,
				remedy: why.includes("sandbox_apply")
					? "macOS allows no sandbox inside another, so start Pi outside any."
					: undefined,
			}),
		});
	},
};
