import type { CommandOptions, CommandRule } from "../analysis/context.ts";
import { judgeCommand } from "../judge.ts";
import { MAX_BYTES } from "../shell/limits.ts";
import { code, type Judgement } from "../verdict.ts";
import { canonical } from "./aliases.ts";
import { bind, changesThings, isCmdlet } from "./cmdlets.ts";
import { denyCommand, denyText } from "./deny.ts";
import { type Command, type Pipeline, parse } from "./parse.ts";
import { doubtArguments, programOf } from "./programs.ts";

/** Judges a command of the `powershell` tool. It proves a small subset, but applies `deny` to any text. */
export async function judgePowerShell(command: string, options: CommandOptions = {}): Promise<Judgement> {
	if (typeof command !== "string") return refused("the command is not text");
	if (command.trim() === "") return refused("the command is empty");
	if (Buffer.byteLength(command) > MAX_BYTES) return refused(`the command is longer than ${MAX_BYTES / 1024} KiB`);
	const { allow = [], deny = [] } = options;
	const isThis = (rule: CommandRule): boolean => "exact" in rule && rule.exact.trim() === command.trim();
	if (deny.some(isThis)) return refused("the user's settings deny this command");

	const parsed = parse(command);
	const judgement =
		typeof parsed === "number"
			? unproven(`PowerShell is not followed at ${code(command.slice(parsed) || command)}`)
			: await judgePipelines(parsed, options);
	if (judgement.kind === "refused" || (judgement.kind === "read" && !judgement.isAllowedByRule)) return judgement;
	const denied = denyText(command, deny);
	if (denied) return refused(denied);
	return allow.some(isThis) ? { kind: "read", isAllowedByRule: true, needsHost: false, folders: ["."] } : judgement;
}

/** The programs are judged as one bash script, in which a cmdlet leaves only its place in the pipeline, or its `cd`. */
async function judgePipelines(pipelines: readonly Pipeline[], options: CommandOptions): Promise<Judgement> {
	const commands = pipelines.flat();
	for (const { name, args } of commands) {
		const denied = denyCommand([name, ...args.flatMap(({ texts }) => texts)], options.deny ?? []);
		if (denied) return refused(denied);
	}
	const translated = pipelines.map((pipeline) => pipeline.map((_, index) => translate(pipeline, index)));
	const script = translated.map((steps) => steps.map(({ bash }) => bash).join(" | ")).join("\n");
	const allow = options.allow?.filter((rule) => !("exact" in rule)) ?? [];
	const judgement = await judgeCommand(script, { allow, deny: options.deny ?? [] });
	// Its positions are those of the script, so they are left out.
	if (judgement.kind === "refused") return refused(judgement.reason);
	if (judgement.kind === "write") return write(judgement.reason, judgement.reach);

	const writer = commands.find(changesThings);
	if (writer) return write(`${code(writer.name)} makes a change`, "local");
	const needsHost = judgement.needsHost || commands.some(({ name }) => canonical(name) === "get-process");
	const doubt = translated.flat().find((step) => step.doubt)?.doubt;
	if (doubt) return unproven(doubt, needsHost);
	if (judgement.kind === "read") return { ...judgement, needsHost, folders: judgement.folders.map(fromLastDrive) };
	const { reason, prefixes } = judgement;
	return { kind: "unproven", reason, needsHost, ...(prefixes && { prefixes }) };
}

interface Step {
	readonly bash: string;
	readonly doubt?: string | undefined;
}

function translate(pipeline: Pipeline, index: number): Step {
	const command = pipeline[index] as Command;
	const program = programOf(command.name);
	if (program) {
		const bash = [program, ...command.args.flatMap(({ texts }) => texts).map(quote)].join(" ");
		return { bash, doubt: doubtArguments(command) };
	}
	if (!isCmdlet(command.name)) return { bash: ":", doubt: `${code(command.name)} is not known to only read` };
	const bound = bind(command, pipeline.slice(0, index));
	if ("doubt" in bound) return { bash: ":", doubt: bound.doubt };
	if (canonical(command.name) !== "set-location") return { bash: ":" };
	const [folder = ""] = bound.paths;
	const isPlain = pipeline.length === 1 && /^(?![-+~]|[a-z]:(?![\\/])|env:)[^*?[`]+$/i.test(folder);
	return isPlain
		? { bash: `cd ${quote(folder.replaceAll("\\", "/"))}` }
		: { bash: ":", doubt: `${code(command.name)} does not plainly name one folder` };
}

function quote(text: string): string {
	return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Bash takes `C:\a` for a relative path, and joins it to the folder before it. */
function fromLastDrive(path: string | undefined): string | undefined {
	return path?.replace(/^.*\/(?=[a-z]:[\\/]|\\)/i, "");
}

function refused(reason: string): Judgement {
	return { kind: "refused", reason };
}

function unproven(reason: string, needsHost = false): Judgement {
	return { kind: "unproven", reason, needsHost };
}

function write(reason: string, reach: "local" | "elsewhere"): Judgement {
	return { kind: "write", reason, reach, isTempOnly: false };
}
