// The checks that the user asks for, by a command or in the review.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { causeOf } from "../../../lib/replace-file.ts";
import { messageOf, withoutBackticks } from "../../../lib/text.ts";
import { literalWords } from "../../../policy/shell/lists.ts";
import { testCommandIn } from "../../../policy/test-command.ts";
import type { CommandName } from "../../mode/command-names.ts";
import { notify } from "../../ui/notify.ts";
import { Project } from "../project.ts";
import { foremost, named, noSuchName, openText } from "../standing.ts";
import type { Proposal } from "../store/entries.ts";
import type { Ledger } from "../store/ledger.ts";
import type { Check } from "./evidence.ts";
import { headLines, isPass, resultOf, runLines } from "./result.ts";

/** Makes a check of a stored proposal. It throws a clause if there can be none. */
export type RunCheck = (proposal: Proposal, command: string, ctx: ExtensionContext) => Promise<Check>;

/** The command of its last check, or else the last tests that its experiment ran. */
export function commandFor({ check, lastCommand }: Proposal): string | undefined {
	return check?.command ?? (lastCommand && testCommandIn(lastCommand.text));
}

export class CheckRequests {
	private readonly ledger: Ledger;
	private readonly commandName: CommandName;

	constructor(ledger: Ledger, commandName: CommandName) {
		this.ledger = ledger;
		this.commandName = commandName;
	}

	/** `/discuss proposals check <name> [command]`. Returns true if the check passes. */
	async command(text: string, runCheck: RunCheck, ctx: ExtensionContext): Promise<boolean> {
		const asked = await this.parse(text, ctx);
		if (typeof asked === "string") notify(ctx, `Nothing was checked. ${asked}`, "warning");
		const check = typeof asked === "string" ? undefined : await this.run(asked.proposal, asked.command, runCheck, ctx);
		const result = check && resultOf(check);
		if (result) notify(ctx, [...headLines(result), ...runLines(result)].join("\n"));
		return result !== undefined && isPass(result);
	}

	/** Stores the check with the proposal. If there can be none, it tells the user why. */
	async run(
		proposal: Proposal,
		command: string,
		runCheck: RunCheck,
		ctx: ExtensionContext,
	): Promise<Check | undefined> {
		const check = await runCheck(proposal, command, ctx).catch((error: unknown) => {
			notify(ctx, `Nothing was checked: ${messageOf(error)}.`, "warning");
			return undefined;
		});
		try {
			if (check) this.ledger.noteRun({ ...proposal, check }, ctx);
		} catch (error) {
			notify(ctx, `The session file could not record the check: ${causeOf(error)}.`, "warning");
		}
		return check;
	}

	/** Returns a sentence on what is wrong, if anything is. */
	private async parse(text: string, ctx: ExtensionContext): Promise<{ proposal: Proposal; command: string } | string> {
		const project = new Project(ctx.cwd);
		const all = await this.ledger.survey(ctx);
		const [name = ""] = text.split(/\s/, 1);
		const [only, another] = foremost(name ? named(name, all, project) : all);
		const usage = `${this.commandName("discuss")} proposals check <name or number> <command>`;
		if (!only) return noSuchName(name, all, project) + (all.length > 0 ? ` Type ${usage}.` : "");
		if (another) return `Which proposal? ${openText(all, project)} Type ${usage}.`;
		const { proposal } = only;
		const command = unquoted(text.slice(name.length).trim()) || commandFor(proposal);
		return command ? { proposal, command } : `No command is known for it. Type ${usage}.`;
	}
}

/** The command may come as the model gives it, in one quoted string, or in backticks. */
function unquoted(text: string): string {
	const [only, another] = (/^["']/.test(text) && literalWords(text)) || [];
	return only && another === undefined ? only : withoutBackticks(text);
}
