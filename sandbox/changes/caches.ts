// What tools keep for their own use. It lasts as long as it can, is never handed over by itself, and is never mentioned.
import { homedir } from "node:os";
import { basename, relative } from "node:path";
import { isInside, outermost } from "../../lib/paths.ts";

const words = (text: string): string[] => text.split(/\s+/);

/** Folders of installed packages. */
export const PACKAGE_FOLDERS = words("node_modules .pnpm-store .venv venv .tox .nox");

/** The folders in a project that count as caches even if no ignore file names them. */
export const CACHE_FOLDERS = [
	...PACKAGE_FOLDERS,
	...words("__pycache__ .cache .pytest_cache .mypy_cache .ruff_cache .parcel-cache .gradle .next .turbo"),
];

/** A file by which a tool marks a folder as its own, whatever that is called: Cargo's `target`, a virtual environment. */
export const CACHE_MARKS = ["CACHEDIR.TAG", "pyvenv.cfg"];

/** Only for a file or folder that is left out anyway. Deep in an ignored folder, `cache` may as well be a module. */
export function looksLikeCache(name: string, isIgnoredItself: boolean): boolean {
	if (/^caches?$/i.test(basename(name))) return isIgnoredItself || /(?:^|\/)(?:tmp|var|\.[^/]*)\//.test(name);
	return /^\..*cache|\.(?:py[co]|tsbuildinfo)$|^\.DS_Store$/i.test(basename(name));
}

/** The caches in the home folder that tools make on first use. */
export const USUAL_HOME_CACHES = words(".cache .cargo .npm .m2 .gradle .bun .local/share/pnpm go/pkg");

const OTHER_HOME_CACHES =
	words(`.local/share/uv .local/share/virtualenvs .local/share/vitest .local/state .config/go .rustup .yarn .pnpm-store
.node-gyp .deno .nuget .dotnet .ivy2 .sbt .gem .pub-cache .ccache .cabal .stack .hex .conan2 Library/Caches Library/pnpm`);

const CACHE_VARIABLES = words(
	"XDG_CACHE_HOME CARGO_HOME CARGO_TARGET_DIR GRADLE_USER_HOME GOCACHE GOMODCACHE PNPM_HOME",
);

/** All the caches that the home folder may have, relative to it. None lies in another. */
export function homeCaches(): string[] {
	const home = homedir();
	const moved = CACHE_VARIABLES.map((name) => process.env[name] ?? "").filter((path) => isInside(path, home));
	return outermost([
		...USUAL_HOME_CACHES,
		...OTHER_HOME_CACHES,
		...moved.flatMap((path) => relative(home, path) || []),
	]);
}
