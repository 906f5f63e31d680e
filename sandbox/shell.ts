import { basename } from "node:path";
import { getShellConfig } from "@earendil-works/pi-coding-agent";
import type { Dialect } from "../policy/context.ts";
import { expandHome } from "./home.ts";

/** The shell that Pi's bash tool runs commands with. */
export interface Shell {
	readonly path: string;
	readonly dialect: Dialect;
	/** Pi's `shellCommandPrefix`. */
	readonly prefix: string;
}

export function shellOf(settings: { shellPath?: string | undefined; shellCommandPrefix?: string | undefined }): Shell {
	const path = expandHome(settings.shellPath ?? "") || getShellConfig().shell;
	const name = basename(path.replaceAll("\\", "/")).replace(/\.exe$/i, "");
	const dialect = /^bash[-\d.]*$/.test(name) ? "bash" : /^(?:sh|dash|ash)$/.test(name) ? "posix" : "other";
	return { path, dialect, prefix: settings.shellCommandPrefix ?? "" };
}
