// Plans in which each task has its own step 1.
import { normalise, type Step, type Task, where } from "../parse/checklist.ts";
import { readLabel, upToNumber } from "../parse/numbers.ts";

/** As in "Task 2, step 1: Write the test". */
const TASK_FIRST = /^\p{L}+ [\p{Nd}.]*\p{Nd}[^\p{L}\p{Nd}]*(.*)$/u;

/**
 * The steps that a tick is about: in the task that it names or stands under, or else in the one under way. Gives nothing
 * if the tasks do not tell.
 */
export function findInTask(tick: Step, steps: readonly Step[], done: ReadonlySet<number>): number[] | undefined {
	const named = taskOf(tick, steps);
	const isPrefixed = named !== undefined && upToNumber(tick.written) === upToNumber(named.title);
	const written = (isPrefixed ? TASK_FIRST.exec(tick.written)?.[1] : undefined) ?? tick.written;
	const label = readLabel(written);
	if (label?.number.includes(".")) return undefined;

	const last = [...done].at(-1) ?? -1;
	const next = steps.find((_step, index) => index > last && !done.has(index)) ?? steps[last];
	const task = named ?? next?.task;
	const own = where(steps, (step) => step.task === task);
	const byText = where(steps, ({ text }) => normalise(text) === normalise(label?.rest ?? written));
	const [word, number = tick.numberedBy === "list" ? tick.number?.split(".").at(-1) : label?.number] =
		upToNumber(written)?.split(" ") ?? [];
	const hasWord = steps.some((step) => word && upToNumber(step.written)?.startsWith(`${word} `));
	const byNumber = own.filter((index) => steps[index]?.number === `${task?.number}.${number}`);

	const here = byText.filter((index) => own.includes(index));
	if (here.length > 0) return [here.find((index) => byNumber.includes(index) || !done.has(index)) ?? here[0] ?? -1];
	if (isPrefixed) return hasWord ? byNumber : own;
	// Under no task, a bare "2." could as well be task 2.
	if (named ? tick.numberedBy !== "position" || hasWord : byText.length === 0 && hasWord) return byNumber;
	return undefined;
}

/** The plan's task that a step of a reply starts with, or stands under. */
export function taskOf({ written, lead, section }: Step, steps: readonly Step[]): Task | undefined {
	const tasks = [...new Set(steps.flatMap(({ task }) => task ?? []))];
	const start = upToNumber(written);
	const first = tasks.find(({ title }) => start && /^\p{L}/u.test(start) && start === upToNumber(title));
	return first ?? namedIn(lead, tasks) ?? namedIn(section, tasks);
}

/** The one task that a text names, as in "Task 2 is done", or by its title. */
function namedIn(text: string, tasks: readonly Task[]): Task | undefined {
	const mentions = text.match(/\p{L}+ ?\p{Nd}+(?:\.\p{Nd}+)*/gu)?.map(upToNumber) ?? [];
	const named = tasks.filter(
		({ title }) =>
			title && (normalise(text) === normalise(title) || (readLabel(title) && mentions.includes(upToNumber(title)))),
	);
	return named.length === 1 ? named[0] : undefined;
}
