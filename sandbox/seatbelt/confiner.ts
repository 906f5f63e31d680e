import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Confiner } from "../copy/confiner.ts";
import { quote } from "../process/shell-text.ts";
import { profileFor } from "./profile.ts";
import { JAVA_AGENT, SANDBOX_EXEC } from "./runtime.ts";

/** With no template, macOS's `mktemp` prefers the user's own temp folder to TMPDIR. */
const MKTEMP = `#!/bin/sh
name=tmp
flags=
while getopts :dqut: option; do
	case $option in t) name=$OPTARG ;; [dqu]) flags="$flags -$option" ;; *) exec /usr/bin/mktemp "$@" ;; esac
done
[ $OPTIND -gt $# ] || exec /usr/bin/mktemp "$@"
folder=\${TMPDIR:-/tmp}
exec /usr/bin/mktemp $flags "\${folder%/}/$name.XXXXXXXXXX"
`;

/** On macOS it ends in a slash, and scripts count on that: "\${TMPDIR}name". */
const TMPDIR = '[ -z "$TMPDIR" ] || TMPDIR=${TMPDIR%/}/\n';
/**
 * Seatbelt's "localhost" does not cover ::ffff:127.0.0.1, which Java uses unless it is kept to IPv4. And nothing on
 * macOS tells the proxy whose connection it is, so Java must log in. With an agent that it cannot read, it would not start.
 */
const JAVA = `export JAVA_TOOL_OPTIONS="\${JAVA_TOOL_OPTIONS-} -Djava.net.preferIPv4Stack=true"
[ ! -r ${quote([JAVA_AGENT])} ] || JAVA_TOOL_OPTIONS+=${quote([` "-javaagent:${JAVA_AGENT}"`])}\n`;

export const CONFINER: Confiner = {
	name: "sandbox-exec",
	mechanism: "Seatbelt",
	shims: { mktemp: MKTEMP },
	endsProcesses: false,
	setUp: { contained: TMPDIR + JAVA, guarded: TMPDIR },
	confine(rules, { folder, output }, storage) {
		const profile = join(folder, "profile.sb");
		writeFileSync(profile, profileFor(rules, output, storage.errors));
		return [SANDBOX_EXEC, "-f", profile];
	},
	onReport: () => ({}),
	causeIn: (line) => line,
	adapt: (command) => command,
	afterInterrupt: () => {},
};
