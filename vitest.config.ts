import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { SHORT_LIVED } from "./test/support/speed.ts";

/** Without times from an earlier run, Vitest starts the largest files first. These are small and slow. */
const SLOW = /\/(?:conformance|differential|hidden|package|sequences)\.(?:pi|sandbox)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
	override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
		const rank = (file: TestSpecification): number => (SLOW.test(file.moduleId) ? 0 : 1);
		return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
	}
}

export default defineConfig({
	test: {
		include: ["test/**/*.test.ts"],
		globalSetup: "test/support/build.ts",
		// Most tests start a real Pi. These limits only end a hang.
		testTimeout: 120_000,
		hookTimeout: 120_000,
		expect: { poll: { timeout: 30_000, interval: 50 } },
		// A test often waits for its Pi, so two cores have room for a third.
		maxWorkers: 3,
		sequence: { sequencer: SlowFirst },
		execArgv: SHORT_LIVED,
		tags: [
			{
				name: "variant",
				description: "Installs the package, or repeats a test as root, at another width or on another backend",
			},
		],
	},
});
