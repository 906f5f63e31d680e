import { code, type Span } from "../verdict.ts";
import type { Context } from "./context.ts";
import { is, NUMERIC, ONE_LINE, type Value } from "./value.ts";

/** The variables that bash itself reads or sets, from "Shell Variables" in its manual. */
const SHELL_VARIABLES = new Set(
	`CDPATH CHILD_MAX COLUMNS COMPREPLY COPROC DIRSTACK EMACS ENV EPOCHREALTIME EPOCHSECONDS EUID EXECIGNORE FCEDIT FIGNORE
	FUNCNAME FUNCNEST GLOBIGNORE GLOBSORT GROUPS HOME HOSTFILE HOSTNAME HOSTTYPE IFS IGNOREEOF INPUTRC INSIDE_EMACS LANG
	LANGUAGE LINENO LINES MACHTYPE MAIL MAILCHECK MAILPATH MAPFILE OLDPWD OPTARG OPTERR OPTIND OSTYPE PATH PIPESTATUS
	POSIXLY_CORRECT PPID PS0 PS1 PS2 PS3 PS4 PWD RANDOM REPLY SECONDS SHELL SHELLOPTS SHLVL SRANDOM TERM TEXTDOMAIN
	TEXTDOMAINDIR TIMEFORMAT TMOUT TMPDIR TZ UID _ auto_resume histchars`.split(/\s+/),
);
const SHELL_FAMILIES = /^(?:BASH|COMP_|HIST|LC_|PROMPT_|READLINE_)/;

/** Settings of other programs. A start-up file may have exported them without our seeing it. */
const PROGRAM_SETTINGS =
	/^(?:(?:GIT|GH|GLAB|LD|DYLD|SSH|XDG|NODE|CARGO|RUSTUP|DOCKER|HOMEBREW|PIP|UV|MISE|CURL|RIPGREP|SYSTEMD)_|LESS|PYTHON|PERL|RUBY|AWK|KUBE|GO(?:FLAGS|ROOT|PATH|ENV|PROXY|TOOLCHAIN)$)|(?:PAGER|EDITOR|VISUAL|BROWSER|ASKPASS|_OPTIONS|_OPTS|_HOME)$/;
const CASELESS_SETTINGS = /^npm_config_|_proxy$/i;

const ANY_VALUE = /(?:)/;
/** In encodings such as GBK a backslash can be half of a character, which moves the ends of quoted text. */
const SAFE_LOCALE = /^(?:C|POSIX|\w+\.(?:UTF-8|utf8))?$/;
const NO_PAGER = /^(?:cat)?$/;

const EXPORTABLE: readonly (readonly [names: string, value: RegExp])[] = [
	["LANG LC_ALL LC_COLLATE LC_CTYPE LC_MESSAGES LC_NUMERIC LC_TIME", SAFE_LOCALE],
	["PAGER GIT_PAGER GH_PAGER MANPAGER SYSTEMD_PAGER BAT_PAGER AWS_PAGER", NO_PAGER],
	["TZ TERM COLUMNS LINES MANWIDTH CI NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE GREP_COLORS LS_COLORS", ANY_VALUE],
	["GH_REPO GH_TOKEN GITHUB_TOKEN GH_PROMPT_DISABLED GH_NO_UPDATE_NOTIFIER", ANY_VALUE],
	["AWS_PROFILE AWS_REGION AWS_DEFAULT_REGION CLOUDSDK_CORE_PROJECT", /^\w[\w-]*$/],
	["GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT", /^0$/],
	["HOMEBREW_NO_AUTO_UPDATE GIT_LITERAL_PATHSPECS GIT_NO_REPLACE_OBJECTS", /^1$/],
];
const EXPORTABLE_VALUES = new Map(EXPORTABLE.flatMap(([names, value]) => names.split(" ").map((n) => [n, value])));

export const EXPORTABLE_NAMES: readonly string[] = [...EXPORTABLE_VALUES.keys()];

export function isVariableName(text: string): boolean {
	return /^[A-Za-z_]\w*$/.test(text);
}

function isExportable(name: string, value: Value): boolean {
	const allowed = EXPORTABLE_VALUES.get(name);
	return allowed === ANY_VALUE || (allowed !== undefined && value.exact && allowed.test(value.text));
}

function isShellVariable(name: string): boolean {
	return SHELL_VARIABLES.has(name) || SHELL_FAMILIES.test(name);
}

/** Whether the shell inherits the variable with no line break in it. No proven command can then put one there. */
export function inheritsOneLine(name: string, cx: Context): boolean {
	const value = cx.options.environment?.[name];
	return typeof value === "string" && isVariableName(name) && !isShellVariable(name) && !/[\r\n]/.test(value);
}

function hasMeaning(name: string, cx: Context): boolean {
	return (
		isShellVariable(name) ||
		PROGRAM_SETTINGS.test(name) ||
		CASELESS_SETTINGS.test(name) ||
		EXPORTABLE_VALUES.has(name) ||
		typeof cx.options.environment?.[name] === "string"
	);
}

/** Judges a variable that programs will see. */
export function judgeExport(name: string, value: Value, at: Span, cx: Context): void {
	// Zsh evaluates what is assigned to these two.
	const isEvaluated = cx.dialect === "other" && (name === "COLUMNS" || name === "LINES") && !is(value, NUMERIC);
	if (isEvaluated || !isExportable(name, value) || (!is(value, ONE_LINE) && inheritsOneLine(name, cx)))
		cx.findings.unproven(`setting ${code(name)} can change what programs do`, at);
}

/** Judges an assignment to a shell variable, by any route. True if the variable is a plain one, worth tracking. */
export function judgeAssignment(name: string, value: Value, at: Span, cx: Context): boolean {
	if (!isVariableName(name)) cx.findings.unproven(`bash evaluates ${code(name)} when it is assigned to`, at);
	else if (cx.dialect === "other") cx.findings.unproven("variables are proven only in bash and sh", at);
	else if (!hasMeaning(name, cx)) return true;
	// Bash overwrites `_` after every command, so it is the usual place to throw a value away.
	else if (name !== "_") judgeExport(name, value, at, cx);
	return false;
}

export function assign(name: string, value: Value, at: Span, cx: Context): void {
	if (judgeAssignment(name, value, at, cx)) cx.variables.set(name, value);
}
