// All that Seatbelt takes from sandbox-runtime. The module is private, so this is a file to check on an upgrade.
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import {
	type MacOSSandboxParams,
	wrapCommandWithSandboxMacOS,
} from "@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js";
import { parse } from "shell-quote";

export const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/** Makes Java send the login that is in HTTPS_PROXY. */
export const JAVA_AGENT = join(
	dirname(createRequire(import.meta.url).resolve("@anthropic-ai/sandbox-runtime/package.json")),
	"vendor/java-proxy-agent/srt-proxy-agent.jar",
);

/** The library gives only a command line. The profile is taken from it, without its proxy variables and its TMPDIR. */
export function libraryProfile(params: Omit<MacOSSandboxParams, "command" | "binShell" | "allowByDefault">): string {
	const { PATH } = process.env;
	// It runs `which` outside any sandbox, and the project must not supply that.
	process.env.PATH = "/usr/bin:/bin";
	try {
		const words = parse(wrapCommandWithSandboxMacOS({ ...params, command: "pi-discuss-mode", binShell: "/bin/sh" }));
		const [program, flag, profile] = words.slice(words.indexOf(SANDBOX_EXEC));
		if (program === SANDBOX_EXEC && flag === "-p" && typeof profile === "string") return profile;
		throw new Error("sandbox-runtime gave no profile");
	} finally {
		if (PATH === undefined) delete process.env.PATH;
		else process.env.PATH = PATH;
	}
}
