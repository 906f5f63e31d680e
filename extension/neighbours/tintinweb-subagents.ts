// @tintinweb/pi-subagents cannot be told to load an extension. But its children load those that the user has installed,
// unless the call or the agent's file says otherwise.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import {
	type ExtensionAPI,
	type ExtensionContext,
	getAgentDir,
	parseFrontmatter,
} from "@earendil-works/pi-coding-agent";
import { attempt } from "../../lib/attempt.ts";
import { entriesIn, readText } from "../../lib/read.ts";
import { code } from "../../policy/verdict.ts";
import { isInstalledForUser } from "../mode/environment.ts";
import type { GuardedRuns } from "./guarded-runs.ts";
import { type Fields, type KnownTool, readFields, strangeKey } from "./neighbour.ts";

export const TINTINWEB_SUBAGENTS = { name: "@tintinweb/pi-subagents", since: "0.19.0" };

const LAUNCH_KEYS = `prompt description name subagent_type model thinking max_turns run_in_background inherit_context
	resume`;
/** The keys of an agent's file that choose its extensions, or make the package itself write in the project. */
const ACTIVE_FRONTMATTER = /extensions$|^(?:isolated|isolation|memory|session_dir)$/;

export function tintinwebTool(name: string, pi: ExtensionAPI, runs: GuardedRuns): KnownTool | undefined {
	if (name === "get_subagent_result") return {};
	if (name === "steer_subagent") return { doubt: ({ agent_id }) => runs.doubtAbout(agent_id) };
	if (name !== "Agent") return undefined;
	return {
		doubt(input, ctx) {
			const doubt = launchDoubt(input, pi, ctx) ?? (input.resume ? runs.doubtAbout(input.resume) : undefined);
			if (!doubt) runs.expect(input);
			return doubt;
		},
		mayReadFiles: () => true,
	};
}

function launchDoubt(input: Fields, pi: ExtensionAPI, ctx: ExtensionContext): string | undefined {
	if (!isInstalledForUser(pi)) return "its subagents load the mode only if it is installed for all your projects";
	const key = strangeKey(withoutDefaults(input), LAUNCH_KEYS);
	if (key) return `with ${code(key)}, a subagent may run without the mode, or make a worktree`;
	// The child takes its prompt as typed by the user, so `/discuss` would end its mode.
	if (/^\s*\/[^\s/]+(?:\s|$)/.test(String(input.prompt)))
		return "the subagent would run this prompt as a slash command";
	// A child obeys these whether or not the user trusts the project, and they can switch an extension off.
	if (!ctx.isProjectTrusted() && ["settings.json", "extensions"].some((name) => existsSync(join(ctx.cwd, ".pi", name))))
		return "a subagent would obey the `.pi` folder of a project that is not trusted";
	for (const [file, fields] of filesFor(String(input.subagent_type), ctx.cwd)) {
		const active = Object.keys(withoutDefaults(fields)).find((name) => ACTIVE_FRONTMATTER.test(name));
		if (active) return `with the ${code(active)} of ${code(file)}, a subagent may run without the mode, or write files`;
	}
	return undefined;
}

function withoutDefaults(fields: Fields): Fields {
	const defaults: Fields = { extensions: true, inherit_extensions: true, isolated: false, isolation: "off" };
	return Object.fromEntries(Object.entries(fields).filter(([key, value]) => defaults[key] !== value));
}

/** The agent files that may define this type, or the one that an unknown type falls back to. */
function filesFor(type: string, cwd: string): (readonly [name: string, fields: Fields])[] {
	const fallbacks = [getAgentDir(), join(cwd, ".pi")].map(
		(folder) => readFields(join(folder, "subagents.json")).fallbackSubagent,
	);
	const key = (name: unknown): string => String(name).trim().toLowerCase();
	const names = [type, "general-purpose", ...fallbacks].map(key);
	return [getAgentDir(), join(cwd, ".agents"), join(cwd, ".pi")].flatMap((parent) =>
		entriesIn(join(parent, "agents")).flatMap(({ name, parentPath }) => {
			const text = name.endsWith(".md") ? readText(join(parentPath, name)).replace(/^\uFEFF/, "") : "";
			const fields = attempt(() => parseFrontmatter(text).frontmatter) ?? {};
			return [fields.name, basename(name, ".md")].some((one) => names.includes(key(one)))
				? [[name, fields] as const]
				: [];
		}),
	);
}
