import type { FindRule } from "../rules/rule.ts";
import type { Findings } from "./findings.ts";
import type { Arg } from "./value.ts";
import type { Variables } from "./variables.ts";

/**
 * A command's leading words, the text of a whole command, or leading words that were saved from the dialog. Those do not
 * cover options that evidently write.
 */
export type CommandRule = readonly string[] | { readonly exact: string } | { readonly remembered: readonly string[] };

/** `posix` is sh or dash. `other` is any shell with a language of its own, where only plain commands are proven. */
export type Dialect = "bash" | "posix" | "other";

export interface CommandOptions {
	/** Lifts `unproven` to `read`, never a `write`. */
	readonly allow?: readonly CommandRule[];
	/** Beats everything. */
	readonly deny?: readonly CommandRule[];
	/** The environment that the shell inherits. Assigning to one of its names changes what programs see. */
	readonly environment?: Readonly<Record<string, string | undefined>>;
	/** The project's absolute path, so that its files are not taken for temporary ones. */
	readonly project?: string;
	/** The shell that will run the command. The default is bash. */
	readonly dialect?: Dialect;
	/** `stdin` if the shell reads the command from its standard input. The default is `argv`. */
	readonly transport?: "argv" | "stdin";
	/**
	 * Also takes for a change what only looks like one: `ssh host rm a`, or `tracker issue delete 12`. No `allow` rule would
	 * lift those, so this is not for a verdict.
	 */
	readonly guessesChanges?: boolean;
}

/** The state of judging one script. */
export interface Context {
	readonly options: CommandOptions;
	readonly findRule: FindRule;
	readonly findings: Findings;
	readonly variables: Variables;
	readonly dialect: Dialect;
	/** The text that the syntax tree's positions refer to. */
	source: string;
	/** Whether the last `cd` went to a temporary folder. Only a hint, like the `TEMPORARY` trait. */
	inTemporaryFolder: boolean;
	/** Whether the walk is inside `$(…)` or one of its kin. */
	inSubstitution: boolean;
	/** Whether standard input is a pipe from another part of the command. */
	isPiped: boolean;
	/** Whether IFS may hold other characters than blanks, as it may for the redirects of `IFS=: read`. */
	hasOwnSeparators: boolean;
	/** Judges the script that a shell is given as an argument. */
	readonly judgeScript: (script: Arg, dialect: Dialect, parent: Context) => void;
}
