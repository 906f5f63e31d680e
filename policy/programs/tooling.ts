import type { Call } from "../call.ts";
import { type Usage, words } from "../rule.ts";
import { exactly, NO_DASH, something, toArg, type Value } from "../value.ts";

// Shapes that package managers, build tools and other developer tools have in common.

export const BUILDS: Usage = { unproven: "runs a build or the project's own code" };
export const RUNS_CODE: Usage = { unproven: "runs code", interpreter: true };
export const CHANGES_SETTINGS: Usage = { changes: "changes settings" };
export const CREATES_FILES: Usage = { changes: "creates files" };
export const INSTALLS: Usage = changesUnless("changes installed packages", "--dry-run");
export const PUBLISHES: Usage = changesUnless("changes a registry or an account", "--dry-run");

function hasWord(call: Call, list: readonly string[]): boolean {
	return call.args.some((arg) => arg.exact && list.includes(arg.text));
}

/** A change, except that one of the words in `previews` leaves it unproven. It is never a read. */
export function changesUnless(why: string, previews: string): Usage {
	const list = words(previews);
	return {
		syntax: "custom",
		check(call) {
			if (hasWord(call, list)) call.unknown("is not proven to leave everything as it is");
			else call.write(why);
		},
		neverReads: true,
	};
}

/** Runs the command in its operands, after `skipped` others. It is never a read, so the lists need not be complete. */
export function runner(options: Pick<Usage, "flags" | "valued">, skipped = 0): Usage {
	return {
		...options,
		unproven: "runs a program that cannot be identified",
		interpreter: true,
		syntax: "ordered",
		check(call) {
			const command = call.operands.slice(skipped);
			const [name, ...args] = command[0]?.text === "--" ? command.slice(1) : command;
			if (!name?.exact) return;
			const version = name.text.lastIndexOf("@");
			call.run([version > 0 ? toArg(exactly(name.text.slice(0, version)), name) : name, ...args]);
		},
	};
}

export function printsPath(): Value {
	return something(NO_DASH);
}
