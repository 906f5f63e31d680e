// What the profile says. Whether macOS takes it that way is for the self-test on a Mac to show.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { CONFINER } from "../../../sandbox/seatbelt/confiner.ts";
import { profileFor } from "../../../sandbox/seatbelt/profile.ts";
import { writeFiles } from "../../support/files.ts";
import { BASH } from "../../support/fixture.ts";
import { allows, parseProfile } from "../../support/mac/profile.ts";

const STORE = "/private/var/tmp/pi-copies-x";
const PROJECT = `/Users/me/it's "a" [b]* $c\\d`;
const COPY = `${STORE}/c/0${PROJECT}`;
const CONTAINED = {
	writable: [`${STORE}/t/tmp`, COPY],
	denied: ["/Users/me/.ssh", `${COPY}/conf/.env`],
	watched: [PROJECT],
	hiddenVariables: [],
	network: { proxyPort: 4000, ports: [5432, 6379], mayListen: false },
};
const GUARDED = { writable: [], denied: ["/Users/me/.ssh"], watched: [], hiddenVariables: [], network: "host" };

const parsed = (rules) => parseProfile(profileFor(rules, `${STORE}/confined/1/io`, `${STORE}/errors`));
const runsOutside = (profile) => profile.some(({ modifiers }) => modifiers.includes("no-sandbox"));

function scratch() {
	const folder = mkdtempSync(join(tmpdir(), "pi-test-"));
	onTestFinished(() => rmSync(folder, { recursive: true }));
	return folder;
}

const contained = parsed(CONTAINED);

test.each([
	["write in its copy", "file-write-data", { path: `${COPY}/a` }],
	["delete in its copy", "file-write-unlink", { path: `${COPY}/a` }],
	["write its output", "file-write-data", { path: `${STORE}/confined/1/io/1.out` }],
	["write to /dev/stderr", "file-write-data", { path: "/dev/fd/2" }],
	["read the system's files", "file-read-data", { path: "/usr/lib/dyld" }],
	["start the copy's program", "process-exec", { path: `${COPY}/app` }],
	["stat a hidden file", "file-read-metadata", { path: `${COPY}/conf/.env` }],
	["watch files", "mach-lookup", { "global-name": "com.apple.FSEvents" }],
	["list processes for pkill", "mach-lookup", { "global-name": "com.apple.sysmond" }],
	["signal its own processes", "signal", { target: "same-sandbox" }],
	["look at its own processes", "process-info-pidinfo", { target: "same-sandbox" }],
	["make a pty", "pseudo-tty", {}],
	["open /dev/ptmx", "file-write-data", { path: "/dev/ptmx" }],
	["use its own pty", "file-ioctl", { path: "/dev/ttys004", extension: "com.apple.sandbox.pty" }],
	["make a process pool's semaphore", "ipc-posix-sem", {}],
	["share memory", "ipc-posix-shm", {}],
	["make a Unix socket", "system-socket", { "socket-domain": "AF_UNIX" }],
	["bind its own socket", "network-bind", { path: `${COPY}/s` }],
	["serve its own socket", "network-inbound", { path: `${COPY}/s` }],
	["reach its own socket", "network-outbound", { path: `${STORE}/t/tmp/s` }],
	["reach the proxy", "network-outbound", { ip: "localhost:4000" }],
	["reach every port that the user has opened", "network-outbound", { ip: "localhost:6379" }],
])("a contained command may %s", (_name, operation, facts) => {
	expect(allows(contained, operation, facts)).toBe(true);
});

