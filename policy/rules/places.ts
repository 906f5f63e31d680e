import type { Context } from "../analysis/context.ts";
import { isTemporary } from "../analysis/paths.ts";
import { ANYTHING, exactly, type Value } from "../analysis/value.ts";
import type { Call } from "./call.ts";

/** What programs call the option that makes them start in another folder. */
const STEP = /^(?:-C|--(?:cwd|chdir|dir|directory|prefix|project)(?:=|$))/;
const USER_WIDE = /^(?:-g|--global|--system|--user)$/;

/** The folders that a call's options move it through. */
export function stepsOf({ options, args }: Call, isScanned: boolean): Value[] {
	const steps: Value[] = [];
	if (isScanned) {
		for (const { name, value } of options) if (value && STEP.test(name)) steps.push(value);
		return steps;
	}
	args.forEach((arg, index) => {
		if (!STEP.test(arg.text)) return;
		const step = pathIn(arg) ?? args[index + 1];
		if (step) steps.push(step);
	});
	return steps;
}

export function optionValues({ options }: Call): Value[] {
	const values: Value[] = [];
	for (const { name, value } of options) if (value && name !== "-NUMBER" && !STEP.test(name)) values.push(value);
	return values;
}

/** Every argument that the program could take for a path. */
export function givenPaths(call: Call, isScanned: boolean): Value[] {
	return isScanned
		? optionValues(call).concat(call.operands)
		: call.args.map(pathIn).filter((path) => path !== undefined);
}

/** The word itself, or the value that is attached to an option. */
function pathIn(word: Value): Value | undefined {
	const { text } = word;
	if (text[0] !== "-") return word;
	if (!word.exact) return ANYTHING;
	const equals = text.indexOf("=");
	if (equals >= 0) return exactly(text.slice(equals + 1));
	return text[1] !== "-" && text.length > 2 ? exactly(text.slice(2)) : undefined;
}

/** Whether a program that takes `steps` ends up in a temporary folder. */
export function endsInTemporaryFolder(steps: readonly Value[], cx: Context): boolean {
	return steps.reduce((isInside, step) => isTemporary(step, cx, isInside), cx.inTemporaryFolder);
}

/** Whether a word sends a program that runs in a temporary folder out of it. */
export function leavesTemporaryFolder(word: Value, cx: Context): boolean {
	const path = pathIn(word);
	return USER_WIDE.test(word.text) || (path !== undefined && !isTemporary(path, cx, true));
}
