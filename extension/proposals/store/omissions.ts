// Puts into words what was left out of a proposal.
import { basename, dirname, relative } from "node:path";
import { some } from "../../../lib/text.ts";
import type { LeftOut } from "../../../sandbox/backend.ts";
import { ignoredIn } from "../../../sandbox/changes/ignored.ts";
import type { Reason } from "../../../sandbox/changes/touched.ts";
import { foldersAbove, MIB } from "../content.ts";
import type { Project } from "../project.ts";

const MAX_IGNORED_FOLDERS = 10;
const MAX_OTHERS = 20;

/** Files that an experiment changed and that its proposal does not hold, in words. */
export interface Omission {
	readonly what: string;
	/** A clause. */
	readonly why: string;
	/** Git ignores them, which mostly means that they are not meant to be handed over. */
	readonly isIgnored?: boolean | undefined;
}

/** The reason is the collector's, or a clause. */
export type Omitted = LeftOut | { readonly path: string; readonly reason: string };

const CLAUSES = {
	ignored: "ignored by git",
	outside: "outside the project",
	hidden: "a hidden file, which stays where it was",
	special: "neither a file nor a link",
	"not UTF-8": "its name or its target is not UTF-8",
	"too deep": "its path is too long",
	unreadable: "it cannot be read",
	"holds the copy's path": "it is binary, and holds the private copy's path",
} as const;

/** One for each cause, and for what git ignores one for each folder. */
export function omissionsOf(omitted: readonly Omitted[], project: Project): Omission[] {
	const isIgnored = ({ reason }: Omitted): boolean => typeof reason === "object" && reason.kind === "ignored";
	const byClause = grouped(
		omitted.filter((one) => !isIgnored(one)),
		({ reason }) => clauseOf(reason, project),
	);
	const others = Array.from(byClause, ([why, group]): Omission => {
		const isDeletion = typeof group[0]?.reason === "object" && group[0].reason.kind === "moved";
		return { what: `${isDeletion ? "deleting " : ""}${some(group.map(({ path }) => project.nameOf(path)))}`, why };
	});
	const ignored = byFolder(omitted.filter(isIgnored), project).map((what) => ({
		what,
		why: CLAUSES.ignored,
		isIgnored: true,
	}));
	return [...atMost(MAX_OTHERS, others), ...atMost(MAX_IGNORED_FOLDERS, ignored)];
}

/** " Left out: a (why); b, c (why).", or nothing. */
export function leftOutSentence(omissions: readonly Omission[]): string {
	const parts = Array.from(
		grouped(omissions, ({ why }) => why),
		([why, group]) => `${group.map(({ what }) => what).join(", ")} (${why})`,
	);
	return parts.length > 0 ? ` Left out: ${parts.join("; ")}.` : "";
}

function clauseOf(reason: Reason | string, { nameOf }: Project): string {
	if (typeof reason === "string") return reason;
	if (reason.kind === "too large") return `too large, at ${(reason.bytes / MIB).toFixed(1)} MiB`;
	if (reason.kind === "moved") return `the content ${reason.isCertain ? "is" : "may be"} in ${nameOf(reason.to)}`;
	return CLAUSES[reason.kind];
}

/** "dist/ with a.js, b.js and 3 more" for the outermost ignored folder. A folder that is not left out whole must not read so. */
function byFolder(files: readonly Omitted[], project: Project): string[] {
	const ignored = ignoredIn(project.top);
	const isIgnored = (folder: string): boolean =>
		project.has(folder) && ignored.has(relative(project.top, folder), true);
	const groups = grouped(files, ({ path }) => foldersAbove(path).findLast(isIgnored) ?? dirname(path));
	return Array.from(groups, ([folder, group]) => {
		if (group.length === 1 || !isIgnored(folder)) return some(group.map(({ path }) => project.nameOf(path)));
		return `${project.nameOf(folder)}/ with ${some(
			group.map(({ path }) => basename(project.nameOf(path))),
			3,
		)}`;
	});
}

function atMost(limit: number, omissions: Omission[]): Omission[] {
	const [first, ...rest] = omissions.slice(limit - 1);
	if (!first || rest.length === 0) return omissions;
	const why = first.isIgnored ? first.why : "for other causes";
	return [
		...omissions.slice(0, limit - 1),
		{
			...first,
			why,
			what: some(
				[first, ...rest].map(({ what }) => what),
				2,
			),
		},
	];
}

function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
	const groups = new Map<string, Item[]>();
	for (const item of items) {
		const key = keyOf(item);
		if (!groups.get(key)?.push(item)) groups.set(key, [item]);
	}
	return groups;
}
