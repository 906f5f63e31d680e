import { words } from "../rules/rule.ts";
import { code } from "../verdict.ts";
import { canonical } from "./aliases.ts";
import type { Argument, Command } from "./parse.ts";

/** Parameters are listed in full. Those that keep a result, such as `-OutVariable`, are left out. */
export interface Cmdlet {
	readonly switches?: string;
	readonly valued?: string;
	/** Valued parameters that name files. */
	readonly paths?: string;
	/** The parameters that values without a name go to, in order. */
	readonly positional?: string;
	/** It takes the names of files or hosts from the pipeline too. */
	readonly opensInput?: true;
}

const FILES = { paths: "Path LiteralPath Filter Include Exclude", positional: "Path", opensInput: true } as const;
const BY_PROPERTY = { valued: "Property", positional: "Property" };

// ForEach-Object calls methods by name, and Get-Command and Get-Help load modules.
export const CMDLETS: Readonly<Record<string, Cmdlet>> = {
	"Get-ChildItem": {
		...FILES,
		switches: "Recurse Force Name File Directory Hidden",
		valued: "Depth",
		positional: "Path Filter",
	},
	"Get-Content": { ...FILES, switches: "Raw Force", valued: "TotalCount Head First Tail Last Encoding Delimiter" },
	"Get-Item": { ...FILES, switches: "Force" },
	"Test-Path": { ...FILES, valued: "PathType" },
	"Resolve-Path": { ...FILES, paths: "Path LiteralPath", switches: "Relative" },
	"Get-FileHash": { ...FILES, paths: "Path LiteralPath", valued: "Algorithm" },
	"Set-Location": { ...FILES, paths: "Path LiteralPath" },
	"Get-Location": {},
	"Get-Date": { valued: "Format UFormat" },
	"Get-Process": { valued: "Name Id", positional: "Name", opensInput: true },
	"Select-String": {
		switches: "SimpleMatch CaseSensitive NotMatch AllMatches List Quiet",
		valued: "Pattern Context Encoding",
		paths: "Path LiteralPath Include Exclude",
		positional: "Pattern Path",
	},
	"Select-Object": {
		...BY_PROPERTY,
		switches: "Unique",
		valued: "Property ExcludeProperty ExpandProperty First Last Skip SkipLast Index",
	},
	"Where-Object": {
		switches: "EQ NE GT GE LT LE Like NotLike Match NotMatch CMatch Contains NotContains In NotIn",
		valued: "Property Value",
		positional: "Property Value",
	},
	"Sort-Object": { ...BY_PROPERTY, switches: "Descending Unique CaseSensitive" },
	"Group-Object": { ...BY_PROPERTY, switches: "NoElement CaseSensitive" },
	"Measure-Object": { ...BY_PROPERTY, switches: "Line Word Character Sum Average Minimum Maximum" },
	"Get-Unique": {},
	"Format-Table": { ...BY_PROPERTY, switches: "AutoSize Wrap HideTableHeaders" },
	"Format-List": BY_PROPERTY,
	"ConvertFrom-Json": {},
	"ConvertTo-Json": { switches: "Compress", valued: "Depth" },
	"Out-String": { switches: "Stream", valued: "Width" },
	"Out-Null": {},
	"Write-Output": { valued: "InputObject", positional: "InputObject" },
	"Write-Host": { switches: "NoNewline", valued: "Object ForegroundColor", positional: "Object" },
};

const BY_NAME = new Map(Object.entries(CMDLETS).map(([name, cmdlet]) => [name.toLowerCase(), cmdlet]));
const WRITERS = new Set(
	words(`remove-item new-item set-item copy-item move-item rename-item clear-item set-content add-content clear-content
	out-file export-csv export-clixml expand-archive compress-archive set-itemproperty mkdir stop-process`),
);
/** What these pass on is still the files that they were given. */
const KEEPS_FILES = new Set(words("get-childitem get-item where-object sort-object"));
/** `\\host\share` sends the user's login to that host, `\\.\pipe` talks to a program, and a provider can do anything. */
const LOCAL_PATH = /^(?:[a-z]:|env:|(?![\\/][\\/?]))[^:]*$/i;

export function isCmdlet(name: string): boolean {
	return BY_NAME.has(canonical(name));
}

export function changesThings({ name, args }: Command): boolean {
	const isPreview = args.some(({ kind, texts }) => kind === "parameter" && /^-(?:wh|wi)/i.test(texts[0]));
	return WRITERS.has(canonical(name)) && !isPreview;
}

/** The paths that a call of a reading cmdlet names, or why it is not proven. `before` are the pipeline's earlier commands. */
export function bind(command: Command, before: readonly Command[]): { paths: string[] } | { doubt: string } {
	const name = canonical(command.name);
	const cmdlet = BY_NAME.get(name) ?? {};
	const doubt = (why: string): { doubt: string } => ({ doubt: `${code(command.name)} ${why}` });
	if (cmdlet.opensInput && !before.every((earlier) => KEEPS_FILES.has(canonical(earlier.name))))
		return doubt("opens what its input names");
	if (name === "where-object" && command.args.length === 1 && command.args[0]?.kind === "filter") return { paths: [] };

	const pathNames = lowered(cmdlet.paths);
	const valued = [...pathNames, ...lowered(cmdlet.valued), "erroraction"];
	const bound = new Map<string, Argument>();
	const loose: Argument[] = [];
	for (let index = 0; index < command.args.length; index++) {
		const argument = command.args[index] as Argument;
		if (argument.kind === "filter") return doubt("runs a script block");
		if (argument.kind === "value") {
			loose.push(argument);
			continue;
		}
		const parameter = argument.texts[0].slice(1).toLowerCase();
		if (lowered(cmdlet.switches).includes(parameter)) continue;
		const value = command.args[++index];
		if (!valued.includes(parameter) || value?.kind !== "value" || bound.has(parameter))
			return doubt(`is not known to only read with ${code(argument.texts[0])}`);
		bound.set(parameter, value);
	}
	const free = lowered(cmdlet.positional).filter((parameter) => !bound.has(parameter));
	for (const [index, value] of loose.entries()) {
		const parameter = free[index];
		if (!parameter) return doubt("has more values than it is known to take");
		bound.set(parameter, value);
	}
	const paths = pathNames.flatMap((parameter) => bound.get(parameter)?.texts ?? []);
	const remote = paths.find((path) => !LOCAL_PATH.test(path));
	return remote === undefined ? { paths } : doubt(`may reach beyond local files with ${code(remote)}`);
}

function lowered(list: string | undefined): string[] {
	return words(list?.toLowerCase());
}
