// Says whether dist/ may be used. This folder is plain JavaScript, since Node strips no types under node_modules.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
/** The global at which the entry leaves Pi's own packages for the build. */
export const PI_MODULES = Symbol.for("pi-discuss-mode:pi-modules");

const STAMP = join(ROOT, "dist/stamp.json");
const require = createRequire(import.meta.url);

/** @param {string} folder @returns {string[]} */
function sourcesIn(folder) {
	return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
		const name = `${folder}/${entry.name}`;
		return entry.isDirectory() ? sourcesIn(name) : /^[\w-]+\.ts$/.test(entry.name) ? name : [];
	});
}

/** The files that are built, from the package's top. @returns {string[]} */
export function sources() {
	return ["utils.ts", ...["extension", "sandbox", "policy", "lib"].flatMap(sourcesIn)].sort();
}

/** It goes by content, since npm and git give files other times. @returns {string} */
export function fingerprint() {
	const hash = createHash("sha256");
	for (const name of [...sources(), "loader/build.js"]) hash.update(name).update(readFileSync(join(ROOT, name)));
	return hash.digest("hex");
}

/**
 * The build of a source file, unless the build is missing or was made from other source. Node keeps what it has loaded
 * through `/reload`, and so it keeps the stamp of the first build that it saw: a later one is then not used either.
 * @param {string} name Without its ending.
 * @returns {string | undefined}
 */
export function builtFile(name) {
	try {
		const [first, now] = [require(STAMP), JSON.parse(readFileSync(STAMP, "utf8"))];
		return first === now && now === fingerprint() ? join(ROOT, "dist", `${name}.mjs`) : undefined;
	} catch {
		return undefined;
	}
}

/** Loads a file that does not need Pi. @param {string} name @returns {unknown} */
export function load(name) {
	return require(builtFile(name) ?? `../${name}.ts`);
}
