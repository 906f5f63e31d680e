import type { Node } from "jsonc-parser";
import { splitPrefix } from "./rule-text.ts";
import type { Schema } from "./schema.ts";

/** `path` is the key as the user would say it, such as `commands.allow[2]`. */
export type Reporter = (node: Node, path: string, problem: string) => void;

/** Returns the part of the value that fits the schema, and reports the rest. */
export function validate(node: Node, schema: Schema, path: string, report: Reporter): unknown {
	if (schema.type === undefined) return validate(node, schema.anyOf[node.type === "object" ? 1 : 0], path, report);
	const fault = node.type === schema.type ? valueFault(node, schema) : `must be ${expected(schema)}`;
	if (fault) {
		report(node, path, fault);
		return undefined;
	}
	if (schema.type === "object") return validateObject(node, schema, path, report);
	if (schema.type !== "array") return node.value;
	const items = (node.children ?? []).map((item, index) => validate(item, schema.items, `${path}[${index}]`, report));
	return items.filter((item) => item !== undefined);
}

function expected(schema: Schema): string {
	if (schema.type !== "string")
		return schema.type === "boolean" ? "true or false" : schema.type === "array" ? "a list in [ ]" : "an object in { }";
	return schema.enum
		? `one of ${schema.enum.map((value) => `"${value}"`).join(", ")}`
		: (schema.patternErrorMessage ?? "text in quotes");
}

function valueFault(node: Node, schema: Schema): string | undefined {
	if (schema.type !== "string") return undefined;
	const value: string = node.value;
	if (schema.format && !splitPrefix(value)) return 'must be plain words; for a whole command write { "exact": "…" }';
	const fits = schema.enum?.includes(value) ?? new RegExp(schema.pattern ?? "").test(value);
	return fits ? undefined : `must be ${expected(schema)}${suggestion(value, schema.enum ?? [])}`;
}

function validateObject(node: Node, schema: Schema & { type: "object" }, path: string, report: Reporter): unknown {
	const { properties = {}, propertyNames, additionalProperties, required = [] } = schema;
	const result = new Map<string, unknown>();
	for (const [keyNode, valueNode] of (node.children ?? []).map((property) => property.children as [Node, Node])) {
		const key: string = keyNode.value;
		const keyPath = path ? `${path}.${key}` : key;
		const child = Object.hasOwn(properties, key) ? properties[key] : additionalProperties;
		if (!child) report(keyNode, keyPath, `is not a setting here${suggestion(key, Object.keys(properties))}`);
		else if (result.has(key)) report(keyNode, keyPath, "is given twice, and the first one counts");
		else if (!propertyNames || validate(keyNode, propertyNames, keyPath, report) !== undefined) {
			const value = validate(valueNode, child, keyPath, report);
			if (value !== undefined) result.set(key, value);
		}
	}
	const missing = required.find((key) => !result.has(key));
	if (missing) report(node, path, `needs "${missing}"`);
	return missing ? undefined : Object.fromEntries(result);
}

function suggestion(given: string, valid: readonly string[]): string {
	const word = given.slice(0, 40).toLowerCase();
	const [nearest] = valid
		.filter((name) => name !== "$schema")
		.toSorted((a, b) => distance(word, a.toLowerCase()) - distance(word, b.toLowerCase()));
	return nearest === undefined ? "" : ` (the nearest is "${nearest}")`;
}

/** The number of characters to add, drop or change to turn `a` into `b`. */
function distance(a: string, b: string): number {
	let row = Array.from({ length: b.length + 1 }, (_cell, index) => index);
	for (let i = 0; i < a.length; i++) {
		const next = [i + 1];
		for (let j = 0; j < b.length; j++) {
			next.push(
				Math.min((row[j] as number) + Number(a[i] !== b[j]), (row[j + 1] as number) + 1, (next[j] as number) + 1),
			);
		}
		row = next;
	}
	return row[b.length] as number;
}
