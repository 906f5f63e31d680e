// A stand-in for macOS's `sandbox-exec -f <profile> <argv>`, on Linux. It has landstrip enforce the paths and ports that
// the profile names. It shows nothing of how Seatbelt itself takes the profile.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Storage } from "../../../sandbox/copy/storage.ts";
import { findLandstrip } from "../../../sandbox/landstrip/index.ts";
import { policyFor } from "../../../sandbox/landstrip/policy.ts";
import { allows, parseProfile } from "./profile.ts";

const [flag, file, ...argv] = process.argv.slice(2);
if (flag !== "-f") throw new Error(`the stand-in does not know ${flag}`);
const profile = parseProfile(readFileSync(file, "utf8"));
const filters = (action, operation) =>
	profile
		.filter((rule) => rule.action === action && rule.operations.includes(operation))
		.flatMap((rule) => rule.filters);
const paths = (...rule) => filters(...rule).flatMap(([kind, path]) => (kind === "subpath" ? path.text : []));

const storage = new Storage(dirname(dirname(dirname(file))), {}, {});
const output = join(dirname(file), "io");
const writable = paths("allow", "file-write*").filter((path) => path !== output);
const ports = filters("allow", "network-outbound").flatMap(
	([, , address]) => Number(address.text?.split(":")[1]) || [],
);
const rules = {
	writable: writable.includes("/") ? "all" : writable,
	denied: paths("deny", "file-read*").filter((path) => path !== storage.errors),
	watched: [],
	hiddenVariables: allows(profile, "process-info-pidinfo", { target: "others" }) ? [] : ["any"],
	network: allows(profile, "network-outbound", { ip: "example.com:443" })
		? "host"
		: { proxyPort: ports[0], ports: ports.slice(1), mayListen: allows(profile, "network-bind", { ip: "localhost:1" }) },
};
const policy = join(dirname(file), "policy.json");
writeFileSync(policy, JSON.stringify(policyFor(rules, output, "/dev/null", storage)));
const landstrip = findLandstrip(`linux-${process.arch}`);
process.execve(landstrip, [landstrip, "run", "-p", policy, "--", ...argv], process.env);
