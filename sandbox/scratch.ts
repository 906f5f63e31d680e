import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";

/** Every Linux has this folder, and the sandbox brings its own, so it can be mounted over. */
const MOUNT_POINT = "/dev/pts";
const START_TIMEOUT_MS = 10_000;

/** One command's place for the upper folders of its overlays. */
export interface ScratchFolder {
	/** The process whose namespaces hold the folder. */
	readonly keeper: number;
	/** Its path inside those namespaces, and the path by which this process reaches it. */
	readonly inside: string;
	readonly outside: string;
}

interface Keeper {
	readonly child: ChildProcessWithoutNullStreams;
	readonly pid: Promise<number>;
}

/**
 * A tmpfs in a mount namespace of its own, which an idle shell keeps alive. It is in none of the host's folders, and the
 * kernel frees it when that shell ends with Pi, so even a killed Pi leaves nothing behind.
 */
export class Scratch {
	private readonly argv: readonly [string, ...string[]];
	private keeper: Keeper | undefined;
	private folders = 0;

	constructor({ bwrap, sh }: Readonly<Record<"bwrap" | "sh", string>>) {
		const mounts = ["--dev-bind", "/", "/", "--tmpfs", MOUNT_POINT];
		this.argv = [bwrap, "--unshare-user", "--die-with-parent", ...mounts, "--", sh, "-c", "echo $$; read -r never"];
	}

	/** Names a new folder, which the caller makes. Throws if the keeper cannot be started. */
	async newFolder(): Promise<ScratchFolder> {
		this.keeper ??= this.start();
		const keeper = await this.keeper.pid;
		const inside = `${MOUNT_POINT}/${++this.folders}`;
		return { keeper, inside, outside: `/proc/${keeper}/root${inside}` };
	}

	close(): void {
		this.keeper?.child.kill("SIGKILL");
		this.keeper = undefined;
	}

	private start(): Keeper {
		const [program, ...args] = this.argv;
		const child = spawn(program, args, { cwd: "/" });
		let complaint = "";
		child.stderr.on("data", (chunk: Buffer) => {
			complaint += chunk;
		});
		const timer = setTimeout(() => child.kill("SIGKILL"), START_TIMEOUT_MS);
		const pid = new Promise<number>((resolve, reject) => {
			const onEnd = (): void => {
				if (this.keeper?.child === child) this.keeper = undefined;
				reject(new Error(complaint.trim() || "bubblewrap ended at once"));
			};
			child.on("error", onEnd).on("close", onEnd);
			child.stdout.once("data", (line: Buffer) => {
				// From here on it must not keep Pi from exiting.
				for (const handle of [child, child.stdin, child.stdout, child.stderr] as Socket[]) handle.unref();
				resolve(Number(String(line)));
			});
		}).finally(() => clearTimeout(timer));
		return { child, pid };
	}
}
