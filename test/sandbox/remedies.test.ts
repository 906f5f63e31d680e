import { expect, test } from "vitest";
import { explain, findLandstrip } from "../../sandbox/landstrip/index.ts";
import { toGetBubblewrap, toPermitBubblewrap } from "../../sandbox/remedies.ts";
import { SIGNALS } from "../../sandbox/self-test/index.ts";

const machine = (facts = {}, settings = {}) => ({
	...{ isFiltered: false, isRoot: false, kernel: "6.8.0-51-generic", packageManager: "apt-get", ...facts },
	setting: (name) => settings[name] ?? "",
});
const UBUNTU = machine({}, { "kernel/apparmor_restrict_unprivileged_userns": "1" });
const commandsIn = (remedy) => remedy?.match(/(?<=`)[^`]+(?=`[,. ])/g);
const PROFILE =
	"echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap | sudo apparmor_parser -r";

test.each([
	[machine(), "sudo apt-get install bubblewrap"],
	[machine({ packageManager: "apk", isRoot: true }), "apk add bubblewrap"],
	[UBUNTU, `sudo apt-get install bubblewrap && ${PROFILE}`],
	[machine({ isFiltered: true }), expect.stringContaining("--security-opt seccomp=unconfined")],
])("a missing bubblewrap is mended by one command (%#)", (facts, command) => {
	expect(commandsIn(toGetBubblewrap(facts))).toEqual([command]);
});

test.each([
	["/usr/bin/bwrap", UBUNTU, [PROFILE]],
	["/usr/bin/bwrap", machine({}, { "user/max_user_namespaces": "0" }), ["sudo sysctl user.max_user_namespaces=15000"]],
	["/usr/bin/bwrap", machine(), undefined],
	["/opt/it's/bwrap", UBUNTU, undefined],
])("a refused bubblewrap gets a command only for what is seen to forbid it (%#)", (bwrap, facts, commands) => {
	expect(commandsIn(toPermitBubblewrap(bwrap, facts))).toEqual(commands);
});

test("only the signal guarantee can be done without, and only from Linux 6.7", () => {
	const canAccept = (kernel, ...names) =>
		explain(
			"it failed",
			names.map((name) => ({ name, holds: false })),
			machine({ kernel }),
		).lacksOnlySignals === true;
	expect(canAccept("6.8.0", SIGNALS)).toBe(true);
	expect(canAccept("6.8.0", SIGNALS, "cannot reach a TCP port")).toBe(false);
	expect([canAccept("6.8.0"), canAccept("6.1.0", SIGNALS), canAccept("5.15.0", SIGNALS)]).toEqual([
		false,
		false,
		false,
	]);
});

test("Windows is pointed to WSL", () => {
	expect(findLandstrip("win32-x64").remedy).toContain("WSL");
});
