import { type Arg, mayBeOption } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { words } from "../rules/rule.ts";

// What the cloud providers' programs have in common: a path of plain words that ends in a verb, and long options.

export interface Globals {
	readonly flags: string;
	readonly valued: string;
}

export interface Parted {
	/** The leading words, without the global options between them. */
	readonly path: readonly string[];
	/** What follows them. */
	readonly rest: readonly Arg[];
}

const CHANGING_VERB =
	/^(?:batch-)?(?:add|apply|associate|attach|authorize|cancel|create|deallocate|delete|deploy|deregister|destroy|detach|disable|disassociate|enable|import|invoke|modify|patch|publish|purge|put|reboot|register|remove|replace|reset|resize|restart|restore|revoke|rotate|scale|send|set|stop|submit|tag|terminate|untag|update|upgrade|upload|write)(?:-|$)/;

export function isChangingVerb(verb: string): boolean {
	return CHANGING_VERB.test(verb);
}

/** Takes plain words and global options until `isWhole` says that the path has ended. */
export function part(call: Call, globals: Globals, isWhole: (path: readonly string[]) => boolean): Parted {
	const path: string[] = [];
	const { args } = call;
	let index = 0;
	for (let arg = args[0]; arg && !arg.many && !isWhole(path); arg = args[++index]) {
		const name = optionName(arg);
		if (arg.exact && /^[a-z]/.test(arg.text)) path.push(arg.text);
		else if (name === undefined) break;
		else if (words(globals.valued).includes(name)) {
			if (arg.text !== name) continue;
			const value = args[index + 1];
			if (!value || value.many || mayBeOption(value)) break;
			index++;
		} else if (!words(globals.flags).includes(name)) break;
	}
	return { path, rest: args.slice(index) };
}

/** The name of the option that the word certainly is. */
export function optionName({ text, exact }: Arg): string | undefined {
	return text[0] === "-" && (exact || text.includes("=")) ? text.split("=", 1)[0] : undefined;
}

/** Objects to each word that is, or may be, an option that `isHarmless` does not accept. */
export function checkOptions(call: Call, args: readonly Arg[], isHarmless: (name: string) => boolean): void {
	for (const arg of args.filter(mayBeOption)) {
		const name = optionName(arg);
		if (name === undefined) call.unprovenWord(arg);
		else if (!/^-\d*$/.test(name) && !isHarmless(name))
			call.unproven("is not known to only read with this option", arg);
	}
}

export function hasOption(call: Call, names: string): boolean {
	return call.args.some((arg) => words(names).includes(optionName(arg) ?? ""));
}

/** Reports a command that is no known query. The user may remember it if `path` is the whole of its name. */
export function reportOther(call: Call, path: readonly string[], isWhole: boolean): void {
	const prefix = [call.label, ...path];
	const isPlain = isWhole && path.length > 1 && prefix.every((word, index) => call.words[index]?.text === word);
	call.unproven("is not known to only read in this form", undefined, isPlain ? prefix : undefined);
}

/** Reports a change to the account, unless one of `previews` leaves it unproven. */
export function reportChange(call: Call, previews: string): void {
	if (hasOption(call, previews)) call.doubt("is not proven to leave everything as it is");
	else call.writeElsewhere("changes something in the cloud");
}
