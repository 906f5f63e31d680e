// A model checks out another commit to look at it, and stashes its work to see a test fail. If the experiment ends there,
// its files are not its change. All that is said here to the experiment's repository is said inside the sandbox.
import { some } from "../../lib/text.ts";
import type { Baseline } from "../../sandbox/changes/baseline.ts";
import type { SandboxFiles } from "../../sandbox/files.ts";
import { PROBE, type Route, routeOf } from "./git-route.ts";

const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;
const GIT = ["git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=", "-c", "log.showSignature=false"];

export interface GitState {
	/** What was done or found, as a sentence. */
	readonly note?: string;
	/** The files are not as the model meant to leave them, for all that is known. */
	readonly isUnsettled?: boolean;
	/** The commit that it stays on, which does not build on the user's. */
	readonly commit?: string | undefined;
}

/** Gives git's output, or nothing if git fails. */
type AskGit = (...args: string[]) => Promise<string | undefined>;

/**
 * Takes an experiment back from a commit that it only visited, and its work out of the stash. Neither happens once it has
 * edited a tracked file there: `isEdited` says whether one of these names differs from what the run started with.
 */
export async function restoreGitState(
	files: SandboxFiles,
	{ git: users, head: start, reflogLength }: Baseline,
	isEdited: (names: readonly string[]) => Promise<boolean>,
): Promise<GitState> {
	if (!users || !start) return {};
	const run = async (...argv: string[]): Promise<string | undefined> => {
		const { status, stdout } = await files.run(argv, users.top, { maxOutputBytes: MAX_OUTPUT_BYTES });
		return status === 0 ? String(stdout) : undefined;
	};
	const git: AskGit = (...args) => run(...GIT, ...args);
	const route = routeOf((await run("/bin/sh", "-c", PROBE, "sh", ...GIT)) ?? "", users, start, reflogLength);
	const { head, leftBehind } = route;
	if (route.home === head && route.stashes.length + leftBehind.length === 0) return {};

	const readStatus = (): Promise<string | undefined> => git("status", "--porcelain", "-z", "-uall", "--no-renames");
	const status = namesIn(await readStatus());
	const dirty = new Set(status.map((line) => line.slice(3)));
	const home = route.wasReset && (await keptFiles(git, route, dirty)) ? head : route.home;
	const pending: Route["stashes"][number][] = [];
	for (const stash of route.stashes) if (home !== head || !(await isInFiles(git, stash, dirty))) pending.push(stash);

	const tracked = status.flatMap((line) => (line.startsWith("??") ? [] : line.slice(3)));
	const canRestore = !(await isEdited(tracked));
	const canLeave = home !== head && canRestore && !route.isOnOwnCommit;
	const hasGoneHome = canLeave && (await git("checkout", "-q", "--detach", home)) !== undefined;
	const now = hasGoneHome ? home : head;
	let applied = 0;
	let isPartial = false;
	for (const { commit, base } of canRestore && now === home ? pending.toReversed() : []) {
		if (base !== home) continue;
		const before = await readStatus();
		if ((await git("stash", "apply", "-q", commit)) !== undefined) applied++;
		// Git keeps what it has done when it meets a conflict, or an untracked file that is there again.
		else isPartial ||= before !== (await readStatus());
	}

	const isAway = now !== home && route.isVisiting;
	const unkept = leftBehind.filter((commit) => commit !== now).map(short);
	const sentences = [
		isAway && `It ended on commit ${short(head)}, so its changes include all that differs there.`,
		hasGoneHome && route.isVisiting && `It had only gone to look at commit ${short(head)}, which counts as no change.`,
		hasGoneHome && leftBehind.includes(home) && `Its commit ${short(home)} was checked out again.`,
		unkept.length > 0 && `What it committed in ${some(unkept)} is not checked out, so it is left out.`,
		applied > 0 && (applied === 1 ? "Its stash was put back first." : `${applied} stashes were put back first.`),
		isPartial && "A stash could be put back only in part.",
		applied + Number(isPartial) < pending.length &&
			`What it stashed ${applied > 0 || isPartial ? "besides " : ""}is left out.`,
	];
	// A forced checkout takes the work away without a stash.
	const mayHaveDropped = hasGoneHome && applied === 0 && !leftBehind.includes(home);
	return {
		note: sentences.filter(Boolean).join(" "),
		isUnsettled: isAway || mayHaveDropped || unkept.length > 0 || pending.length > Math.min(applied, 1),
		commit: isAway ? short(head) : undefined,
	};
}

/** Whether a reset has moved only the branch, as `--soft` does. */
async function keptFiles(git: AskGit, { head, home }: Route, dirty: ReadonlySet<string>): Promise<boolean> {
	const differing = await git("diff", "--name-only", "--no-renames", "-z", home, head, "--");
	return differing !== undefined && namesIn(differing).every((name) => dirty.has(name));
}

/** Whether a stash was applied and not dropped. Its third parent holds the untracked files. */
async function isInFiles(git: AskGit, { commit }: { commit: string }, dirty: ReadonlySet<string>): Promise<boolean> {
	if ((await git("diff", "--quiet", commit, "--")) === undefined) return false;
	return namesIn(await git("ls-tree", "-r", "-z", "--name-only", `${commit}^3`)).every((name) => dirty.has(name));
}

function namesIn(output = ""): string[] {
	return output.split("\0").slice(0, -1);
}

function short(commit: string): string {
	return commit.slice(0, 7);
}
