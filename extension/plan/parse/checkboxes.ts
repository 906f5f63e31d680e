const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}|~{3,})(.*)$/;
const TASK = /^(\s*(?:[-*+]|\d+[.)]|#+)\s+)\[([ xX])\](?=\*?\s)/;

export function checkbox(isDone: boolean): string {
	return isDone ? "☑" : "☐";
}

/** Changes each line that is not inside a fenced code block. */
export function mapProse(markdown: string, change: (line: string, index: number) => string): string {
	let openFence: string | undefined;
	const lines = markdown.split("\n").map((line, index) => {
		const [, fence, rest = ""] = FENCE.exec(line.trimEnd()) ?? [];
		if (openFence) {
			if (fence?.startsWith(openFence) && rest === "") openFence = undefined;
			return line;
		}
		if (fence && !rest.includes("`")) openFence = fence;
		return change(line, index);
	});
	return lines.join("\n");
}

/** Draws the `[ ]` and `[x]` of Markdown task lists as checkboxes, outside code blocks. It runs on every redraw. */
export function withCheckboxes(markdown: string): string {
	if (!/\[[ xX]\]/.test(markdown)) return markdown;
	return mapProse(markdown, (line) =>
		line.replace(TASK, (_task, marker: string, mark: string) => marker + checkbox(mark !== " ")),
	);
}
