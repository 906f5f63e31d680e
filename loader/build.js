// Writes dist/: the source without its types, which Node loads as it is. It runs at an install, where only Node is sure to be.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import module from "node:module";
import { dirname, join, posix } from "node:path";
import { builtFile, fingerprint, PI_MODULES, ROOT, sources } from "./built.js";

const DIST = join(ROOT, "dist");
const TSC = join(ROOT, "node_modules/typescript/bin/tsc");
const PI_IMPORT = /^import (\{[^}]*\}) from "@earendil-works\/([\w-]+)";/gm;
const HANDED = `globalThis[Symbol.for("${PI_MODULES.description}")]`;

/** @param {string} folder @param {string} name @returns {string} */
function builtIn(folder, name) {
	return join(folder, name.replace(/ts$/, "mjs"));
}

/** Each line keeps its number. @param {string} name @returns {string} */
function translate(name) {
	const source = posix.relative(posix.join("dist", posix.dirname(name)), name);
	// What lies beside a source file is not copied, so `import.meta` goes on meaning that file.
	const meta = {
		url: `new URL("${source}", import.meta.url).href`,
		dirname: `process.getBuiltinModule("node:path").resolve(import.meta.dirname, "${posix.dirname(source)}")`,
	};
	return module
		.stripTypeScriptTypes(readFileSync(join(ROOT, name), "utf8"))
		.replace(/(?<=(?: from |import\()"\.[^"]+)\.ts"/g, '.mjs"')
		.replace(PI_IMPORT, (_all, names, from) => `const ${names.replaceAll(" as ", ": ")} = ${HANDED}["${from}"];`)
		.replace(/\bimport\((?=\w)/g, `${HANDED}.importAsPi(`)
		.replace(/import\.meta\.(?:url|dirname)/g, (text) => (text.endsWith("url") ? meta.url : meta.dirname));
}

/** The types need TypeScript, which a package that is being packed has. @returns {void} */
function build() {
	const draft = `${DIST}-${process.pid}`;
	const stamp = fingerprint();
	try {
		for (const name of sources()) {
			mkdirSync(dirname(join(draft, name)), { recursive: true });
			writeFileSync(builtIn(draft, name), translate(name));
		}
		if (existsSync(TSC))
			execFileSync(process.execPath, [TSC, "-p", join(ROOT, "loader/types.json"), "--outDir", draft], {
				stdio: ["ignore", 2, 2],
			});
		writeFileSync(join(draft, "stamp.json"), JSON.stringify(stamp));
		rmSync(DIST, { recursive: true, force: true });
		renameSync(draft, DIST);
	} finally {
		rmSync(draft, { recursive: true, force: true });
	}
}

const isWhole = sources().every((name) => statSync(builtIn(DIST, name), { throwIfNoEntry: false })?.size);
const isUpToDate = isWhole && builtFile("utils") && (existsSync(join(DIST, "utils.d.ts")) || !existsSync(TSC));
if (!isUpToDate && "stripTypeScriptTypes" in module) build();
else if (!isUpToDate)
	console.error(`pi-discuss-mode: Node ${process.versions.node} cannot build it, so it will start more slowly.`);
