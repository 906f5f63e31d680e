import { USER_SCHEMA } from "../extension/settings/schema.ts";
import { count } from "../lib/text.ts";
import { EXPORTABLE_NAMES } from "../policy/analysis/assignments.ts";
import { FAMILIES } from "../policy/programs/index.ts";
import { type Rule, type Usage, words } from "../policy/rules/rule.ts";
import { EXTENSION_READING_TOOLS, NOTE_TOOLS, PI_READING_TOOLS, READING_VERBS } from "../policy/tools.ts";
import { familyIndex } from "./generate-index.ts";

const quoted = (names: readonly string[]): string => names.map((name) => `\`${name}\``).join(", ");

interface Form {
	readonly label: string;
	/** How many programs and subcommands the label stands for. */
	readonly count: number;
	readonly usage: Usage;
}

/** A rule and each of its subcommands. The aliases of a subcommand are written `list|ls`. */
function forms(label: string, count: number, usage: Usage): Form[] {
	const { subcommands, bare, otherwise, changes, unproven } = usage;
	if (!subcommands || changes || unproven) return [{ label, count, usage }];
	return [
		...(usage.about && !bare
			? [{ label, count: 0, usage: { about: usage.about, unproven: "has no subcommand" } }]
			: []),
		...[...new Set([bare, otherwise])].flatMap((fallback) => (fallback ? forms(label, 0, fallback) : [])),
		...Object.entries(subcommands).flatMap(([names, child]) => forms(`${label} ${words(names).join("|")}`, 1, child)),
	];
}

function describe({ syntax, maxOperands, note }: Usage): string {
	const operands = maxOperands === 0 ? "no operands" : maxOperands && `at most ${count(maxOperands, "operand")}`;
	return [note, operands].filter(Boolean).join("; ") || (syntax === "any" ? "any arguments" : "listed options");
}

const formsOf = (rules: readonly Rule[]): Form[] =>
	rules.flatMap((rule) => forms(rule.names.join(", "), rule.names.length, rule));
const reads = ({ usage }: Form): boolean => !usage.changes && !usage.unproven && !usage.neverReads;

function family(title: string, rules: readonly Rule[]): string {
	const all = formsOf(rules);
	const list = (heading: string, test: (form: Form) => unknown): string[] => {
		const labels = [...new Set(all.filter(test).map(({ label }) => label))];
		return labels.length > 0 ? [`**${heading}:** ${quoted(labels)}`] : [];
	};
	const rows = all
		.filter(reads)
		.map(
			({ label, usage }) =>
				`| ${`\`${label}\` | `.replace(/\|(?! $)/g, "\\|")}${describe(usage).replaceAll("|", "\\|")} |`,
		);
	return [
		`### ${title}`,
		["| Reads | With |", "|---|---|", ...new Set(rows)].join("\n"),
		...list("Help or version", (form) => !reads(form) && form.usage.about),
		...list("Refused as changes", ({ usage }) => usage.changes),
		...list("Refused as changes, apart from dry runs and checks, which are unproven", ({ usage }) => usage.neverReads),
	].join("\n\n");
}

function allowedPage(): string {
	const total = formsOf(Object.values(FAMILIES).flat()).reduce((sum, form) => sum + (reads(form) ? form.count : 0), 0);
	const extensions = Object.entries(EXTENSION_READING_TOOLS).map(([name, tools]) => `| ${quoted(tools)} | ${name} |`);
	return `<!-- Generated from policy/ by \`npm run generate\`. -->
# What is allowed

What is listed here runs as typed. The rest is a change, which is refused, or unproven, which runs
[contained](../safety.md#contained-commands) or is asked about. \`/discuss check <command>\` gives the verdict for any command.

## Tools

| Tools | From |
|---|---|
| ${quoted(PI_READING_TOOLS)} | Pi |
| \`codemode\`, whose calls are judged one by one | Pi |
${extensions.join("\n")}
${NOTE_TOOLS.map(({ tool, name }) => `| \`${tool}\`, which keeps only its own notes | ${name} |`).join("\n")}
| Searches, scripts and subagents that are judged call by call | [some extensions](../extensions.md) |
| A tool that declares \`readOnlyHint\` | any extension or MCP server |
| A tool with no hints whose name has one of ${quoted(READING_VERBS)} as its verb, and no writing verb | an MCP server |

\`edit\` and \`write\` are changes.

## Shell

A command reads if every part of it does. It may use pipes, lists, subshells, groups, \`for\`, \`while\`, \`if\`, \`case\`,
tests, arithmetic on numbers, plain variables and arrays, command and process substitution, heredocs, globs and braces.
Output may go to \`/dev/null\`, standard output and standard error. Functions, \`eval\`, \`source\` and temporary files are
unproven.

A word that is known only at run time passes only where no value of it could do harm. \`grep x *.ts\` reads, as \`grep\` has
no harmful option. \`sed -n 1p *.ts\` is unproven, as a file could be named \`-i.ts\`; \`sed -n 1p ./*.ts\` reads.

Only these variables may be passed to programs, some with only a few values: ${quoted(EXPORTABLE_NAMES)}.

If Pi's \`shellPath\` is sh, syntax that only bash has is unproven. If it is another shell, such as zsh or fish, so are
variables, substitutions, and any word but a number where a builtin takes one. In every shell, a substitution is unproven
unless bash 3.2, which macOS ships, finds the same end for it.

## Programs

${total} programs and subcommands have a reading form. Unless it says "any arguments", each takes only the options that
are listed for it in [policy/programs](../../policy/programs).

${Object.entries(FAMILIES)
	.map(([title, rules]) => family(title, rules))
	.join("\n\n")}
`;
}

/** The files that are made from the source, by their path. A test checks that they are up to date. */
export const GENERATED: Readonly<Record<string, string>> = {
	"docs/internals/allowed.md": allowedPage(),
	"policy/programs/by-name.ts": await familyIndex(),
	"settings.schema.json": `${JSON.stringify({ $schema: "http://json-schema.org/draft-07/schema#", title: "pi-discuss-mode settings", allowComments: true, allowTrailingCommas: true, ...USER_SCHEMA }, null, "\t")}\n`,
};
