import { statSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { notify } from "../../ui/notify.ts";
import { load } from "../lazy.ts";
import { DEFAULTS, type ListedRule, type Settings } from "./values.ts";

const FILE_NAME = "discuss-mode.json";

/** Holds the settings in force. Where there is no settings file, the code that reads one is never loaded. */
export class SettingsStore {
	readonly userFile = join(getAgentDir(), FILE_NAME);
	current: Settings = DEFAULTS;
	/** The settings as they were when commands and shortcuts were registered, which only `/reload` repeats. */
	registered: Settings = DEFAULTS;
	rules: readonly ListedRule[] = [];
	private fingerprint = "";

	static async open(): Promise<SettingsStore> {
		const store = new SettingsStore();
		await store.read(undefined);
		store.registered = store.current;
		return store;
	}

	projectFile(cwd: string): string {
		return join(cwd, CONFIG_DIR_NAME, FILE_NAME);
	}

	/** Reads the files if they have changed, and reports what is wrong with them. */
	async load(ctx: ExtensionContext): Promise<void> {
		const problems = await this.read(ctx.cwd);
		if (problems.length > 0) notify(ctx, problems.join("\n"), "warning");
	}

	private async read(cwd: string | undefined): Promise<readonly string[]> {
		const project = cwd === undefined ? undefined : { folder: cwd, file: this.projectFile(cwd) };
		const stamps = [stamp(this.userFile), project && stamp(project.file)];
		const fingerprint = stamps.some(Boolean) ? [cwd, ...stamps].join("\n") : "";
		if (fingerprint === this.fingerprint) return [];
		const { settings, rules, problems } = (await load(() => import("./merge.ts"))).readSettings(this.userFile, project);
		this.current = settings;
		this.rules = rules;
		this.fingerprint = fingerprint;
		return problems;
	}
}

function stamp(file: string): string | undefined {
	try {
		const stats = statSync(file, { throwIfNoEntry: false });
		return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
	} catch (error) {
		return (error as NodeJS.ErrnoException).code === "ENOTDIR" ? undefined : String(error);
	}
}
