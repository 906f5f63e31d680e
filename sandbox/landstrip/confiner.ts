import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import type { Confiner } from "../copy/confiner.ts";
import { guessLimits } from "../guesses.ts";
import { kill } from "../process/spawn.ts";
import { endDeadlock, releaseFifos } from "./fifos.ts";
import { LOOPBACK_FILES, loopbackOnly } from "./loopback-only.ts";
import { policyFor } from "./policy.ts";
import { SHIMS } from "./shims.ts";
import { withoutProcessSubstitution } from "./substitution.ts";
import { judge, type Trap } from "./traps.ts";

export function landstripAt(program: string): Confiner {
	return {
		name: "landstrip",
		mechanism: "Landlock and seccomp",
		shims: { ...SHIMS, ...LOOPBACK_FILES },
		loopbackOnly,
		endsProcesses: true,
		confine(rules, { folder, output, errors }, storage) {
			const policy = join(folder, "policy.json");
			writeFileSync(policy, JSON.stringify(policyFor(rules, output, errors, storage)));
			return [program, "run", "-p", policy, "--trap", "3", "--"];
		},
		onReport(line, rules) {
			const trap = parse(line);
			if (!trap) return {};
			const { action, obstacle } = judge(trap, rules);
			if (action === "kill" && trap.process) kill(trap.process.pid);
			const answer = JSON.stringify({ query_id: trap.query_id, action: action === "allow" ? "allow" : "deny" });
			return { answer: trap.state === "query" ? answer : undefined, obstacle };
		},
		causeIn: (line) => parse(line)?.message ?? line,
		adapt: withoutProcessSubstitution,
		afterInterrupt: releaseFifos,
		endDeadlock,
		guessLimits,
		// It looks /dev/fd/N up among its own, and reports only what exists. Bash counts down from 63.
		decoys: 60,
	};
}

function parse(line: string): Trap | undefined {
	return attempt(() => JSON.parse(line));
}
