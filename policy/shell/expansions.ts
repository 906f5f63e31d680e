import type {
	ArithmeticCommandExpansion,
	CommandExpansionPart,
	ParameterExpansionPart,
	ProcessSubstitutionPart,
	Word,
} from "unbash";
import { assign } from "../assignments.ts";
import type { Context } from "../context.ts";
import { ANYTHING, COUNT, either, SOLID, something, TEMPORARY, type Value } from "../value.ts";
import { code } from "../verdict.ts";
import { judgeArithmetic } from "./arithmetic.ts";
import { needsBash, needsPosix } from "./dialect.ts";
import { judgeTree } from "./syntax.ts";
import { expandText } from "./words.ts";

/** No proven command can assign these, and the user chose them, so they are taken to be sane. */
export const HOME: Value = something(SOLID, "/");
const BUILT_IN = new Map<string, Value>([
	["HOME", HOME],
	["PWD", something(0, "/")],
	["TMPDIR", something(TEMPORARY)],
	...["?", "#", "$", "RANDOM", "PPID", "UID", "EUID", "LINENO", "SECONDS"].map((name) => [name, COUNT] as const),
]);

/** Quotes and escapes inside `${…}` follow rules that change with the surrounding quotes and the bash version. */
const AMBIGUOUS_OPERAND = /\$['"]|'.*[$`}"].*'|^[^']*'[^']*$/s;
const MAX_OPERAND_LENGTH = 512;

export function parameterValue(name: string, cx: Context): Value {
	return cx.variables.get(name) ?? BUILT_IN.get(name) ?? ANYTHING;
}

/** Judges the script inside `$(…)`, backticks or `<(…)`, and returns what is known of its output. */
export function substitute(
	node: CommandExpansionPart | ArithmeticCommandExpansion | ProcessSubstitutionPart,
	cx: Context,
): Value {
	const { script, text } = node;
	needsPosix("a substitution", node, cx);
	if (text[0] === "`" ? text.includes("\\") : text[1] !== "(")
		cx.findings.unknown(`${code(text)} is not followed`, node);
	cx.findings.enter(node);
	if (!script) cx.findings.refuse("the command has a substitution that cannot be parsed", node);
	cx.variables.openBranch();
	let output = ANYTHING;
	const { source } = script;
	if (source === undefined) output = judgeTree(script, cx);
	else cx.findings.within(node, () => judgeTree(script, { ...cx, source }));
	cx.variables.closeBranch();
	cx.findings.leave();
	return output;
}

/** Judges `${…}`. For `${name[@]}` the result holds for each element. */
export function expandParameter(node: ParameterExpansionPart, cx: Context): Value {
	const { parameter, prefix, index, operation } = node;
	needsPosix(node.text, node, cx);
	if (node.text === `\${${parameter}}` && /^(?:[A-Za-z_]\w*|\d+|[-@*#?$!])$/.test(parameter))
		return parameterValue(parameter, cx);

	cx.findings.enter(node);
	cx.variables.noteFallibleExpansion();
	if (prefix === "!" || !/^(?:\w+|[-@*#?$!])$/.test(parameter))
		cx.findings.unknown(`bash evaluates ${code(node.text)} as a name`, node);
	const isList = index?.text === "@" || index?.text === "*";
	if (index && !isList) judgeArithmetic(index.text, node, cx, index);
	const plain = isList ? cx.variables.getElements(parameter) : index ? ANYTHING : parameterValue(parameter, cx);
	const value = operation ? applyOperation(node, plain, cx) : index?.text === "*" ? ANYTHING : plain;
	cx.findings.leave();
	return prefix === "#" ? COUNT : value;
}

function applyOperation(node: ParameterExpansionPart, value: Value, cx: Context): Value {
	const { operation } = node;
	switch (operation?.type) {
		case "Default": {
			const operand = expandOperand(operation.operand, cx);
			if (operation.operator.endsWith("=")) assign(node.parameter, ANYTHING, node, cx);
			// Inside double quotes, quotes, backslashes and `~` in the operand are kept as they are.
			const isPlain = !node.index && !/['"\\~]|\$\{?@|\[@\]/.test(operation.operand.text);
			return operation.operator.endsWith("-") && isPlain ? either(value, operand) : ANYTHING;
		}
		case "Remove":
		case "CaseModification":
			if (operation.operand) expandOperand(operation.operand, cx);
			break;
		case "Replace":
			expandOperand(operation.pattern, cx);
			expandOperand(operation.replacement, cx);
			break;
		case "Slice":
			needsBash(node.text, node, cx);
			for (const bound of [operation.offset, operation.length]) if (bound) judgeArithmetic(bound.text, node, cx, bound);
			break;
		default:
			cx.findings.unknown(`bash may evaluate the text of ${code(node.text)}`, node);
	}
	return ANYTHING;
}

function expandOperand(word: Word, cx: Context): Value {
	const { text } = word;
	if (text.length > MAX_OPERAND_LENGTH ? /['"]/.test(text) : AMBIGUOUS_OPERAND.test(text)) {
		cx.findings.unknown(`the quotes in ${code(text)} are read differently by different shells`, word);
	}
	return expandText(word, cx);
}
