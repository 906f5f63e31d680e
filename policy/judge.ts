import { load } from "../lib/lazy.ts";
import type { CommandOptions } from "./analysis/context.ts";
import { FAMILY_INDEX } from "./programs/by-name.ts";
import { lookUp, type Rule, words } from "./rules/rule.ts";
import { judgeText } from "./shell/script.ts";
import type { Judgement } from "./verdict.ts";

type Family = (typeof FAMILY_INDEX)[number];

const FAMILIES = new Map(FAMILY_INDEX.flatMap((family) => words(family.names).map((name) => [name, family])));
const loaded = new Map<Family, ReadonlyMap<string, Rule>>();

/**
 * Judges a shell command as `classifyCommand` does, with more facts, and loads only the rules that it needs. It rejects
 * only if those cannot be loaded.
 */
export async function judgeCommand(command: string, options: CommandOptions = {}): Promise<Judgement> {
	// A wrapper's rule shows which program it runs, so one round may not find them all.
	for (;;) {
		const missing = new Set<Family>();
		const judgement = judgeText(command, options, (name) => {
			const family = lookUp(FAMILIES, name);
			const rules = family && loaded.get(family);
			if (family && !rules) missing.add(family);
			return rules && lookUp(rules, name);
		});
		if (missing.size === 0) return judgement;
		for (const family of missing) {
			const rules = await load(family.rules);
			loaded.set(family, new Map(rules.flatMap((rule) => rule.names.map((name) => [name, rule]))));
		}
	}
}
