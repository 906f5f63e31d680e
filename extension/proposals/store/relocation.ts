// Stored paths are absolute. Once the project's folder has been renamed, those in it mean the same files in the new place.
import { relative, resolve } from "node:path";
import { type ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import { attempt } from "../../../lib/attempt.ts";
import { isInside, real } from "../../../lib/paths.ts";
import type { Project } from "../project.ts";
import type { Proposal } from "./entries.ts";

export type Relocate = (path: string) => string;

/** For the paths that were stored while the project was at `oldTop`. A folder that is still there was not renamed. */
export function relocation(oldTop: string, { top }: Project): Relocate {
	const hasMoved = oldTop !== top && (real(oldTop) ?? top) === top;
	return (path) => (hasMoved && isInside(path, oldTop) ? top + path.slice(oldTop.length) : path);
}

export function relocated(proposal: Proposal, relocate: Relocate): Proposal {
	return { ...proposal, files: proposal.files.map((file) => ({ ...file, path: relocate(file.path) })) };
}

/** Where the project was for an entry that does not say so: the session's own folder, or that of the one it was forked from. */
export function topOfSession(sessionManager: ExtensionContext["sessionManager"], project: Project): string {
	const { cwd = project.cwd, parentSession } = sessionManager.getHeader() ?? {};
	const isHere = real(cwd) === project.cwd;
	const parent =
		isHere && parentSession && real(parentSession) && attempt(() => SessionManager.open(parentSession).getHeader());
	return resolve(parent ? parent.cwd : cwd, relative(project.cwd, project.top));
}
