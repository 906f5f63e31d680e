import { runProgram } from "./run.ts";

/** The bytes that these folders take, as far as `du` can read them. It follows no symlink. */
export async function diskUsage(du: string, folders: readonly string[], signal?: AbortSignal): Promise<number> {
	const output = await runProgram([du, "-sk", ...folders], { cwd: "/", signal }).catch(() => undefined);
	return (String(output?.stdout).match(/^\d+/gm) ?? []).reduce((sum, size) => sum + Number(size) * 1024, 0);
}
