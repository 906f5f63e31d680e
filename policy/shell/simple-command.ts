import type { Assignment, Command, Redirection } from "unbash";
import { assign, judgeAssignment, judgeExport } from "../analysis/assignments.ts";
import type { Context } from "../analysis/context.ts";
import { ANYTHING, type Arg, concat, EMPTY, either, exactly, toArg, type Value } from "../analysis/value.ts";
import { invoke } from "../rules/invoke.ts";
import { mayHaveBraces } from "./braces.ts";
import { needsBash, needsPosix } from "./dialect.ts";
import { parameterValue } from "./expansions.ts";
import { judgeRedirect, keepsOutput } from "./redirects.ts";
import { expandText, expandWord } from "./words.ts";

/** Bash expands the words first, then the assignments, and then the redirects, wherever they stand. */
export function judgeSimpleCommand(node: Command, cx: Context): Value {
	const args: Arg[] = node.name ? [expandWord(node.name, cx)] : [];
	if (node.name) checkNoParenthesis(node.name.end, cx);
	let hasExtras = node.prefix.length > 0;
	for (const item of node.suffix) {
		if (item.type === "Word") args.push(expandWord(item, cx));
		else if (item.type === "Assignment") args.push(declaration(item, node, cx));
		else hasExtras = true;
	}
	if (hasExtras) return judgeWithExtras(node, args, cx);
	cx.variables.noteFallible();
	return args.length > 0 ? invoke(args, cx) : ANYTHING;
}

/** The parser takes a `(` after a command's name for the start of a function, and drops it if no `)` follows. */
function checkNoParenthesis(from: number, { source, findings }: Context): void {
	let pos = from;
	while (source[pos] === " " || source[pos] === "\t") pos++;
	if (source[pos] === "(")
		findings.refuse("the command is not valid bash (unexpected token '(')", { pos, end: pos + 1 });
}

/** Judges a simple command that has assignments or redirects. */
function judgeWithExtras({ prefix, redirects }: Command, args: readonly Arg[], cx: Context): Value {
	const name = args[0];
	if (!name && redirects.length === 0) {
		for (const item of prefix) if (item.type === "Assignment") judgeVariable(item, cx);
		return ANYTHING;
	}
	// Zsh runs a pager for it.
	if (!name) needsPosix("a redirect without a command", redirects[0] as Redirection, cx);
	// Nothing need be assigned if a redirect fails.
	cx.variables.openBranch();
	let inner = cx;
	for (const item of prefix) {
		if (item.type !== "Assignment") continue;
		if (!name) judgeVariable(item, cx);
		else if (item.name === "IFS" && name.exact && name.text === "read") {
			// This holds for that one builtin alone, and for what is expanded on the way to it.
			assignedValue(item, inner);
			inner = { ...cx, hasOwnSeparators: true };
		} else judgeExport(item.name, assignedValue(item, inner), item, cx);
	}
	const hasAssignments = prefix.some((item) => item.type === "Assignment");
	for (const redirect of redirects) {
		if (hasAssignments && (!name || cx.dialect !== "bash") && expands(redirect))
			cx.findings.unproven("shells differ on whether a redirect or an assignment comes first", redirect);
		judgeRedirect(redirect, inner);
	}
	cx.variables.noteFallible();
	const output = name ? invoke(args, cx) : ANYTHING;
	cx.variables.closeBranch();
	// It prints nothing if a redirect fails.
	return output !== ANYTHING && !hasAssignments && redirects.every(keepsOutput) ? either(output, EMPTY) : ANYTHING;
}

function expands(node: Redirection): boolean {
	return /[$`(]/.test(node.type === "HereDoc" ? node.body.text : (node.target?.text ?? ""));
}

function judgeVariable(node: Assignment, cx: Context): void {
	const value = assignedValue(node, cx);
	if (node.value.type === "Word") assign(node.name, value, node, cx);
	else if (judgeAssignment(node.name, ANYTHING, node, cx)) cx.variables.setArray(node.name, value);
}

/** The value of `name=value`, or what holds for each element of `name=(…)`. */
function assignedValue(node: Assignment, cx: Context): Value {
	if (node.append) needsBash("+=", node, cx);
	if (node.index) {
		cx.findings.unproven("bash evaluates the subscript of an assignment", node);
		expandText(node.index, cx);
	}
	if (node.value.type === "Word") {
		const before = node.append ? parameterValue(node.name, node, cx) : EMPTY;
		const value = expandText(node.value, cx);
		// Bash expands `~` after each colon of an assignment too, and an expansion may assign to the variable itself.
		return node.value.text.includes(":~") || (node.append && /\$[({[]/.test(node.value.text))
			? ANYTHING
			: concat(before, value);
	}
	needsBash("an array", node, cx);
	const elements: Value[] = node.value.elements.map((element) => {
		if (element.text[0] === "[") cx.findings.unproven("bash evaluates the subscript of an assignment", element);
		return expandWord(element, cx);
	});
	if (node.append) elements.push(parameterValue(`${node.name}[@]`, node, cx));
	return elements.length > 0 ? elements.reduce(either) : EMPTY;
}

/** An argument of `export` or its kin. Bash expands it like an assignment, if the builtin's name is written plainly. */
function declaration(node: Assignment, command: Command, cx: Context): Arg {
	const value = assignedValue(node, cx);
	if (mayHaveBraces(node.text)) cx.findings.unproven("bash expands the braces in this assignment", node);
	const isWhole = cx.dialect === "bash" && /^\w+$/.test(command.name?.text ?? "");
	const maySplit = !isWhole && /[$`*?[{]/.test(node.text);
	const known = node.value.type === "Word" && !maySplit ? value : ANYTHING;
	return toArg(concat(exactly(`${node.name}=`), known), node, maySplit);
}
