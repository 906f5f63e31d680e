import { lstatSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { real } from "../../lib/paths.ts";
import { Git } from "../project/git.ts";
import { type Repository, repositoryAt } from "../project/repository.ts";
import { CACHE_FOLDERS } from "./caches.ts";

/** Each takes a path relative to the project, which need not exist there. What git tracks is neither ignored nor a cache. */
export interface Ignored {
	/** Whether git ignores it, or it is part of `.git`. With no repository, caches count too. True of a folder only if true of all in it. */
	has(path: string, isFolder: boolean): boolean;
	/** Returns true for a folder such as `node_modules`, even if no ignore file says so. */
	isCache(folder: string): boolean;
	/** Returns true if git tracks this file, or a file in this folder. */
	isTracked(path: string): boolean;
}

/** What holds for the entries of one folder. */
interface Scope {
	readonly repository: Repository | undefined;
	/** Patterns relative to the top of the repository, or else of the project. */
	readonly rules: Ignore;
}

const MAX_IGNORE_FILE_BYTES = 1024 * 1024;

/**
 * Goes by the user's own files alone. An ignore file that a command wrote could keep its other changes out of sight, or
 * hold a pattern that never finishes. Each file is read once, so make a new one for each walk.
 */
export function ignoredIn(project: string): Ignored {
	const scopes = new Map<string, Scope>();
	const scopeOf = (folder: string): Scope => {
		const scope =
			scopes.get(folder) ?? readScope(project, folder, folder === project ? undefined : scopeOf(dirname(folder)));
		scopes.set(folder, scope);
		return scope;
	};
	const isTracked = (path: string): boolean => {
		const { repository } = scopeOf(dirname(path));
		if (!repository) return false;
		// Where git gives no answer, whatever the user has might be tracked.
		return trackedIn(repository, project)?.has(relative(repository.top, path)) ?? real(path) !== undefined;
	};
	return {
		has(name, isFolder) {
			if (name.split("/").includes(".git")) return true;
			const path = join(project, name);
			if (path === project) return false;
			const { repository, rules } = scopeOf(dirname(path));
			return rules.ignores(relative(repository?.top ?? project, path) + (isFolder ? "/" : "")) && !isTracked(path);
		},
		isCache: (folder) => CACHE_FOLDERS.includes(basename(folder)) && !isTracked(join(project, folder)),
		isTracked: (name) => isTracked(join(project, name)),
	};
}

/** The outermost cache folder that a path lies in. */
export function cacheAbove(path: string, ignored: Ignored): string | undefined {
	const parts = path.split("/");
	return parts
		.slice(1)
		.map((_part, index) => parts.slice(0, index + 1).join("/"))
		.find(ignored.isCache);
}

function readScope(project: string, folder: string, outer: Scope | undefined): Scope {
	const own = repositoryAt(folder);
	const repository = own ?? outer?.repository;
	const patterns = readPatterns(join(folder, ".gitignore"));
	if (outer && !own) {
		if (patterns.length === 0) return outer;
		const base = relative(repository?.top ?? project, folder);
		return {
			repository,
			rules: newRules(repository && ignoresCase(repository, project))
				.add(outer.rules)
				.add(patterns.map((pattern) => rebase(pattern, base))),
		};
	}
	const general = own
		? [excludesFile(own, project), join(own.commonFolder, "info/exclude")].flatMap((file) =>
				readPatterns(real(file) ?? file),
			)
		: CACHE_FOLDERS.map((name) => `${name}/`);
	return { repository, rules: compile([...general, ...patterns].join("\n"), own && ignoresCase(own, project)) };
}

let lastCompiled: { readonly text: string; readonly ignorecase: boolean; readonly rules: Ignore } | undefined;

/** Every command's report needs the rules of the project's top, which seldom change. */
function compile(text: string, ignorecase = false): Ignore {
	if (lastCompiled?.text !== text || lastCompiled.ignorecase !== ignorecase)
		lastCompiled = { text, ignorecase, rules: newRules(ignorecase).add(text) };
	// A copy shares the compiled patterns, but not the memory of every path that was asked about.
	return newRules(ignorecase).add(lastCompiled.rules);
}

function newRules(ignorecase = false): Ignore {
	return ignore({ ignorecase, allowRelativePaths: true });
}

function readPatterns(file: string): string[] {
	try {
		const stats = lstatSync(file, { throwIfNoEntry: false });
		if (!stats?.isFile() || stats.size > MAX_IGNORE_FILE_BYTES) return [];
		const lines = readFileSync(file, "utf8")
			.replace(/^\ufeff/, "")
			.split(/\r?\n/);
		return lines.filter((line) => /^[^#]/.test(line) && !/^!?\/?\s*$/.test(line));
	} catch {
		return [];
	}
}

/** Rewrites a pattern of a subfolder's ignore file, so that it means the same at the top. */
function rebase(line: string, folder: string): string {
	const negation = line.startsWith("!") ? "!" : "";
	const pattern = line.slice(negation.length);
	const isAnchored = pattern.trimEnd().slice(0, -1).includes("/");
	return `${negation}/${folder.replace(/[\\*?[]/g, "\\$&")}/${isAnchored ? pattern.replace(/^\//, "") : `**/${pattern}`}`;
}

const excludesFile = untilChanged(
	(repository) => join(repository.commonFolder, "config"),
	(repository, project) => {
		const named = new Git(repository, project)
			.ask(["config", "--path", "--get", "core.excludesFile"])
			?.toString()
			.trim();
		const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore");
		return resolve(repository.top, named || usual);
	},
);

/** Git sets this when it makes a repository on a file system that ignores case, as macOS's does. */
const ignoresCase = untilChanged(
	(repository) => join(repository.commonFolder, "config"),
	(repository, project) =>
		String(new Git(repository, project).ask(["config", "--bool", "--get", "core.ignorecase"])).trim() === "true",
);

/** The tracked files, and the folders that hold one. */
const trackedIn = untilChanged(
	(repository) => join(repository.gitFolder, "index"),
	(repository, project) => {
		const files = new Git(repository, project).ask(["ls-files", "-z"])?.toString().split("\0");
		if (!files) return undefined;
		const tracked = new Set<string>();
		for (const file of files) for (let path = file; !tracked.has(path); path = dirname(path)) tracked.add(path);
		return tracked;
	},
);

type Question<Answer> = (repository: Repository, project: string) => Answer;

/** Keeps git's answer for as long as the file that it comes from stays the same. */
function untilChanged<Answer>(fileOf: (repository: Repository) => string, ask: Question<Answer>): Question<Answer> {
	const answers = new Map<string, { stamp: string; answer: Answer }>();
	return (repository, project) => {
		const stats = statSync(fileOf(repository), { throwIfNoEntry: false });
		const stamp = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
		const known = answers.get(repository.top);
		if (known?.stamp === stamp) return known.answer;
		const answer = ask(repository, project);
		answers.set(repository.top, { stamp, answer });
		return answer;
	};
}
