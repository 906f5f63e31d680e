// `/discuss proposals export`
import { rmSync } from "node:fs";
import { relative, resolve } from "node:path";
import { expandHome } from "../../../lib/paths.ts";
import { causeOf, writeNew } from "../../../lib/replace-file.ts";
import { some, withoutBackticks } from "../../../lib/text.ts";
import { Git } from "../../../sandbox/project/git.ts";
import { findProject } from "../../../sandbox/project/root.ts";
import { combine } from "../apply/combine.ts";
import { summary } from "../checks/result.ts";
import type { KnownChange } from "../content.ts";
import { USUAL_MODES } from "../diff/diff.ts";
import { newDeadline } from "../diff/lines.ts";
import type { Project } from "../project.ts";
import { aboutLines, type View, viewsOf } from "../review/view.ts";
import { foremost, isCurrent, named, noSuchName, openText, outdatedText, type Standing } from "../standing.ts";
import { proposalName } from "../store/entries.ts";
import { leftOutSentence } from "../store/omissions.ts";
import { gitPatch } from "./patch.ts";

const USAGE = "Type export [name] <path>, and quote a path that has spaces.";
/** A name, which may have spaces, and then one word or one quoted string. */
const ARGUMENTS = /^(?:(.+?)\s+)??(?:"([^"]+)"|'([^']+)'|(`[^`]+`|\S+))$/s;

/** Writes the patch. Returns sentences for the user, and throws them if it writes nothing. */
export async function exportPatch(text: string, all: readonly Standing[], project: Project): Promise<string> {
	const { chosen, path, passedOver } = parse(text, all, project);
	const files = chosen.flatMap(({ files }) => files);
	const { changes, problems } = await combine(files, project.nameOf);
	for (const { path } of changes) {
		const why = project.forbids(path);
		if (why) problems.set(path, why);
	}
	if (problems.size > 0) {
		const causes = some([...problems].map(([path, why]) => `${project.nameOf(path)}: ${why}`));
		throw new Error(`${causes}.${chosen.length > 1 ? ` Name one proposal. ${openText(all, project)}` : ""}`);
	}
	const { repository } = findProject(project.cwd);
	const git = repository && new Git(repository, project.top);
	const sampleId = git?.ask(["hash-object", "--stdin"], "");
	const deadline = newDeadline();
	const patches = changes.map((change) =>
		gitPatch(change, relative(project.top, change.path), sampleId?.toString().trim(), deadline),
	);
	const modes = changes.filter(losesMode).map((change) => project.nameOf(change.path));
	const filtered = git ? filteredBy(git, changes).map(project.nameOf) : [];
	const caveats = [
		chosen.length > 1 && "They were not checked together.",
		modes.length > 0 && `A patch says only whether a file can be run, so it lacks the mode of ${some(modes)}.`,
		filtered.length > 0 && `Git may refuse ${some(filtered)}, which it stores through a filter such as LFS.`,
		// Elsewhere, git passes over the files that are not below the working folder, and says nothing.
		project.cwd !== project.top && "Run `git apply` in the repository's top folder.",
	].flatMap((sentence) => sentence || []);
	if (patches.every(({ length }) => length === 0))
		throw new Error(modes.length > 0 ? caveats.join(" ") : "The files already have the changes.");

	const views = await viewsOf(chosen, project);
	const head = [...views.flatMap((view) => [...aboutLines(view), ""]), ...caveats].join("\n").trimEnd();
	write(path, Buffer.concat([Buffer.from(`${head}\n\n`), ...patches]), project);
	const results = views.map((view) => described(view, project));
	return [`Wrote ${project.nameOf(path)}.`, ...results, ...caveats, passedOver].filter(Boolean).join(" ");
}

function parse(
	text: string,
	all: readonly Standing[],
	project: Project,
): { chosen: readonly Standing[]; path: string; passedOver?: string } {
	const [, name, ...paths] = ARGUMENTS.exec(text) ?? [];
	const typed = paths.find(Boolean);
	if (all.length === 0) throw new Error("There are no proposals.");
	if (!typed || typed.startsWith("-") || (!name && named(typed, all, project).length > 0))
		throw new Error(`There is no path. ${USAGE}`);
	const path = resolve(project.cwd, expandHome(withoutBackticks(typed)));
	if (name) {
		const chosen = foremost(named(name, all, project));
		if (chosen.length === 0) throw new Error(`${noSuchName(name, all, project)} ${USAGE}`);
		return { chosen, path };
	}
	const chosen = all.some(isCurrent) ? all.filter(isCurrent) : all;
	const outdated = chosen === all ? "" : outdatedText(all, project);
	return { chosen, path, passedOver: outdated && `Passed over: ${outdated}.` };
}

/** `git apply` holds a patch against what the filter makes of a file. */
function filteredBy(git: Git, changes: readonly KnownChange[]): string[] {
	const names = changes.flatMap(({ path, before }) => (before ? `${relative(git.top, path)}\0` : []));
	const answer = git.ask(["check-attr", "-z", "--stdin", "filter", "working-tree-encoding"], names.join(""));
	const rows = [...String(answer ?? "").matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
	return rows.flatMap(([, name = "", value = ""]) =>
		/^un(?:specified|set)$/.test(value) ? [] : resolve(git.top, name),
	);
}

function losesMode({ before, after }: KnownChange): boolean {
	if (after?.kind !== "file" || (before?.kind === "file" && before.mode === after.mode)) return false;
	return !USUAL_MODES.includes(after.mode) || (before?.kind === "file" && ((before.mode ^ after.mode) & 0o100) === 0);
}

function write(path: string, bytes: Buffer, { nameOf }: Project): void {
	try {
		writeNew(path, bytes);
	} catch (error) {
		const { code, syscall } = error as NodeJS.ErrnoException;
		if (syscall !== "open") rmSync(path, { force: true });
		throw new Error(`${nameOf(path)}${code === "EEXIST" ? " exists, and is not overwritten" : `: ${causeOf(error)}`}.`);
	}
}

function described({ proposal, result, files }: View, project: Project): string {
	const missing = leftOutSentence(proposal.leftOut?.filter(({ isIgnored }) => !isIgnored) ?? []);
	const taking = files.some(({ takesWork }) => takesWork) ? " It takes away your uncommitted work." : "";
	return `${proposalName(proposal, project)}: ${summary(result)}.${taking}${missing}`;
}
