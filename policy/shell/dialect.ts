import type { Context } from "../context.ts";
import { code, type Span } from "../verdict.ts";

/** Marks syntax that another shell reads differently: to dash, `[[ a > b ]]` writes a file. */
export function needsBash(syntax: string, at: Span, cx: Context): void {
	if (cx.dialect !== "bash") cx.findings.unknown(`${code(syntax)} means something else outside bash`, at);
}

/** Marks syntax that is understood for bash and sh, but not for shells such as zsh and fish. */
export function needsPosix(syntax: string, at: Span, cx: Context): void {
	if (cx.dialect === "other") cx.findings.unknown(`${code(syntax)} is proven only in bash and sh`, at);
}

/** Marks syntax inside a substitution that bash 3.2, which macOS ships, does not parse when it looks for the `)`. */
export function endsEarly(syntax: string, at: Span, cx: Context): void {
	cx.findings.unknown(`${syntax} can move the end of a substitution in older versions of bash`, at);
}
