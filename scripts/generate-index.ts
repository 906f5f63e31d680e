import { readdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { FAMILIES } from "../policy/programs/index.ts";
import { ROOT } from "./paths.ts";

const FOLDER = join(ROOT, "policy/programs");
const LINE = /\S.{0,104}(?= |$)/g;

interface List {
	readonly file: string;
	readonly name: string;
	readonly members: readonly unknown[];
}

async function exportedLists(): Promise<List[]> {
	const lists: List[] = [];
	for (const file of readdirSync(FOLDER, { recursive: true, encoding: "utf8" }).sort()) {
		if (!file.endsWith(".ts") || file === "by-name.ts") continue;
		const module: Record<string, unknown> = await import(pathToFileURL(join(FOLDER, file)).href);
		for (const name of Object.keys(module).sort()) {
			const members = module[name];
			if (Array.isArray(members)) lists.push({ file, name, members });
		}
	}
	return lists;
}

/** The source of the index by which policy/judge.ts finds, for each program, the smallest list that has its rule. */
export async function familyIndex(): Promise<string> {
	const lists = await exportedLists();
	const bySize = [...lists].sort((a, b) => a.members.length - b.members.length);
	const rules = Object.values(FAMILIES).flat();
	const entries = lists.flatMap((list) => {
		const own = rules.filter((rule) => bySize.find(({ members }) => members.includes(rule)) === list);
		const lines = own
			.flatMap((rule) => rule.names)
			.join(" ")
			.match(LINE);
		if (!lines) return [];
		return `	{
		rules: async () => (await import("./${list.file}")).${list.name},
		names: \`
			${lines.join("\n\t\t\t")}\`,
	},
`;
	});
	return `// Generated from the rules by \`npm run generate\`.
import type { Rule } from "../rules/rule.ts";

export const FAMILY_INDEX: readonly { readonly rules: () => Promise<readonly Rule[]>; readonly names: string }[] = [
${entries.join("")}];
`;
}
