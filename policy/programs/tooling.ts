import { type Arg, exactly, NO_DASH, something, toArg, type Value } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { type Usage, words } from "../rules/rule.ts";
import { changing } from "./previews.ts";

// Shapes that package managers, build tools and other developer tools have in common.

export const BUILDS: Usage = { unproven: "runs a build or the project's own code" };
export const RUNS_CODE: Usage = { unproven: "runs code", interpreter: true };
export const CHANGES_SETTINGS: Usage = { ...changing("changes settings"), elsewhere: false };
export const CREATES_FILES: Usage = { ...changing("creates files"), elsewhere: false };
export const installs = (previews: string): Usage => changing("changes installed packages", `--dry-run ${previews}`);
export const INSTALLS: Usage = installs("");
export const PUBLISHES: Usage = elsewhere(changing("changes a registry or an account", "-n --dry-run"));

/** It needs the network, a login or a socket of the host. */
export function online(usage: Usage = {}): Usage {
	return { ...usage, needsHost: true };
}

/** Its change is beyond the reach of a private copy. */
export function elsewhere(usage: Usage): Usage {
	return { ...usage, needsHost: true, elsewhere: true };
}

/** A `destination`: the operand at `index`, where `valued` lists the options that take the next word. */
export function operandAt(index: number, valued = ""): (call: Call) => Arg | undefined {
	const names = words(valued);
	return ({ args }) =>
		args.filter(({ text }, at) => text[0] !== "-" && !names.includes(args[at - 1]?.text ?? ""))[index];
}

/** A `destination`: the value of the last of these options. */
export function valueAfter(options: string): (call: Call) => Arg | undefined {
	const names = words(options);
	return ({ args }) =>
		args
			.flatMap((arg, at) => {
				const [name = ""] = arg.text.split("=", 1);
				if (!names.includes(name)) return [];
				return name === arg.text ? args.slice(at + 1, at + 2) : { ...arg, text: arg.text.slice(name.length + 1) };
			})
			.at(-1);
}

/** A `destination` for a program that rewrites its operands: the first that is not temporary, if there is one. */
export function everyOperand(call: Call): Arg | undefined {
	const paths = call.args.filter(({ text, exact }) => text[0] !== "-" && !(exact && /^\d+$/.test(text)));
	return paths.find((path) => !call.isTemporary(path)) ?? paths[0];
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
