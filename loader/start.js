// Runs the build if it is up to date, and else the source.
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { builtFile, PI_MODULES, ROOT } from "./built.js";

/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi
 * @param {(id: string) => Promise<unknown>} importAsPi Only Pi's loader finds Pi's packages, and compiles TypeScript.
 *   A program that imports this extension itself has its own ways.
 * @returns {Promise<void>}
 */
export async function start(pi, importAsPi = (id) => import(id)) {
	const [agent, tui] = [
		await importAsPi("@earendil-works/pi-coding-agent"),
		await importAsPi("@earendil-works/pi-tui"),
	];
	Object.assign(globalThis, { [PI_MODULES]: { "pi-coding-agent": agent, "pi-tui": tui, importAsPi } });
	const file = pathToFileURL(builtFile("extension/index") ?? join(ROOT, "extension/index.ts"));
	await /** @type {typeof import("../extension/index.ts")} */ (await importAsPi(file.href)).register(pi);
}
