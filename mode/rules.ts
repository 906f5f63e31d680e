import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Unproven } from "../policy/verdict.ts";
import type { ModeController } from "./controller.ts";
import { load } from "./lazy.ts";
import { sameRule, toCommandRule, toWrittenRule } from "./settings/rule-text.ts";
import type { ListedRule, WrittenRule } from "./settings/values.ts";

/** The allow rules that would let one call through. */
export interface Grant {
	readonly subject: ListedRule["subject"];
	readonly rules: readonly WrittenRule[];
}

export function commandGrant(command: string, { prefixes }: Unproven): Grant {
	return { subject: "commands", rules: prefixes?.map(toWrittenRule) ?? [{ exact: command }] };
}

export function describeRule(subject: ListedRule["subject"], rule: WrittenRule): string {
	if (typeof rule !== "string") return `exactly \`${rule.exact}\``;
	return subject === "tools" ? `the tool \`${rule}\`` : `commands that start with \`${rule}\``;
}

export function describeGrant({ subject, rules }: Grant): string {
	return rules.map((rule) => describeRule(subject, rule)).join(", and ");
}

export function listRules({ sessionRules, settings }: ModeController): ListedRule[] {
	const session = { effect: "allow", origin: "session", section: [] } as const;
	return [
		...sessionRules.commands.map((rule) => ({ ...session, subject: "commands" as const, rule: toWrittenRule(rule) })),
		...sessionRules.tools.map((rule) => ({ ...session, subject: "tools" as const, rule })),
		...settings.rules,
	];
}

export function allowForSession({ sessionRules }: ModeController, { subject, rules }: Grant): void {
	if (subject === "commands") sessionRules.commands.push(...rules.map(toCommandRule));
	else sessionRules.tools.push(...rules.filter((rule) => typeof rule === "string"));
}

/** The rule goes into the user's own file, since a project's file can only tighten. */
export async function allowInProject(
	{ settings }: ModeController,
	{ subject, rules }: Grant,
	ctx: ExtensionContext,
): Promise<void> {
	const { addToList } = await load(() => import("./settings/edit.ts"));
	await addToList(settings.userFile, ["projects", ctx.cwd, subject, "allow"], rules);
	await settings.load(ctx);
}

export async function removeRule(
	{ sessionRules, settings }: ModeController,
	listed: ListedRule,
	ctx: ExtensionContext,
): Promise<void> {
	const { subject, effect, rule, origin, section } = listed;
	if (origin === "session") {
		if (subject === "tools") sessionRules.tools = sessionRules.tools.filter((other) => other !== rule);
		else sessionRules.commands = sessionRules.commands.filter((other) => !sameRule(toWrittenRule(other), rule));
		return;
	}
	const { removeFromList } = await load(() => import("./settings/edit.ts"));
	await removeFromList(
		origin === "project file" ? settings.projectFile(ctx.cwd) : settings.userFile,
		[...section, subject, effect],
		rule,
	);
	await settings.load(ctx);
}
