import type { HereDoc, Redirect, Redirection } from "unbash";
import type { Context } from "../analysis/context.ts";
import { judgeOutput, namesSocket } from "../analysis/paths.ts";
import type { Arg } from "../analysis/value.ts";
import { code } from "../verdict.ts";
import { endsEarly, needsBash, needsPosix } from "./dialect.ts";
import { expandHeredoc, expandText, expandWord } from "./words.ts";

const PLAIN_DELIMITER = /^(?:\\?[\w.-]+|'[ -&(-~]+'|"[\w .-]+")$/;

/**
 * Besides refusing output files, this keeps one invariant: descriptors 1 and 2 only ever point at each other, a pipe
 * or /dev/null. Otherwise `echo x 1<a.txt >/dev/stdout` would reopen a.txt for writing.
 */
export function judgeRedirect(node: Redirection, cx: Context): void {
	const { descriptor, operator } = node;
	if (descriptor?.type === "FileDescriptorVariable") cx.findings.unproven("this redirect assigns to a variable", node);
	const number = descriptor?.type === "FileDescriptor" ? descriptor.value : operator[0] === "<" ? 0 : 1;
	if (descriptor && descriptor.end - descriptor.pos > 1) {
		// Bash reads a number too large for a descriptor as an argument, and dash any number of two digits.
		cx.findings.unproven("a descriptor of several digits may be read as an argument", node);
	}
	if (number === 0) cx.findings.feedsInput = true;
	// `$(< /dev/stdin)` reads without any program.
	if (operator[0] === "<") cx.findings.mayReadInput = true;
	const isOutputStream = number === 1 || number === 2;
	if (isOutputStream && operator[0] === "<" && operator !== "<&") reopens(node, cx);

	if (node.type === "HereDoc") judgeHeredoc(node, cx);
	else if (!node.target) cx.findings.refuse(`${code(operator)} has no target`, node);
	else if (node.type === "HereString") {
		needsBash("<<<", node, cx);
		expandText(node.target, cx);
	} else judgeTarget(node, expandWord(node.target, cx), isOutputStream, cx);
}

/** Whether a command with this redirect still prints only its own standard output. */
export function keepsOutput(node: Redirection): boolean {
	return node.type !== "Redirect" || node.operator === "<" || node.target?.text === "/dev/null";
}

function reopens(node: Redirection, cx: Context): void {
	cx.findings.unproven("this redirect lets `/dev/stdout` or `/dev/stderr` reach a file", node);
}

function judgeTarget(node: Redirect, target: Arg, isOutputStream: boolean, cx: Context): void {
	const { operator } = node;
	if (operator[0] === "&") needsBash(operator, node, cx);
	if (operator === "<") {
		if (/^\d*-\d*$/.test(target.text)) needsPosix(`<${target.text}>`, node, cx);
		// A path known only at run time can at most connect: the invariant above leaves no way to send anything.
		if (namesSocket(target.text) || (!target.exact && cx.findings.mentionsSocket)) {
			cx.findings.unproven("this redirect opens a network connection", node);
		}
	} else if (operator === "<&" || (operator === ">&" && (!target.exact || /^(?:\d+-?|-)$/.test(target.text)))) {
		const source = target.exact ? target.text : undefined;
		// To zsh, `>&3-` names a file.
		if (source && source.length > 1) needsBash(`${operator}${source}`, node, cx);
		if (source === undefined) cx.findings.unproven("the target of this redirect is known only at run time", node);
		else if (/^0*[12]-$/.test(source) || (isOutputStream && source !== "1" && source !== "2")) reopens(node, cx);
	} else {
		judgeOutput(`${operator} ${node.target?.text}`, target, cx, node);
	}
}

function judgeHeredoc(node: HereDoc, cx: Context): void {
	const { delimiter, body } = node;
	if (!delimiter || !node.closing) cx.findings.refuse("a heredoc is not closed", node);
	needsPosix("<<", node, cx);
	if (!PLAIN_DELIMITER.test(delimiter.text)) cx.findings.unproven("where this heredoc ends is not certain", node);
	if (cx.inSubstitution && /[()'"`]|\\\n/.test(body.text))
		endsEarly("a heredoc with quotes, parentheses or continued lines", node, cx);
	if (delimiter.quoted) return;
	// Bash joins continued lines before it looks for the delimiter.
	if (body.text.includes("\\\n")) cx.findings.unproven("a line continuation can move the end of a heredoc", node);
	expandHeredoc(body, cx);
}
