import { ABOUT, ANY_ARGUMENTS, NO_ARGUMENTS, program, type Rule, type Usage } from "../rules/rule.ts";
import { changing, writeUnlessPreviewed } from "./previews.ts";

const CONTROLS: Usage = changing("changes the state of a service");
const SETS: Usage = changing("changes a system setting");

export const SERVICES: readonly Rule[] = [
	program("systemctl", {
		needsHost: true,
		elsewhere: true,
		// -H runs ssh, and --image mounts a disk image.
		flags: `-a -l -q -r --all --full --quiet --recursive --user --system --global --failed --reverse --after --before
			--plain --value --no-pager --no-legend --no-ask-password --show-types --with-dependencies`,
		valued: "-n -o -p -P -t --lines --output --property --state --type --timestamp --legend",
		about: `-h ${ABOUT}`,
		inherited: true,
		bare: NO_ARGUMENTS,
		subcommands: {
			[`status show cat is-active is-enabled is-failed is-system-running get-default show-environment list-units
			list-unit-files list-timers list-sockets list-jobs list-dependencies list-paths list-automounts`]: {},
			[`start stop restart reload try-restart reload-or-restart kill clean enable disable reenable preset mask unmask link
			revert edit isolate set-default set-property set-environment unset-environment import-environment reset-failed
			daemon-reload daemon-reexec reboot poweroff halt suspend hibernate`]: CONTROLS,
		},
		examples: {
			read: ["systemctl --user status web --no-pager -n 20", "systemctl --failed", "systemctl list-units -t service"],
			unproven: ["systemctl -H host status", "systemctl $x"],
			write: ["systemctl restart web", "systemctl --user enable --now web"],
		},
	}),
	program("journalctl", {
		needsHost: true,
		elsewhere: true,
		// --cursor-file updates the file.
		flags: `-a -e -f -k -l -m -N -q -r -x --all --catalog --disk-usage --dmesg --fields --follow --full --header
			--list-boots --merge --no-full --no-hostname --no-pager --no-tail --pager-end --quiet --reverse --show-cursor
			--system --user --utc`,
		valued: `-c -D -F -g -o -p -S -t -u -U --after-cursor --cursor --directory --facility --field --file --grep
			--identifier --output --output-fields --priority --since --unit --until --user-unit`,
		optional: "-b -n --boot --lines --case-sensitive",
		counts: true,
		writes: "--vacuum-size --vacuum-time --vacuum-files --rotate --flush --sync --setup-keys --update-catalog",
		about: `-h ${ABOUT}`,
		examples: {
			read: ["journalctl -xeu web -n 50 --no-pager", "journalctl -b -1 --since '1 hour ago'"],
			unproven: ["journalctl --cursor-file=a"],
			write: ["journalctl -n --rotate", "journalctl --vacuum-time=1d"],
		},
	}),
	program("timedatectl hostnamectl localectl loginctl resolvectl", {
		needsHost: true,
		elsewhere: true,
		flags: "-a --all --no-pager --no-legend --value",
		about: `-h ${ABOUT}`,
		inherited: true,
		bare: NO_ARGUMENTS,
		subcommands: {
			"status show timesync-status list-timezones list-locales list-sessions list-users show-session show-user": {
				valued: "-p --property",
			},
			"set-time set-timezone set-ntp set-hostname set-locale enable-linger disable-linger flush-caches": SETS,
		},
		examples: {
			read: ["timedatectl", "loginctl show-user me -p Linger"],
			unproven: ["hostnamectl hostname x"],
			write: ["timedatectl set-timezone UTC"],
		},
	}),
	program("service", {
		needsHost: true,
		elsewhere: true,
		unproven: "runs a service's own script",
		syntax: "custom",
		check(call) {
			if (/^(?:start|stop|restart|reload|force-reload)$/.test(call.args[1]?.text ?? ""))
				call.write("changes the state of a service");
		},
		note: "starting and stopping are changes",
		examples: { unproven: ["service web status"], write: ["service web restart"] },
	}),
	program("launchctl", {
		needsHost: true,
		elsewhere: true,
		subcommands: {
			"list print print-disabled blame getenv version help": ANY_ARGUMENTS,
			"load unload start stop kickstart bootstrap bootout enable disable kill remove submit setenv unsetenv": CONTROLS,
		},
		examples: { read: ["launchctl list", "launchctl print gui/$UID"], write: ["launchctl unload a.plist"] },
	}),
	program("crontab", {
		needsHost: true,
		elsewhere: true,
		flags: "-l",
		valued: "-u",
		writes: "-e -r",
		maxOperands: 0,
		check(call) {
			if (!call.option("-l")) writeUnlessPreviewed(call, "replaces the user's scheduled jobs", "-h -T -V");
		},
		note: "only `-l`",
		examples: { read: ["crontab -l"], write: ["crontab -r", "crontab jobs.txt", "echo | crontab"] },
	}),
	program("defaults", {
		needsHost: true,
		elsewhere: true,
		syntax: "whole",
		flags: "-currentHost",
		subcommands: { "read read-type domains find help": ANY_ARGUMENTS, "write delete rename import": SETS },
		examples: { read: ["defaults read -g AppleLocale"], write: ["defaults write com.example.app a 1"] },
	}),
	program("diskutil", {
		needsHost: true,
		elsewhere: true,
		subcommands: {
			"list info": ANY_ARGUMENTS,
			"mount unmount unmountDisk eject eraseDisk eraseVolume partitionDisk rename": changing("changes a disk"),
		},
		examples: { read: ["diskutil list"], write: ["diskutil eject disk2"] },
	}),
	program("scutil", {
		needsHost: true,
		elsewhere: true,
		flags: "--dns --proxy --nwi",
		valued: "--get",
		writes: "--set",
		maxOperands: 0,
		check(call) {
			if (call.options.length === 0) call.unproven("reads commands from its input");
		},
		note: "not without an option",
		examples: { read: ["scutil --dns"], unproven: ["scutil"], write: ["scutil --set HostName x"] },
	}),
];
