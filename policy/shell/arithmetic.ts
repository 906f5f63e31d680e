import { type ArithmeticFor, forEachChild, type SyntaxNode } from "unbash";
import { assign, judgeAssignment } from "../assignments.ts";
import type { Context } from "../context.ts";
import { INTEGER, is, NUMERIC } from "../value.ts";
import { code, type Span } from "../verdict.ts";
import { needsBash } from "./dialect.ts";
import { parameterValue, substitute } from "./expansions.ts";

/** Operators and blanks, a number, a length, or a variable. No two operands may touch, or they would form a name. */
const TOKEN =
	/[-+*/%<>=!&|^~?:(),\s]+|(?:\d+|\$\{#\w+(?:\[[@*]\])?\}|\$\{(\w+)\}|\$([A-Za-z_]\w*|[?#])|([A-Za-z_]\w*))(?![\w$])/y;
const ASSIGNS = /\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)/;
const SETS_VARIABLE = /^\s*([A-Za-z_]\w*)\s*=(?!=)/;

/**
 * Bash evaluates the value of a variable in arithmetic as arithmetic again, and runs the substitutions in any subscript
 * that it meets there. So every operand must be known to be a number. `tree` is only searched for substitutions.
 */
export function judgeArithmetic(expression: string, at: Span, cx: Context, tree?: SyntaxNode): void {
	cx.variables.noteFallibleExpansion();
	const text = tree ? withoutSubstitutions(expression, tree, cx) : expression;
	const target = SETS_VARIABLE.exec(text);
	const rest = target ? text.slice(target[0].length) : text;
	const names = operandNames(rest, cx);
	if (!names)
		cx.findings.unknown(`arithmetic evaluates ${code(expression.trim())}, which is not known to hold only numbers`, at);
	else if (ASSIGNS.test(rest)) for (const name of names) assign(name, INTEGER, at, cx);
	if (target?.[1]) assign(target[1], INTEGER, at, cx);
}

export function judgeArithmeticFor(node: ArithmeticFor, cx: Context, judgeBody: () => void): void {
	needsBash("for ((", node, cx);
	const header = cx.source.slice(node.pos, node.body.pos);
	const clauses = header.slice(header.indexOf("((") + 2, header.lastIndexOf("))")).split(";");
	const [first = "", test = "", step = ""] = clauses;
	if (clauses.length !== 3) cx.findings.unknown("the head of this loop is not followed", node);
	cx.variables.inLoop(() => {
		judgeArithmetic(first, node, cx, node.initialize);
		const counter = SETS_VARIABLE.exec(first)?.[1];
		if (counter && judgeAssignment(counter, INTEGER, node, cx)) cx.variables.setCounter(counter, INTEGER);
		judgeArithmetic(test, node, cx, node.test);
		judgeBody();
		judgeArithmetic(step, node, cx, node.update);
	});
}

/** The bare names in the text, which it may assign to; or nothing, if some operand may not be a number. */
function operandNames(text: string, cx: Context): string[] | undefined {
	const names: string[] = [];
	for (let index = 0; index < text.length; index = TOKEN.lastIndex) {
		TOKEN.lastIndex = index;
		const token = TOKEN.exec(text);
		if (!token) return undefined;
		const name = token[1] ?? token[2] ?? token[3];
		if (name && !is(parameterValue(name, cx), NUMERIC)) return undefined;
		if (token[3]) names.push(token[3]);
	}
	return names;
}

/** Judges each command substitution, and puts a number in the place of those that print one. */
function withoutSubstitutions(expression: string, tree: SyntaxNode, cx: Context): string {
	let done = "";
	let from = 0;
	const pending = [tree];
	for (let node = pending.pop(); node; node = pending.pop()) {
		if (node.type === "ArithmeticCommandExpansion" || node.type === "CommandExpansion") {
			const index = is(substitute(node, cx), NUMERIC) ? expression.indexOf(node.text, from) : -1;
			if (index < 0) continue;
			done += `${expression.slice(from, index)}0`;
			from = index + node.text.length;
		} else {
			const children: SyntaxNode[] = [];
			forEachChild(node, (child) => children.push(child));
			for (const child of children.reverse()) pending.push(child);
		}
	}
	return done + expression.slice(from);
}
