import { defineConfig } from "vitest/config";
import { SHORT_LIVED } from "./test/support/speed.ts";

export default defineConfig({
	test: {
		include: ["test/**/*.test.ts"],
		// Most tests start a real Pi. These limits only end a hang.
		testTimeout: 120_000,
		hookTimeout: 120_000,
		expect: { poll: { timeout: 30_000, interval: 50 } },
		// A test often waits for its Pi, so two cores have room for a third.
		maxWorkers: 3,
		execArgv: SHORT_LIVED,
		tags: [{ name: "variant", description: "Repeats another test as root, or with another way to install" }],
	},
});
