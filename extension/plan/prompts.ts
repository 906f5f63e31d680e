import { currentText, openSteps, type Plan, stepKeys } from "./model/plan.ts";
import { stepLabel, underTasks } from "./parse/checklist.ts";
import { visible } from "./ui/visible.ts";

const MODE_IS_OVER = "Its remarks about plan mode, or about approving the plan itself, no longer apply.";

/** The example is in the plan's own numbering. */
function ticking(plan: Plan): string {
	const [step] = openSteps(plan);
	const example = step ? stepLabel({ ...step, text: "…" }).trim() : "1. …";
	const number = step?.task ? "its section's number, its own" : "its number";
	return `As you finish each step, repeat it with ${number} and a ticked box, as in \`- [x] ${example}\`, outside any code block.`;
}

/** All that the model gets of a plan's text. It holds nothing that the user cannot see. */
function sentText(plan: Plan): string {
	return visible(currentText(plan), "spelled out");
}

export function approvalPrompt(plan: Plan, note: string | undefined): string {
	const remark = note ? `\n\nMy note, which overrides the plan: ${note}` : "";
	return `I approve this plan. Carry it out. ${MODE_IS_OVER} ${ticking(plan)}${remark}\n\n${sentText(plan)}`;
}

export function reminderText(plan: Plan): string {
	if (plan.status === "draft")
		return `[CURRENT PLAN]\nThis is the plan as it stands. The user has not approved it.\n\n${sentText(plan)}`;
	const list = underTasks(
		openSteps(plan),
		(step) => stepLabel(step).replace(/^ */, "$&- [ ] "),
		(title) => `\n### ${title}`,
	);
	const remark = plan.note ? `\n\nThe user's note, which overrides the plan: ${plan.note}` : "";
	const steps = visible(list.join("\n"), "spelled out");
	return `[PLAN IN PROGRESS]\nThese steps of the approved plan remain. ${ticking(plan)}${remark}\n\n${steps}`;
}

/** Each comment under its step, in the plan's order. Those on steps that have since gone come last. */
export function commentsText({ steps, comments }: Plan): string {
	const keys = stepKeys(steps);
	const onSteps = steps.flatMap((step, index) => {
		const comment = comments.get(keys[index] ?? "");
		return comment ? `On “${stepLabel(step).trim()}”: ${comment}` : [];
	});
	const others = [...comments].flatMap(([key, comment]) =>
		keys.includes(key) ? [] : `On the former “${key}”: ${comment}`,
	);
	return [...onSteps, ...others].join("\n");
}
