import { forEachChild, parse, type SyntaxNode } from "unbash";

/**
 * landstrip looks for /dev/fd/63 among its own descriptors, so `<(list)` would fail. This has the list write to
 * a file in `folder` first. Scripts that the command runs get no such help, and neither does `>(list)`.
 */
export function withoutProcessSubstitution(command: string, folder: string): string {
	if (!command.includes("<(")) return command;
	const edits: { at: number; length: number; text: string }[] = [];
	const visit = (node: SyntaxNode): void => {
		// Inside backquotes, a position may be one in the unescaped text.
		if (node.type === "ProcessSubstitution" && node.operator === "<" && command.startsWith(node.text, node.pos)) {
			edits.push(
				{ at: node.pos, length: 1, text: `"$(__file=$(mktemp ${folder}/XXXXXX) && echo "$__file" && ` },
				{ at: node.end, length: 0, text: ' >|"$__file" || :)"' },
			);
		}
		forEachChild(node, visit);
	};
	try {
		visit(parse(command));
	} catch {
		return command;
	}
	return edits
		.sort((a, b) => b.at - a.at || b.length - a.length)
		.reduce((text, edit) => text.slice(0, edit.at) + edit.text + text.slice(edit.at + edit.length), command);
}
