// Writes the script with which a sandbox's shell starts one piece of work. That shell has no environment of its own.
import { real } from "../../../lib/paths.ts";
import type { Work } from "../../backend.ts";
import { environmentWithout, quote, requirePassable, shellArgv, VARIABLE_NAME } from "../../process/shell-text.ts";
import type { CopyContext } from "../context.ts";
import type { Mapping } from "../mapping.ts";
import type { Task } from "./jobs.ts";

/** How a sandbox differs from the host, for one command. */
export interface Differences {
	readonly mapping: Mapping | undefined;
	readonly hiddenVariables: readonly string[];
	/** Bash that runs last, to set the sandbox's own variables. */
	readonly overrides: string;
	readonly maxFileBytes: number | undefined;
}

/** Bash refuses to set these. */
const READ_ONLY = /^(?:BASHOPTS|BASH_VERSINFO|EUID|PPID|SHELLOPTS|UID)$/;

export function exporting(variables: NodeJS.ProcessEnv): string {
	return Object.entries(variables)
		.map(([name, value]) =>
			VARIABLE_NAME.test(name) && value !== undefined ? `export ${name}=${quote([value])}\n` : "",
		)
		.join("");
}

/** The work's command or arguments already name the copy. */
export function scriptFor(work: Work, differences: Differences, { shell, cwd, confiner }: CopyContext): Task["script"] {
	const { mapping, hiddenVariables, overrides, maxFileBytes } = differences;
	const inCopy = (text: string): string => mapping?.text(text) ?? text;
	const visible = Object.entries(environmentWithout("argv" in work ? process.env : work.env, hiddenVariables));
	const functions = visible.flatMap(([variable, body]) => {
		const name = /^BASH_FUNC_([\w.:-]+)(?:%%|\(\))$/.exec(variable)?.[1];
		return name && body?.startsWith("() {") ? `eval ${quote([`${name} ${body}`])} && export -f ${name}\n` : [];
	});
	const variables = visible
		.filter(([name]) => !READ_ONLY.test(name))
		.map(([name, value]) => [name, value && inCopy(value)]);
	const environment = exporting(Object.fromEntries(variables)) + functions.join("") + overrides;
	const folder = "argv" in work ? cwd : (real(work.cwd) ?? work.cwd);
	// A workspace's command may have removed the working folder.
	const spare = mapping
		? `{ builtin cd ${quote([mapping.project])} && echo "The working folder is gone, so this ran in $PWD." >&2; } || `
		: "";
	// Complaints go to a closed descriptor, since landstrip is slow to open anything for writing, even /dev/null.
	const enter = `builtin cd -- ${quote([mapping?.path(folder) ?? folder])} 2>&- || ${spare}exit 126\nunset OLDPWD\n`;
	const limit = maxFileBytes ? `ulimit -f ${Math.ceil(maxFileBytes / 1024)} 2>&-\n` : "";

	return (file, scratch) => {
		let argv: string[];
		if ("argv" in work) argv = [...work.argv];
		else {
			const prelude = work.prelude && `. ${file("prelude", mapping?.command(work.prelude) ?? work.prelude)}`;
			argv = shellArgv(shell, shell.isBash ? confiner.adapt(work.command, scratch) : work.command, prelude);
		}
		requirePassable(argv);
		return `${limit}. ${file("env", environment)}\n${enter}exec ${quote(argv)}`;
	};
}
