import { closeSync, constants, openSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import { statOf } from "../../lib/paths.ts";
import type { Confiner } from "../copy/confiner.ts";
import { policyFor } from "./policy.ts";
import { SHIMS } from "./shims.ts";
import { withoutProcessSubstitution } from "./substitution.ts";
import { judge, type Trap } from "./traps.ts";

export function landstripAt(program: string): Confiner {
	return {
		name: "landstrip",
		mechanism: "Landlock and seccomp",
		shims: SHIMS,
		endsProcesses: true,
		confine(rules, { folder, output, errors }, storage) {
			const policy = join(folder, "policy.json");
			writeFileSync(policy, JSON.stringify(policyFor(rules, output, errors, storage)));
			return [program, "run", "-p", policy, "--trap", "3", "--"];
		},
		onReport(line, rules) {
			const trap = parse(line);
			if (!trap) return {};
			const verdict = judge(trap, rules);
			const answer = JSON.stringify({ query_id: trap.query_id, action: verdict === "allowed" ? "allow" : "deny" });
			return {
				answer: trap.state === "query" ? answer : undefined,
				obstacle: typeof verdict === "string" ? undefined : verdict,
			};
		},
		causeIn: (line) => parse(line)?.message ?? line,
		adapt: withoutProcessSubstitution,
		afterInterrupt: releaseFifos,
	};
}

function parse(line: string): Trap | undefined {
	return attempt(() => JSON.parse(line));
}

/** landstrip holds the FIFO that it is waiting to open for a killed command. Being its other end lets it go on. */
function releaseFifos(pid: number): void {
	for (const name of attempt(() => readdirSync(`/proc/${pid}/fd`)) ?? []) {
		const path = `/proc/${pid}/fd/${name}`;
		if (statOf(path)?.isFIFO()) attempt(() => closeSync(openSync(path, constants.O_RDWR | constants.O_NONBLOCK)));
	}
}
