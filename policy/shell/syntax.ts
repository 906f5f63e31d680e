import {
	type AndOr,
	type Assignment,
	type Command,
	type CompoundList,
	type For,
	type ParsedScript,
	type Pipeline,
	type PipelineNode,
	parse,
	type Redirection,
	type Statement,
} from "unbash";
import { assign, judgeAssignment, judgeExport } from "../assignments.ts";
import type { Context } from "../context.ts";
import { MAX_DEPTH, TOO_DEEP } from "../findings.ts";
import { invoke } from "../invoke.ts";
import { ANYTHING, type Arg, concat, EMPTY, either, exactly, toArg, type Value } from "../value.ts";
import { code } from "../verdict.ts";
import { judgeArithmetic, judgeArithmeticFor } from "./arithmetic.ts";
import { mayHaveBraces } from "./braces.ts";
import { judgeCondition } from "./conditions.ts";
import { endsEarly, needsBash } from "./dialect.ts";
import { parameterValue } from "./expansions.ts";
import { judgeRedirect, keepsOutput } from "./redirects.ts";
import { expandText, expandWord } from "./words.ts";

/**
 * A NUL, a carriage return, the two characters that bash marks quoting with, or a line continuation that may split a
 * token: one that neither follows a blank nor stands between an operator or a quote and a blank.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these characters are what it looks for.
const ODD_TEXT = /[\0\r\x01\x7f]|\\\n(?<=(?:[^ \t\n]|\\[ \t])\\\n)(?!(?<=[|&;'"]\\\n)[ \t])/;

const SHORT_TEXT = 1024;

/** Parses and judges `cx.source`. */
export function judgeSource(cx: Context): void {
	const { source, findings, variables } = cx;
	if (source.length > SHORT_TEXT) checkNesting(cx);
	const odd = ODD_TEXT.exec(source);
	if (odd) {
		const nul = source.indexOf("\0");
		if (nul >= 0) findings.refuse("the command contains a NUL character", { pos: nul, end: nul + 1 });
		const what = odd[0].length > 1 ? "a line continuation inside a word" : "a control character";
		findings.unknown(`${odd[0] === "\r" ? "a carriage return" : what} can hide syntax`, {
			pos: odd.index,
			end: odd.index + odd[0].length,
		});
	}
	for (const statement of statementsOf(parse(source), cx)) {
		let before = statement.pos - 1;
		while (source[before] === " " || source[before] === "\t") before--;
		if (source[before] === "\n") variables.endLine(source[before - 1] !== "\\");
		judgeStatement(statement, cx);
	}
}

/** The parser scans the rest of the text again for each open substitution, so a long run of them is refused unparsed. */
function checkNesting({ source, findings }: Context): void {
	let depth = 0;
	for (const { 0: token, index } of source.matchAll(/[$<>]\(|\)/g)) {
		depth = token === ")" ? Math.max(0, depth - 1) : depth + 1;
		if (depth > MAX_DEPTH) findings.refuse(TOO_DEEP, { pos: index, end: index + token.length });
	}
}

/** Judges the script of a substitution, and returns what is known of its output. */
export function judgeTree(script: ParsedScript, cx: Context): Value {
	return judgeStatements(statementsOf(script, cx), cx);
}

function statementsOf(script: ParsedScript, cx: Context): readonly Statement[] {
	const error = script.errors?.[0];
	if (!error) return script.commands;
	const pos = Math.max(0, Math.min(error.pos, cx.source.length - 1));
	const isTooDeep = script.errors.some(({ message }) => /^maximum .*nesting/.test(message));
	const reason = isTooDeep ? TOO_DEEP : `the command is not valid bash (${error.message.slice(0, 80)})`;
	return cx.findings.refuse(reason, { pos, end: pos + 1 });
}

function judgeStatements(statements: readonly Statement[], cx: Context): Value {
	let output = ANYTHING;
	for (const statement of statements) output = judgeStatement(statement, cx);
	return statements.length === 1 ? output : ANYTHING;
}

function judgeStatement({ command, background }: Statement, cx: Context): Value {
	return background ? judgeInSubshell(command, cx) : judgeNode(command, cx);
}

function judgeInSubshell(node: PipelineNode | AndOr, cx: Context): Value {
	const { inTemporaryFolder } = cx;
	cx.variables.openBranch();
	const output = judgeNode(node, cx);
	cx.variables.closeBranch();
	cx.inTemporaryFolder = inTemporaryFolder;
	return output;
}

function judgeBranch(list: CompoundList | undefined, cx: Context): void {
	if (!list) return;
	cx.variables.openBranch();
	judgeStatements(list.commands, cx);
	cx.variables.closeBranch();
}

function judgeNode(node: PipelineNode | AndOr, cx: Context): Value {
	if (node.type === "Command") return judgeCommand(node, cx);
	if (node.type === "Pipeline") return judgePipeline(node, cx);
	if (node.type === "AndOr") judgeAndOr(node, cx);
	else {
		cx.findings.enter(node);
		judgeCompound(node, cx);
		cx.findings.leave();
	}
	return ANYTHING;
}

