import { words } from "../rules/rule.ts";

/** The aliases that PowerShell has on Windows. Each wins over a program of the same name. */
export const ALIASES: Readonly<Record<string, string>> = {
	"Get-ChildItem": "ls dir gci",
	"Get-Content": "cat type gc",
	"Get-Item": "gi",
	"Resolve-Path": "rvpa",
	"Set-Location": "cd chdir sl",
	"Get-Location": "pwd gl",
	"Get-Process": "ps gps",
	"Select-String": "sls",
	"Select-Object": "select",
	"Where-Object": "where ?",
	"Sort-Object": "sort",
	"Group-Object": "group",
	"Measure-Object": "measure",
	"Get-Unique": "gu",
	"Format-Table": "ft",
	"Format-List": "fl",
	"Write-Output": "echo write",
	"Remove-Item": "rm rmdir del erase rd ri",
	"New-Item": "ni",
	"Copy-Item": "cp copy cpi",
	"Move-Item": "mv move mi",
	"Rename-Item": "ren rni",
	"Add-Content": "ac",
	"Clear-Content": "clc",
	"Tee-Object": "tee",
	"Stop-Process": "kill spps",
	"Start-Process": "start saps",
	"Invoke-Expression": "iex",
	"Invoke-RestMethod": "irm",
	// The last two only in version 5.1.
	"Invoke-WebRequest": "iwr curl wget",
	mkdir: "md",
};

const TARGETS = new Map(
	Object.entries(ALIASES).flatMap(([target, aliases]) => words(aliases).map((alias) => [alias, target.toLowerCase()])),
);

/** The lower-case name of what `name` stands for. */
export function canonical(name: string): string {
	const lower = name.toLowerCase();
	return TARGETS.get(lower) ?? lower;
}
