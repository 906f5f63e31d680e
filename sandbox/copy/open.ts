// Opens a session that runs commands in a private copy of the project, under any confiner.
import { homedir } from "node:os";
import { relative, resolve } from "node:path";
import { isInside, real } from "../../lib/paths.ts";
import { messageOf } from "../../lib/text.ts";
import type { Failure, Guarantee, Session, SessionOptions } from "../backend.ts";
import { findProject } from "../project/root.ts";
import { describeBroken } from "../self-test/broken.ts";
import { selfTest } from "../self-test/index.ts";
import type { Confiner } from "./confiner.ts";
import type { Source } from "./copy.ts";
import { findPrograms } from "./programs.ts";
import { CopySession } from "./session.ts";
import { Storage } from "./storage.ts";

/** What a backend makes of the guarantees that do not hold. */
export interface Shortfalls {
	accepts(broken: readonly Guarantee[]): boolean;
	/** Adds what the user can do about a failure of the confiner itself. */
	explain(why: string, broken: readonly Guarantee[]): Failure;
}

export async function openCopy(
	confiner: Confiner,
	options: SessionOptions,
	{ accepts, explain }: Shortfalls,
): Promise<Session | Failure> {
	const cwd = real(options.cwd) ?? options.cwd;
	const source = sourceOf(cwd, options.cwd);
	const [project] = source.origins;
	const programs = findPrograms(project, options.shell);
	if ("why" in programs) return programs;
	let session: CopySession | undefined;
	let broken: Guarantee[] = [];
	try {
		const holdsHome = isInside(real(homedir()) ?? homedir(), project);
		const whyReadOnly = holdsHome ? "it holds the whole home folder, which is not copied" : undefined;
		const storage = await Storage.create(holdsHome ? undefined : project, programs, confiner.shims);
		session = new CopySession({ ...options, cwd }, source, { confiner, storage, programs }, whyReadOnly);
		options.onSelfTest?.();
		session.guarantees = await selfTest(session);
		broken = session.guarantees.filter(({ holds }) => !holds);
		if (broken.length > 0 && !accepts(broken))
			throw new Error(`${confiner.name} failed its self-test (${describeBroken(broken)})`);
		return session;
	} catch (error) {
		await session?.close();
		return session ? explain(messageOf(error), broken) : { why: messageOf(error) };
	}
}

function sourceOf(cwd: string, cwdAsGiven: string): Source {
	const { top, repository } = findProject(cwd);
	const origins: [string, ...string[]] = [top];
	for (const folder of repository ? [repository.commonFolder, repository.gitFolder] : []) {
		if (!origins.some((origin) => isInside(folder, origin) || isInside(origin, folder))) origins.push(folder);
	}
	// The shell that started Pi may have come through a link, and on macOS /tmp and /var are links.
	const tops = [cwdAsGiven, process.env.PWD ?? cwd].flatMap((path) => [path, resolve(path, relative(cwd, origins[0]))]);
	const aliases = [...tops, origins[0].replace(/^\/private(?=\/)/, "")];
	return {
		origins,
		aliases: [...new Set(aliases)].filter(
			(path) => !isInside(path, origins[0]) && [cwd, origins[0]].includes(real(path) ?? ""),
		),
	};
}
