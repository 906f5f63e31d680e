// `/discuss help` and `/plan help`.
import type { ActiveMode } from "../mode/state.ts";
import type { Subcommands } from "./dispatch.ts";

/** What a first session needs, by the text after the command's name. */
const MAIN: Readonly<Record<ActiveMode, Readonly<Record<string, string>>>> = {
	discuss: {
		"": "Turn the mode on or off",
		"<question>": "Ask in the mode",
		proposals: "Review and apply",
		"proposals undo": "Undo an apply",
		status: "See what protects you",
	},
	plan: {
		"<task>": "Ask for a plan",
		review: "Go through its steps",
		run: "Approve it and run it",
		off: "Leave plan mode",
	},
};

/** The user has just typed `help`, and `/discuss plan` is another name for `/plan`. */
const UNLISTED = ["help", "plan"];

/** The main commands in full, and then the other words. `name` is the command as the user types it. */
export function helpText(mode: ActiveMode, name: string, subcommands: Subcommands): string {
	const rest = Object.entries(subcommands).filter(([word]) => !(word in MAIN[mode]) && !UNLISTED.includes(word));
	return [
		...Object.entries(MAIN[mode]).map(([text, effect]) => `${`${name} ${text}`.trim()}: ${effect}`),
		`\nAlso after ${name}:`,
		...rest.map(([word, { description }]) => `${word}: ${description}`),
	].join("\n");
}
