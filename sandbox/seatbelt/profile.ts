// Writes one sandbox's Seatbelt profile: sandbox-runtime's, which denies by default, and then our own rules. Of two
// rules for one operation, the later one wins.
import { oneLine } from "../../lib/text.ts";
import type { Rules } from "../copy/confiner.ts";
import { libraryProfile } from "./runtime.ts";

/** File watching, and the process list that `pgrep` and `pkill` ask for. */
const SERVICES = ["com.apple.FSEvents", "com.apple.sysmond"];
/** JSON, in which paths are written, spells these as \u0001 and the like, and a profile has no such escape. */
const UNSPELLABLE = /(?![\t\n\r\x7f-\x9f])[\p{Cc}\p{Cs}]/u;

const EVERY_SANDBOX = [
	// A denied read covers `stat`, without which `ls -l`, `find` and `git status` fail beside a hidden file.
	"(allow file-read-metadata)",
	'(allow file-write-data (literal "/dev/null") (literal "/dev/zero") (literal "/dev/dtracehelper") (subpath "/dev/fd"))',
	// The library's `allowPty` would open the user's own terminals. macOS grants this extension for those made inside.
	"(allow pseudo-tty)",
	'(deny file-read* file-write* (regex #"^/dev/ttys"))',
	'(allow file-read* file-write* file-ioctl (literal "/dev/ptmx"))',
	'(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))',
];

/** `(deny default)` is reported to leave other processes' arguments and variables readable. */
const OWN_PROCESSES = ["(deny process-info-pidinfo)", "(allow process-info-pidinfo (target same-sandbox))"];
/** `ps` is setuid, so it runs only outside a sandbox, where `-E` shows every process's variables. */
const ALL_PROCESSES = ["(allow process-info*)", '(allow process-exec* (literal "/bin/ps") (with no-sandbox))'];
/** Name lookups, certificate checks and the keychain's logins. */
const HOST_SERVICES = ["(allow mach-lookup)", "(allow system-socket)"];

/** `output` is the folder for the commands' output. `unreadable` is denied besides what the rules deny. */
export function profileFor(rules: Rules, output: string, unreadable: string): string {
	const { writable, denied, watched, hiddenVariables, network } = rules;
	const own = writable === "all" ? ["/"] : [...writable, output];
	const odd = [...own, ...denied, ...watched].find((path) => UNSPELLABLE.test(path));
	if (odd) throw new Error(`a Seatbelt profile cannot name ${oneLine(odd)}`);
	const base = libraryProfile({
		readConfig: { denyOnly: [], literalDenyOnly: [...denied, ...watched, unreadable] },
		writeConfig: {
			allowOnly: [],
			literalAllowOnly: own,
			denyWithinAllow: [],
			literalDenyWithinAllow: [...denied],
			// In this place the flag allows nothing. It leaves out the library's fixed denials below Pi's working folder, which
			// would stop `git init` in a copy that lies there.
			allowByDefault: true,
		},
		allowMachLookup: SERVICES,
		needsNetworkRestriction: network !== "host",
		...(network !== "host" && {
			allowUnixSockets: own,
			allowLocalBinding: network.mayListen,
			allowLocalPorts: [...(network.proxyPort ? [network.proxyPort] : []), ...network.ports],
		}),
	});
	const serve = own.map((folder) => `(allow network-inbound (local unix-socket ${subpath(folder)}))`);
	return [
		base,
		...EVERY_SANDBOX,
		// Starting a program does not count as reading it.
		...watched.map((path) => `(deny process-exec ${subpath(path)})`),
		...(network === "host" ? HOST_SERVICES : serve),
		...(network === "host" && hiddenVariables.length === 0 ? ALL_PROCESSES : OWN_PROCESSES),
		"",
	].join("\n");
}

function subpath(path: string): string {
	return `(subpath ${JSON.stringify(path)})`;
}
