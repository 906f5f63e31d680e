import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { quote } from "../process/shell-text.ts";
import type { Sandboxes } from "./sandboxes.ts";
import type { Overlay } from "./store.ts";

/**
 * Gives an overlay these folders as another one has written them. They become a layer of hard links, which costs no copy
 * and which no write reaches. A link cannot leave the store, so a symlink that a command swaps in leads to no host file.
 */
export async function withFolders(
	overlay: Overlay,
	from: Overlay,
	names: readonly string[],
	{ context: { holder, programs } }: Sandboxes,
): Promise<Overlay> {
	if (names.length === 0) return overlay;
	const middle = join(overlay.folder, "middle");
	const links = names.map((name) => {
		// The folders on the way are made anew, since the old ones may be opaque directories.
		mkdirSync(holder.outside(join(middle, dirname(name))), { recursive: true });
		return quote([programs.cp, "-al", join(from.folder, "upper", name), join(middle, name)]);
	});
	await holder.run(links.join(" && "));
	return { ...overlay, middle };
}
