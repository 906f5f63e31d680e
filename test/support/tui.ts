import { execFileSync, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect } from "vitest";

/** A real Pi in a tmux server of its own. Set TEST_SCREENS to a file to collect every screen that a test looked at. */
export class TuiPi {
	constructor(world, args, { columns = 80, rows = 30 }) {
		this.env = { ...world.env, TERM: "xterm-256color" };
		const config = join(world.root, "tmux.conf");
		writeFileSync(config, "set -g extended-keys on\nset -g status off\nset -g escape-time 0\n");
		this.server = ["-u", "-f", config, "-S", join(world.root, randomUUID().slice(0, 8))];
		this.tmux("new-session", "-d", "-x", String(columns), "-y", String(rows), "-c", world.project, ...world.argv(args));
	}

	tmux(...args) {
		return execFileSync("tmux", [...this.server, ...args], { env: this.env, encoding: "utf8" });
	}

	get screen() {
		return this.tmux("capture-pane", "-p");
	}

	/** The screen with its line breaks undone, so that a text is found however it wraps. */
	get text() {
		return this.screen.replace(/\s+/g, " ");
	}

	press(...keys) {
		this.tmux("send-keys", ...keys);
	}

	type(text) {
		this.press("-l", text);
	}

	async submit(text) {
		this.type(text);
		await expect.poll(() => this.screen.replace(/\s/g, "")).toContain(text.replace(/\s/g, ""));
		this.press("Enter");
	}

	async sees(text) {
		await expect.poll(() => this.text).toMatch(text);
		if (process.env.TEST_SCREENS)
			appendFileSync(process.env.TEST_SCREENS, `=== ${text}\n${this.screen.replace(/\n{3,}/g, "\n\n")}`);
	}

	async loses(text) {
		await expect.poll(() => this.text).not.toMatch(text);
	}

	/** Waits for Pi to exit, since it writes to its folders on the way out. */
	async stop() {
		const pid = spawnSync("tmux", [...this.server, "display-message", "-p", "#{pane_pid}"], {
			encoding: "utf8",
		}).stdout.trim();
		spawnSync("tmux", [...this.server, "kill-server"]);
		const state = () => spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim();
		for (let tries = 0; pid && /^[^Z]/.test(state()) && tries < 500; tries++) await setTimeout(20);
	}
}
