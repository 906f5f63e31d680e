import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Judge } from "./judge.ts";
import { withNotes } from "./messages/results.ts";
import type { ExperimentsPort } from "./ports.ts";

const NOTE = "If this read project files, it saw the originals, not the experiment's.";

/** In an experiment only bash and the file tools see the copy. The result of any other reader says so. */
export function registerOriginalsNote(pi: ExtensionAPI, judge: Judge, experiments: ExperimentsPort): void {
	pi.on("tool_result", (event) => {
		if (!experiments.current || event.isError || !judge.mayReadOriginals(event)) return undefined;
		const { content, details, structuredContent } = event;
		return { content: withNotes({ content, details }, [NOTE]).content, structuredContent };
	});
}