test.each([
	["write in the original", "file-write-data", { path: `${PROJECT}/a` }],
	["read the original", "file-read-data", { path: `${PROJECT}/a` }],
	["start the original's program", "process-exec", { path: `${PROJECT}/app` }],
	["change a mode in the home folder", "file-write-mode", { path: "/Users/me" }],
	["change its profile", "file-write-data", { path: `${STORE}/confined/1/profile.sb` }],
	["read in a hidden folder", "file-read-data", { path: "/Users/me/.ssh/key" }],
	["write a hidden file", "file-write-data", { path: `${COPY}/conf/.env` }],
	["move a hidden file's folder", "file-write-unlink", { path: `${COPY}/conf` }],
	["read the user's terminal", "file-read-data", { path: "/dev/ttys001" }],
	["write to the user's terminal", "file-write-data", { path: "/dev/ttys001" }],
	["signal other processes", "signal", { target: "others" }],
	["read other processes' variables", "process-info-pidinfo", { target: "others" }],
	["read them by sysctl", "sysctl-read", { "sysctl-name": "kern.procargs2" }],
	["have certificates fetched", "mach-lookup", { "global-name": "com.apple.trustd.agent" }],
	["open an application", "lsopen", {}],
	["reach the host's sockets", "network-outbound", { path: "/private/var/run/docker.sock" }],
	["reach another local port", "network-outbound", { ip: "localhost:3000" }],
	["reach another host", "network-outbound", { ip: "example.com:4000" }],
	["listen", "network-bind", { ip: "localhost:4000" }],
])("a contained command may not %s", (_name, operation, facts) => {
	expect(allows(contained, operation, facts)).toBe(false);
});

test("a command that may listen reaches the loopback, and no other host", () => {
	const profile = parsed({ ...CONTAINED, network: { ...CONTAINED.network, mayListen: true } });
	const reaches = (ip) => allows(profile, "network-outbound", { ip });
	expect(allows(profile, "network-bind", { ip: "localhost:3000" })).toBe(true);
	expect([reaches("localhost:3000"), reaches("example.com:443")]).toEqual([true, false]);
});

test("`ps` runs only for a read from which no variable is hidden", () => {
	const profiles = [CONTAINED, { ...GUARDED, hiddenVariables: ["KEY"] }, GUARDED].map(parsed);
	expect(profiles.map(runsOutside)).toEqual([false, false, true]);
	expect(profiles.map((one) => allows(one, "process-info-pidinfo", { target: "others" }))).toEqual([
		false,
		false,
		true,
	]);
});

test("a read keeps the network and the logins, and writes only where its writes are kept", () => {
	for (const writable of [[], "all"]) {
		const profile = parsed({ ...GUARDED, writable });
		expect(allows(profile, "network-outbound", { ip: "example.com:443" })).toBe(true);
		expect(allows(profile, "mach-lookup", { "global-name": "com.apple.trustd.agent" })).toBe(true);
		expect(allows(profile, "file-write-create", { path: `${PROJECT}/a` })).toBe(writable === "all");
		for (const operation of ["file-read-data", "file-write-data", "file-write-unlink"])
			expect(allows(profile, operation, { path: "/Users/me/.ssh/key" })).toBe(false);
		// The sweep at a sandbox's end rests on this.
		expect(allows(profile, "signal", { target: "others" })).toBe(false);
	}
});

test("`git init` works in a copy that lies below Pi's working folder", () => {
	const folder = join(process.cwd(), "copy");
	const profile = parsed({ ...CONTAINED, writable: [folder] });
	for (const name of [".git/config", ".git/hooks/pre-commit", ".vscode/settings.json"])
		expect(allows(profile, "file-write-create", { path: join(folder, name) })).toBe(true);
});

test("a path that a profile cannot spell is refused, not left readable", () => {
	expect(() => parsed({ ...CONTAINED, denied: ["/Users/me/a\x01b"] })).toThrow("cannot name");
});

test("no `which` on PATH is run to write a profile", () => {
	const folder = scratch();
	writeFiles(folder, { which: `#!/bin/sh\n: > ${folder}/ran; echo /bin/sh` });
	vi.stubEnv("PATH", folder);
	onTestFinished(() => vi.unstubAllEnvs());
	parsed(CONTAINED);
	expect([existsSync(join(folder, "ran")), process.env.PATH]).toEqual([false, folder]);
});

test("`mktemp` keeps to TMPDIR", () => {
	const [shims, temp] = [scratch(), scratch()];
	writeFiles(shims, CONFINER.shims);
	const env = { PATH: `${shims}:${process.env.PATH}`, TMPDIR: `${temp}/` };
	const made = execFileSync(BASH, ["--norc", "-c", "mktemp; mktemp -d -t name; mktemp own.XXXXXX"], { cwd: temp, env });
	expect(String(made).replaceAll(temp, "")).toMatch(/^\/tmp\.\w{10}\n\/name\.\w{10}\nown\.\w{6}\n$/);
});
