import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../../lib/text.ts";
import { ROOT } from "../paths.ts";
import { benchClassifier, readLabelled } from "./classifier.ts";

const scratch = mkdtempSync(join(tmpdir(), "pi-bench-"));
try {
	const { values, positionals } = parseArgs({
		allowPositionals: true,
		options: { only: { type: "string" }, against: { type: "string" } },
	});
	const labelled = positionals.flatMap((path) => readLabelled(resolve(process.env.INIT_CWD ?? ".", path)));
	const project = join(scratch, "project");
	mkdirSync(project);
	const env = { ...process.env, PI_CODING_AGENT_DIR: join(scratch, "agent"), PI_OFFLINE: "1", TMPDIR: scratch };
	const other = values.against && resolve(process.env.INIT_CWD ?? ".", values.against);
	const extensions = { "this extension": ROOT, ...(other && { "the other checkout": other }) };

	// Those that load Pi are imported late, so that its heap does not weigh on the classifier.
	const parts: Record<string, () => Promise<void>> = {
		classifier: () => benchClassifier(labelled),
		startup: async () => (await import("./startup.ts")).benchStartup(project, env, extensions),
		calls: async () => (await import("./calls.ts")).benchCalls(project, env, extensions),
		sandbox: async () => (await import("./sandbox.ts")).benchSandbox(project),
		copy: async () => (await import("./copy.ts")).benchCopy(),
		check: async () => (await import("./check.ts")).benchCheck(scratch, env),
		leaving: async () => (await import("./leaving.ts")).benchLeaving(scratch, env),
		session: async () => (await import("./session.ts")).benchSession(project, env),
	};
	if (values.only !== undefined && !Object.hasOwn(parts, values.only))
		throw new Error(`--only takes one of: ${Object.keys(parts).join(", ")}`);
	console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0]?.model}. Times are medians.`);
	for (const [name, run] of Object.entries(parts)) if (name === (values.only ?? name)) await run();
} catch (error) {
	console.error(messageOf(error));
	process.exitCode = 1;
} finally {
	rmSync(scratch, { recursive: true, force: true });
}
