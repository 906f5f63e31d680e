import type { CommandOptions } from "./analysis/context.ts";
import { findRule } from "./programs/index.ts";
import { beginsWithNoRead } from "./rules/level.ts";
import { judgeText } from "./shell/script.ts";
import { READ, type Verdict } from "./verdict.ts";

/** Decides, without running it, whether a shell command can change anything. Never throws. */
export function classifyCommand(command: string, options: CommandOptions = {}): Verdict {
	const judgement = judgeText(command, options, findRule);
	if (judgement.kind === "read") return judgement.folders.some(mayLeadToProc) ? { kind: "read", roams: true } : READ;
	if (judgement.kind === "refused") return judgement;
	const { reason, span } = judgement;
	const objection = span ? { reason, span } : { reason };
	if (judgement.kind === "write") return { kind: "write", ...objection };
	const { prefixes } = judgement;
	return { kind: "unknown", ...objection, ...(prefixes && { prefixes }) };
}

/** Whether `classifyCommand` would say `read`, found out with less work. */
export function isRead(command: string, options: Omit<CommandOptions, "allow">): boolean {
	if (typeof command !== "string" || beginsWithNoRead(command, findRule)) return false;
	return judgeText(command, options, findRule, true).kind === "read";
}

/** /dev/fd and /dev/stdin are links into /proc. */
function mayLeadToProc(path: string | undefined): boolean {
	return path === undefined || /(?:proc|fd|stdin)(?:\/|$)/.test(path);
}
