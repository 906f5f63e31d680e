import {
	type AndOr,
	type Command,
	type CompoundList,
	type For,
	type ParsedScript,
	type Pipeline,
	type PipelineNode,
	parse,
	type Statement,
} from "unbash";
import { assign } from "../analysis/assignments.ts";
import type { Context } from "../analysis/context.ts";
import { TOO_DEEP } from "../analysis/findings.ts";
import { ANYTHING, either, type Value } from "../analysis/value.ts";
import { code, type Span } from "../verdict.ts";
import { judgeArithmetic, judgeArithmeticFor } from "./arithmetic.ts";
import { judgeCondition } from "./conditions.ts";
import { checkDeniedText } from "./denied.ts";
import { endsEarly, needsBash, needsPosix } from "./dialect.ts";
import { findTooDeep } from "./limits.ts";
import { judgeRedirect } from "./redirects.ts";
import { judgeSimpleCommand } from "./simple-command.ts";
import { expandText, expandWord } from "./words.ts";

/**
 * A NUL, a carriage return, the two characters that bash marks quoting with, or a line continuation that may split a
 * token: one that neither follows a blank nor stands between an operator or a quote and a blank.
 */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these characters are what it looks for.
const ODD_TEXT = /[\0\r\x01\x7f]|\\\n(?<=(?:[^ \t\n]|\\[ \t])\\\n)(?!(?<=[|&;'"]\\\n)[ \t])/;

/** Much quicker to look for. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: as above.
const ODD_START = /[\0\r\x01\x7f\n]/;

/** Parses and judges `cx.source`. */
export function judgeSource(cx: Context): void {
	const { source, findings, variables } = cx;
	const tooDeep = findTooDeep(source);
	if (tooDeep) findings.refuse(TOO_DEEP, tooDeep);
	const odd = ODD_START.test(source) && ODD_TEXT.exec(source);
	if (odd) {
		const nul = source.indexOf("\0");
		if (nul >= 0) findings.refuse("the command contains a NUL character", { pos: nul, end: nul + 1 });
		const what = odd[0].length > 1 ? "a line continuation inside a word" : "a control character";
		findings.unproven(`${odd[0] === "\r" ? "a carriage return" : what} can hide syntax`, {
			pos: odd.index,
			end: odd.index + odd[0].length,
		});
	}
	checkDeniedText({ pos: 0, end: source.length }, cx);
	const isFed = cx.options.transport === "stdin" && !findings.nested;
	const statements = statementsOf(parse(source), cx);
	for (const statement of statements) {
		let before = statement.pos - 1;
		while (source[before] === " " || source[before] === "\t") before--;
		if (source[before] === "\n") {
			variables.endLine(source[before - 1] !== "\\");
			if (isFed) checkNotEaten(statement, cx);
		}
		judgeStatement(statement, cx);
	}
	const end = statements.at(-1)?.end ?? 0;
	if (isFed && /\n[ \t]*#/.test(source.slice(end))) checkNotEaten({ pos: end, end: source.length }, cx);
}

/** A shell that is fed its script takes one line at a time, and leaves the rest to whatever reads its input. */
function checkNotEaten(at: Span, { findings }: Context): void {
	if (findings.mayReadInput)
		findings.unproven(
			"this shell gets the command as its input, so an earlier line could read part of a later one",
			at,
		);
}

/** Judges the script of a substitution, and returns what is known of its output. */
export function judgeTree(script: ParsedScript, cx: Context): Value {
	checkDeniedText(script, cx);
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
	if (background) cx.findings.hasJob = true;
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
	if (cx.findings.isSettled) return ANYTHING;
	checkDeniedText(node, cx);
	if (node.type === "Command") return judgeSimpleCommand(node, cx);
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
	const { isPiped } = cx;
	let output = ANYTHING;
	for (const command of node.commands) {
		output = judgeInSubshell(command, cx);
		cx.isPiped = true;
	}
	cx.isPiped = isPiped;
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
			// Zsh ends a group at a `}` that is an argument to bash.
			if (cx.dialect === "other" && cx.source.indexOf("}", node.pos) < node.end - 1) needsPosix("}", node, cx);
			judgeStatements(node.body.commands, cx);
			break;
		case "Subshell":
			if (cx.source[node.pos + 1] === "(") cx.findings.unproven("bash may take `((` for arithmetic", node);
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
			cx.findings.unproven(what, node);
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
