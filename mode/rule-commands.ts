import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { choose } from "../ui/choose.ts";
import { notify } from "../ui/notify.ts";
import { review } from "../ui/panel.ts";
import { oneLine, spelledOut } from "../ui/text.ts";
import type { ModeController } from "./controller.ts";
import type { Gate } from "./gate.ts";
import {
	allowInProject,
	commandGrant,
	describeGrant,
	describeRule,
	type Grant,
	listRules,
	removeRule,
} from "./rules.ts";
import { splitPrefix } from "./settings/rule-text.ts";
import type { ListedRule } from "./settings/values.ts";

const ORIGINS: Readonly<Record<ListedRule["origin"], string>> = {
	session: "this session",
	everywhere: "your settings",
	"this project": "your settings, this project",
	"project file": "the project's file",
};

/** `/discuss allow` */
export async function allowCommand(
	controller: ModeController,
	gate: Gate,
	text: string,
	ctx: ExtensionContext,
): Promise<void> {
	const grant = text ? typedGrant(gate, text, ctx) : await recentGrant(controller, gate, ctx);
	if (!grant) return;
	await allowInProject(controller, grant, ctx);
	const rules = describeGrant(grant);
	notify(
		ctx,
		`Allowed in this project, outside the sandbox: ${rules}. Undo it with ${controller.commandName("discuss")} rules.`,
	);
}

function typedGrant(gate: Gate, text: string, ctx: ExtensionContext): Grant | undefined {
	const verdict = gate.judge.command(text, ctx);
	if (verdict.kind === "write" || verdict.kind === "refused") {
		notify(ctx, `No rule was added: ${verdict.reason}, and a rule can only allow what is unproven.`, "warning");
		return undefined;
	}
	const isPrefix = splitPrefix(text) !== undefined && !/^\w+=/.test(text);
	return { subject: "commands", rules: [isPrefix ? text : { exact: text }] };
}

async function recentGrant(controller: ModeController, gate: Gate, ctx: ExtensionContext): Promise<Grant | undefined> {
	const grants = new Map<string, Grant>();
	for (const command of gate.recent) {
		const verdict = gate.judge.command(command, ctx);
		const grant = verdict.kind === "unknown" && commandGrant(command, verdict);
		if (grant) grants.set(JSON.stringify(grant.rules), grant);
	}
	if (grants.size === 0 || !ctx.hasUI) {
		const usage = `Name the command to allow, as in: ${controller.commandName("discuss")} allow aws s3 ls`;
		notify(ctx, grants.size === 0 ? `No unproven command has been refused or contained lately. ${usage}` : usage);
		return undefined;
	}
	const title = "Allow in this project, outside the sandbox:";
	const chosen = await choose(ctx, title, [...grants.values()], (grant) => oneLine(describeGrant(grant)));
	if (!chosen) return undefined;
	// Nothing is allowed that the user has seen only the start of.
	const whole = spelledOut(describeGrant(chosen));
	return whole === oneLine(whole) || (await review(ctx, title, whole, ["Cancel", "Allow"])) === 1 ? chosen : undefined;
}

/** `/discuss rules` */
export async function showRules(controller: ModeController, ctx: ExtensionContext): Promise<void> {
	const label = ({ subject, effect, rule, origin }: ListedRule): string =>
		`${effect} ${oneLine(describeRule(subject, rule))} (${ORIGINS[origin]})`;
	await controller.settings.load(ctx);
	const rules = listRules(controller);
	if (rules.length === 0)
		return notify(ctx, `There are no rules. Add one with ${controller.commandName("discuss")} allow.`);
	if (!ctx.hasUI) return notify(ctx, rules.map(label).join("\n"));

	const chosen = await choose(ctx, "Rules. Choose one to remove it:", rules, label);
	if (!chosen || !(await ctx.ui.confirm("Remove this rule?", label(chosen)))) return;
	await removeRule(controller, chosen, ctx);
	notify(ctx, `Removed: ${label(chosen)}`);
}
