import { type ArithmeticExpansionPart, type ArithmeticFor, forEachChild, type SyntaxNode } from "unbash";
import { assign } from "../analysis/assignments.ts";
import type { Context } from "../analysis/context.ts";
import { either, INTEGER, is, NUMERIC, type Value } from "../analysis/value.ts";
import { code, type Span } from "../verdict.ts";
import { checkEnd, needsBash, needsPosix } from "./dialect.ts";
import { expandParameter, parameterValue, substitute } from "./expansions.ts";

/** Operators and blanks, a base, a number, or a variable. No two operands may touch, or they would form a name. */
const TOKEN = /[-+*/%<>=!&|^~?:(), \t\n]+|\d+#(?=\$)|(?:\d\w*(?:#\w+)?|\$([A-Za-z_]\w*|[?#])|([A-Za-z_]\w*))(?![\w$])/y;
/** Stands in for an expansion that yields a number. */
const SOME_NUMBER = "$#";
/** An expansion can complete an operator: with `x=-`, `-$x y` lowers y. */
const MAY_ASSIGN = /\+\+|--|<<=|>>=|(?<![=!<>])=(?!=)|\$/;
const SETS_VARIABLE = /^\s*([A-Za-z_]\w*)\s*=(?!=)/;

/**
 * Bash evaluates the value of a variable in arithmetic as arithmetic again, and runs the substitutions in any subscript
 * that it meets there. So every operand must be known to be a number. `tree` is only searched for expansions.
 */
export function judgeArithmetic(expression: string, at: Span, cx: Context, tree?: SyntaxNode): void {
	// An error skips the assignments, and in a redirect they may happen in another process.
	cx.variables.openBranch();
	evaluate(expression, at, cx, tree);
	cx.variables.closeBranch();
}

export function expandArithmetic(node: ArithmeticExpansionPart, cx: Context): Value {
	const isOldForm = node.text[1] === "[";
	if (isOldForm) needsBash("$[", node, cx);
	needsPosix("$((", node, cx);
	checkEnd(node, cx);
	cx.findings.enter(node);
	judgeArithmetic(isOldForm ? node.text.slice(2, -1) : node.text.slice(3, -2), node, cx, node.expression);
	cx.findings.leave();
	return INTEGER;
}

export function judgeArithmeticFor(node: ArithmeticFor, cx: Context, judgeBody: () => void): void {
	needsBash("for ((", node, cx);
	const header = cx.source.slice(node.pos, node.body.pos);
	const [, first, test = "", step = ""] =
		/^for\s*\(\(([^;]*);([^;]*);([^;]*)\)\)[\s;]*(?:do\s*|\{\s*)?$/.exec(header) ?? [];
	if (first === undefined) cx.findings.unproven("the head of this loop is not followed", node);
	// The body runs only after the first clause has.
	cx.variables.openBranch();
	evaluate(first ?? "", node, cx, node.initialize);
	cx.variables.inLoop(() => {
		judgeArithmetic(test, node, cx, node.test);
		judgeBody();
		judgeArithmetic(step, node, cx, node.update);
	});
	cx.variables.closeBranch();
}

function evaluate(expression: string, at: Span, cx: Context, tree: SyntaxNode | undefined): void {
	cx.variables.noteFallible();
	const text = tree && /[$`]/.test(expression) ? withoutExpansions(expression, tree, cx) : expression;
	// Bash expands every `$x` before it evaluates any part, so only bare names can rely on an earlier part.
	const parts = /[$(?]/.test(text) ? [text] : text.split(",");
	if (!isBalanced(text) || !parts.every((part) => evaluatePart(part, at, cx)))
		cx.findings.unproven(
			`arithmetic evaluates ${code(expression.trim())}, which is not known to hold only numbers`,
			at,
		);
}

/** Makes the assignments in the text. False if some operand may not be a number. */
function evaluatePart(text: string, at: Span, cx: Context): boolean {
	const target = SETS_VARIABLE.exec(text);
	const rest = target ? text.slice(target[0].length) : text;
	const names: string[] = [];
	for (let index = 0; index < rest.length; index = TOKEN.lastIndex) {
		TOKEN.lastIndex = index;
		const token = TOKEN.exec(rest);
		if (!token) return false;
		const name = token[1] ?? token[2];
		if (name && !is(parameterValue(name, at, cx), NUMERIC)) return false;
		if (token[2]) names.push(token[2]);
	}
	if (MAY_ASSIGN.test(rest))
		for (const name of names) assign(name, either(parameterValue(name, at, cx), INTEGER), at, cx);
	if (target?.[1]) assign(target[1], INTEGER, at, cx);
	return true;
}

/** Bash takes `$((a) | (b))` for commands. */
function isBalanced(text: string): boolean {
	let depth = 0;
	for (let index = 0; index < text.length && depth >= 0; index++) {
		if (text[index] === "(") depth++;
		else if (text[index] === ")") depth--;
	}
	return depth === 0;
}

/** Judges each expansion, and puts `SOME_NUMBER` in the place of those that yield one. */
function withoutExpansions(expression: string, tree: SyntaxNode, cx: Context): string {
	let done = "";
	let from = 0;
	let isFollowed = true;
	const pending = [tree];
	for (let node = pending.pop(); node; node = pending.pop()) {
		const value = expand(node, cx);
		if (value && "text" in node) {
			const index: number = isFollowed && is(value, NUMERIC) ? expression.indexOf(node.text, from) : -1;
			isFollowed = index >= 0;
			if (!isFollowed) continue;
			done += expression.slice(from, index) + SOME_NUMBER;
			from = index + node.text.length;
		} else {
			const children: SyntaxNode[] = [];
			forEachChild(node, (child) => children.push(child));
			for (const child of children.reverse()) pending.push(child);
		}
	}
	return done + expression.slice(from);
}

function expand(node: SyntaxNode, cx: Context): Value | undefined {
	if (node.type === "ArithmeticCommandExpansion" || node.type === "CommandExpansion") return substitute(node, cx);
	if (node.type === "ParameterExpansion") return expandParameter(node, cx);
	return node.type === "ArithmeticExpansion" ? expandArithmetic(node, cx) : undefined;
}
