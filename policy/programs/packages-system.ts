import type { Call } from "../call.ts";
import { ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage, words } from "../rule.ts";
import { changesUnless, INSTALLS, printsPath } from "./tooling.ts";

const BREW_PATHS = "--prefix --cellar --caskroom --cache --repository --repo";
const BREW_KINDS = "-q -v --quiet --verbose --formula --formulae --cask --casks";

/** Homebrew evaluates a formula given as a file or an address, and may fetch the tap in `user/tap/name`. */
function checkFormulae(call: Call): void {
	for (const name of call.operands) {
		if (call.literal(name) === undefined) continue;
		if (!/^\w[\w@+.-]*$/.test(name.text) || /\.(?:rb|json|gz)$/i.test(name.text))
			call.unknown("can evaluate a formula file or fetch a tap", name);
	}
}

function formulae(flags: string, optional = ""): Usage {
	return { flags: `${BREW_KINDS} ${flags}`, optional, check: checkFormulae, note: "plain formula names only" };
}

const BREW_PATH: Usage = {
	flags: BREW_PATHS,
	check(call) {
		const [first] = call.args;
		if (first && !words(BREW_PATHS).includes(first.text)) call.unknown("is not known to only read", first);
		checkFormulae(call);
	},
	prints: printsPath,
	note: "`--prefix` and the like, with plain formula names",
};

export const SYSTEM_PACKAGES: readonly Rule[] = [
	program("brew", {
		about: "-v --version -h --help help",
		subcommands: {
			"list ls": formulae("-1 -l -r -t --versions --full-name --pinned --multiple --installed-on-request"),
			// --github opens a browser, and so does `deps --graph`.
			"info abv": formulae("--installed", "--json"),
			deps: formulae("-1 --tree --installed --direct --include-build --include-optional --for-each"),
			uses: formulae("--installed --recursive"),
			"desc options missing": formulae(""),
			search: { flags: `${BREW_KINDS} --desc` },
			leaves: { flags: "-r -p --installed-on-request --installed-as-dependency", maxOperands: 0 },
			"config commands": NO_ARGUMENTS,
			outdated: { unproven: "updates Homebrew first" },
			tap: { subcommands: {}, bare: NO_ARGUMENTS, otherwise: INSTALLS },
			services: {
				subcommands: {
					"list ls info": formulae("--json --all"),
					"start stop restart run kill cleanup": { changes: "starts or stops a service" },
				},
				bare: NO_ARGUMENTS,
			},
			"install reinstall uninstall remove rm upgrade update link unlink pin unpin untap cleanup autoremove": INSTALLS,
		},
		bare: BREW_PATH,
		otherwise: BREW_PATH,
		examples: {
			read: ["brew list --versions", "brew info --json=v2 python@3.12", "brew --prefix openssl", "brew services list"],
			unknown: ["brew info ./a.rb", "brew info a.rb", "brew deps a/b/c", "brew outdated", "brew edit x", "brew sh"],
			write: ["brew install jq", "brew tap a/b", "brew services restart x"],
		},
	}),
	program("apt apt-get apt-cache apt-mark", {
		// -o and -c set hooks that run programs, and apt-cache's -p and -s name cache files to write.
		flags: "-q --quiet",
		inherited: true,
		about: "-v --version -h --help",
		subcommands: {
			list: { flags: "-a --installed --upgradable --upgradeable --manual-installed --all-versions" },
			search: { flags: "-n --names-only --full" },
			"show showpkg showsrc policy madison pkgnames stats showmanual showauto showhold": { flags: "-a" },
			"depends rdepends": { flags: "--installed --recurse --important --no-recommends --no-suggests" },
			[`install reinstall remove purge autoremove autopurge update upgrade full-upgrade dist-upgrade build-dep clean
				autoclean download source hold unhold auto manual`]: changesUnless(
				"changes packages or their lists",
				"-s --simulate --dry-run",
			),
		},
		examples: {
			read: ["apt list --installed", "apt-cache policy git", "apt-cache search -n jq", "apt-mark showmanual"],
			unknown: ["apt list -o a=b", "apt-cache policy -p a.bin", "apt-get install -s jq"],
			write: ["apt-get -y install jq", "apt update"],
		},
	}),
	program("dpkg", {
		// --pre-invoke and --post-invoke run commands, and --log writes a file.
		flags: `-l -L -s -S -p -c -I -V --list --listfiles --status --search --print-avail --contents --info --verify
			--get-selections --print-architecture --print-foreign-architectures --compare-versions --no-pager`,
		writes:
			"-i -r -P -x -X --install --remove --purge --unpack --configure --extract --set-selections --add-architecture",
		about: "--version --help",
		examples: { read: ["dpkg -l 'lib*'", "dpkg -S /bin/ls"], unknown: ["dpkg -l --log a"], write: ["dpkg -i a.deb"] },
	}),
	program("dpkg-query", { ...ANY_ARGUMENTS, examples: { read: ["dpkg-query -W -f='${Version}' \"$p\""] } }),
	program("rpm", {
		// Its macros can run commands, and operands are expanded as macros.
		unproven: "can expand macros that run commands",
		about: "-qa --version --help",
		writes: "-i -U -e --install --upgrade --erase",
		examples: { read: ["rpm -qa"], unknown: ["rpm --eval x", "rpm -qi x"], write: ["rpm -Uvh a.rpm"] },
	}),
	program("dnf yum zypper apk snap flatpak port", {
		about: "--version",
		subcommands: { "install add reinstall remove del erase uninstall update upgrade refresh autoremove": INSTALLS },
		examples: { read: ["dnf --version"], unknown: ["dnf list"], write: ["dnf -y install jq", "apk add jq"] },
	}),
];
