import { accessSync, constants, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import { real } from "../../lib/paths.ts";
import { messageOf, oneLine } from "../../lib/text.ts";
import type { Backend, Failure, Session, SessionOptions } from "../backend.ts";
import { thisMachine, toGetBubblewrap, toInstall, toPermitBubblewrap } from "../remedies.ts";
import { describeBroken } from "../self-test/broken.ts";
import { selfTest } from "../self-test/index.ts";
import { NamespaceHolder } from "./holder.ts";
import { isBelow, type Layout, mountPoints, planLayout } from "./layout.ts";
import { OverlaySession } from "./overlay.ts";
import { findPrograms, type ProgramName, type Programs } from "./programs.ts";
import { ReadOnlySession } from "./read-only.ts";
import { OVERLAY, type Route, UNSHARE } from "./routes.ts";
import type { BubblewrapContext, BubblewrapSession } from "./session.ts";

const SAMPLED_ENTRIES = 50;

interface Recipe {
	readonly canMount: boolean;
	/** What is known to stand in the way, before anything is tried. */
	check(layout: Layout, programs: Programs): Failure | undefined;
	create(context: BubblewrapContext): BubblewrapSession;
}

export const OVERLAY_BACKENDS = [byRoute(OVERLAY), byRoute(UNSHARE)] as const;

/** Either route gives the user the same, so only the failure of the one that needs less is worth telling. */
export const OVERLAYS: Backend = {
	name: OVERLAY.name,
	async open(options) {
		const opened = await OVERLAY_BACKENDS[0].open(options);
		return "why" in opened ? OVERLAY_BACKENDS[1].open(options) : opened;
	},
};

export const READ_ONLY_BACKEND: Backend = backend("bubblewrap with a read-only mount", {
	canMount: false,
	check: () => undefined,
	create: (context) => new ReadOnlySession(context),
});

function byRoute(route: Route): Backend {
	return backend(route.name, {
		canMount: true,
		check: (layout, programs) => checkRoute(route, programs) ?? checkProject(layout),
		create: (context) => new OverlaySession(context, route),
	});
}

function backend(name: string, recipe: Recipe): Backend {
	return { name, open: (options) => open(options, recipe).catch((error) => ({ why: doesNotWork(error) })) };
}

function doesNotWork(error: unknown): string {
	// What follows its first sentence is its own advice.
	return `bubblewrap does not work (${oneLine(messageOf(error).replace(/\. [A-Z].*/s, ""), 200)})`;
}

async function open(options: SessionOptions, recipe: Recipe): Promise<Session | Failure> {
	if (process.platform !== "linux") return { why: "bubblewrap runs only on Linux", remedy: 'Set "backend" to "auto".' };
	const layout = planLayout(options);
	const programs = await findPrograms(layout.project);
	if (!programs.bwrap)
		return { why: "there is no `bwrap` on PATH outside the project", remedy: toGetBubblewrap(thisMachine()) };
	const failure = recipe.check(layout, programs);
	if (failure) return failure;

	let holder: NamespaceHolder | undefined;
	let session: BubblewrapSession | undefined;
	try {
		holder = await NamespaceHolder.start(programs, recipe.canMount);
		// A bubblewrap that contains nothing would have us write to the host's own folders.
		if (!mountPoints(holder.pid).some((mount) => isBelow(mount, "/dev/pts"))) throw new Error("it made no mounts");
		session = recipe.create({ options, layout, programs, holder });
		await session.setUp();
		options.onSelfTest?.();
		session.guarantees = await selfTest(session);
		const broken = describeBroken(session.guarantees);
		if (broken) throw new Error(`in its self-test, ${broken}`);
		return session;
	} catch (error) {
		await (session ?? holder)?.close();
		return { why: doesNotWork(error), remedy: toPermitBubblewrap(real(programs.bwrap) ?? "", thisMachine()) };
	}
}

function checkPrograms(names: readonly ProgramName[], programs: Programs): Failure | undefined {
	const name = names.find((name) => !programs[name]);
	return (
		name && {
			why: `there is no \`${name}\` on PATH outside the project`,
			remedy: toInstall(["cp", "du", "rm"].includes(name) ? "coreutils" : "util-linux", thisMachine()),
		}
	);
}

function checkRoute(route: Route, programs: Programs): Failure | undefined {
	const option = route.options.find((option) => !programs.has(option));
	return option ? { why: `this bubblewrap has no \`${option}\`` } : checkPrograms(route.programs, programs);
}

/** What the kernel does not allow an overlay in a user namespace. */
function checkProject({ project, projectFolders }: Layout): Failure | undefined {
	const mount = mountPoints().find((point) => projectFolders.some((folder) => isBelow(point, folder)));
	if (mount)
		return {
			why: `the project cannot be overlaid, because ${oneLine(mount)} is mounted inside it`,
			remedy: "Unmount it, or start Pi in a folder with no mount below it.",
		};
	const names = attempt(() => readdirSync(project)) ?? [];
	const sample = [project, ...names.slice(0, SAMPLED_ENTRIES).map((name) => join(project, name))];
	if (sample.filter(isWritableOnlyOutside).length * 2 <= sample.length) return undefined;
	return {
		why: "an overlay cannot write the project's files, because their owner or group is not your user's own",
		remedy: "Run Pi as their owner, with their group as the primary one (see `newgrp`).",
	};
}

function isWritableOnlyOutside(path: string): boolean {
	try {
		accessSync(path, constants.W_OK);
		const { uid, gid } = lstatSync(path);
		return uid !== process.getuid?.() || gid !== process.getgid?.();
	} catch {
		return false;
	}
}
