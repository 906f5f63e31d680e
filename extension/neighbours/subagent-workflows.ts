// Reads off a workflow script of pi-subagents' which children it can start.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AnyNode } from "acorn";
import { doubtInScript, parseScript, type Visit } from "../../policy/sublanguages/javascript.ts";
import type { Fields } from "./neighbour.ts";

/** Whatever a script works out for these, the child stays as harmless. */
const FREE_KEYS = ["key", "task", "label", "phase", "outputSchema"];

/** The text of the only fenced block in the model's last reply. */
export function scriptInReply({ sessionManager }: ExtensionContext): string | undefined {
	const messages = sessionManager.getBranch().flatMap((entry) => (entry.type === "message" ? entry.message : []));
	const reply = messages.findLast((message) => message.role === "assistant");
	const text = reply?.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") ?? "";
	const pieces = `\n${text}`.split(/\n(?:```|~~~)[^\n]*/);
	return pieces.length === 3 ? pieces[1] : undefined;
}

/** Returns nothing unless every child is written out, as in `runs.run("a", { … })` and `runs.all([{ … }])`. */
export function childrenInScript(script: string): Fields[] | undefined {
	if (doubtInScript(script)) return undefined;
	const visits = parseScript(script) ?? [];
	const children = visits.flatMap((visit) => {
		const { node } = visit;
		const name = node.type === "Identifier" ? node.name : undefined;
		// The global object holds `runs` too.
		if (node.type === "ThisExpression" || name === "globalThis") return [undefined];
		return name === "runs" ? launchedBy(visit, visits).map(fieldsOf) : [];
	});
	return children.every((child) => child !== undefined) ? children : undefined;
}

function launchedBy({ parent }: Visit, visits: readonly Visit[]): readonly (AnyNode | null | undefined)[] {
	const [member, call] = [parent?.node, parent?.parent?.node];
	if (member?.type !== "MemberExpression" || call?.type !== "CallExpression" || call.callee !== member) return [null];
	const method = !member.computed && member.property.type === "Identifier" && member.property.name;
	const [first, second] = call.arguments;
	if (method === "run" && first?.type !== "SpreadElement") return [second];
	if (method !== "all") return [null];
	return first?.type === "ArrayExpression" ? first.elements : [mappedTo(first, visits)];
}

/** What the function in `list.map((item) => …)` gives, if that is sure to be an array's own `map`. */
function mappedTo(node: AnyNode | undefined, visits: readonly Visit[]): AnyNode | undefined {
	if (node?.type !== "CallExpression" || node.callee.type !== "MemberExpression" || node.callee.computed)
		return undefined;
	const { object, property } = node.callee;
	const isNamed = (one: AnyNode, name: string): boolean => one.type === "Identifier" && one.name === name;
	// A list with a name is declared, and used here alone, so nothing can have replaced its `map`.
	const others =
		object.type === "Identifier" ? visits.filter(({ node }) => node !== object && isNamed(node, object.name)) : [];
	const declaration = others.length === 1 ? others[0]?.parent?.node : undefined;
	const list = declaration?.type === "VariableDeclarator" ? declaration.init : object;
	const [callback] = node.arguments;
	return list?.type === "ArrayExpression" && isNamed(property, "map") && callback?.type === "ArrowFunctionExpression"
		? callback.body
		: undefined;
}

function fieldsOf(node: AnyNode | null | undefined): Fields | undefined {
	if (node?.type !== "ObjectExpression") return undefined;
	const fields: Record<string, unknown> = {};
	for (const property of node.properties) {
		if (property.type !== "Property" || property.computed) return undefined;
		const { key, value } = property;
		const name = key.type === "Identifier" ? key.name : String(key.type === "Literal" && key.value);
		if (value.type === "Literal") fields[name] = value.value;
		else if (!FREE_KEYS.includes(name)) return undefined;
	}
	return fields;
}
