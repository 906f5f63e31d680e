import { words } from "../rules/rule.ts";
import { code } from "../verdict.ts";
import type { Command } from "./parse.ts";

// Only the programs that are the same on Windows are judged by their rules. `find`, `sort.exe` and `date` are others
// there, and ports of Unix tools expand `*`, quotes and `@file` in their arguments once more.

const EXECUTABLES = new Set(words("git gh glab rg jq docker kubectl helm terraform tofu go uv"));
/** These may be batch files, whose arguments cmd.exe reads again, or scripts, to which PowerShell passes no `--`. */
const SHIMS = new Set(words("node npm npx pnpm yarn python python3 pip pip3 cargo tsc aws gcloud az"));
const SURVIVES_SHIM = /^(?!--$)[\w./\\:=@+-]+$/;
/**
 * Version 5.1 drops an empty argument, and does not escape quotes or a last backslash. A program may turn a letter
 * outside ASCII into a quote, and `--%` stops PowerShell's parsing even in quotes.
 */
const SURVIVES = /^(?!--%$|.* .*\\$)[ !#-~]+$/;
/** A share on another host, or a device that Windows takes for a plain file. */
const FOREIGN_PATH = /(?:^|^-\w+|[=@,]|file:)[\\/][\\/?]|\/dev\//i;

/** The name of the rule for a program, if it may be judged by one. */
export function programOf(name: string): string | undefined {
	const lower = name.toLowerCase();
	// Without its ending, `curl` is a cmdlet in version 5.1.
	if (lower === "curl.exe") return "curl";
	const program = lower.replace(/\.exe$/, "");
	return EXECUTABLES.has(program) || SHIMS.has(program) ? program : undefined;
}

/** Why the program may not get its arguments as they are written, if that is so. */
export function doubtArguments({ name, args }: Command): string | undefined {
	const isShim = SHIMS.has(programOf(name) ?? "");
	for (const { kind, texts } of args) {
		const [text = ""] = texts;
		if (kind === "filter" || texts.length > 1) return `${code(name)} gets a list or a script block`;
		// A script gets `-a.b` and `--a,b` in pieces, and version 7 expands a leading `~`.
		if (!SURVIVES.test(text) || (isShim && !SURVIVES_SHIM.test(text)) || text[0] === "~")
			return `${code(name)} may not get ${code(text)} as it is written`;
		if (FOREIGN_PATH.test(text)) return `${code(name)} may reach beyond local files with ${code(text)}`;
	}
	return undefined;
}
