import * as fs from "node:fs";
import { join } from "node:path";

export const file = (text, mode = 0o644) => ({ kind: "file", bytes: Buffer.from(text), mode });
export const link = (target) => ({ kind: "link", target });
export const numbered = (count, word = "line") =>
	Array.from({ length: count }, (_line, n) => `${word} ${n}\n`).join("");

function contentAt(path) {
	try {
		const stats = fs.lstatSync(path);
		if (stats.isSymbolicLink()) return link(fs.readlinkSync(path));
		return stats.isFile() ? file(fs.readFileSync(path), stats.mode & 0o7777) : undefined;
	} catch {
		return undefined;
	}
}

/** The changes that give these names this content: a text, `file(…)`, `link(…)`, or undefined for none. */
export function changesTo(root, wanted) {
	return Object.entries(wanted).map(([name, after]) => {
		const path = `${root}/${name}`;
		return { path, before: contentAt(path), after: typeof after === "string" ? file(after) : after };
	});
}

/** Everything below a folder but `.git`, by name: "644 text", "-> target", or "755 folder". */
export function treeOf(root, below = "") {
	const entries = fs.readdirSync(join(root, below)).flatMap((entry) => {
		const name = join(below, entry);
		const stats = fs.lstatSync(join(root, name));
		const mode = (stats.mode & 0o7777).toString(8);
		if (name === ".git") return [];
		if (stats.isSymbolicLink()) return [[name, `-> ${fs.readlinkSync(join(root, name))}`]];
		if (stats.isFile()) return [[name, `${mode} ${fs.readFileSync(join(root, name), "latin1")}`]];
		return [[name, `${mode} folder`], ...Object.entries(treeOf(root, name))];
	});
	return Object.fromEntries(entries);
}
