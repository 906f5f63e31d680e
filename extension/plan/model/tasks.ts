// Plans in which each task has its own step 1.
import { normalise, resembles, type Step, type Task, where } from "../parse/checklist.ts";
import { readLabel, upToNumber } from "../parse/numbers.ts";

/** As in "Task 2, step 1: Write the test". */
const TASK_FIRST = /^\p{L}+ [\p{Nd}.]*\p{Nd}[^\p{L}\p{Nd}]*(.*)$/u;
/** As in "Step 1 (Task 2)" and "Step 1 of Task 2". */
const TASK_SECOND = /^\p{L}+ \p{Nd}+,? (?:\(|\p{Ll}{2,3} )?(\p{L}+ [\p{Nd}.]+)/u;

/**
 * The steps that a tick is about: in the task that it names or stands under, or else in the one under way. Gives nothing
 * if the tasks do not tell.
 */
export function findInTask(tick: Step, steps: readonly Step[], done: ReadonlySet<number>): number[] | undefined {
	const named = taskOf(tick, steps);
	const isPrefixed = named !== undefined && upToNumber(tick.written) === (upToNumber(named.title) ?? "");
	const written = (isPrefixed ? TASK_FIRST.exec(tick.written)?.[1] : undefined) ?? tick.written;
	const label = readLabel(written);
	if (label?.number.includes(".")) return undefined;

	const last = [...done].at(-1) ?? -1;
	const next = steps.find((_step, index) => index > last && !done.has(index)) ?? steps[last];
	const task = named ?? next?.task;
	const own = where(steps, (step) => step.task === task);
	const byText = where(steps, ({ text }) => normalise(text) === normalise(label?.rest ?? written));
	// After the task, its title may stand in front of the step.
	const words = new Set(steps.map((step) => upToNumber(step.written)?.split(" ")[0]).filter(Boolean));
	const [word, number = tick.numberedBy === "list" ? tick.number?.split(".").at(-1) : label?.number] =
		(isPrefixed ? mentionsIn(written) : [upToNumber(written)])
			.map((mention) => mention?.split(" ") ?? [])
			.find(([first]) => words.has(first)) ?? [];
	const byNumber = own.filter((index) => steps[index]?.number === `${task?.number}.${number}`);

	const here = byText.filter((index) => own.includes(index));
	if (here.length > 0) return [here.find((index) => byNumber.includes(index) || !done.has(index)) ?? here[0] ?? -1];
	if (isPrefixed && word) return byNumber;
	// Other words after a task are about one of its steps if they resemble it, and else about all of it.
	const alike = own.filter((index) => resembles(steps[index]?.text ?? "", written));
	if (isPrefixed) return alike.length > 0 && !resembles(named.title, written) ? alike.slice(0, 1) : own;
	// Under no task, a bare "2." could as well be task 2.
	if (named ? tick.numberedBy !== "position" || word : byText.length === 0 && word) return byNumber;
	return undefined;
}

/** Each word that has a number after it, such as "task 2". */
function mentionsIn(text: string): (string | undefined)[] {
	return text.match(/\p{L}+ ?\p{Nd}+(?:\.\p{Nd}+)*/gu)?.map(upToNumber) ?? [];
}

/** The plan's task that a step of a reply starts with, or stands under. */
export function taskOf({ written, lead, section }: Step, steps: readonly Step[]): Task | undefined {
	const tasks = [...new Set(steps.flatMap(({ task }) => task ?? []))];
	const start = upToNumber(written);
	const first = tasks.find(({ title }) => start && /^\p{L}/u.test(start) && start === upToNumber(title));
	return (
		first ?? namedIn(TASK_SECOND.exec(written)?.[1] ?? "", tasks) ?? namedIn(lead, tasks) ?? namedIn(section, tasks)
	);
}

/** The one task that a text names, as in "Task 2 is done", or by its title. */
function namedIn(text: string, tasks: readonly Task[]): Task | undefined {
	const mentions = mentionsIn(text);
	const named = tasks.filter(
		({ title }) =>
			title && (normalise(text) === normalise(title) || (readLabel(title) && mentions.includes(upToNumber(title)))),
	);
	return named.length === 1 ? named[0] : undefined;
}
