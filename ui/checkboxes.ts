const FENCE = /^[\s>]*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}|~{3,})(.*)$/;
const TASK = /^(\s*(?:[-*+]|\d+[.)])\s+)\[([ xX])\](?=\s)/;

export function checkbox(isDone: boolean): string {
	return isDone ? "☑" : "☐";
}

/** Draws the `[ ]` and `[x]` of Markdown task lists as checkboxes, outside code blocks. It runs on every redraw. */
export function withCheckboxes(markdown: string): string {
	if (!/\[[ xX]\]/.test(markdown)) return markdown;
	let openFence: string | undefined;
	const lines = markdown.split("\n").map((line) => {
		const [, fence, rest = ""] = FENCE.exec(line.trimEnd()) ?? [];
		if (openFence) {
			if (fence?.startsWith(openFence) && rest === "") openFence = undefined;
			return line;
		}
		if (fence && !rest.includes("`")) openFence = fence;
		return line.replace(TASK, (_task, marker: string, mark: string) => marker + checkbox(mark !== " "));
	});
	return lines.join("\n");
}
