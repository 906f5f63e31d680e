import type { TestExpression } from "unbash";
import { isVariableName } from "../analysis/assignments.ts";
import type { Context } from "../analysis/context.ts";
import { is, NUMERIC } from "../analysis/value.ts";
import { code } from "../verdict.ts";
import { expandText } from "./words.ts";

const ARITHMETIC_OPERATORS = new Set(["-eq", "-ne", "-lt", "-le", "-gt", "-ge"]);

/** Judges the inside of `[[ … ]]`. */
export function judgeCondition(node: TestExpression, cx: Context): void {
	cx.findings.enter(node);
	switch (node.type) {
		case "TestUnary": {
			const operand = expandText(node.operand, cx);
			if ((node.operator === "-v" || node.operator === "-R") && !(operand.exact && isVariableName(operand.text))) {
				cx.findings.unproven(`${code(node.operator)} evaluates a subscript in its operand`, node);
			}
			break;
		}
		case "TestBinary": {
			const sides = [expandText(node.left, cx), expandText(node.right, cx)];
			if (!ARITHMETIC_OPERATORS.has(node.operator)) break;
			cx.variables.noteFallible();
			if (!sides.every((side) => is(side, NUMERIC))) {
				cx.findings.unproven(`${code(node.operator)} evaluates text that is not known to be a number`, node);
			}
			break;
		}
		case "TestLogical":
			for (const operand of node.operands) judgeCondition(operand, cx);
			break;
		case "TestNot":
			judgeCondition(node.operand, cx);
			break;
		case "TestGroup":
			judgeCondition(node.expression, cx);
	}
	cx.findings.leave();
}
