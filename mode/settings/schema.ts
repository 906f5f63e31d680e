import { DEFAULTS } from "./values.ts";

/** The part of JSON Schema that the settings use. Editors get it as settings.schema.json, and validate.ts enforces it. */
export type Schema = { readonly description?: string; readonly default?: unknown } & (
	| { readonly type: "boolean" }
	| {
			readonly type: "string";
			readonly enum?: readonly string[];
			readonly pattern?: string;
			/** What a value that matches the pattern is. Editors show it too. */
			readonly patternErrorMessage?: string;
			/** Marks a command prefix, which must split into plain words. */
			readonly format?: "shell-words";
	  }
	| { readonly type: "array"; readonly items: Schema }
	| {
			readonly type: "object";
			readonly properties?: Readonly<Record<string, Schema>>;
			readonly required?: readonly string[];
			readonly propertyNames?: Schema;
			readonly additionalProperties: false | Schema;
	  }
	| { readonly type?: undefined; readonly anyOf: readonly [string: Schema, object: Schema] }
);

const MODIFIERS = "(?:(?:ctrl|alt|shift|super)\\+)";
const NAMED_KEYS = "enter|tab|space|backspace|delete|insert|home|end|pageUp|pageDown|up|down|left|right";

function object(properties: Record<string, Schema>, description?: string): Schema {
	return { type: "object", ...(description && { description }), properties, additionalProperties: false };
}

function text(pattern: string, expected: string, description?: string, initial?: string): Schema {
	return { type: "string", description, default: initial, pattern, patternErrorMessage: expected };
}

function choice(values: readonly string[], initial: string, description: string): Schema {
	return { type: "string", description, default: initial, enum: values };
}

function toggle(initial: boolean, description: string): Schema {
	return { type: "boolean", description, default: initial };
}

function key(initial: string, description: string): Schema {
	// A key with no modifier, or with Shift alone, would be taken away from typing.
	const pattern = `^(?:${MODIFIERS}*f(?:[1-9]|1[0-2])|(?!shift\\+.$)${MODIFIERS}+(?:[!-@\\[-~]|${NAMED_KEYS}))$`;
	return text(pattern, `a key in lower case, such as "${initial}" or "f2"`, description, initial);
}

const filled = (description?: string): Schema => text("\\S", "text that is not empty", description);
const model = (description: string): Schema => text("^[^/\\s]+/\\S+$", 'a model, as "provider/id"', description);

function commandList(description: string): Schema {
	const exact: Schema = {
		type: "object",
		properties: { exact: filled() },
		required: ["exact"],
		additionalProperties: false,
	};
	return { type: "array", description, items: { anyOf: [{ type: "string", format: "shell-words" }, exact] } };
}

function toolList(description: string): Schema {
	return { type: "array", description, items: text("^\\S+$", "a tool's name, in which * stands for any text") };
}

function modeKeys(mode: "discuss" | "plan"): Record<string, Schema> {
	const { command, shortcut } = DEFAULTS[mode];
	return {
		command: text("^[\\w-]+$", "a command's name, without the slash", "The slash command's name.", command),
		shortcut: key(shortcut, "The key that toggles the mode."),
		prompt: filled("Replaces what the model is told of its role. It is still told what it can run."),
	};
}

const startIn = choice(["off", "discuss", "plan"], DEFAULTS.startIn, "The mode of a session that has no saved one.");
const denyCommands = commandList("Commands that are always refused.");
const denyTools = toolList("Tools that are always refused.");
const $schema = filled("The path of this schema, for editors.");

const rules = {
	commands: object({
		allow: commandList('Unproven commands to run as typed: word prefixes, or { "exact": "…" }. Never lifts a write.'),
		deny: denyCommands,
	}),
	tools: object({
		allow: toolList("Unproven tools to run. Never lifts edit, write or bash."),
		deny: denyTools,
		trustHints: toggle(DEFAULTS.tools.trustHints, "Believe a tool's readOnlyHint, and an MCP tool's reading name."),
	}),
};

export const USER_SCHEMA: Schema = object({
	$schema,
	startIn,
	sandbox: choice(
		["auto", "off", "all"],
		DEFAULTS.sandbox,
		"auto contains unproven commands; all also runs reads read-only.",
	),
	onUnknown: choice(["ask", "block"], DEFAULTS.onUnknown, "What happens to an unproven call that cannot be contained."),
	hideTools: toggle(DEFAULTS.hideTools, "Take refused tools out of the model's list. Costs the prompt cache."),
	...rules,
	projects: {
		type: "object",
		description: "Rules for single projects, by the absolute path of the folder that Pi runs in.",
		propertyNames: text("^(?:/|~/|[A-Za-z]:[\\\\/]|\\\\\\\\)", "an absolute path"),
		additionalProperties: object(rules),
	},
	discuss: object(modeKeys("discuss")),
	plan: object({ ...modeKeys("plan"), model: model("The model that plans. The earlier one comes back afterwards.") }),
	explain: object({
		key: key(DEFAULTS.explain.key, "The key that asks for an explanation in a dialog."),
		model: model("The model that explains. The default is the active one."),
		permissionSystem: toggle(DEFAULTS.explain.permissionSystem, "Offer the key in pi-permission-system's dialogs too."),
	}),
});

/** A cloned repository must not be able to unlock the mode, so its own file can only tighten it. */
export const PROJECT_SCHEMA: Schema = object({
	$schema,
	startIn,
	commands: object({ deny: denyCommands }),
	tools: object({ deny: denyTools }),
});
