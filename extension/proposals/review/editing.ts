// "Edit a file". Pi's editor trims a text, and turns its tabs into spaces and its CRLF into LF, so those are put back.
import { isUtf8 } from "node:buffer";
import { MIB } from "../content.ts";
import { hunksBetween, newDeadline } from "../diff/lines.ts";

const TAB = "    ";
const CONTROL = /[^\P{Cc}\t\n\r]|\r(?!\n)/u;

/** Returns true if the editor can show these bytes, and the terminal would act on none of them. */
export function isEditable(bytes: Buffer): boolean {
	return bytes.length <= MIB && isUtf8(bytes) && !CONTROL.test(bytes.toString());
}

export function forEditor(text: string): string {
	return text.trim().replaceAll("\r\n", "\n").replaceAll("\t", TAB);
}

/** The lines that the user has left alone keep their bytes. The others get the file's line ending and its tabs. */
export function withEdits(text: string, typed: string): string {
	const [start, end] = [text.length - text.trimStart().length, text.trimEnd().length];
	const ending = text.includes("\r\n") ? "\r\n" : "\n";
	const old = `${text.slice(start, end)}${ending}`.split(/(?<=\n)/);
	const [shown, fresh] = [text, typed].map((one) => forEditor(one).split("\n")) as [string[], string[]];
	const indentsWithTabs = /^\t/m.test(text);
	let lines = old;
	for (const hunk of hunksBetween(shown, fresh, newDeadline()).toReversed()) {
		const model = old.slice(hunk.start - (hunk.start === hunk.end && hunk.start > 0 ? 1 : 0), hunk.end).join("");
		const hasTabs = { before: indentsWithTabs && !/^ {4}/m.test(model), within: /\S *\t/.test(model) };
		const added = hunk.lines.map((line) => {
			const body = line.trimStart();
			const indent = line.slice(0, line.length - body.length);
			return withTabs(indent, hasTabs.before) + withTabs(body, hasTabs.within) + ending;
		});
		lines = [...lines.slice(0, hunk.start), ...added, ...lines.slice(hunk.end)];
	}
	const body = lines.join("").replace(/\r?\n$/, "");
	return body && (start < end ? text.slice(0, start) + body + text.slice(end) : body + ending);
}

function withTabs(text: string, hasTabs: boolean): string {
	return hasTabs ? text.replaceAll(TAB, "\t") : text;
}
