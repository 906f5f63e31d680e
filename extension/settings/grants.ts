// What the user allows in a dialog or with `/discuss allow`, and how it is remembered.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { load } from "../../lib/lazy.ts";
import type { Unproven } from "../../policy/verdict.ts";
import { sameRule, toCommandRule, toWrittenRule } from "./rule-text.ts";
import type { SettingsStore } from "./store.ts";
import type { ListedRule, WrittenRule } from "./values.ts";

/** Its libraries are slow to load, and most sessions change no setting. */
const editor = (): Promise<typeof import("./edit.ts")> => load(() => import("./edit.ts"));

/** The allow rules that would let one call through. */
export interface Grant {
	readonly subject: "commands" | "tools";
	readonly rules: readonly WrittenRule[];
	/** The prefixes were suggested, not typed, so they must not cover options that evidently write. */
	readonly isSuggested?: boolean;
}

export function commandGrant(command: string, { prefixes }: Pick<Unproven, "prefixes">): Grant {
	return { subject: "commands", rules: prefixes?.map(toWrittenRule) ?? [{ exact: command }], isSuggested: true };
}

function rulesToKeep({ rules, isSuggested }: Grant): WrittenRule[] {
	return rules.map((rule) => (isSuggested && typeof rule === "string" ? { remembered: rule } : rule));
}

export function describeRule(subject: ListedRule["subject"], rule: ListedRule["rule"]): string {
	if (typeof rule === "object")
		return "exact" in rule ? `exactly \`${rule.exact}\`` : describeRule(subject, rule.remembered);
	return {
		commands: `commands that start with \`${rule}\``,
		tools: `the tool \`${rule}\``,
		hosts: `reading from ${rule}`,
		localPorts: `all traffic to local port ${rule}`,
		sharedLocalPorts: "commands that open a local port to reach the other ones",
		sharedSignals: "contained commands to signal your other processes",
	}[subject];
}

export function describeGrant({ subject, rules }: Grant): string {
	return rules.map((rule) => describeRule(subject, rule)).join(", and ");
}

export function listRules({ sessionRules, rules }: SettingsStore): ListedRule[] {
	const session = { effect: "allow", origin: "session" } as const;
	return [
		...sessionRules.commands.map((rule) => ({ ...session, subject: "commands" as const, rule: toWrittenRule(rule) })),
		...sessionRules.tools.map((rule) => ({ ...session, subject: "tools" as const, rule })),
		...rules,
	];
}

export function allowForSession({ sessionRules }: SettingsStore, grant: Grant): void {
	if (grant.subject === "commands") sessionRules.commands.push(...rulesToKeep(grant).map(toCommandRule));
	else sessionRules.tools.push(...grant.rules.filter((rule) => typeof rule === "string"));
}

/** The rule goes into the user's own file, since a project's file can only tighten. */
export async function allowInProject(settings: SettingsStore, grant: Grant, ctx: ExtensionContext): Promise<void> {
	await (await editor()).addToList(
		settings.userFile,
		["projects", ctx.cwd, grant.subject, "allow"],
		rulesToKeep(grant),
	);
	await settings.load(ctx);
}

/** Lets contained commands in this project read from `host`, which may have a port. */
export async function allowHostInProject(settings: SettingsStore, host: string, ctx: ExtensionContext): Promise<void> {
	await (await editor()).addToList(settings.userFile, ["projects", ctx.cwd, "network", "allow"], [host]);
	await settings.load(ctx);
}

/** Records that in this project a command that opens a local port may reach the machine's other local ports. */
export async function acceptSharedLocalPorts(settings: SettingsStore, ctx: ExtensionContext): Promise<void> {
	await (await editor()).setValue(settings.userFile, ["projects", ctx.cwd, "sharedLocalPorts"], true);
	await settings.load(ctx);
}

/** Records that a contained command may signal the user's other processes. That depends on the kernel, not the project. */
export async function acceptSharedSignals(settings: SettingsStore, ctx: ExtensionContext): Promise<void> {
	await (await editor()).setValue(settings.userFile, ["sharedSignals"], true);
	await settings.load(ctx);
}

export async function removeRule(settings: SettingsStore, listed: ListedRule, ctx: ExtensionContext): Promise<void> {
	const { subject, rule, place } = listed;
	const { sessionRules } = settings;
	if (!place) {
		if (subject === "tools") sessionRules.tools = sessionRules.tools.filter((other) => other !== rule);
		else sessionRules.commands = sessionRules.commands.filter((other) => !sameRule(toWrittenRule(other), rule));
		return;
	}
	const { setValue, removeFromList } = await editor();
	await (rule === true ? setValue(place.file, place.keys, false) : removeFromList(place.file, place.keys, rule));
	await settings.load(ctx);
	if (settings.rules.some((other) => sameRule(other, listed)))
		throw new Error(`The rule stands in a faulty part of ${place.file}, so remove it there.`);
}
