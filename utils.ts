import { isRead } from "./policy/command.ts";
import { isReadingTool } from "./policy/tools.ts";

/** What other agents call their reading tools. */
const OTHER_READING_TOOLS = new Set(["view", "glob", "websearch", "webfetch"]);

/** True only if the bash command is proven to change nothing. */
export function isSafeCommand(command: string): boolean {
	return isRead(command, { environment: process.env });
}

/** True if the tool of this name, in any letter case, only reads. False for `bash`: ask `isSafeCommand` instead. */
export function allowedInPlan(toolName: string): boolean {
	const name = String(toolName).toLowerCase();
	return isReadingTool(name) || OTHER_READING_TOOLS.has(name);
}
