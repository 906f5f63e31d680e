import type { Context, Dialect } from "../analysis/context.ts";
import { code, type Span } from "../verdict.ts";
import { endsAlike } from "./counting.ts";

export function dialectOf(shellPath: string): Dialect {
	const name = shellPath.replace(/^.*[/\\]|\.exe$/gi, "");
	return /^bash[-\d.]*$/i.test(name) ? "bash" : /^(?:sh|dash|ash)$/i.test(name) ? "posix" : "other";
}

/** Marks syntax that another shell reads differently: to dash, `[[ a > b ]]` writes a file. */
export function needsBash(syntax: string, at: Span, cx: Context): void {
	if (cx.dialect !== "bash") cx.findings.unproven(`${code(syntax)} means something else outside bash`, at);
}

/** Marks syntax that is understood for bash and sh, but not for shells such as zsh and fish. */
export function needsPosix(syntax: string, at: Span, cx: Context): void {
	if (cx.dialect === "other") cx.findings.unproven(`${code(syntax)} is proven only in bash and sh`, at);
}

/** Marks an expansion that bash 3.2 may end elsewhere than the parser did. */
export function checkEnd(node: Span & { readonly text: string }, cx: Context): void {
	if (!endsAlike(node.text))
		cx.findings.unproven(`older versions of bash may find another end for ${code(node.text)}`, node);
}

/** Marks syntax inside a substitution that bash 3.2, which macOS ships, does not parse when it looks for the `)`. */
export function endsEarly(syntax: string, at: Span, cx: Context): void {
	cx.findings.unproven(`${syntax} can move the end of a substitution in older versions of bash`, at);
}
