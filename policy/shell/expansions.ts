import type {
	ArithmeticCommandExpansion,
	CommandExpansionPart,
	ParameterExpansionPart,
	ProcessSubstitutionPart,
	Word,
} from "unbash";
import { assign, inheritsOneLine } from "../analysis/assignments.ts";
import type { Context } from "../analysis/context.ts";
import {
	ANYTHING,
	COUNT,
	EMPTY,
	either,
	ONE_LINE,
	SOLID,
	something,
	startOf,
	TEMPORARY,
	type Value,
} from "../analysis/value.ts";
import { code, type Span } from "../verdict.ts";
import { judgeArithmetic } from "./arithmetic.ts";
import { checkEnd, needsBash, needsPosix } from "./dialect.ts";
import { judgeTree } from "./syntax.ts";
import { expandText } from "./words.ts";

/** No proven command can assign these, and the user chose them, so they are taken to be sane. */
export const HOME: Value = something(SOLID, "/");
const BUILT_IN = new Map<string, Value>([
	["HOME", HOME],
	["PWD", something(0, "/")],
	["TMPDIR", something(TEMPORARY)],
	...["?", "#", "$", "PPID"].map((name) => [name, COUNT] as const),
]);
const INHERITED_LINE = something(ONE_LINE);
/** Dash leaves these empty. */
const BASH_COUNTS = new Set(["RANDOM", "UID", "EUID", "LINENO", "SECONDS", "PIPESTATUS[@]"]);

/** `name[@]` gives what holds for each element of an array. */
export function parameterValue(name: string, at: Span, cx: Context): Value {
	const value = cx.variables.get(name);
	if (value) cx.findings.countExpanded(value.text.length, at);
	return value ?? BUILT_IN.get(name) ?? unassignedValue(name, cx);
}

function unassignedValue(name: string, cx: Context): Value {
	if (cx.dialect === "bash" && BASH_COUNTS.has(name)) return COUNT;
	return inheritsOneLine(name, cx) ? INHERITED_LINE : ANYTHING;
}

/** Judges the script inside `$(…)`, backticks or `<(…)`, and returns what is known of its output. */
export function substitute(
	node: CommandExpansionPart | ArithmeticCommandExpansion | ProcessSubstitutionPart,
	cx: Context,
): Value {
	const { script, text } = node;
	needsPosix("a substitution", node, cx);
	// Whether `$((` opens arithmetic is a guess, which bash need not make the way the parser did.
	if (text[0] === "`" ? text.includes("\\") : text[1] !== "(" || text[2] === "(")
		cx.findings.unproven(`${code(text)} is not followed`, node);
	if (text[0] !== "`") checkEnd(node, cx);
	cx.findings.enter(node);
	if (!script) cx.findings.refuse("the command has a substitution that cannot be parsed", node);
	cx.variables.openBranch();
	let output = ANYTHING;
	const inner = {
		...cx,
		source: script.source ?? cx.source,
		inSubstitution: true,
		isPiped: cx.isPiped || text[0] === ">",
	};
	if (script.source === undefined) output = judgeTree(script, inner);
	else cx.findings.within(node, () => judgeTree(script, inner));
	cx.variables.closeBranch();
	cx.findings.leave();
	// What runs in `>(…)` prints into this substitution too.
	return output !== ANYTHING && text.includes(">(") ? ANYTHING : output;
}

/** Judges `${…}`. For `${name[@]}` the result holds for each element. */
export function expandParameter(node: ParameterExpansionPart, cx: Context): Value {
	const { parameter, prefix, index, operation, text } = node;
	needsPosix(text, node, cx);
	const isName = /^(?:[A-Za-z_]\w*|\d+|[-@*#?$!])$/.test(parameter);
	if (isName && text === `\${${parameter}}`) return parameterValue(parameter, node, cx);
	// Only `declare -A` makes an array whose keys are not numbers.
	if (text === `\${!${parameter}[@]}` && cx.variables.get(parameter)) return COUNT;

	checkEnd(node, cx);
	cx.findings.enter(node);
	cx.variables.noteFallible();
	if (prefix === "!" || !isName) cx.findings.unproven(`bash evaluates ${code(text)} as a name`, node);
	if (index && index.text !== "@" && index.text !== "*") judgeArithmetic(index.text, node, cx, index);
	let value = parameterValue(index ? `${parameter}[@]` : parameter, node, cx);
	if (index && index.text !== "@") value = index.text === "*" ? ANYTHING : either(value, EMPTY);
	if (operation) value = applyOperation(node, value, cx);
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
			if (operation.operator[0] === "%") return startOf(value);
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
			cx.findings.unproven(`bash may evaluate the text of ${code(node.text)}`, node);
	}
	return ANYTHING;
}

function expandOperand(word: Word, cx: Context): Value {
	if (hasAmbiguousQuotes(word.text))
		cx.findings.unproven(`the quotes in ${code(word.text)} are read differently by different shells`, word);
	return expandText(word, cx);
}

/** Quotes inside `${…}` follow rules that change with the surrounding quotes and the bash version. */
function hasAmbiguousQuotes(text: string): boolean {
	if (/\$['"]/.test(text)) return true;
	const first = text.indexOf("'");
	const last = text.lastIndexOf("'");
	return first >= 0 && (text.split("'").length % 2 === 0 || /[$`}"\\]/.test(text.slice(first, last)));
}
