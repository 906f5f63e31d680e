import { OVERLAY_BACKENDS, READ_ONLY_BACKEND } from "../../../sandbox/bubblewrap/index.ts";
import { LANDSTRIP } from "../../../sandbox/landstrip/index.ts";
import { IS_MAC } from "../../../sandbox/process/programs.ts";
import { SEATBELT } from "../../../sandbox/seatbelt/index.ts";

/**
 * The backends under test. With `withoutUserNamespaces`, root forbids them to the ordinary user.
 * `lacks` names the `needs` of cases that the backend does not claim to meet.
 * A variant is one that bubblewrap falls back to, or a stand-in.
 */
export const BACKENDS = [
	...OVERLAY_BACKENDS.map((backend, index) => ({ backend, lacks: [], isVariant: index > 0 })),
	{ backend: READ_ONLY_BACKEND, lacks: ["writes", "gateway", "mounts"], isVariant: true },
	{ backend: LANDSTRIP, lacks: ["mounts"], withoutUserNamespaces: true },
	{
		backend: IS_MAC ? SEATBELT : { ...SEATBELT, name: "macOS's branch on a stand-in for sandbox-exec" },
		lacks: ["mounts"],
		pretendsMac: !IS_MAC,
		isVariant: !IS_MAC,
	},
];
