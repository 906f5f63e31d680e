import { spawn } from "node:child_process";
import { join } from "node:path";
import { afterAll, beforeAll, describe, test } from "vitest";
import { PRETEND_MAC } from "../support/machines.ts";
import { commandAs, USERS } from "../support/ordinary-user.ts";
import { SHORT_LIVED, variantIf } from "../support/speed.ts";
import { NO_SKIPS } from "../support/world.ts";
import { BACKENDS } from "./conformance/backends.ts";
import { CASES } from "./conformance/cases.ts";

const RUNNER = join(import.meta.dirname, "conformance/runner.ts");
/** The backends whose names match this must work. Others are skipped where the machine lacks them. */
const REQUIRED = new RegExp(process.env.TEST_BACKENDS ?? (NO_SKIPS ? "" : "^$"));

for (const [number, { backend, lacks = [], withoutUserNamespaces, isVariant, pretendsMac }] of BACKENDS.entries()) {
	for (const user of pretendsMac ? USERS.slice(-1) : USERS)
		describe(`${backend.name}, as ${user}`, variantIf(isVariant || user === "root"), () => {
			let runner: ReturnType<typeof spawn> | undefined;
			let unavailable: string | undefined;

			/** Gives what went wrong. A number that is no case's only opens a session. */
			function run(index) {
				const { argv, PATH } = commandAs(
					user,
					[
						process.execPath,
						...SHORT_LIVED,
						...(pretendsMac ? PRETEND_MAC : []),
						"--disable-warning=ExperimentalWarning",
						RUNNER,
						String(number),
					],
					{ withoutUserNamespaces },
				);
				const [program, ...args] = argv;
				runner ??= spawn(program, args, {
					cwd: "/",
					env: { ...process.env, PATH },
					stdio: ["ignore", "inherit", "inherit", "ipc"],
				});
				const child = runner;
				// Whatever a failed or hanging case leaves behind must not reach the next one.
				runner = undefined;
				return new Promise((resolve) => {
					const timer = setTimeout(() => child.kill("SIGKILL"), 100_000);
					child.removeAllListeners("exit").once("exit", () => resolve("the runner ended"));
					child.once("message", ({ error }) => {
						clearTimeout(timer);
						if (error) child.kill("SIGKILL");
						else runner = child;
						resolve(error);
					});
					child.send(index);
				});
			}

			beforeAll(async () => {
				unavailable = await run(-1);
				if (unavailable && REQUIRED.test(backend.name)) throw new Error(unavailable);
			});
			afterAll(() => void runner?.disconnect());

			for (const [index, [name, needs]] of CASES.entries()) {
				if (needs.some((need) => lacks.includes(need))) continue;
				test(name, async ({ skip }) => {
					skip(Boolean(unavailable), unavailable);
					const error = await run(index);
					if (error) throw new Error(error);
				});
			}
		});
}
