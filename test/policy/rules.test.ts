import { describe, expect, test } from "vitest";
import { classifyCommand } from "../../policy/index.ts";
import { FAMILIES } from "../../policy/programs/index.ts";
import { words } from "../../policy/rules/rule.ts";

const rules = Object.values(FAMILIES).flat();

function* usages(label, usage) {
	yield [label, usage];
	for (const [names, child] of Object.entries(usage.subcommands ?? {})) yield* usages(`${label} ${names}`, child);
	for (const fallback of [usage.bare, usage.otherwise]) if (fallback) yield* usages(label, fallback);
}

describe.each(Object.entries(FAMILIES))("%s", (_family, members) => {
	test.each(members.map((rule) => [rule.names[0], rule]))("%s gives its examples their verdicts", (_name, rule) => {
		const expected = Object.entries(rule.examples).flatMap(([kind, commands]) =>
			commands.map((c) => `${kind.replace("unproven", "unknown")}: ${c}`),
		);
		const actual = Object.values(rule.examples).flatMap((commands) =>
			commands.map((c) => `${classifyCommand(c).kind}: ${c}`),
		);
		expect(expected.length).toBeGreaterThan(0);
		expect(actual).toEqual(expected);
	});
});

const repeated = (names) => names.filter((name, index) => names.indexOf(name) !== index);

test("no program has two rules", () => {
	expect(repeated(rules.flatMap((rule) => rule.names))).toEqual([]);
});

test("no option or subcommand is listed twice, and each option can be matched", () => {
	const faults = [];
	for (const [label, usage] of rules.flatMap((rule) => [...usages(rule.names[0], rule)])) {
		const kinds = ["flags", "valued", "optional", "paired", "outputs", "writes", "runs"];
		const options = kinds.flatMap((kind) => words(usage[kind]));
		const shape = usage.syntax === "whole" ? /^-[^=]+$/ : /^(?:-[^-]|--[^=]+)$/;
		const unmatchable = options.filter((option) => !shape.test(option));
		const subcommands = Object.keys(usage.subcommands ?? {}).flatMap(words);
		faults.push(...[...repeated(options), ...repeated(subcommands), ...unmatchable].map((name) => `${label}: ${name}`));
		if (usage.syntax === "custom" && !usage.check) faults.push(`${label}: custom syntax without a check`);
	}
	expect(faults).toEqual([]);
});
