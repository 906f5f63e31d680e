import { wordsIn } from "./tool-names.ts";

const IN_NAME =
	/\b(?:(?:sub)?agents?|delegate|spawn|dispatch|invoke|gateway|proxy|workflow|(?:call|run|use|exec\w*) tools?)\b|^(?:task|mcp)$/;
const PARAMETER =
	/\b(?:tools?|agents?|subagent|calls|script|commands?|cmd)\b|^(?:code|method|function|operation|arguments|args)\b/;

/**
 * Whether a tool seems to run others, or code, so that allowing one call says nothing of the next. A wrong guess costs
 * only the choice to remember an answer.
 */
export function seemsToDispatch(name: string, parameters: readonly string[]): boolean {
	const says = (pattern: RegExp, text: string): boolean => pattern.test(wordsIn(text).join(" "));
	return says(IN_NAME, name) || parameters.some((parameter) => says(PARAMETER, parameter));
}

/** The names of the properties in a JSON schema, at any depth. */
export function parametersIn(schema: unknown): string[] {
	if (typeof schema !== "object" || schema === null) return [];
	const { properties } = schema as { properties?: object };
	return [...Object.keys(properties ?? {}), ...Object.values(schema).flatMap(parametersIn)];
}
