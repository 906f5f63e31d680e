// How the user gets back to proposals that wait in a session which is not the current one.
import { join } from "node:path";
import { type ExtensionContext, getAgentDir, SessionManager } from "@earendil-works/pi-coding-agent";
import { quote } from "shell-quote";
import { attempt } from "../../lib/attempt.ts";
import { isInside } from "../../lib/paths.ts";
import { readText } from "../../lib/read.ts";
import { oneLine } from "../../lib/text.ts";
import { customType, savedFile } from "../pi/log.ts";
import { Project } from "./project.ts";
import { isCurrent, standingsOf } from "./standing.ts";
import type { Proposal } from "./store/entries.ts";
import { foldOf } from "./store/ledger.ts";

type Log = ExtensionContext["sessionManager"];

/** The shell command that opens this session. Pi finds one by its id only in its own folder. */
export function resumeCommand(log: Log): string | undefined {
	const file = savedFile(log);
	return (
		file && quote(["pi", "--session", isInside(file, join(getAgentDir(), "sessions")) ? log.getSessionId() : file])
	);
}

/** The newest of the project's other sessions in which proposals wait. */
export async function lastSessionWithSome(
	ctx: ExtensionContext,
): Promise<{ title: string; log: Log; waiting: Proposal[] } | undefined> {
	const project = new Project(ctx.cwd);
	const sessions = await SessionManager.list(ctx.cwd, ctx.sessionManager.getSessionDir() || undefined);
	for (const { path, name, firstMessage } of sessions.sort((a, b) => Number(b.modified) - Number(a.modified))) {
		if (path === ctx.sessionManager.getSessionFile() || !readText(path).includes(`"${customType("proposal")}"`))
			continue;
		const log = attempt(() => SessionManager.open(path));
		const open = log ? foldOf(log, project).read({ sessionManager: log }) : [];
		const waiting = (await standingsOf(open, project)).filter(isCurrent).map(({ proposal }) => proposal);
		if (log && waiting.length > 0) return { title: oneLine(name ?? firstMessage, 60), log, waiting };
	}
	return undefined;
}
