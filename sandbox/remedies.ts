// What the user can do, on this Linux, about a backend that does not work. Each remedy has one command.
import { release } from "node:os";
import { readText } from "../lib/read.ts";
import { isRunnable } from "./process/programs.ts";

/** What stands in a sandbox's way here. */
export interface Machine {
	/** True if Pi runs under a seccomp filter, as in a container. */
	readonly isFiltered: boolean;
	readonly isRoot: boolean;
	readonly kernel: string;
	readonly packageManager: keyof typeof INSTALL | undefined;
	/** A kernel setting's value, by its name below /proc/sys. Empty if there is none. */
	setting(name: string): string;
}

const INSTALL = {
	"apt-get": "apt-get install",
	dnf: "dnf install",
	pacman: "pacman -S",
	zypper: "zypper install",
	apk: "apk add",
} as const;

/** Docker's filter refuses namespaces, its AppArmor profile refuses mounts, and its masks on /proc refuse a new one. */
const UNCONFINED = ["seccomp", "apparmor", "systempaths"].map((name) => `--security-opt ${name}=unconfined`).join(" ");
/** The settings that turn user namespaces off when they are 0, each with a value that turns them on. */
const SWITCHES = { "kernel/unprivileged_userns_clone": 1, "user/max_user_namespaces": 15000 };

export function thisMachine(): Machine {
	const managers = Object.keys(INSTALL) as (keyof typeof INSTALL)[];
	return {
		isFiltered: /^Seccomp:\s*2/m.test(readText("/proc/self/status")),
		isRoot: process.getuid?.() === 0,
		kernel: release(),
		packageManager: managers.find((name) => ["/usr/bin", "/sbin"].some((folder) => isRunnable(`${folder}/${name}`))),
		setting: (name) => readText(`/proc/sys/${name}`).trim(),
	};
}

export function isKernelAtLeast({ kernel }: Machine, major: number, minor: number): boolean {
	const [first = 0, second = 0] = kernel.split(".").map((part) => Number.parseInt(part, 10));
	return first > major || (first === major && second >= minor);
}

export function toInstall(name: string, machine: Machine): string {
	const command = installCommand(name, machine);
	return `Install ${name}${command ? ` with \`${command}\`` : ""}, then run /reload.`;
}

/** Installing it is not enough where user namespaces are forbidden. */
export function toGetBubblewrap(machine: Machine): string {
	if (machine.isFiltered) return `Install bubblewrap. In Docker it needs a container started with \`${UNCONFINED}\`.`;
	const [install, permit] = [installCommand("bubblewrap", machine), permitCommand("/usr/bin/bwrap", machine)];
	return install && permit
		? `Install bubblewrap and allow it user namespaces with \`${install} && ${permit}\`, then run /reload.`
		: toInstall("bubblewrap", machine);
}

/** Gives nothing if nothing is seen to forbid user namespaces. `bwrap` is a real path. */
export function toPermitBubblewrap(bwrap: string, machine: Machine): string | undefined {
	if (machine.isFiltered) return `In Docker, bubblewrap needs a container started with \`${UNCONFINED}\`.`;
	const command = permitCommand(bwrap, machine);
	return command && `Allow bubblewrap user namespaces with \`${command}\`, then run /reload.`;
}

function installCommand(name: string, machine: Machine): string | undefined {
	return machine.packageManager && `${sudo(machine)}${INSTALL[machine.packageManager]} ${name}`;
}

function permitCommand(bwrap: string, machine: Machine): string | undefined {
	const off = Object.entries(SWITCHES).find(([name]) => machine.setting(name) === "0");
	if (off) return `${sudo(machine)}sysctl ${off[0].replace("/", ".")}=${off[1]}`;
	// The user is to run this as root, so no path goes into it that would need quoting.
	if (machine.setting("kernel/apparmor_restrict_unprivileged_userns") !== "1" || !/^[\w/.+-]+$/.test(bwrap))
		return undefined;
	const profile = `abi <abi/4.0>, profile bwrap ${bwrap} flags=(unconfined) { userns, }`;
	return `echo '${profile}' | ${sudo(machine)}tee /etc/apparmor.d/bwrap | ${sudo(machine)}apparmor_parser -r`;
}

function sudo({ isRoot }: Machine): string {
	return isRoot ? "" : "sudo ";
}
