import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder with these files, which goes when the test ends. Gives a function from a name to its path. */
export function scratch(files = {}) {
	const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-test-")));
	onTestFinished(() => rmSync(root, { recursive: true, force: true }));
	const at = (name = "") => join(root, name);
	for (const [name, content] of Object.entries(files)) {
		mkdirSync(dirname(at(name)), { recursive: true });
		writeFileSync(at(name), content, { mode: 0o644 });
	}
	return at;
}
