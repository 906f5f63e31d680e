import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Judgement } from "../../policy/verdict.ts";
import type { Session } from "../../sandbox/backend.ts";
import { isFileTool, type Tools, toolPath } from "../pi/tools.ts";
import type { SettingsStore } from "../settings/store.ts";
import { canAsk } from "./ask/calls.ts";
import { type Action, type Circumstances, decide } from "./decide.ts";
import { type Call, commandOf, type Judge } from "./judge.ts";
import { isTemp, leadsIntoProc, mayTouchTemp, visitsOf } from "./places.ts";
import { isHiding, type Sandbox } from "./sandbox.ts";

export interface Decision {
	readonly verdict: Judgement;
	readonly action: Action;
	readonly session: Session | undefined;
}

interface Needs {
	readonly settings: Pick<SettingsStore, "current">;
	readonly judge: Judge;
	readonly sandbox: Sandbox;
	readonly tools: Tools;
}

/** Gathers a call's verdict and circumstances for `decide`. It changes nothing, so anyone may ask. */
export class Decider {
	private readonly needs: Needs;

	constructor(needs: Needs) {
		this.needs = needs;
	}

	async about(call: Call, ctx: ExtensionContext, { isInExperiment = false } = {}): Promise<Decision> {
		const verdict = this.hiddenTarget(call, ctx) ?? (await this.needs.judge.call(call, ctx));
		return this.given(verdict, call, ctx, isInExperiment);
	}

	/** For a command that the user has just let out of the sandbox. What they hide stays hidden from it. */
	async aboutAllowed(call: Call, ctx: ExtensionContext): Promise<Decision> {
		const command = commandOf(call);
		const verdict = await this.needs.judge.command(command, ctx, { allow: [{ exact: command }] });
		const folders = verdict.kind === "read" ? verdict.folders : [undefined];
		return this.given({ kind: "read", isAllowedByRule: true, needsHost: true, folders }, call, ctx, false);
	}

	private async given(
		verdict: Judgement,
		call: Call,
		ctx: ExtensionContext,
		isInExperiment: boolean,
	): Promise<Decision> {
		const { session } = await this.needs.sandbox.get(ctx);
		const now = { ...this.circumstances(call.toolName, session, ctx), isInExperiment };
		if (!session) return { verdict, session, action: decide(verdict, now) };
		if (call.toolName === "bash" && verdict.kind === "read") {
			const isTrusted = !verdict.isAllowedByRule && !verdict.needsHost;
			now.touchesTemp = mayTouchTemp(commandOf(call), isTrusted, session);
			now.visits = visitsOf(verdict.folders, ctx.cwd, session);
		} else if (now.tool === "file tool") {
			now.touchesTemp = (verdict.kind === "write" || session.hasPrivateTemp()) && isTemp(pathOf(call, ctx), session);
		}
		return { verdict, session, action: decide(verdict, now) };
	}

	/** What becomes of this tool's calls outside an experiment. For a shell, of those that are unproven. */
	async aboutTool(name: string, ctx: ExtensionContext): Promise<Action> {
		const { session } = await this.needs.sandbox.get(ctx);
		return decide(this.needs.judge.tool(name), this.circumstances(name, session, ctx));
	}

	isDenied(toolName: string): boolean {
		return this.needs.judge.tool(toolName).kind === "refused";
	}

	private circumstances(name: string, session: Session | undefined, ctx: ExtensionContext): Mutable<Circumstances> {
		const { settings, tools } = this.needs;
		const fileTool = isFileTool(name) && (tools.provider(name) === "another" ? "foreign file tool" : "file tool");
		return {
			tool: fileTool || (name === "bash" || name === "powershell" ? name : "other"),
			hasSandbox: session !== undefined,
			isInExperiment: false,
			canAsk: canAsk(settings, ctx),
			guardsAllReads: settings.current.sandbox === "all",
			hides: isHiding(settings),
			touchesTemp: false,
			visits: "host",
		};
	}

	private hiddenTarget(call: Call, ctx: ExtensionContext): Judgement | undefined {
		const { hide } = this.needs.settings.current;
		if (!isHiding(this.needs.settings) || !isFileTool(call.toolName)) return undefined;
		const path = pathOf(call, ctx);
		// Pi's own tools run outside any sandbox, where /proc shows variables, and files by other names.
		if (leadsIntoProc(path)) return { kind: "refused", reason: "/proc could show what the user's settings hide" };
		// `read` tries these spellings too, which macOS uses in the names of screenshots.
		const spellings = [path, path.normalize("NFD")].flatMap((one) => [one, one.replaceAll("'", "\u2019")]);
		spellings.push(path.replace(/ ([AP]M\.)/gi, "\u202f$1"));
		const isHidden = spellings.some(this.needs.sandbox.secrets(ctx).matcher(hide));
		return isHidden ? { kind: "refused", reason: "the user's settings hide this path from you" } : undefined;
	}
}

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };

function pathOf({ input }: Call, { cwd }: ExtensionContext): string {
	return toolPath((input as { path?: unknown }).path, cwd);
}