function judgePipeline(node: Pipeline, cx: Context): Value {
	if (node.operators.includes("|&")) needsBash("|&", node, cx);
	for (const prefix of node.prefixes) if (prefix.type === "Time") needsBash("time", prefix, cx);
	if (node.commands.length > 1) cx.findings.feedsInput = true;
	let output = ANYTHING;
	for (const command of node.commands) output = judgeInSubshell(command, cx);
	return node.prefixes.length === 0 ? output : ANYTHING;
}

/** A command that follows `&&` can rely on the one before it only if that one followed `&&` too, or came first. */
function judgeAndOr({ commands, operators }: AndOr, cx: Context): void {
	commands.forEach((command, index) => {
		const continuesChain = operators[index - 1] === "&&" && operators[index - 2] === "&&";
		if (index > 0 && !continuesChain) {
			if (index > 1) cx.variables.closeBranch();
			cx.variables.openBranch();
		}
		judgeNode(command, cx);
	});
	if (commands.length > 1) cx.variables.closeBranch();
}

function judgeCompound(node: Exclude<PipelineNode, Command | Pipeline>, cx: Context): void {
	switch (node.type) {
		case "BraceGroup":
			judgeStatements(node.body.commands, cx);
			break;
		case "Subshell":
			if (cx.source[node.pos + 1] === "(") cx.findings.unknown("bash may take `((` for arithmetic", node);
			judgeBranch(node.body, { ...cx });
			break;
		case "Redirected":
			for (const redirect of node.redirects) judgeRedirect(redirect, cx);
			// The body does not run if a redirect fails.
			cx.variables.openBranch();
			judgeCompound(node.command, cx);
			cx.variables.closeBranch();
			break;
		case "If":
			judgeStatements(node.clause.commands, cx);
			judgeBranch(node.then, cx);
			for (const elif of node.elif) {
				judgeBranch(elif.clause, cx);
				judgeBranch(elif.then, cx);
			}
			judgeBranch(node.else, cx);
			break;
		case "Case":
			if (cx.inSubstitution) endsEarly("`case`", node, cx);
			expandText(node.word, cx);
			for (const item of node.items) {
				for (const pattern of item.pattern) expandText(pattern, cx);
				judgeBranch(item.body, cx);
			}
			break;
		case "For":
			judgeFor(node, cx);
			break;
		case "While":
			cx.variables.inLoop(() => {
				judgeStatements(node.clause.commands, cx);
				judgeStatements(node.body.commands, cx);
			});
			break;
		case "ArithmeticFor":
			judgeArithmeticFor(node, cx, () => judgeBranch(node.body, cx));
			break;
		case "ArithmeticCommand":
			needsBash("((", node, cx);
			judgeArithmetic(node.body, node, cx, node.expression);
			break;
		case "TestCommand":
			needsBash("[[", node, cx);
			judgeCondition(node.expression, cx);
			break;
		default: {
			const what =
				node.type === "Function"
					? "a function can change what a name means"
					: `${code(node.type.toLowerCase())} is not followed`;
			cx.findings.unknown(what, node);
			if (node.type === "Select") for (const word of node.wordlist ?? []) expandWord(word, cx);
			if (node.body.type === "CompoundList") judgeBranch(node.body, cx);
			else judgeNode(node.body, cx);
		}
	}
}

function judgeFor(node: For, cx: Context): void {
	const items: Value[] = node.wordlist?.map((word) => expandWord(word, cx)) ?? [];
	const value = items.length > 0 ? items.reduce(either) : ANYTHING;
	cx.variables.inLoop(() => {
		assign(node.name.text, value, node.name, cx);
		judgeStatements(node.body.commands, cx);
	});
}

/** Bash expands the words first, then the assignments, and then the redirects, wherever they stand. */
function judgeCommand(node: Command, cx: Context): Value {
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
			cx.findings.unknown("shells differ on whether a redirect or an assignment comes first", redirect);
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
		cx.findings.unknown("bash evaluates the subscript of an assignment", node);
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
		if (element.text[0] === "[") cx.findings.unknown("bash evaluates the subscript of an assignment", element);
		return expandWord(element, cx);
	});
	if (node.append) elements.push(parameterValue(`${node.name}[@]`, node, cx));
	return elements.length > 0 ? elements.reduce(either) : EMPTY;
}

/** An argument of `export` or its kin. Bash expands it like an assignment, if the builtin's name is written plainly. */
function declaration(node: Assignment, command: Command, cx: Context): Arg {
	const value = assignedValue(node, cx);
	if (mayHaveBraces(node.text)) cx.findings.unknown("bash expands the braces in this assignment", node);
	const isWhole = cx.dialect === "bash" && /^\w+$/.test(command.name?.text ?? "");
	const maySplit = !isWhole && /[$`*?[{]/.test(node.text);
	const known = node.value.type === "Word" && !maySplit ? value : ANYTHING;
	return toArg(concat(exactly(`${node.name}=`), known), node, maySplit);
}
