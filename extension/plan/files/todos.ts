// Cursor keeps a plan's steps and their state in its front matter, under `todos`.
import { parseFrontmatter } from "@earendil-works/pi-coding-agent";
import { messageOf } from "../../../lib/text.ts";
import { linesWithEndings } from "../parse/checklist.ts";
import { type FileText, lineEnding } from "./file-text.ts";

export interface Todo {
	readonly content: string;
	readonly isDone: boolean;
}

const STATUS = /(\bstatus["']?:[ \t]*["']?)[\w-]+/;

export function todosIn(head: string): Todo[] {
	return entriesIn(head).map((entry) => {
		const { content, id, status } = typeof entry === "object" ? entry : { content: entry, id: "", status: "" };
		const isCancelled = /^cancell?ed$/i.test(String(status));
		return {
			content: `${content ?? id}${isCancelled ? " (cancelled)" : ""}`,
			isDone: isCancelled || /^(?:completed?|done)$/i.test(String(status)),
		};
	});
}

/** The file with one todo's status changed, and nothing else. */
export function withStatus(file: FileText, index: number, isDone: boolean): FileText {
	const status = isDone ? "completed" : "pending";
	const lines = linesWithEndings(file.head);
	// The parser gives no positions, so each line that could hold the status is tagged with its own.
	const tagged = entriesIn(lines.map((line, at) => line.replace(STATUS, `$1at-${at}`)).join(""));
	const tag = String(Object(tagged[index]).status);
	const at = Number(/^at-(\d+)/.exec(tag)?.[1]);
	if (lines[at]) return { ...file, head: lines.with(at, lines[at].replace(STATUS, `$1${status}`)).join("") };

	const starts = entriesIn(lines.map((line, n) => line.replace(/^( *)- (?=\w+:)/, `$&line: ${n}\n$1  `)).join(""));
	const start = Number(Object(starts[index]).line);
	if (!lines[start] || tag !== "undefined") throw new Error(`todo ${index + 1} has no status that can be changed`);
	const added = lines[start].replace(/^( *)- /, `$&status: ${status}${lineEnding(file)}$1  `);
	return { ...file, head: lines.with(start, added).join("") };
}

function entriesIn(head: string): (string | Record<string, unknown>)[] {
	if (!/^["']?todos["']? *:/m.test(head)) return [];
	try {
		const { todos } = parseFrontmatter(head.trimStart().replace(/^\.\.\./m, "---")).frontmatter;
		return Array.isArray(todos) ? todos.filter(Boolean) : [];
	} catch (error) {
		throw new Error(`its front matter has todos, but is not valid YAML: ${messageOf(error).split(/:?\n/)[0]}`);
	}
}
