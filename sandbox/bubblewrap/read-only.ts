import type { Abilities, GuardedRead, Spec } from "../backend.ts";
import { Mark } from "../process/mark.ts";
import type { WorkSandbox } from "./launch.ts";
import { CONTAINED_ROOT, contained, guardedRoot, SEAL_DEV, SHARED_MEMORY, unprivileged } from "./options.ts";
import { BubblewrapSession } from "./session.ts";
import { type Mask, type Mount, View } from "./view.ts";

/** A device cannot be opened through a read-only mount of bubblewrap's. */
const mask: Mask = (path, isFolder) =>
	isFolder ? ["--perms", "000", "--tmpfs", path, "--remount-ro", path] : ["--ro-bind", "/dev/null", path];

/** Needs nothing but a plain bubblewrap. It never enters the holder's namespaces, so nothing lasts and no gateway is served. */
export class ReadOnlySession extends BubblewrapSession {
	readonly abilities: Abilities = {
		summary: "bubblewrap with a read-only mount; commands cannot write in the project, and have no network",
		isWritable: false,
		localPorts: "private",
		tempFolders: [],
		privateFolders: ["/proc"],
	};

	hasPrivateTemp(): boolean {
		return false;
	}

	freshWorkspace(): Promise<never> {
		return this.workspace();
	}

	async workspace(): Promise<never> {
		throw new Error("the project is read-only in this sandbox");
	}

	async refresh(): Promise<void> {}

	protected async sandboxFor(spec: Spec): Promise<WorkSandbox> {
		if (spec.network === "host") return this.guard(spec);
		const { layout, programs } = this.context;
		const blanks = [...layout.temps, ...layout.runtime, SHARED_MEMORY].map((path) => this.blank(path));
		const view = new View([...CONTAINED_ROOT, ...blanks])
			.restore([...(layout.home ? [layout.home] : []), ...layout.projectFolders, ...layout.installations])
			.closeSockets();
		return {
			argv: [...contained(programs, false), ...view.args, ...view.hide(spec.hide.paths, mask), ...SEAL_DEV, "--"],
		};
	}

	private guard(spec: GuardedRead): WorkSandbox {
		const isReadOnly = spec.writes === "refused";
		const view = new View([...guardedRoot(spec), ...(isReadOnly ? [this.blank(SHARED_MEMORY)] : [])]);
		const mark = new Mark();
		return {
			argv: [
				...unprivileged(this.context.programs),
				...view.args,
				...view.hide(spec.hide.paths, mask),
				...(isReadOnly ? SEAL_DEV : []),
				"--",
			],
			variables: isReadOnly ? { TMPDIR: SHARED_MEMORY } : undefined,
			mark,
			close: () => mark.endAll(),
		};
	}

	private blank(path: string): Mount {
		const { programs, options } = this.context;
		return {
			path,
			args: [...(programs.has("--size") ? ["--size", String(options.maxBytes)] : []), "--tmpfs", path],
			isBlank: true,
		};
	}
}
