import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Run } from "../../proposals/checks/evidence.ts";

const KEY = "discuss-mode-check";
const DOING: Readonly<Record<Run["kind"], string>> = {
	with: "Checking with the change",
	without: "Checking without the change",
	"original tests": "Checking the original tests",
};

/** Shows which run `work` is at, above the editor, since a narrow footer would cut it off. `onText` gets each run's text once. */
export async function withProgress<Result>(
	ctx: ExtensionContext,
	work: (onRun: (kind: Run["kind"]) => void) => Promise<Result>,
	{ hint = "", onText }: { hint?: string; onText?: (text: string) => void } = {},
): Promise<Result> {
	let timer: NodeJS.Timeout | undefined;
	try {
		return await work((kind) => {
			let seconds = 0;
			const show = (): void => ctx.ui.setWidget(KEY, [`${DOING[kind]} (${seconds++} s${hint})`]);
			clearInterval(timer);
			timer = setInterval(show, 1000);
			show();
			onText?.(DOING[kind]);
		});
	} finally {
		clearInterval(timer);
		ctx.ui.setWidget(KEY, undefined);
	}
}
