import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { probe } from "../../sandbox/probe.ts";
import { prepareRun } from "../../sandbox/run.ts";
import { shellOf } from "../../sandbox/shell.ts";
import { median, milliseconds, printTable, sample } from "./measure.ts";

const COMMAND = "echo x > written";

export async function benchSandbox(project: string): Promise<void> {
	const { sandbox, why } = await probe(project, shellOf({}));
	if (sandbox?.route !== "overlay")
		return console.log(`\nNo sandbox figures: ${why ?? "bubblewrap's own overlays do not work here"}.`);
	const run = (program: string, args: string[]): Promise<unknown> =>
		promisify(execFile)(program, args, { cwd: project });
	const bare = [
		..."--unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent --new-session --ro-bind / /".split(
			" ",
		),
		..."--dev /dev --proc /proc --remount-ro /proc --tmpfs /run --tmpfs /tmp --tmpfs /var/tmp".split(" "),
		...[homedir(), project].flatMap((folder) => ["--overlay-src", folder, "--tmp-overlay", folder]),
		...["--chdir", project, "--", sandbox.shell.path, "-c", COMMAND],
	];
	const contained = async (): Promise<void> => {
		const command = await prepareRun(sandbox, COMMAND);
		await run(sandbox.shell.path, ["-c", command.commandLine]);
		if (!command.report(false).includes("written")) throw new Error("The write was not reported.");
		await command.close();
	};
	const times = await sample(300, {
		bash: () => milliseconds(() => run(sandbox.shell.path, ["-c", `${COMMAND}-outside`])),
		"bare bwrap": () => milliseconds(() => run(sandbox.programs.bwrap, bare)),
		"contained, report and clean-up included": () => milliseconds(contained),
	});
	const added = (all: readonly number[]): number => median(all) - median(times.bash);
	printTable(
		"Time for a command that writes one file",
		["", "ms", "ms added", "× bare bwrap"],
		Object.entries(times).map(([name, all]) => [
			name,
			median(all).toFixed(1),
			added(all).toFixed(1),
			(added(all) / added(times["bare bwrap"])).toFixed(2),
		]),
	);
}
