import { exactly, toArg } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage, words } from "../rules/rule.ts";
import { changing, changingWith, writeUnlessPreviewed } from "./previews.ts";
import { CHANGES_SETTINGS, CREATES_FILES, INSTALLS, installs, printsPath } from "./tooling.ts";

const BREW_PATHS = "--prefix --cellar --caskroom --cache --repository --repo";
const BREW_KINDS = "-q -v --quiet --verbose --formula --formulae --cask --casks";

/** Homebrew evaluates a formula given as a file or an address, and may fetch the tap in `user/tap/name`. */
function checkFormulae(call: Call): void {
	for (const name of call.operands) {
		if (call.literal(name) === undefined) continue;
		if (!/^\w[\w@+.-]*$/.test(name.text) || /\.(?:rb|json|gz)$/i.test(name.text))
			call.unproven("can evaluate a formula file or fetch a tap", name);
	}
}

function formulae(flags: string, optional = ""): Usage {
	return { flags: `${BREW_KINDS} ${flags}`, optional, check: checkFormulae, note: "plain formula names only" };
}

const BREW_PATH: Usage = {
	flags: BREW_PATHS,
	check(call) {
		const [first] = call.args;
		if (first && !words(BREW_PATHS).includes(first.text)) call.unproven("is not known to only read", first);
		checkFormulae(call);
	},
	prints: printsPath,
	note: "`--prefix` and the like, with plain formula names",
};

const DPKG_CHANGES = "-i -r -P --install --remove --purge --unpack --configure --set-selections --add-architecture";
const DPKG_EXTRACTS = "-x -X -e --extract --vextract --control";

