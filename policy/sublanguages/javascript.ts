// Scripts that another extension runs in a `node:vm` context. That is no sandbox: each function that it is handed leads,
// through `constructor`, to one that compiles code with all of Node in reach. No such property is enumerable, so a
// script gets at one only by its name, by a key that it works out, or by reflection, which it has to name in turn.
import { type AnyNode, parse } from "acorn";
import { attempt } from "../../lib/attempt.ts";
import { code } from "../verdict.ts";

const WAYS_OUT =
	/^(?:constructor|prototype|__\w+__|calle[er]|\w+StackTrace|Reflect|Proxy|Symbol|[gs]etPrototypeOf|getOwnProperty\w+|definePropert\w+)$/;
/** What these give is a number or a boolean. */
const ARITHMETIC = new Set("- * / % ** | & ^ << >> >>> < <= > >= == != === !==".split(" "));

export interface Visit {
	readonly node: AnyNode;
	readonly parent?: Visit;
}

const wrapped = (body: string): string => `(async () => {\n${body}\n})()`;

/** Every node in the body of an async function, or nothing if it cannot be parsed. */
export function parseScript(body: string): Visit[] | undefined {
	return attempt(() => [...walk({ node: parse(wrapped(body), { ecmaVersion: "latest" }) })]);
}

/** Why such a script may reach more than it is handed, or nothing if it cannot. */
export function doubtInScript(body: string): string | undefined {
	const visits = parseScript(body);
	if (!visits) return "the script cannot be parsed";
	const counters = countersIn(visits);
	const node = visits.find((visit) => leadsOut(visit, counters))?.node;
	return node && `${code(wrapped(body).slice(node.start, node.end))} could lead the script out of its context`;
}

function* walk(visit: Visit): Generator<Visit> {
	yield visit;
	for (const node of Object.values(visit.node).flat())
		if (typeof node?.type === "string") yield* walk({ node, parent: visit });
}

function leadsOut(visit: Visit, counters: ReadonlySet<string>): boolean {
	const { node } = visit;
	const isHarmless = (key: AnyNode): boolean =>
		(key.type === "Literal" && !WAYS_OUT.test(String(key.value))) || isNumber(key, counters);
	switch (node.type) {
		case "Identifier":
			return WAYS_OUT.test(node.name);
		case "MemberExpression":
			return node.computed && !isHarmless(node.property) && !isUsedUp(visit);
		case "Property":
			return visit.parent?.node.type === "ObjectPattern" && (node.computed || node.key.type === "Literal")
				? !isHarmless(node.key)
				: false;
		default:
			return node.type === "ImportExpression" || node.type === "WithStatement";
	}
}

/** Whether the script never gets hold of this expression's value, as in `counts[key] = (counts[key] ?? 0) + 1`. */
function isUsedUp({ node, parent }: Visit): boolean {
	switch (parent?.node.type) {
		case "AssignmentExpression":
			return parent.node.left === node && !["||=", "&&=", "??="].includes(parent.node.operator);
		case "LogicalExpression":
		case "ChainExpression":
			return isUsedUp(parent);
		case "BinaryExpression":
			return parent.node.operator === "+" || ARITHMETIC.has(parent.node.operator);
		case "TemplateLiteral":
			return parent.parent?.node.type !== "TaggedTemplateExpression";
		default:
			return ["UnaryExpression", "UpdateExpression", "IfStatement"].includes(parent?.node.type ?? "");
	}
}

function isNumber(node: AnyNode, counters: ReadonlySet<string>): boolean {
	if (node.type === "Literal") return typeof node.value === "number";
	if (node.type === "Identifier") return counters.has(node.name);
	if (node.type !== "BinaryExpression") return false;
	// No way out has a digit in its name, so `+` may as well join text to a number.
	const isDigits = (side: AnyNode): boolean => side.type === "Literal" && /\d/.test(String(side.value));
	return ARITHMETIC.has(node.operator) || (node.operator === "+" && [node.left, node.right].some(isDigits));
}

/** The names that are declared only as in `for (let i = 0; …)`, are used only in such a loop, and are only counted. */
function countersIn(visits: readonly Visit[]): Set<string> {
	const counters = new Set<string>();
	const others = new Set<string>();
	for (const visit of visits)
		if (visit.node.type === "Identifier") (isCounted(visit, visit.node.name) ? counters : others).add(visit.node.name);
	return new Set([...counters].filter((name) => !others.has(name)));
}

function isCounted({ node, parent }: Visit, name: string): boolean {
	let loop = parent;
	while (loop && counterOf(loop.node)?.name !== name) loop = loop.parent;
	if (!loop || !parent) return false;
	const uses = ["BinaryExpression", "UpdateExpression", "MemberExpression", "TemplateLiteral", "CallExpression"];
	return node === counterOf(loop.node) || uses.includes(parent.node.type);
}

function counterOf(node: AnyNode): { readonly name: string } | undefined {
	const declaration = node.type === "ForStatement" && node.init?.type === "VariableDeclaration" ? node.init : undefined;
	const first = declaration?.kind === "let" ? declaration.declarations[0] : undefined;
	return first?.id.type === "Identifier" && first.init && isNumber(first.init, new Set()) ? first.id : undefined;
}
