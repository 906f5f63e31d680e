// The private home folder: symlinks to the user's files, with writable caches.
import { type Dirent, mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { isInside, real } from "../../lib/paths.ts";
import { entriesIn, readText } from "../../lib/read.ts";
import { homeCaches } from "../changes/caches.ts";
import { IS_MAC } from "../process/programs.ts";
import { inspect } from "./files.ts";
import { GO_CACHE } from "./go-cache.ts";
import type { Mapping } from "./mapping.ts";

/**
 * The folders that are made anew, so that tools can add to them, with how many levels below are too. What they hold
 * beyond that is a link to the user's own, which keeps what was downloaded within reach.
 */
const OPENED: Readonly<Record<string, number>> = {
	".cache": 1,
	".cargo/git": 1,
	".cargo/registry": 2,
	".config": 0,
	".config/go": 0,
	".gradle/wrapper/dists": 2,
	".local/share/uv": 1,
	".local/share/pnpm": 0,
	".local/state": 0,
	".m2/wrapper/dists": 0,
	".bun/install": 0,
	"Library/Application Support/go": 0,
	"Library/Caches": 1,
	"Library/pnpm": 0,
	go: 0,
};

/** These start empty: a tool would have to write all over them. */
const EMPTIED = new RegExp(
	`^(?:${[
		String.raw`\.npm|go/pkg|\.m2/repository|\.bun/install/cache|(?:\.local/share|Library)/pnpm/store`,
		String.raw`\.gradle/(?:caches|daemon|native|notifications|workers|\.tmp|wrapper/dists/.*\.lck)`,
		String.raw`\.cargo/(?:\.package-cache.*|\.global-cache.*)|(?:\.config|Library/Application Support)/go/telemetry`,
		String.raw`(?:\.cache|Library/Caches)/(?:go-build|golangci-lint|pip|uv|yarn|Yarn|pnpm|deno|ccache|sccache|zig|composer)`,
	].join("|")})$`,
);

/** Variables that move one of those folders, and where each is by default. */
const PLACES: Readonly<Record<string, string>> = {
	XDG_CACHE_HOME: ".cache",
	XDG_CONFIG_HOME: ".config",
	XDG_DATA_HOME: ".local/share",
	XDG_STATE_HOME: ".local/state",
	CARGO_HOME: ".cargo",
	GRADLE_USER_HOME: ".gradle",
};

export const PNPM_HOME = IS_MAC ? "Library/pnpm" : ".local/share/pnpm";

/** Caches that the user's variables or config files could place anywhere. */
const CACHES: Readonly<Record<string, string>> = {
	GOCACHE: GO_CACHE,
	GOMODCACHE: "go/pkg/mod",
	GOPATH: "go",
	npm_config_cache: ".npm",
	NPM_CONFIG_CACHE: ".npm",
	PIP_CACHE_DIR: ".cache/pip",
	UV_CACHE_DIR: ".cache/uv",
	YARN_CACHE_FOLDER: ".cache/yarn",
	PNPM_HOME,
	CCACHE_DIR: ".cache/ccache",
	// Apple's launchers of git and the compilers fail if they cannot write this.
	xcrun_db: ".xcrun_db",
};

const MAX_LINKS = 5000;

/** Fills a private home folder, before any command can write in it. It shares the caches that `shared` has. */
export function furnishHome(home: string, hidden: readonly string[], shared?: string): void {
	const caches = new Map((shared ? homeCaches() : []).map((name) => [name, join(shared ?? "", name)]));
	for (const [name, path] of caches) if (!inspect(path)) caches.delete(name);
	const moved = new Map(Object.entries(PLACES).map(([name, place]) => [place, process.env[name]]));
	const needed = [...Object.keys(OPENED), ...moved.keys()];
	const open = (place: string, source: string, levels: number): void => {
		const folder = join(home, place);
		mkdirSync(folder, { recursive: true });
		const entries = new Map(list(source, hidden).map((entry) => [entry.name, entry.isDirectory()]));
		for (const [path, from] of moved) if (from && dirname(path) === (place || ".")) entries.set(basename(path), true);
		if (place === "") entries.set(".local", true).set(".cache", true);
		for (const cache of caches.keys()) if (dirname(cache) === (place || ".")) entries.set(basename(cache), true);
		for (const [name, isFolder] of entries) {
			const child = join(place, name);
			const from = moved.get(child) || join(source, name);
			const cache = caches.get(child);
			if (cache) symlinkSync(cache, join(folder, name));
			else if (EMPTIED.test(child)) continue;
			else if (needed.some((path) => isInside(path, child))) open(child, from, OPENED[child] ?? 0);
			else if (isFolder && levels > 0) open(child, from, levels - 1);
			else symlinkSync(from, join(folder, name));
		}
	};
	open("", homedir(), 0);
}

/** The variables that lead tools to the private home folder. */
export function homeVariables(
	home: string,
	env: NodeJS.ProcessEnv,
	mapping: Mapping | undefined,
): Record<string, string> {
	const variables: Record<string, string> = { HOME: home };
	for (const [name, place] of Object.entries(PLACES)) if (env[name]) variables[name] = join(home, place);
	for (const [name, place] of Object.entries(CACHES)) variables[name] = join(home, place);
	// Java takes the home folder from the system's list of users.
	variables.GRADLE_USER_HOME = join(home, ".gradle");
	const [gradle, maven] = [
		join(env.GRADLE_USER_HOME || join(homedir(), ".gradle"), "caches"),
		join(homedir(), ".m2/repository"),
	];
	if (inspect(gradle)) variables.GRADLE_RO_DEP_CACHE = gradle;
	const tail = inspect(maven) && !/\s/.test(maven) ? ` -Dmaven.repo.local.tail=${maven}` : "";
	variables.MAVEN_OPTS = `${env.MAVEN_OPTS ?? ""} -Dmaven.repo.local=${home}/.m2/repository${tail}`.trim();
	// Go's module cache can serve as a proxy.
	const goPath = env.GOPATH?.split(":")[0] || join(homedir(), "go");
	const modules = join(env.GOMODCACHE || join(goPath, "pkg/mod"), "cache/download");
	if (inspect(modules)) variables.GOPROXY = `${pathToFileURL(modules)},${goProxy(env)}`;
	const target = env.CARGO_TARGET_DIR;
	if (target?.startsWith("/") && (mapping?.path(target) ?? target) === target)
		variables.CARGO_TARGET_DIR = join(home, ".cache/cargo-target");
	return variables;
}

/** The variable overrides what `go env -w` has saved, so it has to repeat that. */
function goProxy(env: NodeJS.ProcessEnv): string {
	const settings = IS_MAC
		? join(homedir(), "Library/Application Support")
		: env.XDG_CONFIG_HOME || join(homedir(), ".config");
	const saved = readText(env.GOENV || join(settings, "go/env"));
	return env.GOPROXY || /^GOPROXY=(.+)/m.exec(saved)?.[1] || "https://proxy.golang.org,direct";
}

function list(folder: string, hidden: readonly string[]): Dirent[] {
	const place = real(folder) ?? folder;
	return hidden.some((path) => isInside(place, path)) ? [] : entriesIn(folder).slice(0, MAX_LINKS);
}
