import { DEFAULTS } from "./defaults.ts";
import { tidyDenied, tidyPrefix } from "./rule-text.ts";
import {
	choice,
	either,
	integer,
	list,
	object,
	onlyFalse,
	optional,
	record,
	type Schema,
	type Sparse,
	type Typed,
	tagged,
	text,
	tidied,
	toggle,
	type ValueOf,
	withDefaults,
} from "./schema-parts.ts";

const MODIFIERS = "(?:(?:ctrl|alt|shift|super)\\+)";
const NAMED_KEYS = "enter|tab|space|backspace|delete|insert|home|end|pageUp|pageDown|up|down|left|right";

function key(description: string): Typed<string> {
	// A key with no modifier, or with Shift alone, would be taken away from typing.
	const pattern = `^(?:${MODIFIERS}*f(?:[1-9]|1[0-2])|(?!shift\\+.$)${MODIFIERS}+(?:[!-@\\[-~]|${NAMED_KEYS}))$`;
	return tidied(text(pattern, 'a key, such as "ctrl+alt+d" or "f2"', description), (typed) =>
		typed
			.toLowerCase()
			.replace(/\s/g, "")
			.replace(/page([ud])/, (_match, letter: string) => `page${letter.toUpperCase()}`),
	);
}

const filled = (description?: string): Typed<string> => text("\\S", "text that is not empty", description);
const model = (description: string): Typed<string | undefined> =>
	optional(text("^[^/\\s]+/\\S+$", 'a model, as "provider/id"', description));

const prefix: Typed<string> = { type: "string", format: "shell-words", tidy: tidyPrefix };
const commandRule = (words: Typed<string>) =>
	either(words, tagged("exact", tidied(filled(), String)), tagged("remembered", words));
const toolName = tidied(
	text("^[^\\s()]+$", `a tool's name, in which * stands for any text; commands go under "commands"`),
	// Other agents write `Bash:*` and `Bash(*)` for every use of a tool.
	(typed) => typed.trim().replace(/(?<=\w)(?::\*|\(\*\))$/, ""),
);
const host = tidied(
	text(
		"^(?:\\[[0-9A-Fa-f:.]+\\]|[\\w*.-]+)(?::(?:\\d{1,5}|\\*))?$",
		'a host or host:port, such as "docs.rs", "*.example.com" or "127.0.0.1:3000"',
	),
	(typed) =>
		typed
			.trim()
			.toLowerCase()
			.replace(/^https?:\/\/|\/$/g, "")
			.replace(/^\./, "*."),
);
const variable = tidied(text("^[^\\s=$]+$", "a variable's name, in which * stands for any text"), (typed) =>
	typed.trim().replace(/^\$\{?([\w*]+)\}?$/, "$1"),
);

const $schema = optional(filled("The path of this schema, for editors."));
const startIn = choice(["off", "discuss", "plan"], "The mode of a session that has no saved one.");
const denyCommands = list(commandRule(tidied(prefix, tidyDenied)), "Commands that are always refused.");
const denyTools = list(toolName, "Tools that are always refused.");

const hidden = {
	paths: list(filled(), "Files to keep from the model: gitignore patterns, ~/… and absolute paths."),
	variables: list(variable, "Environment variables to keep from the model."),
};

const reachable = {
	allow: list(host, "More hosts that contained commands may read from."),
	localPorts: list(integer(1, 65535), "Ports of this machine that contained commands reach unfiltered, writes too."),
};

/** What is the same at the top of the user's file and in its entry for one project. */
const rules = {
	commands: object({
		allow: list(
			commandRule(prefix),
			'Unproven commands to run as typed: word prefixes, or { "exact": "…" }. Never lifts a write.',
		),
		deny: denyCommands,
	}),
	tools: object({
		allow: list(toolName, "Unproven tools to run. Never lifts edit, write or bash."),
		deny: denyTools,
		trustHints: toggle("Believe a tool's readOnlyHint, and an MCP tool's reading name."),
	}),
	sharedLocalPorts: toggle(
		"Accept that, in a private copy, a command that opens a local port can reach the other ones.",
	),
};

const modeKeys = {
	command: tidied(text("^[\\w-]+$", 'a command\'s name, such as "talk"', "The slash command's name."), (typed) =>
		typed.trim().replace(/^\//, ""),
	),
	shortcut: key("The key that toggles the mode."),
	prompt: optional(filled("Replaces what the model is told of its role. It is still told what it can run.")),
};

const user = object({
	$schema,
	startIn,
	sandbox: choice(["auto", "off", "all"], "auto contains unproven commands; all also runs reads read-only."),
	backend: choice(
		["auto", "bubblewrap", "landstrip", "seatbelt"],
		"The sandbox to use. auto takes the best one that works.",
	),
	sharedSignals: optional(
		toggle("Accept that, on landstrip before Linux 6.12, a command can signal your other processes."),
	),
	experiments: toggle("Let the model try changes on a private copy of the project."),
	sizeLimitMiB: integer(1, 2 ** 30, "How much contained commands and experiments may write, in MiB."),
	onUnknown: choice(["ask", "block"], "What happens to an unproven call that cannot be contained."),
	hideTools: toggle("Take refused tools out of the model's list. Costs the prompt cache."),
	network: either(
		toggle("false gives contained commands no network at all."),
		object({ registries: toggle("Let contained commands read from the package registries."), ...reachable }),
	),
	hide: object({ credentials: toggle("Hide credential stores and API keys from contained commands."), ...hidden }),
	...rules,
	projects: record(
		text("^(?:/|~/|[A-Za-z]:[\\\\/]|\\\\\\\\)", "an absolute path"),
		object({ ...rules, network: object(reachable), hide: object(hidden) }),
		"Settings for single projects, by the absolute path of the folder.",
	),
	discuss: object(modeKeys),
	plan: object({
		...modeKeys,
		model: model(
			"The model that plans, with a thinking level if you like, as in provider/id:high. The earlier one comes back afterwards.",
		),
		folder: optional(filled("Where approved plans are saved: relative to the project, or under ~.")),
	}),
	explain: object({
		key: key("The key that asks for an explanation in a dialog."),
		model: model("The model that explains. The default is the active one."),
		permissionSystem: toggle("Offer the key in pi-permission-system's dialogs too."),
	}),
});

/** A cloned repository must not be able to unlock the mode, so its own file can only tighten it. */
const project = object({
	$schema,
	startIn,
	sharedSignals: onlyFalse("Does without a sandbox in which a command could signal your other processes."),
	experiments: onlyFalse("Turns experiments off."),
	network: onlyFalse("Gives contained commands no network at all."),
	hide: object(hidden),
	commands: object({ deny: denyCommands }),
	tools: object({ deny: denyTools }),
});

export const USER_SCHEMA: Schema = withDefaults(user, DEFAULTS);
export const PROJECT_SCHEMA: Schema = project;

/** The user's file with every default filled in. */
export type Complete = ValueOf<typeof user>;
export type UserFile = Sparse<Complete>;