export const SYSTEM_PACKAGES: readonly Rule[] = [
	program("brew", {
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		about: "-v --version -h --help help",
		subcommandHelp: true,
		subcommands: {
			"list ls": formulae(`-1 -l -r -t --versions --full-name --pinned --multiple --installed-on-request
				--installed-as-dependency --poured-from-bottle --built-from-source`),
			// --github opens a browser, and so does `deps --graph`.
			"info abv": formulae("--installed --analytics --sizes --variations", "--json --days --category"),
			deps: formulae(`-1 -n --tree --installed --direct --include-build --include-optional --include-test
				--include-requirements --for-each --annotate --full-name --missing --topological --union`),
			uses: formulae("--installed --recursive --missing --include-build --include-optional --include-test"),
			desc: formulae("-d -n -s --description --name --search"),
			"options missing": formulae("--installed"),
			"tap-info": { flags: "--installed", optional: "--json", maxOperands: 0 },
			analytics: { subcommands: { state: NO_ARGUMENTS, "on off": CHANGES_SETTINGS }, bare: NO_ARGUMENTS },
			bundle: {
				subcommands: {
					"check list": { unproven: "evaluates the Brewfile, which is Ruby" },
					"install upgrade": INSTALLS,
					"dump add remove": CREATES_FILES,
				},
			},
			search: { flags: `${BREW_KINDS} --desc` },
			leaves: { flags: "-r -p --installed-on-request --installed-as-dependency", maxOperands: 0 },
			"config commands formulae casks doctor dr": NO_ARGUMENTS,
			outdated: { unproven: "updates Homebrew first" },
			tap: { subcommands: {}, bare: NO_ARGUMENTS, otherwise: INSTALLS },
			services: {
				subcommands: {
					"list ls info": formulae("--json --all"),
					"start stop restart run kill cleanup": changing("starts or stops a service"),
				},
				bare: NO_ARGUMENTS,
			},
			"install reinstall uninstall remove rm upgrade update link unlink pin unpin untap cleanup autoremove":
				installs("-n"),
		},
		bare: BREW_PATH,
		otherwise: BREW_PATH,
		examples: {
			read: [
				"brew list --versions",
				"brew info --json=v2 python@3.12",
				"brew --prefix openssl",
				"brew services list",
				"brew doctor",
			],
			unproven: [
				"brew info ./a.rb",
				"brew info a.rb",
				"brew deps a/b/c",
				"brew outdated",
				"brew bundle check",
				"brew edit x",
				"brew sh",
			],
			write: ["brew install jq", "brew tap a/b", "brew services restart x"],
		},
	}),
	program("apt apt-get apt-cache apt-mark", {
		elsewhere: true,
		obeysFolder: true,
		// -o and -c set hooks that run programs, and apt-cache's -p and -s name cache files to write.
		flags: "-q --quiet",
		inherited: true,
		about: "-v --version -h --help",
		subcommands: {
			list: { flags: "-a --installed --upgradable --upgradeable --manual-installed --all-versions" },
			search: { flags: "-n --names-only --full" },
			"show showpkg showsrc policy madison pkgnames stats showmanual showauto showhold": { flags: "-a" },
			"depends rdepends": { flags: "--installed --recurse --important --no-recommends --no-suggests" },
			"download source": { ...changing("writes files", "-s --simulate --dry-run --print-uris"), elsewhere: false },
			[`install reinstall remove purge autoremove autopurge update upgrade full-upgrade dist-upgrade build-dep clean
				autoclean hold unhold auto manual`]: changing(
				"changes packages or their lists",
				"-s --simulate --dry-run --just-print --no-act --recon --print-uris",
			),
		},
		examples: {
			read: ["apt list --installed", "apt-cache policy git", "apt-cache search -n jq", "apt-mark showmanual"],
			unproven: ["apt list -o a=b", "apt-cache policy -p a.bin", "apt-get install -s jq"],
			write: ["apt-get -y install jq", "apt update"],
		},
	}),
	program("dpkg", {
		elsewhere: true,
		obeysFolder: true,
		// --pre-invoke and --post-invoke run commands, and --log writes a file.
		flags: `-l -L -s -S -p -c -I -V --list --listfiles --status --search --print-avail --contents --info --verify
			--get-selections --print-architecture --print-foreign-architectures --compare-versions --no-pager ${DPKG_CHANGES}
			${DPKG_EXTRACTS}`,
		check(call) {
			const extract = call.option(...words(DPKG_EXTRACTS));
			if (extract) {
				call.doubt("extracts files", extract);
				call.output(call.operands[1] ?? toArg(exactly("."), extract.word), extract);
			}
			if (call.option(...words(DPKG_CHANGES)))
				writeUnlessPreviewed(call, "changes installed packages", "--dry-run --no-act --simulate");
		},
		note: "queries only",
		about: "--version --help",
		examples: {
			read: ["dpkg -l 'lib*'", "dpkg -S /bin/ls"],
			unproven: ["dpkg -l --log a", "dpkg -x a.deb /tmp/a", "dpkg -x a.deb /dev/null"],
			write: ["dpkg -i a.deb"],
		},
	}),
	program("dpkg-query", {
		...ANY_ARGUMENTS,
		obeysFolder: true,
		examples: { read: ["dpkg-query -W -f='${Version}' \"$p\""] },
	}),
	program("rpm", {
		elsewhere: true,
		obeysFolder: true,
		// Its macros can run commands, and operands are expanded as macros.
		unproven: "can expand macros that run commands",
		about: "-qa --version --help",
		...changingWith("-i -U -e --install --upgrade --erase", "-q --query --test"),
		examples: { read: ["rpm -qa"], unproven: ["rpm --eval x", "rpm -qi x"], write: ["rpm -Uvh a.rpm"] },
	}),
	program("dnf yum zypper apk snap flatpak port", {
		needsHost: true,
		elsewhere: true,
		obeysFolder: true,
		about: "--version",
		subcommands: {
			"install add reinstall remove del erase uninstall update upgrade refresh autoremove": installs(
				"-s --simulate --assumeno --list --time",
			),
		},
		examples: { read: ["dnf --version"], unproven: ["dnf list"], write: ["dnf -y install jq", "apk add jq"] },
	}),
];
