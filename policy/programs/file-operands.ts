import { type Arg, exactly, mayBeOption, toArg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import type { Option } from "../rules/options.ts";
import { isPreviewed } from "./previews.ts";

/** Judges a change to `paths`, or to the current folder if there are none. */
export function changeFiles(call: Call, paths: readonly Arg[], why: string, at?: Option): void {
	const targets = paths.length > 0 ? paths : [toArg(exactly("."), { pos: 0, end: 0 })];
	if (targets.every((path) => call.isTemporary(path))) call.unproven(`${why} in a temporary folder`, at);
	else if (isPreviewed(call)) call.doubt("is not proven to only print its help");
	else call.write(why, at);
}

/** Judges an operand that names a file to write. */
export function outputOperand(call: Call, path: Arg): void {
	if (path.exact && mayBeOption(path)) call.unproven("can take this word for a file to write", path);
	else call.output(path);
}

/** For programs called as `name [input [output]]`. */
export function inputThenOutput(call: Call, [input, ...outputs]: readonly Arg[]): void {
	if (input?.many) call.unprovenWord(input, "could also name a file to write");
	for (const path of outputs) outputOperand(call, path);
}

/** For programs whose versions disagree on which options take a value. */
export function checkValuesAreNotOptions(call: Call): void {
	for (const option of call.options) {
		if (option.value && mayBeOption(option.value)) call.unproven("has a value that could be read as an option", option);
	}
}
