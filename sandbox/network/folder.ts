import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PREFIX = "pi-discuss-network-";

/** A temp folder for the files that a session's programs are pointed to. Contained commands can read all of it. */
export class Folder {
	private readonly path = join(realpathSync(tmpdir()), `${PREFIX}${process.pid}-${randomBytes(6).toString("hex")}`);
	private readonly contents = new Map<string, string | Buffer>();
	/** Removes the folder if Pi is killed, which closes its input. */
	private readonly cleaner = spawn("/bin/sh", ["-c", 'read line; rm -rf "$0"', this.path], {
		cwd: "/",
		env: { PATH: process.env.PATH },
		detached: true,
		stdio: ["pipe", "ignore", "ignore"],
	});

	constructor() {
		this.cleaner.on("error", () => {}).unref();
		(this.cleaner.stdin as Socket).unref();
		mkdirSync(this.path, { mode: 0o700 });
	}

	/** Gives the file's path. */
	add(name: string, content: string | Buffer): string {
		const path = join(this.path, name);
		writeFileSync(path, content);
		this.contents.set(path, content);
		return path;
	}

	/** A temp cleaner may take files from a session that lasts for days. */
	restore(): void {
		if ([...this.contents.keys()].every((path) => existsSync(path))) return;
		// The name is known by now, so a folder that is there may be someone else's.
		rmSync(this.path, { recursive: true, force: true });
		mkdirSync(this.path, { mode: 0o700 });
		for (const [path, content] of this.contents) writeFileSync(path, content);
	}

	remove(): void {
		this.contents.clear();
		this.cleaner.stdin.destroy();
		rmSync(this.path, { recursive: true, force: true });
	}
}
