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
	type Statement,
} from "unbash";
import { assign, judgeAssignment, judgeExport } from "../assignments.ts";
import type { Context } from "../context.ts";
import { invoke } from "../invoke.ts";
import { ANYTHING, type Arg, concat, EMPTY, either, exactly, toArg, type Value } from "../value.ts";
import { code } from "../verdict.ts";
import { judgeArithmetic, judgeArithmeticFor } from "./arithmetic.ts";
import { judgeCondition } from "./conditions.ts";
import { needsBash } from "./dialect.ts";
import { judgeRedirect, keepsOutput } from "./redirects.ts";
import { expandText, expandWord } from "./words.ts";

/** A NUL, a carriage return, or a line continuation that does not follow a blank, and so may split a token. */
const ODD_TEXT = /[\0\r]|\\\n(?<=(?:[^ \t\n]|\\[ \t])\\\n)/;

/** Parses and judges `cx.source`. */
export function judgeSource(cx: Context): void {
	const odd = ODD_TEXT.exec(cx.source);
	if (odd) {
		const at = { pos: odd.index, end: odd.index + odd[0].length };
		if (cx.source.includes("\0")) cx.findings.refuse("the command contains a NUL character", at);
		cx.findings.unknown(
			`${odd[0] === "\r" ? "a carriage return" : "a line continuation inside a word"} can hide syntax`,
			at,
		);
	}
	judgeTree(parse(cx.source), cx);
}

/** Judges a parsed script, and returns what is known of its output. */
export function judgeTree(script: ParsedScript, cx: Context): Value {
	const error = script.errors?.[0];
	if (error) {
		const pos = Math.max(0, Math.min(error.pos, cx.source.length - 1));
		cx.findings.refuse(`the command is not valid bash (${error.message.slice(0, 80)})`, { pos, end: pos + 1 });
	}
	return judgeStatements(script.commands, cx);
}

function judgeStatements(statements: readonly Statement[], cx: Context): Value {
	let output = ANYTHING;
	for (const statement of statements) {
		if (statement.background) cx.variables.openBranch();
		output = judgeNode(statement.command, cx);
		if (statement.background) cx.variables.closeBranch();
	}
	return statements.length === 1 ? output : ANYTHING;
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
	let output = ANYTHING;
	for (const command of node.commands) {
		cx.variables.openBranch();
		output = judgeNode(command, cx);
		cx.variables.closeBranch();
	}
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
			judgeBranch(node.body, cx);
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
		if (judgeAssignment(node.name.text, value, node.name, cx)) cx.variables.setCounter(node.name.text, value);
		judgeStatements(node.body.commands, cx);
	});
}

function judgeCommand(node: Command, cx: Context): Value {
	const args: Arg[] = node.name ? [expandWord(node.name, cx)] : [];
	let redirected = false;
	let outputKept = true;
	for (const item of node.suffix) {
		if (item.type === "Word") args.push(expandWord(item, cx));
		else if (item.type === "Assignment") args.push(declaration(item, cx));
		else {
			redirected = true;
			outputKept &&= keepsOutput(item);
			judgeRedirect(item, cx);
		}
	}
	if (node.prefix.length > 0) {
		outputKept = false;
		judgePrefix(node, args[0], redirected, cx);
	}
	if (args.length === 0) return ANYTHING;
	if (!redirected && node.prefix.length === 0) return invoke(args, cx);
	// A builtin that assigns does not run if a redirect fails.
	cx.variables.openBranch();
	const output = invoke(args, cx);
	cx.variables.closeBranch();
	return outputKept ? output : ANYTHING;
}

function judgePrefix(node: Command, name: Arg | undefined, redirected: boolean, cx: Context): void {
	const assignments = node.prefix.filter((item) => item.type === "Assignment");
	const mayNotHold = name !== undefined || redirected || assignments.length < node.prefix.length;
	if (mayNotHold) cx.variables.openBranch();
	for (const assignment of assignments) {
		const value = assignedValue(assignment, cx);
		if (name) {
			// `IFS= read` holds for that one builtin alone.
			const splitsInput = assignment.name === "IFS" && name.exact && name.text === "read";
			if (!splitsInput) judgeExport(assignment.name, value, assignment, cx);
		} else if (assignment.value.type === "Word") assign(assignment.name, value, assignment, cx);
		else if (judgeAssignment(assignment.name, ANYTHING, assignment, cx)) cx.variables.setArray(assignment.name, value);
	}
	if (mayNotHold) cx.variables.closeBranch();
	for (const item of node.prefix) {
		if (item.type === "Assignment") continue;
		if (assignments.length > 0 && !name)
			cx.findings.unknown("shells differ on whether a redirect or an assignment comes first", item);
		judgeRedirect(item, cx);
	}
}

/** The value of `name=value`, or what holds for each element of `name=(…)`. */
function assignedValue(node: Assignment, cx: Context): Value {
	if (node.append) needsBash("+=", node, cx);
	if (node.index) {
		cx.findings.unknown("bash evaluates the subscript of an assignment", node);
		expandText(node.index, cx);
	}
	let value: Value;
	if (node.value.type === "Word") {
		// Bash expands `~` after each colon of an assignment too.
		value = expandText(node.value, cx);
		if (node.value.text.includes(":~")) value = ANYTHING;
	} else {
		needsBash("an array", node, cx);
		const elements: Value[] = node.value.elements.map((element) => {
			if (element.text[0] === "[") cx.findings.unknown("bash evaluates the subscript of an assignment", element);
			return expandWord(element, cx);
		});
		value = elements.length > 0 ? elements.reduce(either) : EMPTY;
	}
	return node.append ? ANYTHING : value;
}

/** An argument of `export` or its kin, which bash expands like an assignment. */
function declaration(node: Assignment, cx: Context): Arg {
	const value = assignedValue(node, cx);
	return toArg(concat(exactly(`${node.name}=`), node.value.type === "Word" ? value : ANYTHING), node);
}
