// The private copy under landstrip, which is Landlock and seccomp.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { attempt } from "../../lib/attempt.ts";
import type { Backend, Failure, Guarantee } from "../backend.ts";
import { openCopy } from "../copy/open.ts";
import { isRunnable } from "../process/programs.ts";
import { isKernelAtLeast, type Machine, thisMachine } from "../remedies.ts";
import { SIGNALS } from "../self-test/index.ts";
import { landstripAt } from "./confiner.ts";

const PLATFORMS = ["linux-x64", "linux-arm64"];

export const LANDSTRIP: Backend = {
	name: "landstrip",
	async open(options) {
		const program = findLandstrip(`${process.platform}-${process.arch}`);
		if (typeof program !== "string") return program;
		const machine = thisMachine();
		return openCopy(landstripAt(program), options, {
			accepts: (broken) => options.sharedSignals === true && lacksOnlySignals(broken, machine),
			explain: (why, broken) => explain(why, broken, machine),
		});
	},
};

export function findLandstrip(platform: string): string | Failure {
	if (platform.startsWith("win32"))
		return { why: "there is no backend for Windows", remedy: "Run Pi in WSL to get one." };
	if (!PLATFORMS.includes(platform)) return { why: `landstrip has no build for ${platform}` };
	const name = `@landstrip/landstrip-${platform}`;
	const path = attempt(() =>
		join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), "bin/landstrip"),
	);
	if (path && isRunnable(path)) return path;
	return {
		why: `the package ${name} is not installed`,
		remedy: "Install pi-discuss-mode again, with its optional dependencies.",
	};
}

/** Before Linux 6.7, Landlock lacks more than the self-test can show, such as its own rules for TCP. */
function lacksOnlySignals(broken: readonly Guarantee[], machine: Machine): boolean {
	return broken.length === 1 && broken[0]?.name === SIGNALS && isKernelAtLeast(machine, 6, 7);
}

/** `broken` is empty if the self-test did not run. */
export function explain(why: string, broken: readonly Guarantee[], machine: Machine): Failure {
	if (lacksOnlySignals(broken, machine)) {
		const remedy = 'Use Linux 6.12 or later, or accept that with the setting "sharedSignals".';
		return { why, remedy, lacksOnlySignals: true };
	}
	if (!isKernelAtLeast(machine, 6, 7)) return { why, remedy: "landstrip needs Linux 6.7 or later." };
	// landstrip borrows a command's file descriptors with `pidfd_getfd`, which Docker allows only with this capability.
	if (machine.isFiltered && broken.some(({ error }) => error === "EPERM" || error === "Operation not permitted"))
		return {
			why,
			remedy: "In Docker, landstrip needs a container started with `--cap-add SYS_PTRACE`.",
			isEasiest: true,
		};
	return { why, remedy: "landstrip needs Landlock and seccomp, which a kernel or a container can have turned off." };
}
