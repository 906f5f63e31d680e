import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, unlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { oneLine } from "../ui/text.ts";
import { listedPath, MAX_LISTED, type Sandbox } from "./wrap.ts";

const SHOWN_FILES = 8;

/** What one contained command wrote. The list arrives in a file without a name, which even a killed Pi cannot leave behind. */
export class Report {
	/** Where the sandbox appends the list, on the routes that can make one. */
	readonly path: string | undefined;
	private readonly sandbox: Sandbox;
	private readonly descriptor: number | undefined;

	constructor(sandbox: Sandbox) {
		this.sandbox = sandbox;
		if (sandbox.route !== "overlay" && sandbox.route !== "unshare") return;
		const name = join(tmpdir(), `pi-discuss-${randomUUID()}`);
		this.descriptor = openSync(name, "wx+", 0o600);
		unlinkSync(name);
		this.path = `/proc/${process.pid}/fd/${this.descriptor}`;
	}

	/** Nothing if the route makes no list, or the command was killed before it was made. */
	lostFiles(): string[] | undefined {
		const printed = this.descriptor === undefined ? "" : readFileSync(this.descriptor, "utf8");
		return printed
			? printed
					.split("\0")
					.filter(Boolean)
					.map((path) => listedPath(this.sandbox, path))
			: undefined;
	}

	describe(failed: boolean): string {
		return `[Ran contained, in a sandbox. ${this.describeWrites()}${failed ? " There is no network in the sandbox." : ""}]`;
	}

	close(): void {
		if (this.descriptor !== undefined) closeSync(this.descriptor);
	}

	private describeWrites(): string {
		if (this.sandbox.route === "read-only") return "The project is read-only there, and temporary files are not kept.";
		const lost = this.lostFiles();
		if (!lost) return "Whatever it wrote was thrown away.";
		if (lost.length === 0) return "It wrote no project files.";
		// Caches and git's own files matter least, so they come last.
		const rank = (path: string): number => Number(/(?:^|\/)(?:\.[^./]|node_modules\/|__pycache__\/)/.test(path));
		const shown = lost.toSorted((a, b) => rank(a) - rank(b) || (a < b ? -1 : 1)).slice(0, SHOWN_FILES);
		const rest = lost.length - shown.length;
		const more = rest > 0 ? ` and ${lost.length >= MAX_LISTED ? "at least " : ""}${rest} more` : "";
		return `Its changes to these were thrown away: ${shown.map((path) => oneLine(path, 80)).join(", ")}${more}.`;
	}
}
