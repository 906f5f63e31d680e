import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, relative, resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { expandHome, isInside, real } from "../../../lib/paths.ts";
import { causeOf } from "../../../lib/replace-file.ts";
import { count, oneLine } from "../../../lib/text.ts";
import { findProject } from "../../../sandbox/project/root.ts";
import { choose } from "../../ui/choose.ts";
import { notify } from "../../ui/notify.ts";
import type { Plan } from "../model/plan.ts";
import type { PlanStore } from "../model/store.ts";
import { readChecklist, tickedIn } from "../parse/checklist.ts";
import type { Reading, Readings } from "../parse/readings.ts";
import { plansIn } from "./contents.ts";
import { continues, createFile, datedPath, exists, isCurrent, readPlanFile, recordOf, updateFile } from "./file.ts";

type Plans = Pick<PlanStore, "current" | "save" | "addFile">;

/** A file whose likeliest reading has become the draft. */
export interface Loaded {
	readonly name: string;
	readonly readings: Readings;
	/** Makes another reading the draft. */
	readonly take: (reading: Reading) => void;
}

/** Plans as Markdown files: the one kept in `plan.folder`, and those that the user loads and exports. */
export class PlanFiles {
	private readonly plans: Plans;
	private readonly folder: (ctx: ExtensionContext) => string | undefined;
	private lastKept: Plan | undefined;
	private lastProblem = "";

	/** `folder` gives `plan.folder` as an absolute path. */
	constructor(plans: Plans, folder: (ctx: ExtensionContext) => string | undefined) {
		this.plans = plans;
		this.folder = folder;
	}

	/** Saves an approved plan in the folder, or brings its file up to date. A failure is reported and stops nothing. */
	keep(ctx: ExtensionContext): void {
		const plan = this.plans.current(ctx);
		if (plan?.status !== "approved" || plan.isPast || plan === this.lastKept) return;
		const folder = this.folder(ctx);
		if (!folder) return;
		const known = plan.files.findLast(({ path }) => isInside(real(path) ?? path, real(folder) ?? folder));
		try {
			if (known && isCurrent(known, plan)) return;
			const updated = known && exists(known.path) && continues(known, plan) && updateFile(known, plan);
			const file = updated || createFile(datedPath(folder, plan), plan);
			this.plans.addFile(file);
			const left = known && exists(known.path) ? ` ${shown(known.path, ctx)} differs, and is left as it is.` : "";
			if (!updated)
				notify(ctx, `The plan of ${count(plan.steps.length, "step")} is saved as ${shown(file.path, ctx)}.${left}`);
			this.lastProblem = "";
		} catch (error) {
			const problem = `The plan was not saved in ${shown(known?.path ?? folder, ctx)}: ${causeOf(error)}.`;
			if (problem !== this.lastProblem) notify(ctx, problem, "warning");
			this.lastProblem = problem;
		} finally {
			this.lastKept = this.plans.current(ctx);
		}
	}

	/** With no path, it is the file that the plan came from, or else PLAN.md. */
	export(plan: Plan, typed: string, ctx: ExtensionContext): void {
		const path = typed ? pathOf(typed, ctx) : (plan.files.find(({ loaded }) => loaded)?.path ?? pathOf("PLAN.md", ctx));
		const known = plan.files.find((file) => real(file.path) !== undefined && real(file.path) === real(path));
		try {
			if (known && !(typed && known.loaded) && !continues(known, plan))
				throw new Error(
					known.loaded
						? "more than its ticks would change. Name it to replace it, or name another file"
						: "it holds another plan. Name another file",
				);
			const file = known ? updateFile(known, plan) : createFile(path, plan);
			if (!file) throw new Error("it has edits of yours that would be lost. Name another file");
			this.plans.addFile(file);
			notify(ctx, `The plan is saved as ${path}`);
		} catch (error) {
			notify(ctx, `The plan was not saved as ${path}: ${causeOf(error)}.`, "warning");
		}
	}

	/** Makes a file the draft. With no path, the user picks one from the folder. */
	async load(typed: string, ctx: ExtensionContext): Promise<Loaded | undefined> {
		const path = typed ? this.find(typed, ctx) : await this.pick(ctx);
		if (!path) return undefined;
		try {
			const file = readPlanFile(path);
			const readings = plansIn(file);
			if (!readings) throw new Error("it has no `- [ ]` steps, no numbered headings and no list");
			const take = ({ text }: Reading): void => {
				this.plans.save({ status: "draft", text, edited: true }, ctx);
				this.plans.addFile({
					...recordOf(path, file.hash, { text, done: tickedIn(readChecklist(text)) }),
					loaded: true,
				});
			};
			take(readings.all[0]);
			return { name: shown(path, ctx), readings, take };
		} catch (error) {
			notify(ctx, `${shown(path, ctx)} was not loaded: ${causeOf(error)}.`, "warning");
			return undefined;
		}
	}

	/** A name that is not found in the working folder may be one in `plan.folder`. */
	private find(typed: string, ctx: ExtensionContext): string {
		const paths = [pathOf(typed, ctx), pathOf(typed, { cwd: this.folder(ctx) ?? ctx.cwd })] as const;
		return paths.find(real) ?? paths[0];
	}

	private async pick(ctx: ExtensionContext): Promise<string | undefined> {
		const folder = this.folder(ctx);
		if (!folder) throw new Error("Name the file to load, or set plan.folder to pick from there.");
		const all = real(folder) ? readdirSync(folder) : [];
		// Dated names sort by age.
		const names = all.filter((name) => /\.(?:md|markdown)$/i.test(name)).sort((a, b) => b.localeCompare(a));
		if (names.length === 0) throw new Error(`There are no plans in ${shown(folder, ctx)}.`);
		if (!ctx.hasUI) throw new Error(`Name the file to load. ${shown(folder, ctx)} has: ${names.join(", ")}`);
		const name = await choose(ctx, "Load a plan", names, (item) => oneLine(item) + progressIn(join(folder, item)));
		return name && join(folder, name);
	}
}

/** The setting as an absolute path. The project is the repository, wherever in it Pi was started. */
export function planFolder(setting: string, cwd: string): string {
	const { top } = findProject(cwd);
	const isProject = top !== real(cwd) && top !== real(homedir());
	return resolve(isProject ? top : cwd, expandHome(`${setting}/`));
}

function progressIn(path: string): string {
	try {
		const steps = readChecklist(plansIn(readPlanFile(path))?.all[0].text ?? "");
		return ` (${tickedIn(steps).size}/${steps.length})`;
	} catch {
		return "";
	}
}

function pathOf(typed: string, { cwd }: { readonly cwd: string }): string {
	return resolve(cwd, expandHome(typed.replace(/^@/, "").replace(/^(["'])(.*)\1$/, "$2")));
}

function shown(path: string, ctx: ExtensionContext): string {
	return isInside(path, ctx.cwd) ? relative(ctx.cwd, path) || "." : path;
}
