import { mayBeOption, NUMERIC, PRINTED_NUMBERS, PRINTED_WORDS, something, type Value } from "../analysis/value.ts";
import type { Call } from "../rules/call.ts";
import { ABOUT, ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { changing, writeUnlessPreviewed } from "./previews.ts";
import { SERVICES } from "./services.ts";

/** Any operand but a `+format` sets the clock, unless BSD's -j comes first. GNU date stops at -j with an error. */
function checkDate(call: Call): void {
	// On older macOS, `-d` with a whole number sets the kernel's daylight flag, even with -j. Other text is an error there.
	for (const day of call.label === "date" ? call.values("-d") : []) {
		if (/^\s*[-+]?\d*$/.test(day.text) && call.literal(day))
			call.unproven("sets the daylight saving flag on older macOS when `-d` has a number", day);
	}
	if (call.option("-j")?.after === 0) return;
	const format = call.option("-f");
	if (format) call.unproven("can set the clock on macOS", format);
	call.operands.forEach((word, index) => {
		if (word.text[0] === "+" && index === 0 && !word.many) return;
		if (!word.exact) call.unprovenWord(word, "could set the clock");
		else if (/^[\d.]+$/.test(word.text)) call.write("sets the clock", word);
		else call.unproven("may take this operand for a time to set", word);
	});
}

function printsDate(call: Call): Value | undefined {
	const format = call.operands.at(-1);
	if (!format?.exact || call.options.some(({ name }) => !/^(?:-[udjfrv]|--utc|--date)$/.test(name))) return undefined;
	// A time before 1970 is negative.
	const isNow = call.options.every(({ value }) => !value) && call.operands.length === 1;
	if (/^\+(?:%[sYmdHMSj])+$/.test(format.text)) return isNow ? PRINTED_NUMBERS : something(NUMERIC);
	return isNow && /^\+%[FY](?:[-_:T]?%[mdHMST])*$/.test(format.text) ? PRINTED_WORDS : undefined;
}

/** Signal 0 only asks whether the process exists. A later option can name another signal. */
function checkKill(call: Call): void {
	const [first, second] = call.args.map((arg) => (arg.exact ? arg.text : undefined));
	const taken = /^-[sn]$/.test(first ?? "") && second === "0" ? 2 : /^-[0lL]$/.test(first ?? "") ? 1 : 0;
	const rest = call.args.slice(taken);
	const option = rest.find((arg) => mayBeOption(arg) && (arg.many || rest.length > 1));
	// `$!` and `%1` name the command's own job, as in `serve & curl localhost; kill $!`.
	const mayBeOwnJob = call.followsJob && rest.every(({ text, exact }) => !exact || /^(?:%|-[A-Z\d]+$)/.test(text));
	if (taken === 0 && mayBeOwnJob) call.doubt("is not proven to signal only the command's own job");
	else if (taken === 0 || option?.exact) writeUnlessPreviewed(call, "signals a process", "--list --table");
	else if (option) call.unprovenWord(option);
}

function checkSysctl(call: Call): void {
	for (const word of call.operands) {
		if (word.text.includes("=")) call.write("sets a kernel parameter", word);
		else call.literal(word);
	}
}

function checkManual(call: Call): void {
	for (const pager of call.values("-P", "--pager"))
		if (!pager.exact || pager.text !== "cat") call.unproven("runs its pager as a command", pager);
	// A path is formatted as a page, and on macOS man is a shell script that evaluates parts of its arguments.
	for (const word of call.operands)
		if (!/^\w[\w.:+@ -]*$/.test(call.literal(word) ?? "_")) call.unproven("is proven only for plain names", word);
}

/** An operand sets something. */
function operandChanges(why: string): Usage {
	return {
		check(call) {
			if (call.operands[0]) call.write(why, call.operands[0]);
		},
		note: "no operands",
	};
}

const CHANGES_SYSTEM = "changes the system";
const NETWORK_CHANGE: Usage = changing("changes the network configuration", "help");

const GPU_QUERY: Usage = {
	syntax: "whole",
	flags: "-L -q -x --list-gpus --query --xml-format",
	valued: "-d -i --display --id",
	optional: "-l --loop --format --query-gpu --query-compute-apps",
	outputs: "-f --filename",
	writes: "-ac -c -e -lgc -pl -pm -r -rac -rgc --gpu-reset --persistence-mode --power-limit",
	maxOperands: 0,
};

export const SYSTEM: readonly Rule[] = [
	program("ps pgrep pidof pstree pwdx top lsof free vmstat vm_stat iostat mpstat uptime w who users last", {
		needsHost: true,
		// Top takes keys only from a terminal.
		syntax: "any",
		examples: { read: ["ps aux", "ps -o pid,args -p $x", "top -bn1", "lsof -nP -i :3000", "free -h", "uptime"] },
	}),
	program(
		`uname whoami id groups logname tty hostid printenv locale getconf cal ncal sleep lscpu lsmem lsmod lsb_release
		sw_vers`,
		{ syntax: "any", examples: { read: ["uname -a", "id -u", "printenv $x", "sleep 1", "sw_vers -productVersion"] } },
	),
	program("lsblk lsusb lsns findmnt systemd-detect-virt system_profiler ioreg pbpaste", {
		syntax: "any",
		needsHost: true,
		examples: { read: ["lsblk -f", "pbpaste"] },
	}),
	program("nproc", {
		syntax: "any",
		prints: (call) => (call.args.length === 0 ? PRINTED_NUMBERS : undefined),
		examples: { read: ["nproc --all", "echo $(($(nproc) * 2))"] },
	}),
	program("arch", {
		// On macOS an operand is a program to run.
		maxOperands: 0,
		interpreter: true,
		about: ABOUT,
		examples: { read: ["arch"], unproven: ["arch -x86_64 ls", "arch ls"] },
	}),
	program("htop", {
		needsHost: true,
		flags: "-C -H -M -t -U --no-color --no-mouse --no-unicode --readonly --tree",
		valued: "-d -F -n -p -s --delay --filter --max-iterations --pid --sort-key",
		optional: "-u --user",
		about: `-h -V ${ABOUT}`,
		// Its keys send signals and save settings.
		check: (call) => call.takesKeys(),
		note: "not in a command that has a pipe or redirects input",
		examples: { read: ["htop", "htop -t -u me"], unproven: ["printf 'k\\n' | htop", "exec < a.txt; htop"] },
	}),
	program("getent", {
		needsHost: true,
		// -s loads a library by name.
		about: ABOUT,
		examples: { read: ["getent passwd root"], unproven: ["getent -s x passwd"] },
	}),
	program("lspci", {
		// -q saves a cache, and -H and -M probe the hardware directly.
		flags: "-D -k -m -n -t -v",
		valued: "-d -s",
		examples: { read: ["lspci -nnk"], unproven: ["lspci -M"] },
	}),
	program("date gdate", {
		elsewhere: true,
		flags: "-j -n -R -u --debug --rfc-email --rfc-2822 --universal --utc",
		valued: "-d -f -r -v -z --date --file --reference --rfc-3339",
		optional: "-I --iso-8601",
		writes: "-s --set",
		about: ABOUT,
		check: checkDate,
		prints: printsDate,
		note: "no operand but a `+format`, unless `-j` comes first",
		examples: {
			read: [
				"date",
				"date -d yesterday",
				"date -d 2020-01-01",
				'date -u -d "@$x" +%F',
				'date --date "$x"',
				"gdate -d 1",
				"date -j -f %F 2020-01-01 +%s",
				"echo $(($(date +%s) - 60))",
				"date -v-1d",
			],
			unproven: [
				"date -d 1",
				"date -jd ' -0'",
				'date -d "$x"',
				'date -d "1$x"',
				'date "$x"',
				"date +$x",
				"date -f +%H +%s +10",
				"echo $(($(date +%a)))",
			],
			write: ["date -s 2020-01-01", "date --set=noon", "date 01011200", "date 01011200 -j"],
		},
	}),
	program("hostname", {
		needsHost: true,
		elsewhere: true,
		...operandChanges("sets the host name"),
		flags: "-a -A -d -f -i -I -s --alias --all-fqdns --all-ip-addresses --domain --fqdn --ip-address --long --short",
		writes: "-b -F --boot --file",
		about: `-V ${ABOUT}`,
		examples: { read: ["hostname", "hostname -I"], write: ["hostname box", "hostname -Fname.txt"] },
	}),
	program("mount", {
		needsHost: true,
		elsewhere: true,
		...operandChanges("mounts a file system"),
		flags: "-l -v --show-labels",
		valued: "-t --types",
		writes: "-a --all",
		about: ABOUT,
		examples: { read: ["mount", "mount -t ext4"], write: ["mount -a", "mount /dev/sdb1 /mnt"] },
	}),
	program("sysctl", {
		needsHost: true,
		elsewhere: true,
		flags: "-a -A -b -d -e -h -i -n -N -o -q -x --all --binary --ignore --names --values",
		valued: "-r --pattern",
		writes: "-f -p -w --load --system --write",
		about: ABOUT,
		check: checkSysctl,
		note: "literal names without `=`",
		examples: {
			read: ["sysctl -n hw.ncpu", "sysctl -a"],
			unproven: ['sysctl "vm.$x"'],
			write: ["sysctl vm.swappiness=1", "sysctl -p"],
		},
	}),
	program("dmesg", {
		needsHost: true,
		elsewhere: true,
		flags: `-d -e -H -J -k -P -r -t -T -u -w -W -x --ctime --decode --follow --human --json --kernel --nopager --notime
			--raw --reltime --userspace`,
		valued: "-f -l --facility --level --since --time-format --until",
		optional: "-L --color",
		writes: "-c -C -D -E -n --clear --read-clear --console-off --console-on --console-level",
		about: ABOUT,
		maxOperands: 0,
		examples: { read: ["dmesg -T -l err"], write: ["dmesg -Tc"] },
	}),
	program("ss", {
		needsHost: true,
		elsewhere: true,
		flags: `-0 -4 -6 -a -e -H -i -l -m -n -o -O -p -r -s -t -u -w -x --all --extended --info --ipv4 --ipv6 --listening
			--memory --no-header --numeric --oneline --options --processes --raw --resolve --summary --tcp --udp --unix`,
		valued: "-A -f --family --query",
		outputs: "-D --diag",
		dashIsStdout: true,
		writes: "-K --kill",
		about: `-V ${ABOUT}`,
		examples: { read: ["ss -tulpn", "ss -ltn 'sport = :80'"], write: ["ss -K dst 192.0.2.1", "ss -D a.txt"] },
	}),
	program("netstat", {
		needsHost: true,
		noDoubleDash: true,
		// -f, -I and -p take a value on macOS, which is as harmless as an operand. BSD's -z resets counters.
		flags: `-4 -6 -a -A -b -d -e -f -g -i -I -l -L -m -n -o -p -r -s -t -u -v -w -W -x --all --interfaces --listening
			--numeric --program --programs --route --statistics --tcp --udp --wide`,
		about: ABOUT,
		examples: { read: ["netstat -tlnp", "netstat -anv -p tcp"], unproven: ["netstat -sz"] },
	}),
	program("ip", {
		needsHost: true,
		elsewhere: true,
		// -batch runs the commands in a file. Verbs are listed in full, as `ip link s` means `set`.
		syntax: "whole",
		flags: "-4 -6 -br -brief -c -color -d -details -h -j -json -o -oneline -p -pretty -r -s -stats --brief --json",
		about: "-V",
		subcommands: {
			"a addr address l link r ro route n neigh neighbor neighbour rule maddr netns": {
				bare: NO_ARGUMENTS,
				subcommands: {
					"show list ls get": ANY_ARGUMENTS,
					"add del delete set change replace append flush": NETWORK_CHANGE,
				},
			},
		},
		examples: {
			read: ["ip a", "ip -br -4 addr show dev eth0", "ip route get 192.0.2.1"],
			unproven: ["ip link s eth0 down", "ip -b cmds.txt", "ip netns exec x ls"],
			write: ["ip link set eth0 down"],
		},
	}),
	program("ifconfig", {
		needsHost: true,
		elsewhere: true,
		syntax: "ordered",
		flags: "-a -l -s -u -v",
		maxOperands: 1,
		check(call) {
			const verb = call.operands.find((word) => /^(?:up|down|add|del|delete|create|destroy|mtu)$/.test(word.text));
			if (verb) call.write("changes an interface", verb);
		},
		note: "at most the name of an interface",
		examples: { read: ["ifconfig", "ifconfig en0"], unproven: ["ifconfig en0 -arp"], write: ["ifconfig en0 down"] },
	}),
	program("nvidia-smi", {
		needsHost: true,
		elsewhere: true,
		syntax: "whole",
		about: `-h ${ABOUT}`,
		subcommands: { topo: { flags: "-m --matrix", maxOperands: 0 } },
		bare: GPU_QUERY,
		otherwise: GPU_QUERY,
		examples: {
			read: ["nvidia-smi", "nvidia-smi --query-gpu=name --format=csv", "nvidia-smi -q -d MEMORY", "nvidia-smi topo -m"],
			unproven: ["nvidia-smi mig -dci"],
			write: ["nvidia-smi -pm 1", "nvidia-smi -r"],
		},
	}),
	program("man apropos whatis", {
		// -H starts a browser, and -C reads a configuration that names programs.
		flags: "-a -f -k -w --all --apropos --whatis --where",
		valued: "-P --pager",
		about: ABOUT,
		check: checkManual,
		note: "plain page names; `-P` only with `cat`",
		examples: { read: ["man 5 crontab", "man -P cat git-log"], unproven: ["man -P rm ls", "man ./a.1", "man -H ls"] },
	}),
	program("kill", {
		needsHost: true,
		syntax: "custom",
		about: ABOUT,
		check: checkKill,
		note: "only `-0` and `-l`",
		examples: {
			read: ["kill -0 123", 'kill -0 "$pid"', "kill -s 0 1 2", "kill -l"],
			unproven: ["kill -0 $x", "sleep 9 & kill $!", "sleep 9 & p=$!; ls; kill -9 $p", "sleep 9 & kill %1"],
			write: ["kill 123", "kill -9 $x", "kill -0 -s KILL 123", "sleep 9 & kill 123", "kill $!"],
		},
	}),
	program("killall", {
		needsHost: true,
		...changing("signals processes", "-0 -l --list -V"),
		about: `-l ${ABOUT}`,
		examples: { read: ["killall -l"], unproven: ["killall -0 node"], write: ["killall node"] },
	}),
	program("pkill renice", {
		needsHost: true,
		...changing("signals or changes processes", "-0 -h -V"),
		about: ABOUT,
		examples: { unproven: ["pkill -0 node"], write: ["pkill -f node"] },
	}),
	program("fuser", {
		needsHost: true,
		noDoubleDash: true,
		flags: "-4 -6 -a -m -u -v",
		valued: "-n",
		writes: "-k --kill",
		examples: { read: ["fuser -v 3000/tcp"], write: ["fuser -k 3000/tcp"] },
	}),
	program("reboot shutdown halt poweroff", {
		elsewhere: true,
		...changing(CHANGES_SYSTEM, "--show"),
		examples: { unproven: ["shutdown --show"], write: ["reboot", "shutdown -h now"] },
	}),
	program(
		`umount swapoff mkswap mkfs mkfs.ext4 mkfs.vfat mkfs.xfs insmod rmmod userdel usermod adduser deluser groupadd
		groupdel groupmod chpasswd`,
		{
			elsewhere: true,
			...changing(CHANGES_SYSTEM, "-h -V --version --fake"),
			examples: { write: ["userdel x"] },
		},
	),
	program("useradd", {
		elsewhere: true,
		...changing(CHANGES_SYSTEM, "-h"),
		about: "-D --defaults",
		examples: { read: ["useradd -D"], write: ["useradd x", "useradd -D -s /bin/sh"] },
	}),
	program("modprobe", {
		elsewhere: true,
		...changing(
			CHANGES_SYSTEM,
			"-c -D -h -n -R -V --dry-run --show --showconfig --show-depends --resolve-alias --version",
		),
		examples: { unproven: ["modprobe -nv loop"], write: ["modprobe loop"] },
	}),
	program("passwd", {
		elsewhere: true,
		...changing(CHANGES_SYSTEM, "-h -S --status"),
		examples: { unproven: ["passwd -S"], write: ["passwd"] },
	}),
	program("chsh", {
		elsewhere: true,
		...changing(CHANGES_SYSTEM, "-h -l --list-shells"),
		examples: { unproven: ["chsh -l"], write: ["chsh"] },
	}),
	program("visudo", {
		elsewhere: true,
		...changing(CHANGES_SYSTEM, "-c -h -V --check --version"),
		examples: { unproven: ["visudo -c"], write: ["visudo"] },
	}),
	program("pbcopy", {
		elsewhere: true,
		...changing("replaces the clipboard"),
		examples: { write: ["echo x | pbcopy"] },
	}),
	...SERVICES,
];
